mod page;

use std::borrow::Cow;

use clap::Args;
use serde::Serialize;

use crate::browse::evidence::{
    Claim, Claims, Exhibit, FOR_JUDGING, ProvedDocument, gather, with_fitting_help,
};
use crate::check::evidence::proof::Verdict;
use crate::check::passage::Passage;
use crate::check::passage::passages;
use crate::cli::analysis::AnalysisArgument;
use crate::cli::context::Context;
use crate::cli::options;
use crate::cli::plain::{self, PlainOptions};
use crate::cli::render::Format;
use crate::cli::report::{Answer, Report};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::diagnostic::wording::{clipped, counted, quote_for_message};
use crate::model::layout::DocumentKind;
use crate::source::excerpt::Framing;
use crate::supply::Reach;
use crate::syntax::citation::CitationKind;
use crate::syntax::document::Document;
use crate::syntax::place::{LineRange, Place};

/// Each citation repeats its passage, so a huge one would take quadratic room.
const LONGEST_CLAIM: usize = 10_000;

const EXAMPLES: &str = "\
Examples:
  aas evidence NOTES.md
  aas evidence $RUN
  aas evidence notekeeper.md --fetch --document review";

/// Print each passage above the lines that it cites
///
/// A check can prove that cited lines exist, but only a reader can see that they are the right ones. It exits 1 if a citation is false.
#[derive(Args)]
#[command(after_help = EXAMPLES, mut_arg("analysis", |argument| {
    let help = "Any Markdown file, a run's ID or folder, or a published review's name or path";
    argument.value_name("FILE|RUN|REVIEW").help(help)
}))]
pub struct EvidenceCommand {
    #[command(flatten)]
    analysis: AnalysisArgument,

    #[command(flatten)]
    plain: PlainOptions,

    /// Show only this document of a run or a review
    #[arg(long, value_parser = options::document())]
    document: Option<DocumentKind>,

    /// Show only the passage with this ID
    #[arg(long, value_name = "ID")]
    passage: Option<String>,

    /// Show N lines before and after those cited
    #[arg(short = 'C', long, value_name = "N", default_value_t = FOR_JUDGING.context as u8)]
    context: u8,
}

impl EvidenceCommand {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        if plain::names_file(context, &self.analysis.analysis) {
            return self.of_file(context);
        }
        if self.plain.is_used() {
            let message =
                "`--git`, `--rev`, `--staged` and `--require-sources` are for a Markdown file";
            let help = "a run or a review names its own sources, so leave them out";
            return Err(Finding::new(Code::Usage, message, help).into());
        }

        let opened = self.analysis.open(context, Reach::WholeFirst)?;
        let view = context.view(&opened.base)?;
        let analysis = &opened.analysis;

        let mut findings = Findings::default();
        let documents = gather(
            &view,
            analysis,
            &opened.tree,
            self.document,
            self.framing(),
            &mut findings,
        )?;
        let documents = self.narrowed(documents, &findings)?;
        for claims in &documents {
            findings.add(claims.findings());
        }

        let mut all = opened.findings;
        all.add(with_fitting_help(findings, analysis));
        Ok(show(&documents, context).judged(all, Severity::Error))
    }

    fn of_file(&self, context: &Context) -> Outcome<Report> {
        let AnalysisArgument { analysis, supply } = &self.analysis;
        let checked = self
            .plain
            .check(context, std::slice::from_ref(analysis), supply)?;
        let findings = checked.all_findings();
        let omissions = plain::omissions(&checked);

        let mut documents = Vec::new();
        for file in checked.files {
            let proved = ProvedDocument {
                passages: passages(&file.document, None),
                document: file.document,
                proofs: file.proofs,
            };
            documents.extend(Claims::of_each(vec![proved], &file.tree, self.framing())?);
        }

        let mut report = show(&self.narrowed(documents, &findings)?, context);
        report.text += &omissions;
        Ok(report.judged(findings, Severity::Error))
    }

    fn framing(&self) -> Framing {
        Framing {
            context: self.context.into(),
            ..FOR_JUDGING
        }
    }

    /// What `--passage` leaves. If that is nothing, the cause may be among the `findings`.
    fn narrowed(&self, mut documents: Vec<Claims>, findings: &Findings) -> Outcome<Vec<Claims>> {
        let Some(id) = &self.passage else {
            return Ok(documents);
        };

        documents.retain_mut(|document| {
            document.claims.retain(|claim| claim.passage.id == *id);
            !document.claims.is_empty()
        });
        if documents.is_empty() {
            let message = format!("no passage has the ID {}", quote_for_message(id));
            let help = "an ID changes with its words; leave out `--passage` to see them all";
            let mut findings = findings.clone();
            findings.push(Finding::new(Code::NotFound, message, help));
            return Err(findings);
        }
        Ok(documents)
    }
}

/// The page is printed at once, so that the findings and the totals stay in sight after it.
fn show(documents: &[Claims], context: &Context) -> Report {
    if context.format != Format::Json {
        page::print(documents, &context.terminal);
    }

    let mut answer = EvidenceAnswer::default();
    for claims in documents {
        let document = &claims.document;
        answer.documents.push(document.path());
        for claim in &claims.claims {
            answer.passages.push(PassageEntry::of(document, claim));
        }
        for (passage, exhibit) in claims.exhibits() {
            let citation = CitationEntry::of(document, passage, exhibit);
            answer.citations.push(citation);
        }
    }
    Report::of(&answer)
}

#[derive(Default, Serialize)]
struct EvidenceAnswer<'a> {
    documents: Vec<&'a str>,
    passages: Vec<PassageEntry<'a>>,
    citations: Vec<CitationEntry<'a>>,
}

#[derive(Serialize)]
struct PassageEntry<'a> {
    id: &'a str,
    document: &'a str,
    line: usize,
    heading: &'a str,
    text: &'a str,
    records: &'a [String],
    flags: Vec<Code>,
}

impl<'a> PassageEntry<'a> {
    fn of(document: &'a Document, claim: &'a Claim) -> Self {
        let passage = &claim.passage;
        Self {
            id: &passage.id,
            document: document.path(),
            line: passage.line,
            heading: &passage.block.heading,
            text: &passage.block.text,
            records: &passage.records,
            flags: claim.flag_codes(),
        }
    }
}

#[derive(Serialize)]
struct CitationEntry<'a> {
    document: &'a str,
    line: usize,
    kind: CitationKind,
    passage: Option<&'a str>,
    claim: Cow<'a, str>,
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
    fn of(document: &'a Document, passage: Option<&'a Passage>, exhibit: &'a Exhibit) -> Self {
        let Exhibit { proof, excerpt } = exhibit;
        let place = proof.cited.as_ref().map(|cited| &cited.place);
        let lines = match place {
            Some(place) if excerpt.cited.is_empty() => &place.lines,
            _ => &excerpt.cited,
        };

        Self {
            document: document.path(),
            line: document.text.line_of(proof.citation.span.start),
            kind: proof.citation.kind,
            passage: passage.map(|passage| passage.id.as_str()),
            claim: passage.map_or("".into(), |it| clipped(&it.block.text, LONGEST_CLAIM)),
            path: place.map(|place| place.path.as_str()),
            page: place.and_then(Place::page),
            cell: place.and_then(Place::cell),
            lines: lines.iter().map(first_and_last).collect(),
            text: exhibit.text(),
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

        let passages = counted(self.passages.len(), "passage");
        let citations = counted(self.citations.len(), "citation");
        let documents = counted(self.documents.len(), "document");
        let colon = if totals.is_empty() { "" } else { ": " };
        let totals = totals.join(", ");
        format!("{passages} in {documents}, with {citations}{colon}{totals}.\n")
    }
}
