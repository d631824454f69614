//! Sets top-level keys of front matter, and leaves every other byte alone.

use std::fmt::Write as _;
use std::rc::Rc;

use serde_json::Value as Json;

use super::{Entry, Value};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::text::{Span, Text};
use crate::syntax::document::Document;

/// Sets each key to null, text, or a flat mapping of those, in the style that the file has.
///
/// The result is parsed again, and refused unless exactly those keys changed.
pub fn set(document: &Document, values: &[(&str, Json)]) -> Outcome<Document> {
    let style = Style::of(document);
    let mut expected = document.front_matter.to_json_text();
    let mut edits = Vec::new();
    for (key, value) in values {
        match document.front_matter.entry(key) {
            // An alias is written out, because the value that it names may be about to change.
            Some(entry)
                if entry.value.to_json_text() == *value
                    && !document.text.content[entry.value.span.clone()].starts_with('*') => {}
            Some(entry) => edits.extend(style.replace(entry, value)),
            None => edits.push(style.append(key, value)),
        }
        expected[key] = value.clone();
    }
    let edited = Document::parse(Rc::new(Text::new(
        document.path(),
        document.text.replaced(edits),
    )));
    edited
        .ok()
        .filter(|edited| edited.front_matter.to_json_text() == expected)
        .ok_or_else(|| {
            let message = "the front matter cannot be rewritten without changing other values";
            let help = "write its values out, without anchors and aliases";
            Finding::new(Code::FrontMatter, message, help)
                .at(document.path())
                .into()
        })
}

struct Style<'a> {
    document: &'a Document,
    /// The mapping is written in braces.
    flow: bool,
    /// Its keys are in double quotes, so it may be read as JSON and has to stay so.
    json: bool,
    margin: usize,
    indent: usize,
}

impl<'a> Style<'a> {
    fn of(document: &'a Document) -> Self {
        let text = &document.text;
        let entries = document.front_matter.entries().unwrap_or_default();
        let column =
            |entry: &Entry| entry.key_span.start - text.line_around(entry.key_span.start).start;
        let margin = entries.first().map_or(0, column);
        let mut nested = entries
            .iter()
            .filter(|entry| !text.content[entry.value.span.start..].starts_with('{'));
        let nested = nested.find_map(|entry| entry.value.entries()?.first());
        Self {
            document,
            flow: text.content[document.front_matter.span.start..].starts_with('{'),
            json: entries
                .first()
                .is_some_and(|entry| text.content[entry.key_span.start..].starts_with('"')),
            margin,
            indent: nested.map_or(2, |entry| column(entry).saturating_sub(margin).max(1)),
        }
    }

    fn replace(&self, entry: &Entry, value: &Json) -> Vec<(Span, String)> {
        let text = &self.document.text;
        let after_key = &text.content[entry.key_span.end..];
        let after_colon = entry.key_span.end + after_key.find(':').map_or(0, |colon| colon + 1);
        let (old, is_plain) = self.written(entry, after_colon);
        match value {
            Json::Object(_) if !self.flow => {
                let gap = text.content[after_colon..old.start]
                    .trim_end_matches([' ', '\t'])
                    .len();
                let line_end = text.line_around(old.end).end;
                vec![
                    (after_colon + gap..old.end, String::new()),
                    (line_end..line_end, self.block(value)),
                ]
            }
            _ if is_plain => vec![(
                old.clone(),
                self.inline(value, text.content[old].chars().next()),
            )],
            _ => vec![(old, format!(" {}", self.inline(value, None)))],
        }
    }

    /// What has to go of an entry, and whether that is just a value. A tag, an anchor or a block's header goes with it.
    fn written(&self, entry: &Entry, after_colon: usize) -> (Span, bool) {
        let (content, span) = (&self.document.text.content, &entry.value.span);
        if matches!(entry.value.value, Value::Null)
            && !["~", "null"].contains(&content[span.clone()].to_lowercase().as_str())
            && !content[span.clone()].starts_with('*')
        {
            let rest = &content[after_colon..];
            let properties =
                rest[..rest.find(['\n', '#', ',', '}']).unwrap_or(rest.len())].trim_end();
            return (after_colon..after_colon + properties.len(), false);
        }
        let is_plain = content[after_colon..span.start.max(after_colon)]
            .lines()
            .all(|line| line.trim().is_empty() || line.trim().starts_with('#'));
        let end = content[..span.end].trim_end().len();
        if is_plain {
            (span.start..end, true)
        } else {
            (after_colon..end, false)
        }
    }

    fn append(&self, key: &str, value: &Json) -> (Span, String) {
        let (text, front_matter) = (&self.document.text, &self.document.front_matter);
        if self.flow {
            let comma = if front_matter.entries().is_some_and(<[Entry]>::is_empty) {
                ""
            } else {
                ", "
            };
            let inside = front_matter.span.start + 1;
            return (
                inside..inside,
                format!("{}: {}{comma}", self.key(key), self.inline(value, None)),
            );
        }
        let fence = text.line_around(self.document.body.start - 1).start;
        let value = if value.is_object() {
            self.block(value)
        } else {
            format!(" {}", self.inline(value, None))
        };
        (
            fence..fence,
            format!(
                "{}{key}:{value}{}",
                " ".repeat(self.margin),
                text.line_ending()
            ),
        )
    }

    fn block(&self, map: &Json) -> String {
        let start = format!(
            "{}{}",
            self.document.text.line_ending(),
            " ".repeat(self.margin + self.indent)
        );
        self.pairs(map)
            .map(|pair| format!("{start}{pair}"))
            .collect()
    }

    fn pairs(&self, map: &Json) -> impl Iterator<Item = String> {
        map.as_object()
            .into_iter()
            .flatten()
            .map(|(key, value)| format!("{}: {}", self.key(key), self.inline(value, None)))
    }

    fn key(&self, key: &str) -> String {
        if self.json {
            double_quoted(key)
        } else {
            key.to_owned()
        }
    }

    fn inline(&self, value: &Json, old_quote: Option<char>) -> String {
        match value {
            Json::Object(_) => format!("{{{}}}", self.pairs(value).collect::<Vec<_>>().join(", ")),
            Json::String(text) if old_quote == Some('\'') && !text.contains(needs_escape) => {
                format!("'{}'", text.replace('\'', "''"))
            }
            Json::String(text)
                if self.json || old_quote == Some('"') || (self.flow && text.contains(':')) =>
            {
                double_quoted(text)
            }
            Json::String(text) => scalar(text),
            other => other.to_string(),
        }
    }
}

/// `text` as a scalar that reads back the same under YAML 1.1 and 1.2.
pub fn scalar(text: &str) -> String {
    const KEYWORDS: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];
    let plain = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '/')
        && text.replacen("://", "/", 1).chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c))
        && !KEYWORDS.contains(&text.to_ascii_lowercase().as_str())
        // Some digests would need quotes and others not; they look alike if all have them.
        && !text.chars().all(|c| c.is_ascii_hexdigit());
    if plain {
        text.to_owned()
    } else {
        double_quoted(text)
    }
}

fn needs_escape(c: char) -> bool {
    c.is_control()
        || matches!(
            c,
            '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
        )
}

/// Valid both as YAML and as JSON.
pub fn double_quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        let _ = match c {
            '"' | '\\' | '\n' | '\t' | '\r' => write!(quoted, "{}", c.escape_default()),
            _ if needs_escape(c) => write!(quoted, "\\u{:04x}", u32::from(c)),
            _ => quoted.write_char(c),
        };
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
            ("{b: 1}", json!("x"), "{a: x, b: 1}"),
        ] {
            assert_eq!(edited(before, "a", value).unwrap(), after);
        }
    }

    #[test]
    fn an_edit_that_would_reach_another_key_is_refused() {
        assert!(
            edited("a: &same null\nb: *same", "a", json!("x"))
                .unwrap_err()
                .worst_message()
                .contains("cannot be rewritten")
        );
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
            assert!(
                scalar(text).starts_with('"') && scalar(text).is_ascii(),
                "{text}"
            );
        }
    }
}
