//! Sets top-level keys of front matter, and leaves every other byte alone.

use std::rc::Rc;

use serde_json::Value as Json;

use super::node::{Entry, Node, Value};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::text::{Span, Text};
use crate::syntax::document::Document;

/// Some bytes of a file, and what is to replace them.
type Edit = (Span, String);

/// Sets each key to null, text, a flat mapping of those, or a list of such mappings, in the style
/// that the file has.
///
/// The result is parsed again, and refused unless exactly those keys changed.
pub fn set(document: &Document, values: &[(&str, Json)]) -> Outcome<Document> {
    let editor = Editor::of(document);
    let mut expected = document.front_matter.to_json_text();
    let mut edits = Vec::new();
    for (key, value) in values {
        edits.extend(editor.set(key, value));
        expected[key] = value.clone();
    }

    let text = Text::new(document.path(), document.text.replaced(edits));
    if let Ok(edited) = Document::parse(Rc::new(text))
        && edited.front_matter.to_json_text() == expected
    {
        return Ok(edited);
    }

    let message = "the front matter cannot be rewritten without changing other values";
    let help = "write its values out, without anchors and aliases";
    let finding = Finding::new(Code::FrontMatter, message, help);
    Err(finding.at(document.path()).into())
}

/// A document, and the style in which its front matter is written.
struct Editor<'a> {
    document: &'a Document,
    /// The mapping is written in braces.
    is_flow: bool,
    /// Its keys are in double quotes, so it may be read as JSON and has to stay so.
    is_json: bool,
    /// The column of the top-level keys.
    margin: usize,
    /// How much further in the keys of a nested mapping stand.
    indent: usize,
}

/// What has to go of an entry when its value changes.
struct OldValue {
    span: Span,
    /// It is the value alone, with no tag, anchor or header of a block before it.
    is_bare: bool,
}

impl<'a> Editor<'a> {
    fn of(document: &'a Document) -> Self {
        let text = &document.text;
        let starts_with = |span: &Span, mark: char| text.content[span.start..].starts_with(mark);
        let column =
            |entry: &Entry| entry.key_span.start - text.line_around(entry.key_span.start).start;

        let entries = document.front_matter.entries().unwrap_or_default();
        let first = entries.first();
        let first_nested = entries
            .iter()
            .filter(|entry| !starts_with(&entry.value.span, '{'))
            .find_map(|entry| entry.value.entries()?.first());

        let margin = first.map_or(0, column);
        Self {
            document,
            is_flow: starts_with(&document.front_matter.span, '{'),
            is_json: first.is_some_and(|entry| starts_with(&entry.key_span, '"')),
            margin,
            indent: first_nested.map_or(2, |entry| column(entry).saturating_sub(margin).max(1)),
        }
    }

    fn content(&self) -> &str {
        &self.document.text.content
    }

    fn is_alias(&self, node: &Node) -> bool {
        self.content()[node.span.clone()].starts_with('*')
    }

    fn set(&self, key: &str, value: &Json) -> Vec<Edit> {
        let Some(entry) = self.document.front_matter.entry(key) else {
            return vec![self.add(key, value)];
        };

        // An alias is written out, because the value that it names may be about to change.
        if entry.value.to_json_text() == *value && !self.is_alias(&entry.value) {
            return Vec::new();
        }
        self.replace(entry, value)
    }

    fn replace(&self, entry: &Entry, value: &Json) -> Vec<Edit> {
        let content = self.content();
        let after_colon = self.after_colon(entry);
        let old = self.old_value(&entry.value, after_colon);

        if is_collection(value) && !self.is_flow {
            // The block goes after any comment on the key's line.
            let kept = content[after_colon..old.span.start].trim_end();
            let line_end = self.document.text.line_around(old.span.end).end;
            return vec![
                (after_colon + kept.len()..old.span.end, String::new()),
                (line_end..line_end, self.block(value)),
            ];
        }

        let replacement = if old.is_bare {
            let old_quote = content[old.span.clone()].chars().next();
            self.inline(value, old_quote)
        } else {
            format!(" {}", self.inline(value, None))
        };
        vec![(old.span, replacement)]
    }

    fn after_colon(&self, entry: &Entry) -> usize {
        let colon = self.content()[entry.key_span.end..].find(':');
        entry.key_span.end + colon.map_or(0, |colon| colon + 1)
    }

    fn old_value(&self, node: &Node, after_colon: usize) -> OldValue {
        let content = self.content();
        let written = &content[node.span.clone()];

        let spells_null = written == "~" || written.eq_ignore_ascii_case("null");
        if node.is_null() && !spells_null && !self.is_alias(node) {
            // The value is left out, so only a tag or an anchor can stand there.
            let rest = &content[after_colon..];
            let end = rest.find(['\n', '#', ',', '}']).unwrap_or(rest.len());
            return OldValue {
                span: after_colon..after_colon + rest[..end].trim_end().len(),
                is_bare: false,
            };
        }

        let before = &content[after_colon..node.span.start.max(after_colon)];
        let is_blank_or_comment = |line: &str| line.is_empty() || line.starts_with('#');
        let is_bare = before.lines().map(str::trim).all(is_blank_or_comment);

        let start = if is_bare {
            node.span.start
        } else {
            after_colon
        };
        let end = content[..self.end_of(node)].trim_end().len();
        OldValue {
            span: start..end,
            is_bare,
        }
    }

    /// Where a value's own text ends. The span of a block reaches to whatever follows it, past any
    /// comment that belongs to the next key.
    fn end_of(&self, node: &Node) -> usize {
        let is_block = !self.content()[node.span.start..].starts_with(['[', '{', '*']);

        match &node.value {
            Value::List(items) if is_block && let Some(last) = items.last() => self.end_of(last),
            // The last value may be left out, and then has no place of its own.
            Value::Map(entries) if is_block && let Some(last) = entries.last() => {
                self.old_value(&last.value, self.after_colon(last)).span.end
            }
            _ => node.span.end,
        }
    }

    /// A new entry: the first in braces, and otherwise the last.
    fn add(&self, key: &str, value: &Json) -> Edit {
        let front_matter = &self.document.front_matter;
        if self.is_flow {
            let is_first = front_matter.entries().is_some_and(<[Entry]>::is_empty);
            let comma = if is_first { "" } else { ", " };
            let inside = front_matter.span.start + 1;
            return (inside..inside, self.pair(key, value) + comma);
        }

        let value = if is_collection(value) {
            self.block(value)
        } else {
            format!(" {}", self.inline(value, None))
        };
        let text = &self.document.text;
        let margin = " ".repeat(self.margin);
        let line = format!("{margin}{key}:{value}{}", text.line_ending());

        let closing_fence = text.line_around(self.document.body.start - 1).start;
        (closing_fence..closing_fence, line)
    }

    /// A mapping, or a list of mappings, with each entry on a new, indented line.
    fn block(&self, collection: &Json) -> String {
        let line_ending = self.document.text.line_ending();
        let new_line = format!("{line_ending}{}", " ".repeat(self.margin + self.indent));

        let Json::Array(maps) = collection else {
            let pairs = self.pairs(collection);
            return pairs.map(|pair| format!("{new_line}{pair}")).collect();
        };

        let mut block = String::new();
        for map in maps {
            let pairs: Vec<String> = self.pairs(map).collect();
            block += &format!("{new_line}- {}", pairs.join(&format!("{new_line}  ")));
        }
        block
    }

    fn pairs(&self, map: &Json) -> impl Iterator<Item = String> {
        let entries = map.as_object().into_iter().flatten();
        entries.map(|(key, value)| self.pair(key, value))
    }

    fn pair(&self, key: &str, value: &Json) -> String {
        let value = self.inline(value, None);
        if self.is_json {
            format!("{}: {value}", double_quoted(key))
        } else {
            format!("{key}: {value}")
        }
    }

    /// A value on one line. Text keeps the quotation mark that the old value started with.
    fn inline(&self, value: &Json, old_quote: Option<char>) -> String {
        match value {
            Json::Object(_) => {
                let pairs: Vec<String> = self.pairs(value).collect();
                format!("{{{}}}", pairs.join(", "))
            }
            Json::Array(items) => {
                let items: Vec<String> = items.iter().map(|item| self.inline(item, None)).collect();
                format!("[{}]", items.join(", "))
            }
            Json::String(text) => self.text(text, old_quote),
            other => other.to_string(),
        }
    }

    fn text(&self, text: &str, old_quote: Option<char>) -> String {
        if old_quote == Some('\'') && !text.contains(needs_escape) {
            format!("'{}'", text.replace('\'', "''"))
        } else if old_quote == Some('"') || self.is_json || (self.is_flow && text.contains(':')) {
            double_quoted(text)
        } else {
            scalar(text)
        }
    }
}

fn is_collection(value: &Json) -> bool {
    value.is_object() || value.is_array()
}

/// `text` as a scalar that reads back the same under YAML 1.1 and 1.2.
pub fn scalar(text: &str) -> String {
    const KEYWORDS: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];

    let is_harmless = |c: char| c.is_ascii_alphanumeric() || "/._-".contains(c);
    let is_name_or_url = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '/')
        && text.replacen("://", "/", 1).chars().all(is_harmless);
    let is_keyword = KEYWORDS.contains(&text.to_ascii_lowercase().as_str());
    // Some digests would need quotes and others not; they look alike if all have them.
    let is_digest = text.chars().all(|c| c.is_ascii_hexdigit());

    if is_name_or_url && !is_keyword && !is_digest {
        text.to_owned()
    } else {
        double_quoted(text)
    }
}

fn needs_escape(c: char) -> bool {
    const BREAKS_AND_MARKS: [char; 5] =
        ['\u{2028}', '\u{2029}', '\u{feff}', '\u{fffe}', '\u{ffff}'];
    c.is_control() || BREAKS_AND_MARKS.contains(&c)
}

/// `text` in double quotes, valid both as YAML and as JSON.
pub fn double_quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' | '\n' | '\t' | '\r' => quoted.extend(c.escape_default()),
            _ if needs_escape(c) => quoted += &format!("\\u{:04x}", u32::from(c)),
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::model::file::File;

    fn edited(head: &str, key: &str, value: Json) -> Outcome<String> {
        let document = File::new("f", format!("---\n{head}\n---\n")).document()?;
        let content = set(&document, &[(key, value)])?.text.content.clone();
        Ok(content["---\n".len()..content.len() - "\n---\n".len()].to_owned())
    }

    #[test]
    fn a_value_changes_in_the_style_around_it() {
        let map = || json!({"p": "kb/x", "q": null});
        let list = || json!([map()]);
        for (before, value, after) in [
            ("a: old  # why\nb: 1", json!("new"), "a: new  # why\nb: 1"),
            ("a: 'old'", json!("it's"), "a: 'it''s'"),
            ("a:\nb: 1", json!("no"), "a: \"no\"\nb: 1"),
            ("a: # why\nb: 1", json!("x"), "a: x # why\nb: 1"),
            (
                "a: ~ # why\nb:\n    c: 1",
                map(),
                "a: # why\n    p: kb/x\n    q: null\nb:\n    c: 1",
            ),
            ("{a: null, b: 1}", map(), "{a: {p: kb/x, q: null}, b: 1}"),
            (
                "{\"a\": null}",
                map(),
                "{\"a\": {\"p\": \"kb/x\", \"q\": null}}",
            ),
            ("a: >-\n  old\nb: 1", json!("new"), "a: new\nb: 1"),
            ("a: !!null null # why\nb: 1", json!("x"), "a: x # why\nb: 1"),
            ("a: !!null\nb: 1", map(), "a:\n  p: kb/x\n  q: null\nb: 1"),
            ("b: &none null\na: *none", json!("x"), "b: &none null\na: x"),
            ("b: 1", json!("x"), "b: 1\na: x"),
            ("b: 1", list(), "b: 1\na:\n  - p: kb/x\n    q: null"),
            (
                "a:\n- p: old\n- p: older\nb: 1",
                list(),
                "a:\n  - p: kb/x\n    q: null\nb: 1",
            ),
            (
                "a:\n  - p: old\n    r: s\nb: 1",
                list(),
                "a:\n  - p: kb/x\n    q: null\nb: 1",
            ),
            (
                "a:\n  - p:\n# why\nb: 1",
                list(),
                "a:\n  - p: kb/x\n    q: null\n# why\nb: 1",
            ),
            ("a: []\nb: 1", list(), "a:\n  - p: kb/x\n    q: null\nb: 1"),
            ("{b: 1}", list(), "{a: [{p: kb/x, q: null}], b: 1}"),
            ("{b: 1}", json!("x"), "{a: x, b: 1}"),
        ] {
            assert_eq!(edited(before, "a", value).unwrap(), after);
        }
    }

    #[test]
    fn an_edit_that_would_reach_another_key_is_refused() {
        let refusal = edited("a: &same null\nb: *same", "a", json!("x")).unwrap_err();
        assert!(refusal.worst_message().contains("cannot be rewritten"));
    }

    #[test]
    fn what_yaml_1_1_would_misread_is_quoted() {
        for text in [
            "no",
            "Off",
            "y",
            "1:20",
            "2026-03-14",
            "1e3",
            "0o7",
            "=",
            "<<",
            ".inf",
            "a\u{85}b",
            "",
        ] {
            let written = scalar(text);
            assert!(written.starts_with('"'), "{text}");
            assert!(written.is_ascii(), "{text}");
        }
    }
}
