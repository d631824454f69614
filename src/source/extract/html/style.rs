//! What an element's declarations mean for its words.

use cssparser::color::{parse_hash_color, parse_named_color};

use super::cascade::Declared;
use super::media::pixels;

/// What is moved this far up or left is meant to be off the screen.
const OFF_SCREEN: f32 = -999.0;

type Colour = (u8, u8, u8);

/// How an element stands to its neighbours.
#[derive(Clone, Copy, PartialEq)]
pub enum Placement {
    Inline,
    /// In the line, but no part of a neighbour's word.
    Apart,
    Block,
}

/// What becomes of white space.
#[derive(Clone, Copy, PartialEq)]
pub enum Spacing {
    Folded,
    KeepsLines,
    Kept,
}

/// How an element's words are shown.
#[derive(Clone, Copy)]
pub struct TextStyle {
    pub placement: Placement,
    pub spacing: Spacing,
    pub is_struck: bool,
    /// Hidden so that nothing within it can show again.
    pub is_removed: bool,
    is_invisible: bool,
    has_no_size: bool,
    /// It is a flex box or a grid, in which every child is a block.
    arranges_children: bool,
    /// Unknown for an image, and whatever else is not a plain colour.
    background: Option<Colour>,
    colour: Option<Colour>,
    is_transparent: bool,
}

impl TextStyle {
    pub const PAGE: Self = Self {
        placement: Placement::Block,
        spacing: Spacing::Folded,
        is_struck: false,
        is_removed: false,
        is_invisible: false,
        has_no_size: false,
        arranges_children: false,
        background: Some((255, 255, 255)),
        colour: None,
        is_transparent: false,
    };

    /// The style of a child that has these declarations.
    pub fn child(&self, declared: &Declared) -> Self {
        let value = |property| value_of(declared, property);
        let display = value("display");
        let mut style = *self;

        style.placement = match display {
            "contents" => Placement::Inline,
            _ if self.arranges_children || is_positioned(declared) => Placement::Block,
            "" | "inline" | "initial" | "unset" | "none" | "ruby" | "math" => Placement::Inline,
            _ if display.contains("inline") => Placement::Apart,
            _ => Placement::Block,
        };
        if display != "contents" {
            style.arranges_children = display.ends_with("flex") || display.ends_with("grid");
        }

        let is_box = style.placement != Placement::Inline || !matches!(value("float"), "" | "none");
        style.is_removed |= display == "none" || is_out_of_sight(declared, is_box);
        style.is_struck |= value("text-decoration").contains("line-through");

        match value("visibility") {
            // An animation is there to bring it in.
            "hidden" | "collapse" => style.is_invisible = !is_animated(declared),
            "visible" | "initial" => style.is_invisible = false,
            _ => {}
        }
        match value("white-space") {
            "pre" | "pre-wrap" | "break-spaces" | "preserve" => style.spacing = Spacing::Kept,
            "pre-line" | "preserve-breaks" => style.spacing = Spacing::KeepsLines,
            "normal" | "nowrap" | "collapse" | "initial" => style.spacing = Spacing::Folded,
            _ => {}
        }

        let size = value("font-size").split('/').next().unwrap_or_default();
        let is_relative = size.ends_with('%') || (size.ends_with("em") && !size.ends_with("rem"));
        if pixels(size) == Some(0.0) {
            style.has_no_size = true;
        } else if !is_relative && !matches!(size, "" | "inherit") {
            style.has_no_size = false;
        }

        if !matches!(value("color"), "" | "inherit") {
            style.colour = colour(value("color"));
            style.is_transparent = value("color") == "transparent";
        }
        if !matches!(value("background"), "" | "none" | "transparent" | "inherit") {
            style.background = colour(value("background"));
        }
        style
    }

    /// The same, with nothing that hides it.
    pub fn revealed(self) -> Self {
        Self {
            is_removed: false,
            is_invisible: false,
            ..self
        }
    }

    pub fn is_hidden(&self) -> bool {
        self.is_removed || self.is_invisible || self.has_no_size
    }

    /// Whether its colour would hide it. Only drawing the page could tell what really lies behind it.
    pub fn is_faint(&self) -> bool {
        self.is_transparent || (self.colour.is_some() && self.colour == self.background)
    }
}

pub fn value_of<'a>(declared: &'a Declared, property: &str) -> &'a str {
    declared.get(property).map_or("", String::as_str)
}

fn is_positioned(declared: &Declared) -> bool {
    matches!(value_of(declared, "position"), "absolute" | "fixed")
}

fn is_animated(declared: &Declared) -> bool {
    !matches!(value_of(declared, "animation"), "" | "none")
}

/// The ways to keep words from the eye and leave them in the page, as for a screen reader.
fn is_out_of_sight(declared: &Declared, is_box: bool) -> bool {
    let value = |property| value_of(declared, property);
    let is_within = |property, most| pixels(value(property)).is_some_and(|size| size <= most);

    let is_shrunk = is_box && value("transform").contains("scale(0)");
    let is_faded = (is_within("opacity", 0.0) || is_shrunk) && !is_animated(declared);

    let is_moved = is_positioned(declared) || value("position") == "relative";
    let is_off_screen = (is_moved
        && (is_within("left", OFF_SCREEN) || is_within("top", OFF_SCREEN)))
        || (is_box && is_within("text-indent", OFF_SCREEN));

    let hidden_width = pixels(value("width")).map_or(OFF_SCREEN, |width| -width);
    let is_drawer = value("position") == "fixed" && is_within("left", hidden_width.min(-1.0));

    // Padding gives room to a box of no height.
    let has_padding = !value("padding").is_empty() && !is_within("padding", 0.0);
    let is_flat = (is_within("height", 1.0) || is_within("max-height", 1.0)) && !has_padding;
    let is_cropped = matches!(value("overflow"), "hidden" | "clip");
    let has_no_room = is_box && is_cropped && (is_flat || is_within("width", 1.0));

    let is_clipped = (is_positioned(declared) && is_empty_rectangle(value("clip")))
        || matches!(value("clip-path"), "inset(50%)" | "inset(100%)")
        || (is_box && value("content-visibility") == "hidden");

    is_faded || is_off_screen || is_drawer || has_no_room || is_clipped
}

fn is_empty_rectangle(clip: &str) -> bool {
    let sides: Vec<Option<f32>> = arguments(clip, "rect").map(pixels).collect();
    match sides[..] {
        [Some(top), Some(right), Some(bottom), Some(left)] => bottom <= top || right <= left,
        _ => false,
    }
}

fn colour(value: &str) -> Option<Colour> {
    if let Some(digits) = value.strip_prefix('#') {
        let (red, green, blue, _) = parse_hash_color(digits.as_bytes()).ok()?;
        return Some((red, green, blue));
    }

    let parts: Vec<Option<u8>> = arguments(value, "rgb").map(|it| it.parse().ok()).collect();
    match parts[..] {
        [Some(red), Some(green), Some(blue)] => Some((red, green, blue)),
        _ => parse_named_color(value).ok(),
    }
}

/// The arguments of `value`, if it is a call of `function`.
fn arguments<'a>(value: &'a str, function: &str) -> impl Iterator<Item = &'a str> {
    let within = value.strip_prefix(function).unwrap_or_default();
    within
        .split(['(', ')', ',', ' '])
        .filter(|it| !it.is_empty())
}
