//! Turns what a user typed into the run, review or candidate that it means.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::progress::Progress;
use crate::io::store;
use crate::io::view::View;
use crate::model::layout::{self, REVIEWS, RUNS, ReviewPath};
use crate::model::path::BasePath;
use crate::model::run_id::RunId;
use crate::publication::Publication;
use crate::syntax::paths;

/// `path` from `cwd`, free of `..` and of symlinks in its folders, as far as those exist.
pub fn absolute(cwd: &Path, path: impl AsRef<Path>) -> PathBuf {
    let path = cwd.join(path);
    if let Some((folder, name)) = path.parent().zip(path.file_name())
        && let Ok(real) = folder.canonicalize()
    {
        return real.join(name);
    }

    let mut resolved = PathBuf::new();
    for component in path.components() {
        if let Ok(real) = resolved.canonicalize() {
            resolved = real;
        }

        if component == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(component);
        }
    }
    resolved
}

/// The run that a folder or a `run-state.md` belongs to, with the root above it.
fn run_at(cwd: &Path, argument: &str) -> Option<(PathBuf, RunId)> {
    let mut folder = absolute(cwd, argument);
    if folder.ends_with(layout::STATE) {
        folder.pop();
    }
    let id = RunId::parse(folder.file_name()?.to_str()?)?;

    let runs = folder.parent()?;
    if !runs.ends_with(RUNS) {
        return None;
    }
    let root = runs.ancestors().nth(RUNS.split('/').count())?;
    Some((root.to_owned(), id))
}

/// Whether the argument means a run, for a command that takes reviews too.
pub fn names_run(cwd: &Path, argument: &str) -> bool {
    RunId::parse(argument).is_some()
        || paths::is_within(argument, RUNS)
        || run_at(cwd, argument).is_some()
}

/// A run ID is looked up from `cwd`. A run's folder or record says itself which knowledge base it
/// is in.
pub fn run(
    cwd: &Path,
    argument: &str,
    progress: &Arc<dyn Progress>,
) -> Outcome<(KnowledgeBase, RunId)> {
    let name = match argument.strip_prefix(RUNS.as_str()) {
        Some(below) if below.starts_with('/') => below.split('/').nth(1).unwrap_or_default(),
        _ => argument,
    };
    if let Some(id) = RunId::parse(name) {
        return Ok((KnowledgeBase::find(cwd, progress)?, id));
    }
    if let Some((root, id)) = run_at(cwd, argument) {
        return Ok((KnowledgeBase::at(&root, progress), id));
    }

    let message = format!(
        "{} is not a run ID, a run's folder or its run-state.md",
        quote_for_message(argument)
    );
    Err(Finding::new(Code::NotFound, message, "`aas status` lists the runs").into())
}

/// A review, given as a path from the root, a path from `cwd`, or just the file's name.
pub fn review(base: &KnowledgeBase, cwd: &Path, argument: &str) -> Outcome<ReviewPath> {
    parse_review(base, cwd, argument)
        .ok_or_else(|| not_a_review_path(Code::DestinationInvalid, argument))
}

/// Like [`review`], for one that has been published. Its name may lack the `.md`.
pub fn named_review(base: &KnowledgeBase, cwd: &Path, argument: &str) -> Outcome<ReviewPath> {
    parse_review(base, cwd, argument)
        .or_else(|| ReviewPath::named(&format!("{argument}.md")))
        .ok_or_else(|| not_a_review_path(Code::Usage, argument))
}

/// Like [`named_review`], for a command that cannot run without it.
pub fn existing_review(base: &KnowledgeBase, cwd: &Path, argument: &str) -> Outcome<ReviewPath> {
    let view = base.view();
    let review = named_review(base, cwd, argument)?;
    if !view.exists(&review) && !view.is_symlink(&review) {
        let help = "`aas list` lists the reviews, and `aas status` the runs";
        let missing = Finding::new(Code::NotFound, "there is no such review", help);
        return Err(missing.at(review).into());
    }
    Ok(review)
}

/// The publication whose review a user names.
pub fn publication(view: &View<'_>, cwd: &Path, argument: &str) -> Outcome<Publication> {
    Publication::named(view, &existing_review(view.base, cwd, argument)?)
}

fn parse_review(base: &KnowledgeBase, cwd: &Path, argument: &str) -> Option<ReviewPath> {
    if argument.starts_with("kb/") {
        ReviewPath::parse(argument)
    } else if argument.contains('/') {
        ReviewPath::parse(&base.name(&absolute(cwd, argument)))
    } else {
        ReviewPath::named(argument)
    }
}

fn not_a_review_path(code: Code, argument: &str) -> Findings {
    let message = format!(
        "{} is not the path of a review",
        quote_for_message(argument)
    );
    let help = format!(
        "write `{REVIEWS}/<name>.md`, or just `<name>.md`; `aas check` takes any Markdown file"
    );
    Finding::new(code, message, help).into()
}

/// The candidate's path from the root. It is removed after publication, so it may be nothing that
/// the run keeps.
pub fn candidate(
    base: &KnowledgeBase,
    cwd: &Path,
    run: &RunId,
    argument: &str,
) -> Outcome<BasePath> {
    let name = paths::file_name(argument);
    let from = if argument.starts_with("kb/") {
        &base.root
    } else {
        cwd
    };

    let is_in_folder =
        name == argument || absolute(from, argument) == absolute(&base.root, run.file(name));
    let names_a_file = !["", ".", ".."].contains(&name);
    let is_disposable = !layout::is_kept(name) && !store::is_temporary(name);
    if is_in_folder && names_a_file && is_disposable {
        return Ok(run.file(name));
    }

    let message = format!(
        "{} is not a disposable file in the run's folder",
        quote_for_message(argument)
    );
    let help = format!(
        "write the review to `{}`",
        run.document_path(layout::DocumentKind::Review)
    );
    Err(Finding::new(Code::CandidateInvalid, message, help).into())
}

/// Refuses a `--reason` that is blank, or has more than `longest` characters.
pub fn expect_reason(reason: &str, longest: usize, help: &str) -> Outcome<()> {
    let message = if reason.trim().is_empty() {
        "the reason is blank".to_owned()
    } else if reason.chars().count() > longest {
        format!("the reason is past the limit of {longest} characters")
    } else {
        return Ok(());
    };
    Err(Finding::new(Code::Usage, message, help).into())
}
