//! Takes typed values out of the tree, and says where and why when it cannot.

use super::{Entry, Node};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings};
use crate::diagnostic::text::{Span, Text};
use crate::diagnostic::wording::{listed, quote_for_message, suggestion};

/// Collects every complaint about one file under one code. Each `name` says what a message calls the node.
pub struct Fields<'a> {
    text: &'a Text,
    code: Code,
    pub findings: Findings,
}

impl<'a> Fields<'a> {
    pub fn new(text: &'a Text, code: Code) -> Self {
        Self {
            text,
            code,
            findings: Findings::default(),
        }
    }

    pub fn refuse(&mut self, span: &Span, message: impl AsRef<str>, help: impl AsRef<str>) {
        self.findings.push(
            self.text
                .locate(span.clone(), Finding::new(self.code, message, help)),
        );
    }

    /// The entries of a mapping, none of which may have a key outside `allowed`. An empty value has no entries.
    pub fn mapping<'n>(
        &mut self,
        node: &'n Node,
        name: &str,
        allowed: &[&str],
    ) -> Option<&'n [Entry]> {
        let Some(entries) = node.entries().or(node.is_null().then_some(&[])) else {
            self.refuse(
                &node.span,
                format!("{name} is {}, not a mapping", node.kind()),
                format!("its keys are {}", listed(allowed, "and")),
            );
            return None;
        };
        for entry in entries
            .iter()
            .filter(|entry| !allowed.contains(&entry.key.as_str()))
        {
            self.refuse(
                &entry.key_span,
                format!(
                    "{name} has an unknown key {}",
                    quote_for_message(&entry.key)
                ),
                suggestion(&entry.key, allowed),
            );
        }
        Some(entries)
    }

    pub fn required<'n>(&mut self, node: &'n Node, name: &str, key: &str) -> Option<&'n Node> {
        let value = node.get(key);
        if value.is_none() {
            self.refuse(
                &node.span,
                format!("{name} lacks `{key}`"),
                format!("add `{key}`"),
            );
        }
        value
    }

    /// The items of the list at `key`. A missing or empty value has none.
    pub fn list<'n>(&mut self, node: &'n Node, name: &str, key: &str) -> &'n [Node] {
        let Some(entry) = node.entry(key).filter(|entry| !entry.value.is_null()) else {
            return &[];
        };
        entry.value.items().unwrap_or_else(|| {
            self.refuse(
                &entry.span(),
                format!("`{key}` of {name} is {}, not a list", entry.value.kind()),
                "write it as `[a, b]`, or as `- ` lines",
            );
            &[]
        })
    }

    /// The text at `key`, which must be there and not blank.
    pub fn text<'n>(&mut self, node: &'n Node, name: &str, key: &str) -> Option<&'n str> {
        let text = self
            .required(node, name, key)?
            .text()
            .filter(|text| !text.trim().is_empty());
        if text.is_none() {
            self.refuse(
                &node.span_of([key])?,
                format!("`{key}` of {name} needs text"),
                "give it a value, in quotes if it holds punctuation",
            );
        }
        text
    }

    pub fn optional_text<'n>(&mut self, node: &'n Node, name: &str, key: &str) -> Option<&'n str> {
        node.get(key)
            .filter(|value| !value.is_null())
            .and_then(|_| self.text(node, name, key))
    }

    /// The text of `node`, if it is one of `options`.
    pub fn choice<'n>(&mut self, node: &'n Node, name: &str, options: &[&str]) -> Option<&'n str> {
        let chosen = node.text().filter(|text| options.contains(text));
        if chosen.is_none() {
            let actual = node
                .text()
                .map_or_else(|| node.kind().to_owned(), quote_for_message);
            let message = format!("{name} cannot be {actual}");
            self.refuse(
                &node.span,
                message,
                suggestion(node.text().unwrap_or(""), options),
            );
        }
        chosen
    }
}
