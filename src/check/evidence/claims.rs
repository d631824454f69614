//! Decides which file and lines each citation speaks of, and refuses one that names another repository or revision.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::net::Ipv4Addr;

use super::search::Sought;
use super::{Against, Cited};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings};
use crate::diagnostic::text::Span;
use crate::diagnostic::wording::quote_for_message;
use crate::io::git::{Commit, Kind};
use crate::source::frozen::{Content, FrozenSource};
use crate::syntax::citation::{Quote, Reference};
use crate::syntax::document::Document;
use crate::syntax::identity::Identity;
use crate::syntax::paths::file_name;
use crate::syntax::place::{LineRange, Place};
use crate::syntax::revision::{is_commit_id, is_same_revision};

/// That a file of the source exists, has these lines, and perhaps holds this quote.
pub struct Claim<'a> {
    pub document: &'a Document,
    pub span: &'a Span,
    pub path: &'a str,
    pub lines: &'a [LineRange],
    pub quote: Option<&'a Quote>,
    pub may_be_folder: bool,
}

impl<'a> Claim<'a> {
    pub fn locate(&self, finding: Finding) -> Finding {
        self.document.text.locate(self.span.clone(), finding)
    }

    pub fn sought(&self) -> Option<Sought<'a>> {
        self.quote.map(|quote| Sought {
            text: &quote.text,
            lines: self.lines,
        })
    }
}

/// What a citation turns out to speak of: a path and lines, or nothing in the source.
type Target<'a> = Result<Option<(&'a str, &'a [LineRange])>, Findings>;

/// The claims that only the source can settle. What is wrong without looking goes into `findings`.
pub fn of<'a>(
    cited: &'a Cited<'a>,
    against: Against<'a>,
    findings: &mut Findings,
) -> Vec<Claim<'a>> {
    let quotes = cited
        .citations
        .quotes
        .iter()
        .map(|quote| (&quote.reference, &quote.attribution, Some(quote)));
    let anchors = cited
        .citations
        .anchors
        .iter()
        .map(|anchor| (&anchor.reference, &anchor.span, None));
    let (extensions, mut claims) = (OnceCell::new(), Vec::new());
    for (reference, span, quote) in quotes.chain(anchors) {
        let is_quote = quote.is_some();
        let target = match against {
            Against::Source(source) => {
                let target = match &source.content {
                    Content::Commit(commit) => in_commit(reference, is_quote, source, |path| {
                        is_anchor(commit, path, &extensions)
                    }),
                    Content::Capture(capture) => {
                        in_capture(reference, is_quote, source, &capture.name)
                    }
                };
                // What is published must also pass in CI, which cannot tell an anchor from a look-alike.
                target.and_then(|target| {
                    on_record(reference, is_quote, &source.identity, &source.revision)
                        .map(|_| target)
                })
            }
            Against::Record { identity, revision } => {
                on_record(reference, is_quote, identity, revision)
            }
            Against::Nothing if is_quote => Err(Finding::new(
                Code::SourceNotFrozen,
                "this quote cannot be checked, because the run has no source",
                "run `aas freeze`, or remove the attribution",
            )
            .into()),
            Against::Nothing => Ok(None),
        };
        match target {
            Ok(target) => claims.extend(target.map(|(path, lines)| {
                let may_be_folder =
                    matches!(reference, Reference::Permalink(link) if link.may_be_folder);
                Claim {
                    document: cited.document,
                    span,
                    path,
                    lines,
                    quote,
                    may_be_folder,
                }
            })),
            Err(refusals) => refusals.into_iter().for_each(|finding| {
                findings.push(cited.document.text.locate(span.clone(), finding))
            }),
        }
    }
    claims
}

fn at(place: &Place) -> Target<'_> {
    Ok(Some((&place.path, &place.lines)))
}

fn expect_revision(cited: &str, frozen: &str) -> Result<(), Findings> {
    if is_same_revision(cited, frozen) {
        return Ok(());
    }
    let message = format!(
        "this cites {}, but the reviewed revision is {}",
        quote_for_message(cited),
        quote_for_message(frozen)
    );
    Err(Finding::new(
        Code::CitedRevision,
        message,
        "cite the reviewed revision, in full",
    )
    .comparing(frozen, cited)
    .into())
}

fn in_commit<'a>(
    reference: &'a Reference,
    is_quote: bool,
    source: &FrozenSource,
    is_anchor: impl Fn(&str) -> bool,
) -> Target<'a> {
    match reference {
        // `on_record` compares it.
        Reference::Revision(_) => Ok(None),
        Reference::Permalink(link) if link.repository != source.identity => {
            let message = format!(
                "this permalink is into {}, but the source is {}",
                quote_for_message(link.repository.as_str()),
                quote_for_message(source.identity.as_str())
            );
            let help = "a permalink is evidence, so it must be into the source; link to the other project's front page instead";
            Err(Finding::new(Code::CitedRepository, message, help)
                .comparing(&source.identity, &link.repository)
                .into())
        }
        Reference::Permalink(link) => {
            expect_revision(&link.revision, &source.revision).and_then(|()| at(&link.place))
        }
        Reference::Written { place, .. } if !is_quote && !is_anchor(&place.path) => Ok(None),
        Reference::Written {
            place,
            revision: Some(revision),
        } => expect_revision(revision, &source.revision).and_then(|()| at(place)),
        Reference::Written {
            place,
            revision: None,
        } if !is_quote => at(place),
        Reference::Written { .. } | Reference::Url(_) => {
            let path = if let Reference::Written { place, .. } = reference {
                &place.path
            } else {
                "path"
            };
            let help = format!(
                "write it as --- {} @ `{}`, or as a permalink",
                quote_for_message(path),
                source.revision
            );
            Err(Finding::new(
                Code::QuoteMalformed,
                "this attribution does not name a file and the commit",
                help,
            )
            .into())
        }
    }
}

/// Whether a code span `path:12` is about the repository, and not a port, a tag or a time of day.
fn is_anchor(commit: &Commit, path: &str, extensions: &OnceCell<Option<HashSet<String>>>) -> bool {
    // What cannot be looked up counts as an anchor, so that the reason gets reported.
    let has = |path: &str, test: fn(Kind) -> bool| {
        commit
            .entry(path)
            .map_or(true, |entry| entry.is_some_and(|entry| test(entry.kind)))
    };
    let occurs = |extension: &str| {
        let all = || {
            Some(
                commit
                    .file_names()
                    .ok()?
                    .iter()
                    .filter_map(|name| extension_of(name))
                    .map(str::to_owned)
                    .collect(),
            )
        };
        extensions
            .get_or_init(all)
            .as_ref()
            .is_none_or(|extensions| extensions.contains(extension))
    };
    has(path, |_| true)
        || path
            .split_once('/')
            .is_some_and(|(first, _)| !first.is_empty() && has(first, |kind| kind != Kind::File))
        || (path.parse::<Ipv4Addr>().is_err() && extension_of(path).is_some_and(occurs))
}

fn extension_of(path: &str) -> Option<&str> {
    file_name(path)
        .rsplit_once('.')
        .map(|(_, extension)| extension)
        .filter(|extension| !extension.is_empty())
}

fn in_capture<'a>(
    reference: &'a Reference,
    is_quote: bool,
    source: &FrozenSource,
    name: &'a str,
) -> Target<'a> {
    match reference {
        Reference::Written { place, revision } if is_quote || file_name(&place.path) == name => {
            revision
                .iter()
                .try_for_each(|label| expect_revision(label, &source.revision))?;
            // In `arXiv:2401` or `section 3:20`, the number is no line.
            Ok(Some((
                name,
                if file_name(&place.path) == name {
                    &place.lines
                } else {
                    &[]
                },
            )))
        }
        // `on_record` compares it.
        Reference::Revision(_) => Ok(None),
        _ => Ok(is_quote.then_some((name, &[]))),
    }
}

fn on_record<'a>(
    reference: &Reference,
    is_quote: bool,
    identity: &Identity,
    reviewed: &str,
) -> Target<'a> {
    match reference {
        Reference::Written {
            revision: Some(revision),
            ..
        } if is_quote || is_commit_id(revision) => expect_revision(revision, reviewed)?,
        Reference::Revision(revision) => expect_revision(revision, reviewed)?,
        Reference::Permalink(link) if link.repository == *identity => {
            expect_revision(&link.revision, reviewed)?
        }
        _ => {}
    }
    Ok(None)
}
