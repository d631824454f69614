//! Text and tables that wrap, so that they fit a terminal whatever they hold.

use textwrap::core::display_width;
use textwrap::{Options, WordSeparator, WordSplitter};

use super::inert::inert;

/// The columns of a terminal that a table may use.
pub const WIDTH: usize = 100;
const GAP: usize = 2;

/// `text` as a paragraph after `label`, with its further lines indented as far.
pub fn paragraph(label: &str, text: &str) -> String {
    let indent = display_width(label);

    let mut filled = String::new();
    for (index, line) in wrapped(text, WIDTH - indent).iter().enumerate() {
        let lead = if index == 0 { label } else { "" };
        filled += format!("{lead:indent$}{line}").trim_end();
        filled.push('\n');
    }
    filled
}

/// Rows whose cells wrap within their columns.
pub struct Grid {
    indent: usize,
    widths: Vec<usize>,
}

impl Grid {
    /// Columns for `rows`. Where those are too wide together, the widest columns give way.
    pub fn fitting(indent: usize, rows: &[Vec<String>]) -> Self {
        let columns = rows.first().map_or(0, Vec::len);
        let mut widths = vec![1; columns];
        for row in rows {
            for (width, cell) in widths.iter_mut().zip(row) {
                *width = (*width).max(display_width(&one_line(cell)).min(WIDTH));
            }
        }

        let room = WIDTH.saturating_sub(indent + GAP * columns.saturating_sub(1));
        let excess = widths.iter().sum::<usize>().saturating_sub(room);
        for _ in 0..excess {
            if let Some(widest) = widths.iter_mut().max() {
                *widest = (*widest - 1).max(1);
            }
        }
        Self { indent, widths }
    }

    /// The lines of one row.
    pub fn row(&self, cells: &[String]) -> String {
        let columns = cells.iter().zip(&self.widths);
        let columns: Vec<Vec<String>> =
            columns.map(|(cell, width)| wrapped(cell, *width)).collect();
        let height = columns.iter().map(Vec::len).max().unwrap_or(0);

        let mut text = String::new();
        for index in 0..height {
            let mut line = " ".repeat(self.indent);
            for (lines, width) in columns.iter().zip(&self.widths) {
                let part = lines.get(index).map_or("", String::as_str);
                line += part;
                line += &" ".repeat((width + GAP).saturating_sub(display_width(part)));
            }
            text += line.trim_end();
            text.push('\n');
        }
        text
    }

    /// A line under each column.
    pub fn rule(&self) -> String {
        let dashes = self.widths.iter().map(|width| "─".repeat(*width));
        self.row(&dashes.collect::<Vec<_>>())
    }
}

/// A table whose first row holds the headings.
pub fn with_headings(indent: usize, rows: &[Vec<String>]) -> String {
    let grid = Grid::fitting(indent, rows);
    let mut lines: Vec<String> = rows.iter().map(|row| grid.row(row)).collect();
    lines.insert(lines.len().min(1), grid.rule());
    lines.concat()
}

/// A table with no headings.
pub fn indented(indent: usize, rows: &[Vec<String>]) -> String {
    let grid = Grid::fitting(indent, rows);
    rows.iter().map(|row| grid.row(row)).collect()
}

/// Several tables, each under its heading, whose columns line up.
pub fn sections(sections: &[(String, Vec<Vec<String>>)]) -> String {
    let all_rows = sections.iter().flat_map(|(_, rows)| rows.clone());
    let grid = Grid::fitting(2, &Vec::from_iter(all_rows));

    let mut blocks = Vec::new();
    for (heading, rows) in sections {
        let lines: String = rows.iter().map(|row| grid.row(row)).collect();
        blocks.push(paragraph("", heading) + &lines);
    }
    blocks.join("\n")
}

/// Any word may come to start a line, so each is made inert by itself.
fn one_line(text: &str) -> String {
    let words: Vec<String> = text.split_whitespace().map(inert).collect();
    words.join(" ")
}

fn wrapped(text: &str, width: usize) -> Vec<String> {
    let options = Options::new(width)
        .word_separator(WordSeparator::AsciiSpace)
        .word_splitter(WordSplitter::NoHyphenation);
    let text = one_line(text);
    let lines = textwrap::wrap(&text, options);
    lines.iter().map(|line| inert(line)).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    #[test]
    fn the_widest_column_wraps_and_the_others_stay_whole() {
        let rows = [
            vec!["name".to_owned(), "note".to_owned()],
            vec!["a b".to_owned(), "word ".repeat(20)],
        ];

        let table = with_headings(0, &rows);
        let lines: Vec<&str> = table.lines().collect();
        assert_eq!(lines[2], format!("a b   {}", "word ".repeat(19).trim()));
        assert_eq!(lines[3], "      word");
    }

    proptest! {
        #![proptest_config(seeded(64))]

        #[test]
        fn any_table_fits_and_is_inert(cells in prop::collection::vec("[a-z 漢\t\n\u{1b}]{0,200}", 1..6)) {
            for line in with_headings(0, &[cells]).lines() {
                prop_assert!(display_width(line) <= WIDTH);
                prop_assert!(!line.contains(char::is_control));
            }
        }
    }
}
