//! Catches what is consistent today but was rewritten, such as a result and its pin changed together.

use std::collections::HashMap;

use super::Shard;
use crate::check::publication;
use crate::io::git::{Commit, Entry, Repository};
use crate::io::view::View;
use crate::model::code::Code;
use crate::model::file::File;
use crate::model::finding::{Finding, Findings, Outcome, Severity};
use crate::model::layout::{self, RETAINED, REVIEWS, ReviewPath};
use crate::model::run_id::RunId;
use crate::model::wording::{shell_word, shown};

pub fn check(view: &View<'_>, since: &str, shard: Shard) -> Outcome<Findings> {
    let repository = view.base.required_repository("`--since`")?;
    let unknown = || {
        Finding::new(
            Code::Usage,
            format!("`--since` {} names no commit", shown(since)),
            "name one that this clone has; a shallow clone may need more history",
        )
    };
    let past = Past { view, repository, commit: repository.commit_at(since)?.ok_or_else(unknown)?, since };
    let mut findings = Findings::default();
    for (path, entry) in
        shard.of(past.files(RETAINED)?).into_iter().filter(|(path, _)| layout::file_name(path) == "result.md")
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
        Finding::new(Code::HistoryRewritten, format!("{what} since {}", shown(self.since)), help).at(path)
    }

    fn reviews(&self, shard: Shard) -> Outcome<Findings> {
        let earlier: HashMap<String, Entry> = self.files(REVIEWS)?.into_iter().collect();
        let run_then = |entry: &Entry| -> Outcome<Option<RunId>> {
            Ok(publication::run_of(&File::new("", self.commit.read(entry, &entry.name)?)))
        };
        // Reviews that are no longer under their old name, so that renaming one hides no edit.
        let mut moved = HashMap::new();
        for (_, entry) in
            earlier.iter().filter(|(path, _)| ReviewPath::parse(path).is_some() && !self.view.exists(path))
        {
            moved.extend(run_then(entry)?.map(|run| (run, entry)));
        }
        let mut findings = Findings::default();
        for path in shard.of(self.view.reviews()?) {
            let Ok(Some(file)) = self.view.base.view().read(path.as_str()) else { continue };
            let Some(entry) = earlier.get(path.as_str()).or_else(|| moved.get(&publication::run_of(&file)?).copied())
            else {
                continue;
            };
            let Some(then) = (if self.repository.blob_id(file.bytes())? == entry.id { None } else { run_then(entry)? })
            else {
                continue;
            };
            match publication::run_of(&file).filter(|now| *now != then) {
                None => findings.push(self.rewritten(path.as_str(), "this review changed without a new run")),

                Some(now) if self.commit.entry(&self.view.base.tracked_as(&now.retained()))?.is_some() => {
                    // Bytes that were committed before are what `restore` puts back. Any others no run has published.
                    let is_restored =
                        self.repository.ever_held(&self.commit, &entry.name, self.repository.blob_id(file.bytes())?)?;
                    let (how, severity) = if is_restored {
                        ("went back to", Severity::Warning)
                    } else {
                        ("changed, and names", Severity::Error)
                    };
                    findings.push(
                        self.rewritten(path.as_str(), &format!("this review {how} the earlier run {now}"))
                            .with_severity(severity),
                    );
                }
                Some(_) => {}
            }
        }
        Ok(findings)
    }
}
