//! What a link into a repository cites.

use percent_encoding::percent_decode_str;

use super::proof::{Cited, Proof, Verdict};
use super::refusals;
use crate::io::git::Kind;
use crate::source::frozen::FrozenSource;
use crate::source::tree::SourceTree;
use crate::syntax::citation::{CitationKind, LinkText, SourceNames};
use crate::syntax::paths;
use crate::syntax::permalink::{ForgePage, Permalink};
use crate::syntax::place::{Place, merged};
use crate::syntax::revision::{abbreviates, is_abbreviated_commit_id, is_same_revision};

/// Whose repository a link leads into.
pub enum LinkOwner {
    /// A source's, and the proof says what the link cites.
    Source,
    Other,
}

/// Fills in what `proof` cites, or its verdict where no file has to be read.
pub fn resolve(
    proof: &mut Proof,
    link: &Permalink,
    text: Option<&LinkText>,
    tree: &SourceTree,
) -> LinkOwner {
    // Two sources may be one repository at two commits.
    let own = tree.sources().iter().enumerate();
    let own: Vec<(usize, &FrozenSource)> = own
        .filter(|(_, source)| source.identity == link.repository)
        .collect();
    let frozen = own
        .iter()
        .find(|(_, source)| is_same_revision(&link.revision, &source.revision));
    let Some(&(index, source)) = frozen.or(own.first()) else {
        return LinkOwner::Other;
    };
    let is_quote = proof.citation.kind == CitationKind::Quote;

    if link.view == ForgePage::Commit {
        commit(proof, &link.revision, source);
    } else if frozen.is_none() && link.view == ForgePage::Tree && !is_quote {
        proof.conclude(Verdict::Unchecked, refusals::unchecked_link());
    } else if frozen.is_none() {
        proof.conclude(
            Verdict::False,
            refusals::wrong_revision(&link.revision, source),
        );
    } else if source.only_file().is_some() {
        return LinkOwner::Other;
    } else {
        let mut place = Place {
            path: source.path_in_tree(&link.place.path),
            ..link.place.clone()
        };
        if let Some(text) = text {
            hold_to_text(proof, &mut place, text, link, tree);
        }
        proof.cited = Some(Cited {
            source: index,
            place,
        });
    }
    LinkOwner::Source
}

fn commit(proof: &mut Proof, id: &str, source: &FrozenSource) {
    if !is_abbreviated_commit_id(id) {
        return proof.conclude(Verdict::Unchecked, refusals::unchecked_link());
    }

    let is_known = if source.is_at_hand() && abbreviates(id, &source.revision) {
        Some(true)
    } else {
        source.knows_commit(id)
    };
    match is_known {
        Some(true) => proof.verdict = Verdict::Proved,
        Some(false) => proof.conclude(Verdict::False, refusals::unknown_commit(id, source)),
        None => {}
    }
}

/// A link's text may say more than its target does, and that is then checked too. It may not say
/// anything else.
fn hold_to_text(
    proof: &mut Proof,
    target: &mut Place,
    text: &LinkText,
    link: &Permalink,
    tree: &SourceTree,
) {
    let is_partial = text.section.is_some() || !text.lines.is_empty();
    let path = text.path.as_deref().filter(|path| !path.is_empty());
    let names_target = path.is_none_or(|path| {
        // A path that was copied from the address is still encoded.
        let decoded = percent_decode_str(path).decode_utf8_lossy();
        is_name_of(path, target, link) || is_name_of(&decoded, target, link)
    });
    if !names_target && !path.is_some_and(|path| names_some_file(path, is_partial, tree)) {
        return;
    }

    // A forge links to one range, so the text may list further ones.
    let lines_agree = text.lines.is_empty()
        || target.lines.is_empty()
        || text.lines.starts_with(&target.lines)
        || merged(&text.lines) == merged(&target.lines);
    let section_agrees =
        text.section.is_none() || !target.is_partial() || text.section == target.section;
    let named = Place {
        path: path.unwrap_or(&target.path).to_owned(),
        section: text.section,
        lines: text.lines.clone(),
    };

    if !(names_target && lines_agree && section_agrees) {
        proof.conclude(
            Verdict::False,
            refusals::misleading_text(&named.to_string(), target),
        );
    } else if is_partial && (named.section, &named.lines) != (target.section, &target.lines) {
        target.section = named.section;
        target.lines = named.lines;
    }
}

/// The target's path, its last segments, or its path after the repository's name. A folder's name
/// may also stand for the file that introduces it.
fn is_name_of(path: &str, target: &Place, link: &Permalink) -> bool {
    let path = path.trim_start_matches(['/', '.', '…']);
    let in_repository = format!("{}/{}", link.repository.key(), link.place.path).to_lowercase();
    let is_introduction = ["readme", "index", "__init__", "mod", "skill"]
        .iter()
        .any(|name| {
            paths::file_name(&target.path)
                .to_lowercase()
                .starts_with(&format!("{name}."))
        });

    paths::ends_in(&target.path, path)
        || paths::ends_in(&target.path, &format!(".{path}"))
        || paths::ends_in(&in_repository, &path.to_lowercase())
        || (is_introduction && paths::ends_in(paths::parent(&target.path), path))
}

/// Whether a link's text is a path at all, and not a word such as `Node.js` or `Agent.run`.
fn names_some_file(path: &str, has_lines: bool, tree: &SourceTree) -> bool {
    let has_extension = paths::extension(path)
        .is_some_and(|extension| extension.chars().all(char::is_alphanumeric));
    let Some(source) = tree
        .locate(path)
        .map(|located| located.source)
        .filter(|source| source.is_at_hand())
    else {
        return false;
    };

    if has_lines {
        return tree.resembles_path(path);
    }
    let is_file = matches!(tree.kind_at(path), Ok(Some(Kind::File)));
    let is_in_folder = path.contains('/') && !path.contains(' ') && tree.resembles_path(path);
    has_extension && (is_file || is_in_folder || source.has_file_named(path))
}
