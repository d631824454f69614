//! What to do about a file whose bytes are pinned. The answer is never to edit it.

use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings};
use crate::diagnostic::wording::shell_word;
use crate::io::view::View;
use crate::model::digest::Digest;
use crate::model::layout::{
    DocumentKind, LOCAL_STATE, PUBLISHED_REVIEW, RESTORED_REVIEW, ReviewPath,
};
use crate::model::path::BasePath;
use crate::model::run_id::RunId;
use crate::syntax::paths;

/// The help for a file of `run` that is missing, or lacks `digest`: where its intact bytes are, and
/// the command that puts them back.
pub fn way_back(view: &View<'_>, run: &RunId, path: &BasePath, digest: Digest) -> String {
    known_way_back(view, run, path, digest).unwrap_or_else(|| nowhere(path))
}

/// Like [`way_back`], but `None` if the bytes were found nowhere.
pub fn known_way_back(
    view: &View<'_>,
    run: &RunId,
    path: &BasePath,
    digest: Digest,
) -> Option<String> {
    let copy = intact_copy(view, run, digest);
    let revision = intact_revision(view, path, digest);
    let target = shell_word(path);

    let (places, command) = match (copy, revision) {
        (None, None) => return None,
        (Some(copy), None) => {
            let mut command = format!("cp {} {target}", shell_word(&copy));
            let folder = path.parent();
            if !view.exists(&folder) {
                command = format!("mkdir -p {} && {command}", shell_word(&folder));
            }
            (format!("`{copy}`"), command)
        }
        (copy, Some(revision)) => {
            let also = copy.map_or(String::new(), |copy| format!("`{copy}` and in "));
            let command = format!("git checkout {revision} -- {target}");
            (format!("{also}Git at `{revision}`"), command)
        }
    };

    let advice = if view.exists(path) {
        "save any change that you want elsewhere, then put them back"
    } else {
        "put them back"
    };
    Some(format!(
        "the intact bytes are in {places}; {advice}: {command}"
    ))
}

/// The path of one of the run's own files that has `digest`.
pub fn intact_copy(view: &View<'_>, run: &RunId, digest: Digest) -> Option<BasePath> {
    let copies = [
        run.document_path(DocumentKind::Result),
        run.retained(),
        run.file(PUBLISHED_REVIEW),
        run.file(RESTORED_REVIEW),
    ];
    copies
        .into_iter()
        .find(|path| has_digest(view, path, digest))
}

/// Whether a file can be read at `path`, and has this digest.
pub fn has_digest(view: &View<'_>, path: &BasePath, digest: Digest) -> bool {
    matches!(view.read(path), Ok(Some(file)) if file.digest() == digest)
}

/// A name for the latest commit in which `path` has `digest`. This is only advice, so a repository
/// that cannot be read has none.
pub fn intact_revision(view: &View<'_>, path: &str, digest: Digest) -> Option<String> {
    if paths::is_within(path, LOCAL_STATE) {
        return None;
    }
    let repository = view.base.repository().ok()??;
    let tracked = view.base.tracked_as(path);
    let commit = repository.last_commit_with(&tracked, digest).ok()??;

    if repository.resolve("HEAD").ok()? == Some(commit.id.to_string()) {
        return Some("HEAD".to_owned());
    }
    Some(commit.id.to_hex_with_len(12).to_string())
}

fn nowhere(path: &str) -> String {
    if paths::is_within(path, LOCAL_STATE) {
        return "no intact copy was found; undo the change, or take the file from a backup"
            .to_owned();
    }
    format!(
        "published files are never edited, and no recent commit has these bytes; look for them \
         with `git log --all -- {}`, or in the folder of the run that published them",
        shell_word(path)
    )
}

/// Findings on the documents of a run that has ended, whose help would otherwise be to edit them.
/// `review` is the run's, if it has one.
pub fn without_edits(findings: Findings, review: Option<&ReviewPath>) -> Findings {
    let next_run = match review {
        Some(review) => format!("aas revise {}", shell_word(review.file_name())),
        None => "aas start".to_owned(),
    };
    let help = format!(
        "a published or pinned file is never edited; correct it in a new run, with `{next_run}`"
    );

    findings.map(|finding| {
        if is_about_a_document(finding.code) {
            let help = help.clone();
            Finding { help, ..finding }
        } else {
            finding
        }
    })
}

/// False for a finding that is mended in the source, the seal or the machine.
fn is_about_a_document(code: Code) -> bool {
    let subject = code.name().split('-').next().unwrap_or_default();
    let others = [
        "source",
        "capture",
        "extractor",
        "object",
        "seal",
        "io",
        "git",
        "merge",
    ];
    !others.contains(&subject)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repair_that_edits_no_document_stays() {
        let help_of = |code| {
            let findings = without_edits(Finding::new(code, "", "its own").into(), None);
            findings.into_iter().next().unwrap().help
        };

        assert_eq!(help_of(Code::ExtractorDiffers), "its own");
        assert!(help_of(Code::QuoteNotFound).contains("never edited"));
    }
}
