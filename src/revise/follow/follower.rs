//! Finds what each cited file has become, and reads it only if its bytes differ.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use super::cells;
use super::course::{Course, State, place_of};
use super::text::Versions;
use crate::check::evidence;
use crate::check::evidence::proof::{Proof, Verdict};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::Outcome;
use crate::io::git::Kind;
use crate::model::run_id::RunId;
use crate::source::changes::FileChange;
use crate::source::frozen::FrozenSource;
use crate::source::hits::Hits;
use crate::source::tree::SourceTree;
use crate::syntax::document::Document;
use crate::syntax::place::Place;

/// Two trees that have the same sources, in the same order.
pub struct Follower<'a> {
    earlier: &'a SourceTree,
    later: &'a SourceTree,
    /// For each source. Listing them takes time, and most citations do without.
    changes: Vec<OnceCell<Outcome<Vec<FileChange>>>>,
    renames: Vec<OnceCell<HashMap<String, String>>>,
}

/// A published document, with what has become of its citations.
pub struct FollowedDocument {
    pub document: Rc<Document>,
    proofs: Vec<Proof>,
    courses: Vec<Option<Course>>,
}

impl FollowedDocument {
    pub fn citations(&self) -> impl Iterator<Item = (&Proof, Option<&Course>)> {
        let courses = self.courses.iter().map(Option::as_ref);
        self.proofs.iter().zip(courses)
    }
}

/// The citations of one file, each with its position among all and the place that it rests on.
type CitationsOfFile<'p> = Vec<(usize, &'p Proof, Place)>;

impl<'a> Follower<'a> {
    pub fn new(earlier: &'a SourceTree, later: &'a SourceTree) -> Self {
        Self {
            earlier,
            later,
            changes: vec![OnceCell::new(); earlier.sources().len()],
            renames: vec![OnceCell::new(); earlier.sources().len()],
        }
    }

    /// Each source, as it was and as it is.
    pub fn sources(&self) -> impl Iterator<Item = (&'a FrozenSource, &'a FrozenSource)> + use<'a> {
        self.earlier.sources().iter().zip(self.later.sources())
    }

    /// Whether any source is at another revision.
    pub fn has_moved(&self) -> bool {
        self.sources()
            .any(|(old, new)| old.revision != new.revision)
    }

    /// The files that differ in the source at this position, by its own paths.
    pub fn changes(&self, source: usize) -> Outcome<&[FileChange]> {
        let earlier = &self.earlier.sources()[source];
        let later = &self.later.sources()[source];

        match self.changes[source].get_or_init(|| earlier.changes_to(later)) {
            Ok(changes) => Ok(changes),
            Err(findings) => Err(findings.clone()),
        }
    }

    /// The new path of each file of that source that was renamed.
    pub fn renames(&self, source: usize) -> Outcome<&HashMap<String, String>> {
        let renames = self.changes(source)?.iter().filter_map(|it| match it {
            FileChange::Renamed { from, to } => Some((from.clone(), to.clone())),
            _ => None,
        });
        Ok(self.renames[source].get_or_init(|| renames.collect()))
    }

    /// Proves the result and the review of `run` against the earlier tree, and follows them.
    pub fn follow_documents(
        &self,
        [result, review]: [Rc<Document>; 2],
        run: &RunId,
    ) -> Outcome<[FollowedDocument; 2]> {
        let mut proofs = evidence::prove(&[&result, &review], self.earlier, run).into_iter();
        let mut follow = |document| {
            let proofs = proofs.next().unwrap_or_default();
            Outcome::Ok(FollowedDocument {
                courses: self.follow(&proofs)?,
                document,
                proofs,
            })
        };
        Ok([follow(result)?, follow(review)?])
    }

    /// A course for each of `proofs`, which were made against the earlier tree. One has none if it
    /// names no file and is no search, or its source is not at hand in both trees.
    pub fn follow(&self, proofs: &[Proof]) -> Outcome<Vec<Option<Course>>> {
        let mut by_file: BTreeMap<&str, CitationsOfFile<'_>> = BTreeMap::new();
        for (index, proof) in proofs.iter().enumerate() {
            if let Some(cited) = &proof.cited
                && self.earlier.sources()[cited.source].is_at_hand()
                && self.later.sources()[cited.source].is_at_hand()
            {
                let citing = (index, proof, place_of(proof, &cited.place));
                by_file.entry(&cited.place.path).or_default().push(citing);
            }
        }

        let mut courses = Vec::new();
        for proof in proofs {
            courses.push(self.search_again(proof)?);
        }
        for (path, citing) in by_file {
            for (index, course) in self.follow_file(path, citing)? {
                courses[index] = Some(course);
            }
        }
        Ok(courses)
    }

    /// `None` unless `proof` is of a search that was not false, and that the later tree can settle.
    fn search_again(&self, proof: &Proof) -> Outcome<Option<Course>> {
        let search = proof.citation.search();
        let Some(search) = search.filter(|_| proof.verdict != Verdict::False) else {
            return Ok(None);
        };
        let place = Place::whole(search.terms.paths.first().map_or("", String::as_str));

        let hits = match Hits::of(&search.terms, self.later) {
            Ok(Some(hits)) => hits,
            Ok(None) => return Ok(None),
            Err(findings) if findings.has(Code::CitedFile) => {
                return Ok(Some(Course::new(State::Gone, place, None)));
            }
            Err(findings) => return Err(findings),
        };

        // A seal tells how many the earlier hits were, but not what they said.
        let is_same = match &proof.hits {
            Some(earlier) => earlier.has_same_text(&hits),
            None => {
                search.matches == hits.search.matches && (search.matches == 0 || !self.has_moved())
            }
        };
        let state = if is_same { State::Same } else { State::Changed };
        Ok(Some(Course {
            hits: Some(hits),
            ..Course::new(state, place.clone(), Some(place))
        }))
    }

    fn follow_file(
        &self,
        path: &str,
        citing: CitationsOfFile<'_>,
    ) -> Outcome<Vec<(usize, Course)>> {
        let Some(located) = self.earlier.locate(path) else {
            return Ok(Vec::new());
        };
        let earlier = located.source;
        let later = &self.later.sources()[located.index];

        // A citation that was false from the start has nothing to follow.
        let Some(kind) = earlier.kind_at(located.path)? else {
            return Ok(Vec::new());
        };
        let Some(successor) = self.successor(located.index, located.path, kind)? else {
            return Ok(each(citing, gone));
        };
        let later_path = later.path_in_tree(&successor);

        // A folder has no text of its own to change.
        if kind == Kind::Folder || earlier.has_same_file(located.path, later, &successor)? {
            return Ok(each(citing, |_, place| {
                let path = later_path.clone();
                Course::carried(place.clone(), Place { path, ..place })
            }));
        }

        let mut courses = self.follow_edits(path, &later_path, citing)?;
        for (_, course) in &mut courses {
            course.is_file_changed = true;
        }
        Ok(courses)
    }

    /// The source's own path of what stood at `path`, unless that was deleted.
    fn successor(&self, source: usize, path: &str, kind: Kind) -> Outcome<Option<String>> {
        let later = &self.later.sources()[source];
        if later.kind_at(path)? == Some(kind) {
            return Ok(Some(path.to_owned()));
        }
        Ok(self.renames(source)?.get(path).cloned())
    }

    fn follow_edits(
        &self,
        path: &str,
        later_path: &str,
        citing: CitationsOfFile<'_>,
    ) -> Outcome<Vec<(usize, Course)>> {
        let (in_parts, whole): (CitationsOfFile<'_>, CitationsOfFile<'_>) = citing
            .into_iter()
            .partition(|(_, proof, place)| place.is_partial() || proof.citation.quoted.is_some());
        let mut courses = each(whole, |_, place| {
            Course::new(State::Changed, place, Some(Place::whole(later_path)))
        });
        if in_parts.is_empty() {
            return Ok(courses);
        }

        let earlier = self.earlier.file(path)?;
        let later = self.later.file(later_path)?;
        let earlier = earlier.to_bytes()?;
        let later = later.to_bytes()?;

        let mut by_cell: BTreeMap<Option<u64>, CitationsOfFile<'_>> = BTreeMap::new();
        for citation in in_parts {
            let (_, _, place) = &citation;
            by_cell.entry(place.cell()).or_default().push(citation);
        }

        let notebooks = OnceCell::new();
        for (cell, citing) in by_cell {
            let versions = match cell {
                None => Versions::new(&earlier, &later, Place::whole(later_path)),
                Some(number) => notebooks
                    .get_or_init(|| cells::Notebooks::read(&earlier, &later))
                    .versions_of(number, later_path),
            };
            let (indices, citations): (Vec<usize>, Vec<_>) = citing
                .into_iter()
                .map(|(index, proof, place)| (index, (proof, place)))
                .unzip();
            courses.extend(indices.into_iter().zip(versions.follow(citations)?));
        }
        Ok(courses)
    }
}

fn each(
    citing: CitationsOfFile<'_>,
    course: impl Fn(&Proof, Place) -> Course,
) -> Vec<(usize, Course)> {
    citing
        .into_iter()
        .map(|(index, proof, place)| (index, course(proof, place)))
        .collect()
}

fn gone(proof: &Proof, place: Place) -> Course {
    Course {
        is_file_changed: true,
        is_quote_lost: proof.citation.quoted.is_some(),
        ..Course::new(State::Gone, place, None)
    }
}
