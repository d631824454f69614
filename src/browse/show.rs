//! Reads the lines at a place: some of a file, a page of a paper, or a cell of a notebook.

use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::wording::{counted, quote_for_message};
use crate::source::file::SourceFile;
use crate::source::lines::{FORM_FEED, count_page_breaks, each_line};
use crate::source::tree::SourceTree;
use crate::syntax::paths;
use crate::syntax::place::Place;

/// One line of a place, without its ending.
#[derive(Clone, Copy)]
pub struct PlacedLine<'a> {
    pub number: u64,
    /// The page on which `bytes` start.
    pub page: u64,
    pub bytes: &'a [u8],
}

/// Passes on the lines at `place`, and returns how many its file or cell has. A range that runs
/// past the end is shown as far as it goes.
pub fn show(tree: &SourceTree, place: &Place, each: impl FnMut(PlacedLine<'_>)) -> Outcome<u64> {
    read(&tree.text(place)?, place, each)
}

/// Like [`show`], where the text of `place` is already open as `file`.
pub(super) fn read(
    file: &SourceFile<'_>,
    place: &Place,
    mut each: impl FnMut(PlacedLine<'_>),
) -> Outcome<u64> {
    if place.lines.iter().any(|range| !range.fits(u64::MAX)) {
        let help = "count from 1, and give the lower number first";
        return Err(Finding::new(Code::CitedLines, "no file has such lines", help).into());
    }

    let mut page = 1;
    let count = each_line(file, |number, bytes| {
        let line = PlacedLine {
            number,
            page,
            bytes,
        };
        page += count_page_breaks(bytes);
        if let Some(part) = line.within(place) {
            each(part);
        }
    })?;

    if place.lines.iter().any(|range| range.first > count) {
        return Err(too_few(place, count, "line").into());
    }
    if place
        .page()
        .is_some_and(|wanted| !(1..=page).contains(&wanted))
    {
        return Err(too_few(place, page, "page").into());
    }
    Ok(count)
}

impl PlacedLine<'_> {
    /// As much of the line as lies at `place`.
    fn within(self, place: &Place) -> Option<Self> {
        let mut ranges = place.lines.iter();
        let is_named = ranges.any(|range| (range.first..=range.last).contains(&self.number));
        if !is_named && !place.lines.is_empty() {
            return None;
        }
        let Some(page) = place.page() else {
            return Some(self);
        };

        let breaks_before = usize::try_from(page.checked_sub(self.page)?).ok()?;
        let bytes = self
            .bytes
            .split(|byte| *byte == FORM_FEED)
            .nth(breaks_before)?;
        let is_only_the_break = bytes.is_empty() && !self.bytes.is_empty();
        (!is_only_the_break).then_some(Self {
            page,
            bytes,
            ..self
        })
    }
}

/// Says how many lines or pages there are, to somebody who asked for more.
pub(super) fn too_few(place: &Place, count: u64, unit: &str) -> Finding {
    let mut whole = Place::whole(&place.path);
    if place.cell().is_some() {
        whole.section = place.section;
    }

    let count = counted(usize::try_from(count).unwrap_or(usize::MAX), unit);
    let message = format!("{} has {count} only", quote_for_message(whole.to_string()));
    let help = format!("ask for {unit}s that it has, counting from 1");
    Finding::new(Code::CitedLines, message, help)
}

/// Whether `path` is the text of a PDF, whose readers look things up by page.
pub fn has_pages(tree: &SourceTree, path: &str) -> bool {
    let capture = tree
        .locate(path)
        .and_then(|located| located.source.only_file());
    let Some(name) = capture else {
        return false;
    };

    match paths::extension(name) {
        Some(extension) if extension.starts_with(char::is_alphabetic) => {
            extension.eq_ignore_ascii_case("pdf")
        }
        // A download may be named just `2303.11366`.
        _ => has_page_break(tree, path).unwrap_or(false),
    }
}

fn has_page_break(tree: &SourceTree, path: &str) -> Outcome<bool> {
    let mut is_found = false;
    tree.file(path)?
        .read(&mut |chunk| is_found |= chunk.contains(&FORM_FEED))?;
    Ok(is_found)
}
