//! The sources of a revision: as they were reviewed, and as the new run freezes them.

use std::path::Path;

use super::refreeze;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::diagnostic::wording::{quote_for_message, shell_word};
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::declared_source::DeclaredSource;
use crate::model::run_state::{SourceKind, SourceRecord};
use crate::publication::Publication;
use crate::source::cache;
use crate::source::capture_request::CaptureRequest;
use crate::source::declared;
use crate::source::frozen::FrozenSource;
use crate::source::git_request::GitRequest;
use crate::source::open;
use crate::source::request::SourceRequest;
use crate::source::tree::SourceTree;
use crate::supply::{SourceSupply, Supplied, how_to_supply};
use crate::syntax::identity::Identity;

/// What `aas revise` was told about sources.
pub struct SourceChoice<'a> {
    pub target: WantedRevision,
    /// Where the first source is, if it is a repository.
    pub git: Option<&'a str>,
    /// Where it is, if it is a capture.
    pub capture: Option<&'a Path>,
    /// What the caller takes its identity to be.
    pub identity: Option<&'a str>,
    pub wants_text: bool,
    pub supply: &'a SourceSupply,
    /// Where relative paths start.
    pub cwd: &'a Path,
}

/// The revision that the new run is to be about.
#[derive(Clone, PartialEq)]
pub enum WantedRevision {
    Reviewed,
    /// The `HEAD` of each repository.
    Latest,
    /// A revision of the first source.
    Rev(String),
    /// A version of the first source, which is a capture.
    Label(String),
}

/// All the sources, in the publication's order.
#[derive(Default)]
pub struct Sources {
    pub reviewed: SourceTree,
    pub frozen: SourceTree,
    pub records: Vec<(Option<String>, SourceRecord)>,
    pub notes: Findings,
}

/// This may clone, fetch, extract or unpack into the cache, so it runs before the lock is taken.
pub fn resolve(
    base: &KnowledgeBase,
    earlier: &Publication,
    request: &SourceChoice<'_>,
) -> Outcome<Sources> {
    request.expect_identity(&earlier.identity)?;

    let view = base.view();

    let mut unsound = Findings::default();
    let listed = earlier.sources(&view, &mut unsound);
    unsound.into_result()?;
    request.expect_kind_of(&listed)?;

    let mut obstacles = Findings::default();
    let supplied = request.supply.supply(&view, earlier, None, &mut obstacles);
    let notes = request.supply.unused();
    obstacles.add(notes.clone());

    let mut resolver = SourceResolver {
        base,
        earlier,
        request,
        supplied: &supplied,
        obstacles,
        sources: Sources {
            notes,
            ..Sources::default()
        },
    };
    for position in 0..supplied.declared.len() {
        resolver.add(position)?;
    }
    Ok(resolver.sources)
}

impl SourceChoice<'_> {
    fn expect_identity(&self, reviewed: &Identity) -> Outcome<()> {
        let given = self.identity.map(Identity::new);
        if given.is_none_or(|given| given == *reviewed) {
            return Ok(());
        }

        let reviewed = quote_for_message(reviewed.as_str());
        let message = format!("the review is of {reviewed}, and a revision keeps its source");
        let help = "leave `--identity` out, or analyse the other source with `aas start`";
        Err(Finding::new(Code::Usage, message, help).into())
    }

    fn expect_kind_of(&self, sources: &[DeclaredSource]) -> Outcome<()> {
        let is_git = sources.first().is_some_and(DeclaredSource::is_git);
        let names_git = self.git.is_some() || matches!(self.target, WantedRevision::Rev(_));
        let lacks_history =
            self.target == WantedRevision::Latest && !sources.iter().any(DeclaredSource::is_git);

        let (message, help) = if is_git && self.capture.is_some() {
            (
                "the review's source is a repository, not a capture",
                "say where it is with `--git`",
            )
        } else if !is_git && (names_git || lacks_history) {
            (
                "the review's source is a capture, which has no commits",
                "give its next version with `--capture FILE --label VERSION`",
            )
        } else {
            return Ok(());
        };
        Err(Finding::new(Code::Usage, message, help).into())
    }
}

struct SourceResolver<'a> {
    base: &'a KnowledgeBase,
    earlier: &'a Publication,
    request: &'a SourceChoice<'a>,
    supplied: &'a Supplied,
    /// Why some source was not supplied. That matters only if nothing stands in for it.
    obstacles: Findings,
    sources: Sources,
}

impl SourceResolver<'_> {
    fn add(&mut self, position: usize) -> Outcome<()> {
        let source = &self.supplied.declared[position];
        let later = self.later(position)?;
        let reviewed = self.reviewed(position, later.as_ref())?;

        let record = match later {
            Some(record) => record,
            None => self.stay(position, &reviewed)?,
        };
        if record.kind == SourceKind::Git && cache::holds(&record.path) {
            cache::keep(self.base, &record.path, &record.revision)?;
        }
        let frozen = open::recorded(self.base, &record)?;

        let sources = &mut self.sources;
        if let Some(name) = &source.name {
            sources.reviewed.add(name, reviewed);
            sources.frozen.add(name, frozen);
        } else {
            sources.reviewed = reviewed.into();
            sources.frozen = frozen.into();
        }
        sources.records.push((source.name.clone(), record));
        Ok(())
    }

    /// What the request makes of a source. `None` if it does not speak of it.
    fn later(&mut self, position: usize) -> Outcome<Option<SourceRecord>> {
        let source = &self.supplied.declared[position];
        let request = if source.is_git() {
            self.git_request(position)?
        } else {
            self.capture_request(position)
        };
        let Some(request) = request else {
            return Ok(None);
        };

        let resolved = request.resolve(self.base, self.request.cwd)?;
        self.sources.notes.add(resolved.notes);
        Ok(Some(resolved.source))
    }

    fn capture_request(&self, position: usize) -> Option<SourceRequest> {
        let source = &self.supplied.declared[position];
        let file = self.request.capture.filter(|_| position == 0)?;
        let WantedRevision::Label(label) = &self.request.target else {
            return None;
        };

        let was_extracted = source.capture().is_some_and(|it| it.original.is_some());
        let request = CaptureRequest {
            file: file.to_owned(),
            label: label.clone(),
            identity: source.identity.to_string(),
            wants_text: self.request.wants_text || was_extracted,
        };
        (*label != source.revision).then_some(SourceRequest::Capture(request))
    }

    fn git_request(&mut self, position: usize) -> Outcome<Option<SourceRequest>> {
        let source = &self.supplied.declared[position];
        let given = self.request.git.filter(|_| position == 0);
        let wanted = self.wanted_revision(position)?;
        if wanted.is_none() && given.is_none() {
            return Ok(None);
        }

        let location = match given {
            Some(location) => Some(location.to_owned()),
            None => self.location_of(source, wanted.as_deref())?,
        };
        let Some(location) = location else {
            return self.without_history(position).map(|()| None);
        };

        Ok(Some(SourceRequest::Git(GitRequest {
            location,
            revision: Some(wanted.unwrap_or_else(|| source.revision.clone())),
            identity: Some(source.identity.to_string()),
        })))
    }

    /// The revision to which a Git source moves. `None` if it stays.
    fn wanted_revision(&self, position: usize) -> Outcome<Option<String>> {
        let source = &self.supplied.declared[position];

        // A submodule goes where the source round it pins it.
        if let Some(name) = &source.name
            && let Some(outer) = self.sources.frozen.locate(name)
            && let Some(pinned) = outer.source.submodule_commit(outer.path)?
        {
            return Ok(Some(pinned).filter(|pinned| *pinned != source.revision));
        }

        // A second commit of one repository is there to be compared with the first.
        let mut before = self.supplied.declared[..position].iter();
        let is_second = before.any(|earlier| earlier.identity == source.identity);

        Ok(match &self.request.target {
            WantedRevision::Latest if !is_second => Some("HEAD".to_owned()),
            WantedRevision::Rev(revision) if position == 0 => Some(revision.clone()),
            _ => None,
        })
    }

    /// What `--git` would be given for the repository that knows the most of a source.
    fn location_of(
        &self,
        source: &DeclaredSource,
        wanted: Option<&str>,
    ) -> Outcome<Option<String>> {
        let supply = self.request.supply;
        let Some(repository) = supply.latest(&self.base.view(), &self.earlier.run, source)? else {
            return Ok(None);
        };

        // A revision that no branch or tag has brought must be asked for by name.
        if supply.fetch
            && cache::holds(&repository.path)
            && repository.resolve(wanted.unwrap_or("HEAD"))?.is_none()
        {
            return Ok(repository.origin());
        }
        Ok(Some(repository.path.to_string_lossy().into_owned()))
    }

    /// A source cannot move, since no repository of it is at hand. Only a further one may then stay.
    fn without_history(&mut self, position: usize) -> Outcome<()> {
        let source = &self.supplied.declared[position];
        let identity = quote_for_message(source.identity.as_str());
        let message = format!("no later revision of {identity} is at hand");
        let finding = Finding::new(Code::SourceUnreachable, message, how_to_supply(source));

        let mut before = self.supplied.declared[..position].iter();
        if !before.any(DeclaredSource::is_git) {
            return Err(finding.into());
        }
        self.sources
            .notes
            .push(finding.with_severity(Severity::Warning));
        Ok(())
    }

    /// The source as it was reviewed. A whole copy is better than the seal.
    fn reviewed(&self, position: usize, later: Option<&SourceRecord>) -> Outcome<FrozenSource> {
        let source = &self.supplied.declared[position];

        if source.is_git()
            && let Some(later) = later
            && let Ok(reviewed) = declared::open_at(source, &later.path)
        {
            return Ok(reviewed);
        }
        if position == 0
            && later.is_none()
            && let Some(file) = self.request.capture
        {
            return declared::open_at(source, &self.request.cwd.join(file));
        }

        let supplied = &self.supplied.tree.sources()[position];
        if supplied.is_at_hand() {
            return Ok(supplied.clone());
        }

        // What `--source` names may rightly lack the old revision, once the source moves on.
        if later.is_some()
            && let Some(seal) = &self.supplied.seal
            && let Some(sealed) = seal.source(source.name.as_deref())
        {
            return Ok(sealed.clone());
        }
        Err(self.not_at_hand(source))
    }

    fn not_at_hand(&self, source: &DeclaredSource) -> Findings {
        if self.obstacles.reach(Severity::Error) {
            return self.obstacles.clone();
        }

        let message = format!(
            "{} is not at hand as it was reviewed, at {}",
            quote_for_message(source.identity.as_str()),
            quote_for_message(&source.revision)
        );
        let help = format!(
            "{}; if it is lost, only a fresh analysis can replace the review",
            how_to_supply(source)
        );

        let mut findings = self.obstacles.clone();
        findings.push(Finding::new(Code::SourceUnreachable, message, help));
        findings
    }

    /// The record of a source that stays at the reviewed revision.
    fn stay(&mut self, position: usize, reviewed: &FrozenSource) -> Outcome<SourceRecord> {
        let source = &self.supplied.declared[position];

        if source.is_git() && reviewed.is_sealed() {
            let identity = quote_for_message(source.identity.as_str());
            let message = format!("{identity} comes from the seal, which has only the cited files");
            let help = format!(
                "to cite other files, revise it again with `--source {}=PATH`",
                shell_word(source.identity.as_str())
            );
            self.sources
                .notes
                .push(Finding::new(Code::SourceFromSeal, message, help));
        }
        refreeze::record(self.base, &self.earlier.run, position, source, reviewed)
    }
}
