use clap::Args;
use serde::Serialize;

use super::coverage::not_searched;
use super::show::PrintedLine;
use crate::cli::analysis::AnalysisArgument;
use crate::cli::context::Context;
use crate::cli::render::inert::inert;
use crate::cli::report::{Answer, Report};
use crate::cli::stream::Stream;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::wording::counted;
use crate::source::grep::{Query, grep};
use crate::source::hits::Hits;
use crate::source::lines::without_form_feeds;
use crate::source::scan::Skipped;
use crate::source::tree::SourceTree;
use crate::syntax::place::Section;
use crate::syntax::search::{CitedSearch, SearchTerms};

const EXAMPLES: &str = "\
Examples:
  aas source grep $RUN -i 'memory|recall' src
  aas source grep $RUN -F -C2 'notes.append('
  aas source grep $RUN -F 'load_notes(' src --cite";

/// Search the text files, and print path:line:text
///
/// In a PDF the text starts with its page, as in [page 3]. In a notebook the path names the cell, as in run.ipynb#cell=3. It always says what it did not search, such as binary files and submodules. It exits 0 if nothing matches.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Grep {
    #[command(flatten)]
    analysis: AnalysisArgument,

    /// A regular expression, matched against each line
    regex: String,

    /// Search only these folders or files
    #[arg(value_name = "PATH")]
    paths: Vec<String>,

    /// Match either letter case
    #[arg(short, long)]
    ignore_case: bool,

    /// Take REGEX as plain text
    #[arg(short = 'F', long)]
    fixed_strings: bool,

    /// Show N lines before and after each match
    #[arg(short = 'C', long, value_name = "N")]
    context: Option<u64>,

    /// Show N lines before each match
    #[arg(short = 'B', long, value_name = "N")]
    before_context: Option<u64>,

    /// Show N lines after each match
    #[arg(short = 'A', long, value_name = "N")]
    after_context: Option<u64>,

    /// Stop after N matching lines in each file
    #[arg(short, long, value_name = "N")]
    max_count: Option<usize>,

    /// Print only the paths of the files that match
    #[arg(short = 'l', long)]
    files_with_matches: bool,

    /// Print the search as a citation, to paste under a claim of absence
    #[arg(long, conflicts_with = "max_count")]
    cite: bool,

    /// Lines are always numbered, but fingers that know grep type this.
    #[arg(short = 'n', long, hide = true)]
    line_number: bool,
}

impl Grep {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let opened = self.analysis.open_for_browsing(context)?;
        if self.cite {
            let citation = self.citation(&opened.tree)?;
            return Ok(Report::of(&citation).remarking(opened.findings));
        }

        let roots: Vec<&str> = self.paths.iter().map(String::as_str).collect();
        let query = self.query();

        let key = if self.files_with_matches {
            "paths"
        } else {
            "lines"
        };
        let mut stream = Stream::begin(context, key);
        let has_context = query.before > 0 || query.after > 0;
        let mut current = None;
        let mut has_pages = false;
        let mut next_number = 0;

        let outcome = grep(&opened.tree, &roots, &query, |place, line| {
            let path = place.path.as_str();
            if self.files_with_matches {
                return stream.push(&path, || inert(path));
            }

            let is_new_file = current.as_ref() != Some(place);
            if is_new_file {
                current = Some(place.clone());
                has_pages = opened.tree.has_pages(path);
            }
            if has_context && !stream.is_empty() && (is_new_file || line.number > next_number) {
                stream.say("--");
            }
            next_number = line.number + 1;

            let line = PrintedLine {
                path,
                cell: place.cell(),
                page: has_pages.then_some(line.page),
                line: line.number,
                text: line.text(),
                context: line.is_context,
            };
            stream.push(&line, || line.worded());
        });

        let report = outcome.map(|mut coverage| {
            coverage.warnings.add(opened.findings);
            let mut aside = not_searched(&coverage.skipped);
            if stream.is_empty() {
                let files = counted(coverage.searched, "file");
                aside = format!("No line matches in {files}.\n{aside}");
            }

            let answer = Searched {
                searched: coverage.searched,
                skipped: coverage.skipped,
            };
            let report = Report::default().with_json(&answer);
            report.with_aside(aside).remarking(coverage.warnings)
        });
        Ok(stream.finish(report))
    }

    fn citation(&self, tree: &SourceTree) -> Outcome<SearchCitation> {
        let terms = SearchTerms {
            pattern: self.regex.clone(),
            paths: self.paths.clone(),
            fixed: self.fixed_strings,
            ignore_case: self.ignore_case,
        };
        if terms.pattern.trim().is_empty() {
            let help = "give some words of the source";
            return Err(Finding::new(Code::Usage, "the pattern is blank", help).into());
        }

        let Some(hits) = Hits::of(&terms, tree)? else {
            let message = "a search can be cited only if every file in its reach is at hand";
            let help = "without `--cite` it lists what is not; supply the whole source with `--source`, `--fetch` or `aas source bind`";
            return Err(Finding::new(Code::SourceUnreachable, message, help).into());
        };
        Ok(SearchCitation {
            block: hits.search.block() + "\n",
            hits: hits.lines(20),
            search: hits.search,
        })
    }

    fn query(&self) -> Query<'_> {
        let mut query = Query {
            pattern: &self.regex,
            is_literal: self.fixed_strings,
            ignore_case: self.ignore_case,
            max_count: self.max_count,
            ..Query::default()
        };

        if self.files_with_matches {
            query.max_count = Some(self.max_count.unwrap_or(1).min(1));
        } else {
            query.before = self.before_context.or(self.context).unwrap_or(0);
            query.after = self.after_context.or(self.context).unwrap_or(0);
        }
        query
    }
}

#[derive(Serialize)]
struct SearchCitation {
    block: String,
    search: CitedSearch,
    #[serde(skip)]
    hits: Vec<String>,
}

impl Answer for SearchCitation {
    fn text(&self) -> String {
        self.block.clone()
    }

    /// Nobody should cite a count without having seen what it counts.
    fn aside(&self) -> String {
        self.hits.iter().map(|hit| inert(hit) + "\n").collect()
    }
}

impl PrintedLine<'_> {
    fn worded(&self) -> String {
        let cell = self.cell.map(|cell| Section::Cell(cell).to_string());
        let path = format!("{}{}", inert(self.path), cell.unwrap_or_default());
        let separator = if self.context { '-' } else { ':' };
        let text = without_form_feeds(self.text);
        let line = self.line;

        match self.page {
            Some(page) => format!("{path}{separator}{line}{separator}[page {page}] {text}"),
            None => format!("{path}{separator}{line}{separator}{text}"),
        }
    }
}

/// What follows the matches.
#[derive(Serialize)]
struct Searched {
    /// How many files.
    searched: usize,
    skipped: Vec<Skipped>,
}
