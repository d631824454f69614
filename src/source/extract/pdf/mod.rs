//! The text of a PDF, as a person would type it.
//!
//! `document` reads the lines of each page, and `typing` gives them a keyboard's characters. Then
//! `margins` drops page numbers and running heads, `flow` moves figures and footnotes out of the
//! sentences that they interrupt, and `hyphens` rejoins the words that a line's end has broken.

mod document;
mod flow;
mod hyphens;
mod line;
mod losses;
mod margins;
mod typing;

use self::line::{BodyType, Page};
use super::extracted::{Extracted, PDF_EXTRACTOR, Unreadable};
use crate::model::digest::Digest;

pub fn extract(bytes: Vec<u8>) -> Result<Extracted, Unreadable> {
    let original = Digest::of(&bytes);
    let mut pages = document::read(bytes)?;

    let body = BodyType::of(&pages);
    margins::drop_repeated(&mut pages, &body);
    losses::expect_text(&pages)?;
    let losses = losses::describe(&pages);

    flow::close_gaps(&mut pages, &body);
    hyphens::rejoin(&mut pages);

    let pages: Vec<String> = pages.iter().map(Page::text).collect();
    Ok(Extracted {
        text: pages.join("\u{c}"),
        original,
        extractor: PDF_EXTRACTOR.to_owned(),
        losses,
    })
}
