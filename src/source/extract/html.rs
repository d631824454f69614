//! The text that a saved web page shows.

use std::borrow::Cow;
use std::sync::LazyLock;

use html2text::render::TrivialDecorator;
use regex::{Captures, Regex};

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
        .string_from_read(with_known_tags(page).as_bytes(), WIDTH)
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

/// The library runs the blocks of HTML5 together, which would make one word of two. So each is
/// renamed to an element that it knows, and what a browser does not show to one that it leaves out.
fn with_known_tags(page: &str) -> Cow<'_, str> {
    static TAG: LazyLock<Regex> = LazyLock::new(|| {
        let blocks = "address|article|aside|button|caption|center|details|fieldset|figcaption|\
            figure|footer|form|header|hgroup|hr|legend|main|nav|section|summary";
        let pattern = format!(r"(?i)(</?)({blocks}|noscript)([\s/>])");
        Regex::new(&pattern).expect("the pattern is valid")
    });

    TAG.replace_all(page, |tag: &Captures<'_>| {
        let name = match tag[2].to_ascii_lowercase().as_str() {
            "noscript" => "template",
            "hr" => "br",
            _ => "div",
        };
        format!("{}{name}{}", &tag[1], &tag[3])
    })
}
