//! A place in a source, as citations and commands write it: `src/agent.py:12-40`, `paper.pdf#page=3`.

use std::fmt;

/// Lines `first` to `last`, from 1, as cited: possibly reversed or zero.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct LineRange {
    pub first: u64,
    pub last: u64,
}

impl LineRange {
    /// The `last` of a range that runs to the end of its file, as `70+` and `70-` do.
    pub const OPEN: u64 = u64::MAX;

    pub const ALL: Self = Self {
        first: 1,
        last: Self::OPEN,
    };

    pub fn single(line: u64) -> Self {
        Self {
            first: line,
            last: line,
        }
    }

    /// With so many more lines at each end, though never with a line 0.
    pub fn widened(self, before: u64, after: u64) -> Self {
        Self {
            first: self.first.saturating_sub(before).max(1),
            last: self.last.saturating_add(after),
        }
    }

    /// Reads `70`, `70-90`, `L70-L90`, `70 - 90`, `70..90`, `70+`, and a line with its column.
    pub fn parse(text: &str) -> Option<Self> {
        if let Some(first) = text.strip_suffix(['+', '-', '–']) {
            let first = position(first)?;
            return Some(Self {
                first,
                last: Self::OPEN,
            });
        }

        let ends = text
            .split_once(['-', '–', '—'])
            .or_else(|| text.split_once(".."));
        let (first, last) = ends.unwrap_or((text, text));
        Some(Self {
            first: position(first.trim_end())?,
            last: position(last.trim_start())?,
        })
    }

    /// Reads ranges with commas between them.
    pub fn parse_list(text: &str) -> Option<Vec<Self>> {
        if text.starts_with(' ') {
            return None;
        }
        text.split(',')
            .map(|range| Self::parse(range.trim_start()))
            .collect()
    }

    /// Whether a file of `count` lines has all of them.
    pub fn fits(self, count: u64) -> bool {
        let Self { first, last } = self.closed(count);
        1 <= first && first <= last && last <= count
    }

    /// With an open end put at the last of `count` lines.
    pub fn closed(self, count: u64) -> Self {
        if self.last == Self::OPEN {
            Self {
                last: count,
                ..self
            }
        } else {
            self
        }
    }
}

/// The line of `70`, `L70`, `70:5` or `L70C5`.
fn position(text: &str) -> Option<u64> {
    let text = text.strip_prefix('L').unwrap_or(text);
    match text.split_once([':', 'C']) {
        Some((line, column)) => number(column).and(number(line)),
        None => number(text),
    }
}

/// A number too large for any file is still a number, so that it is refused and not overlooked.
fn number(text: &str) -> Option<u64> {
    let is_number = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| text.parse().unwrap_or(u64::MAX).min(LineRange::OPEN - 1))
}

impl fmt::Display for LineRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.last {
            Self::OPEN => write!(f, "{}+", self.first),
            last if last == self.first => write!(f, "{last}"),
            last => write!(f, "{}-{last}", self.first),
        }
    }
}

/// A numbered part of a file, from 1.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Section {
    /// What stands between two form feeds, which is a page of the PDF that the text came from.
    Page(u64),
    /// A notebook's cell, decoded. Lines then count within it.
    Cell(u64),
}

impl Section {
    /// Reads what follows the `#`.
    pub fn parse(fragment: &str) -> Option<Self> {
        match fragment.split_once('=')? {
            ("page", page) => number(page).map(Self::Page),
            ("cell", cell) => number(cell).map(Self::Cell),
            _ => None,
        }
    }
}

impl fmt::Display for Section {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Page(page) => write!(f, "#page={page}"),
            Self::Cell(cell) => write!(f, "#cell={cell}"),
        }
    }
}

/// A file of the source, or a part of it.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Place {
    pub path: String,
    pub section: Option<Section>,
    /// Empty for the whole file or section.
    pub lines: Vec<LineRange>,
}

impl Place {
    pub fn whole(path: &str) -> Self {
        Self {
            path: path.to_owned(),
            section: None,
            lines: Vec::new(),
        }
    }

    /// Reads `path`, then perhaps a section, then perhaps lines after `:` or `#L`.
    pub fn parse(text: &str) -> Self {
        let text = text.trim();
        // Every code span comes here, and few have either mark.
        if memchr::memchr2(b':', b'#', text.as_bytes()).is_none() {
            return Self::whole(text.strip_prefix("./").unwrap_or(text));
        }

        let (text, lines) = split_lines(text).unwrap_or((text, Vec::new()));

        let with_section = text.rsplit_once('#').filter(|(path, _)| !path.is_empty());
        let section = with_section.and_then(|(_, fragment)| Section::parse(fragment));
        let path = match (with_section, section) {
            (Some((path, _)), Some(_)) => path,
            _ => text,
        };

        Self {
            path: path.strip_prefix("./").unwrap_or(path).to_owned(),
            section,
            lines,
        }
    }

    /// All of the text in which its lines count: its cell, or else its file.
    pub fn whole_text(&self) -> Self {
        Self {
            section: self.cell().map(Section::Cell),
            ..Self::whole(&self.path)
        }
    }

    /// Whether it names less than the whole file.
    pub fn is_partial(&self) -> bool {
        self.section.is_some() || !self.lines.is_empty()
    }

    pub fn page(&self) -> Option<u64> {
        match self.section {
            Some(Section::Page(page)) => Some(page),
            _ => None,
        }
    }

    pub fn cell(&self) -> Option<u64> {
        match self.section {
            Some(Section::Cell(cell)) => Some(cell),
            _ => None,
        }
    }
}

/// The path and the lines. These follow the first of the last few colons after which they parse, so
/// that `a.py:70:5` is line 70.
fn split_lines(text: &str) -> Option<(&str, Vec<LineRange>)> {
    let mut hashes = text.rmatch_indices('#').map(|(hash, _)| hash);
    if let Some(hash) = hashes.find(|hash| *hash > 0 && text[*hash..].starts_with("#L"))
        && let Some(lines) = LineRange::parse_list(&text[hash + 1..])
    {
        return Some((&text[..hash], lines));
    }

    let colons = text
        .rmatch_indices(':')
        .take(3)
        .filter(|(colon, _)| *colon > 0);
    let splits = colons.filter_map(|(colon, _)| {
        Some((&text[..colon], LineRange::parse_list(&text[colon + 1..])?))
    });
    splits.last()
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.path)?;
        if let Some(section) = self.section {
            section.fmt(f)?;
        }
        for (index, range) in self.lines.iter().enumerate() {
            let separator = if index == 0 { ':' } else { ',' };
            write!(f, "{separator}{range}")?;
        }
        Ok(())
    }
}

/// The ranges in order, with neighbours joined.
pub fn merged(ranges: &[LineRange]) -> Vec<LineRange> {
    let mut sorted = ranges.to_vec();
    sorted.sort_unstable();

    let mut joined: Vec<LineRange> = Vec::new();
    for range in sorted {
        match joined.last_mut() {
            Some(earlier) if range.first <= earlier.last.saturating_add(1) => {
                earlier.last = earlier.last.max(range.last);
            }
            _ => joined.push(range),
        }
    }
    joined
}

/// Whether one of `ranges`, which are [`merged`], holds `line`.
pub fn covers(ranges: &[LineRange], line: u64) -> bool {
    let next = ranges.get(ranges.partition_point(|range| range.last < line));
    next.is_some_and(|range| range.first <= line)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_lines_is_read() {
        for (written, meant) in [
            ("./a:b.py:1-3, 9", "a:b.py:1-3,9"),
            ("a.py:L70-L90", "a.py:70-90"),
            ("a.py#L70", "a.py:70"),
            ("a.py#L70C2-L90C4", "a.py:70-90"),
            ("a.py:70:5", "a.py:70"),
            ("a.py:70:5-72:1", "a.py:70-72"),
            ("a.py:70 - 90", "a.py:70-90"),
            ("a.py:70..90", "a.py:70-90"),
            ("a.py:70-", "a.py:70+"),
            ("run.ipynb#cell=3:2", "run.ipynb#cell=3:2"),
        ] {
            let place = Place::parse(written);
            assert!(!place.lines.is_empty(), "{written}");
            assert_eq!(place.to_string(), meant);
        }
    }

    #[test]
    fn other_text_is_a_whole_path() {
        for text in [
            "a.py",
            "a.py:",
            "a.py:x",
            "key: 1",
            ":1",
            "a.md#License",
            "#page=1",
        ] {
            assert_eq!(Place::parse(text), Place::whole(text));
        }
    }

    #[test]
    fn an_open_range_needs_its_first_line() {
        let open = LineRange::parse("6+").unwrap();
        assert!(open.fits(6) && !open.fits(5));

        let huge = LineRange::parse("1-99999999999999999999999").unwrap();
        assert!(!huge.fits(6));
    }

    #[test]
    fn neighbouring_ranges_are_joined() {
        let ranges = LineRange::parse_list("1-3,9,4").unwrap();
        assert_eq!(merged(&ranges), LineRange::parse_list("1-4,9").unwrap());
    }
}
