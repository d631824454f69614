mod page;

use clap::Args;
use serde::Serialize;

use crate::browse::evidence::{Exhibit, gather};
use crate::check::evidence::proof::Verdict;
use crate::cli::analysis::AnalysisArgument;
use crate::cli::context::Context;
use crate::cli::render::format::Format;
use crate::cli::report::{Answer, Report};
use crate::diagnostic::finding::Outcome;
use crate::diagnostic::severity::Severity;
use crate::diagnostic::wording::counted;
use crate::source::excerpt::Framing;
use crate::supply::Reach;
use crate::syntax::citation::CitationKind;
use crate::syntax::place::{LineRange, Place};

const MOST_LINES: u64 = 20;
const WIDTH: usize = 200;

const EXAMPLES: &str = "\
Examples:
  aas evidence $RUN
  aas evidence notekeeper.md --fetch -C2";

/// Print each citation beside the sentence that makes it and the lines that it cites
///
/// A check can prove that cited lines exist, but only a reader can see that they are the right ones. It exits 1 if a citation is false.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct EvidenceCommand {
    #[command(flatten)]
    analysis: AnalysisArgument,

    /// Show N lines before and after those cited
    #[arg(short = 'C', long, value_name = "N", default_value_t = 0)]
    context: u8,
}

impl EvidenceCommand {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let opened = self.analysis.open(context, Reach::SealFirst)?;
        let framing = Framing {
            context: self.context.into(),
            most_lines: MOST_LINES,
            width: WIDTH,
        };
        let gathered = gather(&opened.base.view(), &opened.analysis, &opened.tree, framing)?;

        // This is printed first, so that the findings and the totals stay in sight after it.
        if context.format != Format::Json {
            page::print(&gathered.exhibits, &context.terminal);
        }

        let answer = EvidenceAnswer {
            documents: gathered.documents,
            citations: gathered.exhibits.iter().map(CitationEntry::of).collect(),
        };
        let mut findings = opened.findings;
        findings.add(gathered.findings);
        Ok(Report::of(&answer).judged(findings, Severity::Error))
    }
}

#[derive(Serialize)]
struct EvidenceAnswer<'a> {
    documents: Vec<String>,
    citations: Vec<CitationEntry<'a>>,
}

#[derive(Serialize)]
struct CitationEntry<'a> {
    document: &'a str,
    line: usize,
    kind: CitationKind,
    claim: &'a str,
    path: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    page: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cell: Option<u64>,
    /// Each range as its first and last line.
    lines: Vec<[u64; 2]>,
    /// Those lines, clipped.
    text: String,
    status: Verdict,
}

impl<'a> CitationEntry<'a> {
    fn of(exhibit: &'a Exhibit) -> Self {
        let Exhibit {
            document,
            proof,
            claim,
            excerpt,
        } = exhibit;
        let place = proof.cited.as_ref().map(|cited| &cited.place);

        let lines = match place {
            Some(place) if excerpt.cited.is_empty() => &place.lines,
            _ => &excerpt.cited,
        };
        let shown = excerpt.lines.iter().filter(|line| !line.is_context);
        let mut text: Vec<&str> = shown.map(|line| line.text()).collect();
        if excerpt.lines_left_out > 0 {
            text.push("…");
        }

        Self {
            document: document.path(),
            line: document.text.line_of(proof.citation.span.start),
            kind: proof.citation.kind,
            claim,
            path: place.map(|place| place.path.as_str()),
            page: place.and_then(Place::page),
            cell: place.and_then(Place::cell),
            lines: lines.iter().map(first_and_last).collect(),
            text: text.join("\n"),
            status: proof.verdict,
        }
    }
}

/// An open range whose file was not read is known to hold its first line only.
fn first_and_last(range: &LineRange) -> [u64; 2] {
    let LineRange { first, last } = range.closed(range.first);
    [first, last]
}

impl Answer for EvidenceAnswer<'_> {
    fn text(&self) -> String {
        if self.documents.is_empty() {
            return "No document can be read yet.\n".to_owned();
        }

        let mut totals = Vec::new();
        for verdict in page::VERDICTS {
            let having = self.citations.iter().filter(|it| it.status == verdict);
            match having.count() {
                0 => {}
                count => totals.push(format!("{count} {}", verdict.name())),
            }
        }

        let citations = counted(self.citations.len(), "citation");
        let documents = counted(self.documents.len(), "document");
        let colon = if totals.is_empty() { "" } else { ": " };
        format!("{citations} in {documents}{colon}{}.\n", totals.join(", "))
    }
}
