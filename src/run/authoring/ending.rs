//! A whole result that ends a run without a review.

use serde_json::Value as Json;

use super::tie::RUN_IDENTITY;
use crate::check::placeholders::OPENING;
use crate::diagnostic::code::Code;
use crate::diagnostic::credentials::masked;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::wording::code_block;
use crate::model::keys;
use crate::model::run_id::RunId;
use crate::model::run_state::Disposition;
use crate::syntax::document::Document;
use crate::syntax::yaml::edit;

/// The keys and headings of `template`, with nothing in them but the reason.
pub fn text(
    template: &Document,
    id: &RunId,
    disposition: Disposition,
    reason: &str,
) -> Outcome<String> {
    if reason.trim().is_empty() {
        let help = "say in a few words why there is no review";
        return Err(Finding::new(Code::Usage, "the reason is blank", help).into());
    }

    let explanation = format!(
        "The analysis is {}:\n\n{}",
        disposition.name(),
        code_block(&masked(reason))
    );
    Ok(front_matter(template, disposition)? + &body(template, id, &explanation))
}

/// The template's front matter, with null in place of each placeholder.
fn front_matter(template: &Document, disposition: Disposition) -> Outcome<String> {
    let mut keys: Vec<(&str, Json)> = Vec::new();
    for entry in template.front_matter.entries().unwrap_or_default() {
        let is_unfilled = entry
            .value
            .text()
            .is_some_and(|text| text.contains(OPENING));
        if is_unfilled && entry.key != "description" {
            keys.push((&entry.key, Json::Null));
        }
    }

    let name = disposition.name();
    let description = format!("This analysis ended as {name}, so it has no findings and no review");
    keys.push(("description", description.into()));
    keys.push((keys::RESULT_DISPOSITION, name.into()));

    let edited = edit::set(template, &keys)?;
    Ok(edited.text.content[..edited.body.start].to_owned())
}

/// The template's headings, with the explanation under `Blockers`, or else under the last.
fn body(template: &Document, id: &RunId, explanation: &str) -> String {
    let headings = &template.outline.headings;
    let explained_under = headings
        .iter()
        .position(|heading| heading.text == "Blockers")
        .unwrap_or(headings.len().saturating_sub(1));

    let mut body = String::new();
    for (index, heading) in headings.iter().enumerate() {
        let is_title = heading.level == 1;
        if is_title {
            body += &format!("\n# Result of {id}\n");
        } else {
            body += &format!("\n{}\n", heading.written());
        }

        let next = headings.get(index + 1);
        let has_subsections = next.is_some_and(|next| next.level > heading.level);
        if index == explained_under {
            body += &format!("\n{explanation}\n");
        } else if !is_title && !has_subsections && heading.text != RUN_IDENTITY {
            body += "\nNot reached.\n";
        }
    }
    body
}
