//! Commonplace's sets in a knowledge base, and the reviews that rest on them.

use super::shared::Shared;
use crate::check::evidence::proof::Tally;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::Finding;
use crate::diagnostic::severity::Severity;
use crate::diagnostic::wording::shell_word;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::view::View;
use crate::model::declared_source::DeclaredSource;
use crate::model::file::File;
use crate::model::layout::ReviewPath;
use crate::model::path::BasePath;
use crate::plain::set::{self, Set};
use crate::publication::baseline::Baseline;
use crate::publication::{self, admission};
use crate::run::verify::{VerifyReport, as_published};
use crate::supply::Required;
use crate::syntax::paths;

/// What checking the set in `folder` came to, and whether it could be read.
pub fn check(base: &KnowledgeBase, shared: &Shared<'_>, folder: &BasePath) -> (VerifyReport, bool) {
    let view = base.view();
    let set = Set::read(&view, folder);

    // Commonplace replaces a set where it stands, so one with any other byte is a new one.
    let manifest = folder.join(set::MANIFEST);
    let is_new = |baseline: &&Baseline| {
        let has_changed = |path| baseline.has_changed(base, path).unwrap_or(true);
        !view.exists(&manifest) || set.documents.iter().chain([&manifest]).any(has_changed)
    };
    let baseline = shared.baseline.filter(is_new);
    let required = shared.sources.required;
    let is_held = baseline.is_some() && required != Required::None;

    let open = |source: &DeclaredSource, findings: &mut _| {
        // Nothing can fetch a capture, but a repository's set cannot become one by its label.
        let is_repository = source.is_git() || admission::has_form_of_repository(&source.identity);
        let is_required = required == Required::All || (is_held && is_repository);
        let is_new = baseline.is_some_and(|baseline| baseline.is_new_commit(source));
        (shared.sources).single(base, source, is_required, is_new, findings)
    };
    let checked = set.check(&view, &shared.sources.given_identities(), &open);

    // Otherwise a pull request could opt out of a check, by writing what cannot be read.
    let findings = as_published(checked.all_findings()).map(|finding| match finding.code {
        Code::LayoutUnknown | Code::QuoteMalformed | Code::LinkUnchecked if is_held => {
            finding.with_severity(Severity::Error)
        }
        _ => finding,
    });

    let report = VerifyReport {
        findings,
        tally: Tally::of(checked.files.iter().flat_map(|file| &file.proofs)),
        missing_sources: checked.missing_sources(),
        ..VerifyReport::default()
    };
    (report, checked.summary.sets > 0)
}

/// The warning for a generated review that rests on a set in place of a retained result.
pub fn check_review(view: &View<'_>, path: &ReviewPath, review: &File) -> Option<Finding> {
    let document = review.document().ok()?;

    // A review whose run has a result is always checked, whatever lies beside that.
    let result = publication::run_of(review).map(|run| run.retained());
    if result.as_ref().is_some_and(|result| view.exists(result)) {
        return None;
    }

    let is_in_set = |path: &BasePath| set::is_set(view, &path.parent());
    let front_matter = &document.text.content[..document.body.start];
    let names_set = front_matter.split_whitespace().any(|word| {
        let path = BasePath::new(word.trim_matches(['"', '\'']));
        paths::is_within(&path, "kb") && view.exists(&path) && is_in_set(&path)
    });
    if !names_set && !result.as_ref().is_some_and(is_in_set) {
        return None;
    }

    let message = "this review belongs to one of Commonplace's sets, and was not checked itself";
    let help = format!(
        "to prove its citations: aas check {}",
        shell_word(path.as_str())
    );
    Some(Finding::new(Code::LayoutUnknown, message, help).at(path))
}
