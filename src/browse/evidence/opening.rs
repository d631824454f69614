//! The line that opens the function or the section in which cited lines stand.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use pulldown_cmark::{Event, Parser, Tag};
use regex::bytes::Regex;

use crate::check::evidence::proof::Proof;
use crate::diagnostic::finding::Outcome;
use crate::diagnostic::text::Text;
use crate::source::excerpt::{self, Excerpt};
use crate::source::scope::LineScopes;
use crate::source::tree::SourceTree;
use crate::syntax::paths;
use crate::syntax::place::{LineRange, Place};

/// A text is held in memory to be outlined, and a larger one is data.
const LARGEST: u64 = 4 << 20;

/// A section of TeX, a table of TOML or INI, or a heading that has a mark or a number.
static SECTION: LazyLock<Regex> = LazyLock::new(|| {
    let forms = r"\\(sub)*section\b|\[.*\]$|#+ \S|\d{1,2}(\.\d+)*\.? +[A-Z][^.]{2,60}$";
    Regex::new(&format!(r"^\f*({forms})")).expect("a valid expression")
});

/// Adds to each excerpt, as context, the line that opens what each of its ranges starts in.
pub fn add<'a>(
    tree: &SourceTree,
    cited: impl Iterator<Item = (&'a Proof, &'a mut Excerpt)>,
    width: usize,
) -> Outcome<()> {
    let mut by_text: BTreeMap<_, (Place, Vec<&mut Excerpt>)> = BTreeMap::new();
    for (proof, excerpt) in cited {
        if let Some(cited) = &proof.cited
            && !excerpt.lines.is_empty()
        {
            let text = by_text.entry((&cited.place.path, cited.place.cell()));
            let (_, excerpts) = text.or_insert_with(|| (cited.place.whole_text(), Vec::new()));
            excerpts.push(excerpt);
        }
    }

    for (mut place, excerpts) in by_text.into_values() {
        let file = tree.text(&place)?;
        if file.size() > LARGEST {
            continue;
        }

        let is_capture = tree
            .locate(&place.path)
            .and_then(|it| it.source.only_file());
        let openers = Openers::of(&place.path, is_capture.is_some(), &file.to_bytes()?);
        let opened_at = |excerpt: &Excerpt| -> Vec<u64> {
            let last = excerpt.lines.last().map_or(0, |line| line.number);
            let shown = excerpt.cited.iter().filter(|range| range.first <= last);
            shown.filter_map(|range| openers.at(range.first)).collect()
        };

        let numbers = excerpts.iter().flat_map(|excerpt| opened_at(excerpt));
        place.lines = numbers.map(LineRange::single).collect();
        let mut read = BTreeMap::new();
        if !place.lines.is_empty() {
            excerpt::each_line(&file, &place, |mut line| {
                line.is_context = true;
                read.insert(line.number, line.clipped_round(0..0, width));
            })?;
        }

        for excerpt in excerpts {
            let lines = opened_at(excerpt).into_iter();
            excerpt
                .lines
                .extend(lines.filter_map(|number| read.get(&number).cloned()));
            excerpt.lines.sort_by_key(|line| line.number);
            excerpt.lines.dedup_by_key(|line| line.number);
        }
    }
    Ok(())
}

enum Openers {
    Code(LineScopes),
    /// The lines of the headings, in order.
    Sections(Vec<u64>),
}

impl Openers {
    fn of(path: &str, is_capture: bool, bytes: &[u8]) -> Self {
        match paths::extension(path).unwrap_or_default() {
            "md" | "mdx" | "markdown" => Self::Sections(headings(bytes)),
            "tex" | "toml" | "ini" | "cfg" | "txt" | "pdf" => Self::Sections(sections(bytes)),
            "html" | "htm" | "" if is_capture => Self::Sections(sections(bytes)),
            _ => Self::Code(LineScopes::of(bytes)),
        }
    }

    fn at(&self, line: u64) -> Option<u64> {
        match self {
            Self::Code(scopes) => scopes.opener_of(line),
            Self::Sections(starts) => {
                let begun = starts.partition_point(|start| *start <= line);
                starts[..begun].last().copied()
            }
        }
    }
}

fn headings(markdown: &[u8]) -> Vec<u64> {
    let text = Text::new("", String::from_utf8_lossy(markdown));
    let events = Parser::new(&text.content).into_offset_iter();
    let headings = events.filter(|(event, _)| matches!(event, Event::Start(Tag::Heading { .. })));
    let lines = headings.map(|(_, span)| text.line_of(span.start) as u64);
    lines.collect()
}

fn sections(bytes: &[u8]) -> Vec<u64> {
    let lines = (1..).zip(bytes.split(|byte| *byte == b'\n'));
    let starts = lines.filter(|(_, line)| SECTION.is_match(line.trim_ascii_end()));
    starts.map(|(number, _)| number).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_opened_by_its_function_or_its_section() {
        for (path, text, expected) in [
            ("a.py", "class A:\n  def f():\n    if a:\n      x", Some(2)),
            ("a.py", "def f():\n  call(\n    x", Some(1)),
            ("a.py", "def f():\n  pass\nx", None),
            (
                "a.rs",
                "impl A {\n  pub fn f() {\n    g(|| {\n      x",
                Some(2),
            ),
            ("a.ts", "class A {\n  run(a) {\n    x", Some(2)),
            ("a.yaml", "a: 1\nauth:\n  x: 1", Some(2)),
            ("a.md", "# A\n\n## B\n\n```\n# C\n```\nx", Some(3)),
            ("a.toml", "[a]\n[b]\nx = 1", Some(2)),
            ("a.pdf", "1 Start\n2.1 Method\n3 of them. So\nx", Some(2)),
        ] {
            let openers = Openers::of(path, path == "a.pdf", text.as_bytes());
            assert_eq!(openers.at(text.lines().count() as u64), expected, "{text}");
        }
    }
}
