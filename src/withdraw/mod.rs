//! Takes a publication back.
//!
//! Writing `withdrawn.md` is the commit point. The review goes next, so that it never stands without its result. A
//! repetition removes whatever is left.

mod copies;

use std::rc::Rc;

use serde::Serialize;

use self::copies::expect_held_elsewhere;
use crate::diagnostic::code::Code;
use crate::diagnostic::credentials::masked;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::{listed, quote_for_message, shell_word};
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::store::{self, Stopped, Store};
use crate::io::view::View;
use crate::model::clock;
use crate::model::file::File;
use crate::model::layout::ReviewPath;
use crate::model::path::BasePath;
use crate::model::plan::{Phase, Plan};
use crate::model::run_id::RunId;
use crate::model::run_state::Status;
use crate::publication::withdrawal::Withdrawal;
use crate::publication::{self, Ledger, Publication, attachments};
use crate::run::state::Run;
use crate::run::{arguments, step};

const LONGEST_REASON: usize = 2000;

/// What to withdraw, and why.
pub struct WithdrawRequest {
    pub target: WithdrawTarget,
    pub reason: String,
    /// Whether the result and the seal go too.
    pub purge: bool,
}

/// A publication as the user names it.
pub enum WithdrawTarget {
    Review(ReviewPath),
    /// A result that no review pins any more.
    Result(RunId),
}

/// A withdrawal that has been carried out.
#[derive(Serialize)]
pub struct Withdrawn {
    pub run_id: RunId,
    /// Where `withdrawn.md` is.
    pub record_path: BasePath,
    #[serde(flatten)]
    pub record: Withdrawal,
    /// The files that this command removed.
    pub removed: Vec<BasePath>,
    /// After a purge, the review's other results that are still in the tree, and may hold the same words.
    pub remaining: Vec<RunId>,
}

/// Plans the withdrawal and applies it, both under the lock.
pub fn withdraw(base: &KnowledgeBase, request: &WithdrawRequest) -> Outcome<Withdrawn> {
    let help = "say in a sentence or two why it is withdrawn; the reason is published";
    arguments::expect_reason(&request.reason, LONGEST_REASON, help)?;
    let store = Store::lock(base)?;

    let (plan, withdrawn) = plan(&base.view(), request)?;
    store.apply(&base.root, &plan).map_err(explain)?;
    Ok(withdrawn)
}

fn explain(stopped: Stopped) -> Findings {
    let mut findings = stopped.findings;
    if stopped.committed {
        findings.push(Finding::new(
            Code::PublicationUncertain,
            "the withdrawal is recorded, but some of its files may not be removed yet",
            "repeat the command",
        ));
    }
    findings
}

fn plan(view: &View<'_>, request: &WithdrawRequest) -> Outcome<(Plan, Withdrawn)> {
    let ledger = Ledger::of(view.base);
    let Doomed { run, review } = match &request.target {
        WithdrawTarget::Review(path) => Doomed::of_review(view, &ledger, path)?,
        WithdrawTarget::Result(run) => Doomed::of_result(view, &ledger, run)?,
    };
    view.refuse_symlinks(&run.withdrawal())?;
    for folder in attachments::folders(&run) {
        view.refuse_symlinks(&folder)?;
    }
    expect_not_running(view, &run)?;

    let old_file = view.read(&run.withdrawal())?;
    let earlier = old_file.as_deref().map(|file| Withdrawal::read(&run, file));
    let record = record(&ledger, &run, request, earlier.as_ref())?;
    let new_file = match &old_file {
        Some(unchanged) if earlier.as_ref() == Some(&record) => Rc::clone(unchanged),
        _ => File::new(run.withdrawal(), record.to_markdown()),
    };

    let mut doomed: Vec<Rc<File>> = review.into_iter().collect();
    if record.purged {
        for path in [run.retained()]
            .into_iter()
            .chain(attachments::files(view, &run)?)
        {
            view.refuse_symlinks(&path)?;
            doomed.extend(view.read(&path)?);
        }
    }
    expect_held_elsewhere(view, &run, &doomed)?;

    let mut plan = step::plan_temp_cleanup(view, &run)?;
    sweep_unfinished_seal(view, &run, &mut plan)?;
    plan.change(Phase::Commit, &run.withdrawal(), old_file, Some(new_file));
    for file in &doomed {
        plan.change(Phase::Finish, &file.path, Some(Rc::clone(file)), None);
    }

    let mut remaining = Vec::new();
    if record.purged {
        remaining = others_of(&ledger, &record)?;
    }

    let withdrawn = Withdrawn {
        remaining,
        record_path: run.withdrawal(),
        run_id: run,
        record,
        removed: doomed.iter().map(|file| file.path.clone()).collect(),
    };
    Ok((plan, withdrawn))
}

/// The other results that were written for the same review, and that no review pins.
fn others_of(ledger: &Ledger, purged: &Withdrawal) -> Outcome<Vec<RunId>> {
    let written_for = |run: &RunId| {
        let result = Publication::of_result(&ledger.base.view(), run).unwrap_or_default();
        result.map(|result| result.review.to_string())
    };
    let paths = [purged.review.clone(), written_for(&purged.run)];

    let mut runs = ledger.retained_runs()?;
    runs.retain(|run| {
        *run != purged.run
            && ledger.reviews_of(run).is_ok_and(<[_]>::is_empty)
            && written_for(run).is_some_and(|path| paths.contains(&Some(path)))
    });
    Ok(runs)
}

/// The record to leave. An earlier one stands, except that a purge adds to it.
fn record(
    ledger: &Ledger,
    run: &RunId,
    request: &WithdrawRequest,
    earlier: Option<&Withdrawal>,
) -> Outcome<Withdrawal> {
    let reason = masked(request.reason.trim()).into_owned();
    let Some(earlier) = earlier else {
        let mut record = Withdrawal {
            run: run.clone(),
            reason,
            date: clock::now().strftime("%F").to_string(),
            review: None,
            purged: request.purge,
            number: None,
        };
        if let WithdrawTarget::Review(path) = &request.target {
            let last = ledger
                .withdrawals_from(path)?
                .iter()
                .filter_map(|before| before.number)
                .max();
            record.review = Some(path.to_string());
            record.number = Some(last.unwrap_or(0).saturating_add(1));
        }
        return Ok(record);
    };

    let mut record = earlier.clone();
    if request.purge && !earlier.purged {
        record.purged = true;
        if reason != earlier.reason {
            record.reason = format!("{}\nPurged: {reason}", earlier.reason);
        }
    }
    Ok(record)
}

/// The run that is withdrawn, with its review if that still stands.
struct Doomed {
    run: RunId,
    review: Option<Rc<File>>,
}

impl Doomed {
    fn of_review(view: &View<'_>, ledger: &Ledger, path: &ReviewPath) -> Outcome<Self> {
        view.refuse_symlinks(path)?;
        let Some(file) = view.read(path)? else {
            return Self::withdrawn_from(view, ledger, path);
        };

        if !publication::is_generated(&file) {
            let message = "this review is a person's, and `aas` never removes one";
            return Err(refusal(path, message, "name one that `aas list` shows"));
        }
        let Some(run) = publication::run_of(&file) else {
            let message = "this review names no run, so its withdrawal cannot be recorded";
            let help = format!(
                "`aas verify {}` says how it is damaged",
                shell_word(path.file_name())
            );
            return Err(refusal(path, message, help));
        };

        if let Some(twin) = ledger.reviews_of(&run)?.iter().find(|twin| *twin != path) {
            let twin = quote_for_message(twin.as_str());
            let message = format!("{twin} is also a review of {run}, and would be withdrawn too");
            let help = "move the copy out of the reviews first; `aas verify` says which it is";
            return Err(refusal(path, message, help));
        }

        Ok(Self {
            run,
            review: Some(file),
        })
    }

    /// The run whose review was withdrawn from `path`: one that is half purged, or else the last.
    fn withdrawn_from(view: &View<'_>, ledger: &Ledger, path: &ReviewPath) -> Outcome<Self> {
        let all = ledger.withdrawals_from(path)?;
        let unfinished = all
            .iter()
            .rfind(|withdrawal| withdrawal.is_purge_unfinished(view));

        let Some(latest) = unfinished.or(all.last()) else {
            let help = "`aas list` shows the reviews";
            let finding = Finding::new(Code::NotFound, "there is no such review", help);
            return Err(finding.at(path).into());
        };

        // Two clones may each have withdrawn a run on one day, and format 2 numbered none.
        let tied: Vec<&str> = all
            .iter()
            .filter(|other| other.order() == latest.order())
            .map(|other| other.run.as_str())
            .collect();
        if unfinished.is_none() && tied.len() > 1 {
            let message = format!(
                "{} were withdrawn from here on one day, in no known order",
                listed(tied, "and")
            );
            let help =
                "to purge one, give `aas withdraw --purge` its run's ID in place of the name";
            return Err(refusal(path, message, help));
        }
        Self::of_result(view, ledger, &latest.run)
    }

    fn of_result(view: &View<'_>, ledger: &Ledger, run: &RunId) -> Outcome<Self> {
        if !view.exists(&run.retained()) && !view.exists(&run.withdrawal()) {
            let message = format!("{run} has no retained result");
            let finding = Finding::new(Code::NotFound, message, "check the run's ID");
            return Err(finding.at(run.retained()).into());
        }

        if let Some(review) = ledger.reviews_of(run)?.first() {
            let message = format!("{run} is not superseded: this is its review");
            let name = shell_word(review.file_name());
            let help = format!("to remove both, give `aas withdraw` the review's name, {name}");
            return Err(refusal(review, message, help));
        }

        Ok(Self {
            run: run.clone(),
            review: None,
        })
    }
}

/// A run that is still running has half a publication, which `publish`, `restore` or `fail` must settle.
fn expect_not_running(view: &View<'_>, id: &RunId) -> Outcome<()> {
    match Run::read(view, id) {
        Ok(run) if run.state.status == Status::Running && !view.exists(&id.withdrawal()) => {
            let message = format!("{id} is still running here");
            let help = format!("`aas status {id}` says how to finish it");
            Err(refusal(&run.file.path, message, help))
        }
        _ => Ok(()),
    }
}

/// A killed `aas seal` leaves a temporary folder beside the result, with some of a seal in it.
fn sweep_unfinished_seal(view: &View<'_>, run: &RunId, plan: &mut Plan) -> Outcome<()> {
    let above = run.retained_folder();

    for name in view.list(&above)?.iter() {
        let folder = above.join(name);
        if !store::is_temporary(name) || view.is_symlink(&folder) {
            continue;
        }
        for name in view.list(&folder)?.iter() {
            let path = folder.join(name);
            plan.change(Phase::Prepare, &path, view.read(&path)?, None);
        }
    }
    Ok(())
}

fn refusal(
    path: impl std::fmt::Display,
    message: impl AsRef<str>,
    help: impl AsRef<str>,
) -> Findings {
    let finding = Finding::new(Code::WithdrawalRefused, message, help);
    finding.at(path).into()
}
