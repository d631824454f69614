//! Reads a run's frozen source, so that an analyst never needs a working tree.

use regex::bytes::RegexBuilder;

use crate::check::evidence::{self, proof};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::diagnostic::wording::{code_span, is_unprintable, quote_for_message};
use crate::io::disk::MAX_DOCUMENT;
use crate::io::git::Kind;
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::file::File;
use crate::model::run_id::RunId;
use crate::run::state::Run;
use crate::source::file::SourceFile;
use crate::source::tree::SourceTree;
use crate::syntax::citation::is_attribution;
use crate::syntax::place::{LineRange, Place};

/// Receives a path, a line number and that line's text.
pub type Lines<'a> = &'a mut dyn FnMut(&str, u64, &str);

pub struct SourceBrowser {
    run: RunId,
    source: SourceTree,
}

impl SourceBrowser {
    pub fn open(base: &KnowledgeBase, id: &RunId) -> Outcome<Self> {
        let run = Run::read(&base.view(), id)?;
        run.required_source()?;

        let mut findings = Findings::default();
        let source = run.source_tree(base, &mut findings);
        findings.finish_with(Some(Self {
            run: id.clone(),
            source,
        }))
    }

    /// The paths in a folder, where a last `/` marks a folder, or else every file below it.
    pub fn list(&self, folder: &str, recursive: bool) -> Outcome<Vec<String>> {
        let folder = folder
            .strip_prefix("./")
            .unwrap_or(folder)
            .trim_end_matches('/');
        let folder = if folder == "." { "" } else { folder };
        if self.source.kind_at(folder)? != Some(Kind::Folder) {
            self.source.file(folder)?;
            return Ok(vec![folder.to_owned()]);
        }

        if recursive {
            let files = self.source.files(folder)?.into_iter();
            return Ok(files
                .filter(|file| file.kind == Kind::File)
                .map(|file| file.path)
                .collect());
        }
        let children = self.source.children(folder)?.into_iter();
        let marked = children.map(|child| match child.kind {
            Kind::File => child.path,
            _ => child.path + "/",
        });
        Ok(marked.collect())
    }

    /// A range that runs past the end of the file is shown as far as it goes.
    pub fn show(&self, place: &Place, each: Lines<'_>) -> Outcome<()> {
        if place.lines.iter().any(|range| !range.fits(u64::MAX)) {
            return Err(Finding::new(
                Code::CitedLines,
                "no file has such lines",
                "count from 1, and give the lower number first",
            )
            .into());
        }
        let is_wanted = |number: u64| {
            place.lines.is_empty()
                || place
                    .lines
                    .iter()
                    .any(|range| (range.first..=range.last).contains(&number))
        };
        let count = each_line(&self.source.file(&place.path)?, &mut |number, line| {
            if is_wanted(number) {
                each(&place.path, number, &String::from_utf8_lossy(line));
            }
        })?;
        place.lines.iter().try_for_each(|range| {
            expect_lines(
                place,
                LineRange {
                    last: range.last.min(count),
                    ..*range
                },
                count,
            )
        })
    }

    /// Searches every text file below `folder`. A file that cannot be read gets a warning, and hides no other.
    pub fn grep(
        &self,
        pattern: &str,
        folder: &str,
        ignore_case: bool,
        each: Lines<'_>,
    ) -> Outcome<Findings> {
        let regex = RegexBuilder::new(pattern)
            .case_insensitive(ignore_case)
            .build()
            .map_err(|error| {
                let cause = error
                    .to_string()
                    .lines()
                    .last()
                    .unwrap_or_default()
                    .trim_start_matches("error: ")
                    .to_owned();
                Finding::new(
                    Code::Usage,
                    format!(
                        "{} is not a regular expression: {cause}",
                        quote_for_message(pattern)
                    ),
                    "put `\\` before punctuation that is meant literally",
                )
            })?;
        let mut unread = Findings::default();
        for path in self.list(folder, true)? {
            let Some(file) = unread.ok_or_record(self.source.file(&path)) else {
                continue;
            };
            if matches!(&file, SourceFile::InMemory(bytes) if bytes.iter().take(8000).any(|byte| *byte == 0))
            {
                continue;
            }
            each_line(&file, &mut |number, line| {
                if let Some(found) = regex.find(line) {
                    each(&path, number, &around(line, found.start()));
                }
            })?;
        }
        Ok(unread.at_most(Severity::Warning))
    }

    /// A quote block of these lines, which has passed the same checks as one in a document.
    pub fn quote(&self, place: &Place) -> Outcome<String> {
        let [range] = place.lines[..] else {
            return Err(Finding::new(
                Code::Usage,
                "a quote needs one range of lines",
                "write `PATH:A-B`, or `PATH:A` for one line",
            )
            .into());
        };
        let (mut lines, mut size) = (Vec::new(), 0);
        let count = each_line(&self.source.file(&place.path)?, &mut |number, line| {
            if (range.first..=range.last).contains(&number) && size <= MAX_DOCUMENT {
                size += line.len() as u64 + 3;
                lines.push((number, String::from_utf8(line.to_vec())));
            }
        })?;
        expect_lines(place, range, count)?;
        let unquotable = |why: String| {
            Findings::from(Finding::new(
                Code::Unquotable,
                format!("{} {why}", quote_for_message(&place.path)),
                "choose other lines, or point to these with an anchor",
            ))
        };
        let mut block = String::new();
        for (number, line) in lines {
            let line = line.map_err(|_| unquotable(format!("is not UTF-8 on line {number}")))?;
            let line = line
                .trim_start_matches(|c| c == '\u{feff}' && number == 1)
                .trim_end();
            if line.contains(is_unprintable) {
                return Err(unquotable(format!(
                    "has a control character on line {number}"
                )));
            } else if is_attribution(line, evidence::citation_context(&self.source)) {
                return Err(unquotable(format!(
                    "has on line {number} what would read as an attribution"
                )));
            }
            block += &if line.is_empty() {
                ">\n".to_owned()
            } else {
                format!("> {line}\n")
            };
        }
        if size > MAX_DOCUMENT || block.lines().all(|line| line == ">") {
            return Err(unquotable(format!(
                "is {} on `{range}`",
                if size > MAX_DOCUMENT {
                    "past the limit for a document"
                } else {
                    "blank"
                }
            )));
        }
        let revision = self
            .source
            .locate(&place.path)
            .map_or("", |located| &located.source.revision);
        block += &format!(
            "> --- {} @ {}\n",
            code_span(&format!("{}:{range}", place.path)),
            code_span(revision)
        );
        let document = File::new("", format!("---\nquote:\n---\n{block}")).document()?;
        let proofs = evidence::prove(&[&document], &self.source, &self.run).concat();
        let findings = proof::findings(&document, &proofs);
        if findings.is_empty() {
            Ok(block)
        } else {
            Err(unquotable(format!(
                "would not pass as a quote: {}",
                findings.worst_message()
            )))
        }
    }
}

fn expect_lines(place: &Place, range: LineRange, count: u64) -> Outcome<()> {
    let message = format!(
        "{} has lines 1 to {count} only",
        quote_for_message(&place.path)
    );
    if range.fits(count) {
        Ok(())
    } else {
        Err(Finding::new(
            Code::CitedLines,
            message,
            "ask for lines that it has, lowest first",
        )
        .into())
    }
}

/// A short line whole, and of a long one the part round `offset`.
fn around(line: &[u8], offset: usize) -> String {
    const WIDTH: usize = 400;
    let from = if line.len() > WIDTH {
        offset.saturating_sub(WIDTH / 4)
    } else {
        0
    };
    let to = (from + WIDTH).min(line.len());
    format!(
        "{}{}{}",
        if from > 0 { "…" } else { "" },
        String::from_utf8_lossy(&line[from..to]),
        if to < line.len() { "…" } else { "" }
    )
}

/// Passes on each line without its ending, and counts them. One longer than any document comes in pieces.
fn each_line(file: &SourceFile<'_>, each: &mut dyn FnMut(u64, &[u8])) -> Outcome<u64> {
    let (mut line, mut count, mut is_open) = (Vec::new(), 0, false);
    file.read(&mut |chunk| {
        for piece in chunk.split_inclusive(|byte| *byte == b'\n') {
            count += u64::from(!is_open);
            is_open = !piece.ends_with(b"\n");
            line.extend_from_slice(piece);
            if !is_open || line.len() as u64 > MAX_DOCUMENT {
                each(
                    count,
                    line.strip_suffix(b"\r\n")
                        .or_else(|| line.strip_suffix(b"\n"))
                        .unwrap_or(&line),
                );
                line.clear();
            }
        }
    })?;
    if !line.is_empty() {
        each(count, &line);
    }
    Ok(count)
}
