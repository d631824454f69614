//! Takes typed values out of the tree, and says where and why when it cannot.

use super::node::{Entry, Node};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings};
use crate::diagnostic::text::{Span, Text};
use crate::diagnostic::wording::{listed, quote_for_message, suggestion};

/// Collects every complaint about one file under one code. In each method, `name` is what a
/// message calls the node.
pub struct Fields<'a> {
    text: &'a Text,
    code: Code,
    pub findings: Findings,
}

impl<'a> Fields<'a> {
    /// A reader of the nodes that were parsed from `text`.
    pub fn new(text: &'a Text, code: Code) -> Self {
        Self {
            text,
            code,
            findings: Findings::default(),
        }
    }

    /// Records a finding at `span`.
    pub fn refuse(&mut self, span: &Span, message: impl AsRef<str>, help: impl AsRef<str>) {
        let finding = Finding::new(self.code, message, help);
        self.findings.push(self.text.locate(span.clone(), finding));
    }

    /// The entries of a mapping, none of which may have a key outside `allowed`. An empty value
    /// has no entries.
    pub fn mapping<'n>(
        &mut self,
        node: &'n Node,
        name: &str,
        allowed: &[&str],
    ) -> Option<&'n [Entry]> {
        if node.is_null() {
            return Some(&[]);
        }
        let Some(entries) = node.entries() else {
            let message = format!("{name} is {}, not a mapping", node.kind());
            let help = format!("its keys are {}", listed(allowed, "and"));
            self.refuse(&node.span, message, help);
            return None;
        };

        for entry in entries {
            if !allowed.contains(&entry.key.as_str()) {
                let key = quote_for_message(&entry.key);
                let message = format!("{name} has an unknown key {key}");
                self.refuse(&entry.key_span, message, suggestion(&entry.key, allowed));
            }
        }
        Some(entries)
    }

    /// The value at `key`, which must be there.
    pub fn required<'n>(&mut self, node: &'n Node, name: &str, key: &str) -> Option<&'n Node> {
        let value = node.get(key);
        if value.is_none() {
            let message = format!("{name} lacks `{key}`");
            self.refuse(&node.span, message, format!("add `{key}`"));
        }
        value
    }

    /// The items of the list at `key`. A missing or empty value has none.
    pub fn list<'n>(&mut self, node: &'n Node, name: &str, key: &str) -> &'n [Node] {
        let Some(entry) = node.entry(key) else {
            return &[];
        };
        if let Some(items) = entry.value.items() {
            return items;
        }

        if !entry.value.is_null() {
            let message = format!("`{key}` of {name} is {}, not a list", entry.value.kind());
            let help = "write it as `[a, b]`, or as `- ` lines";
            self.refuse(&entry.span(), message, help);
        }
        &[]
    }

    /// The text at `key`, which must be there and not blank.
    pub fn text<'n>(&mut self, node: &'n Node, name: &str, key: &str) -> Option<&'n str> {
        if let Some(text) = self.required(node, name, key)?.text()
            && !text.trim().is_empty()
        {
            return Some(text);
        }

        let message = format!("`{key}` of {name} needs text");
        let help = "give it a value, in quotes if it holds punctuation";
        self.refuse(&node.span_of([key])?, message, help);
        None
    }

    /// Like [`Self::text`], but the value may be missing or empty.
    pub fn optional_text<'n>(&mut self, node: &'n Node, name: &str, key: &str) -> Option<&'n str> {
        if node.get(key)?.is_null() {
            return None;
        }
        self.text(node, name, key)
    }

    /// The text of `node`, which must be one of `options`.
    pub fn choice<'n>(&mut self, node: &'n Node, name: &str, options: &[&str]) -> Option<&'n str> {
        let actual = match node.text() {
            Some(text) if options.contains(&text) => return Some(text),
            Some(text) => quote_for_message(text),
            None => node.kind().to_owned(),
        };

        let help = suggestion(node.text().unwrap_or_default(), options);
        self.refuse(&node.span, format!("{name} cannot be {actual}"), help);
        None
    }
}
