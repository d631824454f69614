//! Turns a typesetter's characters into those of a keyboard.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::compose;

/// Stands for a glyph that its font does not name.
pub const LOST_GLYPH: char = '\u{fffd}';

/// One printed line with its ligatures expanded, its quotation marks straight, its accents on
/// their letters, and single spaces between its words.
pub fn typed(printed: &str) -> String {
    // TeX draws a double quotation mark as two single ones.
    let printed = printed.trim().replace("‘‘", "\"").replace("’’", "\"");

    let mut text = String::with_capacity(printed.len());
    let mut characters = printed.chars().peekable();
    while let Some(character) = characters.next() {
        let next = characters.peek().copied();
        if let Some(accented) = next.and_then(|letter| accented(&text, character, letter)) {
            text.push(accented);
            characters.next();
            continue;
        }

        match character {
            // Ligatures, and the radicals that some fonts give for the characters of the same shape.
            '\u{fb00}'..='\u{fb06}' | '\u{2f00}'..='\u{2fdf}' => {
                text.extend([character].into_iter().nfkc())
            }
            '‘' | '’' => text.push('\''),
            '“' | '”' => text.push('"'),
            '\u{2010}' | '\u{2011}' => text.push('-'),
            // Some programs draw every hyphen as a soft one, and one that is drawn is seen.
            '\u{ad}' => text.push('-'),
            '\u{200b}' | '\u{feff}' => {}
            // The bullet of the Symbol font.
            '\u{f0b7}' => text.push('•'),
            '\u{e000}'..='\u{f8ff}' => text.push(LOST_GLYPH),
            _ if character.is_whitespace() => text.push(' '),
            _ if character.is_control() => text.push(LOST_GLYPH),
            _ => text.push(character),
        }
    }

    let words: Vec<&str> = text.split_whitespace().collect();
    words.join(" ").nfc().collect()
}

/// Whether it is Chinese or Japanese, which have no spaces between their words.
pub fn is_unspaced(character: char) -> bool {
    matches!(character,
        '\u{2e80}'..='\u{2fdf}'
        | '\u{3001}'..='\u{312f}'
        | '\u{31a0}'..='\u{9fff}'
        | '\u{f900}'..='\u{faff}'
        | '\u{20000}'..='\u{3ffff}'
        | '，' | '．' | '：' | '；' | '？' | '！' | '（' | '）')
}

/// The ASCII character for one of full width, as Chinese journals set their digits.
pub fn narrow(character: char) -> char {
    match character {
        '\u{ff01}'..='\u{ff5e}' => character.nfkc().next().unwrap_or(character),
        _ => character,
    }
}

/// TeX draws an accent first, and then its letter under it.
fn accented(before: &str, accent: char, letter: char) -> Option<char> {
    let is_in_word = before.ends_with(char::is_alphabetic);
    let mark = match accent {
        // In "it´s" it stands for an apostrophe.
        '´' if letter != 's' => '\u{301}',
        '¨' => '\u{308}',
        'ˇ' => '\u{30c}',
        '¸' => '\u{327}',
        // Elsewhere these are symbols, as in a URL or a formula.
        'ˆ' if is_in_word => '\u{302}',
        '˜' if is_in_word => '\u{303}',
        _ => return None,
    };

    compose(if letter == 'ı' { 'i' } else { letter }, mark)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_gets_the_characters_that_a_person_would_type() {
        for (printed, expected) in [
            ("an eﬃcient  ﬁle\u{a0}", "an efficient file"),
            ("“it’s” ‘‘so’’", "\"it's\" \"so\""),
            ("na¨ıve G¨odel, caf´e, Pe˜na", "naïve Gödel, café, Peña"),
            ("/˜ann, it´s", "/˜ann, it´s"),
            ("x² – ½ — µs", "x² – ½ — µs"),
            ("a\u{c}b\u{2}c", "a b\u{fffd}c"),
        ] {
            assert_eq!(typed(printed), expected);
        }
    }
}
