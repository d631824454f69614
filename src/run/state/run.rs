//! A run state together with its file.

use std::cell::LazyCell;
use std::rc::Rc;

use super::{lines, read};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::view::View;
use crate::model::file::File;
use crate::model::layout;
use crate::model::run_id::RunId;
use crate::model::run_state::{RunState, SourceRecord, Status};
use crate::seal::read::Seal;
use crate::source::open;
use crate::source::tree::SourceTree;
use crate::syntax::document::Document;

/// A valid run state, with the file that it came from.
pub struct Run {
    pub state: RunState,
    pub file: Rc<File>,
    pub document: Rc<Document>,
}

impl Run {
    pub fn read(view: &View<'_>, id: &RunId) -> Outcome<Self> {
        let path = id.file(layout::STATE);
        let Some(file) = view.read(&path)? else {
            let message = format!("there is no run `{id}` here");
            let help = "`aas status` lists the runs";
            return Err(Finding::new(Code::NotFound, message, help).at(path).into());
        };
        Self::parse(id, file)
    }

    pub fn parse(id: &RunId, file: Rc<File>) -> Outcome<Self> {
        let document = file.document()?;
        let state = read::state(id, &document)?;
        Ok(Self {
            state,
            file,
            document,
        })
    }

    /// The file rewritten to record `next`, and read back to see that it does.
    pub fn rewritten(&self, next: &RunState) -> Outcome<Rc<File>> {
        let file = next.rewrite(&self.document, &self.state)?;
        if Self::parse(&next.id, Rc::clone(&file))?.state == *next {
            return Ok(file);
        }

        let message = "the run state cannot be rewritten so that it reads back";
        let help = "close any open code block or HTML comment in its `## Run` section";
        let finding = Finding::new(Code::RunStateInvalid, message, help);
        Err(finding.at(&file.path).into())
    }

    /// Opens the run's sources. For one that cannot be opened, the seal of a run that has published
    /// stands in. Otherwise it is in the tree as out of reach, and the reason goes into `findings`.
    pub fn source_tree(&self, base: &KnowledgeBase, findings: &mut Findings) -> SourceTree {
        let seal = LazyCell::new(|| self.seal(&base.view()).unwrap_or_default());

        open::tree_of(&self.state, |name, record| {
            let reasons = match open::recorded(base, record) {
                Ok(source) => return source,
                Err(reasons) => reasons,
            };
            if let Some(sealed) = seal.as_ref().and_then(|seal| seal.source(name)) {
                return sealed.clone();
            }

            findings.add(reasons.map(|reason| self.at_source(name, reason)));
            open::unopened(record)
        })
    }

    /// The seal of the run's publication, if it has published and there is one.
    pub fn seal(&self, view: &View<'_>) -> Outcome<Option<Seal>> {
        let state = &self.state;
        let (Status::Complete { result, .. }, Some(_)) = (&state.status, state.status.review())
        else {
            return Ok(None);
        };

        let seal = Seal::open(view, &state.id, &state.declared_sources())?;
        if let Some(seal) = &seal {
            seal.expect_result(*result)?;
        }
        Ok(seal)
    }

    /// Places a finding where the source of this name is recorded. The first has no name.
    pub fn at_source(&self, name: Option<&str>, finding: Finding) -> Finding {
        let further = &self.state.further;
        let position = further
            .iter()
            .position(|source| Some(source.name.as_str()) == name);
        let lines = read::labelled(&self.document, lines::FURTHER);

        match position.and_then(|position| lines.get(position)) {
            Some(line) => self.document.text.locate(line.span.clone(), finding),
            None => self.document.at_key("source", finding),
        }
    }

    /// The first source, for a step that cannot do without one.
    pub fn required_source(&self) -> Outcome<&SourceRecord> {
        if let Some(source) = &self.state.source {
            return Ok(source);
        }

        let help = format!("aas freeze {} --git <path or URL>", self.state.id);
        let finding = Finding::new(Code::SourceNotFrozen, "the run has no source yet", help);
        Err(self.document.at_key("source", finding).into())
    }

    /// Refuses a run that has ended.
    pub fn expect_running(&self) -> Outcome<()> {
        let RunState { id, status, .. } = &self.state;
        if *status == Status::Running {
            return Ok(());
        }

        let message = format!("{id} is {}, and that is final", status.name());
        let finding = Finding::new(Code::RunEnded, message, "open another run with `aas start`");
        Err(self.document.at_key("run-status", finding).into())
    }
}
