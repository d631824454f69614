//! Tells on which page a line of a PDF's text stands.

use super::show::has_pages;
use crate::source::lines::{count_page_breaks, each_line};
use crate::source::tree::SourceTree;

/// For each page after the first, the number of the first line that starts on it or later.
pub(super) struct Pages(Vec<u64>);

impl Pages {
    /// `None` if the file at `path` has no pages, or cannot be read.
    pub fn of(tree: &SourceTree, path: &str) -> Option<Self> {
        if !has_pages(tree, path) {
            return None;
        }

        let mut starts = Vec::new();
        let file = tree.file(path).ok()?;
        let read = each_line(&file, |number, line| {
            let (space, words) = line.split_at(line.len() - line.trim_ascii_start().len());
            starts.extend((0..count_page_breaks(space)).map(|_| number));
            starts.extend((0..count_page_breaks(words)).map(|_| number + 1));
        });
        read.is_ok().then_some(Self(starts))
    }

    /// The page on which the words of this line start, counting from 1.
    pub fn of_line(&self, number: u64) -> u64 {
        self.0.partition_point(|start| *start <= number) as u64 + 1
    }
}
