//! The text of a PDF.

use pdfboss_core::Document;
use pdfboss_output::ReadingOrder;

use super::extracted::{Extracted, PDF_EXTRACTOR, Unreadable};
use crate::model::digest::Digest;

pub fn extract(bytes: Vec<u8>) -> Result<Extracted, Unreadable> {
    let damaged = |error| Unreadable::because(format!("is damaged: {error}"));
    let original = Digest::of(&bytes);
    let document = Document::load(bytes).map_err(damaged)?;

    let mut pages = Vec::new();
    for index in 0..document.flattened_page_count() {
        let page = document.page(index).map_err(damaged)?;
        let text = pdfboss_output::extract_text(&document, &page, ReadingOrder::Content);
        pages.push(text.map_err(damaged)? + "\n");
    }
    if pages.concat().trim().is_empty() {
        return Err(Unreadable::because("has no text"));
    }

    Ok(Extracted {
        text: pages.join("\u{c}"),
        original,
        extractor: PDF_EXTRACTOR.to_owned(),
        losses: Vec::new(),
    })
}
