//! What stands beside a quote on its lines. `check(cmd)` says another thing after a `#` or a `not`.

use crate::source::line_map::LineText;
use crate::syntax::place::LineRange;
use crate::syntax::words::{folded, locate};

/// Minified code is one line, and reading it for each quote would take quadratic time.
const MOST_BYTES_BESIDE: usize = 16 << 10;
const SENTENCE_ENDS: [&str; 3] = [". ", "? ", "! "];

/// The text before a quote on its first line, and after it on its last.
pub struct Setting {
    before: String,
    after: String,
    ends_sentence: bool,
}

impl Setting {
    /// `None` if `lines` do not hold the quote, or are too long to tell.
    pub fn of(quote: &str, text: &LineText, lines: LineRange) -> Option<Self> {
        let block = text.block(lines)?;
        if block.len() > MOST_BYTES_BESIDE + 4 * quote.len() {
            return None;
        }

        let block = String::from_utf8_lossy(block);
        let span = locate(&block, quote)?;
        Some(Self {
            before: folded(&block[..span.start]),
            after: folded(&block[span.end..]),
            ends_sentence: quote.trim_end().ends_with(['.', '?', '!']),
        })
    }

    /// Whether the quote says in `later` what it said here: only other sentences of its line may
    /// differ, and only if it had any.
    pub fn is_kept_in(&self, later: &Self) -> bool {
        if self.covers_whole_lines() {
            return later.covers_whole_lines();
        }

        self.leading_marks() == later.leading_marks()
            && self.start_of_sentence() == later.start_of_sentence()
            && self.rest_of_sentence() == later.rest_of_sentence()
    }

    fn covers_whole_lines(&self) -> bool {
        self.before.is_empty() && self.after.is_empty()
    }

    /// Such as those of a comment, which govern the whole line.
    fn leading_marks(&self) -> &str {
        let marks = self.before.split(char::is_alphanumeric).next();
        marks.unwrap_or_default().trim_end()
    }

    fn start_of_sentence(&self) -> String {
        let before = format!("{} ", self.before);
        let ends = SENTENCE_ENDS.iter().filter_map(|end| before.rfind(end));
        let start = ends.max().map_or(0, |end| end + 1);
        before[start..].trim().to_owned()
    }

    fn rest_of_sentence(&self) -> String {
        if self.ends_sentence {
            return String::new();
        }

        let after = format!("{} ", self.after);
        let ends = SENTENCE_ENDS.iter().filter_map(|end| after.find(end));
        after[..ends.min().unwrap_or(after.len())].to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_kept(quote: &str, earlier: &str, later: &str) -> bool {
        let setting = |line: &str| {
            Setting::of(quote, &LineText::of(line.as_bytes()), LineRange::ALL).unwrap()
        };
        setting(earlier).is_kept_in(&setting(later))
    }

    #[test]
    fn a_quote_outlives_new_indentation_and_edits_of_other_sentences() {
        assert!(is_kept("check(cmd)", "check(cmd)", "\t check(cmd) "));
        assert!(is_kept("is safe", "A. It is safe. B.", "It is safe. C."));
        assert!(is_kept("It is safe.", "It is safe. A.", "B. It is safe."));
    }

    #[test]
    fn a_quote_does_not_outlive_an_edit_of_its_own_statement() {
        for (quote, earlier, later) in [
            ("check(cmd)", "check(cmd)", "# check(cmd)"),
            ("MAX = 50", "MAX = 50", "MAX = 50 * 1000"),
            ("It is safe.", "It is safe.", "It is safe. Or not."),
            ("check(cmd)", "if check(cmd):", "if not check(cmd):"),
            ("check(cmd)", "check(cmd);", "// Gone. check(cmd);"),
            ("is safe", "It is safe.", "It is safe for nobody."),
        ] {
            assert!(!is_kept(quote, earlier, later), "{later}");
        }
    }
}
