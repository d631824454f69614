//! The placeholders that send the analyst to each claim that may no longer hold.

use super::follow::{Course, FollowedDocument, State};
use crate::check::evidence::proof::Proof;
use crate::check::passage::{self, Passage};
use crate::check::types::records::{Declaration, Records};
use crate::diagnostic::text::Span;
use crate::model::layout::DocumentKind;
use crate::run::authoring::template::placeholder;
use crate::syntax::citation::{CitationKind, Reference};
use crate::syntax::document::Document;
use crate::syntax::markdown::Quotation;
use crate::syntax::place::{Place, Section};

/// An insertion that puts the placeholder where it counts, and splits nothing.
pub fn beside(document: &Document, proof: &Proof, course: &Course) -> (Span, String) {
    let text = &document.text;
    let span = &proof.citation.span;

    let is_search = proof.citation.kind == CitationKind::Search;
    let block = match outermost_quotation(document, span.start) {
        Some(quotation) => &quotation.span,
        None if is_search => span,
        None => {
            let end = end_of_citation(document, proof);
            let mark = mark("The text cited here", course);
            return (end..end, format!(" {mark}"));
        }
    };

    // In a quotation or in code a placeholder is just text, so it gets a paragraph below.
    let written = text.content[..block.end.max(span.end)].trim_end();
    let line_start = text.line_around(block.start).start;
    let column = text.content[line_start..].find(['>', '`', '~']);
    let column = column.unwrap_or_default();

    let mark = match proof.citation.quoted {
        Some(_) => mark("The quote above", course),
        None if is_search => placeholder(
            "The search above no longer finds the same. Run it again, see whether the claim still \
             holds, mend it and its citation, and remove this.",
        ),
        None => mark("The text cited above", course),
    };
    let gap = text.line_ending().repeat(2);
    let indent = " ".repeat(column);
    (written.len()..written.len(), format!("{gap}{indent}{mark}"))
}

/// An insertion for each absence that the result declares. "Nothing calls it" cites no line that
/// could change, so any change of the source may have ended it, unless it cites a search.
pub fn beside_absences(followed: &FollowedDocument) -> Vec<(Span, String)> {
    let result = &followed.document;
    let mark = placeholder(
        "The source has changed. Search it again for what this says is absent, mend the record \
         if it is there now, and remove this.",
    );
    let passages = passage::passages(result, Some(DocumentKind::Result));

    // A search that has been run again gets a placeholder of its own if it needs one.
    let followed = followed.citations().filter(|(_, it)| it.is_some());
    let searches = followed.filter(|(proof, _)| proof.citation.kind == CitationKind::Search);
    let searches = Vec::from_iter(searches.map(|(proof, _)| proof.citation.span.start));

    let mut insertions = Vec::new();
    for record in Records::of(result, DocumentKind::Result).declarations() {
        let statement = passages.partition_point(|it| it.block.span.end <= record.span.start);
        if let Some(statement) = passages.get(statement)
            && is_in_doubt(&record, statement, &searches)
        {
            let end = statement.block.span.end.min(record.span.end);
            let end = result.text.content[..end].trim_end().len();
            insertions.push((end..end, format!(" {mark}")));
        }
    }
    insertions
}

/// Whether nothing but a fresh look can tell that a record holds in a source that has moved.
fn is_in_doubt(record: &Declaration<'_>, statement: &Passage, searches: &[usize]) -> bool {
    let is_its_own = |at: &usize| record.span.contains(at) || statement.reach.contains(at);
    record.id.starts_with("ABS-") && !searches.iter().any(is_its_own)
}

fn outermost_quotation(document: &Document, offset: usize) -> Option<&Quotation> {
    let all = &document.outline.quotations;
    let earlier = &all[..all.partition_point(|it| it.span.start <= offset)];
    let last = earlier.iter().rfind(|it| it.depth == 1)?;
    last.span.contains(&offset).then_some(last)
}

/// The end of a citation, with the link that it is the text of, and the revision that follows it.
fn end_of_citation(document: &Document, proof: &Proof) -> usize {
    let span = &proof.citation.span;
    let links = &document.outline.links;
    let earlier = &links[..links.partition_point(|link| link.span.start <= span.start)];
    // An image in a link's text is a link too.
    let mut nearest = earlier.iter().rev().take(2);
    let end = match nearest.find(|link| link.span.contains(&span.start)) {
        Some(link) => link.span.end.max(span.end),
        None => span.end,
    };

    let rest = &document.text.content[end..];
    if let Reference::Written {
        revision: Some(revision),
        ..
    } = &proof.citation.reference
        && rest.trim_start().starts_with('@')
        && let Some((_, after)) = rest.split_once(revision.as_str())
    {
        return end + rest.len() - after.trim_start_matches('`').len();
    }
    end
}

/// It names no path, so that it holds no text of anybody else's, and cites nothing itself.
fn mark(subject: &str, course: &Course) -> String {
    const LOOK: &str =
        "See whether the claim still holds, mend it and its citation, and remove this.";

    let position = course.later.as_ref().and_then(position_of);
    let happened = match (course.state, position) {
        (State::Gone, _) => "is gone: its file was deleted".to_owned(),
        (State::Changed, Some(position)) if course.is_displaced => {
            format!("is now at {position}, in another function, call or comment")
        }
        (State::Changed, Some(position)) => {
            format!("has changed; what replaced it is at {position}")
        }
        (State::Changed, None) if course.earlier.lines.is_empty() => "has changed".to_owned(),
        (State::Changed, None) => "has changed: those lines were removed".to_owned(),
        (_, Some(position)) => format!("has moved to {position}"),
        (_, None) => "has moved to another file".to_owned(),
    };
    placeholder(&format!("{subject} {happened}. {LOOK}"))
}

/// Where in its file a place is, in words.
fn position_of(place: &Place) -> Option<String> {
    let mut parts = Vec::new();
    match place.section {
        Some(Section::Page(page)) => parts.push(format!("page {page}")),
        Some(Section::Cell(cell)) => parts.push(format!("cell {cell}")),
        None => {}
    }

    let ranges: Vec<String> = place.lines.iter().map(ToString::to_string).collect();
    match place.lines[..] {
        [] => {}
        [only] if only.first == only.last => parts.push(format!("line {only}")),
        _ => parts.push(format!("lines {}", ranges.join(","))),
    }
    (!parts.is_empty()).then(|| parts.join(", "))
}
