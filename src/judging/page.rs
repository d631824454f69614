//! A packet as Markdown. What the author or the source wrote stands in fences, where it is inert.

use crate::browse::evidence::{Claim, Exhibit};
use crate::diagnostic::wording::{code_block, code_span, counted, printable, shell_word};
use crate::model::layout::DocumentKind;
use crate::source::lines::without_form_feeds;

const WHOLE_SOURCE: &str = "\
Search the whole source as well as the cited lines: most errors are refuted by code that is not cited.";
const SEAL_ONLY: &str = "\
Only a seal is at hand: it has the cited files and no others, so the whole source cannot be searched.";

pub const RECORDS: &str = "
## Records

The passages above name these. They are the author's words too, and no evidence. Give them no verdict.
";

/// How to answer. `analysis` is what a command calls the run or the review.
pub fn preface(analysis: &str, by: &str, seal_only: bool) -> String {
    let reach = if seal_only { SEAL_ONLY } else { WHOLE_SOURCE };
    format!(
        include_str!("instructions.md"),
        reach = reach,
        analysis = printable(analysis),
        by = shell_word(by),
    )
}

/// A passage or a control, above all that `claim` cites.
pub fn passage(id: &str, text: &str, claim: &Claim) -> String {
    let document = claim.passage.document.map_or("", DocumentKind::name);
    let mut page = format!("\n### {id}\n\nIn the {document}");
    if !claim.passage.block.heading.is_empty() {
        page += &format!(", under {}", code_span(&claim.passage.block.heading));
    }
    if !claim.passage.block.columns.is_empty() {
        let columns = code_span(&claim.passage.block.columns);
        page += &format!(", a row with the columns {columns}");
    }
    page += &format!(":\n\n{}\n", code_block(text));

    for flag in claim.flags.iter() {
        let message = code_span(&flag.message);
        page += &format!("\nFlag `{}`: {message}\n", flag.code.name());
    }
    for exhibit in &claim.exhibits {
        page += &cited("Cites", exhibit);
    }
    for exhibit in &claim.lead_in {
        page += &cited("Just before it, the author cites", exhibit);
    }
    page
}

fn cited(verb: &str, exhibit: &Exhibit) -> String {
    let place = exhibit.place();
    let excerpt = &exhibit.excerpt;
    if place.is_empty() {
        return String::new();
    }

    let place = code_span(&place);
    if exhibit.proof.citation.search().is_some() {
        let mut hits = exhibit.text();
        if hits.is_empty() {
            hits += "(no line is shown)";
        }
        return format!("\n{verb} the search {place}:\n\n{}\n", code_block(&hits));
    }
    if excerpt.lines.is_empty() {
        return format!("\n{verb} all of {place}.\n");
    }

    let mut lines = String::new();
    for (skipped, line) in excerpt.with_gaps() {
        if skipped > 0 {
            lines += "…\n";
        }
        let bar = if line.is_context { ' ' } else { '|' };
        let text = without_form_feeds(line.text());
        lines.extend([format!("{}{bar} {text}", line.number).trim_end(), "\n"]);
    }
    if excerpt.lines_left_out > 0 {
        lines += &format!("… {}\n", counted(excerpt.lines_left_out, "more cited line"));
    }
    format!("\n{verb} {place}:\n\n{}\n", code_block(&lines))
}

pub fn record(id: &str, text: &str, places: &[String]) -> String {
    let mut page = format!("\n### {id}\n\n{}\n", code_block(text));
    if !places.is_empty() {
        let places = Vec::from_iter(places.iter().map(|place| code_span(place)));
        page += &format!("\nCites {}.\n", places.join(", "));
    }
    page
}

/// The places that some passages cite.
pub fn places(claims: &[Claim]) -> Vec<String> {
    let exhibits = claims.iter().flat_map(|claim| &claim.exhibits);
    let mut places = Vec::from_iter(exhibits.map(Exhibit::place));
    places.retain(|place| !place.is_empty());
    places.dedup();
    places
}
