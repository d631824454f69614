//! How one analysis differs from an earlier one. `changes` and the site both tell this.

use std::fmt;
use std::rc::Rc;

use serde::Serialize;

use super::prose::{self, Rewording, WordDiff, Wording};
use super::sources::SourceChange;
use super::wording::{Succession, Wordings};
use crate::check::types::profile::{AxisAnswer, MemoryProfile};
use crate::diagnostic::finding::{Findings, Outcome};
use crate::io::view::View;
use crate::model::declared_source::DeclaredSource;
use crate::model::file::File;
use crate::model::keys;
use crate::model::layout::DocumentKind;
use crate::publication::Publication;
use crate::syntax::document::Document;

/// One of the two analyses.
pub struct Edition {
    result: Rc<Document>,
    /// `None` if its text is not at hand.
    pub review: Option<Rc<Document>>,
    sources: Vec<DeclaredSource>,
}

impl Edition {
    /// A superseded publication has no review.
    pub fn of(view: &View<'_>, publication: &Publication) -> Outcome<Self> {
        let mut review = None;
        if publication.is_current() {
            review = Some(publication.review_file(view)?.document()?);
        }

        Ok(Self {
            result: publication.result_file(view)?.document()?,
            review,
            sources: publication.sources(view, &mut Findings::default()),
        })
    }

    /// What stands before a first analysis, or after a withdrawal.
    pub fn blank() -> Outcome<Self> {
        let blank = File::new("", "---\n{}\n---\n").document()?;
        Ok(Self {
            review: Some(Rc::clone(&blank)),
            result: blank,
            sources: Vec::new(),
        })
    }
}

/// All that differs between two analyses.
#[derive(Default, Debug)]
pub struct Difference {
    /// Every source of either.
    pub sources: Vec<SourceChange>,
    pub axes: Vec<AxisChange>,
    pub records: RecordChanges,
    /// Of the comparison's scope, and of what is said for each axis.
    pub notes: Vec<Rewording>,
    pub front_matter: Vec<Rewording>,
    /// Outside its records.
    pub result: Vec<Rewording>,
    /// `None` unless both reviews are at hand.
    pub review: Option<Vec<Rewording>>,
}

/// Where in an analysis words may change.
#[derive(Clone, Copy, PartialEq)]
pub enum ChangedPart {
    Review,
    Result,
    Notes,
    FrontMatter,
    Records,
}

impl fmt::Display for ChangedPart {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Review => "review",
            Self::Result => "result",
            Self::Notes => "notes on the axes",
            Self::FrontMatter => "front matter",
            Self::Records => "records",
        })
    }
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
#[derive(Clone, Debug, Serialize)]
pub struct RecordChange {
    pub id: String,
    pub words: WordDiff,
}

impl Difference {
    pub fn between(old: &Edition, new: &Edition) -> Self {
        let sources = SourceChange::between(&old.sources, &new.sources);
        let succession = Succession {
            runs: (old.result.value(keys::RUN_ID)).zip(new.result.value(keys::RUN_ID)),
            revisions: sources.iter().filter_map(SourceChange::movement).collect(),
        };

        let before = Wordings::of(&old.result, DocumentKind::Result, &succession);
        let after = Wordings::of(&new.result, DocumentKind::Result, &succession);
        let mut front_matter = prose::changes_by_place(&before.front_matter, &after.front_matter);

        let mut review = None;
        if let (Some(old), Some(new)) = (&old.review, &new.review) {
            let before = Wordings::of(old, DocumentKind::Review, &succession);
            let after = Wordings::of(new, DocumentKind::Review, &succession);
            front_matter.extend(prose::changes_by_place(
                &before.front_matter,
                &after.front_matter,
            ));
            review = Some(prose::changes_in_order(&before.prose, &after.prose));
        }

        let old_profile = MemoryProfile::read(&old.result.front_matter);
        let new_profile = MemoryProfile::read(&new.result.front_matter);
        Self {
            axes: AxisChange::between(&old_profile, &new_profile),
            records: RecordChanges::between(&before.records, &after.records),
            notes: prose::changes_by_place(&before.notes, &after.notes),
            result: prose::changes_in_order(&before.prose, &after.prose),
            front_matter,
            review,
            sources,
        }
    }

    /// The rewordings outside the records, by the part that they are in. No part is empty.
    pub fn rewordings(&self) -> impl Iterator<Item = (ChangedPart, &[Rewording])> {
        let parts = [
            (
                ChangedPart::Review,
                self.review.as_deref().unwrap_or_default(),
            ),
            (ChangedPart::Result, &self.result),
            (ChangedPart::Notes, &self.notes),
            (ChangedPart::FrontMatter, &self.front_matter),
        ];
        parts.into_iter().filter(|(_, all)| !all.is_empty())
    }

    /// What a reader could not tell from the changes that are listed.
    pub fn remark(&self) -> Option<&'static str> {
        let is_unchanged =
            self.axes.is_empty() && self.records.is_empty() && self.rewordings().next().is_none();
        let has_moved = self.sources.iter().any(|it| it.movement().is_some());

        if self.review.is_none() {
            Some(
                "The earlier review's text is not at hand, so changes to the review are not shown.",
            )
        } else if is_unchanged && has_moved {
            Some("No axis and no word changed, the places of citations aside.")
        } else if is_unchanged {
            Some("No axis and no word changed.")
        } else {
            None
        }
    }
}

impl AxisChange {
    /// The axes on which two profiles differ.
    pub fn between(old: &MemoryProfile, new: &MemoryProfile) -> Vec<Self> {
        let pairs = old.differences(new).into_iter();
        pairs.map(|(old, new)| Self { old, new }).collect()
    }
}

impl RecordChanges {
    fn is_empty(&self) -> bool {
        self.added.is_empty() && self.removed.is_empty() && self.reworded.is_empty()
    }

    fn between(old: &[Wording], new: &[Wording]) -> Self {
        let change = |record: &Wording, words| RecordChange {
            id: record.place.clone(),
            words,
        };

        let mut changes = Self::default();
        for pair in prose::paired(old, new) {
            match pair {
                (None, Some(new)) => changes
                    .added
                    .push(change(new, prose::word_diff("", &new.text))),
                (Some(old), None) => changes
                    .removed
                    .push(change(old, prose::word_diff(&old.text, ""))),
                (Some(old), Some(new)) => {
                    let rewording = old.changed_to(new);
                    changes
                        .reworded
                        .extend(rewording.map(|it| change(new, it.words)));
                }
                (None, None) => {}
            }
        }
        changes
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compare::prose::{WordChange, Words};
    use crate::syntax::identity::Identity;

    /// An analysis at the commit that repeats this digit.
    fn edition(digit: &str, text: &str) -> Edition {
        let commit = digit.repeat(40);
        let link = format!("https://github.com/o/r/blob/{commit}");
        let text = text.replace("BLOB", &link).replace("COMMIT", &commit);
        let (front_matter, body) = text.split_once("\n---\n").unwrap_or(("a: 1", &text));

        let result = File::new("result.md", format!("---\n{front_matter}\n---\n{body}"));
        Edition {
            result: result.document().unwrap(),
            sources: vec![DeclaredSource::inferred(&Identity::new("o/r"), &commit)],
            ..Edition::blank().unwrap()
        }
    }

    /// Each change, from `old` at the commit `a` to `new` at the commit `digit`.
    fn told(old: &str, digit: &str, new: &str) -> Vec<String> {
        let mark = |words: &Words| match words.change {
            WordChange::Kept => words.text.clone(),
            WordChange::Removed => format!("[-{}-]", words.text),
            WordChange::Added => format!("{{+{}+}}", words.text),
        };
        let line = |place: &str, words: &WordDiff| {
            let words: Vec<String> = words.iter().map(mark).collect();
            format!("{place}: {}", words.join(" "))
        };

        let difference = Difference::between(&edition("a", old), &edition(digit, new));
        let records = &difference.records;
        let records = [&records.added, &records.removed, &records.reworded];
        let records = records.into_iter().flatten();
        let others = difference.rewordings().flat_map(|(_, all)| all);
        (records.map(|it| line(&it.id, &it.words)))
            .chain(others.map(|it| line(&it.place, &it.words)))
            .collect()
    }

    #[test]
    fn records_are_matched_by_their_ids_however_they_are_set() {
        let old = "## Shared records\n\nOBJ-1 — notes\nOBJ-2 — a list\n\n- RTE-1 — gone";
        let new = "## Shared records\n\n- OBJ-1 — notes\n- **OBJ-2**: an index\n- RTE-2 — new";
        assert_eq!(
            told(old, "a", new),
            [
                "RTE-2: {+new+}",
                "RTE-1: [-gone-]",
                "OBJ-2: [-a list-] {+an index+}"
            ]
        );
    }

    #[test]
    fn a_word_is_reported_wherever_it_stands() {
        for text in [
            "# T\n\nSame.\n\nIt is WORD",
            "# WORD",
            "| WORD |\n|-|\n| a |",
            "```\nWORD\n```",
            "<!-- WORD -->",
            "> WORD\n> --- `a.py:1` @ `COMMIT`",
            "[a](https://example.org/WORD)",
            "## Run identity\n\nWORD",
            "## Source register\n\n| SRC-1 | a |\nWORD",
            "description: WORD\n---\n",
            "tags: [WORD]\n---\n",
            "memory-comparison: {scope: WORD}\n---\n",
            "memory-comparison: {axes: {lineage: {assessment: uninspected, note: WORD}}}\n---\n",
        ] {
            let told = told(
                &text.replace("WORD", "safe"),
                "b",
                &text.replace("WORD", "risky"),
            );
            let added = told.iter().filter_map(|line| line.split_once("{+"));
            assert_eq!(
                added.filter(|(_, it)| it.contains("risky")).count(),
                1,
                "{text}"
            );
            assert_eq!(told.len(), 1, "{text}");
        }
    }

    #[test]
    fn a_citation_moves_only_with_its_source() {
        let text = "At COMMIT it *asks* (`a.py:3`), [twice](BLOB/a.py#L3).\n\n\
                    > x\n> --- `a.py:3` @ `COMMIT`";
        let moved = text.replace('3', "4").replace(" *asks*", "\r\nasks");

        assert_eq!(told(text, "b", &moved), [""; 0]);
        assert_eq!(told(text, "a", &moved).len(), 2);
    }
}
