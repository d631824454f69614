//! What a passage rests on, by its own citations and by those of its footnotes.

use std::collections::HashMap;

use pulldown_cmark::{Event, Tag};

use crate::check::evidence::proof::Proof;
use crate::check::passage::Passage;
use crate::diagnostic::text::starting_in;
use crate::syntax::document::Document;
use crate::syntax::markdown;

/// The strongest of some citations.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Footing {
    Nothing,
    Place,
    Search,
}

impl Footing {
    fn of(proofs: &[Proof]) -> Self {
        if proofs.iter().any(|it| it.citation.search().is_some()) {
            Self::Search
        } else if proofs.iter().any(|it| it.cited.is_some()) {
            Self::Place
        } else {
            Self::Nothing
        }
    }
}

/// One for each passage.
pub fn of_each(document: &Document, passages: &[Passage], proofs: &[Proof]) -> Vec<Footing> {
    let own = passages.iter().map(|it| Footing::of(it.proofs(proofs)));
    let mut footings: Vec<Footing> = own.collect();

    let content = &document.text.content;
    if !content.contains("[^") {
        return footings;
    }

    let mut footnotes = HashMap::new();
    let mut references = Vec::new();
    let definitions = &document.outline.definitions;
    for (event, span) in markdown::events(content, document.body.clone(), definitions) {
        match event {
            Event::FootnoteReference(label) => references.push((label.to_lowercase(), span.start)),
            Event::Start(Tag::FootnoteDefinition(label)) => {
                let footing = Footing::of(starting_in(proofs, &span, |it| &it.citation.span));
                footnotes.entry(label.to_lowercase()).or_insert(footing);
            }
            _ => {}
        }
    }

    for (label, offset) in references {
        let position = passages.partition_point(|it| it.reach.end <= offset);
        if let (Some(own), Some(added)) = (footings.get_mut(position), footnotes.get(&label)) {
            *own = (*own).max(*added);
        }
    }
    footings
}
