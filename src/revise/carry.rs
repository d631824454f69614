//! Rewrites a published document for the new run. The text of a quote is never touched.

use std::collections::{BTreeMap, HashMap};

use super::follow::{FollowedDocument, Follower};
use super::marks;
use super::relocate;
use crate::check::evidence::proof::Proof;
use crate::diagnostic::finding::Outcome;
use crate::diagnostic::text::Span;
use crate::diagnostic::wording::code_span;
use crate::model::run_id::continues_a_name;
use crate::source::frozen::FrozenSource;
use crate::syntax::revision::{abbreviates, is_abbreviated_commit_id};

/// What changes in every document of one revision.
pub struct Carrier<'a> {
    /// Each source, as it was and as it is.
    sources: Vec<(&'a FrozenSource, &'a FrozenSource)>,
    /// IDs and digests, each with the one that takes its place.
    names: Vec<(String, String)>,
    /// Renamed paths and a capture's label, which are only sure to be meant in a code span.
    code: HashMap<String, String>,
}

/// Replacements that do not overlap. Of two that would, the first is kept.
#[derive(Default)]
struct Edits(BTreeMap<usize, (Span, String)>);

impl Edits {
    fn add(&mut self, span: Span, text: String) {
        let previous = self.0.range(..span.end).next_back();
        if previous.is_none_or(|(_, (taken, _))| taken.end <= span.start) {
            self.0.insert(span.start, (span, text));
        }
    }
}

impl<'a> Carrier<'a> {
    pub fn new(follower: &Follower<'a>) -> Outcome<Self> {
        let mut code = HashMap::new();

        for (position, (reviewed, frozen)) in follower.sources().enumerate() {
            if reviewed.revision == frozen.revision {
                continue;
            }

            if reviewed.only_file().is_some() {
                code.insert(reviewed.revision.clone(), frozen.revision.clone());
            }
            for (from, to) in follower.renames(position)? {
                code.insert(reviewed.path_in_tree(from), frozen.path_in_tree(to));
            }
        }

        Ok(Self {
            sources: follower.sources().collect(),
            names: Vec::new(),
            code,
        })
    }

    /// From now on, `old` becomes `new` wherever it stands whole.
    pub fn rename(&mut self, old: &str, new: &str) {
        self.names.push((old.to_owned(), new.to_owned()));
    }

    /// The new text. It gains the given `placeholders`, and one for each citation that is not carried.
    pub fn carry(
        &self,
        followed: &FollowedDocument,
        mut placeholders: Vec<(Span, String)>,
    ) -> String {
        let document = &followed.document;
        let content = &document.text.content;
        let definitions = relocate::defined_urls(document);
        let mut edits = Edits::default();

        for (Proof { citation, .. }, _) in followed.citations() {
            if citation.quoted.is_some() {
                let words = citation.span.start..citation.reference_span.start;
                edits.add(words.clone(), content[words].to_owned());
            }
        }

        for (proof, course) in followed.citations() {
            if let Some(search) = proof.citation.search() {
                let span = proof.citation.span.clone();
                let block = relocate::search(document, &span, search, course);
                edits.add(span, block);

                let lost = course.filter(|it| !it.state.is_carried());
                placeholders.extend(lost.map(|course| marks::beside(document, proof, course)));
            }
            let (Some(cited), Some(course)) = (&proof.cited, course) else {
                continue;
            };
            let (_, frozen) = self.sources[cited.source];

            let relocation = relocate::edits(document, proof, course, frozen, &definitions);
            if relocation.is_none() || !course.state.is_carried() {
                placeholders.push(marks::beside(document, proof, course));
            }
            for (span, text) in relocation.into_iter().flatten() {
                edits.add(span, text);
            }
        }

        self.rename_in_code(followed, &mut edits);
        self.rename_commits(content, &mut edits);
        self.rename_names(content, &mut edits);

        // A placeholder goes before an edit that starts where it stands.
        placeholders.extend(edits.0.into_values());
        document.text.replaced(placeholders)
    }

    fn rename_in_code(&self, followed: &FollowedDocument, edits: &mut Edits) {
        let document = &followed.document;

        // Two captures may have one label, and then a citation of the other keeps it.
        for (proof, _) in followed.citations() {
            if let Some(cited) = &proof.cited
                && let (reviewed, frozen) = self.sources[cited.source]
                && reviewed.only_file().is_some()
                && let Some(label) = relocate::label_of(document, proof, &reviewed.revision)
            {
                edits.add(label, frozen.revision.clone());
            }
        }

        for span in &document.outline.code_spans {
            if let Some(new) = self.code.get(&span.text) {
                edits.add(span.span.clone(), code_span(new));
            }
        }
    }

    /// Replaces each reviewed commit's ID, and keeps an abbreviation as short as it is.
    fn rename_commits(&self, content: &str, edits: &mut Edits) {
        for (reviewed, frozen) in &self.sources {
            let stays = |(_, other): &(_, &FrozenSource)| other.revision == reviewed.revision;
            if reviewed.only_file().is_some() || self.sources.iter().any(stays) {
                continue;
            }

            let mut start = 0;
            for word in content.split_inclusive(|c: char| !c.is_ascii_alphanumeric()) {
                let id = word.trim_end_matches(|c: char| !c.is_ascii_alphanumeric());
                if is_abbreviated_commit_id(id) && abbreviates(id, &reviewed.revision) {
                    let new = frozen.revision.get(..id.len()).unwrap_or(&frozen.revision);
                    edits.add(start..start + id.len(), new.to_owned());
                }
                start += word.len();
            }
        }
    }

    fn rename_names(&self, content: &str, edits: &mut Edits) {
        for (old, new) in &self.names {
            for (start, _) in content.match_indices(old) {
                let end = start + old.len();
                if !continues_a_name(&content[end..]) {
                    edits.add(start..end, new.clone());
                }
            }
        }
    }
}
