//! All the citations of a document.

use super::names::SourceNames;
use super::reference::{Citation, CitationKind, Reference};
use super::{anchors, links, quotations};
use crate::diagnostic::text::Spans;
use crate::syntax::document::Document;
use crate::syntax::markdown::CodeBlock;
use crate::syntax::search::{self, CitedSearch};

/// The citations of a document, in the order in which they start. A link comes before any anchor in
/// its text.
pub fn find(document: &Document, names: &dyn SourceNames) -> Vec<Citation> {
    let outline = &document.outline;
    let (mut citations, quotes) = quotations::find(document, names);
    let is_prose =
        |offset: usize| !quotes.contains(offset) && !outline.code_blocks.contains(offset);

    let attributions = attribution_lines(&citations);

    let (links, urls) = links::find(document, names, is_prose);
    citations.extend(links);
    citations.extend(anchors::in_code(document, names, is_prose));

    let code_spans = outline.code_spans.iter().map(|code| code.span.clone());
    let taken: Spans = code_spans.chain(urls).collect();
    citations.extend(anchors::in_prose(document, &taken, is_prose));
    citations.extend(anchors::in_attributions(document, &taken, &attributions));

    let blocks = outline
        .code
        .iter()
        .filter(|it| it.language == search::LANGUAGE);
    let own = blocks.filter(|block| !quotes.contains(block.span.start));
    citations.extend(own.map(search_in));

    citations.sort_by_key(|citation| citation.span.start);
    citations
}

fn search_in(block: &CodeBlock) -> Citation {
    let reference = match CitedSearch::parse(&block.content) {
        Ok(search) => Reference::Search(Box::new(search)),
        Err(flaws) => Reference::FlawedSearch(flaws.into_iter().collect()),
    };
    Citation::new(CitationKind::Search, block.span.clone(), reference)
}

fn attribution_lines(citations: &[Citation]) -> Spans {
    let quotes = citations
        .iter()
        .filter(|citation| citation.quoted.is_some());
    quotes.map(|quote| quote.reference_span.clone()).collect()
}
