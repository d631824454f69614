//! What every command is given.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use super::render::Format;
use super::terminal::Terminal;
use crate::analyse::folder::JobScope;
use crate::analyse::work::Work;
use crate::diagnostic::finding::Outcome;
use crate::diagnostic::severity::Exit;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::progress::Progress;
use crate::io::view::View;
use crate::model::layout;
use crate::model::run_id::RunId;
use crate::run::arguments;
use crate::run::state::Run;
use crate::workspace::registry::Registry;

/// Where a command runs, and where it reports to.
pub struct Context {
    pub cwd: PathBuf,
    /// The job whose agent runs the command.
    pub job: Option<JobScope>,
    pub format: Format,
    pub terminal: Arc<Terminal>,
    pub progress: Arc<dyn Progress>,
    /// Describes the whole command line, for a command that is about the others.
    pub command_line: fn() -> clap::Command,
    /// Runs another command line, as the demo does.
    pub execute: fn(&[OsString], &Arc<Terminal>) -> Exit,
}

impl Context {
    /// The knowledge base around the working folder.
    pub fn base(&self) -> Outcome<KnowledgeBase> {
        KnowledgeBase::find(&self.cwd, &self.progress)
    }

    /// The files of `base`. In a job, its documents are read as they stand in its folder.
    pub fn view<'a>(&self, base: &'a KnowledgeBase) -> Outcome<View<'a>> {
        let view = base.view();
        let Some(job) = &self.job else {
            return Ok(view);
        };

        let run = Run::read(&view, &job.run)?.state;
        Ok(Work::read(job)?.pinned(&view, &run).laid_over(view, &run))
    }

    /// The run that `argument` names by its ID or a path, and the knowledge base that holds it.
    pub fn run(&self, argument: &str) -> Outcome<(KnowledgeBase, RunId)> {
        let (base, id) = arguments::run(&self.cwd, argument, &self.progress)?;
        expect_not_elsewhere(&base, &id)?;
        Ok((base, id))
    }
}

/// Refuses a run that `base` lacks and another worktree has or had, with the way there.
pub fn expect_not_elsewhere(base: &KnowledgeBase, id: &RunId) -> Outcome<()> {
    let state = id.file(layout::STATE);
    if base.view().exists(&state) {
        return Ok(());
    }

    match Registry::of(base)?.whereabouts(id)? {
        Some(elsewhere) => Err(elsewhere.at(state).into()),
        None => Ok(()),
    }
}
