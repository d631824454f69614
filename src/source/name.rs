//! The name of a further source, which is its path in the run's tree.

const LONGEST: usize = 255;

/// The rule of [`is_source_name`], as a repair.
pub const SOURCE_NAME_RULE: &str = "give a relative path such as `paper` or `vendor/lib`, \
    without `.` or `..` in it, and without `:`, `#`, a backslash or a backtick";

/// With one of these, a name could look exactly like a path of another source.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{34f}' | '\u{115f}' | '\u{1160}' | '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}'
        | '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{ffa0}' | '\u{e0000}'..='\u{e0fff}')
}

/// Whether a citation can name this path, and mean nothing else by it.
pub fn is_source_name(name: &str) -> bool {
    let is_odd = |c: char| c.is_control() || is_invisible(c) || matches!(c, ':' | '#' | '`' | '\\');
    let is_segment =
        |segment: &str| !matches!(segment, "" | "." | "..") && segment == segment.trim();

    name.len() <= LONGEST && !name.contains(is_odd) && name.split('/').all(is_segment)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_a_plain_relative_path() {
        for name in ["lib", "paper.pdf", "third party/@scope/é"] {
            assert!(is_source_name(name), "{name}");
        }
        for name in ["", "/a", "a/", "../a", "a/./b", "a:1", "a#b", " a", "a\nb"] {
            assert!(!is_source_name(name), "{name}");
        }
    }
}
