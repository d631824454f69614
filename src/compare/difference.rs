//! How one analysis differs from an earlier one.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use super::prose::{self, WordDiff};
use crate::check::types::profile::{AxisAnswer, MemoryProfile};
use crate::check::types::records::Records;
use crate::model::layout::DocumentKind;
use crate::syntax::document::Document;

/// What changed between two results, and between their reviews if both are at hand.
#[derive(Default, Debug)]
pub struct Difference {
    pub axes: Vec<AxisChange>,
    pub records: RecordChanges,
    /// The passages of the review that changed.
    pub prose: Vec<WordDiff>,
}

/// An axis whose assessment, basis or values changed. `new.axis` says which it is.
#[derive(Debug)]
pub struct AxisChange {
    pub old: AxisAnswer,
    pub new: AxisAnswer,
}

/// The records of two results, matched by ID.
#[derive(Default, Debug, Serialize)]
pub struct RecordChanges {
    pub added: Vec<RecordChange>,
    pub removed: Vec<RecordChange>,
    pub reworded: Vec<RecordChange>,
}

/// One record, with the word diff of what is said of it after its ID.
#[derive(Debug, Serialize)]
pub struct RecordChange {
    pub id: String,
    pub words: WordDiff,
}

impl Difference {
    /// The axes and records in which the result `new` differs from `old`.
    pub fn of_results(old: &Document, new: &Document) -> Self {
        let old_profile = MemoryProfile::read(&old.front_matter);
        let new_profile = MemoryProfile::read(&new.front_matter);

        Self {
            axes: AxisChange::between(&old_profile, &new_profile),
            records: RecordChanges::between(old, new),
            prose: Vec::new(),
        }
    }

    /// Adds the word diff of the two reviews.
    pub fn with_reviews(self, old: &Document, new: &Document) -> Self {
        let renaming = Neutraliser::of(old, new, ["analysis-run", "reviewed-revision"]);
        let old_body = renaming.apply(&old.text.content[old.body.clone()]);
        let new_body = &new.text.content[new.body.clone()];

        let with_description = |review: &Document, body: &str| {
            let mut paragraphs = prose::paragraphs(body);
            paragraphs.splice(..0, review.value("description").map(str::to_owned));
            paragraphs
        };
        let prose = prose::changed_passages(
            &with_description(old, &old_body),
            &with_description(new, new_body),
        );
        Self { prose, ..self }
    }

    /// Whether no axis, no record and no word of the review changed.
    pub fn is_empty(&self) -> bool {
        self.axes.is_empty() && self.records.is_empty() && self.prose.is_empty()
    }
}

impl AxisChange {
    /// The axes on which two profiles differ.
    pub fn between(old: &MemoryProfile, new: &MemoryProfile) -> Vec<Self> {
        let change = |(old, new): (&AxisAnswer, &AxisAnswer)| Self {
            old: old.clone(),
            new: new.clone(),
        };
        old.differences(new).map(change).collect()
    }
}

impl RecordChanges {
    /// Whether every record is as it was.
    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && self.removed.is_empty() && self.reworded.is_empty()
    }

    fn between(old: &Document, new: &Document) -> Self {
        let renaming = Neutraliser::of(old, new, ["run-id", "reviewed-boundary"]);
        let old_records = wordings(old);
        let new_records = wordings(new);
        let old_by_id: HashMap<&str, &String> =
            old_records.iter().map(|(id, words)| (*id, words)).collect();
        let new_ids: HashSet<&str> = new_records.iter().map(|(id, _)| *id).collect();

        let mut changes = Self::default();
        for (id, after) in &new_records {
            let Some(before) = old_by_id.get(id) else {
                changes.added.push(RecordChange::new(id, "", after));
                continue;
            };
            let renamed = renaming.apply(before);
            if *before != after && renamed != *after {
                let change = RecordChange::new(id, &renamed, after);
                changes.reworded.push(change);
            }
        }
        for (id, before) in &old_records {
            if !new_ids.contains(id) {
                changes.removed.push(RecordChange::new(id, before, ""));
            }
        }
        changes
    }
}

impl RecordChange {
    fn new(id: &str, before: &str, after: &str) -> Self {
        Self {
            id: id.to_owned(),
            words: prose::word_diff(before, after),
        }
    }
}

/// Each record of a result, with what is said of it as plain text.
fn wordings(result: &Document) -> Vec<(&str, String)> {
    let mut wordings = Vec::new();
    for declaration in Records::of(result, DocumentKind::Result).declarations() {
        let markdown = result.text.content[declaration.passage].trim_start();
        let text = prose::paragraphs(markdown).join(" ");

        let text = text.trim_matches(['|', ' ']);
        let text = text.strip_prefix(declaration.id).unwrap_or(text);
        let text = text.trim_start_matches([' ', '|', ':', '.', '-', '–', '—']);
        wordings.push((declaration.id, text.to_owned()));
    }
    wordings
}

/// The run's ID and the revision differ between any two analyses, and stand in every attribution.
/// Writing the later ones into the earlier text leaves only the changes that somebody made.
struct Neutraliser<'a>(Vec<(&'a str, &'a str)>);

impl<'a> Neutraliser<'a> {
    /// A capture's label, such as `v1`, is too short to be told from ordinary words.
    const SHORTEST: usize = 12;

    fn of(old: &'a Document, new: &'a Document, keys: [&str; 2]) -> Self {
        let pairs = keys
            .into_iter()
            .filter_map(|key| old.value(key).zip(new.value(key)))
            .filter(|(before, _)| before.len() >= Self::SHORTEST);
        Self(pairs.collect())
    }

    fn apply(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for (before, after) in &self.0 {
            text = text.replace(before, after);
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use super::*;
    use crate::model::file::File;

    fn result(commit: char, records: &str) -> Rc<Document> {
        let commit = commit.to_string().repeat(40);
        let records = records.replace("COMMIT", &commit);
        let text = format!("---\nreviewed-boundary: {commit}\n---\n## Shared records\n\n{records}");
        File::new("result.md", text).document().unwrap()
    }

    #[test]
    fn records_are_added_removed_or_reworded_but_a_new_commit_is_no_rewording() {
        let quoted = "- OBJ-1 — notes\n\n> x\n> --- `a.py` @ `COMMIT`\n\n";
        let old = result('a', &format!("{quoted}- OBJ-2 — a list\n- RTE-1 — gone"));
        let new = result(
            'b',
            &format!("{quoted}- **OBJ-2**: an index\n- RTE-2 — new"),
        );

        let records = Difference::of_results(&old, &new).records;
        let ids = |changes: &[RecordChange]| -> Vec<String> {
            changes.iter().map(|change| change.id.clone()).collect()
        };
        assert_eq!(ids(&records.added), ["RTE-2"]);
        assert_eq!(ids(&records.removed), ["RTE-1"]);
        assert_eq!(ids(&records.reworded), ["OBJ-2"]);
        assert_eq!(
            records.reworded[0].words,
            prose::word_diff("a list", "an index")
        );
    }
}
