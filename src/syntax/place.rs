//! Cited lines: `12`, `12-40`, `1-3,9`.

use std::fmt;

/// Lines `first` to `last`, from 1, as cited: possibly reversed or zero.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct LineRange {
    pub first: u64,
    pub last: u64,
}

impl LineRange {
    pub fn parse(text: &str) -> Option<Self> {
        let (first, last) = text.split_once(['-', '–']).unwrap_or((text, text));
        Some(Self {
            first: line_number(first)?,
            last: line_number(last)?,
        })
    }

    /// Whether a file of `count` lines has all of them.
    pub fn fits(self, count: u64) -> bool {
        1 <= self.first && self.first <= self.last && self.last <= count
    }
}

/// A number too large for any file is still a number, so that it is refused rather than overlooked.
pub fn line_number(text: &str) -> Option<u64> {
    (!text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit()))
        .then(|| text.parse().unwrap_or(u64::MAX))
}

impl fmt::Display for LineRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.first == self.last {
            write!(f, "{}", self.first)
        } else {
            write!(f, "{}-{}", self.first, self.last)
        }
    }
}

/// A file of the source, or some of its lines.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Place {
    pub path: String,
    /// Empty for the whole file.
    pub lines: Vec<LineRange>,
}

impl Place {
    pub fn whole(path: &str) -> Self {
        Self {
            path: path.to_owned(),
            lines: Vec::new(),
        }
    }

    /// Reads `path` or `path:ranges`.
    pub fn parse(text: &str) -> Self {
        let text = text.trim();
        let with_lines = text.rsplit_once(':').and_then(|(path, ranges)| {
            let lines = ranges.split(',').enumerate().map(|(index, range)| {
                LineRange::parse(if index > 0 { range.trim_start() } else { range })
            });
            Some((path, lines.collect::<Option<Vec<_>>>()?)).filter(|_| !path.is_empty())
        });
        let (path, lines) = with_lines.unwrap_or((text, Vec::new()));
        Self {
            path: path.strip_prefix("./").unwrap_or(path).to_owned(),
            lines,
        }
    }
}

/// The ranges in order, with neighbours joined.
pub fn merged(ranges: &[LineRange]) -> Vec<LineRange> {
    let mut ranges = ranges.to_vec();
    ranges.sort_unstable();
    ranges.dedup_by(|next, kept| {
        let touches = next.first <= kept.last.saturating_add(1);
        if touches {
            kept.last = kept.last.max(next.last);
        }
        touches
    });
    ranges
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_follow_the_last_colon() {
        let place = Place::parse("./a:b.py:1-3, 9,4");
        assert_eq!(place.path, "a:b.py");
        assert_eq!(
            merged(&place.lines)
                .iter()
                .map(ToString::to_string)
                .collect::<Vec<_>>(),
            ["1-4", "9"]
        );
        for text in ["a.py", "a.py:", "a.py:x", "key: 1", "a.py:1-", ":1"] {
            assert_eq!(
                Place::parse(text),
                Place {
                    path: text.to_owned(),
                    lines: vec![]
                }
            );
        }
    }
}
