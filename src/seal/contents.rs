//! What a seal keeps of one source: a pack of its commit, or a capture's text.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use crate::diagnostic::code::Code;
use crate::diagnostic::credentials::refusable;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::{printable, quote_for_message, shell_word};
use crate::io::git::pack::PackRoom;
use crate::io::git::{Commit, Kind, TreeEntry};
use crate::model::layout::MAX_SEAL_FILE;
use crate::source::frozen::FrozenSource;
use crate::source::lines::Cursor;
use crate::syntax::paths;
use crate::syntax::revision::{abbreviates, short_revision};

/// The file that stands for one source in a seal.
pub struct SealedSource {
    pub bytes: Vec<u8>,
    /// How many of those bytes each of the source's files takes, by its path in the tree.
    pub shares: Vec<(String, usize)>,
}

/// Copies what has to be kept of `source`, of which the publication cites the paths `cited`.
/// A secret is refused, unless `allowed` has the path in the tree or the commit that holds it.
pub fn of(
    source: &FrozenSource,
    cited: &BTreeSet<String>,
    allowed: &[String],
    room: &mut PackRoom,
) -> Outcome<SealedSource> {
    let contents = match source.commit() {
        Some(commit) => of_commit(source, commit, cited, allowed, room)?,
        None => of_capture(source, allowed)?,
    };

    expect_within_limit(source, contents.bytes.len() as u64)?;
    Ok(contents)
}

fn of_commit(
    source: &FrozenSource,
    commit: &Commit,
    cited: &BTreeSet<String>,
    allowed: &[String],
    room: &mut PackRoom,
) -> Outcome<SealedSource> {
    let mut pack = commit.start_pack(room)?;
    let mut shares = Vec::new();
    let mut findings = Findings::from(secret_in_commit(commit, allowed)?);

    for (path, file) in kept_files(commit, cited)? {
        let path = source.path_in_tree(&path);
        let bytes = commit.read(&file, &path)?;

        findings.add(secret_in(&path, &bytes, allowed));
        shares.push((path, pack.add_blob(file.id, &bytes)?));
    }
    findings.into_result()?;

    let bytes = pack.finish()?;
    Ok(SealedSource { bytes, shares })
}

/// The cited files, and the licences in each folder above them, since a vendored or a
/// monorepo's package has terms of its own. A cited folder needs only its tree.
fn kept_files(commit: &Commit, cited: &BTreeSet<String>) -> Outcome<BTreeMap<String, TreeEntry>> {
    let mut kept = BTreeMap::new();
    let mut folders = BTreeSet::from([""]);
    for path in cited {
        if let Some(entry) = commit.entry(path)? {
            if entry.kind == Kind::File {
                folders.extend(path.match_indices('/').map(|(end, _)| &path[..end]));
            }
            kept.insert(path.clone(), entry);
        }
    }

    for entry in commit.files("", |folder| folders.contains(folder))? {
        if is_licence(paths::file_name(&entry.name)) {
            kept.insert(entry.name.clone(), entry);
        }
    }

    kept.retain(|_, entry| entry.kind == Kind::File);
    Ok(kept)
}

/// Whether a file of this name states the terms of copying, as `LICENSE-MIT` and `COPYING.md` do,
/// and `license_check.py` does not.
fn is_licence(name: &str) -> bool {
    const WORDS: [&str; 8] = [
        "license",
        "licence",
        "licenses",
        "licences",
        "unlicense",
        "copying",
        "copyright",
        "notice",
    ];
    const PROSE: [&str; 7] = ["md", "markdown", "txt", "rst", "adoc", "org", "html"];

    let lower_case = name.to_ascii_lowercase();
    let mut words = lower_case.split(['-', '_', '.', ' ']);
    let has_word = words.any(|word| WORDS.contains(&word));

    // The ending of `COPYING.LESSER` or `LICENSE-2.0` is part of the name, and no type of file.
    let file_type = paths::extension(name).filter(|ending| ending.starts_with(char::is_lowercase));
    has_word && file_type.is_none_or(|ending| PROSE.contains(&ending))
}

fn of_capture(source: &FrozenSource, allowed: &[String]) -> Outcome<SealedSource> {
    let name = source.only_file().unwrap_or_default();
    let file = source.file(name)?;
    expect_within_limit(source, file.size())?;

    let path = source.path_in_tree(name);
    let bytes = file.to_bytes()?.into_owned();
    if let Some(secret) = secret_in(&path, &bytes, allowed) {
        return Err(secret.into());
    }

    let shares = vec![(path, bytes.len())];
    Ok(SealedSource { bytes, shares })
}

/// Says where the first secret in a file is, and never what it is.
fn secret_in(path: &str, bytes: &[u8], allowed: &[String]) -> Option<Finding> {
    if allowed.iter().any(|other| paths::join("", other) == path) {
        return None;
    }

    // Without its NULs, the ASCII of a file in UTF-16 can be read too.
    let mut bytes = Cow::Borrowed(bytes);
    if bytes.contains(&0) && refusable(&bytes).is_none() {
        bytes.to_mut().retain(|byte| *byte != 0);
    }
    let secret = refusable(&bytes)?;

    let line = Cursor::START.after(&bytes[..secret.span.start]).line;
    let message = format!(
        "line {line} of {} holds {}, and a seal would publish the whole file",
        quote_for_message(path),
        secret.kind
    );
    let help = format!(
        "cite another file; or, if it is known to be harmless, add: --allow-secret {}",
        shell_word(&printable(path))
    );
    Some(Finding::new(Code::SealSecret, message, help))
}

/// A seal cannot mask its commit's message or the names of its files: they make the commit's ID.
fn secret_in_commit(commit: &Commit, allowed: &[String]) -> Outcome<Option<Finding>> {
    let id = commit.id.to_string();
    if allowed.iter().any(|other| abbreviates(other, &id)) {
        return Ok(None);
    }

    let names = Vec::from_iter(commit.file_names()?).join("\n");
    let (part, secret) = if let Some(secret) = refusable(&commit.bytes()?) {
        ("the message", secret)
    } else if let Some(secret) = refusable(names.as_bytes()) {
        ("the name of a file", secret)
    } else {
        return Ok(None);
    };

    let message = format!(
        "{part} of the commit {} holds {}, and a seal would publish it",
        short_revision(&id),
        secret.kind
    );
    let help = format!(
        "analyse another commit; or, if it is known to be harmless, add: --allow-secret {id}"
    );
    Ok(Some(Finding::new(Code::SealSecret, message, help)))
}

fn expect_within_limit(source: &FrozenSource, size: u64) -> Outcome<()> {
    if size <= MAX_SEAL_FILE {
        return Ok(());
    }

    let message = format!(
        "the seal of {} would be past the limit of {} MiB",
        quote_for_message(source.identity.as_str()),
        MAX_SEAL_FILE >> 20
    );
    let help = "cite smaller files, or publish with a lower `seal` in aas.yaml";
    Err(Finding::new(Code::LimitExceeded, message, help).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_licence_is_told_from_code_about_licences() {
        let licences = [
            "LICENSE",
            "license.txt",
            "Licence.md",
            "LICENSE-APACHE",
            "MIT-LICENSE",
            "LICENSE-2.0",
            "COPYING.LESSER",
            "UNLICENSE",
            "NOTICE",
        ];
        for name in licences {
            assert!(is_licence(name), "{name}");
        }

        for name in [
            "license_check.py",
            "licenses.json",
            "notice.js",
            "licensed",
            "README.md",
        ] {
            assert!(!is_licence(name), "{name}");
        }
    }
}
