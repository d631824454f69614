//! Finds text as a person would type it, and gives the source's own words for it.

use super::quote::Extract;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::text::Span;
use crate::source::file::SourceFile;
use crate::source::lines::{Cursor, LineBlock, each_block};
use crate::source::notebook::{self, is_notebook};
use crate::source::scan::{self, Coverage};
use crate::source::tree::SourceTree;
use crate::syntax::lookalike::each_plain_char;
use crate::syntax::place::{LineRange, Place, Section};
use crate::syntax::words::is_whole;

/// More places than this are counted, and not kept.
const MOST_KEPT: usize = 20;

/// Where some text occurs.
#[derive(Default)]
pub struct Occurrences {
    /// The first few.
    pub kept: Vec<Extract>,
    pub count: usize,
    pub coverage: Coverage,
}

impl Occurrences {
    fn add(&mut self, extract: Extract) {
        // The same words twice on one line make the same quote.
        let is_repeat = |last: &Extract| {
            last.place == extract.place && last.text.trim_start() == extract.text.trim_start()
        };
        if self.kept.last().is_some_and(is_repeat) {
            return;
        }

        self.count += 1;
        if self.kept.len() < MOST_KEPT {
            self.kept.push(extract);
        }
    }
}

/// Looks for `text` as whole words, across lines, and whatever its quotation marks or ligatures.
/// `within` is a folder, a file or a part of one.
pub fn find(tree: &SourceTree, within: &Place, text: &str) -> Outcome<Occurrences> {
    let searcher = TextSearcher {
        sought: simplified(text).trim().to_owned(),
        within,
    };
    if searcher.sought.is_empty() {
        let help = "give some words of the source";
        return Err(Finding::new(Code::Usage, "`--text` is blank", help).into());
    }

    let mut occurrences = Occurrences::default();
    if within.is_partial() {
        searcher.search_text(within, &tree.text(within)?, &mut occurrences)?;
    } else {
        let search = |path: &str, file: &SourceFile<'_>| searcher.search(path, file);
        occurrences.coverage = scan::scan(tree, &[&within.path], search, |_, found| {
            occurrences.count += found.count;
            occurrences.kept.extend(found.kept);
            occurrences.kept.truncate(MOST_KEPT);
            Ok(())
        })?;
    }
    Ok(occurrences)
}

struct TextSearcher<'a> {
    /// Simplified.
    sought: String,
    within: &'a Place,
}

impl TextSearcher<'_> {
    /// A notebook is searched by its cells, and as a raw file only if none has the text.
    fn search(&self, path: &str, file: &SourceFile<'_>) -> Outcome<Occurrences> {
        let mut found = Occurrences::default();
        if is_notebook(path)
            && let Ok(cells) = notebook::cells(&file.to_bytes()?, path)
        {
            let mut place = Place::whole(path);
            for (number, cell) in (1..).zip(cells) {
                place.section = Some(Section::Cell(number));
                let text = cell.file();
                self.search_text(&place, &text, &mut found)?;
            }
        }

        if found.count == 0 {
            self.search_text(&Place::whole(path), file, &mut found)?;
        }
        Ok(found)
    }

    /// `file` is the text of `place`.
    fn search_text(
        &self,
        place: &Place,
        file: &SourceFile<'_>,
        found: &mut Occurrences,
    ) -> Outcome<()> {
        let mut window = LineWindow {
            text: String::new(),
            start: Cursor::START,
        };
        each_block(file, |block| {
            let seen = window.slide(block, self.sought.len());
            let mut cursor = window.start;
            let mut passed = 0;

            for span in spans_of(&self.sought, &window.text) {
                if span.end <= seen || !is_whole(&window.text, &span) {
                    continue;
                }
                cursor = cursor.after(&window.text.as_bytes()[passed..span.start]);
                passed = span.start;
                let extract = extract_at(place, &window.text, span, cursor);
                if self.is_wanted(&extract) {
                    found.add(extract);
                }
            }
        })
    }

    fn is_wanted(&self, extract: &Extract) -> bool {
        let holds = |range: &LineRange| {
            let mut found = extract.place.lines.iter();
            found.all(|lines| range.first <= lines.first && lines.last <= range.last)
        };

        let is_in_lines = self.within.lines.is_empty() || self.within.lines.iter().any(holds);
        is_in_lines && self.within.page().is_none_or(|page| page == extract.page)
    }
}

/// The words at `span`, which starts at `cursor`.
fn extract_at(place: &Place, text: &str, span: Span, cursor: Cursor) -> Extract {
    let lines = LineRange {
        first: cursor.line,
        last: cursor.after(text[span.clone()].as_bytes()).line,
    };

    // The first line of some code keeps its indentation, so that the others line up with it.
    let before = text[..span.start].trim_end_matches([' ', '\t']);
    let starts_line = before.is_empty() || before.ends_with('\n');
    let start = if starts_line && lines.last > lines.first {
        before.len()
    } else {
        span.start
    };

    Extract {
        place: Place {
            lines: vec![lines],
            ..place.whole_text()
        },
        page: cursor.page,
        text: text[start..span.end].to_owned(),
    }
}

/// Some whole lines of a file: the latest block, and enough before it for text that runs into it.
struct LineWindow {
    text: String,
    start: Cursor,
}

impl LineWindow {
    /// Takes in `block` after lines that simplify to at least `overlap` bytes, and returns where
    /// it starts.
    fn slide(&mut self, block: LineBlock<'_>, overlap: usize) -> usize {
        let mut cut = self.text.len();
        let mut kept = 0;
        for line in self.text.split_inclusive('\n').rev() {
            if kept >= overlap {
                break;
            }
            kept += simplified(line).trim().len();
            cut -= line.len();
        }

        self.start = self.start.after(&self.text.as_bytes()[..cut]);
        self.text.drain(..cut);

        let block_start = self.text.len();
        self.text += &*String::from_utf8_lossy(block.bytes);
        block_start
    }
}

/// Reduces text, a character at a time, to what a person would type for it.
#[derive(Default)]
struct Simplifier {
    text: String,
}

impl Simplifier {
    fn push(&mut self, c: char) {
        each_plain_char(c, |plain| match plain {
            ' ' if self.text.ends_with(' ') => {}
            '"' | '«' | '»' | '‹' | '›' => self.text.push('\''),
            _ => self.text.push(plain),
        });
    }
}

fn simplified(text: &str) -> String {
    let mut simplifier = Simplifier::default();
    text.chars().for_each(|c| simplifier.push(c));
    simplifier.text
}

/// Each span of `text` that simplifies to `sought`.
fn spans_of(sought: &str, text: &str) -> Vec<Span> {
    let simple = simplified(text);
    let mut pending = simple.match_indices(sought).map(|(at, _)| at).peekable();

    // Simplifying once more shows which characters made each match.
    let mut simplifier = Simplifier::default();
    let mut characters = text.char_indices();
    let mut spans = Vec::new();
    let mut start = None;
    while let Some(&at) = pending.peek()
        && let Some((offset, c)) = characters.next()
    {
        simplifier.push(c);
        if simplifier.text.len() > at {
            let first = *start.get_or_insert(offset);
            if simplifier.text.len() >= at + sought.len() {
                spans.push(first..offset + c.len_utf8());
                start = None;
                pending.next();
            }
        }
    }
    spans
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::capture::CHUNK;

    /// Each occurrence as its place, page and words.
    fn found(source: &str, text: &str) -> Vec<(String, u64, String)> {
        let within = Place::whole("f");
        let searcher = TextSearcher {
            sought: simplified(text),
            within: &within,
        };

        let file = SourceFile::InMemory(source.into());
        let kept = searcher.search("f", &file).unwrap().kept.into_iter();
        kept.map(|it| (it.place.to_string(), it.page, it.text))
            .collect()
    }

    #[test]
    fn typed_text_finds_the_words_of_the_source() {
        let words = "«re\u{fb02}ec\u{ad}tion» of\r\n  cafe\u{301}";
        let source = format!("one\n\x0cA {words}.");
        assert_eq!(
            found(&source, "\"reflection\" of café"),
            [("f:2-3".to_owned(), 2, words.to_owned())]
        );
    }

    #[test]
    fn a_part_of_a_word_is_not_found() {
        assert_eq!(found("unsafe, safer\nsafe", "safe")[0].0, "f:2");
        assert_eq!(found("at most 5,000", "at most 5"), []);
    }

    #[test]
    fn text_is_found_once_across_the_edge_of_a_block() {
        let filler = "x".repeat(CHUNK - "\nthe\n\nneedle\n".len());
        let source = format!("{filler}\nthe\n\nneedle\nlies here\n");

        assert_eq!(found(&source, "the needle lies")[0].0, "f:2-5");
        assert_eq!(found(&source, "needle").len(), 1);
    }
}
