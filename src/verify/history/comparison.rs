//! What became of one file since the baseline.

use gix::ObjectId;

use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::wording::{quote_for_message, shell_word};
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::view::View;
use crate::model::path::BasePath;
use crate::publication::Ledger;
use crate::publication::baseline::Baseline;
use crate::publication::withdrawal::Withdrawal;

/// Today's knowledge base beside its baseline.
pub struct Comparison<'a> {
    pub today: &'a Ledger,
    pub baseline: &'a Baseline,
}

/// What became of a path, as far as this branch is to blame for it.
#[derive(Clone, Copy, PartialEq)]
pub enum PathChange {
    /// It is as it was at the revision, or as it was at the merge base.
    Untouched,
    Added,
    Changed,
    Deleted,
}

/// What stands at a path.
#[derive(PartialEq)]
enum Occupant {
    Nothing,
    File(ObjectId),
    /// A folder, or a file that cannot be read.
    Other,
}

impl Occupant {
    fn at(base: &KnowledgeBase, path: &BasePath) -> Outcome<Self> {
        match base.view().blob_id(path) {
            Ok(None) => Ok(Self::Nothing),
            Ok(Some(blob)) => Ok(Self::File(blob)),
            Err(findings) if findings.has(Code::GitFailed) => Err(findings),
            Err(_) => Ok(Self::Other),
        }
    }
}

impl Comparison<'_> {
    /// The files at the revision.
    pub fn then(&self) -> View<'_> {
        self.baseline.at_revision.ledger.base.view()
    }

    pub fn change_at(&self, path: &BasePath) -> Outcome<PathChange> {
        let now = Occupant::at(&self.today.base, path)?;
        let then = Occupant::at(&self.baseline.at_revision.ledger.base, path)?;
        if now == then {
            return Ok(PathChange::Untouched);
        }

        // A branch is not blamed for being behind.
        if let Some(merge_base) = &self.baseline.at_merge_base
            && now == Occupant::at(&merge_base.ledger.base, path)?
        {
            return Ok(PathChange::Untouched);
        }

        Ok(match (then, now) {
            (Occupant::Nothing, _) => PathChange::Added,
            (_, Occupant::Nothing) => PathChange::Deleted,
            _ => PathChange::Changed,
        })
    }

    /// "since `main`".
    pub fn since(&self) -> String {
        format!("since {}", quote_for_message(&self.baseline.revision))
    }

    /// The error for published bytes that `what` happened to. They stood at `path`.
    pub fn rewritten(&self, path: &str, what: &str) -> Finding {
        let help = format!(
            "only a new run replaces published bytes; save any change elsewhere, then: {}",
            self.undo_command(path)
        );
        Finding::new(
            Code::HistoryRewritten,
            format!("{what} {}", self.since()),
            help,
        )
        .at(path)
    }

    /// A command that brings back the file as it was at the revision.
    pub fn undo_command(&self, path: &str) -> String {
        let revision = &self.baseline.revision;
        let old_path = self.baseline.at_revision.ledger.base.tracked_as(path);

        if old_path == self.today.base.tracked_as(path) {
            format!(
                "git checkout {} -- {}",
                shell_word(revision),
                shell_word(path)
            )
        } else {
            let object = format!("{revision}:{old_path}");
            format!("git show {} > {}", shell_word(&object), shell_word(path))
        }
    }

    /// The note for something that `aas withdraw` took away.
    pub fn withdrawn(&self, what: &str, withdrawal: &Withdrawal) -> Finding {
        let reason = quote_for_message(&withdrawal.reason);
        let finding = Finding::new(
            Code::PublicationWithdrawn,
            format!("{what} {}, for the reason {reason}", self.since()),
            "nothing needs mending; Git's history still holds it",
        );
        finding.at(withdrawal.run.withdrawal())
    }
}
