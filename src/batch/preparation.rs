//! All that comes before a unit's run is opened. It may clone for minutes, so it needs no lock.

use std::path::Path;

use super::leases::TeamLeases;
use super::plan::PlannedUnit;
use crate::diagnostic::finding::{Findings, Outcome};
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::declared_source::DeclaredSource;
use crate::revise::{self, SourceChoice, WantedRevision};
use crate::run::step::Step;
use crate::run::{arguments, further};
use crate::supply::{Reach, SourceSupply};

/// Plans the opening of a run, for a caller who holds the lock.
pub type Planner<'a> = Box<dyn FnOnce() -> Outcome<Step> + 'a>;

impl PlannedUnit {
    /// Whether any of its sources has to be cloned or fetched.
    pub(super) fn is_remote(&self, from: &Path) -> bool {
        let further = self.sources.iter().map(|further| &further.source);
        let mut requests = further.chain([&self.source]).flat_map(|it| it.request());
        requests.any(|request| request.url(from).is_some())
    }

    /// Freezes its sources, whose paths start at `from`, and leaves the rest to `open`.
    pub(super) fn prepare<T>(
        &self,
        base: &KnowledgeBase,
        from: &Path,
        open: impl FnOnce(Planner<'_>) -> T,
    ) -> Outcome<T> {
        if let Some(review) = &self.revise {
            return self.prepare_revision(base, from, review, open);
        }

        let request = self.source.request();
        let mut first = request.map(|it| it.resolve(base, from)).transpose()?;
        let mut opening = self.opening(base)?;
        if let Some(first) = &mut first {
            let named = self.sources.iter();
            let requests = named.filter_map(|it| Some((it.name.as_str(), it.source.request()?)));
            opening.further = further::resolve_all(base, first, requests, from)?;
        }

        Ok(open(Box::new(|| {
            opening.plan(&base.view(), &TeamLeases, first.as_ref())
        })))
    }

    fn prepare_revision<T>(
        &self,
        base: &KnowledgeBase,
        from: &Path,
        review: &str,
        open: impl FnOnce(Planner<'_>) -> T,
    ) -> Outcome<T> {
        let view = base.view();
        let earlier = arguments::publication(&view, &base.root, review)?;
        let reviewed = earlier.sources(&view, &mut Findings::default());
        let mut supply = SourceSupply::new(base, from, &[])?;
        supply.reach = Reach::WholeFirst;

        let source = &self.source;
        let target = match (&source.rev, &source.label) {
            (Some(revision), _) => WantedRevision::Rev(revision.clone()),
            (_, Some(label)) => WantedRevision::Label(label.trim().to_owned()),
            _ if reviewed.iter().any(DeclaredSource::is_git) => WantedRevision::Latest,
            _ => WantedRevision::Reviewed,
        };
        let request = SourceChoice {
            target,
            git: source.git.as_deref(),
            capture: source.capture.as_deref().map(Path::new),
            identity: source.identity.as_deref(),
            wants_text: source.text,
            supply: &supply,
            cwd: from,
        };

        revise::prepare(base, &TeamLeases, &earlier, &request, |plan| {
            open(Box::new(|| Ok(plan()?.step)))
        })
    }
}
