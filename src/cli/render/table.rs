//! Rows of text in aligned columns.

use textwrap::core::display_width;

use super::inert::inert;
use crate::diagnostic::wording::clipped;

const WIDEST_CELL: usize = 160;

/// The rows as lines, with two spaces between the columns. Each cell is clipped and made inert.
pub fn table<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows: Vec<[String; N]> = rows
        .into_iter()
        .map(|row| row.map(|cell| inert(&clipped(&cell, WIDEST_CELL))))
        .collect();

    let mut widths = [0; N];
    for row in &rows {
        for (widest, cell) in widths.iter_mut().zip(row) {
            *widest = display_width(cell).max(*widest);
        }
    }

    rows.iter().map(|row| line(row, &widths)).collect()
}

fn line(cells: &[String], widths: &[usize]) -> String {
    let mut line = String::new();
    for (cell, width) in cells.iter().zip(widths) {
        line += cell;
        line += &" ".repeat(width + 2 - display_width(cell));
    }
    format!("{}\n", line.trim_end())
}

/// A table under a row of headings, or else the sentence for having no rows.
pub fn headed<const N: usize>(
    headings: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
    when_empty: &str,
) -> String {
    let mut rows = rows.into_iter().peekable();
    if rows.peek().is_none() {
        format!("{when_empty}\n")
    } else {
        table([headings.map(str::to_uppercase)].into_iter().chain(rows))
    }
}

/// A cell for a value that may be missing.
pub fn or_dash(value: Option<impl ToString>) -> String {
    value.map_or("-".to_owned(), |value| value.to_string())
}
