//! The text that a saved web page shows, in a desktop browser that runs no scripts.
//!
//! It depends on the page's own bytes alone, since whoever verifies it has nothing else.

mod cascade;
mod css;
mod marks;
mod math;
mod media;
mod parse;
mod style;
mod walk;

use self::cascade::Cascade;
use super::extracted::{Extracted, HTML_EXTRACTOR, Unreadable};
use crate::diagnostic::wording::counted;
use crate::model::digest::Digest;

/// One line for each paragraph, with a clause for whatever could not be kept or told.
pub fn extract(bytes: &[u8]) -> Result<Extracted, Unreadable> {
    let page = parse::page(bytes)?;
    let cascade = Cascade::of(&page);
    let (text, tally) = walk::text_of(&page, &cascade);

    // An application's empty shell has at most a line that asks for scripts.
    let is_only_a_plea = text.lines().count() == 1 && tally.noscript_words == tally.shown_words;
    if text.is_empty() || is_only_a_plea {
        return Err(Unreadable::because("shows no text without its scripts"));
    }

    let counts = [
        (tally.hidden_words, "hidden word", "left out"),
        (tally.frames, "frame", "not read"),
        (
            tally.noscript_words,
            "word",
            "kept that only a browser without scripts shows",
        ),
        (
            tally.faint_words,
            "word",
            "kept whose colour may not stand out from the background",
        ),
        (
            cascade.linked_sheets,
            "style sheet",
            "not read, so hidden words may have been kept",
        ),
        (
            cascade.unclear_rules,
            "style rule",
            "not understood, so hidden words may have been kept",
        ),
    ];
    let mut losses = Vec::new();
    for (count, noun, fate) in counts {
        if count > 0 {
            let verb = if count == 1 { "was" } else { "were" };
            losses.push(format!("{} {verb} {fate}", counted(count, noun)));
        }
    }

    Ok(Extracted {
        text,
        original: Digest::of(bytes),
        extractor: HTML_EXTRACTOR.to_owned(),
        losses,
    })
}

#[cfg(test)]
mod tests;
