//! Looks for one source of a publication: given, fetched, sealed, or on this machine.

use std::path::Path;

use super::options::{Reach, SourceSupply};
use super::upstream;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::diagnostic::wording::{quote_for_message, shell_word};
use crate::io::view::View;
use crate::model::declared_source::DeclaredSource;
use crate::model::layout::{RUNS, SOURCES};
use crate::model::path::BasePath;
use crate::model::run_state::SourceRecord;
use crate::source::frozen::FrozenSource;
use crate::source::{declared, open};
use crate::syntax::revision::is_commit_id;

/// The search for one source.
pub struct Search<'a> {
    pub supply: &'a SourceSupply,
    pub view: &'a View<'a>,
    pub source: &'a DeclaredSource,
    /// All the sources of its publication.
    pub siblings: &'a [DeclaredSource],
    pub recorded: Option<SourceRecord>,
    pub sealed: Option<&'a FrozenSource>,
    pub is_required: bool,
    /// No review at `--since` named this source and revision.
    pub is_new: bool,
    /// Why the last place that ought to have had it did not.
    pub reason: Option<String>,
    pub findings: Findings,
}

impl Search<'_> {
    /// `None` if it is out of reach. What there is to say goes into `self.findings`.
    pub fn find(&mut self) -> Option<FrozenSource> {
        if let Some(given) = self.given() {
            return self.findings.ok_or_record(given);
        }
        if self.supply.fetch
            && let Some(fetched) = self.fetched()
        {
            return Some(fetched);
        }
        let unconfirmed = self.reason.clone();

        // Anyone can seal a commit of their own making, so where upstream is to be asked about a
        // new one, a seal does not satisfy the demand for its source.
        let needs_more_than_seal =
            self.supply.fetch && self.is_new && self.is_required && self.source.is_git();

        let prefers_seal = self.supply.reach == Reach::SealFirst && !needs_more_than_seal;

        // A pull request can force a clone or a binding in, and that is worth no more than a seal.
        let is_planted = needs_more_than_seal && self.is_local_state_tracked();

        let local = if is_planted || (prefers_seal && self.sealed.is_some()) {
            None
        } else {
            self.on_this_machine()
        };

        if local.is_none() && (self.sealed.is_none() || needs_more_than_seal) {
            self.report_absence();
        } else if self.source.is_git()
            && let Some(reason) = unconfirmed
        {
            let message = format!("{} could not be fetched: {reason}", self.identity());
            let help = "its quotes were proved from a copy, which cannot show that the commit is \
                upstream's";
            self.report(Code::CommitUnconfirmed, message, help);
        }
        local.or_else(|| self.sealed.cloned())
    }

    /// The seal's text, if `found` is only what another version of the extractor makes of its original.
    pub fn or_frozen_text(&mut self, found: FrozenSource) -> FrozenSource {
        let (Some(difference), Some(sealed)) = (found.other_text(), self.sealed) else {
            return found;
        };

        let message = format!("the seal's text was used: {difference}");
        let help = "the original has the published digest, but cannot vouch for that text";
        let note = Finding::new(Code::ExtractorDiffers, message, help);
        self.findings.push(note.with_severity(Severity::Note));
        sealed.clone()
    }

    /// What `--source` names for it. `None` if that names nothing, or only its namesakes.
    fn given(&mut self) -> Option<Outcome<FrozenSource>> {
        const HELP: &str = "give `--source` a true copy of the source that was reviewed";

        let mut refusal = None;
        for path in self.supply.given.paths_of(&self.source.identity) {
            match self.open_at(path) {
                Ok(source) => return Some(Ok(source)),
                Err(_) if self.is_of_namesake(path) => {}
                Err(findings) => refusal = Some(findings),
            }
        }

        let with_help = |finding| Finding {
            help: HELP.to_owned(),
            ..finding
        };
        refusal.map(|findings| Err(findings.map(with_help)))
    }

    /// Whether `path` holds another of the publication's sources that has the same identity.
    fn is_of_namesake(&self, path: &Path) -> bool {
        self.siblings.iter().any(|sibling| {
            sibling.name != self.source.name
                && sibling.identity == self.source.identity
                && declared::open_at(sibling, path).is_ok()
        })
    }

    fn open_at(&mut self, path: &Path) -> Outcome<FrozenSource> {
        let opened = declared::open_at(self.source, path)?;

        if self.source.capture().is_some_and(|it| it.sha256.is_none()) {
            let message = format!(
                "{} was taken on trust, because the publication gives no digest of {}",
                quote_for_message(path.to_string_lossy()),
                self.identity()
            );
            let help = "its quotes hold only if this is the file that was analysed";
            self.report(Code::CaptureOnTrust, message, help);
        }
        Ok(opened)
    }

    /// The commit as upstream has it.
    fn fetched(&mut self) -> Option<FrozenSource> {
        let source = self.source;
        let Some(url) = upstream::url_of(source) else {
            self.report_commit_in_name_only();
            self.reason = Some("only a commit of an `https://` identity is fetched".to_owned());
            return None;
        };

        // A commit never changes, so an old one that upstream has served before needs no network.
        if !self.is_new
            && let Some(cached) = self.in_cache()
        {
            self.supply.upstreams.keep(self.view.base, url, source);
            return Some(cached);
        }

        self.ask_upstream(url).unwrap_or_else(|failure| {
            self.reason = Some(failure.worst_message().to_owned());
            None
        })
    }

    /// Fails if upstream cannot be reached, and gives `None` if it lacks the commit.
    fn ask_upstream(&mut self, url: &str) -> Outcome<Option<FrozenSource>> {
        let source = self.source;
        let revision = &source.revision;
        let clone = self.supply.upstreams.fetch(self.view.base, url, source)?;

        let Some(commit) = clone.commit(revision)? else {
            self.report_not_upstream();
            return Ok(None);
        };

        if self.is_new && !upstream::is_on_branch_or_tag(&clone, revision)? {
            let identity = self.identity();
            let message = format!("no branch or tag of {identity} holds the commit `{revision}`");
            let help = "a forge also serves the commits of forks, which anybody can make; if this is a fork's, \
                        analyse it under the fork's address";
            let mut finding = Finding::new(Code::CommitOffBranch, message, help);
            if self.is_required {
                finding.severity = Severity::Error;
            }
            self.findings.push(finding);
        }
        Ok(Some(FrozenSource::of_commit(
            commit,
            &source.identity,
            revision,
        )))
    }

    fn report_not_upstream(&mut self) {
        let (severity, help) = if self.is_new {
            (
                Severity::Error,
                "push the commit, or analyse one that upstream has",
            )
        } else if self.sealed.is_some() {
            (
                Severity::Note,
                "the seal still proves what the review cites",
            )
        } else {
            (
                Severity::Warning,
                "keep its evidence: run `aas seal` where a copy survives",
            )
        };

        let message = format!(
            "{} was fetched, and lacks the reviewed commit `{}`",
            self.identity(),
            self.source.revision
        );
        let finding = Finding::new(Code::CommitNotUpstream, message, help);
        self.findings.push(finding.with_severity(severity));
    }

    /// A capture that is labelled with a commit ID reads as a commit, even where nothing shows its
    /// identity to be a repository's.
    fn report_commit_in_name_only(&mut self) {
        let revision = &self.source.revision;
        if self.is_new && !self.source.is_git() && is_commit_id(revision) {
            let message = format!(
                "`{revision}` reads as a commit of {}, but is only the label of a capture",
                self.identity()
            );
            let help = "upstream cannot confirm a capture; analyse the commit itself with `aas start --git`";
            self.report(Code::CommitOffBranch, message, help);
        }
    }

    /// Where its local run has it, where it has been bound, or in the cache.
    fn on_this_machine(&mut self) -> Option<FrozenSource> {
        if self.supply.reach == Reach::SealedOrGiven {
            return None;
        }

        // A run whose source is out of reach gets its own finding, so that is no reason to give.
        if let Some(record) = &self.recorded
            && record.declared(self.source.name.as_deref()) == *self.source
            && let Ok(source) = open::recorded(self.view.base, record)
        {
            return Some(source);
        }

        if let Some(path) = self.supply.bound.get(&self.source.identity) {
            match self.open_at(path) {
                Ok(source) => return Some(source),
                Err(failure) => {
                    let reason = failure.worst_message().to_owned();
                    self.reason.get_or_insert(reason);
                }
            }
        }
        self.in_cache()
    }

    /// Whether Git tracks any of the files that say where sources are on this machine.
    fn is_local_state_tracked(&self) -> bool {
        let base = self.view.base;
        let Ok(Some(repository)) = base.repository() else {
            return false;
        };

        let is_tracked =
            |folder: &BasePath| repository.tracks(&base.tracked_as(folder)).unwrap_or(true);
        [SOURCES, RUNS].into_iter().any(is_tracked)
    }

    fn in_cache(&self) -> Option<FrozenSource> {
        let clone = self.supply.cached(self.view.base, self.source)?;
        declared::open_at(self.source, &clone).ok()
    }

    /// Absence is worth a word only if something went wrong, or the source is required. A new capture
    /// never is in CI, and would otherwise pass as quietly as a source that was checked.
    fn report_absence(&mut self) {
        let is_missed = self.is_required || (self.is_new && !self.source.is_git());
        let reason = match &self.reason {
            Some(reason) => reason.as_str(),
            None if !is_missed || self.findings.reach(Severity::Error) => return,
            None => "it was not supplied",
        };

        let identity = self.identity();
        let message = match self.sealed {
            None => format!("the quotes from {identity} were skipped: {reason}"),
            Some(_) => format!("a seal cannot vouch for a new commit of {identity}, and {reason}"),
        };
        let argument = shell_word(self.source.identity.as_str());
        let help = format!("supply it with `--source {argument}=PATH`");

        let mut finding = Finding::new(Code::SourceSkipped, message, help);
        if self.is_required {
            finding.severity = Severity::Error;
        }
        self.findings.push(finding);
    }

    fn report(&mut self, code: Code, message: String, help: &str) {
        self.findings.push(Finding::new(code, message, help));
    }

    fn identity(&self) -> String {
        quote_for_message(self.source.identity.as_str())
    }
}
