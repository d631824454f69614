//! Joins the lines of a paragraph in Chinese or Japanese, where a line's end is no space.

use super::line::{Line, Page};
use super::typing::is_unspaced;

pub fn join_lines(pages: &mut [Page]) {
    let mut lines: Vec<(usize, &mut Line)> = Vec::new();
    for (index, page) in pages.iter_mut().enumerate() {
        lines.extend(page.lines.iter_mut().map(|line| (index, line)));
    }

    let spaces_latin = spaces_latin(lines.iter().map(|(_, line)| line.text.as_str()));
    let wraps = |pair: &[(usize, &mut Line)]| {
        let (above, below) = (&pair[0].1, &pair[1].1);
        let ends = [
            above.text.ends_with(is_unspaced),
            below.text.starts_with(is_unspaced),
        ];
        let has_no_space = ends == [true; 2] || (ends != [false; 2] && !spaces_latin);
        has_no_space && runs_on(above, below)
    };
    let wrapped: Vec<bool> = lines.windows(2).map(wraps).collect();

    let mut open = 0;
    for (next, is_wrapped) in (1..).zip(wrapped) {
        // Only the rest of a sentence moves to the page before, so that each starts on its own page.
        let is_same_page = lines[open].0 == lines[next].0;
        if is_wrapped && (is_same_page || !lines[open].1.ends_sentence()) {
            let text = &mut lines[next].1.text;
            let length = if is_same_page {
                None
            } else {
                first_sentence(text)
            };
            let moved: String = text.drain(..length.unwrap_or(text.len())).collect();
            lines[open].1.text += &moved;
        }
        if !lines[next].1.text.is_empty() {
            open = next;
        }
    }
}

/// Whether the document sets a space between a character and a Latin word, as TeX does.
fn spaces_latin<'a>(lines: impl Iterator<Item = &'a str>) -> bool {
    let mut balance = 0_i64;
    for line in lines {
        for (at, character) in line.match_indices(|c: char| is_unspaced(c) && c.is_alphabetic()) {
            let rest = &line[at + character.len()..];
            if rest
                .trim_start()
                .starts_with(|c: char| c.is_ascii_alphanumeric())
            {
                balance += if rest.starts_with(' ') { 1 } else { -1 };
            }
        }
    }
    balance > 0
}

/// Whether `above` ended only because it was full.
fn runs_on(above: &Line, below: &Line) -> bool {
    let size = above.size;
    let fall = above.baseline - below.baseline;
    let is_under = above.shares_column_with(below) && fall > 0.0;

    let is_full = if is_under {
        let is_indented = below.left > above.left + 0.5 * size;
        let starts_paragraph = fall > 2.5 * size || (is_indented && above.ends_sentence());
        above.right > below.right - 1.5 * size && !starts_paragraph
    } else {
        above.width() > below.width() - 3.0 * size
    };

    // Latin letters among the characters are often set a little larger.
    let is_same_type = (size - below.size).abs() < 0.1 * size;
    is_full && is_same_type && above.width() >= 10.0 * size
}

fn first_sentence(text: &str) -> Option<usize> {
    let (start, stop) = text.match_indices(['。', '．', '？', '！']).next()?;
    Some(start + stop.len())
}
