//! What a PDF's text lacks, and whether enough is left to be worth freezing.

use std::collections::BTreeSet;

use super::line::{Doubt, Page};
use super::typing::LOST_GLYPH;
use crate::source::extract::extracted::Unreadable;

/// A scan has at most a stamp or a few labels. Even a slide has more than this.
const FEWEST_LETTERS_FOR_A_PAGE: usize = 16;
const MOST_PAGES_NAMED: usize = 12;

/// What stands before and after the pages in a clause.
fn words_for(doubt: Doubt) -> (&'static str, &'static str) {
    match doubt {
        Doubt::Unread => ("a figure or a font", "could not be read"),
        Doubt::Scan => (
            "the text",
            "is invisible, as that of a scan is, and may differ from what is shown",
        ),
        Doubt::Invisible => ("invisible text", "was left out"),
        Doubt::CutOff => ("text that is partly cut off", "was kept whole"),
        Doubt::PaintedOver => ("words that seem painted over", "were kept"),
        Doubt::Struck => ("words that seem struck out", "were kept"),
    }
}

pub fn expect_text(pages: &[Page]) -> Result<(), Unreadable> {
    let total = |is_counted| -> usize { pages.iter().map(|page| count(page, is_counted)).sum() };
    let letters = total(char::is_alphanumeric);

    if total(is_lost) > letters {
        return Err(Unreadable::because(
            "has fonts that do not say which letters they draw",
        ));
    }
    if letters < FEWEST_LETTERS_FOR_A_PAGE * pages.len().max(1) {
        return Err(Unreadable::because("has next to no text; it may be a scan"));
    }
    Ok(())
}

/// One clause for each kind of loss.
pub fn describe(pages: &[Page]) -> Vec<String> {
    let mut losses = Vec::new();

    if let Some(pages) = named(pages, |page| count(page, is_lost) > 0) {
        losses.push(format!(
            "glyphs on {pages} could not be read, and stand as U+FFFD"
        ));
    }
    if let Some(pages) = named(pages, |page| page.lines.is_empty()) {
        losses.push(format!("no text was found on {pages}"));
    }
    for &doubt in BTreeSet::from_iter(pages.iter().flat_map(|page| &page.doubts)) {
        let (subject, predicate) = words_for(doubt);
        if let Some(pages) = named(pages, |page| page.doubts.contains(&doubt)) {
            losses.push(format!("{subject} on {pages} {predicate}"));
        }
    }
    losses
}

fn is_lost(character: char) -> bool {
    character == LOST_GLYPH
}

fn count(page: &Page, is_counted: fn(char) -> bool) -> usize {
    let lines = page.lines.iter();
    lines
        .map(|line| line.text.matches(is_counted).count())
        .sum()
}

/// `page 3` or `pages 1, 4`, unless no page is affected.
fn named(pages: &[Page], is_affected: impl Fn(&Page) -> bool) -> Option<String> {
    let affected = (1..).zip(pages).filter(|(_, page)| is_affected(page));
    let numbers: Vec<String> = affected.map(|(number, _)| format!("{number}")).collect();

    match numbers.len() {
        0 => None,
        1 => Some(format!("page {}", numbers[0])),
        2..=MOST_PAGES_NAMED => Some(format!("pages {}", numbers.join(", "))),
        count => Some(format!(
            "pages {} and {} more",
            numbers[..MOST_PAGES_NAMED].join(", "),
            count - MOST_PAGES_NAMED
        )),
    }
}
