//! A MathML formula on one line, once, and with its structure.

use scraper::ElementRef;

use super::marks::{self, grouped, lowered, raised};

/// The formula that `element` holds twice: drawn for the eye, and as MathML for a screen reader.
/// So do KaTeX, MathJax and Wikipedia, and only the MathML has the structure.
pub fn behind_drawing(element: ElementRef<'_>) -> Option<ElementRef<'_>> {
    let is_drawing = |child: &ElementRef<'_>| child.attr("aria-hidden") == Some("true");

    let mut children = element.child_elements();
    let wrapper = match (children.next()?, children.next()?, children.next()) {
        (drawing, other, None) | (other, drawing, None) if is_drawing(&drawing) => other,
        _ => return None,
    };
    let mut within = wrapper.child_elements();
    let (formula, None) = (within.next()?, within.next()) else {
        return None;
    };

    let is_alone = !has_own_words(element) && !has_own_words(wrapper);
    (formula.value().name() == "math" && is_alone).then_some(formula)
}

fn has_own_words(element: ElementRef<'_>) -> bool {
    let mut texts = element.children().filter_map(|it| it.value().as_text());
    texts.any(|text| !text.trim().is_empty())
}

/// `is_shown` is asked about each element within the formula.
pub fn line(element: ElementRef<'_>, is_shown: &mut dyn FnMut(ElementRef<'_>) -> bool) -> String {
    let name = element.value().name();
    if matches!(name, "annotation" | "annotation-xml" | "mphantom") {
        return String::new();
    }

    let mut parts = Vec::new();
    for child in element.children() {
        if let Some(child) = ElementRef::wrap(child) {
            if is_shown(child) {
                parts.push(line(child, is_shown));
            }
        } else if let Some(text) = child.value().as_text().filter(|it| !it.trim().is_empty()) {
            parts.push(text.replace(marks::is_unseen, ""));
        }
    }

    let attribute = |name| element.attr(name).unwrap_or_default();
    match (name, &parts[..]) {
        ("semantics" | "maction", [first, ..]) => first.clone(),
        ("mspace", _) => " ".to_owned(),
        ("mfrac", [above, below]) if is_zero(attribute("linethickness")) => {
            format!("{above}; {below}")
        }
        ("mfrac", [above, below]) => format!("{}/{}", grouped(above), grouped(below)),
        ("msqrt", _) => format!("√{}", grouped(&row(&parts))),
        ("mroot", [base, index]) => format!("({}√{})", raised(index), grouped(base)),
        ("msup" | "mover", [base, above]) => scripted(base, "", above),
        ("msub" | "munder", [base, below]) => scripted(base, below, ""),
        ("msubsup" | "munderover", [base, below, above]) => scripted(base, below, above),
        ("mmultiscripts", [base, scripts @ ..]) => multiscripts(element, base, scripts),
        ("mfenced", _) => {
            let open = element.attr("open").unwrap_or("(");
            let close = element.attr("close").unwrap_or(")");
            format!("{open}{}{close}", parts.join(","))
        }
        ("menclose", _) if attribute("notation").contains("strike") => marks::struck(&row(&parts)),
        ("mtable", _) => parts.join("; "),
        ("mtr" | "mlabeledtr", _) => parts.join(" "),
        _ => row(&parts),
    }
}

fn is_zero(length: &str) -> bool {
    super::media::pixels(length) == Some(0.0)
}

fn scripted(base: &str, below: &str, above: &str) -> String {
    // An exponent is not for the last part alone of a fraction or of another power.
    let is_compound = base.contains(['/', '^']) || base.ends_with(marks::is_raised);
    let base = if is_compound {
        grouped(base)
    } else {
        base.to_owned()
    };
    format!("{base}{}{}", lowered(below), raised(above))
}

/// Scripts come in pairs, and those that follow `mprescripts` stand before the base.
fn multiscripts(element: ElementRef<'_>, base: &str, scripts: &[String]) -> String {
    let mut children = element.child_elements().skip(1);
    let divide = children.position(|child| child.value().name() == "mprescripts");
    let (after, before) = scripts.split_at(divide.unwrap_or(usize::MAX).min(scripts.len()));

    let written = |scripts: &[String]| -> String {
        let pairs = scripts.chunks_exact(2);
        pairs.map(|pair| scripted("", &pair[0], &pair[1])).collect()
    };
    let before = written(before.get(1..).unwrap_or_default());
    row(&[before, format!("{base}{}", written(after))])
}

/// Neighbours touch, as in `2x`, unless they would read as one word or number.
fn row(parts: &[String]) -> String {
    let mut row = String::new();
    let mut last = "";
    for part in parts.iter().filter(|part| !part.is_empty()) {
        let would_join =
            last.ends_with(char::is_alphanumeric) && part.starts_with(char::is_alphanumeric);
        let is_factor = last.chars().count() == 1
            && part.starts_with(char::is_alphabetic)
            && !part.chars().nth(1).is_some_and(char::is_alphabetic);
        if would_join && !is_factor {
            row.push(' ');
        }
        row.push_str(part);
        last = part;
    }
    row
}
