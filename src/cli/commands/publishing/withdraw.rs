use clap::Args;

use crate::cli::context::Context;
use crate::cli::render::inert::inert;
use crate::cli::report::{Answer, Report};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::layout::RUNS;
use crate::model::run_id::RunId;
use crate::run::arguments;
use crate::site::build;
use crate::withdraw::{WithdrawRequest, WithdrawTarget, Withdrawn, withdraw};

/// Take a review back, and record why
///
/// This removes the review, and leaves withdrawn.md with the reason beside its retained result. It refuses to remove
/// bytes that neither Git nor a run's folder holds. No command brings a withdrawn publication back; publish another
/// run instead.
#[derive(Args)]
#[command(after_help = "Examples:
  aas withdraw notekeeper.md --reason \"It analysed a fork.\"
  aas withdraw AAS-2026-03-14-notekeeper-01 --purge --reason \"It quoted a password.\"")]
pub struct Withdraw {
    /// The review, or with --purge the run ID of a superseded result
    #[arg(value_name = "REVIEW|RUN")]
    target: String,

    /// Why. This is published
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: String,

    /// Also remove the result and its seal. Git's history still holds them
    #[arg(long)]
    purge: bool,
}

impl Withdraw {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let base = context.base()?;
        let request = WithdrawRequest {
            target: self.target(context, &base)?,
            reason: self.reason.clone(),
            purge: self.purge,
        };
        let withdrawn = withdraw(&base, &request)?;

        let mut remarks = Findings::default();
        remarks.ok_or_record(build::refresh_default(&base));
        Ok(Report::of(&withdrawn).remarking(remarks.at_most(Severity::Warning)))
    }

    fn target(&self, context: &Context, base: &KnowledgeBase) -> Outcome<WithdrawTarget> {
        match RunId::parse(&self.target) {
            Some(run) if self.purge => Ok(WithdrawTarget::Result(run)),
            Some(_) => Err(Finding::new(
                Code::Usage,
                "a run ID names a superseded result, and only `--purge` removes one",
                "name the review as `<name>.md`, or add `--purge`",
            )
            .into()),
            // The review may be gone already, if this finishes an earlier withdrawal.
            None => arguments::named_review(base, &context.cwd, &self.target)
                .map(WithdrawTarget::Review),
        }
    }
}

impl Answer for Withdrawn {
    fn text(&self) -> String {
        let mut text = format!("{} is withdrawn.\n", self.run_id);
        for path in &self.removed {
            text += &format!("Removed {}\n", inert(path));
        }
        text += &format!("The reason is in {}\n", self.record_path);

        if !self.remaining.is_empty() {
            text += "\nOther results of this review remain, and may hold the same words. To purge them:\n";
        }
        for run in &self.remaining {
            text += &format!("  aas withdraw {run} --purge --reason TEXT\n");
        }
        if self.record.purged {
            text += &format!(
                "\nGit's history still holds whatever was committed, and so does every clone.\n\
                 The run folders under {RUNS} keep their copies.\n\
                 If this was about a secret, revoke it.\n"
            );
        }
        text
    }

    fn aside(&self) -> String {
        if self.removed.is_empty() {
            "Nothing was left to remove.\n".to_owned()
        } else {
            "Next: commit these changes\n".to_owned()
        }
    }
}
