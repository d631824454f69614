//! How a line of plain text says what a page says by position or by a stroke.

const LEVEL: &str = "0123456789+-−";
const RAISED: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻";
const LOWERED: &str = "₀₁₂₃₄₅₆₇₈₉₊₋₋";

/// `⁶`, `^n` or `^(n+1)`.
pub fn raised(text: &str) -> String {
    shifted(text, RAISED, '^')
}

/// `₂`, `_i` or `_(i,j)`.
pub fn lowered(text: &str) -> String {
    shifted(text, LOWERED, '_')
}

fn shifted(text: &str, forms: &str, mark: char) -> String {
    let form = |c: char| {
        forms
            .chars()
            .nth(LEVEL.chars().position(|level| level == c)?)
    };
    if let Some(number) = text.chars().map(form).collect() {
        return number;
    }

    // Neither `[12]` nor `†` can be taken for a part of the word before it.
    let is_reference = text.starts_with('[') && text.ends_with(']');
    if is_reference || !text.contains(char::is_alphanumeric) {
        return text.to_owned();
    }
    format!("{mark}{}", grouped(text))
}

/// `text` in brackets, unless it is one word or number, or has them already.
pub fn grouped(text: &str) -> String {
    let is_number = text.chars().all(|c| c.is_ascii_digit() || c == '.');
    let is_word = text.chars().all(char::is_alphabetic) || text.chars().count() == 1;
    let inside = text.strip_prefix('(').and_then(|it| it.strip_suffix(')'));
    if is_number || is_word || inside.is_some_and(|it| !it.contains(['(', ')'])) {
        text.to_owned()
    } else {
        format!("({text})")
    }
}

/// Each word gets its own marks, so that no stretch of struck text can be quoted without them.
pub fn struck(word: &str) -> String {
    format!("~~{word}~~")
}

/// Soft hyphens and hints for line breaks are not seen, so nobody would type them.
pub fn is_unseen(c: char) -> bool {
    matches!(
        c,
        '\u{ad}' | '\u{200b}' | '\u{2060}'..='\u{2064}' | '\u{feff}'
    )
}

pub fn is_raised(c: char) -> bool {
    RAISED.contains(c)
}
