//! A search as a citation: a fenced block that says what to look for, and how many lines have it.

use std::fmt;

use serde::Serialize;

use super::yaml::fields::Fields;
use super::yaml::{self, Node, edit};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::Outcome;
use crate::diagnostic::text::Text;
use crate::diagnostic::wording::{counted, is_unprintable, shell_word};

/// What follows the opening fence.
pub const LANGUAGE: &str = "aas-search";

const NAME: &str = "the search";
const KEYS: [&str; 6] = [
    "pattern",
    "paths",
    "fixed",
    "ignore-case",
    "matches",
    "not-searched",
];

#[derive(Clone, PartialEq, Eq, Debug, Serialize)]
pub struct CitedSearch {
    #[serde(flatten)]
    pub terms: SearchTerms,
    /// How many lines match.
    pub matches: usize,
    /// How many files could not be searched.
    pub not_searched: usize,
}

/// What is looked for, and where.
#[derive(Clone, PartialEq, Eq, Hash, Debug, Serialize)]
pub struct SearchTerms {
    pub pattern: String,
    /// None stands for the whole tree.
    pub paths: Vec<String>,
    pub fixed: bool,
    pub ignore_case: bool,
}

impl CitedSearch {
    /// Reads what stands between the fences.
    pub fn parse(content: &str) -> Outcome<Self> {
        let text = Text::new("", content);
        let node = yaml::parse(&text, 0..content.len(), NAME)?;
        let mut fields = Fields::new(&text, Code::SearchInvalid);
        fields.mapping(&node, NAME, &KEYS);

        let pattern = fields.text(&node, NAME, "pattern").unwrap_or_default();
        let mut paths = Vec::new();
        for item in fields.list(&node, NAME, "paths") {
            match item.text() {
                Some(path) => paths.push(path.to_owned()),
                None => fields.refuse(&item.span, "this is no path", "write `paths: [src, docs]`"),
            }
        }
        fields.required(&node, NAME, "matches");

        let search = Self {
            terms: SearchTerms {
                pattern: pattern.to_owned(),
                paths,
                fixed: is_set(&mut fields, &node, "fixed"),
                ignore_case: is_set(&mut fields, &node, "ignore-case"),
            },
            matches: count(&mut fields, &node, "matches"),
            not_searched: count(&mut fields, &node, "not-searched"),
        };
        fields.findings.finish_with(Some(search))
    }

    /// Such as `1 matching line, 2 files not searched`.
    pub fn counts(&self) -> String {
        let lines = counted(self.matches, "matching line");
        match self.not_searched {
            0 => lines,
            files => format!("{lines}, {} not searched", counted(files, "file")),
        }
    }

    /// The whole block, without a last line ending.
    pub fn block(&self) -> String {
        let SearchTerms { pattern, paths, .. } = &self.terms;
        let is_legible = !pattern.contains(|c: char| is_unprintable(c) || !c.is_ascii());
        let pattern = if is_legible {
            format!("'{}'", pattern.replace('\'', "''"))
        } else {
            edit::double_quoted(pattern)
        };

        let mut lines = vec![format!("```{LANGUAGE}"), format!("pattern: {pattern}")];
        if !paths.is_empty() {
            let paths: Vec<String> = paths.iter().map(|path| edit::scalar(path)).collect();
            lines.push(format!("paths: [{}]", paths.join(", ")));
        }
        if self.terms.fixed {
            lines.push("fixed: true".to_owned());
        }
        if self.terms.ignore_case {
            lines.push("ignore-case: true".to_owned());
        }
        lines.push(format!("matches: {}", self.matches));
        if self.not_searched > 0 {
            lines.push(format!("not-searched: {}", self.not_searched));
        }
        lines.join("\n") + "\n```"
    }
}

/// Such as `-F 'load_notes(' src: 1 matching line`.
impl fmt::Display for CitedSearch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.terms.arguments(), self.counts())
    }
}

impl SearchTerms {
    /// Whether the pattern asks for a line break, which no line has. In brackets, as in `[^\n]`, it
    /// asks for none.
    pub fn has_line_break(&self) -> bool {
        let mut is_in_brackets = false;
        let mut characters = self.pattern.chars();
        while let Some(c) = characters.next() {
            match c {
                '\n' => return true,
                _ if self.fixed => {}
                '[' | ']' => is_in_brackets = c == '[',
                '\\' if characters.next() == Some('n') && !is_in_brackets => return true,
                _ => {}
            }
        }
        false
    }

    /// As `aas source grep` takes them, such as `-F 'load_notes(' src`.
    pub fn arguments(&self) -> String {
        let operands = || [&self.pattern].into_iter().chain(&self.paths);
        let flags = [
            (self.fixed, "-F"),
            (self.ignore_case, "-i"),
            (operands().any(|word| word.starts_with('-')), "--"),
        ];

        let flags = flags.into_iter().filter(|(is_given, _)| *is_given);
        let words = flags.map(|(_, flag)| flag.into());
        Vec::from_iter(words.chain(operands().map(|word| shell_word(word)))).join(" ")
    }
}

fn is_set(fields: &mut Fields<'_>, search: &Node, key: &str) -> bool {
    let value = search.get(key);
    let choice = value.and_then(|it| fields.choice(it, &format!("`{key}`"), &["true", "false"]));
    choice == Some("true")
}

fn count(fields: &mut Fields<'_>, search: &Node, key: &str) -> usize {
    let Some(value) = search.get(key) else {
        return 0;
    };

    let count = value.text().and_then(|text| text.parse().ok());
    if count.is_none() {
        let help = "write a whole number, such as 0";
        fields.refuse(&value.span, format!("`{key}` is not a count"), help);
    }
    count.unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::syntax::markdown::first_fenced_block;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(128))]

        #[test]
        fn a_block_reads_back_as_it_was_written(
            pattern in "a[a'\"\\\\`#: \t\né\u{2028}]{0,8}",
            paths in prop::collection::vec("(src|no|1|a, b|\\[)", 0..3),
            fixed: bool,
            not_searched in 0..2_usize,
        ) {
            let terms = SearchTerms { pattern, paths, fixed, ignore_case: !fixed };
            let search = CitedSearch { terms, matches: 3, not_searched };
            let content = first_fenced_block(&search.block()).unwrap();
            prop_assert_eq!(CitedSearch::parse(&content).unwrap(), search);
        }
    }
}
