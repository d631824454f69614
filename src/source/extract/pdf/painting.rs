//! Follows what the library passes over as it reads a page: clips, transparency, what lies
//! under white text, and what is painted over any.

use std::collections::{HashMap, VecDeque};

use pdfboss_core::content::{ContentOps, Op, TextItem};
use pdfboss_core::{Dict, Document, Matrix, Object, Page, Point, Rect, Stream};

/// The library's own bounds, past which it reads no text either.
const DEEPEST_FORM: usize = 16;
const MOST_FORMS: usize = 4096;

/// How a page is painted.
#[derive(Default)]
pub struct Painting {
    /// By where text starts, in the order of drawing.
    pens: HashMap<[i32; 2], VecDeque<Pen>>,
    /// The boxes round whatever is not white.
    pub backgrounds: Vec<Rect>,
    /// The rectangles that hide what was drawn before them, in the order of drawing.
    covers: Vec<Rect>,
    pub has_image: bool,
    forms: usize,
}

/// What decides whether a piece of text can be seen.
#[derive(Clone, Copy)]
pub struct Pen {
    /// The box round all that can be painted, unless nothing can.
    pub clip: Option<Rect>,
    pub is_white: bool,
    pub is_transparent: bool,
    /// The text has an outline, so it shows whatever fills it.
    pub is_stroked: bool,
    /// A Type 3 font has a scale of its own, so its size says nothing.
    pub has_true_size: bool,
    /// So many covers were drawn before the text.
    covers_before: usize,
}

/// What `q` saves and `Q` restores.
#[derive(Clone, Copy)]
struct Graphics {
    pen: Pen,
    /// A fill may leave something to be seen: it is blended, masked, or clipped to a shape.
    is_see_through: bool,
    matrix: Matrix,
    font_size: f32,
    stretch: f32,
    leading: f32,
    rise: f32,
}

/// The state of one content stream.
struct Canvas {
    graphics: Graphics,
    saved: Vec<Graphics>,
    path: Vec<Point>,
    line: Matrix,
    /// Past a line's start, only a font's widths could tell where text stands.
    is_at_line_start: bool,
}

impl Painting {
    pub fn of(document: &Document, page: &Page) -> Self {
        let graphics = Graphics {
            pen: Pen::plain(page),
            is_see_through: false,
            matrix: Matrix::identity(),
            font_size: 0.0,
            stretch: 1.0,
            leading: 0.0,
            rise: 0.0,
        };

        let mut painting = Self::default();
        let content = page.content(document).unwrap_or_default();
        painting.follow(document, &content, &[&page.resources], graphics);
        painting
    }

    /// The pen of the next text that starts a line at `origin`, if any does.
    pub fn take_pen(&mut self, origin: Point) -> Option<Pen> {
        self.pens.get_mut(&key(origin))?.pop_front()
    }

    /// The covers that were drawn after the text of this pen.
    pub fn covers_over(&self, pen: Pen) -> &[Rect] {
        self.covers.get(pen.covers_before..).unwrap_or_default()
    }

    fn cover(&mut self, bounds: Rect, graphics: &Graphics) {
        let clip = graphics.pen.clip.filter(|_| !graphics.is_see_through);
        self.covers.extend(clip.and_then(|it| it.intersect(bounds)));
    }

    /// `scopes` are the resources of the page and of each form that led here, the innermost last.
    fn follow(&mut self, document: &Document, content: &[u8], scopes: &[&Dict], start: Graphics) {
        let mut canvas = Canvas {
            graphics: start,
            saved: Vec::new(),
            path: Vec::new(),
            line: Matrix::identity(),
            is_at_line_start: true,
        };
        let xobjects = Resources::of(document, scopes, "XObject");
        let states = Resources::of(document, scopes, "ExtGState");
        let fonts = Resources::of(document, scopes, "Font");

        let mut operators = ContentOps::new(content);
        while let Ok(Some((operator, _))) = operators.next_op() {
            canvas.apply(&operator);
            let graphics = canvas.graphics;

            match operator {
                Op::ShowText(_) | Op::NextLineShowText(_) | Op::NextLineShowTextSpaced(..) => {
                    self.show(&mut canvas, &[]);
                }
                Op::ShowTextAdjusted(items) => self.show(&mut canvas, &items),
                Op::Fill
                | Op::FillEvenOdd
                | Op::FillStroke
                | Op::FillStrokeEvenOdd
                | Op::CloseFillStroke
                | Op::CloseFillStrokeEvenOdd => {
                    let path = std::mem::take(&mut canvas.path);
                    if !graphics.pen.is_white {
                        self.backgrounds.extend(box_round(&path));
                    }
                    if let Some(rectangle) = as_rectangle(&path) {
                        self.cover(rectangle, &graphics);
                    }
                }
                Op::Shading(_) => self.backgrounds.extend(graphics.pen.clip),
                Op::InlineImage(_) => self.place_image(&graphics, false),
                Op::XObject(name) => {
                    if let Some(Object::Stream(stream)) = xobjects.get(&name.0) {
                        self.place(document, &stream, scopes, graphics);
                    }
                }
                Op::SetFont(name, _) => {
                    let font = fonts.get(&name.0);
                    let kind = font
                        .as_ref()
                        .and_then(|it| it.as_dict()?.get_name("Subtype"));
                    canvas.graphics.pen.has_true_size = kind.is_some_and(|it| it.0 != "Type3");
                }
                Op::SetExtGState(name) => {
                    if let Some(Object::Dict(state)) = states.get(&name.0) {
                        canvas.graphics.set(&state);
                    }
                }
                _ => {}
            }
        }
    }

    fn show(&mut self, canvas: &mut Canvas, items: &[TextItem]) {
        if !std::mem::take(&mut canvas.is_at_line_start) {
            return;
        }

        let graphics = canvas.graphics;
        let mut start = canvas.line;
        for item in items {
            match item {
                TextItem::Offset(offset) => {
                    let shift = -offset / 1000.0 * graphics.font_size * graphics.stretch;
                    start = Matrix::translate(shift, 0.0).concat(start);
                }
                TextItem::Str(text) if text.is_empty() => {}
                TextItem::Str(_) => break,
            }
        }

        let origin = Point::new(0.0, graphics.rise);
        let origin = start.concat(graphics.matrix).apply(origin);
        let pens = self.pens.entry(key(origin)).or_default();
        pens.push_back(Pen {
            covers_before: self.covers.len(),
            ..graphics.pen
        });
    }

    fn place_image(&mut self, graphics: &Graphics, is_opaque: bool) {
        self.has_image = true;
        let bounds = Rect::new(0.0, 0.0, 1.0, 1.0).transform(graphics.matrix);
        self.backgrounds.push(bounds);
        if is_opaque {
            self.cover(bounds, graphics);
        }
    }

    /// Paints an image, or a form, which is clipped to its box.
    fn place(&mut self, document: &Document, stream: &Stream, scopes: &[&Dict], outer: Graphics) {
        let entry = |key| document.resolve(stream.dict.get(key)?).ok();
        let numbers = |key| -> Option<Vec<f32>> {
            let number = |item: &Object| Some(document.resolve(item).ok()?.as_f64()? as f32);
            entry(key)?.as_array()?.iter().map(number).collect()
        };

        if !matches!(entry("Subtype"), Some(Object::Name(name)) if name.0 == "Form") {
            let is_masked = ["SMask", "Mask", "ImageMask"].map(entry);
            return self.place_image(&outer, is_masked.iter().all(Option::is_none));
        }
        self.forms += 1;
        if scopes.len() > DEEPEST_FORM || self.forms > MOST_FORMS {
            return;
        }

        let mut graphics = outer;
        if let Some(&[a, b, c, d, e, f]) = numbers("Matrix").as_deref() {
            graphics.matrix = Matrix { a, b, c, d, e, f }.concat(outer.matrix);
        }
        if let Some(&[x0, y0, x1, y1]) = numbers("BBox").as_deref() {
            let bounds = Rect::new(x0, y0, x1, y1).transform(graphics.matrix);
            graphics.pen.clip_to(bounds);
        }

        let own = match entry("Resources") {
            Some(Object::Dict(own)) => own,
            _ => Dict::new(),
        };
        let content = document.stream_data(stream).unwrap_or_default();
        self.follow(document, &content, &[scopes, &[&own]].concat(), graphics);
    }
}

impl Pen {
    pub fn plain(page: &Page) -> Self {
        Self {
            clip: Some(page.crop_box.normalize()),
            is_white: false,
            is_transparent: false,
            is_stroked: false,
            has_true_size: false,
            covers_before: usize::MAX,
        }
    }

    fn clip_to(&mut self, bounds: Rect) {
        self.clip = self.clip.and_then(|clip| clip.intersect(bounds));
    }
}

impl Graphics {
    fn set(&mut self, state: &Dict) {
        if let Some(alpha) = state.get_f64("ca") {
            self.pen.is_transparent = alpha == 0.0;
            self.is_see_through |= alpha < 1.0;
        }

        let is_other = |key, usual: &str| {
            state.get(key).is_some() && state.get_name(key).is_none_or(|it| it.0 != usual)
        };
        self.is_see_through |= is_other("BM", "Normal") || is_other("SMask", "None");
    }
}

impl Canvas {
    fn apply(&mut self, operator: &Op) {
        let graphics = &mut self.graphics;
        let pen = &mut graphics.pen;

        match *operator {
            Op::Save => self.saved.push(*graphics),
            Op::Restore => *graphics = self.saved.pop().unwrap_or(*graphics),
            Op::Concat(matrix) => graphics.matrix = matrix.concat(graphics.matrix),

            Op::MoveTo(x, y) | Op::LineTo(x, y) => self.trace(&[(x, y)]),
            Op::CurveTo(a, b, c, d, x, y) => self.trace(&[(a, b), (c, d), (x, y)]),
            Op::CurveToV(a, b, x, y) | Op::CurveToY(a, b, x, y) => self.trace(&[(a, b), (x, y)]),
            Op::Rect(x, y, w, h) => self.trace(&[(x, y), (x + w, y), (x, y + h), (x + w, y + h)]),
            Op::ClipNonZero | Op::ClipEvenOdd => {
                if let Some(bounds) = box_round(&self.path) {
                    pen.clip_to(bounds);
                    graphics.is_see_through |= as_rectangle(&self.path).is_none();
                }
            }
            Op::Stroke | Op::CloseStroke | Op::EndPath => self.path.clear(),

            Op::SetFillGray(gray) => pen.is_white = gray >= 1.0,
            Op::SetFillRGB(r, g, b) => pen.is_white = r.min(g).min(b) >= 1.0,
            Op::SetFillCMYK(c, m, y, k) => pen.is_white = c + m + y + k <= 0.0,
            // A single 1 may be a full tint of ink.
            Op::SetFillColor(ref parts) | Op::SetFillColorN(ref parts, _) => {
                pen.is_white = *parts == [1.0; 3];
            }
            Op::SetFillColorSpace(_) => pen.is_white = false,
            Op::SetTextRender(mode) => pen.is_stroked = matches!(mode, 1 | 2 | 5 | 6),

            Op::SetFont(_, size) => graphics.font_size = size,
            Op::SetHorizScaling(percent) => graphics.stretch = percent / 100.0,
            Op::SetLeading(leading) => graphics.leading = leading,
            Op::SetTextRise(rise) => graphics.rise = rise,
            Op::BeginText => self.start_line(Matrix::identity()),
            Op::SetTextMatrix(matrix) => self.start_line(matrix),
            Op::TextMove(x, y) => self.move_line(x, y),
            Op::TextMoveSetLeading(x, y) => {
                graphics.leading = -y;
                self.move_line(x, y);
            }
            Op::TextNextLine | Op::NextLineShowText(_) | Op::NextLineShowTextSpaced(..) => {
                self.move_line(0.0, -self.graphics.leading);
            }
            _ => {}
        }
    }

    fn trace(&mut self, points: &[(f32, f32)]) {
        let matrix = self.graphics.matrix;
        let on_page = points.iter().map(|&(x, y)| matrix.apply(Point::new(x, y)));
        self.path.extend(on_page);
    }

    fn move_line(&mut self, x: f32, y: f32) {
        self.start_line(Matrix::translate(x, y).concat(self.line));
    }

    fn start_line(&mut self, line: Matrix) {
        self.line = line;
        self.is_at_line_start = true;
    }
}

/// The named resources of one kind, the innermost first.
struct Resources<'a> {
    document: &'a Document,
    tables: Vec<Object>,
}

impl<'a> Resources<'a> {
    fn of(document: &'a Document, scopes: &[&Dict], kind: &str) -> Self {
        let table = |scope: &&Dict| document.resolve(scope.get(kind)?).ok();
        let tables = scopes.iter().rev().filter_map(table).collect();
        Self { document, tables }
    }

    fn get(&self, name: &str) -> Option<Object> {
        let mut tables = self.tables.iter();
        let entry = tables.find_map(|table| table.as_dict()?.get(name))?;
        self.document.resolve(entry).ok()
    }
}

fn box_round(path: &[Point]) -> Option<Rect> {
    let points = path.iter().map(|it| Rect::new(it.x, it.y, it.x, it.y));
    points.reduce(|bounds, point| bounds.union(point))
}

fn as_rectangle(path: &[Point]) -> Option<Rect> {
    let bounds = box_round(path)?;
    let Rect { x0, y0, x1, y1 } = bounds;
    let corners = [(x0, y0), (x0, y1), (x1, y0), (x1, y1)].map(|(x, y)| key(Point::new(x, y)));

    let is_visited = |corner: &[i32; 2]| path.iter().any(|point| key(*point) == *corner);
    (path.len() <= 5 && corners.iter().all(is_visited)).then_some(bounds)
}

fn key(origin: Point) -> [i32; 2] {
    [origin.x, origin.y].map(|length| (length * 100.0).round() as i32)
}
