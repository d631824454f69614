//! Rows of text in aligned columns.

use super::inert::inert;
use crate::diagnostic::wording::clipped;

const WIDEST_CELL: usize = 160;

pub fn table<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows: Vec<[String; N]> = rows
        .into_iter()
        .map(|row| row.map(|cell| inert(&clipped(&cell, WIDEST_CELL))))
        .collect();
    let width = |cell: &str| textwrap::core::display_width(cell);
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter()
            .map(|row| width(&row[column]))
            .max()
            .unwrap_or(0)
    });
    let line = |row: &[String; N]| {
        let cells: String = row
            .iter()
            .zip(widths)
            .map(|(cell, widest)| format!("{cell}{}", " ".repeat(widest + 2 - width(cell))))
            .collect();
        format!("{}\n", cells.trim_end())
    };
    rows.iter().map(line).collect()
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
