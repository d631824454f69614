//! What the checks of many reviews and runs have in common.

use crate::check::settings::Settings;
use crate::check::types::Types;
use crate::diagnostic::finding::Outcome;
use crate::io::knowledge_base::KnowledgeBase;
use crate::publication::Ledger;
use crate::publication::baseline::Baseline;
use crate::supply::SourceSupply;

/// What is read once, and then serves every thread.
pub struct Shared<'a> {
    pub(super) types: Types,
    pub(super) sources: &'a SourceSupply,
    pub(super) ledger: Ledger,
    /// `None` without `--since`.
    pub(super) baseline: Option<&'a Baseline>,
}

impl<'a> Shared<'a> {
    /// Reads the settings, and fails if they are invalid.
    pub fn new(base: &KnowledgeBase, sources: &'a SourceSupply) -> Outcome<Self> {
        Ok(Self {
            types: Settings::read(&base.view())?.types,
            sources,
            ledger: Ledger::of(base),
            baseline: None,
        })
    }
}
