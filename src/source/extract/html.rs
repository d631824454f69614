//! The text that a saved web page shows.

use html2text::render::TrivialDecorator;

use super::extracted::{Extracted, HTML_EXTRACTOR, Unreadable};
use crate::model::digest::Digest;

/// So wide that each paragraph stays one line, and no word is ever broken.
const WIDTH: usize = 1_000_000;

/// One line for each paragraph, without scripts, styles or the targets of links.
pub fn extract(bytes: &[u8]) -> Result<Extracted, Unreadable> {
    let Ok(page) = str::from_utf8(bytes) else {
        return Err(Unreadable::because("is not UTF-8"));
    };

    let rendered = html2text::config::with_decorator(TrivialDecorator::new())
        .raw_mode(true)
        .no_table_borders()
        .unicode_strikeout(false)
        .allow_width_overflow()
        .string_from_read(page.as_bytes(), WIDTH)
        .map_err(|error| Unreadable::because(format!("cannot be read as a page: {error}")))?;

    let mut text = String::new();
    for line in rendered.trim_matches('\n').lines() {
        // Soft hyphens and hints for line breaks are not seen, so nobody would type them.
        let is_unseen = |c: char| matches!(c, '\u{ad}' | '\u{200b}' | '\u{feff}' | '\u{c}');
        text.push_str(line.replace(is_unseen, "").trim_end());
        text.push('\n');
    }
    if text.trim().is_empty() {
        return Err(Unreadable::because("shows no text without its scripts"));
    }

    Ok(Extracted {
        text,
        original: Digest::of(bytes),
        extractor: HTML_EXTRACTOR.to_owned(),
        losses: Vec::new(),
    })
}
