use clap::Args;
use serde::Serialize;

use super::coverage::not_searched;
use crate::browse::find::{Occurrences, find};
use crate::browse::quote::{Extract, block};
use crate::cli::analysis::{AnalysisArgument, OpenedAnalysis};
use crate::cli::context::Context;
use crate::cli::report::{Answer, Report};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::severity::Severity;
use crate::diagnostic::wording::{printable, quote_for_message};
use crate::source::scan::Skipped;
use crate::syntax::place::Place;

const EXAMPLES: &str = "\
Examples:
  aas source quote $RUN src/agent.py:4-6
  aas source quote $RUN paper.pdf --text 'The agent keeps its last three reflections.'";

/// Print a quote block that passes the checks, to paste into a document
///
/// A forge shows it as the source's own characters: prose as a plain quotation, and anything else as code.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Quote {
    #[command(flatten)]
    analysis: AnalysisArgument,

    /// PATH:A-B, PATH#page=N or PATH#cell=N. With --text, where to look [default: everywhere]
    #[arg(required_unless_present = "text")]
    place: Option<String>,

    /// Find these words, across lines and whatever their quotation marks or ligatures
    #[arg(long, allow_hyphen_values = true)]
    text: Option<String>,
}

impl Quote {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let opened = self.analysis.open_for_browsing(context)?;
        let place = Place::parse(self.place.as_deref().unwrap_or_default());
        let Some(text) = &self.text else {
            let extract = Extract::read(&opened.tree, &place)?;
            return quoted(opened, &extract);
        };

        let occurrences = find(&opened.tree, &place, text)?;
        match &occurrences.kept[..] {
            [only] => quoted(opened, only),
            _ => Ok(unsettled(opened, occurrences, &place)),
        }
    }
}

fn quoted(opened: OpenedAnalysis, extract: &Extract) -> Outcome<Report> {
    let answer = Quoted {
        quote: block(&opened.tree, opened.analysis.run(), extract)?,
        place: extract.cited_place(&opened.tree).to_string(),
    };
    Ok(Report::of(&answer).remarking(opened.findings))
}

#[derive(Serialize)]
struct Quoted {
    /// The whole block, with its attribution.
    quote: String,
    /// What the attribution names.
    place: String,
}

impl Answer for Quoted {
    fn text(&self) -> String {
        self.quote.clone()
    }
}

/// The refusal of text that occurs nowhere, or in several places.
fn unsettled(opened: OpenedAnalysis, occurrences: Occurrences, within: &Place) -> Report {
    let kept = occurrences.kept.iter();
    let places: Vec<String> = kept.map(|extract| extract.place.to_string()).collect();

    let mut findings = opened.findings;
    findings.add(occurrences.coverage.warnings);
    findings.push(match occurrences.count {
        0 => nowhere(within),
        count => ambiguous(&places, count),
    });

    let skipped = occurrences.coverage.skipped;
    let mut report = Report::default();
    if places.is_empty() {
        report.aside = not_searched(&skipped);
    }
    report
        .with_json(&Unsettled { places, skipped })
        .judged(findings, Severity::Error)
}

fn nowhere(within: &Place) -> Finding {
    let place = match within.path.as_str() {
        "" => "the source".to_owned(),
        _ => quote_for_message(within.to_string()),
    };
    let message = format!("this text is not in {place}");
    let help =
        "give whole words in the source's letter case; `aas source grep -i` finds a few of them";
    Finding::new(Code::QuoteNotFound, message, help)
}

fn ambiguous(places: &[String], count: usize) -> Finding {
    let mut help = "give more of the text, or one of these places before `--text`:".to_owned();
    for place in places {
        help += &format!("\n{}", printable(place));
    }
    if count > places.len() {
        help += &format!("\nand {} more", count - places.len());
    }

    let message = format!("this text occurs in {count} places");
    Finding::new(Code::TextAmbiguous, message, help)
}

#[derive(Serialize)]
struct Unsettled {
    /// The first few at which the text occurs.
    places: Vec<String>,
    skipped: Vec<Skipped>,
}
