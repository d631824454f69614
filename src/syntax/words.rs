//! Where a quote stands among the words of a text, and whether it cuts a word or a number.

use unicode_normalization::char::is_combining_mark;

use crate::diagnostic::text::Span;

/// How many bytes on each side of a cut decide whether it splits a word.
pub const CONTEXT: usize = 16;

/// `text` with each run of white space as one space, and none at its ends.
pub fn folded(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Where `quote` stands in `text`, whatever white space parts its words.
pub fn locate(text: &str, quote: &str) -> Option<Span> {
    let haystack = folded(text);
    let needle = folded(quote);

    let start = haystack
        .match_indices(&needle)
        .map(|(start, _)| start)
        .find(|start| is_whole(&haystack, &(*start..start + needle.len())))
        .or_else(|| haystack.find(&needle))?;

    // Folding keeps every visible character, so counting them leads back into `text`.
    let count_visible = |text: &str| text.chars().filter(|c| *c != ' ').count();
    let mut visible = text
        .char_indices()
        .filter(|(_, c)| !c.is_whitespace())
        .skip(count_visible(&haystack[..start]))
        .take(count_visible(&needle))
        .map(|(offset, c)| offset..offset + c.len_utf8());
    let first = visible.next()?;
    Some(first.start..visible.last().map_or(first.end, |last| last.end))
}

/// Whether the place between `before` and `after` lies inside a word or a number.
pub fn splits_word(before: &[u8], after: &[u8]) -> bool {
    if matches!(before.last(), None | Some(b' ')) || matches!(after.first(), None | Some(b' ')) {
        return false;
    }

    let before = String::from_utf8_lossy(&before[before.len().saturating_sub(CONTEXT)..]);
    let after = String::from_utf8_lossy(&after[..after.len().min(CONTEXT)]);
    if before.ends_with(is_in_word) && after.starts_with(is_in_word) {
        return !ends_in_escape(&before);
    }

    // The cut may be on either side of a mark that holds a word or a number together.
    let mut rest = after.chars();
    let is_before_joint = rest
        .next()
        .is_some_and(|mark| is_joint(&before, mark, rest.as_str()));
    let mut rest = before.chars();
    let is_after_joint = rest.next_back().is_some_and(|mark| {
        is_joint(rest.as_str(), mark, &after) || starts_number(rest.as_str(), mark, &after)
    });
    is_before_joint || is_after_joint
}

/// Whether `span` of `text` neither starts nor ends inside a word or a number.
pub fn is_whole(text: &str, span: &Span) -> bool {
    let splits_at = |offset: usize| {
        let (before, after) = text.as_bytes().split_at(offset);
        splits_word(before, after)
    };
    !splits_at(span.start) && !splits_at(span.end)
}

fn is_in_word(c: char) -> bool {
    let is_word_character =
        c.is_alphanumeric() || is_combining_mark(c) || matches!(c, '_' | '\u{ad}');
    is_word_character && !is_written_without_spaces(c)
}

/// Thai, Lao, Tibetan, Burmese, Khmer, Japanese and Chinese mark no end of a word.
fn is_written_without_spaces(c: char) -> bool {
    matches!(c,
        '\u{0e00}'..='\u{109f}'
        | '\u{1780}'..='\u{17ff}'
        | '\u{2e80}'..='\u{312f}'
        | '\u{31a0}'..='\u{9fff}'
        | '\u{f900}'..='\u{faff}'
        | '\u{ff66}'..='\u{ff9f}'
        | '\u{20000}'..='\u{3ffff}')
}

/// In `done\nNext`, the `n` is no letter of a word.
fn ends_in_escape(text: &str) -> bool {
    let Some((_, escape)) = text.rsplit_once('\\') else {
        return false;
    };

    let is_hex = |digits: &str, count: usize| {
        digits.len() == count && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
    };
    ["n", "r", "t", "f", "v", "b", "0"].contains(&escape)
        || escape
            .strip_prefix('u')
            .is_some_and(|digits| is_hex(digits, 4))
        || escape
            .strip_prefix('x')
            .is_some_and(|digits| is_hex(digits, 2))
}

/// The apostrophe of `can't`, the point of `0.5`, or the comma of `5,000`.
fn is_joint(before: &str, mark: char, after: &str) -> bool {
    let is_letter = |c: char| c.is_alphabetic() && is_in_word(c);
    let digits_after = after.bytes().take_while(u8::is_ascii_digit).count();
    let has_digit_before = before.ends_with(|c: char| c.is_ascii_digit());

    match mark {
        '\'' | '’' => {
            before.ends_with(is_letter)
                && after.starts_with(is_letter)
                && !ends_in_string_prefix(before)
                && !ends_in_escape(before)
        }
        '.' => has_digit_before && digits_after > 0,
        ',' => has_digit_before && digits_after == 3,
        _ => false,
    }
}

/// The sign of `-5`, or the point of `.5`.
fn starts_number(before: &str, mark: char, after: &str) -> bool {
    let opens_value = before.is_empty() || before.ends_with([' ', '(', '[', '=']);
    opens_value
        && matches!(mark, '-' | '−' | '.')
        && after.starts_with(|c: char| c.is_ascii_digit())
}

/// In `f'text'`, the apostrophe opens a string.
fn ends_in_string_prefix(text: &str) -> bool {
    let word = text.rsplit(|c| !is_in_word(c)).next().unwrap_or_default();
    ["f", "r", "b", "u", "rf", "fr", "rb", "br"].contains(&word.to_lowercase().as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The `|` marks the cut.
    fn splits(text: &str) -> bool {
        let (before, after) = text.split_once('|').unwrap();
        splits_word(before.as_bytes(), after.as_bytes())
    }

    #[test]
    fn a_word_or_a_number_is_not_cut() {
        for text in [
            "un|safe",
            "50|00",
            "5|,000",
            "5,|000",
            "can|'t",
            "can’|t",
            "enable|_cache",
            "0|.5",
            "0.|5",
            "is -|5",
            "caf|é",
            "cafe|\u{301}",
            "не|верно",
        ] {
            assert!(splits(text), "{text}");
        }
    }

    #[test]
    fn a_quote_is_located_across_white_space_and_as_whole_words() {
        let text = "unsafe é,\n\t safe \u{a0}é, so";
        let found = locate(text, "safe\né").unwrap();
        assert_eq!(&text[found], "safe \u{a0}é");
        assert_eq!(locate(text, "safer"), None);
    }

    #[test]
    fn punctuation_escapes_and_scripts_without_spaces_may_be() {
        for text in [
            "a |b",
            "notes.|append",
            "append|(turn",
            "is 5|. Then",
            "f(1|,2)",
            "x-|5",
            "done\\n|Next",
            "f'|text",
            "'|safe",
            "agents|' own",
            "笔记|写入",
            "使用|Python",
            "\\u00e9|a",
        ] {
            assert!(!splits(text), "{text}");
        }
    }
}
