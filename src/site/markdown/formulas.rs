//! Keeps `$…$` as it was written, though Markdown would find emphasis and links in it.

use std::borrow::Cow;

use pulldown_cmark::{Event, Options, Parser};

/// `markdown` with a comma for each mark inside a formula, so that every offset stays.
pub fn disarmed(markdown: &str, options: Options) -> Cow<'_, str> {
    let mut disarmed = Cow::Borrowed(markdown);
    if !markdown.contains('$') {
        return disarmed;
    }

    let parser = Parser::new_ext(markdown, options | Options::ENABLE_MATH);
    for (event, span) in parser.into_offset_iter() {
        let (Event::InlineMath(_) | Event::DisplayMath(_)) = event else {
            continue;
        };

        // What lies between two prices is prose, and so is whatever holds code or a link.
        let written = &markdown[span.clone()];
        let is_price = markdown[span.end..].starts_with(|c: char| c.is_ascii_digit());
        if is_price || written.contains('`') || written.contains("://") {
            continue;
        }

        // A table needs the backslash before a bar.
        let without_marks =
            |part: &str| part.replace(['*', '_', '\\', '[', ']', '<', '~', '&'], ",");
        let parts: Vec<String> = written.split("\\|").map(without_marks).collect();
        disarmed.to_mut().replace_range(span, &parts.join("\\|"));
    }
    disarmed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_marks_of_a_formula_go() {
        let disarmed = |markdown| disarmed(markdown, Options::empty());
        assert_eq!(disarmed(r"*a* $\b_{c}*d$"), "*a* $,b,{c},d$");
        assert_eq!(disarmed("$$\na*b\n$$"), "$$\na,b\n$$");

        for prose in [
            "$5 *or* US$6",
            "$5 *or* $6",
            "`$a*b$`",
            "$5 (`a_b.py:1`), 6$",
        ] {
            assert_eq!(disarmed(prose), prose);
        }
    }
}
