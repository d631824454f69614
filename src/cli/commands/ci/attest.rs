use clap::Args;
use serde::Serialize;

use crate::cli::context::Context;
use crate::cli::options::SupplyOptions;
use crate::cli::render::json::inert;
use crate::cli::report::{Answer, Report};
use crate::diagnostic::finding::Outcome;
use crate::run::arguments;
use crate::verify::attest::{Statement, attest};

/// Verify a review, then print an in-toto Statement about it and its retained result
///
/// The statement is not signed. Pass it to the signer that you already use.
#[derive(Args)]
#[command(after_help = "Example:\n  aas attest notekeeper.md --fetch > notekeeper.intoto.json")]
pub struct Attest {
    /// The review's path, or just <name>.md
    review: String,

    #[command(flatten)]
    supply: SupplyOptions,
}

impl Attest {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let base = context.base()?;
        let review = arguments::existing_review(&base, &context.cwd, &self.review)?;
        let sources = self.supply.sources(context, &base)?;

        let (statement, mut remarks) = attest(&base, &review, &sources)?;
        remarks.add(sources.unused());
        Ok(Report::of(&Attested { statement }).remarking(remarks))
    }
}

#[derive(Serialize)]
struct Attested {
    statement: Statement,
}

impl Answer for Attested {
    /// The bare statement, which a signer can read.
    fn text(&self) -> String {
        inert(&serde_json::to_value(&self.statement).unwrap_or_default())
    }
}
