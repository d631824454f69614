//! Whether a media query holds in the one window that every page is read in.

use std::sync::LazyLock;

use regex::Regex;

const WIDTH: f32 = 1280.0;
const HEIGHT: f32 = 800.0;
const FONT_SIZE: f32 = 16.0;

/// All else that is true of the window. Browsers, too, take a feature that they do not know for false.
const FEATURES: [&str; 16] = [
    "all",
    "screen",
    "color",
    "hover",
    "hover:hover",
    "any-hover:hover",
    "pointer:fine",
    "any-pointer:fine",
    "orientation:landscape",
    "scripting:none",
    "forced-colors:none",
    "prefers-color-scheme:light",
    "prefers-contrast:no-preference",
    "prefers-reduced-motion:no-preference",
    "-webkit-min-device-pixel-ratio:0",
    "-webkit-min-device-pixel-ratio:1",
];

/// Reads a list such as `print, screen and (min-width: 40em)`.
pub fn holds(queries: &str) -> bool {
    let queries = queries.to_ascii_lowercase();
    let queries = queries.replace('(', " (").replace(')', ") ");
    let queries = queries.split_whitespace().collect::<Vec<_>>().join(" ");
    queries.is_empty() || queries.split(',').any(query_holds)
}

fn query_holds(query: &str) -> bool {
    let query = query.trim_start_matches([' ', '(']);
    if let Some(negated) = query.strip_prefix("not ") {
        return !query_holds(negated);
    }

    let query = query.trim_start_matches("only ");
    let mut alternatives = query.split(" or ");
    alternatives.any(|terms| terms.split(" and ").all(term_holds))
}

fn term_holds(term: &str) -> bool {
    static COMPARISON: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("[<>]=?|[=:]").expect("the pattern is valid"));

    if let Some(negated) = term.trim_start_matches('(').strip_prefix("not ") {
        return !term_holds(negated);
    }
    let term = term.replace([' ', '(', ')'], "");
    if FEATURES.contains(&term.as_str()) {
        return true;
    }

    let term = match term.split_at_checked("min-".len()) {
        Some(("min-", rest)) => rest.replace(':', ">="),
        Some(("max-", rest)) => rest.replace(':', "<="),
        _ => term,
    };
    let sizes = COMPARISON.split(&term).map(|side| match side {
        "width" | "device-width" => Some(WIDTH),
        "height" | "device-height" => Some(HEIGHT),
        length => pixels(length),
    });
    let Some(sizes) = sizes.collect::<Option<Vec<f32>>>() else {
        return false;
    };

    let mut comparisons = COMPARISON.find_iter(&term).zip(sizes.windows(2));
    sizes.len() > 1
        && comparisons.all(|(sign, pair)| match sign.as_str() {
            "<" => pair[0] < pair[1],
            "<=" => pair[0] <= pair[1],
            ">" => pair[0] > pair[1],
            ">=" => pair[0] >= pair[1],
            _ => pair[0] == pair[1],
        })
}

/// A length such as `-999em`. One that depends on the layout is known only if it is zero.
pub fn pixels(length: &str) -> Option<f32> {
    let number = length.trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '%');
    let unit = &length[number.len()..];
    let number: f32 = number.parse().ok()?;

    match unit {
        _ if number == 0.0 => Some(0.0),
        "px" => Some(number),
        "pt" => Some(number * 4.0 / 3.0),
        "em" | "rem" => Some(number * FONT_SIZE),
        "vw" => Some(number * WIDTH / 100.0),
        "vh" => Some(number * HEIGHT / 100.0),
        _ => None,
    }
}
