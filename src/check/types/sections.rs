//! The headings that a type requires. JSON Schema can count headings, but cannot put them in order.

use std::collections::HashMap;

use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings};
use crate::diagnostic::wording::quote_for_message;
use crate::syntax::document::Document;
use crate::syntax::markdown::Heading;
use crate::syntax::yaml::Node;
use crate::syntax::yaml::fields::Fields;

/// The `sections` key of a type.
#[derive(Default)]
pub struct Sections {
    /// Each must stand once, and a `###` under the `##` before it.
    pub headings: Vec<String>,
    ordered: bool,
    /// There is one title, and no other `##`.
    closed: bool,
}

/// The title of a `##`, and for a `###` below it that one's title too.
type HeadingKey<'a> = (&'a str, Option<&'a str>);

impl Sections {
    /// Reads the key, and leaves any complaints in `fields`.
    pub fn read(fields: &mut Fields<'_>, node: &Node) -> Self {
        fields.mapping(node, "`sections`", &["headings", "ordered", "closed"]);

        let mut headings = Vec::new();
        for item in fields.list(node, "`sections`", "headings") {
            let text = item.text().unwrap_or_default();
            if text.starts_with("## ") || text.starts_with("### ") {
                headings.push(text.trim().to_owned());
            } else {
                fields.refuse(
                    &item.span,
                    "this is not a `##` or `###` heading",
                    "write it in quotes, such as \"## Verdict\"",
                );
            }
        }

        Self {
            headings,
            ordered: flag(fields, node, "ordered"),
            closed: flag(fields, node, "closed"),
        }
    }

    /// A finding for each heading that is missing, repeated, out of order or not allowed.
    pub fn check(&self, document: &Document) -> Findings {
        let mut walk = HeadingWalk {
            sections: self,
            document,
            found: vec![None; self.headings.len()],
            previous: None,
            findings: Findings::default(),
        };

        let positions = self.positions();
        let mut section = "";
        for (index, heading) in document.outline.headings.iter().enumerate() {
            if heading.level <= 2 {
                section = &heading.text;
            }
            let position = match heading.level {
                2 => positions.get(&(section, None)),
                3 => positions.get(&(section, Some(heading.text.as_str()))),
                _ => None,
            };
            match position {
                Some(position) => walk.required(heading, *position),
                None if self.closed => walk.unlisted(heading, index),
                None => {}
            }
        }

        walk.finish()
    }

    /// The position of each required heading in the type's list.
    fn positions(&self) -> HashMap<HeadingKey<'_>, usize> {
        let mut positions = HashMap::new();
        let mut section = "";
        for (position, heading) in self.headings.iter().enumerate() {
            if let Some(title) = heading.strip_prefix("## ") {
                section = title;
            }
            positions.insert((section, heading.strip_prefix("### ")), position);
        }
        positions
    }
}

fn flag(fields: &mut Fields<'_>, node: &Node, key: &str) -> bool {
    node.get(key).is_some_and(|value| {
        fields.choice(value, &format!("`{key}`"), &["true", "false"]) == Some("true")
    })
}

/// One pass over a document's headings.
struct HeadingWalk<'a> {
    sections: &'a Sections,
    document: &'a Document,
    /// Where each required heading was met, by its position.
    found: Vec<Option<&'a Heading>>,
    /// The position of the required heading that was met last.
    previous: Option<usize>,
    findings: Findings,
}

impl<'a> HeadingWalk<'a> {
    fn required(&mut self, heading: &'a Heading, position: usize) {
        let name = || quote_for_message(heading.written());

        if let Some(first) = self.found[position] {
            let line = self.document.text.line_of(first.span.start);
            let message = format!("{} already stands on line {line}", name());
            self.refuse(Some(heading), &message, "merge the two sections");
            return;
        }

        if let Some(previous) = self.previous
            && self.sections.ordered
            && previous > position
        {
            let later = quote_for_message(&self.sections.headings[previous]);
            let message = format!("{} must come before {later}", name());
            self.refuse(Some(heading), &message, "move the section");
        }
        self.found[position] = Some(heading);
        self.previous = Some(position);
    }

    /// A heading that a closed type does not list. `index` counts all the document's headings.
    fn unlisted(&mut self, heading: &Heading, index: usize) {
        let (problem, help) = match heading.level {
            1 if index > 0 => (
                "is a title, but not the first heading",
                "keep one title, at the top",
            ),
            2 => (
                "is not a section of this type",
                "correct its spelling, or make it a `###` under one of the type's sections",
            ),
            _ => return,
        };

        let message = format!("{} {problem}", quote_for_message(heading.written()));
        self.refuse(Some(heading), &message, help);
    }

    /// Reports what was never met.
    fn finish(mut self) -> Findings {
        let headings = &self.document.outline.headings;
        if self.sections.closed && !headings.iter().any(|heading| heading.level == 1) {
            let help = "start the body with a `# ` heading";
            self.refuse(None, "the document has no title", help);
        }

        let mut before = None;
        for (position, required) in self.sections.headings.iter().enumerate() {
            if self.found[position].is_some() {
                before = self.found[position];
                continue;
            }

            let message = format!("the section {} is missing", quote_for_message(required));
            let help = match before.map(Heading::written) {
                Some(before) => format!("add it after the section {}", quote_for_message(before)),
                None => "add it".to_owned(),
            };
            self.refuse(before.or(headings.first()), &message, &help);
        }
        self.findings
    }

    /// Places the finding at a heading, or else at the top of the body.
    fn refuse(&mut self, heading: Option<&Heading>, message: &str, help: &str) {
        let top = self.document.body.start;
        let span = heading.map_or(top..top, |heading| heading.span.clone());
        let finding = Finding::new(Code::Section, message, help);
        self.findings.push(self.document.text.locate(span, finding));
    }
}
