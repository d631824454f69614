//! Where a command may look for sources, and which of them it cannot do without.

use std::path::{Path, PathBuf};

use super::given::Given;
use super::upstream::{self, Upstreams};
use crate::diagnostic::finding::{Findings, Outcome};
use crate::diagnostic::wording::shell_word;
use crate::io::git::Repository;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::view::View;
use crate::model::declared_source::DeclaredSource;
use crate::model::layout::{SOURCES, STATE};
use crate::model::run_id::RunId;
use crate::model::run_state::SourceRecord;
use crate::run::state::Run;
use crate::seal::unpack;
use crate::source::bindings::Bindings;
use crate::source::{cache, open};

/// The places where one command looks. What it was given comes first, then what it may fetch, and
/// then whatever lies within its `reach`.
#[derive(Default)]
pub struct SourceSupply {
    pub(super) given: Given,
    pub(super) bound: Bindings,
    pub(super) upstreams: Upstreams,
    /// Most clones have no cache, and then no review needs to look in it.
    has_cache: bool,
    pub fetch: bool,
    /// Local runs are not asked where their sources are.
    pub ignore_runs: bool,
    pub required: Required,
    pub reach: Reach,
}

/// Where to look for a source that the command was neither given nor told to fetch.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub enum Reach {
    /// The seal, then this machine. That proves what every clone will prove.
    #[default]
    SealFirst,
    /// This machine, then the seal, for reading beyond what is cited.
    WholeFirst,
    /// The seal alone, so that nothing private to this machine gets into a site.
    SealedOrGiven,
}

/// The sources whose absence is an error.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub enum Required {
    #[default]
    None,
    /// The Git sources of the reviews that are new since `--since`.
    Changed,
    All,
}

impl SourceSupply {
    /// `given` holds `IDENTITY=PATH` arguments, whose paths start at `cwd`.
    pub fn new(base: &KnowledgeBase, cwd: &Path, given: &[String]) -> Outcome<Self> {
        Ok(Self {
            bound: Bindings::read(base)?,
            given: Given::parse(cwd, given)?,
            has_cache: base.home()?.root.join(SOURCES).exists(),
            ..Self::default()
        })
    }

    /// Whether the command was given a source, or told to fetch.
    pub fn is_given(&self) -> bool {
        self.fetch || !self.given.is_empty()
    }

    /// Notes on each `--source` that no publication so far has had a use for.
    pub fn unused(&self) -> Findings {
        self.given.unused()
    }

    /// The repository whose `HEAD` is the latest that is known of a Git source of `run`.
    pub fn latest(
        &self,
        view: &View<'_>,
        run: &RunId,
        source: &DeclaredSource,
    ) -> Outcome<Option<Repository>> {
        self.given.record_wanted(std::slice::from_ref(source));

        let given = self.given.paths_of(&source.identity);
        if let Some(path) = given.into_iter().find(|path| path.is_dir()) {
            return open::repository(&source.identity, path).map(Some);
        }

        let recorded = self.recorded(view, run, source);
        let is_capture = recorded.as_ref().is_some_and(|it| it.file_name().is_some());
        if self.fetch
            && !is_capture
            && let Some(url) = upstream::url_of(source)
        {
            return self.upstreams.fetch(view.base, url, source).map(Some);
        }

        let known = [
            recorded.map(|record| record.path),
            self.bound.get(&source.identity).map(Path::to_owned),
            self.cached(view.base, source),
        ];
        let mut folders = known
            .into_iter()
            .flatten()
            .filter(|path| path.is_dir() && !unpack::is_checkout(path));
        Ok(folders.find_map(|path| Repository::open(&path).ok()))
    }

    /// What the local run that published a source has recorded of it.
    pub(super) fn recorded(
        &self,
        view: &View<'_>,
        run: &RunId,
        source: &DeclaredSource,
    ) -> Option<SourceRecord> {
        if self.ignore_runs || !view.exists(&run.file(STATE)) {
            return None;
        }

        let state = Run::read(view, run).ok()?.state;
        let (_, record) = state.sources().find(|(name, record)| {
            *name == source.name.as_deref()
                && record.identity == source.identity
                && record.revision == source.revision
        })?;
        Some(record.clone())
    }

    /// The clone of a Git source in the cache, if there is one.
    pub(super) fn cached(&self, base: &KnowledgeBase, source: &DeclaredSource) -> Option<PathBuf> {
        if !self.has_cache || !source.is_git() {
            return None;
        }

        let clone = cache::location(base, source.identity.as_str()).ok()?;
        let is_usable = clone.exists() && cache::refuse_tracked(base, &clone).is_ok();
        is_usable.then_some(clone)
    }
}

/// The repair for a source that is not at hand.
pub fn how_to_supply(source: &DeclaredSource) -> String {
    let argument = shell_word(source.identity.as_str());
    let or_fetch = if source.is_git() {
        ", or with `--fetch`"
    } else {
        ""
    };
    format!("supply it with `--source {argument}=PATH`{or_fetch}")
}
