use clap::Args;
use serde::Serialize;

use crate::cli::context::Context;
use crate::cli::options::{SecretOptions, SupplyOptions};
use crate::cli::render::inert::inert;
use crate::cli::report::{Answer, Report};
use crate::diagnostic::finding::Outcome;
use crate::diagnostic::severity::Severity;
use crate::diagnostic::wording::counted;
use crate::model::layout::{RETAINED, ReviewPath};
use crate::run::arguments;
use crate::verify::sealing::{SealRequest, seal_reviews};

/// Keep what published reviews cite beside them, so that any clone can prove their quotes
///
/// A seal holds the reviewed commit, the cited files and the source's licence, so it republishes
/// other people's files. Each review is verified first. No published file changes, and the command
/// is safe to repeat. To seal at every publication instead, run `aas init --seal`.
#[derive(Args)]
#[command(after_help = "Examples:
  aas seal --fetch
  aas seal paper.md --captures --source https://example.org/paper=paper.pdf")]
pub struct SealCommand {
    /// The reviews to seal, each by its path or just <name>.md [default: all]
    #[arg(value_name = "REVIEW")]
    reviews: Vec<String>,

    /// Seal the whole text of captures too
    #[arg(long)]
    captures: bool,

    #[command(flatten)]
    supply: SupplyOptions,

    #[command(flatten)]
    secrets: SecretOptions,
}

impl SealCommand {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let base = context.base()?;
        let sources = self.supply.sources(context, &base)?;
        let reviews = self
            .reviews
            .iter()
            .map(|review| arguments::existing_review(&base, &context.cwd, review))
            .collect::<Outcome<_>>()?;

        let options = SealRequest {
            reviews,
            captures: self.captures,
            allowed_secrets: &self.secrets.allowed,
        };
        let (sealed, findings) = seal_reviews(&base, &options, &sources)?;

        let answer = Sealed {
            sealed,
            has_failures: findings.reach(Severity::Error),
        };
        Ok(Report::of(&answer).judged(findings, Severity::Error))
    }
}

#[derive(Serialize)]
struct Sealed {
    /// The reviews that gained a seal, or whose seal gained a source.
    sealed: Vec<ReviewPath>,
    #[serde(skip)]
    has_failures: bool,
}

impl Answer for Sealed {
    fn text(&self) -> String {
        if self.sealed.is_empty() && self.has_failures {
            return "Sealed nothing.\n".to_owned();
        }
        if self.sealed.is_empty() {
            return "There is nothing left to seal.\n".to_owned();
        }

        let mut text = format!("Sealed {}:\n", counted(self.sealed.len(), "review"));
        for review in &self.sealed {
            text += &format!("  {}\n", inert(review));
        }
        text + &format!("Commit the seals, which are under {RETAINED}.\n")
    }
}
