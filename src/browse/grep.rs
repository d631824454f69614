//! Finds the lines of a source that match a regular expression.

use std::collections::VecDeque;

use regex::bytes::{Regex, RegexBuilder};

use super::pages::Pages;
use super::scan::{self, Coverage, Searcher};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::source::file::SourceFile;
use crate::source::lines::{LineBlock, each_block};
use crate::source::tree::SourceTree;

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
    pub before: usize,
    /// Lines of context after each match.
    pub after: usize,
    /// The most matching lines of one file.
    pub max_count: Option<usize>,
}

/// A line that matches, or one of its neighbours.
pub struct FoundLine {
    pub number: u64,
    pub text: String,
    pub is_context: bool,
}

/// Searches the text files at or below `roots`. Passes on each line with its file's path and, in a
/// PDF, its page.
pub fn grep(
    tree: &SourceTree,
    roots: &[&str],
    query: &Query<'_>,
    mut each: impl FnMut(&str, Option<u64>, FoundLine),
) -> Outcome<Coverage> {
    let mut current_path = String::new();
    let mut pages = None;

    scan::scan(tree, roots, &LineSearcher::new(query)?, |path, line| {
        // Pages are counted only in a file that has a hit, and only once.
        if path != current_path {
            path.clone_into(&mut current_path);
            pages = Pages::of(tree, path);
        }

        let page = pages.as_ref().map(|pages| pages.of_line(line.number));
        each(path, page, line);
    })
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

impl Searcher for LineSearcher<'_> {
    type Hit = FoundLine;

    fn search(
        &self,
        _path: &str,
        file: &SourceFile<'_>,
        each: &mut dyn FnMut(FoundLine),
    ) -> Outcome<()> {
        let mut search = FileSearch {
            searcher: self,
            each,
            matches_left: self.query.max_count.unwrap_or(usize::MAX),
            before: VecDeque::new(),
            after_left: 0,
        };
        each_block(file, |block| search.block(block))
    }
}

/// How far the search of one file has got.
struct FileSearch<'a> {
    searcher: &'a LineSearcher<'a>,
    each: &'a mut dyn FnMut(FoundLine),
    matches_left: usize,
    /// The latest lines, which become context if a match follows.
    before: VecDeque<FoundLine>,
    /// How many more lines are context of the latest match.
    after_left: usize,
}

impl FileSearch<'_> {
    fn block(&mut self, block: LineBlock<'_>) {
        if self.after_left == 0 {
            if self.matches_left == 0 {
                return;
            }

            // Most blocks hold no match, and one search of the whole says so.
            let searcher = self.searcher;
            if searcher.can_search_blocks && !searcher.regex.is_match(block.bytes) {
                for (number, line) in block.last_lines(searcher.query.before).lines() {
                    self.remember(number, line);
                }
                return;
            }
        }

        for (number, line) in block.lines() {
            self.line(number, line);
        }
    }

    fn line(&mut self, number: u64, line: &[u8]) {
        if self.matches_left > 0
            && let Some(found) = self.searcher.regex.find(line)
        {
            self.before.drain(..).for_each(&mut *self.each);
            (self.each)(FoundLine {
                number,
                text: clipped_round(line, found.start()),
                is_context: false,
            });
            self.matches_left -= 1;
            self.after_left = self.searcher.query.after;
        } else if self.after_left > 0 {
            (self.each)(context(number, line));
            self.after_left -= 1;
        } else {
            self.remember(number, line);
        }
    }

    fn remember(&mut self, number: u64, line: &[u8]) {
        let most = self.searcher.query.before;
        if most == 0 {
            return;
        }

        if self.before.len() == most {
            self.before.pop_front();
        }
        self.before.push_back(context(number, line));
    }
}

fn context(number: u64, line: &[u8]) -> FoundLine {
    FoundLine {
        number,
        text: clipped_round(line, 0),
        is_context: true,
    }
}

/// A short line whole, and of a long one the part round `offset`.
fn clipped_round(line: &[u8], offset: usize) -> String {
    if line.len() <= WIDTH {
        return String::from_utf8_lossy(line).into_owned();
    }

    let start = character_start(line, offset.saturating_sub(WIDTH / 4));
    let end = character_start(line, (start + WIDTH).min(line.len()));
    let head = if start > 0 { "…" } else { "" };
    let tail = if end < line.len() { "…" } else { "" };
    format!("{head}{}{tail}", String::from_utf8_lossy(&line[start..end]))
}

/// Where the UTF-8 character that holds `offset` starts.
fn character_start(bytes: &[u8], offset: usize) -> usize {
    let continues = |at: &usize| matches!(bytes.get(*at), Some(0x80..=0xbf));
    let mut earlier = (offset.saturating_sub(3)..=offset).rev();
    earlier.find(|at| !continues(at)).unwrap_or(offset)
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
        let mut record = |line: FoundLine| {
            let sign = if line.is_context { -1 } else { 1 };
            numbers.push(sign * line.number as i64);
        };

        let file = SourceFile::InMemory(text.into());
        let searcher = LineSearcher::new(query).unwrap();
        searcher.search("f", &file, &mut record).unwrap();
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

    #[test]
    fn a_long_line_is_clipped_between_characters() {
        let line = format!("{0}needle{0}", "€".repeat(500));
        let text = clipped_round(line.as_bytes(), 1500);
        assert!(text.starts_with("…€") && text.contains("needle") && text.ends_with("€…"));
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
