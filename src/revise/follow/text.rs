//! Follows one citation through the edits of a file or a cell.

use super::course::{Course, NumberedLine, State};
use crate::check::evidence::proof::Proof;
use crate::check::evidence::search::{self, Bounds, Position, Sighting, Sought};
use crate::diagnostic::finding::Outcome;
use crate::source::file::SourceFile;
use crate::source::line_map::{LineMap, LineText};
use crate::syntax::place::{LineRange, Place, Section};

/// How many lines of changed text are kept for showing.
const SHOWN: usize = 40;

/// A file or a cell, as it was and as it is.
pub struct Versions {
    earlier: Vec<u8>,
    later: SourceFile<'static>,
    map: LineMap,
    /// Where all of the later version stands.
    later_place: Place,
}

impl Versions {
    pub fn new(earlier: &[u8], later: &[u8], later_place: Place) -> Self {
        Self {
            map: LineMap::between(earlier, later),
            earlier: earlier.to_vec(),
            later: SourceFile::InMemory(later.to_vec()),
            later_place,
        }
    }

    /// The later version at `lines`. It names a page if the `earlier` place does.
    fn at(&self, earlier: &Place, lines: Vec<LineRange>, page: Option<u64>) -> Place {
        let mut place = Place {
            lines,
            ..self.later_place.clone()
        };
        if earlier.page().is_some() {
            place.section = page.map(Section::Page);
        }
        place
    }

    fn carry_all(&self, lines: &[LineRange]) -> Option<Vec<LineRange>> {
        lines.iter().map(|range| self.map.carry(*range)).collect()
    }

    fn counterparts(&self, lines: &[LineRange]) -> Vec<LineRange> {
        let counterpart = |range: &LineRange| {
            let carried = self.map.carry(*range);
            carried.or_else(|| self.map.counterpart(*range))
        };
        lines.iter().filter_map(counterpart).collect()
    }

    fn search(&self, text: &str, lines: &[LineRange], bounds: Bounds) -> Outcome<Sighting> {
        let page = None;
        let (_, found) = search::find(&self.later, &[Sought { text, lines, page }], bounds)?;
        Ok(found.first().copied().unwrap_or(Sighting::Nowhere))
    }
}

/// The course of the citation that `proof` found at `place`.
pub fn follow(versions: &Versions, proof: &Proof, place: Place) -> Outcome<Course> {
    let quoted = proof.citation.quoted.as_deref();
    let later = match quoted {
        Some(text) => carry_quote(versions, text, proof.found, &place)?,
        None => carry_anchor(versions, &place)?,
    };
    if let Some(later) = later {
        return Ok(Course::carried(place, later));
    }

    let mut course = changed(versions, place);
    if let Some(text) = quoted {
        course.is_quote_lost = versions.search(text, &[], Bounds::Any)? == Sighting::Nowhere;
    }
    Ok(course)
}

fn carry_anchor(versions: &Versions, place: &Place) -> Outcome<Option<Place>> {
    if place.lines.is_empty()
        && let Some(page) = place.page()
    {
        let page = carry_page(&versions.earlier, &versions.later.to_bytes()?, page);
        return Ok(page.map(|page| versions.at(place, Vec::new(), Some(page))));
    }

    if place.lines.is_empty() {
        let is_same = *versions.later.to_bytes()? == *versions.earlier;
        let is_same_cell = is_same && versions.later_place.is_partial();
        return Ok(is_same_cell.then(|| versions.later_place.clone()));
    }

    let Some(lines) = versions.carry_all(&place.lines) else {
        return Ok(None);
    };
    let page = versions.map.later.page_of(lines[0].first);
    Ok(Some(versions.at(place, lines, page)))
}

/// The number that a page has now: its own, or that of the only page with its text.
fn carry_page(earlier: &[u8], later: &[u8], page: u64) -> Option<u64> {
    let pages = |text| <[u8]>::split(text, |byte| *byte == b'\x0c').zip(1_u64..);
    let (text, _) = pages(earlier).find(|(_, number)| *number == page)?;

    let alike: Vec<u64> = pages(later)
        .filter(|(later_text, _)| *later_text == text)
        .map(|(_, number)| number)
        .collect();
    match alike[..] {
        [only] => Some(only),
        _ => alike.contains(&page).then_some(page),
    }
}

/// A quote cites its own words, so it outlives an edit of the lines round them.
fn carry_quote(
    versions: &Versions,
    text: &str,
    found: Option<LineRange>,
    place: &Place,
) -> Outcome<Option<Place>> {
    if let Some(lines) = versions.carry_all(&place.lines).filter(|it| !it.is_empty())
        && let Sighting::AsCited(position) = versions.search(text, &lines, Bounds::WholeWords)?
    {
        return Ok(Some(versions.at(place, lines, Some(position.page))));
    }

    let Some(found) = found else {
        return Ok(None);
    };
    let expected = versions.counterparts(&[found]);
    let Position { lines, page } = match versions.search(text, &expected, Bounds::WholeWords)? {
        Sighting::AsCited(position) if !expected.is_empty() => position,
        // The same words on lines that were there before are another passage.
        Sighting::AsCited(position) | Sighting::Elsewhere(position)
            if versions.map.has_new_line(position.lines) =>
        {
            position
        }
        _ => return Ok(None),
    };
    Ok(Some(versions.at(place, vec![lines], Some(page))))
}

fn changed(versions: &Versions, place: Place) -> Course {
    let LineMap { earlier, later, .. } = &versions.map;

    let lines = versions.counterparts(&place.lines);
    let page = lines.first().and_then(|range| later.page_of(range.first));
    let (earlier_lines, later_lines) = if place.lines.is_empty() && place.cell().is_some() {
        let all = [LineRange {
            first: 1,
            last: LineRange::OPEN,
        }];
        (shown(earlier, &all), shown(later, &all))
    } else {
        (shown(earlier, &place.lines), shown(later, &lines))
    };

    let later_place = versions.at(&place, lines, page);
    Course {
        earlier_lines,
        later_lines,
        ..Course::new(State::Changed, place, Some(later_place))
    }
}

fn shown(text: &LineText, ranges: &[LineRange]) -> Vec<NumberedLine> {
    let numbers = ranges
        .iter()
        .flat_map(|range| range.first..=range.last.min(text.count()));

    let line = |number| {
        let text = String::from_utf8_lossy(text.line(number)?).into_owned();
        Some(NumberedLine { number, text })
    };
    numbers.filter_map(line).take(SHOWN).collect()
}
