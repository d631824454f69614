//! Opens a run.

use jiff::civil::Date;

use super::authoring::template::Variables;
use super::leases::Leases;
use super::state::Run;
use super::step::Step;
use super::{incumbent, inspect, moved, namesakes, numbering};
use crate::check::settings::Settings;
use crate::check::types::RUN_STATE;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::store::Store;
use crate::io::view::View;
use crate::model::file::File;
use crate::model::layout::{self, ReviewPath};
use crate::model::plan::Plan;
use crate::model::run_id::{RunId, is_slug, slug_of};
use crate::model::run_state::FurtherSource;
use crate::source::request::ResolvedSource;
use crate::syntax::identity::Identity;

/// The name and the destination of a run that is about to be opened.
#[derive(Clone)]
pub struct Opening {
    system: String,
    slug: String,
    date: Date,
    review: Option<ReviewPath>,
    /// The sources that it has beside its first, from the start.
    pub further: Vec<FurtherSource>,
    /// The earlier address by which a review that it may replace names its source.
    pub moved_from: Option<Identity>,
    pub revises: Option<RunId>,
}

impl Opening {
    /// The slug defaults to the system's, the date to today, and the review to the slug's.
    pub fn new(
        system: &str,
        slug: Option<&str>,
        date: Option<Date>,
        review: Option<ReviewPath>,
    ) -> Outcome<Self> {
        if system.trim().is_empty() {
            let help = "give the name that the source itself uses";
            return Err(usage("the system's name is blank", help));
        }

        Ok(Self {
            system: system.to_owned(),
            slug: chosen_slug(system, slug)?,
            date: date.unwrap_or_else(|| jiff::ZonedDateTime::now().date()),
            review,
            further: Vec::new(),
            moved_from: None,
            revises: None,
        })
    }

    /// Takes the lock, and opens a run that a user has asked for.
    pub fn start(
        &self,
        base: &KnowledgeBase,
        leases: &dyn Leases,
        source: Option<&ResolvedSource>,
    ) -> Outcome<Step> {
        let store = Store::lock(base)?;
        let view = base.view();

        // Otherwise bad settings would first be reported once the documents are written.
        Settings::read(&view)?;
        let step = self.plan(&view, leases, source)?;

        if let Some(old) = &self.moved_from
            && let Some(destination) = &step.run.destination
        {
            moved::expect_review_of(&view, destination, old)?;
        }
        let note = namesakes::note(&view, &step.run);
        step.remarking(note).apply(&store, base, leases)
    }

    /// The one write of the run state. With a source it also freezes and inspects, so a refusal
    /// leaves no run behind.
    pub fn plan(
        &self,
        view: &View<'_>,
        leases: &dyn Leases,
        source: Option<&ResolvedSource>,
    ) -> Outcome<Step> {
        let id = numbering::next_id(view.base, leases, self.date, &self.slug)?;
        let review = match &self.review {
            Some(review) => review.clone(),
            None => id.default_review(),
        };
        let blank = blank_run(&id, &self.system)?;

        let mut run = blank.state.clone();
        let mut remarks = Findings::default();
        match source {
            None => incumbent::check_path(view, &review)?,
            Some(resolved) => {
                run.source = Some(resolved.source.clone());
                run.further = self.further.clone();
                run.revises = self.revises.clone();
                run.moved_from = self.moved_from.clone();

                let expected =
                    inspect::answer_for_run(view, leases, &review, &run, &resolved.source)?;
                run.expected = Some(expected);
                remarks = resolved.notes.clone();
            }
        }
        remarks.add(leases.unmerged_work(view.base, &review));
        run.destination = Some(review);

        let plan = Plan::writing(None, blank.rewritten(&run)?);
        Ok(Step { plan, run, remarks })
    }
}

/// The template's run state, which has neither a source nor a destination.
pub fn blank_run(id: &RunId, system: &str) -> Outcome<Run> {
    let template = RUN_STATE.template.as_deref().unwrap_or_default();
    let text = Variables::new(id, system, None).fill(template);
    Run::parse(id, File::new(id.file(layout::STATE), text))
}

fn chosen_slug(system: &str, given: Option<&str>) -> Outcome<String> {
    match given {
        Some(slug) if is_slug(slug) => Ok(slug.to_owned()),
        Some(slug) => {
            let message = format!("{} is not a slug", quote_for_message(slug));
            let help = "use lower-case letters and digits, joined by single hyphens";
            Err(usage(&message, help))
        }
        None => slug_of(system).ok_or_else(|| {
            let message = format!("no slug can be made from {}", quote_for_message(system));
            usage(&message, "give one with `--slug`")
        }),
    }
}

fn usage(message: &str, help: &str) -> Findings {
    Finding::new(Code::Usage, message, help).into()
}
