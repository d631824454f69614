//! Makes a quote block that passes the checks and renders as the source's own characters.

use super::quote_style::{self, Style};
use crate::check::evidence;
use crate::check::evidence::proof::{self, Verdict};
use crate::diagnostic::code::Code;
use crate::diagnostic::credentials::secret_spans;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::{code_span, is_unprintable, quote_for_message};
use crate::io::disk::MAX_DOCUMENT;
use crate::model::file::File;
use crate::model::run_id::RunId;
use crate::source::lines::{each_line_at, page_of_words, too_few, without_form_feeds};
use crate::source::tree::SourceTree;
use crate::syntax::citation::is_attribution;
use crate::syntax::permalink;
use crate::syntax::place::{LineRange, Place, Section};

/// Some words of a source, exactly as they stand there.
#[derive(Debug)]
pub struct Extract {
    /// A file or a cell, with one range of lines.
    pub place: Place,
    /// The page on which `text` starts.
    pub page: u64,
    pub text: String,
}

impl Extract {
    /// The text at a range of lines, on a page or in a cell.
    pub fn read(tree: &SourceTree, place: &Place) -> Outcome<Self> {
        if !place.is_partial() || place.lines.len() > 1 {
            let help = "write `PATH:A-B`, or give the words with `--text`";
            return Err(Finding::new(Code::Usage, "a quote needs one range of lines", help).into());
        }

        let mut bytes = Vec::new();
        let mut start = None;
        let mut last = 0;
        let count = each_line_at(&tree.text(place)?, place, |line| {
            start.get_or_insert((line.number, line.page));
            last = line.number;
            if bytes.len() as u64 <= MAX_DOCUMENT {
                bytes.extend_from_slice(line.bytes);
                bytes.push(b'\n');
            }
        })?;

        if place.lines.iter().any(|range| !range.fits(count)) {
            return Err(too_few(place, count, "line").into());
        }
        if bytes.len() as u64 > MAX_DOCUMENT {
            return Err(unquotable(place, "is past the limit for a document"));
        }
        let Some((first, page)) = start else {
            return Err(unquotable(place, "is blank"));
        };

        let text = String::from_utf8(bytes).map_err(|_| unquotable(place, "is not UTF-8"))?;
        let place = Place {
            lines: vec![LineRange { first, last }],
            ..place.whole_text()
        };
        Ok(Self { place, page, text })
    }

    /// The number of its first line.
    pub(super) fn first_line(&self) -> u64 {
        self.place.lines.first().map_or(1, |lines| lines.first)
    }

    /// What an attribution names: a cell, a page of a PDF, or else lines.
    pub fn cited_place(&self, tree: &SourceTree) -> Place {
        let mut place = self.place.clone();
        if place.section.is_none() && tree.has_pages(&place.path) {
            let page = page_of_words(self.page, self.text.as_bytes());
            place.section = Some(Section::Page(page));
        }

        if place.section.is_some() {
            place.lines.clear();
        }
        place
    }

    /// Its lines as a quote holds them, from the first with text to the last.
    fn quotable_lines(&self, tree: &SourceTree) -> Outcome<Vec<String>> {
        let mut lines = Vec::new();
        for (number, line) in (self.first_line()..).zip(self.text.lines()) {
            let line = without_form_feeds(line.trim_end()).into_owned();
            if let Some(control) = line.chars().find(|c| is_unprintable(*c)) {
                let name = match control {
                    '\r' => "a carriage return without a line feed".to_owned(),
                    _ => format!("the control character U+{:04X}", u32::from(control)),
                };
                let problem = format!("has {name} on line {number}");
                return Err(unquotable(&self.place, &problem));
            }
            if is_attribution(&line, tree) {
                let problem = format!("has on line {number} what would read as an attribution");
                return Err(unquotable(&self.place, &problem));
            }
            if !line.is_empty() || !lines.is_empty() {
                lines.push(line);
            }
        }

        while lines.pop_if(|line| line.is_empty()).is_some() {}
        if lines.is_empty() {
            return Err(unquotable(&self.place, "is blank"));
        }
        Ok(lines)
    }
}

/// The quote block for `extract`, which has passed the same checks as one in a document of `run`.
pub fn block(tree: &SourceTree, run: &RunId, extract: &Extract) -> Outcome<String> {
    let lines = extract.quotable_lines(tree)?;
    if !secret_spans(extract.text.as_bytes()).is_empty() {
        let problem = "holds a secret, which may not be published";
        return Err(unquotable(&extract.place, problem));
    }

    let attribution = attribution(tree, &extract.cited_place(tree));
    let written = |style: Style| format!("{}> --- {attribution}\n", style.apply(&lines));

    if quote_style::choose(tree, &extract.place, &lines)? == Style::Prose {
        let plain = written(Style::Prose);
        if objection(tree, run, &plain).is_none() {
            return Ok(plain);
        }
    }

    let code = written(Style::Code);
    match objection(tree, run, &code) {
        None => Ok(code),
        Some(problem) => Err(unquotable(&extract.place, &problem)),
    }
}

/// A link to the lines where the forge is known, and otherwise the place with its revision.
fn attribution(tree: &SourceTree, place: &Place) -> String {
    let name = code_span(&place.to_string());
    let Some(located) = tree.locate(&place.path) else {
        return name;
    };

    let source = located.source;
    let own_place = Place {
        path: located.path.to_owned(),
        ..place.clone()
    };
    let is_linkable = place.section.is_none() && source.only_file().is_none();
    match permalink::to_place(&source.identity, &source.revision, &own_place) {
        Some(url) if is_linkable => format!("[{name}]({url})"),
        _ => format!("{name} @ {}", code_span(&source.revision)),
    }
}

/// Why `block` would not count as one proved quote, if it would not.
fn objection(tree: &SourceTree, run: &RunId, block: &str) -> Option<String> {
    let would_not_pass =
        |findings: Findings| format!("would not pass as a quote: {}", findings.worst_message());

    let document = match File::new("", format!("---\nquote:\n---\n{block}")).document() {
        Ok(document) => document,
        Err(findings) => return Some(would_not_pass(findings)),
    };
    let proofs = evidence::prove(&[&document], tree, run).concat();

    let findings = proof::findings(&document, &proofs);
    if !findings.is_empty() {
        return Some(would_not_pass(findings));
    }

    match &proofs[..] {
        [only] if only.verdict == Verdict::Proved => None,
        _ => Some("would not be read as one quote".to_owned()),
    }
}

fn unquotable(place: &Place, problem: &str) -> Findings {
    let message = format!("{} {problem}", quote_for_message(place.to_string()));
    let help = "choose other lines, or point to these with an anchor";
    Finding::new(Code::Unquotable, message, help).into()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

    use super::*;
    use crate::check::placeholders;
    use crate::source::capture::Capture;
    use crate::source::frozen::FrozenSource;
    use crate::syntax::identity::Identity;
    use crate::testing::seeded;

    /// Words, and everything that Markdown gives a meaning to.
    const SOURCE_TEXT: &str = concat!(
        r"(It |is |so\.|word |é|\n|\r\n| {1,5}|\t|\x0c|__|\*\*|~~|```|~~~|<b>|<!--|&amp;|:\+1:|",
        r"\[a\]\(b\)|\[a\]: b|\[!NOTE\]|\[\^1\]|- |1\. |# |> |===|---|\|-\||\{\{TODO|[`*_\\\[\]<$]){1,12}",
    );

    fn quote(name: &str, text: &str, place: &str) -> Outcome<String> {
        let capture = Capture::of_bytes(name, text.as_bytes());
        let tree = FrozenSource::of_capture(capture, &Identity::new("arXiv:1"), "v2").into();
        let run = RunId::parse("AAS-2026-03-14-paper-01").unwrap();

        let extract = Extract::read(&tree, &Place::parse(&format!("{name}{place}")))?;
        block(&tree, &run, &extract)
    }

    /// What a forge shows of a block, and whether any of that is a code block.
    fn rendered(block: &str) -> (String, bool) {
        let mut shown = String::new();
        let mut is_code = false;

        let not_on_forges = Options::ENABLE_SMART_PUNCTUATION | Options::ENABLE_WIKILINKS;
        for event in Parser::new_ext(block, Options::all() - not_on_forges) {
            match event {
                Event::Text(text) | Event::Code(text) => shown += &text,
                Event::SoftBreak | Event::End(TagEnd::Paragraph) => shown += "\n",
                Event::Start(Tag::CodeBlock(_)) => is_code = true,
                _ => {}
            }
        }
        (shown, is_code)
    }

    #[test]
    fn a_pdf_is_attributed_to_the_page_on_which_the_words_start() {
        let text = "One.\n\x0cTwo goes\n\x0con.\n";
        assert_eq!(
            quote("paper.pdf", text, ":2-3").unwrap(),
            "> Two goes\n> on.\n> --- `paper.pdf#page=2` @ `v2`\n"
        );
        assert!(quote("2303.11366", text, ":3").unwrap().contains("#page=3"));
        assert!(
            quote("paper.txt", text, ":3")
                .unwrap()
                .contains("paper.txt:3")
        );
    }

    proptest! {
        #![proptest_config(seeded(1500))]

        #[test]
        fn a_printed_quote_passes_and_renders_as_its_source(
            text in SOURCE_TEXT,
            name in "f\\.(py|md)",
        ) {
            let block = match quote(&name, &text, ":1-") {
                Ok(block) => block,
                Err(refusal) => {
                    let may_be_refused = text.trim().is_empty() || text.contains("--");
                    prop_assert!(may_be_refused, "{}", refusal.worst_message());
                    return Ok(());
                }
            };

            let document = File::new("f", format!("---\na: 1\n---\n{block}"));
            prop_assert!(placeholders::check(&document).is_empty());

            let (shown, is_code) = rendered(&block);
            let (shown, attribution) = shown.rsplit_once("--- ").unwrap();
            prop_assert!(attribution.starts_with(&name) && attribution.ends_with(" @ v2\n"));
            prop_assert!(shown.split_whitespace().eq(text.split_whitespace()), "{}", block);

            if is_code && !text.contains('\x0c') {
                let lines = text.lines().map(str::trim_end).filter(|line| !line.is_empty());
                prop_assert!(shown.lines().filter(|line| !line.is_empty()).eq(lines), "{}", block);
            }
        }
    }
}
