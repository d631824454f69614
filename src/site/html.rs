//! The one place where text becomes HTML.

use crate::diagnostic::credentials::{masked, secret_spans};

/// Appends `text` so that it stays text, in an element or in a double-quoted attribute.
pub fn push_text(html: &mut String, text: &str) {
    let mut done = 0;
    for (at, byte) in text.bytes().enumerate() {
        if !is_special(byte) {
            continue;
        }

        html.push_str(&text[done..at]);
        done = at + 1;
        match byte {
            b'&' => html.push_str("&amp;"),
            b'<' => html.push_str("&lt;"),
            b'>' => html.push_str("&gt;"),
            b'"' => html.push_str("&quot;"),
            // HTML has no way to write a control character, so its picture stands for it.
            _ => html.extend(char::from_u32(0x2400 + u32::from(byte))),
        }
    }
    html.push_str(&text[done..]);
}

/// `text` as HTML.
pub fn escaped(text: &str) -> String {
    let mut html = String::with_capacity(text.len());
    push_text(&mut html, text);
    html
}

/// Text as a page or its search may show it: with no secret, and with nothing that would make it
/// read in another order than it was proved in.
pub fn screened(text: &str) -> String {
    let mut shown = String::new();
    push_in_order(&mut shown, &masked(text));
    shown
}

/// Screens what stands between any two angle brackets, so that a mark never swallows a tag. This
/// waits for the finished page, since Markdown hands on a URL in pieces.
pub fn screened_page(html: &str) -> String {
    let mut page = String::new();
    if secret_spans(html.as_bytes()).is_empty() {
        push_in_order(&mut page, html);
        return page;
    }

    for piece in html.split_inclusive(['<', '>']) {
        let (text, bracket) = piece.split_at(piece.trim_end_matches(['<', '>']).len());
        page.extend([&screened(text), bracket]);
    }
    page
}

fn push_in_order(shown: &mut String, text: &str) {
    let mut done = 0;
    for (at, control) in text.match_indices(is_direction_control) {
        shown.push_str(&text[done..at]);
        shown.extend(control.escape_default());
        done = at + control.len();
    }
    shown.push_str(&text[done..]);
}

fn is_direction_control(c: char) -> bool {
    matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn is_special(byte: u8) -> bool {
    matches!(byte, b'&' | b'<' | b'>' | b'"' | 0..=8 | 11 | 14..=31)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_can_end_no_element_and_no_attribute() {
        assert_eq!(
            escaped("</a> \"é\" &amp;\t\n\0\x1b"),
            "&lt;/a&gt; &quot;é&quot; &amp;amp;\t\n␀␛"
        );
    }
}
