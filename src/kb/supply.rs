//! Finds the source of a published review, which names it but does not say where it is.

use std::path::{Path, PathBuf};

use crate::check::publication::Review;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::diagnostic::wording::{quote_for_message, shell_word};
use crate::io::git::Repository;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::view::View;
use crate::model::digest::Digest;
use crate::model::run_id::RunId;
use crate::model::run_state::{SourceKind, SourceRecord};
use crate::run::state::Run;
use crate::source::bindings::Bindings;
use crate::source::capture::Capture;
use crate::source::frozen::FrozenSource;
use crate::source::tree::SourceTree;
use crate::source::{cache, open};
use crate::syntax::identity::Identity;
use crate::syntax::revision::is_commit_id;

/// What the user gave always comes first. After that, any copy of a commit will do, but the latest `HEAD` needs a
/// fetch.
#[derive(Default)]
pub struct SourceSupply {
    given: Bindings,
    bound: Bindings,
    pub fetch: bool,
    pub ignore_runs: bool,
    /// A review whose source is not found is an error.
    pub required: bool,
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

/// The publication whose sources are wanted.
#[derive(Clone, Copy)]
pub enum Published<'a> {
    Review(&'a Review),
    /// A result whose review has been replaced. `identity` is that of its first source, for a
    /// result that does not give it.
    Result {
        run: &'a RunId,
        identity: &'a Identity,
    },
}

impl SourceSupply {
    /// `given` holds `IDENTITY=PATH` arguments, whose paths start at `cwd`.
    pub fn new(base: &KnowledgeBase, cwd: &Path, given: &[String]) -> Outcome<Self> {
        let mut sources = Self {
            bound: Bindings::read(base)?,
            ..Self::default()
        };
        for argument in given {
            // Either side may hold a `=`, so the split is where a real path begins.
            let mut splits = argument
                .match_indices('=')
                .map(|(at, _)| (&argument[..at], &argument[at + 1..]));
            let found = splits.find_map(|(identity, path)| {
                Some((
                    identity,
                    cwd.join(path)
                        .canonicalize()
                        .ok()
                        .filter(|_| !path.is_empty())?,
                ))
            });
            let message = format!(
                "`--source` {} does not end in a path that exists",
                quote_for_message(argument)
            );
            let (identity, path) = found.ok_or_else(|| {
                Finding::new(Code::Usage, message, "write `--source IDENTITY=PATH`")
            })?;
            sources.given.insert(&Identity::new(identity), path);
        }
        Ok(sources)
    }

    /// All the sources of a publication. One that is out of reach stands in the tree as such, and
    /// why goes into `findings`.
    pub fn tree(
        &self,
        view: &View<'_>,
        published: Published<'_>,
        findings: &mut Findings,
    ) -> SourceTree {
        let (identity, revision) = match published {
            Published::Review(review) => match self.open(view, review, findings) {
                Some(source) => return source.into(),
                None => (&review.identity, review.revision.clone()),
            },
            Published::Result { run, identity } => {
                let result = view.read(&run.retained()).ok().flatten();
                let result = result.and_then(|file| file.document().ok());
                let revision = result
                    .as_ref()
                    .and_then(|result| result.value("reviewed-boundary"));
                (identity, revision.unwrap_or_default().to_owned())
            }
        };
        FrozenSource::out_of_reach(identity, &revision, None).into()
    }

    /// The reviewed revision of the source. Why it could not be had goes into `findings`.
    pub fn open(
        &self,
        view: &View<'_>,
        review: &Review,
        findings: &mut Findings,
    ) -> Option<FrozenSource> {
        let at_identity = |finding: Finding| review.document.at_key("source-identity", finding);
        let recorded = self.recorded(view, review);
        if let Some(path) = self.given.get(&review.identity) {
            let wrong = |finding: Finding| {
                at_identity(Finding {
                    help: "give `--source` a copy that has the reviewed revision".to_owned(),
                    ..finding
                })
            };
            return findings.ok_or_record(
                open_at(path, review, recorded.as_ref()).map_err(|failure| failure.map(wrong)),
            );
        }
        let mut reason = match (self.fetch, self.required) {
            (true, _) => Some("only a commit of an `https://` identity is fetched".to_owned()),
            (false, required) => required.then(|| "it was not supplied".to_owned()),
        };
        // A run whose source is out of reach gets its own finding, so that is no reason to give here.
        let of_run = recorded
            .iter()
            .map(|source| open::recorded(view.base, source))
            .filter(Result::is_ok);
        let bound = self
            .bound
            .get(&review.identity)
            .into_iter()
            .map(|path| open_at(path, review, recorded.as_ref()));
        let fetched = self
            .url(review)
            .into_iter()
            .map(|url| fetch_commit(view.base, url, review));
        for attempt in of_run.chain(bound).chain(fetched) {
            match attempt {
                Ok(source) => return Some(source),
                Err(failure) => reason = Some(failure.worst_message().to_owned()),
            }
        }
        let reason = reason?;
        let message = format!(
            "the quotes from {} were skipped: {reason}",
            quote_for_message(review.identity.as_str())
        );
        let skipped = Finding::new(
            Code::SourceSkipped,
            message,
            format!(
                "supply it with `--source {}=PATH`",
                shell_word(review.identity.as_str())
            ),
        );
        findings.push(at_identity(skipped.with_severity(if self.required {
            Severity::Error
        } else {
            Severity::Note
        })));
        None
    }

    /// The repository whose `HEAD` is the latest that is known of the source.
    pub fn latest(&self, view: &View<'_>, review: &Review) -> Outcome<Option<Repository>> {
        if let Some(path) = self
            .given
            .get(&review.identity)
            .filter(|path| path.is_dir())
        {
            return open::repository(&review.identity, path).map(Some);
        }
        let recorded = self.recorded(view, review);
        let is_capture = recorded
            .as_ref()
            .is_some_and(|source| source.kind != SourceKind::Git);
        if let Some(url) = self.url(review).filter(|_| !is_capture) {
            return cache::fetch(view.base, url, Some(&review.revision)).map(Some);
        }
        let bound = self.bound.get(&review.identity).map(Path::to_owned);
        let known: [Option<PathBuf>; 3] = [
            recorded.map(|source| source.path),
            bound,
            cache::location(view.base, review.identity.as_str()).ok(),
        ];
        Ok(known
            .into_iter()
            .flatten()
            .filter(|path| path.is_dir())
            .find_map(|path| Repository::open(&path).ok()))
    }

    fn recorded(&self, view: &View<'_>, review: &Review) -> Option<SourceRecord> {
        let source = if self.ignore_runs {
            None
        } else {
            Run::read(view, &review.run).ok()?.state.source
        };
        source.filter(|source| {
            source.identity == review.identity && source.revision == review.revision
        })
    }

    /// An identity is somebody else's text, so it reaches Git only as a plain HTTPS address.
    fn url<'a>(&self, review: &'a Review) -> Option<&'a str> {
        let url = review.identity.as_str();
        let is_plain = url.starts_with("https://")
            && !url.contains(|c: char| c.is_whitespace() || c.is_control());
        (self.fetch && is_plain && is_commit_id(&review.revision)).then_some(url)
    }
}

/// A folder means Git, and a file a capture, whose digest is checked if the run or the label gives one.
fn open_at(path: &Path, review: &Review, recorded: Option<&SourceRecord>) -> Outcome<FrozenSource> {
    if path.is_dir() {
        return open::commit(
            &open::repository(&review.identity, path)?,
            &review.identity,
            &review.revision,
        );
    }
    let digest = match recorded.map(|source| source.kind) {
        Some(SourceKind::Capture(digest)) => Some(digest),
        _ => review
            .revision
            .strip_prefix("sha256:")
            .and_then(Digest::parse),
    };
    let name = recorded
        .map_or(path, |source| &source.path)
        .file_name()
        .unwrap_or_default()
        .to_string_lossy();
    Ok(FrozenSource::of_capture(
        Capture::open(path, &name, digest)?,
        &review.identity,
        &review.revision,
    ))
}

/// A commit never changes, so a clone that already has it needs no network.
fn fetch_commit(base: &KnowledgeBase, url: &str, review: &Review) -> Outcome<FrozenSource> {
    let commit =
        |repository: Repository| open::commit(&repository, &review.identity, &review.revision);
    let cached = cache::location(base, url)
        .and_then(|clone| Repository::open(&clone))
        .and_then(commit);
    cached.or_else(|_| cache::fetch(base, url, Some(&review.revision)).and_then(commit))
}
