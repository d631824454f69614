//! Which sources a publication may rest on. A run is held to these rules when it freezes a source,
//! and `verify` holds every publication to them again, since a pull request need not have run `aas`.

use super::ledger::Ledger;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings};
use crate::diagnostic::wording::quote_for_message;
use crate::model::declared_source::DeclaredSource;
use crate::source::tree::SourceTree;
use crate::source::vacancy::Vacancy;
use crate::syntax::identity::Identity;
use crate::syntax::identity::forge::Forge;
use crate::syntax::permalink::Permalink;
use crate::syntax::revision::{abbreviates, is_abbreviated_commit_id};

/// Refuses a capture that would pass for a commit. Nobody can confirm a capture, so its text would
/// be shown as the repository's on its author's word alone.
pub fn check_label(
    ledgers: &[&Ledger],
    siblings: &[DeclaredSource],
    source: &DeclaredSource,
) -> Option<Finding> {
    let DeclaredSource {
        identity,
        revision: label,
        ..
    } = source;
    if source.is_git() || !could_be_commit(label) {
        return None;
    }

    // A PDF in a repository can be frozen in no other way.
    let file = source.capture().and_then(|capture| capture.file.as_deref());
    let is_paper = file.is_some_and(|file| file.to_ascii_lowercase().ends_with(".pdf"));
    let repositories: Vec<&Identity> = siblings
        .iter()
        .filter(|other| other.is_git())
        .map(|other| &other.identity)
        .collect();
    let is_file_of_one = Permalink::parse(identity.as_str(), &repositories).is_some();
    let is_their_commit = siblings
        .iter()
        .any(|other| other.is_git() && abbreviates(label, &other.revision));

    let is_repository = ((is_file_of_one || is_their_commit) && !is_paper)
        || has_form_of_repository(identity)
        || repositories.contains(&identity)
        || ledgers.iter().any(|ledger| ledger.has_repository(identity));
    if !is_repository {
        return None;
    }

    let message = format!(
        "{} reads as a commit of the repository {}, but is only the label of a capture",
        quote_for_message(label),
        quote_for_message(identity.as_str())
    );
    let help = "freeze the whole commit with `--git`, or give the capture a label such as `v1` or a date with hyphens";
    Some(Finding::new(Code::SourceInvalid, message, help))
}

/// A forge also has addresses of files and issues, and those may well be captured.
pub fn has_form_of_repository(identity: &Identity) -> bool {
    let Some((host, path)) = identity.location() else {
        return false;
    };
    let path = path.split(['?', '#']).next().unwrap_or_default();
    let segments: Vec<&str> = path
        .split('/')
        .filter(|segment| !segment.is_empty())
        .collect();

    let is_whole = match segments[..] {
        [_, _] | [_, _, "tree" | "commit", _] | [.., "-", "tree" | "commit", _] => true,
        ["datasets" | "spaces", _, _] if host == "huggingface.co" => true,
        // GitLab nests its groups, and sets all else apart by a `-`.
        _ => host == "gitlab.com" && !segments.contains(&"-"),
    };
    identity.as_str().ends_with(".git") || (is_whole && Forge::at(host).is_some())
}

/// Git takes four digits for a commit. A short number is rather a version or a year, though, and a
/// label may be its capture's digest.
fn could_be_commit(label: &str) -> bool {
    let is_mixed_hex = |word: &str| {
        word.bytes().all(|byte| byte.is_ascii_hexdigit())
            && word.contains(|c: char| c.is_ascii_digit())
            && word.contains(|c: char| c.is_ascii_alphabetic())
    };
    let bare = label.trim_matches(|c: char| !c.is_ascii_alphanumeric());
    let mut words = label.split(|c: char| !c.is_ascii_alphanumeric());

    is_abbreviated_commit_id(bare)
        || (bare.len() >= 4 && is_mixed_hex(bare))
        || (!label.starts_with("sha256:")
            && words.any(|word| is_abbreviated_commit_id(word) && is_mixed_hex(word)))
}

/// Refuses a capture in the place of a repository, whose review any clone could hold to upstream.
pub fn check_kind(replaced: &DeclaredSource, source: &DeclaredSource) -> Option<Finding> {
    if source.is_git() || !replaced.is_git() {
        return None;
    }

    let message = "this review is of a repository, and a capture never replaces one";
    let help = "freeze a commit with `--git`, or publish under another name with `--review`";
    Some(Finding::new(Code::IncumbentForeign, message, help))
}

/// Refuses the further source at `position` if its name is also a path of the sources before it, so
/// that its text would answer for theirs. What is not at hand cannot be asked.
pub fn check_name(tree: &SourceTree, position: usize, source: &DeclaredSource) -> Findings {
    let Some(name) = &source.name else {
        return Findings::default();
    };

    let mut earlier = SourceTree::default();
    for before in &tree.sources()[..position] {
        match &before.name {
            None => earlier = before.clone().into(),
            Some(name) => earlier.add(name, before.clone()),
        }
    }

    let admitted = Vacancy::at(&earlier, name).and_then(|vacancy| vacancy.admit(name, source));
    let refusals = admitted.err().into_iter().flatten();
    refusals
        .filter(|finding| finding.code == Code::SourceNameTaken)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_could_be_a_commit_however_it_is_dressed() {
        for label in [
            "fd6bb02",
            "FD6BB02",
            "fd6b",
            "1234567",
            "main@fd6bb02c",
            "commit fd6bb02",
            "\u{200b}1234567",
        ] {
            assert!(could_be_commit(label), "{label}");
        }
        for label in [
            "v2",
            "2026",
            "2026-03-14",
            "v1-20260314",
            "facade",
            &format!("sha256:{}", "a1".repeat(32)),
        ] {
            assert!(!could_be_commit(label), "{label}");
        }
    }
}
