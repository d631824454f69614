//! The headings that a type requires. JSON Schema can count headings, but cannot put them in order.

use std::collections::HashMap;

use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings};
use crate::diagnostic::wording::quote_for_message;
use crate::syntax::document::Document;
use crate::syntax::markdown::Heading;
use crate::syntax::yaml::Node;
use crate::syntax::yaml::fields::Fields;

#[derive(Default)]
pub struct Sections {
    /// Each must stand once, and a `###` under the `##` before it.
    pub headings: Vec<String>,
    ordered: bool,
    /// There is one title, and no other `##`.
    closed: bool,
}

impl Sections {
    pub fn read(fields: &mut Fields<'_>, node: &Node) -> Self {
        fields.mapping(node, "`sections`", &["headings", "ordered", "closed"]);
        let mut headings = Vec::new();
        for item in fields.list(node, "`sections`", "headings") {
            match item
                .text()
                .filter(|text| text.starts_with("## ") || text.starts_with("### "))
            {
                Some(heading) => headings.push(heading.trim().to_owned()),
                None => fields.refuse(
                    &item.span,
                    "this is not a `##` or `###` heading",
                    "write it in quotes, such as \"## Verdict\"",
                ),
            }
        }
        let mut flag = |key: &str| {
            node.get(key)
                .and_then(|value| fields.choice(value, &quote_for_message(key), &["true", "false"]))
                == Some("true")
        };
        Self {
            headings,
            ordered: flag("ordered"),
            closed: flag("closed"),
        }
    }

    /// The position of each required heading, by its section's title and then its own.
    fn positions(&self) -> HashMap<(&str, Option<&str>), usize> {
        let mut section = "";
        let keys = self
            .headings
            .iter()
            .map(|heading| match heading.strip_prefix("## ") {
                Some(title) => {
                    section = title;
                    (title, None)
                }
                None => (section, heading.strip_prefix("### ")),
            });
        keys.zip(0..).collect()
    }

    pub fn check(&self, document: &Document) -> Findings {
        let mut findings = Findings::default();
        let mut refuse = |heading: Option<&Heading>, message: String, help: String| {
            let span = heading.map_or(document.body.start..document.body.start, |heading| {
                heading.span.clone()
            });
            findings.push(
                document
                    .text
                    .locate(span, Finding::new(Code::Section, message, help)),
            );
        };
        let (headings, positions) = (&document.outline.headings, self.positions());
        let mut found: Vec<Option<&Heading>> = vec![None; self.headings.len()];
        let (mut section, mut previous) = ("", None::<usize>);
        for (index, heading) in headings.iter().enumerate() {
            section = if heading.level <= 2 {
                &heading.text
            } else {
                section
            };
            let key = (
                section,
                (heading.level == 3).then_some(heading.text.as_str()),
            );
            let name = || quote_for_message(heading.written());
            match positions
                .get(&key)
                .copied()
                .filter(|_| matches!(heading.level, 2 | 3))
            {
                Some(position) if found[position].is_some() => {
                    let first =
                        found[position].map_or(0, |first| document.text.line_of(first.span.start));
                    refuse(
                        Some(heading),
                        format!("{} already stands on line {first}", name()),
                        "merge the two sections".into(),
                    );
                }
                Some(position) => {
                    if let Some(later) =
                        previous.filter(|previous| self.ordered && *previous > position)
                    {
                        refuse(
                            Some(heading),
                            format!(
                                "{} must come before {}",
                                name(),
                                quote_for_message(&self.headings[later])
                            ),
                            "move the section".into(),
                        );
                    }
                    (found[position], previous) = (Some(heading), Some(position));
                }
                None if self.closed && heading.level == 2 => {
                    let help =
                        "correct its spelling, or make it a `###` under one of the type's sections";
                    refuse(
                        Some(heading),
                        format!("{} is not a section of this type", name()),
                        help.into(),
                    );
                }
                None if self.closed && heading.level == 1 && index > 0 => {
                    refuse(
                        Some(heading),
                        format!("{} is a title, but not the first heading", name()),
                        "keep one title, at the top".into(),
                    );
                }
                None => {}
            }
        }
        if self.closed && !headings.iter().any(|heading| heading.level == 1) {
            refuse(
                None,
                "the document has no title".into(),
                "start the body with a `# ` heading".into(),
            );
        }
        for (position, missing) in self
            .headings
            .iter()
            .enumerate()
            .filter(|(position, _)| found[*position].is_none())
        {
            let before = found[..position].iter().rev().find_map(|heading| *heading);
            let help = before.map_or("add it".to_owned(), |before| {
                format!(
                    "add it after the section {}",
                    quote_for_message(before.written())
                )
            });
            refuse(
                before.or(headings.first()),
                format!("the section {} is missing", quote_for_message(missing)),
                help,
            );
        }
        findings
    }
}
