//! Finds a notebook's cell again after others have been added or removed.

use std::collections::HashSet;

use super::text::Versions;
use crate::source::notebook::{self, Cell};
use crate::syntax::place::{Place, Section};

/// The cells of two versions of a notebook. One that cannot be read has none.
pub struct Notebooks {
    earlier: Vec<Cell>,
    later: Vec<Cell>,
}

impl Notebooks {
    pub fn read(earlier: &[u8], later: &[u8]) -> Self {
        Self {
            earlier: notebook::cells(earlier, "").unwrap_or_default(),
            later: notebook::cells(later, "").unwrap_or_default(),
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

        let lines: HashSet<&str> = text
            .lines()
            .filter(|line| !line.trim().is_empty())
            .collect();
        let likeness = |cell: &Cell| {
            let shared = cell.text.lines().filter(|line| lines.contains(line));
            (cell.text == text, shared.count())
        };

        let mut ranked: Vec<((bool, usize), u64)> =
            self.later.iter().map(likeness).zip(1..).collect();
        ranked.retain(|((_, shared), _)| *shared > 0);
        ranked.sort_unstable();

        match ranked[..] {
            [.., (second, _), (best, _)] if second == best => None,
            [.., (_, successor)] => Some(successor),
            [] => (self.earlier.len() == self.later.len()).then_some(number),
        }
    }
}

fn text_of(cells: &[Cell], number: u64) -> &str {
    notebook::numbered(cells, number, "").map_or("", |cell| &cell.text)
}
