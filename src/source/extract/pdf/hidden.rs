//! Leaves out the text that a page holds and does not show.

use pdfboss_core::{Document, Page, Point, Rect};
use pdfboss_output::TextSpan;

use super::line::Doubt;
use super::painting::{Painting, Pen};

/// How a span appears to a reader.
#[derive(Clone, Copy, PartialEq)]
enum Sight {
    Shown,
    /// Its clip cuts through it.
    PartlyShown,
    /// A rectangle or an image was drawn over some of it. Only drawing the page could tell for
    /// certain that nothing shows through, so it is kept.
    PaintedOver,
    /// It lies outside the page, or outside a figure's box.
    Cropped,
    /// It is drawn with nothing, as the text of a scan is.
    Unpainted,
    /// It is white on white, or too small to be seen.
    Disguised,
}

pub fn leave_out(spans: &mut Vec<TextSpan>, document: &Document, page: &Page) -> Vec<Doubt> {
    let mut painting = Painting::of(document, page);
    let sights = sights(spans, &mut painting, Pen::plain(page));

    let amount = |wanted: Sight| -> usize {
        let spans = spans.iter().zip(&sights);
        let spans = spans.filter(|(_, sight)| **sight == wanted);
        spans.map(|(span, _)| span.text.trim().len()).sum()
    };
    let shown = amount(Sight::Shown) + amount(Sight::PartlyShown) + amount(Sight::PaintedOver);
    let unpainted = amount(Sight::Unpainted);

    // A library may have stamped a line of its own on a scan.
    let is_scan = unpainted > shown && (painting.has_image || shown == 0);
    let has_invisible = amount(Sight::Disguised) > 0 || (unpainted > 0 && !is_scan);
    let doubts = [
        is_scan.then_some(Doubt::Scan),
        has_invisible.then_some(Doubt::Invisible),
        (amount(Sight::PartlyShown) > 0).then_some(Doubt::CutOff),
        (amount(Sight::PaintedOver) > 0).then_some(Doubt::PaintedOver),
    ];

    let mut sights = sights.into_iter();
    spans.retain(|_| match sights.next() {
        Some(Sight::Cropped | Sight::Disguised) => false,
        Some(Sight::Unpainted) => is_scan,
        _ => true,
    });
    doubts.into_iter().flatten().collect()
}

fn sights(spans: &[TextSpan], painting: &mut Painting, plain: Pen) -> Vec<Sight> {
    let mut pen = plain;
    let mut previous: Option<&TextSpan> = None;

    let mut sights = Vec::with_capacity(spans.len());
    for span in spans {
        let goes_on = previous.is_some_and(|it| it.y == span.y || it.x == span.x);
        let otherwise = if goes_on { pen } else { plain };
        let origin = Point::new(span.x, span.y);
        pen = painting.take_pen(origin).unwrap_or(otherwise);

        sights.push(sight(span, pen, painting));
        previous = Some(span);
    }
    sights
}

fn sight(span: &TextSpan, pen: Pen, painting: &Painting) -> Sight {
    let ink = ink(span);
    let Some(shown) = pen.clip.and_then(|clip| clip.intersect(ink)) else {
        return Sight::Cropped;
    };

    let is_filled_only = !pen.is_stroked;
    if span.invisible || (pen.is_transparent && is_filled_only) {
        return Sight::Unpainted;
    }

    let backgrounds = &painting.backgrounds;
    let has_background = || backgrounds.iter().any(|it| it.intersect(ink).is_some());
    let is_speck = pen.has_true_size && span.size.abs() < 1.0;
    if is_speck || (pen.is_white && is_filled_only && !has_background()) {
        return Sight::Disguised;
    }

    // A rule is thinner than the letters, and a figure's margin may graze one of them.
    let hides_a_word = |part: Rect| {
        let (width, height) = (part.width(), part.height());
        width.min(height) > 0.4 * span.size && width.max(height) > span.size
    };
    let mut covers = painting.covers_over(pen).iter();
    if covers.any(|cover| cover.intersect(ink).is_some_and(hides_a_word)) {
        return Sight::PaintedOver;
    }

    let cut = (ink.width() - shown.width()).max(ink.height() - shown.height());
    if cut > 2.0 * span.size && span.text.trim() == span.text {
        Sight::PartlyShown
    } else {
        Sight::Shown
    }
}

/// The box of a span's small letters. The font's own box may be several lines tall.
fn ink(span: &TextSpan) -> Rect {
    let height = 0.5 * span.size;
    let (across, up) = match span.rotate {
        _ if span.vertical => return span.bbox,
        90 => (-height, 0.0),
        180 => (0.0, -height),
        270 => (height, 0.0),
        _ => (0.0, height),
    };
    Rect::new(span.x, span.y, span.end_x + across, span.end_y + up).normalize()
}
