//! The cells of a Jupyter notebook as text, so that a quote from one reads as code and not as JSON.

use std::iter::once;
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::file::SourceFile;
use crate::diagnostic::code::Code;
use crate::diagnostic::encoding::without_mark;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::{clipped, counted, printable, quote_for_message};
use crate::syntax::paths;

/// One cell, decoded.
pub struct Cell {
    /// `code`, `markdown` or `raw`.
    pub kind: String,
    /// Its source, and then each of its outputs that is text, as Jupyter shows it.
    pub text: String,
    /// The same with each stored piece of output on lines of its own, and nothing added or taken
    /// away. Earlier publications count a cell's lines so.
    pub as_stored: String,
    /// It shows HTML of which `text` has nothing.
    pub has_unread_output: bool,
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

/// A stream has `name` and `text`, a result or a display has `data`, and an error has the rest.
#[derive(Deserialize)]
struct StoredOutput {
    name: Option<String>,
    text: Option<StoredText>,
    #[serde(default)]
    data: StoredData,
    ename: Option<String>,
    evalue: Option<String>,
    traceback: Option<Vec<String>>,
}

#[derive(Deserialize, Default)]
struct StoredData {
    #[serde(rename = "text/plain")]
    plain: Option<StoredText>,
    #[serde(rename = "text/markdown")]
    markdown: Option<StoredText>,
    #[serde(rename = "text/latex")]
    latex: Option<StoredText>,
    #[serde(rename = "text/html")]
    html: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum StoredText {
    Whole(String),
    Lines(Vec<String>),
}

impl Cell {
    /// Its text, to be read as a file is.
    pub fn file(&self) -> SourceFile<'static> {
        SourceFile::InMemory(self.text.clone().into_bytes())
    }
}

impl StoredText {
    fn joined(&self) -> String {
        match self {
            Self::Whole(text) => text.clone(),
            Self::Lines(lines) => lines.concat(),
        }
    }
}

impl StoredOutput {
    /// The least that it says: a piece of a stream, a plain result, or an error's last line.
    fn plain(&self) -> String {
        if let Some(name) = &self.ename {
            return format!("{name}: {}", self.evalue.as_deref().unwrap_or_default());
        }
        let text = self.text.as_ref().or(self.data.plain.as_ref());
        text.map(StoredText::joined).unwrap_or_default()
    }

    /// Its plain text is at most the name of what IPython displays in its place.
    fn has_no_plain_words(&self) -> bool {
        let plain = self.plain();
        plain.is_empty() || plain.starts_with("<IPython.core.display.")
    }

    fn shown(&self) -> String {
        let plain = self.plain();
        let fuller = match (&self.traceback, &self.data) {
            (Some(frames), _) => without_colours(&frames.join("\n")),
            (
                _,
                StoredData {
                    markdown: Some(text),
                    ..
                },
            ) => text.joined(),
            (
                _,
                StoredData {
                    latex: Some(text), ..
                },
            ) => text.joined(),
            _ => return plain,
        };

        if self.has_no_plain_words() || fuller.contains(&plain) {
            fuller
        } else {
            as_lines([plain, fuller])
        }
    }
}

impl From<StoredCell> for Cell {
    fn from(stored: StoredCell) -> Self {
        let source = stored
            .source
            .as_ref()
            .map(StoredText::joined)
            .unwrap_or_default();
        let outputs = &stored.outputs;

        // A stream is stored in whatever pieces it arrived in, which may end within a word.
        let is_one_stream =
            |a: &StoredOutput, b: &StoredOutput| a.name.is_some() && a.name == b.name;
        let shown = outputs.chunk_by(is_one_stream).map(|pieces| {
            let printed: String = pieces.iter().map(StoredOutput::shown).collect();
            overwritten(&without_colours(&printed))
        });
        let text = as_lines(once(source.clone()).chain(shown));
        let as_stored = as_lines(once(source).chain(outputs.iter().map(StoredOutput::plain)));

        let is_only_html =
            |output: &StoredOutput| output.data.html.is_some() && output.has_no_plain_words();
        Self {
            kind: stored.cell_type,
            text,
            as_stored,
            has_unread_output: outputs.iter().any(is_only_html),
        }
    }
}

/// The parts in order, each starting on a line of its own.
fn as_lines(parts: impl IntoIterator<Item = String>) -> String {
    let mut text = String::new();
    for part in parts.into_iter().filter(|part| !part.is_empty()) {
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        text.push_str(&part);
    }
    text
}

/// Without a terminal's codes for colours, the cursor and links.
fn without_colours(printed: &str) -> String {
    static CODE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b\(B")
            .expect("the pattern is valid")
    });
    CODE.replace_all(printed, "").into_owned()
}

/// What is left once a carriage return or a backspace has let later text cover earlier, as a
/// progress bar's does.
fn overwritten(printed: &str) -> String {
    let mut text = String::new();
    let mut line: Vec<char> = Vec::new();
    let mut column = 0;
    for c in printed.chars() {
        match c {
            '\n' => {
                text.extend(line.drain(..).chain(['\n']));
                column = 0;
            }
            '\r' => column = 0,
            '\u{8}' if column == 0 => {}
            '\u{8}' => {
                column -= 1;
                if column + 1 == line.len() {
                    line.pop();
                }
            }
            _ => {
                match line.get_mut(column) {
                    Some(covered) => *covered = c,
                    None => line.push(c),
                }
                column += 1;
            }
        }
    }
    text.extend(line);
    text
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
        let finding = Finding::new(Code::CitedLines, message, help);
        Findings::from(finding.or_without_run("cells count from 1, Markdown ones too"))
    })
}

pub fn is_notebook(path: &str) -> bool {
    paths::extension(path) == Some("ipynb")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cell(outputs: &str) -> Cell {
        let notebook = format!(r#"{{"cells": [{{"cell_type": "code", "outputs": [{outputs}]}}]}}"#);
        cells(notebook.as_bytes(), "n.ipynb").unwrap().remove(0)
    }

    #[test]
    fn output_reads_as_jupyter_shows_it() {
        for (outputs, text) in [
            (
                r#"{"name": "stdout", "text": "12"}, {"name": "stdout", "text": "0"}"#,
                "120",
            ),
            (
                r#"{"name": "stdout", "text": "12"}, {"name": "stderr", "text": "0"}"#,
                "12\n0",
            ),
            (
                r#"{"name": "stdout", "text": "\u001b[3"}, {"name": "stdout", "text": "2mok\u001b[0m"}"#,
                "ok",
            ),
            (
                r#"{"text": "9% done\r100% done\r\nab\bc\r"}"#,
                "100% done\nac",
            ),
            (
                r#"{"data": {"text/markdown": "*a*", "text/plain": "<IPython.core.display.Markdown object>"}}"#,
                "*a*",
            ),
            (
                r#"{"data": {"text/markdown": "*a* b", "text/plain": "a b"}}"#,
                "a b\n*a* b",
            ),
            (
                r#"{"ename": "E", "evalue": "v", "traceback": ["in f()", "\u001b[31mE\u001b[0m: v"]}"#,
                "in f()\nE: v",
            ),
        ] {
            assert_eq!(cell(outputs).text, text);
        }
    }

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
