//! Builds the tree from the parser's events, within a budget.

use std::collections::{HashMap, HashSet};

use serde_saphyr::granit_parser::{ErrorKind, Event, Parser, ScalarStyle, ScanError, StrInput};

use super::{Entry, Node, Value};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::text::{Span, Text};
use crate::diagnostic::wording::quote_for_message;
use crate::syntax::conflict::conflict_marker;

pub const MAX_BYTES: usize = 256 << 10;
const MAX_DEPTH: usize = 64;

/// Reads `span` of a document. Messages call it `subject`.
pub fn parse(text: &Text, span: Span, subject: &str) -> Outcome<Node> {
    TreeBuilder::new(text, span, subject, MAX_BYTES).document()
}

/// Reads a whole YAML or JSON file, which may be as large as any document.
pub fn parse_file(text: &Text) -> Outcome<Node> {
    if let Some(marker) = conflict_marker(text, |_| false) {
        return Err(marker.into());
    }
    let span = text.start()..text.content.len();
    TreeBuilder::new(text, span.clone(), "the file", span.len() + MAX_BYTES).document()
}

struct TreeBuilder<'a> {
    text: &'a Text,
    span: Span,
    subject: &'a str,
    events: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Anchored>,
    /// The size so far with aliases expanded, and the most that it may reach.
    size: usize,
    budget: usize,
    deepest: usize,
}

struct Anchored {
    node: Node,
    size: usize,
    height: usize,
}

impl<'a> TreeBuilder<'a> {
    fn new(text: &'a Text, span: Span, subject: &'a str, budget: usize) -> Self {
        let events = Parser::new_from_str(&text.content[span.clone()]);
        Self {
            text,
            span,
            subject,
            events,
            anchors: HashMap::new(),
            size: 0,
            budget,
            deepest: 0,
        }
    }

    fn document(mut self) -> Outcome<Node> {
        if self.span.len() > self.budget {
            return Err(self.too_large(self.span.clone()));
        }
        let mut root = None;
        loop {
            match self.next()? {
                (Event::StreamEnd { .. }, _) => {
                    return Ok(root.unwrap_or(Node {
                        value: Value::Null,
                        span: self.span,
                    }));
                }
                (event, span) if event.is_node() && root.is_none() => {
                    root = Some(self.node(event, span, 1)?)
                }
                (Event::Scalar { .. }, span) if span.is_empty() => {}
                (event, span) if event.is_node() => {
                    return Err(self.syntax(
                        span,
                        "it holds a second YAML document",
                        "keep one, and remove the marker between them",
                    ));
                }
                _ => {}
            }
        }
    }

    fn next(&mut self) -> Outcome<(Event<'a>, Span)> {
        match self.events.next_event() {
            Some(Ok((event, span))) => {
                let bytes = span.byte_range().unwrap_or_default();
                Ok((
                    event,
                    self.offset(bytes.start)..self.offset(bytes.end.max(bytes.start)),
                ))
            }
            Some(Err(error)) => Err(self.scan_error(&error)),
            None => Err(self.syntax(
                self.span.end..self.span.end,
                "it ends too early",
                "complete its last value",
            )),
        }
    }

    fn offset(&self, within: usize) -> usize {
        self.text
            .content
            .floor_char_boundary((self.span.start + within).min(self.span.end))
    }

    fn node(&mut self, event: Event<'a>, mut span: Span, depth: usize) -> Outcome<Node> {
        let (size_before, deepest_before) =
            (self.size, std::mem::replace(&mut self.deepest, depth));
        let anchor = event.anchor_id();
        let nests = matches!(
            event,
            Event::SequenceStart { .. } | Event::MappingStart { .. }
        );
        if nests && depth > MAX_DEPTH {
            return Err(self.too_deep(span));
        }
        let value = match event {
            Event::Scalar {
                value, style, tag, ..
            } => {
                let plain = matches!(style, ScalarStyle::Plain { .. })
                    && tag.is_none_or(|tag| !tag.is_yaml_core_schema_tag("str"));
                self.spend(value.len(), &span)?;
                match &*value {
                    "" | "~" | "null" | "Null" | "NULL" if plain => Value::Null,
                    _ => Value::Scalar {
                        text: value.into_owned(),
                        plain,
                    },
                }
            }
            Event::SequenceStart { .. } => Value::List(self.items(&mut span, depth)?),
            Event::MappingStart { .. } => Value::Map(self.entries(&mut span, depth)?),
            _ => self.alias(event.alias_id(), &span, depth)?,
        };
        self.spend(1, &span)?;
        let node = Node { value, span };
        if let Some(anchor) = anchor {
            let anchored = Anchored {
                node: node.clone(),
                size: self.size - size_before,
                height: self.deepest - depth,
            };
            self.anchors.insert(anchor, anchored);
        }
        self.deepest = self.deepest.max(deepest_before);
        Ok(node)
    }

    fn alias(&mut self, anchor: Option<usize>, span: &Span, depth: usize) -> Outcome<Value> {
        let Some((&anchor, &Anchored { size, height, .. })) =
            anchor.and_then(|id| self.anchors.get_key_value(&id))
        else {
            return Err(self.syntax(
                span.clone(),
                "an alias stands inside the value that it names",
                "write the value out",
            ));
        };
        self.spend(size, span)?;
        self.deepest = depth + height;
        if self.deepest > MAX_DEPTH + 1 {
            return Err(self.too_deep(span.clone()));
        }
        Ok(self.anchors[&anchor].node.value.clone())
    }

    /// The next node of a collection, or nothing at its end, to which `span` then reaches.
    fn member(&mut self, span: &mut Span, depth: usize) -> Outcome<Option<Node>> {
        loop {
            match self.next()? {
                (Event::SequenceEnd { .. } | Event::MappingEnd { .. }, end) => {
                    span.end = span.end.max(end.end);
                    return Ok(None);
                }
                (event, at) if event.is_node() => return self.node(event, at, depth + 1).map(Some),
                _ => {}
            }
        }
    }

    fn items(&mut self, span: &mut Span, depth: usize) -> Outcome<Vec<Node>> {
        std::iter::from_fn(|| self.member(span, depth).transpose()).collect()
    }

    fn entries(&mut self, span: &mut Span, depth: usize) -> Outcome<Vec<Entry>> {
        let (mut entries, mut merged) = (Vec::<Entry>::new(), Vec::new());
        while let Some(Node {
            value: key,
            span: key_span,
        }) = self.member(span, depth)?
        {
            let (Value::Scalar { text: key, plain }, Some(value)) =
                (key, self.member(span, depth)?)
            else {
                return Err(self.syntax(
                    key_span,
                    "this key is not text",
                    "put a value that starts with `{` or `[` in quotes",
                ));
            };
            match value.value {
                Value::Map(more) if plain && key == "<<" => merged.extend(more),
                Value::List(maps) if plain && key == "<<" => {
                    merged.extend(maps.iter().filter_map(Node::entries).flatten().cloned())
                }
                _ => entries.push(Entry {
                    key,
                    key_span,
                    value,
                }),
            }
        }
        self.refuse_duplicates(&entries)?;
        if !merged.is_empty() {
            let mut taken: HashSet<String> =
                entries.iter().map(|entry| entry.key.clone()).collect();
            entries.extend(
                merged
                    .into_iter()
                    .filter(|entry| taken.insert(entry.key.clone())),
            );
        }
        Ok(entries)
    }

    fn refuse_duplicates(&self, entries: &[Entry]) -> Outcome<()> {
        let mut sorted: Vec<&Entry> = entries.iter().collect();
        sorted.sort_by_key(|entry| &entry.key);
        let mut findings = Findings::default();
        for pair in sorted.windows(2).filter(|pair| pair[0].key == pair[1].key) {
            let (key, first) = (
                quote_for_message(&pair[0].key),
                self.text.line_of(pair[0].key_span.start),
            );
            let message = format!(
                "duplicate key {key}: {} already has it on line {first}",
                self.subject
            );
            findings.push(self.text.locate(
                pair[1].key_span.clone(),
                Finding::new(Code::DuplicateKey, message, "keep one of the two"),
            ));
        }
        findings.into_result()
    }

    fn spend(&mut self, size: usize, span: &Span) -> Outcome<()> {
        self.size += size;
        if self.size > self.budget {
            Err(self.too_large(span.clone()))
        } else {
            Ok(())
        }
    }

    fn too_large(&self, span: Span) -> Findings {
        let message = format!(
            "{} is past the limit of {} KiB, with aliases expanded",
            self.subject,
            self.budget >> 10
        );
        self.text
            .locate(
                span,
                Finding::new(
                    Code::LimitExceeded,
                    message,
                    "move long text into the body, and repeat less",
                ),
            )
            .into()
    }

    fn too_deep(&self, span: Span) -> Findings {
        let message = format!(
            "{} is nested past the limit of {MAX_DEPTH} levels",
            self.subject
        );
        self.text
            .locate(
                span,
                Finding::new(Code::LimitExceeded, message, "flatten it"),
            )
            .into()
    }

    fn syntax(&self, span: Span, cause: &str, help: &str) -> Findings {
        let message = format!("{} is not valid YAML: {cause}", self.subject);
        self.text
            .locate(span, Finding::new(Code::YamlSyntax, message, help))
            .into()
    }

    fn scan_error(&self, error: &ScanError) -> Findings {
        let at = self.offset(error.marker().byte_offset().unwrap_or(0));
        let help = match error.kind() {
            ErrorKind::RecursionLimitExceeded => return self.too_deep(at..at),
            ErrorKind::TabNotAllowed
            | ErrorKind::TabInBlockIndentation
            | ErrorKind::TabInIndentation => "indent with spaces, not tabs",
            // The parser stumbles on the line of such a space, or on the next.
            _ if self.text.content[self.span.start..self.text.line_around(at).end.max(at)]
                .rsplit('\n')
                .take(2)
                .any(|line| line.contains('\u{a0}')) =>
            {
                "this line or the one before holds a no-break space, which YAML does not take for a space; type a plain one"
            }
            _ => {
                "a value that holds `: ` or starts with punctuation needs quotes round it; otherwise check the indentation and the closing marks"
            }
        };
        self.syntax(at..at, &error.info(), help)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(yaml: &str) -> Outcome<Node> {
        parse(&Text::new("f", yaml), 0..yaml.len(), "it")
    }

    #[test]
    fn scalars_keep_their_spelling_and_gain_a_type() {
        let commit = "0123456789".repeat(4);
        let node = read(&format!(
            "a: 1.10\nb: {commit}\nc: '1'\nd: ~\ne:\nf: no\ng: 2026-03-14\nh: !!str 2\ni: true"
        ))
        .unwrap();
        assert_eq!(node.get("a").unwrap().text(), Some("1.10"));
        let expected = json!({"a": 1.1, "b": commit, "c": "1", "d": null, "e": null, "f": "no", "g": "2026-03-14", "h": "2", "i": true});
        assert_eq!(node.to_json(), expected);
    }

    #[test]
    fn aliases_and_merges_expand() {
        let node = read("a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}").unwrap();
        assert_eq!(node.to_json()["b"], json!({"x": 1, "y": 3}));
    }

    #[test]
    fn the_depth_limit_is_exact_and_counts_aliases() {
        let nested = |depth: usize, inner: &str| {
            format!("{}{inner}{}", "[".repeat(depth), "]".repeat(depth))
        };
        assert!(read(&nested(64, "x")).is_ok());
        assert!(
            read(&nested(65, "x"))
                .unwrap_err()
                .worst_message()
                .contains("64 levels")
        );
        assert!(
            read(&format!("- &a {}\n- {}", nested(40, "x"), nested(40, "*a")))
                .unwrap_err()
                .worst_message()
                .contains("64 levels")
        );
    }

    #[test]
    fn expansion_is_bounded() {
        let bomb = (1..12).fold("a0: &a0 [x, x, x]\n".to_owned(), |yaml, n| {
            yaml + &format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9))
        });
        assert!(read(&bomb).unwrap_err().worst_message().contains("256 KiB"));
        assert!(read("a: &a [*a]").is_err());
    }

    #[test]
    fn a_duplicate_key_is_found_at_any_depth() {
        let findings = read("a:\n  b: 1\n  'b': 2").unwrap_err();
        assert_eq!(
            findings
                .iter()
                .map(|finding| (finding.code, finding.line))
                .collect::<Vec<_>>(),
            [(Code::DuplicateKey, Some(3))]
        );
    }

    #[test]
    fn a_no_break_space_is_named_because_it_cannot_be_seen() {
        assert!(
            read("- id:\u{a0}a\n  system: b")
                .unwrap_err()
                .iter()
                .any(|finding| finding.help.contains("no-break space"))
        );
    }
}
