//! Turns what a user typed into the run, review or candidate that it means.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::progress::Progress;
use crate::io::store;
use crate::model::layout::{self, REVIEWS, RUNS, ReviewPath};
use crate::model::run_id::RunId;
use crate::syntax::paths;

/// `path` from `cwd`, free of `..` and of symlinks in its folders, as far as those exist.
pub fn absolute(cwd: &Path, path: impl AsRef<Path>) -> PathBuf {
    let real = |path: PathBuf| path.canonicalize().unwrap_or(path);
    let follow = |so_far: PathBuf, step: Component<'_>| match step {
        Component::ParentDir => real(so_far)
            .parent()
            .map_or_else(|| "/".into(), Path::to_owned),
        _ => real(so_far).join(step),
    };
    cwd.join(path).components().fold(PathBuf::new(), follow)
}

/// The run that a folder or a `run-state.md` belongs to, with the root above it.
fn run_at(cwd: &Path, argument: &str) -> Option<(PathBuf, RunId)> {
    let path = absolute(cwd, argument);
    let folder = if path.ends_with(layout::STATE) {
        path.parent()?
    } else {
        &path
    };
    let root = folder
        .parent()
        .filter(|runs| runs.ends_with(RUNS))?
        .ancestors()
        .nth(RUNS.split('/').count())?;
    Some((
        root.to_owned(),
        RunId::parse(folder.file_name()?.to_str()?)?,
    ))
}

pub fn names_run(cwd: &Path, argument: &str) -> bool {
    RunId::parse(argument).is_some()
        || argument.starts_with(RUNS)
        || run_at(cwd, argument).is_some()
}

/// A run ID is looked up from `cwd`. A run's folder or record says itself which knowledge base it is in.
pub fn run(
    cwd: &Path,
    argument: &str,
    progress: &Arc<dyn Progress>,
) -> Outcome<(KnowledgeBase, RunId)> {
    let from_root = argument
        .strip_prefix(RUNS)
        .and_then(|rest| rest.split('/').nth(1));
    if let Some(id) = RunId::parse(from_root.unwrap_or(argument)) {
        return Ok((KnowledgeBase::find(cwd, progress)?, id));
    }
    let message = format!(
        "{} is not a run ID, a run's folder or its run-state.md",
        quote_for_message(argument)
    );
    let (root, id) = run_at(cwd, argument)
        .ok_or_else(|| Finding::new(Code::NotFound, message, "`aas status` lists the runs"))?;
    Ok((KnowledgeBase::at(&root, progress), id))
}

/// A path from the root, a path from `cwd`, or just the file's name.
pub fn review(base: &KnowledgeBase, cwd: &Path, argument: &str) -> Outcome<ReviewPath> {
    let review = match argument {
        _ if argument.starts_with("kb/") => ReviewPath::parse(argument),
        _ if argument.contains('/') => ReviewPath::parse(&base.name(&absolute(cwd, argument))),
        _ => ReviewPath::named(argument),
    };
    let message = format!(
        "{} is not the path of a review",
        quote_for_message(argument)
    );
    review.ok_or_else(|| {
        Finding::new(
            Code::DestinationInvalid,
            message,
            format!("write `{REVIEWS}/<name>.md`, or just `<name>.md`"),
        )
        .into()
    })
}

/// Like [`review`], for a command that reads one, and so cannot run without it.
pub fn existing_review(base: &KnowledgeBase, cwd: &Path, argument: &str) -> Outcome<ReviewPath> {
    let review = review(base, cwd, argument).map_err(|findings| {
        findings.map(|finding| Finding {
            code: Code::Usage,
            ..finding
        })
    })?;
    if base.root.join(review.as_str()).symlink_metadata().is_err() {
        return Err(
            Finding::new(Code::NotFound, "there is no such review", "check its name")
                .at(review)
                .into(),
        );
    }
    Ok(review)
}

/// The candidate's path from the root. It is removed after publication, so it may be nothing that the run keeps.
pub fn candidate(base: &KnowledgeBase, cwd: &Path, run: &RunId, argument: &str) -> Outcome<String> {
    let path = absolute(
        if argument.starts_with("kb/") {
            &base.root
        } else {
            cwd
        },
        argument,
    );
    let name = paths::file_name(argument);
    let is_in_folder = !argument.contains('/') || path == absolute(&base.root, run.file(name));
    if is_in_folder
        && !["", ".", ".."].contains(&name)
        && !layout::is_kept(name)
        && !store::is_temporary(name)
    {
        return Ok(run.file(name));
    }
    let message = format!(
        "{} is not a disposable file in the run's folder",
        quote_for_message(argument)
    );
    Err(Finding::new(
        Code::CandidateInvalid,
        message,
        format!(
            "write the review to `{}`",
            run.document_path(layout::DocumentKind::Review)
        ),
    )
    .into())
}
