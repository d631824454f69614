//! All the batches of a knowledge base.

use super::history::{History, Latest};
use crate::diagnostic::finding::{Findings, Outcome};
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::layout::BATCHES;

/// The latest snapshot of each batch, by name, and the findings of those whose history is broken.
pub fn batches(base: &KnowledgeBase) -> Outcome<(Vec<Latest>, Findings)> {
    let home = base.home()?;

    let mut batches = Vec::new();
    let mut findings = Findings::default();
    for name in home.view().list(BATCHES)?.iter() {
        let history = History::new(&home, name);
        if history.exists()? {
            batches.extend(findings.ok_or_record(history.read(None)));
        }
    }
    Ok((batches, findings))
}
