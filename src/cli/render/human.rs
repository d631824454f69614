//! Diagnostics for a person, drawn by miette.

use std::fmt;

use miette::{
    Diagnostic, GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError,
    MietteSpanContents, SourceCode, SourceSpan, SpanContents,
};

use super::inert::inert;
use crate::cli::report::Report;
use crate::cli::terminal::Terminal;
use crate::diagnostic::finding::Finding;
use crate::diagnostic::severity::Severity;
use crate::diagnostic::wording::clipped;

pub fn print(report: &Report, terminal: &Terminal) {
    for finding in report.findings.iter() {
        terminal.err(&draw(
            finding,
            terminal.colours_diagnostics(),
            terminal.width(),
        ));
    }
    terminal.out(&report.text);
    if !report.aside.is_empty() {
        terminal.err(&report.aside);
    }
}

fn draw(finding: &Finding, colour: bool, width: Option<usize>) -> String {
    let mut theme = if colour {
        GraphicalTheme::unicode()
    } else {
        GraphicalTheme::unicode_nocolor()
    };
    let heading = format!("{}[{}]:", finding.severity.name(), finding.code.name());
    (
        theme.characters.error,
        theme.characters.warning,
        theme.characters.advice,
    ) = (heading.clone(), heading.clone(), heading);
    // Breaking inside a path, a digest or a command would spoil it for copying.
    let handler = GraphicalReportHandler::new_themed(theme)
        .with_context_lines(0)
        .with_break_words(false);
    let handler = handler
        .with_word_separator(textwrap::WordSeparator::AsciiSpace)
        .with_word_splitter(textwrap::WordSplitter::NoHyphenation);
    let mut drawn = String::new();
    let _ = handler
        .with_wrap_lines(width.is_some())
        .with_width(width.unwrap_or(80))
        .render_report(&mut drawn, &Drawn::of(finding));
    format!("{}\n\n", drawn.trim())
}

/// A finding as miette wants it, with every string made inert.
#[derive(Debug)]
struct Drawn {
    severity: Severity,
    message: String,
    help: String,
    line: Option<Line>,
}

/// One line that stands for its whole file.
#[derive(Debug)]
struct Line {
    path: String,
    number: usize,
    text: String,
    marked: SourceSpan,
}

impl Drawn {
    fn of(finding: &Finding) -> Self {
        let excerpt = finding
            .excerpt
            .as_ref()
            .filter(|excerpt| !excerpt.text.trim().is_empty());
        let line = excerpt.zip(finding.path.as_ref()).zip(finding.line).map(
            |((excerpt, path), number)| {
                let text = inert(&excerpt.text);
                let moved =
                    |offset: usize| text.floor_char_boundary(inert(&excerpt.text[..offset]).len());
                Line {
                    path: inert(path),
                    number,
                    marked: (moved(excerpt.marked.start)..moved(excerpt.marked.end)).into(),
                    text,
                }
            },
        );
        let place = finding
            .place()
            .filter(|_| line.is_none())
            .map_or(String::new(), |place| format!("{}: ", clipped(&place, 400)));
        let help: Vec<String> = finding.help.lines().map(inert).collect();
        Self {
            severity: finding.severity,
            message: inert(&format!("{place}{}", finding.message)),
            help: help.join("\n"),
            line,
        }
    }
}

impl fmt::Display for Drawn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Drawn {}

impl Diagnostic for Drawn {
    fn severity(&self) -> Option<miette::Severity> {
        Some(match self.severity {
            Severity::Note => miette::Severity::Advice,
            Severity::Warning => miette::Severity::Warning,
            Severity::Error => miette::Severity::Error,
        })
    }

    fn help(&self) -> Option<Box<dyn fmt::Display + '_>> {
        Some(Box::new(&self.help))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self.line.as_ref()?)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(
            self.line
                .iter()
                .map(|line| LabeledSpan::underline(line.marked)),
        ))
    }
}

impl SourceCode for Line {
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let column = self
            .text
            .get(..span.offset())
            .map_or(0, |before| before.chars().count());
        let whole = (0..self.text.len()).into();
        Ok(Box::new(MietteSpanContents::new_named(
            self.path.clone(),
            self.text.as_bytes(),
            whole,
            self.number - 1,
            column,
            1,
        )))
    }
}
