//! GitHub's alerts, such as `> [!NOTE]`. They are written as quotations, but quote nobody.

use crate::diagnostic::text::{Span, Spans};

const OPENINGS: [&str; 5] = [
    "[!NOTE]",
    "[!TIP]",
    "[!IMPORTANT]",
    "[!WARNING]",
    "[!CAUTION]",
];

/// What an attribution line may start with.
pub const ATTRIBUTION_DASHES: [&str; 3] = ["--", "–", "—"];

/// Whether this first line, less its `>`, makes a quotation an alert.
pub fn is_opening(line: &str) -> bool {
    let line = line.trim();
    OPENINGS
        .iter()
        .any(|opening| opening.eq_ignore_ascii_case(line))
}

/// The alerts among `quotations`. One with an attribution in or under it may quote a source's alert.
pub(super) fn among(content: &str, quotations: impl Iterator<Item = Span>) -> Spans {
    let is_attribution = |line: &str| {
        let line = unmarked(line);
        ATTRIBUTION_DASHES.iter().any(|dash| line.starts_with(dash))
    };

    let is_alert = |span: &Span| {
        let mut inside = content[span.clone()].lines();
        let mut below = content[span.end..].lines().take(1);

        inside.next().map(unmarked).is_some_and(is_opening)
            && !inside.any(is_attribution)
            && !below.any(is_attribution)
    };
    quotations.filter(is_alert).collect()
}

fn unmarked(line: &str) -> &str {
    line.trim_start_matches(['>', ' ', '\t'])
}
