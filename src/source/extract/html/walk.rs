//! Goes through a page in order, and writes down the words that it shows.

use scraper::{ElementRef, Html, Node};
use selectors::matching::SelectorCaches;

use super::cascade::{Cascade, Declared, ElementPart};
use super::style::{Placement, Spacing, TextStyle, value_of};
use super::{marks, math};

/// What these hold is never shown as text.
const WORDLESS: [&str; 19] = [
    "audio", "canvas", "clipPath", "datalist", "defs", "desc", "head", "mask", "metadata", "meter",
    "noembed", "noframes", "progress", "rp", "script", "style", "symbol", "title", "video",
];
/// These show another document.
const FRAMES: [&str; 4] = ["embed", "frame", "iframe", "object"];
/// The types of `input` that show their value.
const LABELLED_INPUTS: [&str; 9] = [
    "text", "search", "url", "email", "tel", "number", "button", "submit", "reset",
];

/// What the walk met.
#[derive(Default)]
pub struct WordTally {
    pub shown_words: usize,
    pub hidden_words: usize,
    pub noscript_words: usize,
    pub faint_words: usize,
    pub frames: usize,
}

/// What has to stand before the next word. The wider outranks the narrower.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum WordGap {
    Nothing,
    /// A space, if two words would otherwise become one.
    Seam,
    Space,
    Line,
}

/// What is still to be done. Unclosed tags nest a page too deeply for recursion.
enum WalkStep<'a> {
    Words(&'a str, TextStyle),
    /// With the style of its parent.
    Open(ElementRef<'a>, TextStyle),
    Close(OpenElement<'a>),
}

struct OpenElement<'a> {
    element: ElementRef<'a>,
    style: TextStyle,
    gap: WordGap,
    mark: Option<fn(&str) -> String>,
    /// The length of the text, and the count of shown words, before it.
    start: usize,
    words_before: usize,
}

struct PageWalk<'a> {
    /// The last is the next.
    steps: Vec<WalkStep<'a>>,
    cascade: &'a Cascade,
    caches: SelectorCaches,
    text: String,
    gap: WordGap,
    tally: WordTally,
}

pub fn text_of(page: &Html, cascade: &Cascade) -> (String, WordTally) {
    let mut walk = PageWalk {
        steps: vec![WalkStep::Open(page.root_element(), TextStyle::PAGE)],
        cascade,
        caches: SelectorCaches::default(),
        text: String::new(),
        gap: WordGap::Nothing,
        tally: WordTally::default(),
    };
    while let Some(step) = walk.steps.pop() {
        match step {
            WalkStep::Words(text, style) => walk.words(text, &style),
            WalkStep::Open(element, parent) => walk.open(element, &parent),
            WalkStep::Close(open) => walk.close(&open),
        }
    }

    let lines = walk.text.trim_end().lines().map(str::trim_end);
    let lines = lines.skip_while(|line| line.is_empty());
    (lines.flat_map(|line| [line, "\n"]).collect(), walk.tally)
}

impl<'a> PageWalk<'a> {
    fn open(&mut self, element: ElementRef<'a>, parent: &TextStyle) {
        let name = element.value().name();
        let is_unused_template = name == "template" && element.attr("shadowrootmode").is_none();
        if WORDLESS.contains(&name) || is_unused_template {
            return;
        }

        let declared = self.declared(element, ElementPart::Itself);
        let mut style = parent.child(&declared);
        // A page that hides all of itself does so only until it has loaded.
        if matches!(name, "html" | "body") {
            style = style.revealed();
        }
        if FRAMES.contains(&name) {
            self.tally.frames += usize::from(!style.is_hidden());
            return;
        }

        let gap = match style.placement {
            _ if style.is_removed => WordGap::Nothing,
            _ if name == "br" => WordGap::Line,
            Placement::Block => WordGap::Line,
            Placement::Apart => WordGap::Seam,
            // Items that are set in a row are held apart by margins.
            Placement::Inline if matches!(name, "li" | "dt" | "dd" | "img") => WordGap::Seam,
            Placement::Inline => WordGap::Nothing,
        };
        self.leave(gap);

        let mark: Option<fn(&str) -> String> = match (name, value_of(&declared, "vertical-align")) {
            ("sup", _) | (_, "super") => Some(marks::raised),
            ("sub", _) | (_, "sub") => Some(marks::lowered),
            ("rt", _) => Some(|reading| format!("({reading})")),
            _ => None,
        };
        self.steps.push(WalkStep::Close(OpenElement {
            element,
            style,
            gap,
            mark,
            start: self.text.len(),
            words_before: self.tally.shown_words,
        }));
        self.generated(element, ElementPart::Before, &style);
        self.content(element, &style);
    }

    fn close(&mut self, open: &OpenElement<'_>) {
        self.generated(open.element, ElementPart::After, &open.style);
        if let Some(mark) = open.mark {
            self.rewrite(open.start, mark);
        }
        if open.element.value().name() == "noscript" {
            self.tally.noscript_words += self.tally.shown_words - open.words_before;
        }
        self.leave(open.gap);
    }

    fn content(&mut self, element: ElementRef<'a>, style: &TextStyle) {
        let name = element.value().name();
        if name == "math" {
            return self.formula(element, style);
        }
        if let Some(formula) = math::behind_drawing(element) {
            return self.formula(formula, style);
        }

        let input_type = element.attr("type").unwrap_or("text");
        if name == "input" && LABELLED_INPUTS.contains(&input_type.to_ascii_lowercase().as_str()) {
            return self.words(element.attr("value").unwrap_or_default(), style);
        }

        // The parser puts a template's content in a node of its own.
        let fragment = element.first_child().filter(|it| it.value().is_fragment());
        for child in fragment.unwrap_or(*element).children().rev() {
            if let Node::Text(text) = child.value() {
                self.steps.push(WalkStep::Words(text, *style));
            } else if let Some(child) = ElementRef::wrap(child) {
                self.steps.push(WalkStep::Open(child, *style));
            }
        }
    }

    fn formula(&mut self, formula: ElementRef<'_>, style: &TextStyle) {
        let line = math::line(formula, &mut |part| {
            let declared = self.declared(part, ElementPart::Itself);
            !TextStyle::PAGE.child(&declared).is_hidden()
        });

        let mut style = *style;
        style.spacing = Spacing::Folded;
        let starts_number = line.starts_with(char::is_numeric);
        if starts_number && self.text.ends_with(char::is_numeric) {
            self.leave(WordGap::Seam);
        }
        self.words(&line, &style);
    }

    /// The words that a style sheet puts before or after an element. Icons and ornaments are none.
    fn generated(&mut self, element: ElementRef<'_>, part: ElementPart, parent: &TextStyle) {
        let declared = self.declared(element, part);
        let style = parent.child(&declared);
        let mut content = cssparser::Parser::new(value_of(&declared, "content"));

        if let Ok(text) = content.expect_string_cloned()
            && content.is_exhausted()
            && text.contains(char::is_alphanumeric)
            && !style.is_hidden()
        {
            self.leave(WordGap::Seam);
            self.words(&text, &style);
            self.leave(WordGap::Seam);
        }
    }

    fn words(&mut self, text: &str, style: &TextStyle) {
        let count = text.split_whitespace().count();
        if style.is_hidden() {
            self.tally.hidden_words += count;
            // What is merely invisible still takes room.
            if !style.is_removed {
                self.leave(WordGap::Seam);
            }
            return;
        }
        self.tally.shown_words += count;
        if style.is_faint() {
            self.tally.faint_words += count;
        }

        let text = text.replace(marks::is_unseen, "");
        for piece in text.split_inclusive(char::is_whitespace) {
            let word = piece.trim_end();
            if style.is_struck && !word.is_empty() {
                self.write(&marks::struck(word));
            } else {
                self.write(word);
            }

            match (&piece[word.len()..], style.spacing) {
                ("", _) => {}
                ("\n", Spacing::Kept | Spacing::KeepsLines) => self.write("\n"),
                ("\t", Spacing::Kept) => self.write("\t"),
                (_, Spacing::Kept) => self.write(" "),
                _ => self.leave(WordGap::Space),
            }
        }
    }

    fn write(&mut self, word: &str) {
        if word.is_empty() {
            return;
        }

        let would_join =
            self.text.ends_with(char::is_alphanumeric) && word.starts_with(char::is_alphanumeric);
        let starts_line = self.text.is_empty() || self.text.ends_with('\n');
        match std::mem::replace(&mut self.gap, WordGap::Nothing) {
            _ if starts_line => {}
            WordGap::Line => self.text.push('\n'),
            WordGap::Space => self.text.push(' '),
            WordGap::Seam if would_join => self.text.push(' '),
            WordGap::Seam | WordGap::Nothing => {}
        }
        self.text.push_str(word);
    }

    fn leave(&mut self, gap: WordGap) {
        self.gap = self.gap.max(gap);
    }

    /// Marks what was written since `start`, unless that is several paragraphs of small print.
    fn rewrite(&mut self, start: usize, marked: fn(&str) -> String) {
        let written = self.text[start..].trim_start();
        if written.is_empty() || written.contains('\n') {
            return;
        }

        let start = self.text.len() - written.len();
        let written = marked(written);
        self.text.replace_range(start.., &written);
        // Otherwise `x^n` and a `y` after it would read `x^ny`.
        if written.ends_with(|c: char| c.is_ascii_alphanumeric()) {
            self.leave(WordGap::Seam);
        }
    }

    fn declared(&mut self, element: ElementRef<'_>, part: ElementPart) -> Declared {
        self.cascade.declared(element, part, &mut self.caches)
    }
}
