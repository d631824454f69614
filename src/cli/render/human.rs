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

/// Findings go to standard error, and the answer to standard output.
pub fn print(report: &Report, terminal: &Terminal) {
    for finding in report.findings.iter() {
        terminal.err(&draw(finding, terminal));
    }

    terminal.out(&report.text);
    if !report.aside.is_empty() {
        terminal.err(&report.aside);
    }
}

fn draw(finding: &Finding, terminal: &Terminal) -> String {
    let width = terminal.width();

    // Breaking inside a path, a digest or a command would spoil it for copying.
    let handler = GraphicalReportHandler::new_themed(theme(finding, terminal))
        .with_context_lines(0)
        .with_break_words(false)
        .with_word_separator(textwrap::WordSeparator::AsciiSpace)
        .with_word_splitter(textwrap::WordSplitter::NoHyphenation)
        .with_wrap_lines(width.is_some())
        .with_width(width.unwrap_or(80));

    // Writing to a string cannot fail.
    let mut drawn = String::new();
    let _ = handler.render_report(&mut drawn, &Drawn::of(finding));
    format!("{}\n\n", drawn.trim())
}

/// miette's theme, with `error[code]:` where it would draw a symbol.
fn theme(finding: &Finding, terminal: &Terminal) -> GraphicalTheme {
    let mut theme = if terminal.colours_diagnostics() {
        GraphicalTheme::unicode()
    } else {
        GraphicalTheme::unicode_nocolor()
    };

    let heading = format!("{}[{}]:", finding.severity.name(), finding.code.name());
    theme.characters.error = heading.clone();
    theme.characters.warning = heading.clone();
    theme.characters.advice = heading;
    theme
}

/// A finding as miette wants it, with every string made inert.
#[derive(Debug)]
struct Drawn {
    severity: Severity,
    message: String,
    help: String,
    line: Option<LoneLine>,
}

/// One line that stands for its whole file.
#[derive(Debug)]
struct LoneLine {
    path: String,
    number: usize,
    text: String,
    marked: SourceSpan,
}

impl Drawn {
    fn of(finding: &Finding) -> Self {
        let line = LoneLine::of(finding);

        // A line is drawn under its place. Without one, the message has to give the place.
        let message = match finding.place() {
            Some(place) if line.is_none() => {
                format!("{}: {}", clipped(&place, 400), finding.message)
            }
            _ => finding.message.clone(),
        };
        let help: Vec<String> = finding.help.lines().map(inert).collect();

        Self {
            severity: finding.severity,
            message: inert(&message),
            help: help.join("\n"),
            line,
        }
    }
}

impl LoneLine {
    /// `None` unless the finding is about a line that has something to show.
    fn of(finding: &Finding) -> Option<Self> {
        let excerpt = finding.excerpt.as_ref()?;
        if excerpt.text.trim().is_empty() {
            return None;
        }

        // Making text inert lengthens it, and the mark has to move along.
        let text = inert(&excerpt.text);
        let moved = |offset: usize| text.floor_char_boundary(inert(&excerpt.text[..offset]).len());
        let marked = moved(excerpt.marked.start)..moved(excerpt.marked.end);

        Some(Self {
            path: inert(finding.path.as_ref()?),
            number: finding.line?,
            text,
            marked: marked.into(),
        })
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
        let labels = self
            .line
            .iter()
            .map(|line| LabeledSpan::underline(line.marked));
        Some(Box::new(labels))
    }
}

impl SourceCode for LoneLine {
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
