//! No pin covers an image, so changing one changes what a publication shows without a new run.

use std::collections::BTreeSet;

use super::comparison::{Comparison, PathChange};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::diagnostic::wording::quote_for_message;
use crate::io::view::View;
use crate::model::layout::ReviewPath;
use crate::model::path::BasePath;
use crate::model::run_id::RunId;
use crate::publication::images;
use crate::verify::shard::Shard;

/// A warning for each image that changed under a review or a result that did not.
pub fn check(comparison: &Comparison<'_>, shard: Shard) -> Outcome<Findings> {
    let today = comparison.today;
    let mut documents: Vec<BasePath> = today.reviews()?.keys().map(ReviewPath::path).collect();
    documents.extend(today.retained_runs()?.iter().map(RunId::retained));

    let mut findings = Findings::default();
    for document in shard.share_of(documents) {
        let view = today.base.view();
        for image in named_in(&view, &document).unwrap_or_default() {
            let is_shown = |view: &View<'_>| images::read(view, &image).is_some();
            if comparison.change_at(&image)? != PathChange::Untouched
                && comparison.change_at(&document)? == PathChange::Untouched
                && (is_shown(&view) || is_shown(&comparison.then()))
            {
                findings.push(changed(comparison, &document).at(image));
            }
        }
    }
    Ok(findings)
}

/// `None` for a document that cannot be read, which has findings of its own.
fn named_in(view: &View<'_>, path: &BasePath) -> Option<BTreeSet<BasePath>> {
    let file = view.read(path).ok()??;
    // Few documents have an image, so few need parsing.
    memchr::memmem::find(file.bytes(), b"![")?;

    let document = file.document().ok()?;
    let links = document.outline.links.iter();
    let shown = links.filter(|link| document.text.content[link.span.clone()].starts_with('!'));
    let paths = shown.filter_map(|link| images::path_of(&link.url, path));
    Some(paths.collect())
}

fn changed(comparison: &Comparison<'_>, document: &BasePath) -> Finding {
    let message = format!(
        "this image changed {}, and the published {} shows it",
        comparison.since(),
        quote_for_message(document)
    );
    let help =
        "check that the text still agrees with it; if it should not have changed, take it from Git";
    Finding::new(Code::HistoryRewritten, message, help).with_severity(Severity::Warning)
}
