//! Evidence for a person: each passage, and under it the numbered lines that it cites.

use crate::browse::evidence::{Claim, Claims, Exhibit};
use crate::check::evidence::proof::Verdict;
use crate::cli::render::inert::inert;
use crate::cli::terminal::Terminal;
use crate::diagnostic::credentials::masked;
use crate::diagnostic::wording::{clipped, counted};
use crate::source::excerpt::ExcerptLine;
use crate::source::lines::without_form_feeds;
use crate::syntax::citation::Reference;
use crate::syntax::document::Document;
use crate::syntax::paths;

/// In the order in which totals name them.
pub const VERDICTS: [Verdict; 4] = [
    Verdict::Proved,
    Verdict::False,
    Verdict::Skipped,
    Verdict::Unchecked,
];

/// The width at which passages wrap.
const MEASURE: usize = 96;
/// How much is shown of a quotation that was not found in the source.
const MOST_QUOTED_LINES: usize = 4;

const BOLD: &str = "1";
const DIM: &str = "2";
const MARKED: &str = "1;4";

/// Prints the passages document by document.
pub fn print(documents: &[Claims], terminal: &Terminal) {
    for claims in documents {
        let page = EvidencePage {
            terminal,
            has_colour: terminal.colours_output(),
            document: &claims.document,
        };
        let path = inert(claims.document.path());
        page.line(&page.painted(BOLD, &format!("==> {path} <==")));

        // Among others, a passage has its lead-in just above it anyway.
        let lead_in = match &claims.claims[..] {
            [only] => &only.lead_in,
            _ => &claims.unclaimed,
        };
        page.exhibits(lead_in);

        let mut heading = "";
        for claim in &claims.claims {
            let block = &claim.passage.block;
            if block.heading != heading && block.heading != block.text {
                page.line("");
                page.line(&page.painted(BOLD, &format!("# {}", inert(&block.heading))));
            }
            heading = &block.heading;
            page.claim(claim);
        }
        page.line("");
    }
}

struct EvidencePage<'a> {
    terminal: &'a Terminal,
    has_colour: bool,
    document: &'a Document,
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

    fn claim(&self, claim: &Claim) {
        let passage = &claim.passage;
        self.line("");
        self.line(&self.painted(DIM, &format!("[{}]  {}", passage.id, self.at(passage.line))));
        self.prose(&passage.block.text);

        for flag in claim.flags.iter() {
            let code = self.painted("33", &format!("! {}", flag.code.name()));
            self.line(&format!("  {code} {}", inert(&flag.message)));
        }
        self.exhibits(&claim.exhibits);
    }

    /// Such as `(result.md:42)`.
    fn at(&self, line: usize) -> String {
        format!("({}:{line})", inert(paths::file_name(self.document.path())))
    }

    fn prose(&self, text: &str) {
        // Only a terminal wraps, so that a script can search for a whole sentence.
        let Some(width) = self.terminal.width() else {
            return self.line(&inert(text));
        };
        let options = textwrap::Options::new(width.min(MEASURE)).break_words(false);
        for line in textwrap::wrap(text, options) {
            self.line(&inert(&line));
        }
    }

    fn exhibits(&self, exhibits: &[Exhibit]) {
        for exhibit in exhibits {
            self.exhibit(exhibit);
        }
    }

    fn exhibit(&self, exhibit: &Exhibit) {
        self.heading(exhibit);

        if exhibit.proof.citation.search().is_some() {
            for hit in exhibit
                .proof
                .hits
                .iter()
                .flat_map(|it| it.lines(usize::MAX))
            {
                self.line(&format!(
                    "         {} {}",
                    self.painted(DIM, "│"),
                    inert(&hit)
                ));
            }
            return;
        }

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
        let proof = &exhibit.proof;
        let (sign, colour) = match proof.verdict {
            Verdict::Proved => ('✓', "32"),
            Verdict::False => ('✗', "1;31"),
            Verdict::Skipped => ('-', "33"),
            Verdict::Unchecked => ('?', "33"),
        };
        let verdict = self.painted(colour, &format!("{sign} {}", proof.verdict.name()));

        let what = format!("{} {}", proof.citation.kind.name(), inert(&exhibit.place()));
        let line = self.document.text.line_of(proof.citation.span.start);
        let origin = self.painted(DIM, &self.at(line));
        self.line(&format!("  {verdict} {}  {origin}", what.trim_end()));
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
            // It is the passage that has just been printed.
            None if citation.reference == Reference::Unattributed => return,
            None => &self.document.text.content[citation.span.clone()],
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
