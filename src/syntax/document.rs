//! Markdown with YAML front matter.

use std::rc::Rc;

use serde_json::Value as Json;

use super::conflict::conflict_marker;
use super::markdown::{self, Link, Outline};
use super::yaml::{self, Node};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::text::{Span, Text};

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

#[derive(Debug)]
pub struct Document {
    pub text: Rc<Text>,
    pub front_matter: Node,
    pub body: Span,
    pub outline: Outline,
}

/// A line `**<label>:** <value>`.
#[derive(Clone, Debug)]
pub struct Labelled<'a> {
    /// Without backticks.
    pub value: &'a str,
    pub span: Span,
}

impl Document {
    pub fn parse(text: Rc<Text>) -> Outcome<Self> {
        let (head, body) = split(&text)?;
        let outline = markdown::outline(&text, body.clone())?;
        if let Some(marker) = conflict_marker(&text, |offset| outline.code_blocks.contains(offset))
        {
            return Err(marker.into());
        }
        let front_matter = yaml::parse(&text, head.clone(), "the front matter")?;
        if front_matter.entries().is_none() {
            let message = format!("the front matter is {}, not a mapping", front_matter.kind());
            let finding =
                Finding::new(Code::FrontMatter, message, "write it as `key: value` lines");
            return Err(text.locate(head, finding).into());
        }
        Ok(Self {
            text,
            front_matter,
            body,
            outline,
        })
    }

    pub fn path(&self) -> &str {
        &self.text.path
    }

    /// The text of a top-level key.
    pub fn value(&self, key: &str) -> Option<&str> {
        self.front_matter.get(key)?.text()
    }

    /// The front matter as JSON. Labels, names and digests are text, however much they look like numbers.
    pub fn values(&self) -> Json {
        let is_text = |key: &str| TEXT_KEYS.contains(&key) || key.ends_with("sha256");
        let entries = self.front_matter.entries().unwrap_or_default().iter();
        let value = |entry: &yaml::Entry| {
            if is_text(&entry.key) {
                entry.value.to_json_text()
            } else {
                entry.value.to_json()
            }
        };
        entries
            .map(|entry| (entry.key.clone(), value(entry)))
            .collect()
    }

    /// Puts `finding` at a top-level key, or at the front matter's first line if there is no such key.
    pub fn at_key(&self, key: &str, finding: Finding) -> Finding {
        let span = self.front_matter.entry(key).map_or(0..0, yaml::Entry::span);
        self.text.locate(span, finding)
    }

    /// What stands under the first `## <title>`, up to the next heading of that level or higher.
    pub fn section(&self, title: &str) -> Option<Span> {
        let mut headings = self
            .outline
            .headings
            .iter()
            .filter(|heading| heading.level <= 2);
        let start = headings
            .find(|heading| heading.level == 2 && heading.text == title)?
            .span
            .end;
        let end = headings.next().map_or(self.body.end, |next| {
            self.text.line_around(next.span.start).start
        });
        Some(start..end.max(start))
    }

    /// Whether `offset` lies in the document's own words, outside code blocks and quotations.
    pub fn is_own(&self, offset: usize) -> bool {
        !self.outline.code_blocks.contains(offset) && !self.outline.quoted.contains(offset)
    }

    pub fn own_links(&self) -> impl Iterator<Item = &Link> {
        self.outline
            .links
            .iter()
            .filter(|link| self.is_own(link.span.start))
    }

    /// Every line of `within` that has this label, also as a list item.
    pub fn labelled(&self, within: Span, label: &str) -> Vec<Labelled<'_>> {
        let prefix = format!("**{label}:**");
        let labelled = self.text.lines(within).filter_map(|(start, line)| {
            let bare = line.trim_start();
            let bare = bare
                .strip_prefix(['-', '*', '+'])
                .filter(|rest| rest.starts_with(' '))
                .unwrap_or(bare)
                .trim_start();
            let written = bare.strip_prefix(&prefix)?.trim_start();
            let offset = start + line.len() - written.len();
            let written = written.trim_end().trim_end_matches('\\');
            let (offset, value) = match written
                .strip_prefix('`')
                .and_then(|rest| rest.strip_suffix('`'))
            {
                Some(inner) => (offset + 1, inner),
                None => (offset, written),
            };
            self.is_own(start + line.len() - bare.len())
                .then(|| Labelled {
                    value,
                    span: offset..offset + value.len(),
                })
        });
        labelled.collect()
    }
}

fn is_fence(line: &str) -> bool {
    line.trim_end() == "---"
}

/// The front matter between its fences, and the body.
pub fn split(text: &Text) -> Outcome<(Span, Span)> {
    let whole = text.start()..text.content.len();
    let refuse = |at: usize, message: &str, help: &str| {
        let conflict = conflict_marker(text, |_| false).filter(|marker| marker.line == Some(1));
        Err(conflict
            .unwrap_or_else(|| text.locate(at..at, Finding::new(Code::FrontMatter, message, help)))
            .into())
    };
    let Some((start, first)) = text
        .lines(whole.clone())
        .find(|(_, line)| !line.trim().is_empty())
    else {
        let help = "write the document, or remove the file and run `aas draft`";
        return Err(Finding::new(Code::FrontMatter, "the file is empty", help)
            .at(&text.path)
            .into());
    };
    if first.starts_with("---\r") {
        return refuse(
            start,
            "the front matter cannot be read: lines end in a bare carriage return",
            "save the file with LF or CRLF line endings",
        );
    } else if !is_fence(first.trim_start()) {
        return refuse(
            start,
            "the file has no front matter",
            "start it with a `---` line, the keys, and another `---` line",
        );
    } else if start != whole.start || !is_fence(first) {
        return refuse(
            start,
            "the front matter does not start on the first line",
            "remove the white space before its `---`",
        );
    }
    let mut lines = text.lines(whole.clone()).skip(1).peekable();
    let head = lines.peek().map_or(whole.end, |(start, _)| *start);
    let Some((closing, _)) = lines.find(|(_, line)| is_fence(line)) else {
        return refuse(
            start,
            "the front matter is never closed",
            "end it with a `---` line",
        );
    };
    Ok((
        head..closing,
        lines.next().map_or(whole.end, |(start, _)| start)..whole.end,
    ))
}

/// A top-level value of front matter that may no longer parse, read line by line.
///
/// This tells a damaged generated review from a person's file, and is no substitute for parsing.
pub fn salvaged_value(bytes: &[u8], key: &str) -> Option<String> {
    // Dropping NULs makes the ASCII in UTF-16 legible.
    let head: Vec<u8> = bytes
        .iter()
        .copied()
        .take(2 * yaml::MAX_BYTES)
        .filter(|byte| *byte != 0)
        .collect();
    let head = String::from_utf8_lossy(&head);
    let lines = head
        .trim_start_matches(['\u{feff}', '\u{fffd}'])
        .split(['\n', '\r'])
        .filter(|line| !line.trim().is_empty());
    let mut lines = lines
        .skip_while(|line| line.starts_with("<<<<<<< "))
        .peekable();
    let fenced = lines.next_if(|line| is_fence(line.trim_start())).is_some();
    let ends = |line: &str| {
        is_fence(line)
            || line.starts_with("```")
            || (!fenced && !line.contains(':') && !line.starts_with(' '))
    };
    lines.take_while(|line| !ends(line)).find_map(|line| {
        let (name, value) = line.split_once(':')?;
        let unquoted = |word: &str| word.trim_matches(['"', '\'', ' ', ',', '{']).to_owned();
        (unquoted(name) == key).then(|| unquoted(value.split_whitespace().next().unwrap_or("")))
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::file::File;
    use crate::testing::seeded;

    fn cause(bytes: impl Into<Vec<u8>>) -> String {
        File::new("f.md", bytes)
            .document()
            .unwrap_err()
            .worst_message()
            .to_owned()
    }

    #[test]
    fn what_cannot_be_read_names_its_cause() {
        assert!(cause("").contains("empty"));
        assert!(cause("# Title\n").contains("no front matter"));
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
        let text = "\u{feff}--- \r\na: 1\r\n---\r\n## S \r\n```\r\n<<<<<<< x\r\n**L:** no\r\n```\r\n- **L:** `yes`  \r\n## T\r\n**L:** later";
        let document = File::new("f.md", text).document().unwrap();
        let found = document.labelled(document.section("S").unwrap(), "L");
        assert_eq!(
            found
                .iter()
                .map(|line| &text[line.span.clone()])
                .collect::<Vec<_>>(),
            ["yes"]
        );
    }

    #[test]
    fn a_value_is_salvaged_from_front_matter_alone() {
        assert_eq!(
            salvaged_value(b"\n---\nbroken: [\nkey: 'v' # c\n---\n", "key").as_deref(),
            Some("v")
        );
        assert_eq!(salvaged_value(b"# Mine\n\nkey: v\n", "key"), None);
        assert_eq!(
            salvaged_value(b"---\nbroken: [\n---\nkey: v\n", "key"),
            None
        );
    }

    proptest! {
        #![proptest_config(seeded(512))]

        #[test]
        fn no_bytes_make_the_parser_panic(bytes in prop::collection::vec(any::<u8>(), 0..200), fenced: bool) {
            let bytes = if fenced { [b"---\n", &bytes[..], b"\n---\n", &bytes[..]].concat() } else { bytes };
            salvaged_value(&bytes, "key");
            if let Err(findings) = File::new("f.md", bytes).document() {
                prop_assert!(!findings.is_empty());
            }
        }

        #[test]
        fn no_yaml_makes_the_parser_panic(head in "([a-cé]{1,2}|: |- |\n| {1,2}|&a |\\*a|<<|!!str |[\\[\\]{},'\"#|>?\t\r\u{feff}]){0,30}") {
            match File::new("f.md", format!("---\n{head}\n---\n")).document() {
                Ok(document) => prop_assert!(document.front_matter.to_json().is_object()),
                Err(findings) => prop_assert!(findings.iter().all(|finding| finding.line.is_some())),
            }
        }
    }
}
