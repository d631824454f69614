//! The cells of a Jupyter notebook as text, so that a quote from one reads as code and not as JSON.

use serde::Deserialize;

use crate::diagnostic::code::Code;
use crate::diagnostic::encoding::without_mark;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::{clipped, counted, printable, quote_for_message};

/// One cell, decoded.
pub struct Cell {
    /// `code`, `markdown` or `raw`.
    pub kind: String,
    /// Its source, and then each of its outputs that is text.
    pub text: String,
}

#[derive(Deserialize)]
struct StoredNotebook {
    cells: Vec<StoredCell>,
}

#[derive(Deserialize)]
struct StoredCell {
    cell_type: String,
    source: Option<StoredText>,
    #[serde(default)]
    outputs: Vec<StoredOutput>,
}

/// A stream has `text`, a result or a display has `data`, and an error has the other two.
#[derive(Deserialize)]
struct StoredOutput {
    text: Option<StoredText>,
    data: Option<StoredData>,
    ename: Option<String>,
    evalue: Option<String>,
}

#[derive(Deserialize)]
struct StoredData {
    #[serde(rename = "text/plain")]
    plain: Option<StoredText>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum StoredText {
    Whole(String),
    Lines(Vec<String>),
}

impl StoredText {
    fn joined(self) -> String {
        match self {
            Self::Whole(text) => text,
            Self::Lines(lines) => lines.concat(),
        }
    }
}

impl StoredOutput {
    fn into_text(self) -> Option<String> {
        if let Some(name) = self.ename {
            return Some(format!("{name}: {}", self.evalue.unwrap_or_default()));
        }
        let plain = self.data.and_then(|data| data.plain);
        self.text.or(plain).map(StoredText::joined)
    }
}

impl From<StoredCell> for Cell {
    fn from(stored: StoredCell) -> Self {
        let mut text = stored.source.map(StoredText::joined).unwrap_or_default();
        for output in stored
            .outputs
            .into_iter()
            .filter_map(StoredOutput::into_text)
        {
            if !text.is_empty() && !text.ends_with('\n') {
                text.push('\n');
            }
            text.push_str(&output);
        }
        Self {
            kind: stored.cell_type,
            text,
        }
    }
}

/// The cells of the notebook that messages call `path`.
pub fn cells(bytes: &[u8], path: &str) -> Outcome<Vec<Cell>> {
    match serde_json::from_slice::<StoredNotebook>(without_mark(bytes)) {
        Ok(notebook) => Ok(notebook.cells.into_iter().map(Cell::from).collect()),
        Err(error) => {
            let cause = printable(&clipped(&error.to_string(), 120)).into_owned();
            let message = format!(
                "{} is no notebook of format 4, so it has no cells: {cause}",
                quote_for_message(path)
            );
            Err(Finding::new(
                Code::CitedLines,
                message,
                "cite its lines instead, as `path:12`",
            )
            .into())
        }
    }
}

/// The cell with this number, from 1.
pub fn numbered<'a>(cells: &'a [Cell], number: u64, path: &str) -> Outcome<&'a Cell> {
    let index = usize::try_from(number)
        .ok()
        .and_then(|number| number.checked_sub(1));
    index.and_then(|index| cells.get(index)).ok_or_else(|| {
        let path = quote_for_message(path);
        let message = format!(
            "{path} has {}, so it has no cell {number}",
            counted(cells.len(), "cell")
        );
        let help =
            format!("cells count from 1, Markdown ones too; `aas source ls` lists those of {path}");
        Findings::from(Finding::new(Code::CitedLines, message, help))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_is_its_source_and_its_text_output() {
        let notebook = r#"{"cells": [{"cell_type": "code", "source": ["a = \"\u00e9\"\n", "a"], "outputs": [
            {"text": "out\n"}, {"data": {"image/png": "AAAA", "text/plain": ["'é'"]}}, {"ename": "E", "evalue": "v"}]}]}"#;
        let cells = cells(notebook.as_bytes(), "n.ipynb").unwrap();

        assert_eq!(
            numbered(&cells, 1, "n.ipynb").unwrap().text,
            "a = \"é\"\na\nout\n'é'\nE: v"
        );
        assert!(numbered(&cells, 0, "n.ipynb").is_err() && numbered(&cells, 2, "n.ipynb").is_err());
    }
}
