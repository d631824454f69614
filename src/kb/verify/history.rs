//! Catches what is consistent today but was rewritten, such as a result and its pin changed together.

use std::collections::HashMap;

use super::shard::Shard;
use crate::check::publication;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::diagnostic::wording::{quote_for_message, shell_word};
use crate::io::git::{Commit, Entry, Repository};
use crate::io::view::View;
use crate::model::file::File;
use crate::model::layout::{RETAINED, REVIEWS, ReviewPath};
use crate::model::run_id::RunId;
use crate::syntax::paths;

pub fn check(view: &View<'_>, since: &str, shard: Shard) -> Outcome<Findings> {
    let repository = view.base.required_repository("`--since`")?;
    let unknown = || {
        Finding::new(
            Code::Usage,
            format!("`--since` {} names no commit", quote_for_message(since)),
            "name one that this clone has; a shallow clone may need more history",
        )
    };
    let past = Past {
        view,
        repository,
        commit: repository.commit_at(since)?.ok_or_else(unknown)?,
        since,
    };
    let mut findings = Findings::default();
    for (path, entry) in shard
        .share_of(past.files(RETAINED)?)
        .into_iter()
        .filter(|(path, _)| paths::file_name(path) == "result.md")
    {
        let how = match view.base.view().read(&path) {
            Ok(None) => "deleted",
            Ok(Some(file)) if repository.blob_id(file.bytes())? == entry.id => continue,
            _ => "changed",
        };
        findings.push(past.rewritten(&path, &format!("this retained result was {how}")));
    }
    findings.add(past.reviews(shard)?);
    Ok(findings)
}

struct Past<'a> {
    view: &'a View<'a>,
    repository: &'a Repository,
    commit: Commit,
    since: &'a str,
}

impl Past<'_> {
    /// The files below a folder, by their paths from the root.
    fn files(&self, folder: &str) -> Outcome<Vec<(String, Entry)>> {
        let tracked = self.view.base.tracked_as(folder);
        Ok(self
            .commit
            .files(&tracked, |_| true)?
            .into_iter()
            .map(|entry| (format!("{folder}{}", &entry.name[tracked.len()..]), entry))
            .collect())
    }

    fn rewritten(&self, path: &str, what: &str) -> Finding {
        let help = format!(
            "published bytes are only replaced by a new run; undo this with: git checkout {} -- {}",
            shell_word(self.since),
            shell_word(path)
        );
        Finding::new(
            Code::HistoryRewritten,
            format!("{what} since {}", quote_for_message(self.since)),
            help,
        )
        .at(path)
    }

    /// The generated reviews of the past whose path no longer holds the same bytes.
    fn displaced(&self) -> Outcome<Vec<Displaced>> {
        let mut displaced = Vec::new();
        for (path, entry) in self
            .files(REVIEWS)?
            .into_iter()
            .filter(|(path, _)| ReviewPath::parse(path).is_some())
        {
            let now = self.view.base.view().read(&path).ok().flatten();
            if now
                .map(|file| self.repository.blob_id(file.bytes()))
                .transpose()?
                != Some(entry.id)
            {
                let run = publication::run_of(&File::new("", self.commit.read(&entry, &path)?));
                displaced.extend(run.map(|run| Displaced { path, run, entry }));
            }
        }
        Ok(displaced)
    }

    fn reviews(&self, shard: Shard) -> Outcome<Findings> {
        let (displaced, mut findings) = (self.displaced()?, Findings::default());
        let by_path: HashMap<&str, &Displaced> = displaced
            .iter()
            .map(|old| (old.path.as_str(), old))
            .collect();
        let by_run: HashMap<&RunId, &Displaced> =
            displaced.iter().map(|old| (&old.run, old)).collect();
        for path in shard
            .share_of(self.view.reviews()?)
            .iter()
            .filter(|_| !displaced.is_empty())
        {
            let Ok(Some(file)) = self.view.base.view().read(path.as_str()) else {
                continue;
            };
            let (run, blob) = (
                publication::run_of(&file),
                self.repository.blob_id(file.bytes())?,
            );
            let changed = || self.rewritten(path.as_str(), "this review changed without a new run");
            // A review is followed by its run as well as by its path, so that moving it hides no edit.
            match (
                run.as_ref().and_then(|run| by_run.get(run)),
                by_path.get(path.as_str()),
                &run,
            ) {
                (Some(old), ..) => findings.add((old.entry.id != blob).then(changed)),
                (None, Some(_), None) => findings.push(changed()),
                (None, Some(old), Some(run))
                    if self
                        .commit
                        .entry(&self.view.base.tracked_as(&run.retained()))?
                        .is_some() =>
                {
                    // Bytes that were committed before are what `restore` puts back. Any others no run has published.
                    let restored = self.rewritten(
                        path.as_str(),
                        &format!("this review went back to the earlier run {run}"),
                    );
                    let is_restored =
                        self.repository
                            .ever_held(&self.commit, &old.entry.name, blob)?;
                    findings.push(if is_restored {
                        restored.with_severity(Severity::Warning)
                    } else {
                        changed()
                    });
                }
                _ => {}
            }
        }
        Ok(findings)
    }
}

struct Displaced {
    path: String,
    run: RunId,
    entry: Entry,
}
