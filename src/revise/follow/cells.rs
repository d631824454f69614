//! Finds a notebook's cell again after others have been added or removed.

use std::collections::{HashMap, HashSet};

use super::text::Versions;
use crate::source::notebook::{self, Cell};
use crate::syntax::place::{Place, Section};

/// A line that more cells have says nothing of which is which, and counting it would be quadratic.
const MOST_CELLS_WITH_A_LINE: usize = 16;

/// The cells of two versions of a notebook. One that cannot be read has none.
pub struct Notebooks {
    earlier: Vec<Cell>,
    later: Vec<Cell>,
    /// The numbers of the later cells, by their whole text and by each of their lines.
    by_text: HashMap<String, Vec<u64>>,
    by_line: HashMap<String, Vec<u64>>,
}

impl Notebooks {
    pub fn read(earlier: &[u8], later: &[u8]) -> Self {
        let later = notebook::cells(later, "").unwrap_or_default();

        let mut by_text: HashMap<String, Vec<u64>> = HashMap::new();
        let mut by_line: HashMap<String, Vec<u64>> = HashMap::new();
        for (cell, number) in later.iter().zip(1..) {
            by_text.entry(cell.text.clone()).or_default().push(number);
            for line in distinct_lines(&cell.text) {
                by_line.entry(line.to_owned()).or_default().push(number);
            }
        }

        Self {
            earlier: notebook::cells(earlier, "").unwrap_or_default(),
            later,
            by_text,
            by_line,
        }
    }

    /// The cell `number`, beside the cell of `later_path` that it has become.
    pub fn versions_of(&self, number: u64, later_path: &str) -> Versions {
        let earlier = text_of(&self.earlier, number);
        let successor = self.successor(number);
        let later = successor.map_or("", |successor| text_of(&self.later, successor));

        let later_place = Place {
            section: successor.map(Section::Cell),
            ..Place::whole(later_path)
        };
        Versions::new(earlier.as_bytes(), later.as_bytes(), later_place)
    }

    /// An identical cell, or else the only one that has the most of its lines.
    fn successor(&self, number: u64) -> Option<u64> {
        let text = text_of(&self.earlier, number);
        if !text.is_empty() && text_of(&self.later, number) == text {
            return Some(number);
        }

        if let Some(alike) = self.by_text.get(text).filter(|_| !text.is_empty()) {
            return (alike.len() == 1).then_some(alike[0]);
        }

        let mut shared: HashMap<u64, usize> = HashMap::new();
        for line in distinct_lines(text) {
            let cells = self.by_line.get(line).map_or(&[][..], Vec::as_slice);
            if cells.len() <= MOST_CELLS_WITH_A_LINE {
                for cell in cells {
                    *shared.entry(*cell).or_default() += 1;
                }
            }
        }

        let mut ranked: Vec<(usize, u64)> = shared.into_iter().map(|(cell, n)| (n, cell)).collect();
        ranked.sort_unstable();

        match ranked[..] {
            [.., (second, _), (best, _)] if second == best => None,
            [.., (_, successor)] => Some(successor),
            [] => (self.earlier.len() == self.later.len()).then_some(number),
        }
    }
}

fn distinct_lines(text: &str) -> HashSet<&str> {
    let lines = text.lines();
    lines.filter(|line| !line.trim().is_empty()).collect()
}

fn text_of(cells: &[Cell], number: u64) -> &str {
    notebook::numbered(cells, number, "").map_or("", |cell| &cell.text)
}
