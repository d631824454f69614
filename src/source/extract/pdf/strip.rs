//! Text that is drawn along one line with no wide gap, such as a line of a column or a table's cell.

use pdfboss_output::TextSpan;

use super::typing::is_unspaced;

/// In font sizes. The spaces of a line are narrower than this, and a gutter is wider.
const WIDE_GAP: f32 = 0.9;

/// Its coordinates, and those of its spans, are turned so that it reads from left to right.
pub struct Strip {
    pub spans: Vec<TextSpan>,
    pub left: f32,
    pub right: f32,
    /// That of its largest text.
    pub baseline: f32,
    pub size: f32,
    pub rotate: i32,
}

/// The strips of a page, in the order of drawing.
pub fn strips(spans: Vec<TextSpan>) -> Vec<Strip> {
    let mut strips: Vec<Strip> = Vec::new();
    for mut span in spans {
        let angle = span.rotate;
        turn(&mut span, angle);

        match strips.last_mut() {
            Some(strip) if strip.goes_on_with(&span) => strip.push(span),
            _ => strips.push(Strip {
                left: span.x,
                right: span.end_x,
                baseline: span.y,
                size: span.size,
                rotate: span.rotate,
                spans: vec![span],
            }),
        }
    }
    strips
}

/// The spans of `strips`, where the page has them.
pub fn spans(strips: Vec<Strip>) -> Vec<TextSpan> {
    let mut spans: Vec<TextSpan> = strips.into_iter().flat_map(|it| it.spans).collect();
    for span in &mut spans {
        turn(span, (360 - span.rotate) % 360);
    }
    spans
}

fn turn(span: &mut TextSpan, clockwise: i32) {
    for _ in 0..clockwise / 90 {
        (span.x, span.y) = (span.y, -span.x);
        (span.end_x, span.end_y) = (span.end_y, -span.end_x);
    }
}

pub fn is_blank(span: &TextSpan) -> bool {
    span.text.trim().is_empty()
}

/// Whether most of `strips` are long, and many go on with a sentence, as no table's cells do.
pub fn is_running_text<'a>(strips: impl Iterator<Item = &'a Strip>) -> bool {
    let (mut all, mut long, mut going_on) = (0, 0, 0);
    for strip in strips {
        let text = strip.text();
        let goes_on = text.starts_with(|c: char| c.is_alphabetic() && !c.is_uppercase());

        all += text.len();
        if strip.is_long() {
            long += text.len();
            going_on += if goes_on { text.len() } else { 0 };
        }
    }
    2 * long > all && 3 * going_on > long
}

impl Strip {
    /// Without the spaces that are only gaps.
    pub fn text(&self) -> String {
        let text: String = self.spans.iter().map(|it| it.text.as_str()).collect();
        text.trim().to_owned()
    }

    /// Whether it is as long as a line of a narrow column. A table's cell seldom is.
    pub fn is_long(&self) -> bool {
        self.right - self.left >= 10.0 * self.size
    }

    /// A rule through a short label is more often a part of its figure.
    pub fn has_struck_words(&self) -> bool {
        let is_word = |span: &TextSpan| {
            span.text
                .matches(|c: char| c.is_ascii_alphanumeric())
                .count()
                > 1
        };
        self.is_long()
            && self
                .spans
                .iter()
                .any(|span| span.strikethrough && is_word(span))
    }

    fn goes_on_with(&self, span: &TextSpan) -> bool {
        let rise = (span.y - self.baseline).abs() / self.size.max(span.size);
        let is_near = span.x - self.right <= WIDE_GAP * self.size.min(span.size)
            && span.x >= self.left - span.size;

        // The mark of the next footnote is nearly as high as a subscript, but starts a line.
        let is_at_start = span.x < (self.left + span.size).max(self.right - 8.0 * self.size);
        let is_next_mark =
            rise > 0.4 && span.size < self.size && is_at_start && span.y < self.baseline;

        span.rotate == self.rotate && rise < 0.8 && !is_next_mark && (is_near || is_blank(span))
    }

    fn push(&mut self, span: TextSpan) {
        if !is_blank(&span) {
            self.right = self.right.max(span.end_x);
            if span.size > self.size {
                (self.baseline, self.size) = (span.y, span.size);
            }
        }

        // Chinese and Japanese are justified between any two characters, and that is no space.
        if let Some(last) = self.spans.last_mut()
            && last.text.ends_with(is_unspaced)
            && span.text.starts_with(is_unspaced)
            && span.rotate == 0
        {
            last.end_x = last.end_x.max(span.x);
        }
        self.spans.push(span);
    }
}
