//! Decides which file and lines each citation speaks of, and refuses one that names another
//! repository or revision. No file is read here.

use super::link_target::{self, LinkOwner};
use super::proof::{Cited, Proof, Verdict};
use super::refusals;
use crate::diagnostic::finding::Finding;
use crate::model::run_id::RunId;
use crate::source::frozen::FrozenSource;
use crate::source::tree::{Located, SourceTree};
use crate::syntax::citation::{Citation, CitationKind, Reference, SourceNames};
use crate::syntax::identity::Identity;
use crate::syntax::paths;
use crate::syntax::permalink::{self, ForgePage, Permalink};
use crate::syntax::place::{LineRange, Place};
use crate::syntax::revision::{is_commit_id, is_same_revision};

/// What a citation turns out to speak of.
enum Target {
    Place(Cited),
    /// The proof has been filled in, or has to stay skipped.
    Settled,
    /// It only looked like a citation, as `node:18` does.
    Nothing,
    Refused(Finding),
    Unchecked(Finding),
}

/// The proofs of a document's citations, as far as they get without reading a file.
pub fn resolve(citations: Vec<Citation>, tree: &SourceTree, run: Option<&RunId>) -> Vec<Proof> {
    let mut resolver = Resolver {
        tree,
        run,
        proofs: Vec::with_capacity(citations.len()),
        last_citing: None,
    };
    for citation in citations {
        let mut proof = Proof::skipped(citation);
        match resolver.target(&mut proof) {
            Target::Place(cited) if resolver.repeats_link(&proof, &cited) => continue,
            Target::Place(cited) => proof.cited = Some(cited),
            Target::Settled => {}
            Target::Nothing => continue,
            Target::Refused(finding) => proof.conclude(Verdict::False, finding),
            Target::Unchecked(finding) => proof.conclude(Verdict::Unchecked, finding),
        }

        if proof.cited.is_some() {
            resolver.last_citing = Some(resolver.proofs.len());
        }
        resolver.proofs.push(proof);
    }
    resolver.proofs
}

struct Resolver<'a> {
    tree: &'a SourceTree,
    run: Option<&'a RunId>,
    /// Those of the citations before the one at hand.
    proofs: Vec<Proof>,
    /// The index of the last of those that cites a place.
    last_citing: Option<usize>,
}

impl Resolver<'_> {
    fn target(&self, proof: &mut Proof) -> Target {
        let is_quote = proof.citation.kind == CitationKind::Quote;
        let tree = self.tree;

        match (&proof.citation.reference, tree.first()) {
            (Reference::Flawed(flaw), _) => {
                Target::Refused(refusals::malformed(flaw, tree, self.run))
            }
            (Reference::Search(_), _) => Target::Settled,
            (Reference::FlawedSearch(flaws), _) => {
                for flaw in flaws.clone() {
                    proof.conclude(Verdict::False, flaw);
                }
                Target::Settled
            }
            (Reference::Unattributed, _) => {
                Target::Unchecked(refusals::unchecked_quotation(self.run))
            }
            (_, None) if is_quote => Target::Refused(refusals::no_source()),
            (_, None) => Target::Nothing,

            (Reference::Written { place, revision }, _) => {
                self.written(&proof.citation, place, revision.as_deref())
            }
            (Reference::InProse(place), _) => self.in_prose(place),
            (Reference::Continued { lines, paragraph }, _) => self.continued(lines, *paragraph),
            (Reference::Revision(revision), Some(first)) => self.revision(revision, first),
            (Reference::Url(_), Some(first)) if is_quote => naming_no_file(first, None),
            (Reference::Url(url), _) => self.other_page(url),
            (Reference::Permalink { link, text }, Some(first)) => {
                let link = link.clone();
                let text = text.clone();
                match link_target::resolve(proof, &link, text.as_ref(), tree) {
                    LinkOwner::Source => Target::Settled,
                    LinkOwner::Other => foreign(&proof.citation, &link, first),
                }
            }
        }
    }

    /// Whether this anchor is the text of the link before it, and says nothing that the link does not.
    fn repeats_link(&self, anchor: &Proof, cited: &Cited) -> bool {
        self.proofs.last().is_some_and(|link| {
            let is_its_text = link.citation.kind == CitationKind::Link
                && anchor.citation.kind == CitationKind::Anchor
                && link.citation.span.contains(&anchor.citation.span.start);
            let has_its_lines = link
                .cited
                .as_ref()
                .is_some_and(|target| target.place.lines == cited.place.lines);
            is_its_text && has_its_lines && link.verdict != Verdict::False
        })
    }

    /// A path in a code span, with the revision that follows it.
    fn written(&self, citation: &Citation, place: &Place, revision: Option<&str>) -> Target {
        let Some(located) = self.tree.locate(&place.path) else {
            return Target::Nothing;
        };
        let source = located.source;
        let is_quote = citation.kind == CitationKind::Quote;
        let is_citation = is_quote || self.is_anchor(located, place);

        // A commit ID is compared even after a look-alike. A clone without the source cannot tell
        // the two apart, and what is published must pass there too.
        if let Some(revision) =
            revision.filter(|revision| !is_same_revision(revision, &source.revision))
        {
            if is_quote || is_commit_id(revision) || (is_citation && source.is_at_hand()) {
                return Target::Refused(refusals::wrong_revision(revision, source));
            }
            return Target::Nothing;
        }
        if !is_citation {
            return Target::Nothing;
        }

        match source.only_file() {
            Some(file) if paths::file_name(located.path) == file => at(located, file, place),
            // In `arXiv:2401` or `section 3:20`, the number is no line.
            Some(_) => naming_no_file(source, Some(place)),
            None if is_quote && revision.is_none() && source.is_at_hand() => {
                naming_no_file(source, Some(place))
            }
            None if is_quote => at(located, located.path, place),
            None => at(located, located.path.trim_end_matches('/'), place),
        }
    }

    /// Whether a code span is about the source, and not a port, a tag or a time of day.
    fn is_anchor(&self, located: Located<'_>, place: &Place) -> bool {
        let path = place.path.trim_end_matches('/');
        let is_repository_name =
            |source: &FrozenSource| paths::ends_in(source.identity.key(), &path.to_lowercase());
        if !place.is_partial()
            && !self.tree.has_file(path)
            && self.tree.sources().iter().any(is_repository_name)
        {
            return false;
        }

        let source = located.source;
        if source.is_at_hand() || source.only_file().is_some() || source.name.is_some() {
            self.tree.resembles_path(path)
        } else {
            looks_like_path(path)
        }
    }

    fn in_prose(&self, place: &Place) -> Target {
        let Some(located) = self.tree.locate(&place.path) else {
            return Target::Nothing;
        };

        let source = located.source;
        let may_have_file =
            !source.is_at_hand() && place.path.contains('/') && looks_like_path(&place.path);
        match source.only_file() {
            Some(file) if self.tree.is_capture(&place.path) => at(located, file, place),
            None if may_have_file || self.tree.has_file(&place.path) => {
                at(located, located.path, place)
            }
            _ => Target::Nothing,
        }
    }

    fn continued(&self, lines: &[LineRange], paragraph: usize) -> Target {
        let last = self.last_citing.map(|index| &self.proofs[index]);
        let in_paragraph = last.filter(|proof| proof.citation.span.end > paragraph);

        match in_paragraph.and_then(|proof| proof.cited.as_ref()) {
            Some(anchor) => {
                let place = Place {
                    lines: lines.to_vec(),
                    ..anchor.place.clone()
                };
                Target::Place(Cited {
                    source: anchor.source,
                    place,
                })
            }
            None => Target::Nothing,
        }
    }

    fn revision(&self, revision: &str, first: &FrozenSource) -> Target {
        let is_frozen = |source: &FrozenSource| is_same_revision(revision, &source.revision);
        if self.tree.sources().iter().any(is_frozen) {
            Target::Nothing
        } else {
            Target::Refused(refusals::wrong_revision(revision, first))
        }
    }

    /// A link into a source that shows no revision, such as an issue or a section of a paper.
    fn other_page(&self, url: &str) -> Target {
        let page = url.split('#').next().unwrap_or(url);
        for source in self.tree.sources() {
            let identity = &source.identity;
            let is_capture = source.only_file().is_some() || source.is_unnamed_file();
            if !is_capture && permalink::leads_into(url, identity) {
                return Target::Unchecked(refusals::unchecked_link());
            }

            let is_what_was_read =
                |source: &FrozenSource| source.identity.is_at(url, &source.revision);
            let is_part = page != url && url != identity.as_str();
            if is_capture
                && *identity == Identity::new(page)
                && (is_part || !self.tree.sources().iter().any(is_what_was_read))
            {
                return Target::Unchecked(refusals::unchecked_capture_link(source));
            }
        }
        Target::Nothing
    }
}

/// `place`, whose file its source knows as `path`.
fn at(located: Located<'_>, path: &str, place: &Place) -> Target {
    let place = Place {
        path: located.source.path_in_tree(path),
        ..place.clone()
    };
    Target::Place(Cited {
        source: located.index,
        place,
    })
}

/// A guess for want of the source. Nothing is refused on the strength of it.
pub fn looks_like_path(path: &str) -> bool {
    const DOMAINS: [&str; 7] = ["com", "org", "net", "io", "ai", "dev", "local"];

    let first = path.split('/').next().unwrap_or(path);
    let is_host = paths::extension(first).is_some_and(|extension| DOMAINS.contains(&extension));
    let has_extension =
        paths::extension(path).is_some_and(|extension| extension.starts_with(char::is_alphabetic));
    has_extension && !is_host
}

/// A permalink into a repository that is no source.
fn foreign(citation: &Citation, link: &Permalink, first: &FrozenSource) -> Target {
    let is_quote = citation.kind == CitationKind::Quote;
    let is_repository = first.is_at_hand() && first.only_file().is_none();
    // A folder, a commit or a download of another project is only a pointer, and shows no lines.
    let shows_lines =
        matches!(link.view, ForgePage::Blob | ForgePage::Src) || link.place.is_partial();

    if is_repository && (is_quote || shows_lines) {
        Target::Refused(refusals::wrong_repository(link, first))
    } else if is_quote && first.only_file().is_some() && !is_address_of(link, first) {
        // The capture would answer for a repository that nobody has read.
        Target::Refused(refusals::wrong_repository(link, first))
    } else if is_quote {
        naming_no_file(first, None)
    } else {
        Target::Nothing
    }
}

/// Whether a capture was made of what `link` shows.
fn is_address_of(link: &Permalink, capture: &FrozenSource) -> bool {
    let own = Permalink::parse(capture.identity.as_str(), &[&link.repository]);
    own.is_some_and(|own| {
        own.repository == link.repository
            && own.revision == link.revision
            && own.place.path == link.place.path
    })
}

/// An attribution that names no file of the source. That is enough if it has only one.
fn naming_no_file(source: &FrozenSource, written: Option<&Place>) -> Target {
    if let Some(file) = source.only_file() {
        let section = written.and_then(|place| place.section);
        let place = Place {
            section,
            ..Place::whole(file)
        };
        return Target::Place(Cited { source: 0, place });
    }

    if source.is_at_hand() {
        let written = written.map_or_else(|| "path".to_owned(), Place::to_string);
        Target::Refused(refusals::no_file_and_commit(&written, source))
    } else {
        Target::Settled
    }
}
