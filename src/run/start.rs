//! Opens a run.

use jiff::civil::Date;

use super::authoring::template::Variables;
use super::leases::Leases;
use super::state::Run;
use super::step::Step;
use super::{incumbent, inspect};
use crate::check::types::RUN_STATE;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::store::Store;
use crate::io::view::View;
use crate::model::file::File;
use crate::model::layout::{self, RETAINED, RUNS, ReviewPath};
use crate::model::plan::Plan;
use crate::model::run_id::{RunId, is_slug, slug_of};
use crate::model::run_state::RunState;
use crate::source::request::ResolvedSource;

/// The name and the destination of a run that is about to be opened.
#[derive(Clone)]
pub struct Opening {
    system: String,
    slug: String,
    date: Date,
    review: Option<ReviewPath>,
}

impl Opening {
    pub fn new(
        system: &str,
        slug: Option<&str>,
        date: Option<Date>,
        review: Option<ReviewPath>,
    ) -> Outcome<Self> {
        let usage = |message: String, help: &str| Finding::new(Code::Usage, message, help);
        if system.trim().is_empty() {
            return Err(usage(
                "the system's name is blank".to_owned(),
                "give the name that the source itself uses",
            )
            .into());
        }
        let slug = slug.map(str::to_owned).or_else(|| slug_of(system));
        let slug = slug.ok_or_else(|| {
            usage(
                format!("no slug can be made from {}", quote_for_message(system)),
                "give one with `--slug`",
            )
        })?;
        if !is_slug(&slug) {
            return Err(usage(
                format!("{} is not a slug", quote_for_message(&slug)),
                "use lower-case letters and digits, joined by single hyphens",
            )
            .into());
        }
        Ok(Self {
            system: system.to_owned(),
            slug,
            date: date.unwrap_or_else(|| jiff::ZonedDateTime::now().date()),
            review,
        })
    }

    pub fn start(
        &self,
        base: &KnowledgeBase,
        leases: &dyn Leases,
        source: Option<&ResolvedSource>,
    ) -> Outcome<Step> {
        let store = Store::lock(base)?;
        self.plan(&base.view(), leases, source)?
            .apply(&store, base, leases)
    }

    /// With a source, the one write also freezes and inspects, so a refusal leaves nothing behind.
    pub fn plan(
        &self,
        view: &View<'_>,
        leases: &dyn Leases,
        source: Option<&ResolvedSource>,
    ) -> Outcome<Step> {
        let id = self.next_id(view.base)?;
        let review = self.review.clone().unwrap_or_else(|| id.default_review());
        let expected = match source {
            Some(resolved) => Some(inspect::answer(
                view,
                leases,
                &review,
                &resolved.source.identity,
                None,
            )?),
            None => incumbent::check_path(view, &review).map(|()| None)?,
        };
        let template = Variables::new(&id, &self.system, None)
            .fill(RUN_STATE.template.as_deref().unwrap_or_default());
        let blank = Run::parse(&id, File::new(id.file(layout::STATE), template))?;
        let (destination, frozen) = (Some(review), source.map(|resolved| resolved.source.clone()));
        let run = RunState {
            source: frozen,
            destination,
            expected,
            ..blank.state.clone()
        };
        let remarks = source
            .map(|resolved| resolved.notes.clone())
            .unwrap_or_default();
        Ok(Step {
            plan: Plan::writing(None, blank.rewritten(&run)?),
            run,
            remarks,
        })
    }

    /// One past the highest number that any worktree has used for this slug on this day.
    fn next_id(&self, base: &KnowledgeBase) -> Outcome<RunId> {
        let (date, mut highest) = (self.date.to_string(), 0);
        for sibling in base
            .siblings()?
            .iter()
            .chain(&base.closed_siblings()?)
            .chain([base])
        {
            let view = sibling.view();
            let (runs, retained) = (view.list(RUNS)?, view.list(RETAINED)?);
            let ids = runs
                .iter()
                .chain(retained.iter())
                .filter_map(|name| RunId::parse(name));
            highest = ids
                .filter(|id| id.date() == date && id.slug() == self.slug)
                .map(|id| id.number())
                .fold(highest, u8::max);
        }
        let message = format!(
            "`{}` has reached the limit of {} runs on {date}",
            self.slug,
            RunId::LAST_NUMBER
        );
        RunId::new(self.date, &self.slug, highest + 1).ok_or_else(|| {
            Finding::new(Code::LimitExceeded, message, "use another `--slug`").into()
        })
    }
}
