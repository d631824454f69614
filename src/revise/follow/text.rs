//! Follows citations through the edits of a file or a cell, in time that grows with the text plus
//! the citations.

use std::cell::OnceCell;
use std::collections::HashMap;

use super::course::{Course, State};
use super::diff;
use super::setting::Setting;
use crate::check::evidence::proof::Proof;
use crate::check::evidence::search::{self, Bounds, Position, Sighting, Sought};
use crate::diagnostic::finding::Outcome;
use crate::source::file::SourceFile;
use crate::source::line_map::LineMap;
use crate::source::scope::LineScopes;
use crate::syntax::place::{LineRange, Place, Section};

/// A citation, with the place that it rests on.
pub type Citing<'p> = (&'p Proof, Place);

/// A file or a cell, as it was and as it is.
pub struct Versions {
    earlier: SourceFile<'static>,
    later: SourceFile<'static>,
    is_unchanged: bool,
    map: LineMap,
    earlier_scopes: LineScopes,
    later_scopes: LineScopes,
    /// The number that each earlier page has now.
    pages: OnceCell<Vec<Option<u64>>>,
    /// Where all of the later version stands.
    later_place: Place,
}

impl Versions {
    pub fn new(earlier: &[u8], later: &[u8], later_place: Place) -> Self {
        let map = LineMap::between(earlier, later);
        Self {
            earlier: SourceFile::InMemory(earlier.to_vec()),
            later: SourceFile::InMemory(later.to_vec()),
            is_unchanged: earlier == later,
            earlier_scopes: LineScopes::of(earlier),
            later_scopes: LineScopes::of(later),
            map,
            pages: OnceCell::new(),
            later_place,
        }
    }

    /// The course of each citation.
    pub fn follow(&self, citations: Vec<Citing<'_>>) -> Outcome<Vec<Course>> {
        let mut courses = Vec::new();
        let mut edited_quotes = Vec::new();
        for (proof, place) in citations {
            let later = match proof.citation.quoted {
                Some(_) => self.carry_quoted_lines(proof, &place),
                None => self.carry_anchor(&place),
            };
            if let (None, Some(quote)) = (&later, &proof.citation.quoted) {
                edited_quotes.push((courses.len(), quote.as_str(), proof.found));
            }

            courses.push(match later {
                Some(later) => Course::carried(place, later),
                None => self.changed(place),
            });
        }

        self.look_for_quotes(&edited_quotes, &mut courses)?;
        self.add_diffs(&mut courses)?;
        Ok(courses)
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

    /// Where the same lines stand now. In another function, or in a comment, they do another thing.
    fn carry(&self, range: LineRange) -> Option<LineRange> {
        let later = self.map.carry(range)?;
        self.has_same_scope(range, later).then_some(later)
    }

    fn has_same_scope(&self, earlier: LineRange, later: LineRange) -> bool {
        self.earlier_scopes.at(earlier) == self.later_scopes.at(later)
    }

    fn carry_all(&self, lines: &[LineRange]) -> Option<Vec<LineRange>> {
        lines.iter().map(|range| self.carry(*range)).collect()
    }

    fn carry_anchor(&self, place: &Place) -> Option<Place> {
        if let Some(first) = place.lines.first() {
            let page = self.map.later.page_of(self.carry(*first)?.first);
            return Some(self.at(place, self.carry_all(&place.lines)?, page));
        }

        if let Some(page) = place.page() {
            let pages = self.pages.get_or_init(|| carry_pages(&self.map));
            let page = (*pages.get(usize::try_from(page.checked_sub(1)?).ok()?)?)?;
            return Some(self.at(place, Vec::new(), Some(page)));
        }

        let is_same_cell = self.is_unchanged && self.later_place.is_partial();
        is_same_cell.then(|| self.later_place.clone())
    }

    /// A quote cites its own words, so it outlives an edit of cited lines that it does not stand on.
    fn carry_quoted_lines(&self, proof: &Proof, place: &Place) -> Option<Place> {
        let found = proof.found?;
        let later = self.carry(found)?;

        // A line may hold the end of one page and the start of the next.
        let pages_in = proof.page.unwrap_or(1);
        let pages_in = pages_in.saturating_sub(self.map.earlier.page_of(found.first)?);
        let page = self.map.later.page_of(later.first)? + pages_in;

        let holds_quote =
            |range: &LineRange| range.first <= later.first && later.last <= range.last;
        let lines = self.carry_all(&place.lines);
        let lines = lines.filter(|lines| lines.iter().any(holds_quote));
        Some(self.at(place, lines.unwrap_or(vec![later]), Some(page)))
    }

    /// Carries the quotes whose words say what they said although their lines were edited, and marks
    /// those that are lost. Each is given by the index of its course, its text and its lines.
    fn look_for_quotes(
        &self,
        quotes: &[(usize, &str, Option<LineRange>)],
        courses: &mut [Course],
    ) -> Outcome<()> {
        if quotes.is_empty() {
            return Ok(());
        }

        let expected: Vec<Option<LineRange>> = quotes
            .iter()
            .map(|(_, _, found)| self.map.counterpart((*found)?))
            .collect();
        let sought: Vec<Sought<'_>> = (quotes.iter().zip(&expected))
            .map(|((_, text, _), lines)| Sought {
                text,
                lines: lines.as_slice(),
                page: None,
            })
            .collect();
        let (_, as_words) = search::find(&self.later, &sought, Bounds::WholeWords)?;
        let (_, at_all) = search::find(&self.later, &sought, Bounds::Any)?;

        for (position, (index, text, found)) in quotes.iter().copied().enumerate() {
            let course = &mut courses[index];
            course.is_quote_lost = at_all[position] == Sighting::Nowhere;

            let Position { lines, page } = match as_words[position] {
                Sighting::AsCited(at) if expected[position].is_some() => at,
                // The same words on lines that were there before are another occurrence.
                Sighting::AsCited(at) | Sighting::Elsewhere(at) if self.map.is_new(at.lines) => at,
                _ => continue,
            };
            if found.is_some_and(|found| self.says_the_same(text, found, lines)) {
                let later = self.at(&course.earlier, vec![lines], Some(page));
                *course = Course::carried(course.earlier.clone(), later);
            }
        }
        Ok(())
    }

    fn says_the_same(&self, quote: &str, earlier: LineRange, later: LineRange) -> bool {
        let before = Setting::of(quote, &self.map.earlier, earlier);
        let after = Setting::of(quote, &self.map.later, later);

        let settings = before.zip(after);
        self.has_same_scope(earlier, later)
            && settings.is_some_and(|(before, after)| before.is_kept_in(&after))
    }

    fn changed(&self, place: Place) -> Course {
        let counterpart = |range: &LineRange| {
            let moved = self.map.carry(*range);
            moved.or_else(|| self.map.counterpart(*range))
        };
        let lines: Vec<LineRange> = place.lines.iter().filter_map(counterpart).collect();
        let first = lines.first();
        let page = first.and_then(|range| self.map.later.page_of(range.first));

        let is_identical = |range: &LineRange| self.map.carry(*range).is_some();
        let is_displaced = !lines.is_empty() && place.lines.iter().all(is_identical);

        let later = self.at(&place, lines, page);
        Course {
            is_displaced,
            ..Course::new(State::Changed, place, Some(later))
        }
    }

    fn add_diffs(&self, courses: &mut [Course]) -> Outcome<()> {
        let mut edited: Vec<&mut Course> = courses.iter_mut().collect();
        edited.retain(|course| course.state == State::Changed && !course.is_displaced);

        let cited: Vec<&[LineRange]> = edited
            .iter()
            .map(|course| match &course.earlier {
                place if place.lines.is_empty() && place.cell().is_some() => &[LineRange::ALL],
                place => place.lines.as_slice(),
            })
            .collect();
        let diffs = diff::of_each(&self.map, &self.earlier, &self.later, &cited)?;

        for (course, diff) in edited.into_iter().zip(diffs) {
            course.diff = diff;
        }
        Ok(())
    }
}

/// The number that each page has now: its own, or that of the only page with its text.
fn carry_pages(map: &LineMap) -> Vec<Option<u64>> {
    let mut alike: HashMap<&[u8], Vec<u64>> = HashMap::new();
    for (text, number) in map.later.pages().zip(1..) {
        alike.entry(text).or_default().push(number);
    }

    let carry = |(text, page): (&[u8], u64)| match &alike.get(text)?[..] {
        [only] => Some(*only),
        several => several.binary_search(&page).is_ok().then_some(page),
    };
    map.earlier.pages().zip(1..).map(carry).collect()
}
