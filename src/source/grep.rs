//! Finds the lines of a source that match a regular expression.

use regex::bytes::{Regex, RegexBuilder};

use super::excerpt::{self, ExcerptLine};
use super::file::SourceFile;
use super::lines::each_block;
use super::notebook::{self, is_notebook};
use super::scan::{self, Coverage};
use super::tree::SourceTree;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::syntax::place::{LineRange, Place, Section, covers};

/// A longer line is clipped round its match.
const WIDTH: usize = 400;

/// What to search for, and how much to report.
#[derive(Default)]
pub struct Query<'a> {
    pub pattern: &'a str,
    /// The pattern is plain text.
    pub is_literal: bool,
    pub ignore_case: bool,
    /// Lines of context before each match.
    pub before: u64,
    /// Lines of context after each match.
    pub after: u64,
    /// The most matching lines of one file.
    pub max_count: Option<usize>,
}

/// Searches the text files at or below `roots`, and passes on each line with the file or the
/// notebook's cell in which its number counts.
pub fn grep(
    tree: &SourceTree,
    roots: &[&str],
    query: &Query<'_>,
    mut each: impl FnMut(&Place, ExcerptLine),
) -> Outcome<Coverage> {
    let searcher = LineSearcher::new(query)?;
    let search = |path: &str, file: &SourceFile<'_>| searcher.matches(path, file);

    // A file that matches is read again to be shown, since its lines may not fit in memory.
    scan::scan(tree, roots, search, |path, matches| {
        let mut place = Place::whole(path);
        match matches {
            FileMatches::InLines(lines) if lines.is_empty() => {}
            FileMatches::InLines(lines) => {
                searcher.show(&place, &tree.file(path)?, &lines, |line| each(&place, line))?;
            }
            FileMatches::InCells(matches) => {
                let cells = notebook::cells(&tree.file(path)?.to_bytes()?, path)?;
                for (number, lines) in matches {
                    place.section = Some(Section::Cell(number));
                    let text = notebook::numbered(&cells, number, path)?.file();
                    searcher.show(&place, &text, &lines, |line| each(&place, line))?;
                }
            }
        }
        Ok(())
    })
}

/// Each run of matching lines in one file.
enum FileMatches {
    InLines(Vec<LineRange>),
    /// By the number of the cell.
    InCells(Vec<(u64, Vec<LineRange>)>),
}

struct LineSearcher<'a> {
    query: &'a Query<'a>,
    regex: Regex,
    /// Whatever matches a line also matches a block of lines that holds it.
    can_search_blocks: bool,
}

impl<'a> LineSearcher<'a> {
    fn new(query: &'a Query<'a>) -> Outcome<Self> {
        let pattern = if query.is_literal {
            regex::escape(query.pattern)
        } else {
            query.pattern.to_owned()
        };

        let regex = RegexBuilder::new(&pattern)
            .case_insensitive(query.ignore_case)
            .multi_line(true)
            .crlf(true)
            .build()
            .map_err(|error| invalid_pattern(query.pattern, &error))?;

        let anchors_to_whole_text = pattern.contains("\\A") || pattern.contains("\\z");
        let may_unset_flags = pattern.contains("(?") && pattern.contains('-');
        Ok(Self {
            query,
            regex,
            can_search_blocks: !anchors_to_whole_text && !may_unset_flags,
        })
    }

    /// A notebook is searched by its cells, and as JSON only if what they lack might hold the match.
    fn matches(&self, path: &str, file: &SourceFile<'_>) -> Outcome<FileMatches> {
        let mut left = self.query.max_count.unwrap_or(usize::MAX);

        if is_notebook(path)
            && let Ok(cells) = notebook::cells(&file.to_bytes()?, path)
        {
            let mut matches = Vec::new();
            for (number, cell) in (1..).zip(&cells) {
                let lines = self.matching_lines(&cell.file(), &mut left)?;
                if !lines.is_empty() {
                    matches.push((number, lines));
                }
            }
            if !matches.is_empty() {
                return Ok(FileMatches::InCells(matches));
            }
            if !cells.iter().any(|cell| cell.has_unread_output) {
                return Ok(FileMatches::InLines(Vec::new()));
            }
        }
        self.matching_lines(file, &mut left)
            .map(FileMatches::InLines)
    }

    /// Each run of lines that match, while some of the count is `left`.
    fn matching_lines(&self, file: &SourceFile<'_>, left: &mut usize) -> Outcome<Vec<LineRange>> {
        let mut runs: Vec<LineRange> = Vec::new();
        each_block(file, |block| {
            // Most blocks hold no match, and one search of the whole says so.
            if self.can_search_blocks && !self.regex.is_match(block.bytes) {
                return;
            }

            let matching = block.lines().filter(|line| self.regex.is_match(line.bytes));
            for line in matching.take(*left) {
                *left -= 1;
                match runs.last_mut() {
                    Some(run) if line.number <= run.last + 1 => run.last = line.number,
                    _ => runs.push(LineRange::single(line.number)),
                }
            }
        })?;
        Ok(runs)
    }

    /// Passes on the `matching` lines of a file, of which there are some, with their context.
    fn show(
        &self,
        place: &Place,
        file: &SourceFile<'_>,
        matching: &[LineRange],
        mut each: impl FnMut(ExcerptLine),
    ) -> Outcome<()> {
        let mut shown = place.clone();
        let with_context = |range: &LineRange| range.widened(self.query.before, self.query.after);
        shown.lines.extend(matching.iter().map(with_context));

        excerpt::each_line(file, &shown, |mut line| {
            line.is_context = !covers(matching, line.number);
            if line.text().len() > WIDTH {
                let found = self.regex.find(line.text().as_bytes());
                // What follows a match says more than what precedes it.
                let middle = found.map_or(0, |it| it.start() + WIDTH / 4);
                let middle = line.text().floor_char_boundary(middle);
                line = line.clipped_round(middle..middle, WIDTH);
            }
            each(line);
        })?;
        Ok(())
    }
}

fn invalid_pattern(pattern: &str, error: &regex::Error) -> Finding {
    let report = error.to_string();
    let cause = report.lines().last().unwrap_or_default();
    let message = format!(
        "{} is not a regular expression: {}",
        quote_for_message(pattern),
        cause.trim_start_matches("error: ")
    );
    let help =
        "put `\\` before punctuation that is meant literally, or search for plain text with `-F`";
    Finding::new(Code::Usage, message, help)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::source::capture::CHUNK;
    use crate::testing::seeded;

    /// The number of each reported line, negative for context.
    fn found(text: &str, query: &Query<'_>) -> Vec<i64> {
        let mut numbers = Vec::new();
        let record = |line: ExcerptLine| {
            let sign = if line.is_context { -1 } else { 1 };
            numbers.push(sign * line.number as i64);
        };

        let file = SourceFile::InMemory(text.into());
        let searcher = LineSearcher::new(query).unwrap();
        let mut left = query.max_count.unwrap_or(usize::MAX);
        let matching = searcher.matching_lines(&file, &mut left).unwrap();
        if !matching.is_empty() {
            searcher
                .show(&Place::whole("f"), &file, &matching, record)
                .unwrap();
        }
        numbers
    }

    #[test]
    fn context_reaches_into_the_blocks_on_either_side() {
        let half_a_block = "x".repeat(CHUNK / 2 + 1) + "\n";
        let text = format!("{0}needle\n{0}", half_a_block.repeat(4));
        let query = Query {
            pattern: "needle",
            before: 3,
            after: 3,
            ..Query::default()
        };
        assert_eq!(found(&text, &query), [-2, -3, -4, 5, -6, -7, -8]);
    }

    #[test]
    fn the_last_counted_match_keeps_its_context() {
        let query = Query {
            pattern: "a",
            after: 1,
            max_count: Some(2),
            ..Query::default()
        };
        assert_eq!(found("a\nb\nb\na\na\na\n", &query), [1, -2, 4, -5]);
    }

    proptest! {
        #![proptest_config(seeded(128))]

        #[test]
        fn searching_whole_blocks_finds_what_searching_each_line_would(
            text in "(a|b| |\n|\r\n){0,20}",
            pattern in r"(a|b|\.|\^|\$|\\A|\\z|\\b|\\s|\[\^a\]|\(\?-m\)|\(\?s\)){1,3}",
        ) {
            let regex = regex::Regex::new(&pattern).unwrap();
            let lines = (1..).zip(text.lines());
            let matching = lines.filter(|(_, line)| regex.is_match(line));
            let expected: Vec<i64> = matching.map(|(number, _)| number).collect();

            let query = Query { pattern: &pattern, ..Query::default() };
            prop_assert_eq!(found(&text, &query), expected);
        }
    }
}
