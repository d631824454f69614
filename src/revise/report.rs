//! The memory report of a revision. The earlier report was never published, so this one is built
//! from the earlier result.

use serde_json::Value as Json;

use super::follow::FollowedDocument;
use crate::browse::quote::{self, Extract};
use crate::check::placeholders::OPENING;
use crate::check::types::records::Records;
use crate::check::types::{Types, form};
use crate::diagnostic::finding::Outcome;
use crate::io::view::View;
use crate::model::layout::DocumentKind;
use crate::model::run_id::RunId;
use crate::model::run_state::RunState;
use crate::run::authoring::draft;
use crate::run::authoring::template::placeholder;
use crate::source::tree::SourceTree;
use crate::syntax::document::{Document, value_of};
use crate::syntax::place::{Place, Section};
use crate::syntax::yaml::edit;

const RECORDS: &str = "Shared records";

/// What the report is built from.
pub struct Basis<'a> {
    /// The run that is carried over, and its result.
    pub run: &'a RunId,
    pub result: &'a Document,
    /// A report needs a quote. This is one of the result's that still holds.
    pub quote: Option<String>,
    /// Whether any source is at another revision.
    pub has_moved: bool,
}

/// The report's text, in the shape that the knowledge base's type gives it.
pub fn text(view: &View<'_>, run: &RunState, types: &Types, basis: &Basis<'_>) -> Outcome<String> {
    let Some(report_type) = types.of(DocumentKind::Report) else {
        return Ok(String::new());
    };

    let mut variables = draft::variables(view, run)?;

    // Lines that cannot be copied as they are get their values, as any other placeholder does.
    variables.comparison = form::copy_of(basis.result)
        .unwrap_or_else(|| format!("memory-comparison: \"{}\"\n", placeholder("as before")));
    let template = draft::filled(&run.id, DocumentKind::Report, report_type, &variables)?;

    Ok(front_matter(&template, basis)? + &body(&template, &run.id, basis))
}

/// The template's front matter, with the result's value in place of each placeholder.
fn front_matter(template: &Document, basis: &Basis<'_>) -> Outcome<String> {
    let Basis { run, result, .. } = basis;

    let mut keys: Vec<(&str, Json)> = Vec::new();
    for entry in template.front_matter.entries().unwrap_or_default() {
        let is_unfilled = entry.value.to_json().to_string().contains(OPENING);
        if is_unfilled && entry.key != "description" {
            let value = match result.front_matter.entry(&entry.key) {
                Some(in_result) => value_of(in_result),
                None => format!("none: carried over from {run}").into(),
            };
            keys.push((&entry.key, value));
        }
    }

    let description = format!("The memory analysis of {run}, carried over from its result");
    keys.push(("description", description.into()));

    let edited = edit::set(template, &keys)?;
    Ok(edited.text.content[..edited.body.start].to_owned())
}

/// The template's headings. Each leads to the result, so that no claim has to be mended twice.
fn body(template: &Document, id: &RunId, basis: &Basis<'_>) -> String {
    let mut body = format!("\n# Memory report of {id}\n\n{}", introduction(id, basis));

    let headings = &template.outline.headings;
    for (index, heading) in headings.iter().enumerate() {
        if heading.level == 1 {
            continue;
        }
        body += &format!("\n{}\n", heading.written());

        let next = headings.get(index + 1);
        if heading.text == RECORDS {
            body += &format!("\n{}", records(basis.result));
        } else if next.is_none_or(|next| next.level <= heading.level) {
            body += "\nCarried over: see the result.\n";
        }
    }
    body
}

fn introduction(id: &RunId, basis: &Basis<'_>) -> String {
    let mut text = format!(
        "This report is no fresh reading. It was carried over from the result of {}, which had \
         taken in that run's report.\n\n",
        basis.run
    );

    if basis.has_moved {
        text += &placeholder(
            "The source has changed, and memory-input.md lists the files. Do the changes touch \
             memory, those in files that nothing cites included? Say what you read and found, and \
             correct the comparison here and in the result if they do.",
        );
        text += "\n\n";
    }

    match &basis.quote {
        Some(quote) => text + "One of the passages that the result rests on:\n\n" + quote,
        None => {
            let request = format!("Add a quote about memory, from: aas source quote {id} PATH:A-B");
            text + &placeholder(&request) + "\n"
        }
    }
}

fn records(result: &Document) -> String {
    let mut lines = String::new();
    for declaration in Records::of(result, DocumentKind::Result).declarations() {
        lines += &format!("- {} — as the result declares it.\n", declaration.id);
    }

    if lines.is_empty() {
        lines += "none\n";
    }
    lines
}

/// The result's first quote that is carried, as a block that cites the frozen source.
pub fn first_quote(frozen: &SourceTree, run: &RunId, result: &FollowedDocument) -> Option<String> {
    result.citations().find_map(|(proof, course)| {
        let course = course.filter(|it| it.state.is_carried())?;
        let later = course.later.as_ref()?;

        let extract = Extract {
            text: proof.citation.quoted.clone()?,
            page: later.page().or(proof.page).unwrap_or(1),
            place: Place {
                section: later.cell().map(Section::Cell),
                ..later.clone()
            },
        };

        // The quote's text may be marked up as code, so the source's own lines are tried first.
        let from_source = Extract::read(frozen, &extract.place).ok();
        let mut extracts = from_source.into_iter().chain([extract]);
        extracts.find_map(|extract| quote::block(frozen, run, &extract).ok())
    })
}
