//! The headings and records of a document, which links, the contents and the search lead to.
//!
//! A heading's ID is in lower case, as on a forge, and a record's is its own. The templates' IDs
//! start with a capital, so none of the three can collide.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use crate::check::types::records::Records;
use crate::diagnostic::text::{Span, last_from, last_round};
use crate::model::layout::DocumentKind;
use crate::syntax::document::Document;

/// A heading, or the declaration of a record.
#[derive(Clone, Debug, Serialize)]
pub struct Landmark {
    pub id: String,
    pub text: String,
    /// A heading's level, and 0 for a record.
    pub level: usize,
    /// A heading itself, or all that is said of a record.
    #[serde(skip)]
    pub span: Span,
}

/// The landmarks of one document, each kind in its order.
pub struct Landmarks {
    pub headings: Vec<Landmark>,
    pub records: Vec<Landmark>,
}

impl Landmarks {
    pub fn of(document: &Document, kind: DocumentKind) -> Self {
        let mut records = Vec::new();
        if kind == DocumentKind::Result {
            for declaration in Records::of(document, kind).declarations() {
                records.push(Landmark {
                    id: declaration.id.to_owned(),
                    text: declaration.id.to_owned(),
                    level: 0,
                    span: declaration.span,
                });
            }
        }

        let mut slugs = Slugs::default();
        let headings = document.outline.headings.iter().map(|heading| Landmark {
            id: slugs.unique(&heading.text),
            text: heading.text.clone(),
            level: heading.level,
            span: heading.span.clone(),
        });

        Self {
            headings: headings.collect(),
            records,
        }
    }

    /// Every ID that the document's page has for them.
    pub fn ids(self) -> HashSet<String> {
        let all = self.headings.into_iter().chain(self.records);
        all.map(|landmark| landmark.id).collect()
    }

    /// The heading that starts at `offset`.
    pub fn heading_at(&self, offset: usize) -> Option<&Landmark> {
        last_from(&self.headings, offset, |it| &it.span).filter(|it| it.span.start == offset)
    }

    /// The record that `offset` belongs to, or else the heading above it.
    pub fn around(&self, offset: usize) -> Option<&Landmark> {
        let record = last_round(&self.records, offset, |it| &it.span);
        record.or_else(|| last_from(&self.headings, offset, |it| &it.span))
    }
}

/// The IDs given so far, each with how often it has been asked for again.
#[derive(Default)]
struct Slugs(HashMap<String, usize>);

impl Slugs {
    /// The ID that a forge gives the next heading with this text.
    fn unique(&mut self, text: &str) -> String {
        let mut stem = text.to_lowercase().replace(' ', "-");
        stem.retain(|c| c.is_alphanumeric() || matches!(c, '-' | '_'));
        if stem.is_empty() {
            stem.push_str("section");
        }

        let mut slug = stem.clone();
        while self.0.contains_key(&slug) {
            let repeats = self.0.entry(stem.clone()).or_default();
            *repeats += 1;
            slug = format!("{stem}-{repeats}");
        }
        self.0.insert(slug.clone(), 0);
        slug
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headings_get_distinct_ids() {
        let mut slugs = Slugs::default();
        let ids =
            ["Memory/context lens", "A", "A 1", "A", "?", "Été"].map(|text| slugs.unique(text));
        assert_eq!(
            ids,
            ["memorycontext-lens", "a", "a-1", "a-2", "section", "été"]
        );
    }
}
