//! The citations of a plain file: Markdown that belongs to no run.
//!
//! A run freezes its sources first, and holds every citation to them. A plain file has a default
//! source, and each of its citations may name another. It was also written for people, so what only
//! looks like evidence is let be. This settles both, and leaves the rest to the one prover.

use std::collections::BTreeMap;
use std::rc::Rc;

use percent_encoding::percent_decode_str;

use super::proof::{Proof, Verdict};
use super::{prover, refusals, rerun, target};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::Finding;
use crate::diagnostic::severity::Severity;
use crate::diagnostic::text::Spans;
use crate::diagnostic::wording::quote_for_message;
use crate::io::git::Kind;
use crate::source::frozen::FrozenSource;
use crate::source::tree::SourceTree;
use crate::syntax::citation::{
    self, Citation, CitationKind, Flaw, LinkText, Reference, SourceNames,
};
use crate::syntax::document::Document;
use crate::syntax::identity::Identity;
use crate::syntax::paths;
use crate::syntax::permalink::{ForgePage, Permalink};
use crate::syntax::place::Place;
use crate::syntax::revision::{is_abbreviated_commit_id, is_same_revision};

/// What a revision of a repository turns out to be.
#[derive(Clone)]
pub enum Pinned {
    Default,
    /// A further source with a name of its own, which may be out of reach. Its revision is as the
    /// citation spells it.
    Further(Rc<FrozenSource>),
    /// The repository is here with all of its history, and has no such commit.
    NoSuchCommit,
    /// A name, such as a branch's, that nothing here can turn into a commit.
    Unknown,
}

/// The citations of one plain file, each with its source settled.
#[derive(Default)]
pub struct PlainCitations {
    /// The further sources that they name, by their names in the tree.
    pub sources: BTreeMap<String, Rc<FrozenSource>>,
    pub cites_default: bool,
    path: String,
    open: Vec<Citation>,
    /// Those for which no file has to be read.
    settled: Vec<Proof>,
}

/// The proofs of each file. `tree` holds the default source, and those that the files name.
pub fn prove(files: Vec<PlainCitations>, tree: &SourceTree) -> Vec<Vec<Proof>> {
    // A search is of the default source, whatever else a file links to.
    let default = tree
        .first()
        .cloned()
        .map(SourceTree::from)
        .unwrap_or_default();

    let mut proofs = Vec::new();
    for file in files {
        let mut of_file = file.settled;
        of_file.extend(target::resolve(file.open, tree, None));
        of_file.sort_by_key(|proof| proof.citation.span.start);

        let own = tree.own_paths.get(&file.path).map(String::as_str);
        rerun::judge(&default, std::slice::from_mut(&mut of_file), own);
        proofs.push(of_file);
    }

    let mut proofs = prover::look_up(proofs, tree, None);
    for finding in proofs.iter_mut().flatten().flat_map(|it| &mut it.findings) {
        if let Some(help) = finding.help_without_run {
            Rc::make_mut(finding).help = help.to_owned();
        }
    }
    proofs
}

/// Reads the citations of one plain file.
pub struct PlainReader<'a> {
    pub document: &'a Document,
    /// Where the file stands in the default source's repository, if it does.
    pub folder: Option<&'a str>,
    /// The default source alone.
    pub tree: &'a SourceTree,
    pub default: &'a FrozenSource,
    /// Further repositories whose links are evidence, on whatever host they are.
    pub given: &'a [Identity],
}

/// What becomes of something that looks like a citation.
enum Treatment {
    /// It is for the prover, in this further source or else in the default one.
    Open(Option<Rc<FrozenSource>>),
    Settled(Verdict, Option<Finding>),
    Nothing,
}

type PinLookup<'a> = dyn FnMut(&Identity, &str) -> Pinned + 'a;

impl PlainReader<'_> {
    /// `pin` is asked what each revision is that a citation names.
    pub fn read(&self, pin: &mut PinLookup<'_>) -> PlainCitations {
        let mut read = PlainCitations {
            path: self.document.path().to_owned(),
            ..PlainCitations::default()
        };
        let mut may_continue = true;

        for mut citation in self.citations() {
            let treatment = match citation.reference {
                Reference::Continued { .. } if !may_continue => Treatment::Nothing,
                _ => self.treatment(&mut citation, pin),
            };
            may_continue = matches!(treatment, Treatment::Open(_));

            match treatment {
                Treatment::Open(source) => {
                    read.cites_default |= source.is_none();
                    let named = source.and_then(|source| Some((source.name.clone()?, source)));
                    read.sources.extend(named);
                    read.open.push(citation);
                }
                Treatment::Settled(verdict, finding) => {
                    let mut proof = Proof::skipped(citation);
                    proof.verdict = verdict;
                    proof.findings.extend(finding.map(Rc::new));
                    read.settled.push(proof);
                }
                Treatment::Nothing => {}
            }
        }
        read
    }

    /// Those that a run's document would have, and relative links to lines. A path in the text of a
    /// link is about wherever that link leads.
    fn citations(&self) -> Vec<Citation> {
        let mut citations = citation::find(self.document, self);
        let quotes = citations.iter().filter(|it| it.quoted.is_some());
        let quotes: Spans = quotes.map(|quote| quote.span.clone()).collect();

        let mut leading_away = Vec::new();
        for link in &self.document.outline.links {
            if link.url.contains("://") {
                leading_away.push(link.span.clone());
            } else if !quotes.contains(link.span.start)
                && let Some(target) = self.relative(&link.url)
            {
                let text = citation::text_of_link(self.document, link);
                let text = LinkText::parse(&text, &target.place.path);
                let has_lines = text.as_ref().is_some_and(|text| !text.lines.is_empty());
                if has_lines || target.place.is_partial() {
                    let reference = Reference::Permalink { link: target, text };
                    let span = link.span.clone();
                    citations.push(Citation::new(CitationKind::Link, span, reference));
                    leading_away.push(link.span.clone());
                }
            }
        }

        let leading_away: Spans = leading_away.into_iter().collect();
        citations.retain(|citation| {
            citation.kind != CitationKind::Anchor || !leading_away.contains(citation.span.start)
        });
        citations.sort_by_key(|citation| citation.span.start);
        citations
    }

    /// A relative link, as the link into the default source that it stands for.
    fn relative(&self, url: &str) -> Option<Box<Permalink>> {
        let url = percent_decode_str(url).decode_utf8_lossy();
        let mut place = Place::parse(&url.replace("?plain=1", ""));

        // A forge follows it from the file's folder, but agents often write it from the top.
        // A file outside the repository has no folder in it.
        let from_folder = paths::join(self.folder.unwrap_or_default(), &place.path);
        let from_top = paths::join("", &place.path);
        let is_rooted = place.path.starts_with('/') || self.folder.is_none();
        if self.has_file(&from_top) && (is_rooted || !self.has_file(&from_folder)) {
            place.path = from_top;
        } else if is_rooted || paths::is_within(&from_folder, "..") {
            return None;
        } else {
            place.path = from_folder;
        }

        let is_path = !place.path.contains([':', '#', '?']) && !url.starts_with('#');
        (is_path && self.resembles_path(&place.path)).then(|| {
            Box::new(Permalink {
                repository: self.default.identity.clone(),
                revision: self.default.revision.clone(),
                view: ForgePage::Blob,
                place,
            })
        })
    }

    fn treatment(&self, citation: &mut Citation, pin: &mut PinLookup<'_>) -> Treatment {
        let is_quote = citation.kind == CitationKind::Quote;

        if let Reference::Url(url) = &citation.reference
            && let Some(link) = self.relative(url)
        {
            citation.reference = Reference::Permalink { link, text: None };
        }

        match &mut citation.reference {
            Reference::Unattributed | Reference::Flawed(Flaw::NoSource) => {
                Treatment::Settled(Verdict::Unchecked, None)
            }
            Reference::Flawed(Flaw::Informal(_)) => self.informal(citation),
            Reference::Url(url) if is_quote && !self.is_capture_identity(url) => {
                not_checked("this quotation names no file of a repository")
            }
            Reference::Url(_) if !is_quote => Treatment::Nothing,
            // The link before it has named the commit already.
            Reference::Revision(_) => Treatment::Nothing,
            Reference::Written { place, revision } => self.written(place, revision, is_quote, pin),
            Reference::Permalink { link, text } => {
                let has_lines = text.as_ref().is_some_and(|text| !text.lines.is_empty());
                let is_exact = is_quote || has_lines || link.place.is_partial();
                self.permalink(link, is_exact, pin)
            }
            _ => Treatment::Open(None),
        }
    }

    /// Most of these only point somewhere, as "See `docs/setup.md`" does under an example. A dash
    /// leaves no doubt that the words above are meant to be the source's.
    fn informal(&self, citation: &Citation) -> Treatment {
        let content = &self.document.text.content;
        let line = content[citation.reference_span.clone()].trim_start();
        if ["--", "—", "–"].iter().any(|dash| line.starts_with(dash)) {
            return Treatment::Open(None);
        }

        let outline = &self.document.outline;
        let start = citation.span.start;
        if outline.code_blocks.contains(start) || outline.alerts.contains(start) {
            return Treatment::Nothing;
        }
        not_checked("this quotation only mentions a file")
    }

    fn written(
        &self,
        place: &mut Place,
        revision: &mut Option<String>,
        is_quote: bool,
        pin: &mut PinLookup<'_>,
    ) -> Treatment {
        let may_be_path = self.resembles_path(&place.path)
            || ((is_quote || !self.default.is_at_hand()) && target::looks_like_path(&place.path));

        let pinned = match revision.as_deref() {
            // That is the name of a book, say, or of a command.
            None if is_quote && !may_be_path => {
                return not_checked("this quotation names no file of the repository");
            }
            Some(_) if !is_quote && !may_be_path => return Treatment::Nothing,
            Some(named) if self.default.commit().is_some() => pin(&self.default.identity, named),
            _ => Pinned::Default,
        };

        match pinned {
            Pinned::Default => {
                self.complete(place, self.default);
                *revision = is_quote.then(|| self.default.revision.clone());
                Treatment::Open(None)
            }
            Pinned::Further(source) => {
                self.complete(place, &source);
                place.path = source.path_in_tree(&place.path);
                Treatment::Open(Some(source))
            }
            Pinned::NoSuchCommit => no_such_commit(revision.as_deref().unwrap_or_default()),
            Pinned::Unknown if is_quote || place.is_partial() => {
                unknown_revision(revision.as_deref().unwrap_or_default())
            }
            Pinned::Unknown => Treatment::Nothing,
        }
    }

    /// People shorten a path, or start it at the file's own folder. That will do where only one
    /// file can be meant.
    fn complete(&self, place: &mut Place, source: &FrozenSource) {
        let is_file = |path: &String| matches!(source.kind_at(path), Ok(Some(Kind::File)));
        if !matches!(source.kind_at(&place.path), Ok(None)) {
            return;
        }

        let beside = self.folder.map(|folder| paths::join(folder, &place.path));
        if let Some(path) = beside.filter(is_file) {
            place.path = path;
        } else if let Some(path) = source.only_path_ending_in(&place.path) {
            place.path = path.to_owned();
        }
    }

    /// `is_exact` says that it cites lines or words. A link to a whole file on a branch cites
    /// nothing, and only shows the way.
    fn permalink(
        &self,
        link: &mut Permalink,
        is_exact: bool,
        pin: &mut PinLookup<'_>,
    ) -> Treatment {
        if !is_exact && !is_abbreviated_commit_id(&link.revision) {
            return Treatment::Nothing;
        }

        let is_default = link.repository == self.default.identity
            && is_same_revision(&link.revision, &self.default.revision);
        let pinned = if is_default {
            Pinned::Default
        } else {
            pin(&link.repository, &link.revision)
        };

        // A changelog links to hundreds of commits, and reads none of them.
        let exists = |source: &FrozenSource| {
            if source.is_at_hand() {
                Treatment::Settled(Verdict::Proved, None)
            } else {
                Treatment::Settled(Verdict::Skipped, None)
            }
        };
        match pinned {
            Pinned::Default if link.view == ForgePage::Commit => exists(self.default),
            Pinned::Further(source) if link.view == ForgePage::Commit => exists(&source),
            Pinned::Default => {
                link.revision.clone_from(&self.default.revision);
                Treatment::Open(None)
            }
            Pinned::Further(source) => Treatment::Open(Some(source)),
            Pinned::NoSuchCommit => no_such_commit(&link.revision),
            Pinned::Unknown => unknown_revision(&link.revision),
        }
    }
}

/// A quotation whose author may believe that it is checked.
fn not_checked(reason: &str) -> Treatment {
    let message = format!("{reason}, so it is not checked");
    let note = Finding::new(Code::QuoteMalformed, message, refusals::HOW_TO_ATTRIBUTE);
    Treatment::Settled(Verdict::Unchecked, Some(note.with_severity(Severity::Note)))
}

fn no_such_commit(revision: &str) -> Treatment {
    let commit = quote_for_message(revision);
    let message = format!("the repository has no commit {commit}");
    let help = "if your clone is behind, run `git fetch`; otherwise cite a commit that it has";
    let finding = Finding::new(Code::CitedCommit, message, help);
    Treatment::Settled(Verdict::False, Some(finding))
}

fn unknown_revision(revision: &str) -> Treatment {
    let revision = quote_for_message(revision);
    let message = format!("this is not checked, because it cites {revision} and no commit");
    let help = "lines move on a branch, so cite a commit by its whole ID; on GitHub, the key `y` gives that link";
    let finding = Finding::new(Code::LinkUnchecked, message, help);
    Treatment::Settled(Verdict::Unchecked, Some(finding))
}

impl SourceNames for PlainReader<'_> {
    fn identities(&self) -> Vec<&Identity> {
        self.given.iter().chain([&self.default.identity]).collect()
    }

    fn is_revision(&self, word: &str) -> bool {
        self.tree.is_revision(word)
    }

    fn is_capture(&self, path: &str) -> bool {
        self.tree.is_capture(path)
    }

    fn needs_no_revision(&self, path: &str) -> bool {
        self.is_capture(path) || self.resembles_path(path)
    }

    fn is_capture_identity(&self, url: &str) -> bool {
        self.tree.is_capture_identity(url)
    }

    fn has_file(&self, path: &str) -> bool {
        self.tree.has_file(path)
    }

    fn resembles_path(&self, path: &str) -> bool {
        self.tree.resembles_path(path)
    }
}
