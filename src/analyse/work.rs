//! The documents that an author's job writes, and whether they pass. The driver and the job's own
//! `aas check` both ask here, so they cannot disagree.

use std::rc::Rc;

use super::folder::JobScope;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::io::view::View;
use crate::model::file::File;
use crate::model::keys::RESULT_DISPOSITION;
use crate::model::layout::DocumentKind;
use crate::model::run_state::{Disposition, RunState};
use crate::run::authoring::{check, pin};

/// Documents in their order, each under its path in the run's folder.
#[derive(Clone)]
pub struct Work(pub Vec<(DocumentKind, Rc<File>)>);

impl Work {
    /// The documents as they stand in a job's folder.
    pub fn read(scope: &JobScope) -> Outcome<Self> {
        let mut documents = Vec::new();
        for kind in scope.kinds() {
            let Some(file) = scope.read(kind.file_name())? else {
                let message = format!("{} is missing", kind.file_name());
                let missing =
                    Finding::new(Code::DocumentMissing, message, "write it under that name");
                return Err(missing.at(scope.run.document_path(kind)).into());
            };
            refuse_ending(&file)?;
            documents.push((kind, file));
        }
        Ok(Self(documents))
    }

    pub fn kinds(&self) -> impl Iterator<Item = DocumentKind> {
        self.0.iter().map(|(kind, _)| *kind)
    }

    /// The same documents, with each pinning the one before it. The check reports one that cannot.
    pub fn pinned(mut self, view: &View<'_>, run: &RunState) -> Self {
        let mut view = view.clone();
        for (kind, file) in &mut self.0 {
            if let Some(pinned) = pinned_by(&view, run, *kind)
                && let Ok(repinned) = pin::repinned(file, *kind, run, pinned.digest())
            {
                *file = repinned.file;
            }
            view = view.with(&file.path, Some(Rc::clone(file)));
        }
        self
    }

    /// The run with these documents in it, and without those that follow them.
    pub fn laid_over<'a>(&self, mut view: View<'a>, run: &RunState) -> View<'a> {
        let kinds = DocumentKind::ALL.into_iter();
        for kind in kinds.skip_while(|kind| self.file(*kind).is_none()) {
            view = view.with(&run.id.document_path(kind), self.file(kind));
        }
        view
    }

    pub fn check(&self, view: &View<'_>, run: &RunState) -> Outcome<Findings> {
        let view = self.laid_over(view.clone(), run);

        let mut findings = Findings::default();
        for kind in self.kinds() {
            findings.add(check::check(&view, &run.id, Some(kind))?.1);
        }
        Ok(findings)
    }

    /// The refusal of a file without one heading, such as an apology in place of a draft. Nobody could
    /// go on from that.
    pub fn ruined(&self) -> Option<Finding> {
        let has_heading = |file: &File| {
            let mut lines = file.bytes().split(|byte| *byte == b'\n');
            lines.any(|line| line.starts_with(b"#"))
        };
        let (_, file) = self.0.iter().find(|(_, file)| !has_heading(file))?;

        let message = "this file had lost all its headings, so it is set back to what it was";
        let finding = Finding::new(Code::JobFailed, message, "edit it, and keep its headings");
        Some(finding.at(&file.path))
    }

    fn file(&self, kind: DocumentKind) -> Option<Rc<File>> {
        let (_, file) = self.0.iter().find(|(own, _)| *own == kind)?;
        Some(Rc::clone(file))
    }
}

/// The documents that come before one.
pub fn earlier_than(kind: DocumentKind) -> impl Iterator<Item = DocumentKind> {
    DocumentKind::ALL
        .into_iter()
        .take_while(move |it| *it != kind)
}

/// The document that one of this kind pins, if that can be read.
pub fn pinned_by(view: &View<'_>, run: &RunState, kind: DocumentKind) -> Option<Rc<File>> {
    view.read(&run.id.document_path(kind.pinned()?)).ok()?
}

/// A broken sandbox would say `blocked` of every system.
fn refuse_ending(file: &File) -> Outcome<()> {
    if let Ok(document) = file.document()
        && let Some(disposition) = document.value(RESULT_DISPOSITION)
        && Disposition::parse(disposition).is_some()
    {
        let message = "this job cannot end the run without a review";
        let help = "keep `complete`, and say under Blockers what stood in the way";
        let finding = Finding::new(Code::JobFailed, message, help);
        return Err(document.at_key(RESULT_DISPOSITION, finding).into());
    }
    Ok(())
}
