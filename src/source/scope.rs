//! What encloses each line of a text: its function, its class, its key, or a comment.
//!
//! Indentation says so well enough in any language. A wrong guess is made alike for both versions
//! of a file, so it costs at most a needless look at a citation.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::syntax::place::LineRange;

/// These open a block that is still the same function.
const CONTROL: [&str; 20] = [
    "case", "catch", "default", "do", "elif", "else", "elsif", "except", "finally", "for",
    "foreach", "if", "loop", "match", "select", "switch", "try", "unless", "while", "with",
];
/// These open a block even where no bracket or colon shows it, as in Ruby.
const DEFINING: [&str; 7] = [
    "class",
    "def",
    "function",
    "impl",
    "module",
    "namespace",
    "struct",
];
const FUNCTIONS: [&str; 5] = ["def", "fn", "fun", "func", "function"];
/// A function stays itself when it gains or loses one of these.
const MODIFIERS: [&str; 11] = [
    "async",
    "const",
    "crate",
    "export",
    "final",
    "private",
    "protected",
    "pub",
    "public",
    "static",
    "super",
];
/// What opens and closes a comment or a string of many lines, and whether it must start its line,
/// because `/*` is also part of many paths.
const ENCLOSURES: [(&str, &str, bool); 4] = [
    ("\"\"\"", "\"\"\"", false),
    ("'''", "'''", false),
    ("/*", "*/", true),
    ("<!--", "-->", true),
];

/// The names of all that encloses a line, hashed.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Debug)]
pub struct LineScope(u64);

impl LineScope {
    fn within(self, name: impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        (self, name).hash(&mut hasher);
        Self(hasher.finish())
    }
}

/// All that encloses a line.
#[derive(Clone, Copy, Default, PartialEq)]
struct Nesting {
    scope: LineScope,
    /// The line that opens the innermost block, and the one that opens the innermost function.
    block: Option<u64>,
    function: Option<u64>,
}

/// The scope of each line. A blank one has that of the next that is not.
pub struct LineScopes {
    /// The last line of each run of lines that are nested alike.
    runs: Vec<(u64, Nesting)>,
}

/// A line that opens a block if a deeper one follows. Few do, so it is not named until then.
struct MayOpen<'a> {
    number: u64,
    indentation: usize,
    code: &'a str,
    nesting: Nesting,
}

impl LineScopes {
    pub fn of(text: &[u8]) -> Self {
        let mut scopes = Self { runs: Vec::new() };
        let mut open: Vec<(usize, Nesting)> = Vec::new();
        let mut previous: Option<MayOpen<'_>> = None;
        let mut enclosure: Option<(&str, Nesting)> = None;

        let text = String::from_utf8_lossy(text);
        for (number, line) in (1..).zip(text.lines()) {
            let unindented = line.trim_start();
            let code = unindented.trim_end();
            if code.is_empty() {
                continue;
            }

            if let Some((closing, nesting)) = enclosure {
                scopes.add(number, nesting);
                enclosure = left_open(code, Some(closing)).map(|closing| (closing, nesting));
                continue;
            }

            let indentation = line.len() - unindented.len();
            if let Some(above) = previous.take_if(|above| above.indentation < indentation)
                && let Some(name) = name_opened_by(above.code)
            {
                open.push((
                    above.indentation,
                    above.nesting.opening(&name, above.number),
                ));
            }

            let depth = open.partition_point(|(opened_at, _)| *opened_at < indentation);
            let nesting = open[..depth].last().map(|(_, nesting)| *nesting);
            let nesting = nesting.unwrap_or_default();
            scopes.add(number, nesting);

            if !is_line_comment(code)
                && let Some(closing) = left_open(code, None)
            {
                let scope = nesting.scope.within(closing);
                enclosure = Some((closing, Nesting { scope, ..nesting }));
            }
            if !is_neutral(code) {
                open.truncate(depth);
                previous = Some(MayOpen {
                    number,
                    indentation,
                    code,
                    nesting,
                });
            }
        }
        scopes
    }

    fn add(&mut self, number: u64, nesting: Nesting) {
        match self.runs.last_mut() {
            Some((last, same)) if *same == nesting => *last = number,
            _ => self.runs.push((number, nesting)),
        }
    }

    /// The scope in which these lines start.
    pub fn at(&self, lines: LineRange) -> LineScope {
        self.nesting_of(lines.first).scope
    }

    /// The line that opens the function round this line, or for want of one its innermost block.
    pub fn opener_of(&self, line: u64) -> Option<u64> {
        let nesting = self.nesting_of(line);
        nesting.function.or(nesting.block)
    }

    fn nesting_of(&self, line: u64) -> Nesting {
        let run = self.runs.partition_point(|(last, _)| *last < line);
        self.runs
            .get(run)
            .map(|(_, nesting)| *nesting)
            .unwrap_or_default()
    }
}

impl Nesting {
    /// What encloses the lines of the block `name`, which opens at `line`.
    fn opening(self, name: &[&str], line: u64) -> Self {
        let is_function = name.iter().any(|word| FUNCTIONS.contains(word));
        Self {
            scope: self.scope.within(name),
            block: Some(line),
            function: is_function.then_some(line).or(self.function),
        }
    }
}

/// Comments may stand at any indentation, and brackets at that of the line that they continue.
fn is_neutral(code: &str) -> bool {
    is_line_comment(code)
        || code.starts_with("--")
        || code.starts_with(['*', ';', ')', ']', '}', '{'])
}

fn is_line_comment(code: &str) -> bool {
    code.starts_with('#') || code.starts_with("//")
}

/// What has to close the comment or string that is open after `code`, given what was open before.
fn left_open<'a>(code: &str, mut closing: Option<&'a str>) -> Option<&'a str> {
    let starts_mark = |byte: u8| {
        ENCLOSURES
            .iter()
            .any(|(mark, ..)| mark.as_bytes()[0] == byte)
    };
    if closing.is_none() && !code.bytes().any(starts_mark) {
        return None;
    }

    let mut rest = code;
    while let Some(character) = rest.chars().next() {
        let is_line_start = rest.len() == code.len();
        let mut length = character.len_utf8();

        if let Some(mark) = closing {
            if rest.starts_with(mark) {
                length = mark.len();
                closing = None;
            }
        } else if let Some((opening, mark, _)) = ENCLOSURES.iter().find(|(mark, _, starts_line)| {
            rest.starts_with(mark) && (is_line_start || !starts_line)
        }) {
            length = opening.len();
            closing = Some(mark);
        }
        rest = &rest[length..];
    }
    closing
}

/// The words that name the block which a line opens, without its parameters.
fn name_opened_by(code: &str) -> Option<Vec<&str>> {
    let is_in_word = |character: char| character.is_alphanumeric() || character == '_';
    let is_defining = |name: &[&str]| name.iter().take(2).any(|word| DEFINING.contains(word));
    let has_bracket = code.contains('(') || code.ends_with([':', '{', '[']);

    let mut name = Vec::new();
    let mut rest = code;
    while let Some(start) = rest.find(is_in_word) {
        let after = rest[start..].trim_start_matches(is_in_word);
        let word = &rest[start..rest.len() - after.len()];
        rest = after;
        if MODIFIERS.contains(&word) {
            continue;
        }

        name.push(word);
        if name.len() == 2 && !has_bracket && !is_defining(&name) {
            return None;
        }
        // `test("its name", …)` is known by its first argument.
        let parameters = after.strip_prefix(['(', '<']).filter(|_| word != "impl");
        if parameters.is_some_and(|inside| !inside.starts_with(['"', '\''])) {
            break;
        }
    }

    let first = name.first()?;
    let is_defining = is_defining(&name);
    let is_control = CONTROL.contains(first) && !is_defining;
    let is_list_item = code.starts_with("- ");
    ((is_defining || has_bracket) && !is_control && !is_list_item).then_some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The scope of the line that holds `here`.
    fn scope(text: &str) -> LineScope {
        let number = text.lines().position(|line| line.contains("here")).unwrap();
        LineScopes::of(text.as_bytes()).at(LineRange::single(number as u64 + 1))
    }

    #[test]
    fn parameters_modifiers_and_branches_leave_a_function_itself() {
        for (before, after) in [
            (
                "def f(a):\n  here",
                "async def f(\n  a, b\n) -> int:\n# Why.\n  if a:\n    here",
            ),
            ("fn f() {\n  here", "pub(crate) fn f<T>(t: T)\n{\n  here"),
            (
                "def f():\n  here",
                "def f():\n  x = '''\ndef g():\n'''\n  here",
            ),
            ("here", "x = 'src/*'\n/* A */\nhere"),
        ] {
            assert_eq!(scope(before), scope(after), "{after}");
        }
    }

    #[test]
    fn another_function_key_or_comment_is_another_scope() {
        for (before, after) in [
            ("def f():\n  here", "def f():\n  pass\ndef g():\n  here"),
            (
                "class A:\n  def f():\n    here",
                "class B:\n  def f():\n    here",
            ),
            ("func (s *S) A() {\n\there", "func (s *S) B() {\n\there"),
            ("it('a', () => {\n  here", "it('b', () => {\n  here"),
            ("auth:\n  here: true", "debug:\n  here: true"),
            ("here", "/*\nhere\n*/"),
            ("def f():\n  here", "def f():\n  \"\"\"\n  here\n  \"\"\""),
        ] {
            assert_ne!(scope(before), scope(after), "{after}");
        }
    }
}
