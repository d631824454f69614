//! Looks for each source of a publication in turn: given, fetched, sealed, or on this machine.

use std::path::Path;

use super::options::{Reach, Required, SourceSupply};
use super::published::Published;
use super::upstream;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::diagnostic::wording::{quote_for_message, shell_word};
use crate::io::view::View;
use crate::kb::baseline::Baseline;
use crate::model::declared_source::DeclaredSource;
use crate::model::run_state::SourceRecord;
use crate::source::frozen::FrozenSource;
use crate::source::seal::read::Seal;
use crate::source::tree::SourceTree;
use crate::source::{declared, open};
use crate::syntax::revision::is_commit_id;

/// The sources of one publication.
#[derive(Default)]
pub struct Supplied {
    pub tree: SourceTree,
    /// What the publication says of them, in the order of the tree.
    pub declared: Vec<DeclaredSource>,
    /// Its seal, even where another copy of a source has outranked it.
    pub seal: Option<Seal>,
}

impl SourceSupply {
    /// All the sources of a publication. One that is out of reach stands in the tree as such, and
    /// what there is to say of that, or of the seal, goes into `findings`.
    pub fn tree(
        &self,
        view: &View<'_>,
        published: Published<'_>,
        findings: &mut Findings,
    ) -> SourceTree {
        self.supply(view, published, None, findings).tree
    }

    /// Like [`Self::tree`], with the stricter rules for what is new since `baseline`.
    pub fn supply(
        &self,
        view: &View<'_>,
        published: Published<'_>,
        baseline: Option<&Baseline>,
        findings: &mut Findings,
    ) -> Supplied {
        let run = published.run();
        let sources = published.sources(view, findings);
        let seal = published.seal(view, &sources, findings);

        // Only a review that is new can bring a commit that is.
        let baseline = baseline.filter(|baseline| baseline.is_new_review(run));
        let tree = declared::tree_of(&sources, |_, source| {
            let recorded = self.recorded(view, run, source);
            let refined = refined(source, recorded.as_ref());
            let is_required = match self.required {
                Required::None => false,
                Required::Changed => baseline.is_some() && refined.is_git(),
                Required::All => true,
            };

            let mut search = Search {
                supply: self,
                view,
                source: &refined,
                siblings: &sources,
                recorded,
                sealed: seal
                    .as_ref()
                    .and_then(|seal| seal.source(source.name.as_deref())),
                is_required,
                is_new: baseline.is_some_and(|it| it.is_new_commit(source)),
                reason: None,
                findings: Findings::default(),
            };
            let found = search.find();

            findings.add(search.findings.map(|finding| published.at_source(finding)));
            found.unwrap_or_else(|| declared::unopened(&refined))
        });

        Supplied {
            tree,
            declared: sources,
            seal,
        }
    }
}

/// Where a publication does not name a capture's file, its local run knows more of the source.
fn refined(source: &DeclaredSource, recorded: Option<&SourceRecord>) -> DeclaredSource {
    let is_complete = source.capture().is_some_and(|it| it.file.is_some());
    match recorded {
        Some(record) if !is_complete => record.declared(source.name.as_deref()),
        _ => source.clone(),
    }
}

/// The search for one source.
struct Search<'a> {
    supply: &'a SourceSupply,
    view: &'a View<'a>,
    source: &'a DeclaredSource,
    /// All the sources of its publication.
    siblings: &'a [DeclaredSource],
    recorded: Option<SourceRecord>,
    sealed: Option<&'a FrozenSource>,
    is_required: bool,
    /// No review at `--since` named this source and revision.
    is_new: bool,
    /// Why the last place that ought to have had it did not.
    reason: Option<String>,
    findings: Findings,
}

impl Search<'_> {
    fn find(&mut self) -> Option<FrozenSource> {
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
        let local = if prefers_seal && self.sealed.is_some() {
            None
        } else {
            self.on_this_machine()
        };

        if local.is_none() && (self.sealed.is_none() || needs_more_than_seal) {
            self.report_absence();
        } else if let Some(reason) = unconfirmed.filter(|_| self.source.is_git()) {
            let message = format!("{} could not be fetched: {reason}", self.identity());
            let help = "its quotes were proved from a copy, which cannot show that the commit is \
                upstream's";
            self.report(Code::CommitUnconfirmed, message, help);
        }
        local.or_else(|| self.sealed.cloned())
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
            self.refuse_commit_in_name_only();
            self.reason = Some("only a commit of an `https://` identity is fetched".to_owned());
            return None;
        };

        // A commit never changes, so an old one that upstream has served before needs no network.
        if !self.is_new
            && let Some(cached) = self.in_cache()
        {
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
            let help = "a forge also serves the commits of forks, so see whose this one is";
            self.report(Code::CommitOffBranch, message, help);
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

    /// A capture that is labelled with a commit ID reads as a commit, and upstream is never asked.
    fn refuse_commit_in_name_only(&mut self) {
        let revision = &self.source.revision;
        if self.is_new && !self.source.is_git() && is_commit_id(revision) {
            let message = format!(
                "`{revision}` reads as a commit of {}, but is only the label of a capture",
                self.identity()
            );
            let help = "upstream cannot confirm a capture; analyse the commit itself with `--git`";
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

    fn in_cache(&self) -> Option<FrozenSource> {
        let clone = self.supply.cached(self.view.base, self.source)?;
        declared::open_at(self.source, &clone).ok()
    }

    /// Absence is worth a word only if the source is required, or something went wrong.
    fn report_absence(&mut self) {
        let reason = match &self.reason {
            Some(reason) => reason.as_str(),
            None if !self.is_required || self.findings.reach(Severity::Error) => return,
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
