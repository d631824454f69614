use clap::Args;

use crate::workspace::decision::Effect;

/// An effect beyond this machine, and the decision that allows it.
#[derive(Args)]
pub struct EffectOptions {
    /// This has an effect outside this machine
    #[arg(long, requires = "decision")]
    external: bool,

    /// The decision that allows it
    #[arg(long, value_name = "ID")]
    decision: Option<String>,
}

impl EffectOptions {
    pub fn effect(&self) -> Effect<'_> {
        Effect {
            is_external: self.external,
            decision: self.decision.as_deref(),
        }
    }
}
