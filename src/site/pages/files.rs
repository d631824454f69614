//! The files that a publication cites, with what cites each.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::site::evidence::{link_to, true_place};
use crate::site::markdown::Annotated;
use crate::source::tree::SourceTree;
use crate::syntax::place::Place;

/// The section "Cited files", by path.
#[derive(Default, Serialize)]
pub struct CitedFiles(BTreeMap<String, CitedFile>);

#[derive(Serialize)]
struct CitedFile {
    url: Option<String>,
    citations: Vec<FileCitation>,
}

/// One citation of a file.
#[derive(Serialize)]
struct FileCitation {
    /// The record or the section that makes it.
    by: String,
    /// What it cites of the file, such as `12-14`.
    part: String,
    url: String,
}

impl CitedFiles {
    /// Adds a document's citations. `review_url` is the page of a review, and `None` for the result.
    pub fn add(&mut self, tree: &SourceTree, annotated: &Annotated<'_>, review_url: Option<&str>) {
        for (index, proof) in annotated.proofs.iter().enumerate() {
            let Some(cited) = proof.cited.as_ref().filter(|to| !to.place.path.is_empty()) else {
                continue;
            };

            let landmark = annotated.landmarks.around(proof.citation.span.start);
            let by = match (review_url, landmark) {
                (Some(_), _) => "The review",
                (None, Some(landmark)) => &landmark.text,
                (None, None) => "The opening",
            };
            let place = true_place(proof, cited);
            let part = Place {
                path: String::new(),
                ..place.clone()
            };

            let file = self
                .0
                .entry(place.path)
                .or_insert_with_key(|path| CitedFile {
                    url: link_to(tree, &Place::whole(path)).map(|link| link.url),
                    citations: Vec::new(),
                });
            file.citations.push(FileCitation {
                by: by.to_owned(),
                part: part.to_string().trim_start_matches([':', '#']).to_owned(),
                url: format!(
                    "{}#{}",
                    review_url.unwrap_or_default(),
                    annotated.citation_ids[index]
                ),
            });
        }
    }
}
