//! The text of a PDF, as a person would type it.
//!
//! `document` reads each page: `hidden` leaves out what it does not show, `scripts` marks what is
//! raised or lowered, `line_numbers` clears its margins, `columns` orders it, and `typing` gives its
//! lines a keyboard's characters. Then `margins` drops page numbers and running heads, `flow` moves
//! figures and footnotes out of the sentences that they interrupt, and `hyphens` and `unspaced`
//! rejoin what a line's end has broken.

mod columns;
mod document;
mod flow;
mod hidden;
mod hyphens;
mod line;
mod line_numbers;
mod losses;
mod margins;
mod painting;
mod scripts;
mod strip;
mod typing;
mod unspaced;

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
    unspaced::join_lines(&mut pages);

    let pages: Vec<String> = pages.iter().map(Page::text).collect();
    Ok(Extracted {
        text: pages.join("\u{c}"),
        original,
        extractor: PDF_EXTRACTOR.to_owned(),
        losses,
    })
}
