//! What the report of changes says, whichever way it is then set.

use std::collections::BTreeSet;

use crate::cli::commands::reading::tables::revision_notice;
use crate::compare::changes::{ChangeKind, Changes, ReviewChange};
use crate::compare::difference::{AxisChange, ChangedPart, Difference};
use crate::compare::prose::{WordChange, WordDiff, Words};
use crate::diagnostic::severity::Severity;
use crate::diagnostic::wording::counted;
use crate::model::run_id::RunId;
use crate::publication::withdrawal::Withdrawal;

/// A fresh analysis rewords nearly all of its result, and then only a count is of any help.
const MOST_SPELT_OUT: usize = 12;
/// How many unchanged words stand on either side of a change.
const CONTEXT_WORDS: usize = 8;

/// The whole report, as plain text.
pub struct ChangeOutline {
    /// The revision, as the user named it.
    pub since: String,
    /// How many reviews changed in each way.
    pub summary: String,
    pub sections: Vec<ChangeSection>,
}

/// The part on one review, or on one withdrawn result.
#[derive(Default)]
pub struct ChangeSection {
    pub heading: String,
    /// Labels, each with its value.
    pub facts: Vec<(&'static str, String)>,
    /// A table under its headings, or no rows at all.
    pub axes: Vec<Vec<String>>,
    /// Each part of the documents that changed, with the place and the words of each change.
    pub parts: Vec<(ChangedPart, Vec<(String, WordDiff)>)>,
}

impl ChangeOutline {
    pub fn of(changes: &Changes, since: &str) -> Self {
        let reviews = changes.reviews.iter().map(ChangeSection::of_review);
        let results = changes.withdrawn_results.iter();
        let results = results.map(ChangeSection::of_result);
        let audited = changes.audited.iter().map(|report| ChangeSection {
            heading: format!("{}: audited", report.review.file_name()),
            facts: vec![("Audit", report.in_words.clone())],
            ..ChangeSection::default()
        });

        Self {
            since: since.to_owned(),
            summary: summary(changes),
            sections: reviews.chain(audited).chain(results).collect(),
        }
    }
}

fn summary(changes: &Changes) -> String {
    let mut parts = Vec::new();
    for kind in [
        ChangeKind::Added,
        ChangeKind::Replaced,
        ChangeKind::Removed,
        ChangeKind::Withdrawn,
    ] {
        let count = changes.reviews.iter().filter(|of| of.kind == kind).count();
        if count > 0 {
            parts.push(format!("{} {}", counted(count, "review"), verb(kind)));
        }
    }
    if !changes.audited.is_empty() {
        parts.push(format!(
            "{} audited",
            counted(changes.audited.len(), "review")
        ));
    }
    if !changes.withdrawn_results.is_empty() {
        let results = counted(changes.withdrawn_results.len(), "other result");
        parts.push(format!("{results} withdrawn"));
    }

    let errors = changes.findings.iter();
    let errors = errors.filter(|finding| finding.severity > Severity::Note);
    let broken: BTreeSet<_> = errors.map(|finding| &finding.path).collect();
    if !broken.is_empty() {
        let files = counted(broken.len(), "broken file");
        parts.push(format!("{files} left out (see the errors)"));
    }

    if parts.is_empty() {
        "No review changed.".to_owned()
    } else {
        parts.join(", ") + "."
    }
}

fn verb(kind: ChangeKind) -> &'static str {
    match kind {
        ChangeKind::Added => "added",
        ChangeKind::Replaced => "replaced",
        ChangeKind::Removed => "removed",
        ChangeKind::Withdrawn => "withdrawn",
    }
}

impl ChangeSection {
    fn of_result(withdrawal: &Withdrawal) -> Self {
        let run = &withdrawal.run;
        Self {
            heading: format!("The result of {run}: withdrawn"),
            facts: withdrawal_facts(withdrawal),
            ..Self::default()
        }
    }

    fn of_review(change: &ReviewChange) -> Self {
        let mut section = Self {
            heading: format!("{}: {}", change.review.file_name(), verb(change.kind)),
            facts: facts(change),
            ..Self::default()
        };

        let difference = &change.difference;
        match change.kind {
            // Git shows the whole of such a review, so its words are not repeated.
            ChangeKind::Added => {
                let records = difference.records.added.len();
                section.facts.push(("Records", records.to_string()));
                section.axes = first_axes(&difference.axes);
            }
            ChangeKind::Replaced => {
                section.axes = changed_axes(&difference.axes);
                let is_fresh = change.new.as_ref().is_some_and(|new| new.revises.is_none());
                section.add_words(difference, is_fresh);
            }
            ChangeKind::Removed | ChangeKind::Withdrawn => {}
        }
        section
    }

    fn add_words(&mut self, difference: &Difference, is_fresh: bool) {
        let records = &difference.records;
        let mut in_records = Vec::new();
        for (label, group) in [
            ("Records added", &records.added),
            ("Records removed", &records.removed),
            ("Records reworded", &records.reworded),
        ] {
            let ids: Vec<&str> = group.iter().map(|record| record.id.as_str()).collect();
            if !ids.is_empty() {
                self.facts.push((label, ids.join(", ")));
            }
            in_records.extend(group.iter().map(|it| (it.id.clone(), shortened(&it.words))));
        }

        let mut parts = Vec::new();
        for (part, all) in difference.rewordings() {
            let all = all
                .iter()
                .map(|it| (it.place.clone(), shortened(&it.words)));
            parts.push((part, all.collect()));
        }
        if !in_records.is_empty() {
            parts.push((ChangedPart::Records, in_records));
        }

        for (part, all) in parts {
            if is_fresh && part != ChangedPart::Review && all.len() > MOST_SPELT_OUT {
                let fact = format!("{} changes in the {part}; `--json` has them", all.len());
                self.facts.push(("Not shown", fact));
            } else {
                self.parts.push((part, all));
            }
        }
    }
}

fn facts(change: &ReviewChange) -> Vec<(&'static str, String)> {
    let old = change.old.as_ref();
    let new = change.new.as_ref();
    let old_run = change.old_run.as_ref().map(RunId::as_str);
    let new_run = new.map(|new| new.run.as_str());

    let candidates = [
        (
            "System",
            old.map(|old| &*old.system),
            new.map(|new| &*new.system),
        ),
        ("Run", old_run, new_run),
    ];
    let mut facts = Vec::new();
    for (label, before, after) in candidates {
        facts.extend(transition(before, after).map(|text| (label, text)));
    }

    let sources = change.difference.sources.iter();
    facts.extend(sources.map(|source| ("Source", source.account())));

    if let Some(new) = new {
        facts.extend(revision_notice(new).map(|notice| ("Revision", notice)));
        let audit = change.audit.as_ref().map(|audit| &*audit.in_words);
        facts.push(("Audit", audit.unwrap_or("none").to_owned()));
        if change.kind == ChangeKind::Added {
            facts.push(("Description", new.description.clone()));
        }
    }
    facts.extend(change.withdrawal.iter().flat_map(withdrawal_facts));
    facts.extend(caveat(change).map(|caveat| ("Note", caveat.to_owned())));
    facts
}

/// `old → new`, or one of them if there is no other or no difference.
fn transition(old: Option<&str>, new: Option<&str>) -> Option<String> {
    match (old, new) {
        (Some(old), Some(new)) if old != new => Some(format!("{old} → {new}")),
        _ => new.or(old).map(str::to_owned),
    }
}

fn withdrawal_facts(withdrawal: &Withdrawal) -> Vec<(&'static str, String)> {
    let mut facts = vec![("Withdrawn for", withdrawal.reason.clone())];
    if withdrawal.purged {
        facts.push(("Purged", "Its text is not repeated here.".to_owned()));
    }
    facts
}

/// What a reviewer could otherwise overlook or misread.
fn caveat(change: &ReviewChange) -> Option<&'static str> {
    if change.kind == ChangeKind::Removed {
        return Some("It was not withdrawn, so no reason is on record.");
    }
    let (old_run, new) = change.old_run.as_ref().zip(change.new.as_ref())?;

    if *old_run == new.run {
        Some("The review was edited, and no run published the edit.")
    } else if change.old.is_none() {
        Some("The earlier review could not be followed to its result, so nothing is compared.")
    } else if change.withdrawal.as_ref().is_none_or(|it| !it.purged) {
        change.difference.remark()
    } else {
        None
    }
}

fn first_axes(changes: &[AxisChange]) -> Vec<Vec<String>> {
    let row = |change: &AxisChange| vec![change.new.axis.clone(), change.new.summary_with_basis()];
    headed(&["Axis", "Finding"], changes.iter().map(row).collect())
}

fn changed_axes(changes: &[AxisChange]) -> Vec<Vec<String>> {
    let row = |AxisChange { old, new }: &AxisChange| {
        let name = new.axis.clone();
        vec![name, old.summary_with_basis(), new.summary_with_basis()]
    };
    headed(
        &["Axis", "Before", "After"],
        changes.iter().map(row).collect(),
    )
}

fn headed(headings: &[&str], mut rows: Vec<Vec<String>>) -> Vec<Vec<String>> {
    if !rows.is_empty() {
        rows.insert(0, headings.iter().map(|&text| text.to_owned()).collect());
    }
    rows
}

/// The passage with an ellipsis for the unchanged words that are far from any change.
fn shortened(passage: &WordDiff) -> WordDiff {
    let mut parts = Vec::new();
    for (index, part) in passage.iter().enumerate() {
        let words: Vec<&str> = part.text.split(' ').collect();
        let head = if index > 0 { CONTEXT_WORDS } else { 0 };
        let tail = if index + 1 < passage.len() {
            CONTEXT_WORDS
        } else {
            0
        };

        let mut text = part.text.clone();
        if part.change == WordChange::Kept && words.len() > head + tail + CONTEXT_WORDS {
            let kept = [&words[..head], &["…"], &words[words.len() - tail..]];
            text = kept.concat().join(" ");
        }
        parts.push(Words { text, ..*part });
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compare::prose::word_diff;

    #[test]
    fn only_the_words_near_a_change_are_shown() {
        let numbers: Vec<String> = (1..=20).map(|number| number.to_string()).collect();
        let numbers = numbers.join(" ");
        let passage = word_diff(
            &format!("{numbers} old {numbers}"),
            &format!("{numbers} new {numbers}"),
        );

        let texts: Vec<String> = shortened(&passage).into_iter().map(|of| of.text).collect();
        assert_eq!(
            texts,
            [
                "… 13 14 15 16 17 18 19 20",
                "old",
                "new",
                "1 2 3 4 5 6 7 8 …"
            ]
        );
    }
}
