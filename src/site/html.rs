//! The one place where text becomes HTML.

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
