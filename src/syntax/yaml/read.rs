//! Builds the tree from the parser's events, within a budget.

use std::collections::{HashMap, HashSet};

use serde_saphyr::granit_parser::{ErrorKind, Event, Parser, ScalarStyle, ScanError, StrInput};

use super::node::{Entry, Node, Value};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::text::{Span, Text};
use crate::diagnostic::wording::{is_unprintable, quote_for_message};
use crate::syntax::conflict::conflict_marker;

/// The most that front matter may hold, and that aliases may add to a whole file.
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

    if let Some(fence) = pasted_fence(text) {
        return Err(fence.into());
    }

    let span = text.start()..text.content.len();
    let budget = span.len() + MAX_BYTES;
    TreeBuilder::new(text, span, "the file", budget).document()
}

/// The first line of a Markdown code fence that was copied along with an example. An indented one
/// counts only at the start, since further down it may be part of some text.
fn pasted_fence(text: &Text) -> Option<Finding> {
    let is_fence = |line: &str| line.starts_with("```") || line.starts_with("~~~");
    let lines = text.lines(text.start()..text.content.len());
    let mut lines = lines.filter(|(_, line)| !line.trim().is_empty()).peekable();

    let (start, line) = lines
        .next_if(|(_, first)| is_fence(first.trim_start()))
        .or_else(|| lines.find(|(_, line)| is_fence(line)))?;

    let message = "the file is not valid YAML: this line is a Markdown code fence";
    let help = "keep only what stands between the fences, and remove both";
    let finding = Finding::new(Code::YamlSyntax, message, help);
    Some(text.locate(start..start + line.len(), finding))
}

struct TreeBuilder<'a> {
    text: &'a Text,
    span: Span,
    subject: &'a str,
    events: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Anchored>,
    /// The size so far, with aliases expanded.
    size: usize,
    /// The most that `size` may reach.
    budget: usize,
    /// The greatest depth within the node that is being built.
    deepest: usize,
}

/// A value that an alias may repeat, and what each repetition costs.
struct Anchored {
    value: Value,
    size: usize,
    height: usize,
}

impl<'a> TreeBuilder<'a> {
    fn new(text: &'a Text, span: Span, subject: &'a str, budget: usize) -> Self {
        Self {
            text,
            events: Parser::new_from_str(&text.content[span.clone()]),
            span,
            subject,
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
            let (event, span) = self.next()?;
            match event {
                Event::StreamEnd { .. } => break,
                _ if !event.is_node() => {}
                _ if root.is_none() => root = Some(self.node(event, span, 1)?),
                // A last `---` with nothing after it.
                Event::Scalar { .. } if span.is_empty() => {}
                _ => {
                    let help = "keep one, and remove the marker between them";
                    return Err(self.invalid(span, "it holds a second YAML document", help));
                }
            }
        }

        Ok(root.unwrap_or(Node {
            value: Value::Null,
            span: self.span,
        }))
    }

    fn next(&mut self) -> Outcome<(Event<'a>, Span)> {
        let Some(parsed) = self.events.next_event() else {
            let end = self.span.end..self.span.end;
            return Err(self.invalid(end, "it ends too early", "complete its last value"));
        };
        let (event, span) = parsed.map_err(|error| self.scan_error(&error))?;

        let bytes = span.byte_range().unwrap_or_default();
        let start = self.offset_in_file(bytes.start);
        let end = self.offset_in_file(bytes.end.max(bytes.start));
        Ok((event, start..end))
    }

    fn offset_in_file(&self, offset_in_yaml: usize) -> usize {
        let offset = (self.span.start + offset_in_yaml).min(self.span.end);
        self.text.content.floor_char_boundary(offset)
    }

    /// The node that starts with `event`. One with an anchor is remembered.
    fn node(&mut self, event: Event<'a>, mut span: Span, depth: usize) -> Outcome<Node> {
        let size_before = self.size;
        let deepest_before = std::mem::replace(&mut self.deepest, depth);
        let anchor = event.anchor_id();

        let value = self.value(event, &mut span, depth)?;
        self.spend(1, &span)?;

        if let Some(anchor) = anchor {
            let anchored = Anchored {
                value: value.clone(),
                size: self.size - size_before,
                height: self.deepest - depth,
            };
            self.anchors.insert(anchor, anchored);
        }
        self.deepest = self.deepest.max(deepest_before);
        Ok(Node { value, span })
    }

    fn value(&mut self, event: Event<'a>, span: &mut Span, depth: usize) -> Outcome<Value> {
        match event {
            Event::Scalar {
                value, style, tag, ..
            } => {
                self.spend(value.len(), span)?;
                let is_tagged_text = tag.is_some_and(|tag| tag.is_yaml_core_schema_tag("str"));
                let plain = matches!(style, ScalarStyle::Plain { .. }) && !is_tagged_text;
                Ok(scalar(value.into_owned(), plain))
            }
            Event::SequenceStart { .. } | Event::MappingStart { .. } if depth > MAX_DEPTH => {
                Err(self.too_deep(span.clone()))
            }
            Event::SequenceStart { .. } => self.items(span, depth).map(Value::List),
            Event::MappingStart { .. } => self.entries(span, depth).map(Value::Map),
            _ => self.alias(event.alias_id(), span, depth),
        }
    }

    fn alias(&mut self, anchor: Option<usize>, span: &Span, depth: usize) -> Outcome<Value> {
        let known = anchor.and_then(|id| self.anchors.get_key_value(&id));
        let Some((&anchor, &Anchored { size, height, .. })) = known else {
            let cause = "an alias stands inside the value that it names";
            return Err(self.invalid(span.clone(), cause, "write the value out"));
        };

        self.spend(size, span)?;
        self.deepest = depth + height;
        if self.deepest > MAX_DEPTH + 1 {
            return Err(self.too_deep(span.clone()));
        }
        Ok(self.anchors[&anchor].value.clone())
    }

    /// The next node of a collection, or `None` at its end, to which `span` then reaches.
    fn member(&mut self, span: &mut Span, depth: usize) -> Outcome<Option<Node>> {
        loop {
            let (event, at) = self.next()?;
            if matches!(event, Event::SequenceEnd { .. } | Event::MappingEnd { .. }) {
                span.end = span.end.max(at.end);
                return Ok(None);
            }
            if event.is_node() {
                return self.node(event, at, depth + 1).map(Some);
            }
        }
    }

    fn items(&mut self, span: &mut Span, depth: usize) -> Outcome<Vec<Node>> {
        let mut items = Vec::new();
        while let Some(item) = self.member(span, depth)? {
            items.push(item);
        }
        Ok(items)
    }

    fn entries(&mut self, span: &mut Span, depth: usize) -> Outcome<Vec<Entry>> {
        let mut entries = Vec::new();
        let mut merged = Vec::new();

        while let Some(key) = self.member(span, depth)? {
            let value = self.member(span, depth)?;
            let (Value::Scalar { text, plain }, Some(value)) = (key.value, value) else {
                let help = "put a value that starts with `{` or `[` in quotes";
                return Err(self.invalid(key.span, "this key is not text", help));
            };

            let is_merge = plain && text == "<<";
            match value.value {
                Value::Map(more) if is_merge => merged.extend(more),
                Value::List(maps) if is_merge => {
                    merged.extend(maps.iter().filter_map(Node::entries).flatten().cloned());
                }
                _ => entries.push(Entry {
                    key: text,
                    key_span: key.span,
                    value,
                }),
            }
        }

        self.refuse_duplicates(&entries)?;
        merge(&mut entries, merged);
        Ok(entries)
    }

    fn refuse_duplicates(&self, entries: &[Entry]) -> Outcome<()> {
        let mut sorted: Vec<&Entry> = entries.iter().collect();
        sorted.sort_by_key(|entry| &entry.key);

        let mut findings = Findings::default();
        for [first, second] in sorted.array_windows() {
            if first.key != second.key {
                continue;
            }
            let message = format!(
                "duplicate key {}: {} already has it on line {}",
                quote_for_message(&first.key),
                self.subject,
                self.text.line_of(first.key_span.start)
            );
            let finding = Finding::new(Code::DuplicateKey, message, "keep one of the two");
            findings.push(self.text.locate(second.key_span.clone(), finding));
        }
        findings.into_result()
    }

    fn spend(&mut self, size: usize, span: &Span) -> Outcome<()> {
        self.size += size;
        if self.size > self.budget {
            return Err(self.too_large(span.clone()));
        }
        Ok(())
    }

    fn too_large(&self, span: Span) -> Findings {
        let limit = self.budget >> 10;
        let mut message = format!("{} is past the limit of {limit} KiB", self.subject);
        let mut help = "shorten its longest values, or move them into the body";
        if !self.anchors.is_empty() {
            message += ", with aliases expanded";
            help = "repeat less with aliases";
        }

        let finding = Finding::new(Code::LimitExceeded, message, help);
        self.text.locate(span, finding).into()
    }

    fn too_deep(&self, span: Span) -> Findings {
        let subject = self.subject;
        let message = format!("{subject} is nested past the limit of {MAX_DEPTH} levels");
        let finding = Finding::new(Code::LimitExceeded, message, "flatten it");
        self.text.locate(span, finding).into()
    }

    fn invalid(&self, span: Span, cause: &str, help: &str) -> Findings {
        let message = format!("{} is not valid YAML: {cause}", self.subject);
        let finding = Finding::new(Code::YamlSyntax, message, help);
        self.text.locate(span, finding).into()
    }

    fn scan_error(&self, error: &ScanError) -> Findings {
        let at = self.offset_in_file(error.marker().byte_offset().unwrap_or(0));
        let help = match error.kind() {
            ErrorKind::RecursionLimitExceeded => return self.too_deep(at..at),
            ErrorKind::TabNotAllowed
            | ErrorKind::TabInBlockIndentation
            | ErrorKind::TabInIndentation => "indent with spaces, not tabs",
            _ if self.text.content[self.text.line_around(at)].contains(is_unprintable) => {
                "this line holds a control character, such as a terminal's colour code; remove it"
            }
            _ if self.is_near_no_break_space(at) => {
                "this line or the one before holds a no-break space, which YAML does not take for \
                 a space; type a plain one"
            }
            _ => {
                "a value that holds `: ` or starts with punctuation needs quotes round it; \
                 otherwise check the indentation and the closing marks"
            }
        };
        self.invalid(at..at, &error.info(), help)
    }

    /// The parser stumbles on the line of such a space, or on the next.
    fn is_near_no_break_space(&self, offset: usize) -> bool {
        let line_end = self.text.line_around(offset).end.max(offset);
        let so_far = &self.text.content[self.span.start..line_end];
        let mut last_two_lines = so_far.rsplit('\n').take(2);
        last_two_lines.any(|line| line.contains('\u{a0}'))
    }
}

fn scalar(text: String, plain: bool) -> Value {
    if plain && matches!(text.as_str(), "" | "~" | "null" | "Null" | "NULL") {
        Value::Null
    } else {
        Value::Scalar { text, plain }
    }
}

/// Adds what `<<` brought in. A mapping's own keys win, and then the earlier of the merged ones.
fn merge(entries: &mut Vec<Entry>, merged: Vec<Entry>) {
    if merged.is_empty() {
        return;
    }

    let mut taken: HashSet<String> = entries.iter().map(|entry| entry.key.clone()).collect();
    for entry in merged {
        if taken.insert(entry.key.clone()) {
            entries.push(entry);
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(yaml: &str) -> Outcome<Node> {
        parse(&Text::new("f", yaml), 0..yaml.len(), "it")
    }

    /// The one finding that refuses `yaml`.
    fn refusal(yaml: &str) -> Finding {
        let mut findings: Vec<Finding> = read(yaml).unwrap_err().into_iter().collect();
        assert_eq!(findings.len(), 1);
        findings.remove(0)
    }

    #[test]
    fn scalars_keep_their_spelling_and_gain_a_type() {
        let commit = "0123456789".repeat(4);
        let yaml = format!(
            "a: 1.10\nb: {commit}\nc: '1'\nd: ~\ne:\nf: no\ng: 2026-03-14\nh: !!str 2\ni: true"
        );
        let node = read(&yaml).unwrap();

        assert_eq!(node.get("a").unwrap().text(), Some("1.10"));
        let expected = json!({
            "a": 1.1, "b": commit, "c": "1", "d": null, "e": null,
            "f": "no", "g": "2026-03-14", "h": "2", "i": true,
        });
        assert_eq!(node.to_json(), expected);
    }

    #[test]
    fn aliases_and_merges_expand() {
        let node = read("a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}").unwrap();
        assert_eq!(node.to_json()["b"], json!({"x": 1, "y": 3}));
    }

    #[test]
    fn the_depth_limit_is_exact_and_counts_aliases() {
        let nested = |depth, inner| format!("{}{inner}{}", "[".repeat(depth), "]".repeat(depth));
        assert!(read(&nested(64, "x")).is_ok());
        assert!(refusal(&nested(65, "x")).message.contains("64 levels"));

        let through_alias = format!("- &a {}\n- {}", nested(40, "x"), nested(40, "*a"));
        assert!(refusal(&through_alias).message.contains("64 levels"));
    }

    #[test]
    fn expansion_is_bounded() {
        let mut bomb = "a0: &a0 [x, x, x]\n".to_owned();
        for n in 1..12 {
            let nine_of_the_last = format!("*a{}, ", n - 1).repeat(9);
            bomb += &format!("a{n}: &a{n} [{nine_of_the_last}]\n");
        }

        assert!(
            refusal(&bomb)
                .message
                .ends_with("256 KiB, with aliases expanded")
        );
        assert!(refusal(&"x".repeat(300_000)).message.ends_with("256 KiB"));
        assert_eq!(refusal("a: &a [*a]").code, Code::YamlSyntax);
    }

    #[test]
    fn a_duplicate_key_is_found_at_any_depth() {
        let finding = refusal("a:\n  b: 1\n  'b': 2");
        assert_eq!(finding.code, Code::DuplicateKey);
        assert_eq!(finding.line, Some(3));
    }

    #[test]
    fn a_no_break_space_is_named_because_it_cannot_be_seen() {
        let finding = refusal("- id:\u{a0}a\n  system: b");
        assert!(finding.help.contains("no-break space"));
    }

    #[test]
    fn a_control_character_is_named_too() {
        let finding = refusal("a: 1\n\u{1b}[32mb: \"x\"\u{1b}[0m\n");
        assert!(finding.help.contains("control character"));
    }
}
