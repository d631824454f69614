//! Commonplace's sets: folders of Markdown files whose digests stand in an `ARTIFACT.yaml`.
//!
//! That format still changes, so no more of it is read than the digests and the source.

use std::collections::BTreeSet;

use super::pins;
use super::report::{FileProofs, PlainReport};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::{counted, quote_for_message};
use crate::io::view::View;
use crate::model::declared_source::DeclaredSource;
use crate::model::digest::Digest;
use crate::model::path::BasePath;
use crate::source::frozen::FrozenSource;
use crate::syntax::identity::Identity;
use crate::syntax::paths::{self, is_markdown};
use crate::syntax::yaml;

pub const MANIFEST: &str = "ARTIFACT.yaml";
const BOUNDARY: &str = "boundary.md";

/// Where Commonplace keeps its sets. Every folder here is one.
const HOME: &BasePath = &BasePath::fixed("kb/agentic-system-analyses/retained");
/// Where its earlier versions kept them among other things, and how many folders deep.
const EARLIER_HOMES: [(&str, usize); 2] = [("kb/reports/retained", 2), ("kb/agentic-systems", 3)];

/// The folders of a knowledge base's sets.
pub fn folders(view: &View<'_>) -> Outcome<Vec<BasePath>> {
    let mut folders = Vec::new();
    for name in view.list(HOME)?.iter() {
        let folder = HOME.join(name);
        if !name.starts_with('.') && !view.list(&folder).is_ok_and(|names| names.is_empty()) {
            folders.push(folder);
        }
    }

    for (home, depth) in EARLIER_HOMES {
        find(view, BasePath::fixed(home), depth, &mut folders);
    }
    Ok(folders)
}

fn find(view: &View<'_>, folder: BasePath, depth: usize, folders: &mut Vec<BasePath>) {
    if is_set(view, &folder) {
        return folders.push(folder);
    }

    // A folder that cannot be listed is reported by whichever check needs it.
    if depth > 0
        && let Ok(names) = view.list(&folder)
    {
        for name in names.iter().filter(|name| !is_markdown(name)) {
            find(view, folder.join(name), depth - 1, folders);
        }
    }
}

pub fn is_set(view: &View<'_>, folder: &BasePath) -> bool {
    view.exists(&folder.join(MANIFEST))
}

/// What a command that shows no set says of them. It is empty if there are none.
pub fn left_out(view: &View<'_>) -> String {
    match folders(view).map_or(0, |folders| folders.len()) {
        0 => String::new(),
        sets => format!(
            "Left out: {} in Commonplace's layout, which `aas verify` checks.\n",
            counted(sets, "set")
        ),
    }
}

/// A set, as far as it can be read.
pub struct Set {
    /// Its Markdown files, also those that its manifest leaves out.
    pub documents: Vec<BasePath>,
    /// `None` if its manifest or its boundary cannot be read.
    pub source: Option<DeclaredSource>,
    boundary: BasePath,
    findings: Findings,
}

impl Set {
    /// Reads the set in `folder`, and holds its files to their digests.
    pub fn read(view: &View<'_>, folder: &BasePath) -> Self {
        let manifest = folder.join(MANIFEST);
        let mut set = Self {
            documents: Vec::new(),
            source: None,
            boundary: folder.join(BOUNDARY),
            findings: Findings::default(),
        };
        if let Err(symlink) = view.refuse_symlinks(&manifest) {
            set.findings = symlink;
            return set;
        }

        let members = match members(view, &manifest) {
            Ok(members) => members,
            Err(cause) => {
                set.findings
                    .push(unreadable("this set", &cause).at(manifest));
                return set;
            }
        };

        let listed = set.findings.ok_or_record(view.list(folder));
        let listed = listed.iter().flat_map(|names| names.iter());
        let mut paths: BTreeSet<BasePath> = listed.map(|name| folder.join(name)).collect();
        for (name, digest) in members {
            let path = folder.join(&name);
            set.findings
                .ok_or_record(expect_digest(view, &path, digest));
            paths.insert(path);
        }

        paths.retain(|path| is_markdown(path) && view.exists(path));
        paths.retain(|path| {
            set.findings
                .ok_or_record(view.refuse_symlinks(path))
                .is_some()
        });
        set.documents = paths.into_iter().collect();

        match source(view, &set.boundary) {
            Ok(source) => set.source = Some(source),
            Err(cause) => {
                let finding = unreadable("what this set cites", &cause);
                set.findings.push(finding.at(&set.boundary));
            }
        }
        set
    }

    /// Proves its documents. `open` finds each source that they rest on, and says what is amiss.
    pub fn check(
        self,
        view: &View<'_>,
        given: &[Identity],
        open: &dyn Fn(&DeclaredSource, &mut Findings) -> FrozenSource,
    ) -> PlainReport {
        let mut report = PlainReport::default();
        if let Some(source) = &self.source {
            let mut remarks = Findings::default();
            let proofs = FileProofs {
                default: &open(source, &mut remarks),
                are_within: false,
                given,
                look_up: &|identity, revision, findings| {
                    pins::of_set(identity, revision, |source| open(source, findings))
                },
            };

            report = proofs.prove(view, &self.documents);
            report.findings.add(remarks.map(|it| it.at(&self.boundary)));
            report.summary.sets = 1;
        }
        report.findings.add(self.findings);
        report
    }
}

fn members(view: &View<'_>, manifest: &BasePath) -> Outcome<Vec<(String, Digest)>> {
    let file = view.require(manifest, String::new)?;
    let top = yaml::parse_file(&*file.text()?)?;
    let entries = top.get("members").and_then(yaml::Node::entries);

    let mut members = Vec::new();
    for entry in entries.unwrap_or_default() {
        let name = quote_for_message(&entry.key);
        let is_inside = paths::join("", &entry.key) == entry.key;
        if !is_inside || paths::is_within(&entry.key, "..") {
            return Err(cause(&format!(
                "its member {name} is no path in its folder"
            )));
        }

        let digest = entry.value.get("sha256").and_then(yaml::Node::text);
        let Some(digest) = digest.and_then(Digest::parse) else {
            return Err(cause(&format!("its member {name} has no `sha256`")));
        };
        members.push((entry.key.clone(), digest));
    }

    if members.is_empty() {
        return Err(cause("its manifest lists no `members`"));
    }
    Ok(members)
}

fn expect_digest(view: &View<'_>, path: &BasePath, pinned: Digest) -> Outcome<()> {
    const HELP: &str = "see what happened to it with `git log -p` and `git diff`; a set is changed only by the tool that wrote it";

    view.refuse_symlinks(path)?;
    let file = view.require(path, || HELP.to_owned())?;
    if file.digest() == pinned {
        return Ok(());
    }

    let mut message = format!("this file does not have the digest that {MANIFEST} gives it");
    if let Some(drift) = file.drift_from(pinned) {
        message += &format!(": {drift}");
    }
    let finding = Finding::new(Code::PinMismatch, message, HELP);
    Err(finding.comparing(pinned, file.digest()).at(path).into())
}

/// Its `source.path` is a place on its author's machine, and is never opened.
fn source(view: &View<'_>, boundary: &BasePath) -> Outcome<DeclaredSource> {
    view.refuse_symlinks(boundary)?;
    let head = view.require(boundary, String::new)?.head()?;
    let value = |key: &str| head.front_matter.get("source")?.get(key)?.text();

    match (value("identity"), value("revision")) {
        (Some(identity), Some(revision)) if !identity.is_empty() => {
            Ok(DeclaredSource::inferred(&Identity::new(identity), revision))
        }
        _ => Err(cause("it gives no `source.identity` and `source.revision`")),
    }
}

fn cause(message: &str) -> Findings {
    Finding::new(Code::LayoutUnknown, message, "").into()
}

fn unreadable(what: &str, cause: &Findings) -> Finding {
    let message = format!("{what} was not checked: {}", cause.worst_message());
    let help =
        "it may be in a layout that `aas` does not know; verify it with the tool that wrote it";
    Finding::new(Code::LayoutUnknown, message, help)
}
