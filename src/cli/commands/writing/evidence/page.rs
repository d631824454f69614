//! Citations for a person: each claim, and under it the numbered lines that it cites.

use crate::browse::evidence::Exhibit;
use crate::check::evidence::proof::Verdict;
use crate::cli::render::inert::inert;
use crate::cli::terminal::Terminal;
use crate::diagnostic::credentials::masked;
use crate::diagnostic::wording::{clipped, counted};
use crate::source::excerpt::ExcerptLine;
use crate::source::lines::without_form_feeds;
use crate::syntax::paths;

/// In the order in which totals name them.
pub const VERDICTS: [Verdict; 4] = [
    Verdict::Proved,
    Verdict::False,
    Verdict::Skipped,
    Verdict::Unchecked,
];

/// The width at which claims wrap.
const MEASURE: usize = 96;
/// How much is shown of a quotation that was not found in the source.
const MOST_QUOTED_LINES: usize = 4;

const BOLD: &str = "1";
const DIM: &str = "2";
const MARKED: &str = "1;4";

/// Prints the exhibits document by document. Neighbours with the same claim share it.
pub fn print(exhibits: &[Exhibit], terminal: &Terminal) {
    let page = EvidencePage {
        terminal,
        has_colour: terminal.colours_output(),
    };

    for of_document in exhibits.chunk_by(|a, b| a.document.path() == b.document.path()) {
        let path = inert(of_document[0].document.path());
        page.line(&page.painted(BOLD, &format!("==> {path} <==")));
        page.line("");

        for of_claim in of_document.chunk_by(|a, b| a.claim == b.claim) {
            page.claim(&of_claim[0].claim);
            for exhibit in of_claim {
                page.exhibit(exhibit);
            }
            page.line("");
        }
    }
}

struct EvidencePage<'a> {
    terminal: &'a Terminal,
    has_colour: bool,
}

impl EvidencePage<'_> {
    fn line(&self, line: &str) {
        self.terminal.out(&format!("{}\n", line.trim_end()));
    }

    fn painted(&self, style: &str, text: &str) -> String {
        if self.has_colour && !text.is_empty() {
            format!("\x1b[{style}m{text}\x1b[0m")
        } else {
            text.to_owned()
        }
    }

    fn claim(&self, claim: &str) {
        if claim.is_empty() {
            return;
        }

        // Only a terminal wraps, so that a script can search for a whole sentence.
        let Some(width) = self.terminal.width() else {
            return self.line(&inert(claim));
        };
        let options = textwrap::Options::new(width.min(MEASURE)).break_words(false);
        for line in textwrap::wrap(claim, options) {
            self.line(&inert(&line));
        }
    }

    fn exhibit(&self, exhibit: &Exhibit) {
        self.heading(exhibit);

        let excerpt = &exhibit.excerpt;
        if excerpt.lines.is_empty() {
            return self.quotation(exhibit);
        }

        for (skipped, line) in excerpt.with_gaps() {
            if skipped > 0 {
                self.line(&self.painted(DIM, "         ⋮"));
            }
            self.source_line(line);
        }

        if excerpt.lines_left_out > 0 {
            let more = format!(
                "         ⋮ {}",
                counted(excerpt.lines_left_out, "more line")
            );
            self.line(&self.painted(DIM, &more));
        }
    }

    /// Such as `✓ proved anchor src/agent.py:6  (result.md:42)`.
    fn heading(&self, exhibit: &Exhibit) {
        let Exhibit {
            document, proof, ..
        } = exhibit;
        let (sign, colour) = match proof.verdict {
            Verdict::Proved => ('✓', "32"),
            Verdict::False => ('✗', "1;31"),
            Verdict::Skipped => ('-', "33"),
            Verdict::Unchecked => ('?', "33"),
        };
        let verdict = self.painted(colour, &format!("{sign} {}", proof.verdict.name()));

        let mut what = proof.citation.kind.name().to_owned();
        if let Some(cited) = &proof.cited {
            let mut place = cited.place.clone();
            if !place.is_partial() {
                place.lines.extend(proof.found);
            }
            if place.path.is_empty() {
                place.path = "to the whole repository".to_owned();
            }
            what += &format!(" {}", inert(&place.to_string()));
        }

        let file = inert(paths::file_name(document.path()));
        let line = document.text.line_of(proof.citation.span.start);
        let origin = self.painted(DIM, &format!("({file}:{line})"));
        self.line(&format!("  {verdict} {what}  {origin}"));
    }

    fn source_line(&self, line: &ExcerptLine) {
        let shown = |text: &str| inert(&without_form_feeds(text));
        let number = format!("{:8}", line.number);
        if line.is_context {
            let context = format!("{number}   {}", shown(line.text()));
            return self.line(&self.painted(DIM, context.trim_end()));
        }

        let text = if self.has_colour {
            let [before, marked, after] = line.parts().map(shown);
            [before, self.painted(MARKED, &marked), after].concat()
        } else {
            shown(line.text())
        };
        self.line(&format!("{} {text}", self.painted(DIM, &(number + " │"))));
    }

    /// What the document quotes, where there are no lines of the source to show.
    fn quotation(&self, exhibit: &Exhibit) {
        let citation = &exhibit.proof.citation;
        let quoted = match &citation.quoted {
            Some(quoted) => quoted,
            None if exhibit.proof.cited.is_some() => return,
            None => &exhibit.document.text.content[citation.span.clone()],
        };

        let quoted = masked(quoted);
        let lines = quoted
            .lines()
            .map(|line| line.trim_start_matches(['>', ' ']));
        let mut lines = lines.filter(|line| !line.is_empty());
        for line in lines.by_ref().take(MOST_QUOTED_LINES) {
            self.line(&format!(
                "         > {}",
                inert(&clipped(line, 2 * MEASURE))
            ));
        }
        if lines.next().is_some() {
            self.line("         > …");
        }
    }
}
