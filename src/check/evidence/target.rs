//! Decides which file and lines a citation speaks of, and refuses one that names another repository
//! or revision. No file is read here.

use std::net::Ipv4Addr;

use super::proof::{Cited, Proof, Verdict};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::Finding;
use crate::diagnostic::wording::quote_for_message;
use crate::io::git::Kind;
use crate::source::frozen::FrozenSource;
use crate::source::tree::{Located, SourceTree};
use crate::syntax::citation::{Citation, CitationKind, Flaw, Reference};
use crate::syntax::paths;
use crate::syntax::permalink::Permalink;
use crate::syntax::place::Place;
use crate::syntax::revision::{is_commit_id, is_same_revision};

/// What a citation turns out to speak of.
enum Target {
    Place(Cited),
    /// A quote from a source that is not at hand, which does not say from which file.
    Unknown,
    /// It only looked like a citation, as `node:18` does.
    Nothing,
    Refused(Finding),
}

/// The proof of a citation, as far as it gets without reading a file.
pub fn resolve(citation: Citation, tree: &SourceTree) -> Option<Proof> {
    match target(&citation, tree) {
        Target::Place(cited) => Some(Proof::skipped(citation, Some(cited))),
        Target::Unknown => Some(Proof::skipped(citation, None)),
        Target::Nothing => None,
        Target::Refused(finding) => {
            let mut proof = Proof::skipped(citation, None);
            proof.conclude(Verdict::False, finding);
            Some(proof)
        }
    }
}

fn target(citation: &Citation, tree: &SourceTree) -> Target {
    let is_quote = citation.kind == CitationKind::Quote;
    if let Reference::Flawed(flaw) = citation.reference {
        return Target::Refused(malformed(flaw));
    }
    let Some(first) = tree.first() else {
        return without_source(is_quote);
    };

    match &citation.reference {
        Reference::Written { place, revision } => match tree.locate(&place.path) {
            Some(located) => written(located, place, revision.as_deref(), is_quote),
            None => Target::Nothing,
        },
        Reference::Permalink(link) => permalink(link, tree, first, is_quote),
        Reference::Revision(revision) => {
            let is_frozen = |source: &FrozenSource| is_same_revision(revision, &source.revision);
            if tree.sources().iter().any(is_frozen) {
                Target::Nothing
            } else {
                Target::Refused(wrong_revision(revision, first))
            }
        }
        Reference::Url(_) | Reference::Flawed(_) => naming_no_file(first, "path"),
    }
}

fn without_source(is_quote: bool) -> Target {
    if !is_quote {
        return Target::Nothing;
    }
    let message = "this quote cannot be checked, because the run has no source";
    let help = "run `aas freeze`, or remove the attribution";
    Target::Refused(Finding::new(Code::SourceNotFrozen, message, help))
}

/// A path in a code span, with the revision that follows it.
fn written(located: Located<'_>, place: &Place, revision: Option<&str>, is_quote: bool) -> Target {
    let source = located.source;
    let is_citation = is_quote || is_anchor(located);

    // A commit ID is compared even after a look-alike, because a clone without the source cannot
    // tell the two apart, and what is published must pass there too.
    if let Some(revision) = revision
        && (is_quote || is_commit_id(revision) || (is_citation && source.is_at_hand()))
        && !is_same_revision(revision, &source.revision)
    {
        return Target::Refused(wrong_revision(revision, source));
    }
    if !is_citation {
        return Target::Nothing;
    }

    let place = match source.only_file() {
        Some(file) if paths::file_name(located.path) == file => Place {
            path: source.path_in_tree(file),
            ..place.clone()
        },
        // In `arXiv:2401` or `section 3:20`, the number is no line.
        Some(_) => return naming_no_file(source, &place.path),
        None if is_quote && revision.is_none() && source.is_at_hand() => {
            return naming_no_file(source, &place.path);
        }
        None => place.clone(),
    };
    Target::Place(Cited {
        source: located.index,
        place,
    })
}

/// Whether a code span `path:12` is about the source, and not a port, a tag or a time of day.
fn is_anchor(located: Located<'_>) -> bool {
    let Located { source, path, .. } = located;
    if let Some(file) = source.only_file() {
        return paths::file_name(path) == file;
    }
    if source.name.is_some() {
        return true;
    }

    let extension = paths::extension(path).filter(|_| path.parse::<Ipv4Addr>().is_err());
    if !source.is_at_hand() {
        return path.contains('/') || extension.is_some();
    }

    // What cannot be looked up counts as an anchor, so that the reason gets reported.
    let exists = !matches!(source.kind_at(path), Ok(None));
    let starts_in_folder = match path.split_once('/') {
        Some(("", _)) | None => false,
        Some((first, _)) => !matches!(source.kind_at(first), Ok(None | Some(Kind::File))),
    };
    exists
        || starts_in_folder
        || extension.is_some_and(|extension| source.may_have_extension(extension))
}

fn permalink(link: &Permalink, tree: &SourceTree, first: &FrozenSource, is_quote: bool) -> Target {
    let mut namesake = None;
    for (index, source) in tree.sources().iter().enumerate() {
        if source.identity != link.repository {
            continue;
        }
        if !is_same_revision(&link.revision, &source.revision) {
            namesake = Some(source);
        } else if source.only_file().is_none() {
            let place = Place {
                path: source.path_in_tree(&link.place.path),
                ..link.place.clone()
            };
            return Target::Place(Cited {
                source: index,
                place,
            });
        }
    }

    if let Some(source) = namesake {
        Target::Refused(wrong_revision(&link.revision, source))
    } else if first.is_at_hand() && first.only_file().is_none() {
        Target::Refused(wrong_repository(link, first))
    } else if is_quote {
        naming_no_file(first, "path")
    } else {
        Target::Nothing
    }
}

/// An attribution that names no file of the first source. That is enough if it has only one.
fn naming_no_file(first: &FrozenSource, written_path: &str) -> Target {
    if let Some(file) = first.only_file() {
        let place = Place::whole(file);
        return Target::Place(Cited { source: 0, place });
    }
    if !first.is_at_hand() {
        return Target::Unknown;
    }

    let message = "this attribution does not name a file and the commit";
    let path = quote_for_message(written_path);
    let help = format!(
        "write it as --- {path} @ `{}`, or as a permalink",
        first.revision
    );
    Target::Refused(Finding::new(Code::QuoteMalformed, message, help))
}

fn wrong_revision(cited: &str, source: &FrozenSource) -> Finding {
    let message = format!(
        "this cites {}, but the reviewed revision is {}",
        quote_for_message(cited),
        quote_for_message(&source.revision)
    );
    let help = "cite the reviewed revision, in full";
    Finding::new(Code::CitedRevision, message, help).comparing(&source.revision, cited)
}

fn wrong_repository(link: &Permalink, source: &FrozenSource) -> Finding {
    let message = format!(
        "this permalink is into {}, but the source is {}",
        quote_for_message(link.repository.as_str()),
        quote_for_message(source.identity.as_str())
    );
    let help = "a permalink is evidence, so it must be into the source; link to the other project's front page instead";
    Finding::new(Code::CitedRepository, message, help).comparing(&source.identity, &link.repository)
}

fn malformed(flaw: Flaw) -> Finding {
    let (message, help) = match flaw {
        Flaw::NoText => (
            "this attribution has no quoted text above it",
            "put the text directly above it, with no blank line between",
        ),
        Flaw::NoSource => (
            "this quotation ends in `---` without naming a source",
            "complete the line as --- `path` @ `commit`, or remove it",
        ),
        Flaw::TooDeep => (
            "this quotation is nested past the limit of 16 levels, so its quotes cannot be checked",
            "nest it less deeply",
        ),
    };
    Finding::new(Code::QuoteMalformed, message, help)
}
