//! Marks raised and lowered text, so that ten to the sixth does not read as 106.
//!
//! Numbers get Unicode's own characters, `10⁶` and `H₂O`, which a quote cannot cut from their base.
//! All else is written as in TeX: `x_i`, `2^{n+1}`.

use std::cmp::Ordering;

use pdfboss_output::TextSpan;

use super::strip::{Strip, is_blank};
use super::typing::narrow;

const PLAIN: &str = "0123456789+-−–=(),*∗†‡ ";
const RAISED: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾,*∗†‡ ";
const LOWERED: &str = "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎,*∗†‡ ";

/// In bytes. More is a line of smaller type that happens to stand beside a larger one.
const LONGEST: usize = 48;

#[derive(Clone, Copy, PartialEq)]
enum Shift {
    Raised,
    Lowered,
}

pub fn mark(strips: &mut Vec<Strip>) {
    bring_home(strips);
    for strip in strips {
        strip.spans = marked(std::mem::take(&mut strip.spans));
    }
}

/// Some programs draw a line's small type before or after the rest of it.
fn bring_home(strips: &mut Vec<Strip>) {
    let mut ends: Vec<(&TextSpan, usize)> = Vec::new();
    for (index, strip) in strips.iter().enumerate() {
        ends.extend(strip.spans.iter().map(|span| (span, index)));
    }
    ends.sort_by(|(a, _), (b, _)| a.end_x.total_cmp(&b.end_x));

    let mut moves = Vec::new();
    for (index, strip) in strips.iter().enumerate() {
        let reach = 0.3 * strip.size;
        let from = ends.partition_point(|(base, _)| base.end_x < strip.left - reach);
        let near = ends[from..].iter();
        let mut near = near.take_while(|(base, _)| base.end_x <= strip.left + reach);

        let is_base = |base: &TextSpan| {
            base.rotate == strip.rotate
                && is_smaller(strip.size, base)
                && shift(&strip.spans[0], base).is_some()
        };
        if let Some((_, home)) = near.find(|(base, home)| *home != index && is_base(base)) {
            moves.push((index, *home));
        }
    }

    for (index, home) in moves {
        let middle = strips[index].left;
        let spans = std::mem::take(&mut strips[index].spans);
        let line = &mut strips[home].spans;
        let at = line.iter().rposition(|span| span.x < middle);
        let at = at.map_or(0, |before| before + 1);
        line.splice(at..at, spans);
    }
    strips.retain(|strip| !strip.spans.is_empty());
}

/// The spans of a line, with each script made one span on the baseline.
fn marked(spans: Vec<TextSpan>) -> Vec<TextSpan> {
    let Some(mut base) = first_base(&spans) else {
        return spans;
    };

    let mut scripts = Vec::new();
    let mut at = 0;
    while at < spans.len() {
        let Some((shift, length)) = script_at(&spans[at..], &spans[base]) else {
            // Brackets and operators hang from baselines of their own.
            if has_word(&spans[at]) {
                base = at;
            }
            at += 1;
            continue;
        };

        let run = at..at + length;
        let script = script(&spans[run.clone()], shift, &spans[base], spans.get(run.end));
        at = run.end;
        scripts.push((run, script));
    }

    let mut spans = spans;
    let mut next_start = None;
    for (run, mut script) in scripts.into_iter().rev() {
        // Spans are read from left to right, and one script may stand right above another.
        if let Some((start, x)) = next_start
            && start == run.end
        {
            script.x = script.x.min(x);
        }
        next_start = Some((run.start, script.x));
        spans.splice(run, [script]);
    }
    spans
}

/// The first word, unless that is a footnote's mark before its text.
fn first_base(spans: &[TextSpan]) -> Option<usize> {
    let first = spans.iter().position(has_word)?;
    let is_larger = |span: &TextSpan| has_word(span) && is_smaller(spans[first].size, span);

    match spans.iter().position(is_larger) {
        Some(larger) if shift(&spans[first], &spans[larger]) == Some(Shift::Raised) => Some(larger),
        _ => Some(first),
    }
}

/// Which way the script at the start of `spans` is shifted, and how many spans it has.
fn script_at(spans: &[TextSpan], base: &TextSpan) -> Option<(Shift, usize)> {
    let first = spans.first().filter(|span| !is_blank(span))?;
    let way = shift(first, base)?;

    let belongs = |span: &&TextSpan| {
        let is_level = (span.y - first.y).abs() < 0.1 * first.size;
        let is_nested = is_smaller(span.size, first) && span.x > first.x;
        is_level || is_nested
    };
    let length = 1 + spans[1..].iter().take_while(belongs).count();

    let bytes: usize = spans[..length].iter().map(|span| span.text.len()).sum();
    (bytes <= LONGEST).then_some((way, length))
}

fn shift(span: &TextSpan, base: &TextSpan) -> Option<Shift> {
    // A large initial has no scripts.
    if span.vertical || span.size < 0.4 * base.size {
        return None;
    }

    let is_number = span
        .text
        .starts_with(|c: char| c.is_ascii_digit() || c == '-' || c == '−');
    let least = match is_smaller(span.size, base) {
        true => 0.07,
        false if is_number && span.size <= base.size => 0.2,
        false => return None,
    };

    let rise = (span.y - base.y) / base.size;
    if !(least..0.8).contains(&rise.abs()) {
        return None;
    }
    match rise.total_cmp(&0.0) {
        Ordering::Greater => Some(Shift::Raised),
        _ => Some(Shift::Lowered),
    }
}

fn script(run: &[TextSpan], shift: Shift, base: &TextSpan, next: Option<&TextSpan>) -> TextSpan {
    let end_x = run.iter().map(|span| span.end_x).fold(run[0].x, f32::max);
    let is_closed_in = next.is_some_and(|next| {
        let is_level = (next.y - base.y).abs() < 0.07 * base.size;
        is_level && !is_spaced(end_x, next) && next.text.starts_with(char::is_alphanumeric)
    });

    let mut printed = String::new();
    let mut end = f32::INFINITY;
    for span in nested(run) {
        if is_spaced(end, &span) {
            printed.push(' ');
        }
        printed += &span.text;
        end = span.end_x;
    }

    let words = printed.trim();
    let text = printed.replacen(words, &written(words, shift, &base.text, is_closed_in), 1);
    TextSpan {
        glyph_x: vec![run[0].x; text.chars().count()].into(),
        text,
        end_x,
        y: base.y,
        end_y: base.y,
        ..run[0].clone()
    }
}

/// A script with its own scripts marked. Its first span is none of them, so this comes to an end.
fn nested(run: &[TextSpan]) -> Vec<TextSpan> {
    let has_smaller = run.iter().any(|span| is_smaller(span.size, &run[0]));
    if has_smaller {
        marked(run.to_vec())
    } else {
        run.to_vec()
    }
}

/// `is_closed_in` says that a letter or a digit follows with no space.
fn written(text: &str, shift: Shift, base: &str, is_closed_in: bool) -> String {
    let is_ordinal = ["st", "nd", "rd", "th"].contains(&text) && base.ends_with(char::is_numeric);
    let is_reference = text.starts_with(['[', '［']);
    if is_ordinal || is_reference || !text.contains(char::is_alphanumeric) {
        return text.to_owned();
    }

    let (sign, shifted) = match shift {
        Shift::Raised => ('^', RAISED),
        Shift::Lowered => ('_', LOWERED),
    };
    let characters = text.chars().map(|character| {
        let position = PLAIN.chars().position(|it| it == narrow(character))?;
        shifted.chars().nth(position)
    });

    let is_one_word = text
        .chars()
        .all(|c| c.is_alphabetic() || c.is_ascii_digit());
    match characters.collect() {
        Some(number) => number,
        None if is_one_word && !is_closed_in => format!("{sign}{text}"),
        None => format!("{sign}{{{text}}}"),
    }
}

/// As the library judges it.
fn is_spaced(end: f32, next: &TextSpan) -> bool {
    next.x - end > 0.15 * next.size
}

fn is_smaller(size: f32, base: &TextSpan) -> bool {
    size < 0.9 * base.size
}

fn has_word(span: &TextSpan) -> bool {
    span.text.contains(char::is_alphanumeric)
}
