//! Publications in a layout that `aas` does not know. They are named, since they can be neither
//! checked nor called damaged.

use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::io::view::View;
use crate::model::file::File;
use crate::model::layout::ReviewPath;
use crate::model::path::BasePath;
use crate::publication;
use crate::syntax::paths;

/// A folder that only another layout has.
const ANALYSES: &BasePath = &BasePath::fixed("kb/agentic-system-analyses");
/// The file that makes a folder a set of documents, where this layout has one `result.md`.
const SET_MANIFEST: &str = "ARTIFACT.yaml";
/// Where sets are looked for, and how many folders deep.
const HOMES_OF_SETS: [(&str, usize); 2] = [("kb/reports/retained", 2), ("kb/agentic-systems", 3)];

/// One warning for each folder that holds such publications.
pub fn check(view: &View<'_>) -> Outcome<Findings> {
    let mut findings = Findings::default();

    let holds_analyses = view
        .list(ANALYSES)?
        .iter()
        .any(|name| !name.starts_with('.'));
    if holds_analyses {
        findings.push(unknown("this folder holds publications").at(ANALYSES));
    }

    for (home, depth) in HOMES_OF_SETS {
        find_sets(view, &BasePath::fixed(home), depth, &mut findings);
    }
    Ok(findings)
}

fn find_sets(view: &View<'_>, folder: &BasePath, depth: usize, findings: &mut Findings) {
    let manifest = folder.join(SET_MANIFEST);
    if view.exists(&manifest) {
        findings.push(unknown("this is a publication").at(manifest));
        return;
    }
    if depth == 0 {
        return;
    }

    // A folder that cannot be listed is reported by whichever check needs it.
    let Ok(names) = view.list(folder) else {
        return;
    };
    for name in names.iter().filter(|name| !name.ends_with(".md")) {
        find_sets(view, &folder.join(name), depth - 1, findings);
    }
}

/// The warning for a generated review that rests on a set in place of a retained result.
pub fn check_review(view: &View<'_>, path: &ReviewPath, review: &File) -> Option<Finding> {
    let document = review.document().ok()?;

    // A review whose run has a result is always checked, whatever lies beside that.
    let run = publication::run_of(review);
    if run.as_ref().is_some_and(|run| view.exists(&run.retained())) {
        return None;
    }

    let has_set = run.is_some_and(|run| view.exists(&run.retained_folder().join(SET_MANIFEST)));
    let front_matter = &document.text.content[..document.body.start];
    let names_set = front_matter
        .split_whitespace()
        .any(|word| is_foreign(view, &BasePath::new(word.trim_matches(['"', '\'']))));

    (has_set || names_set).then(|| unknown("this review belongs to a publication").at(path))
}

/// Whether `path` leads to a file of a set, or of the other layout's folder.
fn is_foreign(view: &View<'_>, path: &BasePath) -> bool {
    if !paths::is_within(path, "kb") || !view.exists(path) {
        return false;
    }
    paths::is_within(path, ANALYSES) || view.exists(&path.parent().join(SET_MANIFEST))
}

fn unknown(what: &str) -> Finding {
    Finding::new(
        Code::LayoutUnknown,
        format!("{what} in a layout that `aas` does not know, and was not checked"),
        "verify it with the tool that wrote it",
    )
}
