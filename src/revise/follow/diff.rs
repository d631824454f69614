//! The edits of cited lines, as they are shown.

use std::collections::HashMap;

use crate::diagnostic::finding::Outcome;
use crate::source::excerpt::{self, ExcerptLine};
use crate::source::file::SourceFile;
use crate::source::line_map::{LineEdit, LineMap};
use crate::syntax::place::{LineRange, Place, merged};

/// The unchanged lines on either side of an edit.
const CONTEXT: u64 = 2;
/// The most lines on each side of one edit.
const MOST_LINES: u64 = 10;
/// The most edits of one citation.
const MOST_EDITS: usize = 4;
/// The most bytes of a line.
const WIDTH: usize = 160;

/// One line of a diff, known at first by its number and then by its text.
#[derive(Clone, Copy, Debug)]
pub enum DiffLine<T = ExcerptLine> {
    /// Of the later text.
    Kept(T),
    Removed(T),
    Added(T),
    /// Lines are left out here.
    Gap,
}

/// For each citation's lines, their edits. Each text is read once for all of them.
pub fn of_each(
    map: &LineMap,
    earlier: &SourceFile<'_>,
    later: &SourceFile<'_>,
    cited: &[&[LineRange]],
) -> Outcome<Vec<Vec<DiffLine>>> {
    let plans: Vec<_> = cited.iter().map(|lines| plan(map, lines)).collect();

    let mut in_earlier = Vec::new();
    let mut in_later = Vec::new();
    for line in plans.iter().flatten() {
        match *line {
            DiffLine::Removed(number) => in_earlier.push(LineRange::single(number)),
            DiffLine::Kept(number) | DiffLine::Added(number) => {
                in_later.push(LineRange::single(number));
            }
            DiffLine::Gap => {}
        }
    }
    let earlier = read(earlier, &in_earlier)?;
    let later = read(later, &in_later)?;

    let shown = |line: DiffLine<u64>| match line {
        DiffLine::Kept(number) => later.get(&number).cloned().map(DiffLine::Kept),
        DiffLine::Removed(number) => earlier.get(&number).cloned().map(DiffLine::Removed),
        DiffLine::Added(number) => later.get(&number).cloned().map(DiffLine::Added),
        DiffLine::Gap => Some(DiffLine::Gap),
    };
    let diffs = plans.into_iter();
    Ok(diffs
        .map(|plan| plan.into_iter().filter_map(shown).collect())
        .collect())
}

fn read(file: &SourceFile<'_>, ranges: &[LineRange]) -> Outcome<HashMap<u64, ExcerptLine>> {
    let mut lines = HashMap::new();
    if ranges.is_empty() {
        return Ok(lines);
    }

    let place = Place {
        lines: merged(ranges),
        ..Place::whole("")
    };
    excerpt::each_line(file, &place, |line| {
        let clipped = || line.clipped_round(0..0, WIDTH);
        lines.entry(line.number).or_insert_with(clipped);
    })?;
    Ok(lines)
}

fn plan(map: &LineMap, cited: &[LineRange]) -> Vec<DiffLine<u64>> {
    let cited = merged(cited);
    let edits = cited.iter().flat_map(|range| map.edits_of(*range));
    let edits: Vec<LineEdit> = edits.take(MOST_EDITS + 1).collect();

    let mut lines = Vec::new();
    let mut next_unshown = 0;
    for (index, edit) in edits.iter().enumerate().take(MOST_EDITS) {
        let first = edit.kept_before.start;
        let first = first.max(edit.added.start.saturating_sub(CONTEXT));
        if index > 0 && first > next_unshown {
            lines.push(DiffLine::Gap);
        }
        lines.extend((first.max(next_unshown)..edit.added.start).map(DiffLine::Kept));

        lines.extend(first_of(edit.removed.clone(), DiffLine::Removed));
        let added = edit.added.start.max(next_unshown)..edit.added.end;
        lines.extend(first_of(added, DiffLine::Added));

        let end = edit.kept_after.end.min(edit.added.end + CONTEXT);
        lines.extend((edit.added.end.max(next_unshown)..end).map(DiffLine::Kept));
        next_unshown = end;
    }

    if edits.len() > MOST_EDITS {
        lines.push(DiffLine::Gap);
    }
    lines
}

fn first_of(
    numbers: std::ops::Range<u64>,
    line: fn(u64) -> DiffLine<u64>,
) -> impl Iterator<Item = DiffLine<u64>> {
    let end = numbers.end.min(numbers.start + MOST_LINES);
    let gap = (end < numbers.end).then_some(DiffLine::Gap);
    (numbers.start..end).map(line).chain(gap)
}
