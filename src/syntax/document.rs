//! Markdown with YAML front matter.

use std::ops::Deref;
use std::rc::Rc;

use serde_json::Value as Json;

use super::conflict::conflict_marker;
use super::markdown::{self, Link, Outline};
use super::yaml::{self, Node};
use crate::diagnostic::code::Code;
use crate::diagnostic::encoding::legible;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::text::{Span, Text};

/// The keys whose values are text, however much they look like numbers.
const TEXT_KEYS: [&str; 10] = [
    "description",
    "system",
    "source",
    "result",
    "generated-review",
    "failure",
    "source-identity",
    "reviewed-boundary",
    "reviewed-revision",
    "worker-model",
];

/// A document as far as its front matter, which takes a fraction of the time to parse. Every span is
/// of `text`.
#[derive(Debug)]
pub struct DocumentHead {
    pub text: Rc<Text>,
    /// Always a mapping.
    pub front_matter: Node,
    pub body: Span,
}

/// A document whose body is parsed too.
#[derive(Debug)]
pub struct Document {
    head: Rc<DocumentHead>,
    pub outline: Outline,
}

impl Deref for Document {
    type Target = DocumentHead;

    fn deref(&self) -> &DocumentHead {
        &self.head
    }
}

/// The value of a line `**<label>:** <value>`.
#[derive(Clone, Debug)]
pub struct Labelled<'a> {
    /// Without backticks.
    pub value: &'a str,
    pub span: Span,
}

impl DocumentHead {
    pub fn parse(text: Rc<Text>) -> Outcome<Self> {
        let (head, body) = split(&text)?;
        let front_matter = yaml::parse(&text, head.clone(), "the front matter")?;
        if front_matter.entries().is_none() {
            let message = format!("the front matter is {}, not a mapping", front_matter.kind());
            let help = "write it as `key: value` lines";
            let finding = Finding::new(Code::FrontMatter, message, help);
            return Err(text.locate(head, finding).into());
        }

        Ok(Self {
            text,
            front_matter,
            body,
        })
    }

    /// The file that findings name.
    pub fn path(&self) -> &str {
        &self.text.path
    }

    /// The text of a top-level key.
    pub fn value(&self, key: &str) -> Option<&str> {
        self.front_matter.get(key)?.text()
    }

    /// The front matter as JSON, in which labels, names and digests are always text.
    pub fn values(&self) -> Json {
        let entries = self.front_matter.entries().unwrap_or_default().iter();
        entries
            .map(|entry| (entry.key.clone(), value_of(entry)))
            .collect()
    }

    /// Puts `finding` at a top-level key, or on the first line if there is no such key.
    pub fn at_key(&self, key: &str, finding: Finding) -> Finding {
        let span = self.front_matter.entry(key).map_or(0..0, yaml::Entry::span);
        self.text.locate(span, finding)
    }
}

impl Document {
    /// Parses the front matter, and finds the parts of the body.
    pub fn parse(text: Rc<Text>) -> Outcome<Self> {
        let head = DocumentHead::parse(Rc::clone(&text));
        Self::with_head(&text, head.map(Rc::new))
    }

    /// Like [`Self::parse`], given what parsing the front matter came to.
    pub fn with_head(text: &Text, head: Outcome<Rc<DocumentHead>>) -> Outcome<Self> {
        let body = match &head {
            Ok(head) => head.body.clone(),
            Err(_) => split(text)?.1,
        };

        // A conflict is the real cause of whatever else is wrong with the front matter.
        let outline = outline_of(text, body)?;
        Ok(Self {
            head: head?,
            outline,
        })
    }

    /// Reads any Markdown. It need not have front matter, and what it has need not parse.
    pub fn plain(text: Rc<Text>) -> Outcome<Self> {
        let head = DocumentHead::parse(Rc::clone(&text)).unwrap_or_else(|_| DocumentHead {
            front_matter: Node::empty_map(),
            body: text.start()..text.content.len(),
            text,
        });
        let outline = outline_of(&head.text, head.body.clone())?;
        Ok(Self {
            head: Rc::new(head),
            outline,
        })
    }

    /// What stands under the first `## <title>`, up to the next heading of that level or higher.
    pub fn section(&self, title: &str) -> Option<Span> {
        let headings = self.outline.headings.iter();
        let mut headings = headings.filter(|heading| heading.level <= 2);
        let heading = headings.find(|heading| heading.level == 2 && heading.text == title)?;

        let start = heading.span.end;
        let end = match headings.next() {
            Some(next) => {
                let before = &self.text.content[..next.span.start];
                before.rfind('\n').map_or(0, |newline| newline + 1)
            }
            None => self.body.end,
        };
        Some(start..end.max(start))
    }

    /// Whether `offset` lies in the document's own words, outside code blocks and quotations. An
    /// alert is in its own words.
    pub fn is_own(&self, offset: usize) -> bool {
        let outline = &self.outline;
        let is_quoted = outline.quoted.contains(offset) && !outline.alerts.contains(offset);
        !is_quoted && !outline.code_blocks.contains(offset)
    }

    /// The links in the document's own words.
    pub fn own_links(&self) -> impl Iterator<Item = &Link> {
        let links = self.outline.links.iter();
        links.filter(|link| self.is_own(link.span.start))
    }

    /// Every line of `within` that has this label, also as a list item.
    pub fn labelled(&self, within: Span, label: &str) -> Vec<Labelled<'_>> {
        let prefix = format!("**{label}:**");
        let mut found = Vec::new();

        for (start, line) in self.text.lines(within) {
            let end = start + line.len();
            let labelled = without_bullet(line);
            if let Some(rest) = labelled.strip_prefix(&prefix)
                && self.is_own(end - labelled.len())
            {
                let rest = rest.trim_start();
                found.push(Labelled::read(rest, end - rest.len()));
            }
        }
        found
    }
}

impl<'a> Labelled<'a> {
    /// `written` is the rest of a line after its label, and stands at `offset`.
    fn read(written: &'a str, mut offset: usize) -> Self {
        // A last backslash is Markdown's line break.
        let mut value = written.trim_end().trim_end_matches('\\');
        if let Some(opened) = value.strip_prefix('`')
            && let Some(inner) = opened.strip_suffix('`')
        {
            value = inner;
            offset += 1;
        }

        Self {
            value,
            span: offset..offset + value.len(),
        }
    }
}

/// The parts of a body, unless the file holds a merge conflict.
fn outline_of(text: &Text, body: Span) -> Outcome<Outline> {
    let outline = markdown::outline(text, body)?;
    match conflict_marker(text, |offset| outline.code_blocks.contains(offset)) {
        Some(marker) => Err(marker.into()),
        None => Ok(outline),
    }
}

/// The line from its first word on.
fn without_bullet(line: &str) -> &str {
    let line = line.trim_start();
    match line.strip_prefix(['-', '*', '+']) {
        Some(item) if item.starts_with(' ') => item.trim_start(),
        _ => line,
    }
}

/// One key of front matter as JSON.
pub fn value_of(entry: &yaml::Entry) -> Json {
    let is_text = TEXT_KEYS.contains(&entry.key.as_str()) || entry.key.ends_with("sha256");
    if is_text {
        entry.value.to_json_text()
    } else {
        entry.value.to_json()
    }
}

fn is_fence(line: &str) -> bool {
    line.trim_end() == "---"
}

/// The front matter between its fences, and the body.
pub fn split(text: &Text) -> Outcome<(Span, Span)> {
    expect_opening_fence(text)?;

    let end = text.content.len();
    let after_line = |start: usize| {
        text.content[start..]
            .find('\n')
            .map_or(end, |length| start + length + 1)
    };

    let dashes = memchr::memmem::find_iter(text.content.as_bytes(), "\n---");
    let mut lines = dashes.map(|newline| newline + 1..after_line(newline + 1));
    let Some(closing) = lines.find(|line| is_fence(&text.content[line.clone()])) else {
        let message = "the front matter is never closed";
        let help = "end it with a `---` line";
        return Err(unreadable(text, text.start(), message, help));
    };
    Ok((after_line(0)..closing.start, closing.end..end))
}

fn expect_opening_fence(text: &Text) -> Outcome<()> {
    let mut lines = text.lines(text.start()..text.content.len());
    let Some((start, first)) = lines.find(|(_, line)| !line.trim().is_empty()) else {
        let help = "write the document, or remove the file and run `aas draft`";
        let finding = Finding::new(Code::FrontMatter, "the file is empty", help);
        return Err(finding.at(&text.path).into());
    };

    if first.starts_with("---\r") {
        let message = "the front matter cannot be read: lines end in a bare carriage return";
        let help = "save the file with LF or CRLF line endings";
        return Err(unreadable(text, start, message, help));
    }
    if first.trim_start().starts_with("```") {
        let message = "the file has no front matter: it starts with a Markdown code fence";
        let help = "if the whole document stands between two fences, remove both";
        return Err(unreadable(text, start, message, help));
    }
    if !is_fence(first.trim_start()) {
        let message = "the file has no front matter";
        let help = "start it with a `---` line, the keys, and another `---` line";
        return Err(unreadable(text, start, message, help));
    }
    if start != text.start() || !is_fence(first) {
        let message = "the front matter does not start on the first line";
        let help = "remove the white space before its `---`";
        return Err(unreadable(text, start, message, help));
    }
    Ok(())
}

/// Refuses the front matter. If a merge conflict starts on the first line, that is the real cause.
fn unreadable(text: &Text, offset: usize, message: &str, help: &str) -> Findings {
    if let Some(marker) = conflict_marker(text, |_| false)
        && marker.line == Some(1)
    {
        return marker.into();
    }

    let finding = Finding::new(Code::FrontMatter, message, help);
    text.locate(offset..offset, finding).into()
}

/// A top-level value of front matter that may no longer parse, read line by line.
///
/// This tells a damaged generated review from a person's file, and is no substitute for parsing.
pub fn salvaged_value(bytes: &[u8], key: &str) -> Option<String> {
    // Dropping NULs makes out the ASCII in UTF-16 that has no mark.
    let head = legible(&bytes[..bytes.len().min(2 * yaml::MAX_BYTES)]).replace('\0', "");

    let mut lines = head
        .split(['\n', '\r'])
        .filter(|line| !line.trim().is_empty())
        .skip_while(|line| line.starts_with("<<<<<<< "))
        .peekable();
    let is_fenced = lines.next_if(|line| is_fence(line.trim_start())).is_some();

    let unquoted = |word: &str| word.trim_matches(['"', '\'', ' ', ',', '{']).to_owned();
    for line in lines {
        let may_be_yaml = is_fenced || line.contains(':') || line.starts_with(' ');
        if is_fence(line) || line.starts_with("```") || !may_be_yaml {
            break;
        }

        if let Some((name, value)) = line.split_once(':')
            && unquoted(name) == key
        {
            let first_word = value.split_whitespace().next().unwrap_or_default();
            return Some(unquoted(first_word));
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::file::File;
    use crate::testing::seeded;

    fn cause(bytes: impl Into<Vec<u8>>) -> String {
        let refusal = File::new("f.md", bytes).document().unwrap_err();
        refusal.worst_message().to_owned()
    }

    #[test]
    fn what_cannot_be_read_names_its_cause() {
        assert!(cause("").contains("empty"));
        assert!(cause("# Title\n").contains("no front matter"));
        assert!(cause("```markdown\n---\na: 1\n---\n```\n").contains("code fence"));
        assert!(cause("\n---\na: 1\n---\n").contains("first line"));
        assert!(cause("---\na: 1\n").contains("never closed"));
        assert!(cause("---\ra: 1\r---\r").contains("carriage return"));
        assert!(cause("---\n- a\n---\n").contains("a list"));
        assert!(
            cause("---\n<<<<<<< ours\na: 1\n=======\n>>>>>>> theirs\n---\n").contains("conflict")
        );
        assert!(cause(*b"\xff\xfe-\0-\0-\0").contains("UTF-16"));
        assert!(cause(*b"---\na: caf\xe9\n---\n").contains("Latin-1"));
    }

    #[test]
    fn labels_and_conflicts_in_code_are_examples() {
        let text = concat!(
            "\u{feff}--- \r\na: 1\r\n---\r\n",
            "## S \r\n```\r\n<<<<<<< x\r\n**L:** no\r\n```\r\n- **L:** `yes`  \r\n",
            "## T\r\n**L:** later",
        );
        let document = File::new("f.md", text).document().unwrap();

        let found = document.labelled(document.section("S").unwrap(), "L");
        assert_eq!(found.len(), 1);
        assert_eq!(&text[found[0].span.clone()], "yes");
    }

    #[test]
    fn a_value_is_salvaged_from_front_matter_alone() {
        let salvaged = |text: &str| salvaged_value(text.as_bytes(), "key");

        let damaged = "\n---\nbroken: [\nkey: 'v' # c\n---\n";
        assert_eq!(salvaged(damaged).as_deref(), Some("v"));
        assert_eq!(salvaged("# Mine\n\nkey: v\n"), None);
        assert_eq!(salvaged("---\nbroken: [\n---\nkey: v\n"), None);
    }

    /// What YAML gives a meaning to, in any order.
    const YAML_MARKS: &str =
        "([a-cé]{1,2}|: |- |\n| {1,2}|&a |\\*a|<<|!!str |[\\[\\]{},'\"#|>?\t\r\u{feff}]){0,30}";

    proptest! {
        #![proptest_config(seeded(512))]

        #[test]
        fn no_bytes_make_the_parser_panic(
            mut bytes in prop::collection::vec(any::<u8>(), 0..200),
            fenced: bool,
        ) {
            if fenced {
                bytes = [b"---\n", &bytes[..], b"\n---\n", &bytes[..]].concat();
            }

            salvaged_value(&bytes, "key");
            if let Err(findings) = File::new("f.md", bytes).document() {
                prop_assert!(!findings.is_empty());
            }
        }

        #[test]
        fn no_yaml_makes_the_parser_panic(head in YAML_MARKS) {
            match File::new("f.md", format!("---\n{head}\n---\n")).document() {
                Ok(document) => prop_assert!(document.front_matter.to_json().is_object()),
                Err(findings) => prop_assert!(findings.iter().all(|found| found.line.is_some())),
            }
        }
    }
}
