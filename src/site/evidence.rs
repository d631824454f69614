//! What a reader is shown of each citation.

use serde::Serialize;

use super::address::is_web;
use super::html::push_text;
use crate::check::evidence::proof::{self, Cited, Proof, Verdict};
use crate::diagnostic::finding::Outcome;
use crate::diagnostic::wording::counted;
use crate::io::git::Kind;
use crate::source::excerpt::{Excerpt, ExcerptLine, Framing};
use crate::source::tree::SourceTree;
use crate::syntax::citation::CitationKind;
use crate::syntax::document::Document;
use crate::syntax::markdown::inline::bare_urls;
use crate::syntax::place::Place;
use crate::syntax::revision::short_revision;
use crate::syntax::{paths, permalink};

const FRAMING: Framing = Framing {
    context: 3,
    most_lines: 120,
    width: 1000,
};
/// Quotes from these files are set as prose, and all others as code.
const PROSE_EXTENSIONS: [&str; 7] = ["md", "mdx", "markdown", "rst", "txt", "adoc", "tex"];

/// One citation, as the templates see it.
#[derive(PartialEq, Eq, Hash, Serialize)]
pub struct Panel {
    /// The value of `data-proof`.
    pub verdict: &'static str,
    /// The verdict in words.
    pub label: &'static str,
    /// Where the quote really is, or else what is cited. Empty if it names no file.
    pub place: String,
    pub is_prose: bool,
    /// The frozen lines. Empty unless the citation was found, and names lines.
    pub lines_html: String,
    pub remarks: Vec<String>,
    pub revision: Option<String>,
    pub link: Option<SourceLink>,
}

/// Where a source can be read on the web.
#[derive(PartialEq, Eq, Hash, Serialize)]
pub struct SourceLink {
    pub url: String,
    host: String,
}

/// The evidence of each proof of each document. A file that several cite is read once.
pub fn gather(tree: &SourceTree, documents: &[(&Document, &[Proof])]) -> Outcome<Vec<Vec<Panel>>> {
    let all = documents.iter().flat_map(|(_, proofs)| *proofs);
    let mut excerpts = Excerpt::of_each(tree, all.map(Proof::focus), FRAMING)?.into_iter();

    let mut gathered = Vec::new();
    for (document, proofs) in documents {
        let pairs = proofs.iter().zip(&mut excerpts);
        let evidence = pairs.map(|(proof, excerpt)| Panel::of(tree, document, proof, &excerpt));
        gathered.push(evidence.collect());
    }
    Ok(gathered)
}

impl Panel {
    fn of(tree: &SourceTree, document: &Document, proof: &Proof, excerpt: &Excerpt) -> Self {
        let mut evidence = Self {
            verdict: proof.verdict.name(),
            label: label(proof),
            place: String::new(),
            is_prose: false,
            lines_html: lines_html(excerpt),
            remarks: remarks(document, proof, excerpt),
            revision: None,
            link: None,
        };
        let Some(cited) = &proof.cited else {
            return evidence;
        };

        let source = &tree.sources()[cited.source];
        let place = true_place(proof, cited);
        let extension = paths::extension(&place.path).unwrap_or_default();
        evidence.is_prose = source.only_file().is_some() || PROSE_EXTENSIONS.contains(&extension);
        evidence.revision = Some(short_revision(&source.revision).to_owned());
        evidence.link = link_to(tree, &place);
        evidence.place = place.to_string();
        evidence
    }
}

/// The link to a place on its forge, or else to the front page of its source.
pub fn link_to(tree: &SourceTree, place: &Place) -> Option<SourceLink> {
    let located = tree.locate(&place.path)?;
    let source = located.source;
    let own_place = Place {
        path: located.path.to_owned(),
        ..place.clone()
    };

    let is_folder =
        located.path.is_empty() || matches!(tree.kind_at(&place.path), Ok(Some(Kind::Folder)));
    let on_forge = if is_folder {
        permalink::to_folder(&source.identity, &source.revision, located.path)
    } else {
        permalink::to_place(&source.identity, &source.revision, &own_place)
    };
    let url = on_forge.unwrap_or_else(|| source.identity.address_of(&source.revision));
    let host = url.split('/').nth(2)?.to_owned();
    is_web(&url).then_some(SourceLink { url, host })
}

/// The cited place, with the lines on which a quote was found.
pub fn true_place(proof: &Proof, cited: &Cited) -> Place {
    let mut place = cited.place.clone();
    if let Some(found) = proof.found
        && place.page().is_none()
    {
        place.lines = vec![found];
    }
    place
}

/// These speak of the citation alone, and never of the claim that rests on it.
fn label(proof: &Proof) -> &'static str {
    match proof.verdict {
        Verdict::Proved => "Found in the source",
        Verdict::False => "Not found as cited",
        Verdict::Skipped => "Source not at hand",
        Verdict::Unchecked => "Unchecked",
    }
}

fn remarks(document: &Document, proof: &Proof, excerpt: &Excerpt) -> Vec<String> {
    let is_quote = proof.citation.kind == CitationKind::Quote;
    let remark = match proof.verdict {
        Verdict::Proved if excerpt.lines.is_empty() => {
            Some("The source has what this names. It cites no particular lines.")
        }
        Verdict::Proved | Verdict::False => None,
        Verdict::Skipped => Some(
            "This was not looked up for this page, because no seal holds it and its source was not given.",
        ),
        Verdict::Unchecked if is_quote => Some("It is not attributed to a place in the source."),
        Verdict::Unchecked => Some("It names nothing that the frozen source could confirm."),
    };

    let mut remarks: Vec<String> = remark.map(str::to_owned).into_iter().collect();
    if proof.verdict == Verdict::False {
        let findings = proof::findings(document, std::slice::from_ref(proof));
        let reasons = findings.iter().map(|finding| &finding.message);
        remarks.extend(reasons.map(|reason| format!("The check says: {reason}.")));
    }

    if let Some(page) = proof.page {
        remarks.push(format!("The quote starts on page {page}."));
    }
    if proof.citation.quoted.is_some() {
        let attribution = document.text.content[proof.citation.reference_span.clone()].trim();
        if proof.cited.is_none() || has_own_words(attribution) {
            remarks.push(format!("Attributed as: {attribution}"));
        }
    }
    remarks
}

/// Whether an attribution says more than where the quote is, such as the title of a section.
fn has_own_words(attribution: &str) -> bool {
    let mut text = attribution.to_owned();
    for url in bare_urls(attribution) {
        text = text.replace(&attribution[url], "");
    }

    let mut outside_code = text.split('`').step_by(2);
    outside_code.any(|words| words.contains(char::is_alphabetic))
}

fn lines_html(excerpt: &Excerpt) -> String {
    let mut html = String::new();
    for (skipped, line) in excerpt.with_gaps() {
        push_gap(&mut html, skipped, "line");
        push_line(&mut html, line);
    }
    push_gap(&mut html, excerpt.lines_left_out, "more cited line");
    html
}

fn push_gap(html: &mut String, count: u64, noun: &str) {
    if count > 0 {
        let lines = counted(count, noun);
        html.push_str(&format!("<span class=\"gap\">{lines} not shown\n</span>"));
    }
}

fn push_line(html: &mut String, line: &ExcerptLine) {
    let class = if line.is_context {
        "line"
    } else {
        "line cited"
    };
    html.push_str(&format!("<span class=\"{class}\"><b>{} </b>", line.number));

    let [before, marked, after] = line.parts();
    push_text(html, before);
    if !marked.is_empty() {
        html.push_str("<mark>");
        push_text(html, marked);
        html.push_str("</mark>");
    }
    push_text(html, after);
    html.push_str("\n</span>");
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_attribution_may_say_more_than_its_place() {
        assert!(!has_own_words("--- `a.py:1` @ `abc`"));
        assert!(!has_own_words("--- [`a.py:1`](https://h/a.py#L1)"));
        assert!(has_own_words("--- `paper.txt`, section 3"));
    }
}
