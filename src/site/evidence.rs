//! What a reader is shown of each citation.

use std::collections::HashMap;

use serde::Serialize;

use super::address::is_web;
use super::html::push_text;
use super::passages::PagePassage;
use crate::check::evidence::proof::{self, Cited, Proof, Verdict};
use crate::check::passage::Repeats;
use crate::diagnostic::finding::Outcome;
use crate::diagnostic::wording::counted;
use crate::io::git::Kind;
use crate::model::digest::Digest;
use crate::source::excerpt::{Excerpt, ExcerptLine, Focus, Framing};
use crate::source::frozen::FrozenSource;
use crate::source::notebook::is_notebook;
use crate::source::tree::SourceTree;
use crate::syntax::citation::CitationKind;
use crate::syntax::document::Document;
use crate::syntax::markdown::inline::bare_urls;
use crate::syntax::place::{Place, Section, merged};
use crate::syntax::revision::short_revision;
use crate::syntax::{paths, permalink};

const FRAMING: Framing = Framing {
    context: 3,
    most_lines: 120,
    width: 1000,
};
/// For a citation of a whole file.
const START_OF_FILE: Framing = Framing {
    context: 0,
    most_lines: 20,
    ..FRAMING
};
/// Quotes from these files are set as prose, and all others as code.
const PROSE_EXTENSIONS: [&str; 7] = ["md", "mdx", "markdown", "rst", "txt", "adoc", "tex"];

/// What a reader is told was checked. It speaks of the citation, never of the claim that rests on it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Sign {
    False,
    /// Quoted words are in a commit.
    Found,
    /// Quoted words are in a capture, whose text only its author vouches for.
    Copied,
    /// The place exists, and no words were compared.
    Located,
    /// A search gives the counts that it cites.
    #[serde(rename = "found")]
    Searched,
    Skipped,
    /// A search was skipped, as it is wherever there is only a seal.
    #[serde(rename = "skipped")]
    Unsearched,
    Unchecked,
}

impl Sign {
    fn of(proof: &Proof, in_capture: bool) -> Self {
        let is_search = proof.citation.kind == CitationKind::Search;
        match proof.verdict {
            Verdict::Proved if is_search => Self::Searched,
            Verdict::Skipped if is_search => Self::Unsearched,
            Verdict::Proved if proof.citation.quoted.is_none() => Self::Located,
            Verdict::Proved if in_capture => Self::Copied,
            Verdict::Proved => Self::Found,
            Verdict::False => Self::False,
            Verdict::Skipped => Self::Skipped,
            Verdict::Unchecked => Self::Unchecked,
        }
    }

    pub fn verdict(self) -> Verdict {
        match self {
            Self::Found | Self::Copied | Self::Located | Self::Searched => Verdict::Proved,
            Self::False => Verdict::False,
            Self::Skipped | Self::Unsearched => Verdict::Skipped,
            Self::Unchecked => Verdict::Unchecked,
        }
    }

    /// Its class in the styles.
    pub fn name(self) -> &'static str {
        match self {
            Self::Found | Self::Searched => "found",
            Self::Copied => "copied",
            Self::Located => "located",
            _ => self.verdict().name(),
        }
    }

    fn label(self) -> &'static str {
        match self {
            Self::Found => "Found in the source",
            Self::Copied => "Found in the author's copy",
            Self::Located => "What is cited",
            Self::Searched => "Searched again",
            Self::Unsearched => "Not searched again",
            Self::False => "Not found as cited",
            Self::Skipped => "Source not at hand",
            Self::Unchecked => "Unchecked",
        }
    }
}

/// One citation, as the templates see it.
#[derive(Serialize)]
pub struct Panel {
    /// The value of `data-proof`.
    pub verdict: &'static str,
    pub sign: Sign,
    /// The sign in words.
    pub label: &'static str,
    /// Where the quote really is, or else what is cited. Empty if it names no file.
    pub place: String,
    pub is_prose: bool,
    pub is_capture: bool,
    /// The frozen lines before the first cited one.
    pub lead_html: String,
    /// The rest. Empty unless the citation was found, and names text.
    pub lines_html: String,
    pub remarks: Vec<String>,
    pub revision: Option<String>,
    pub links: Vec<SourceLink>,
    /// What it cites, in a form that stays when the lines move.
    #[serde(skip)]
    gist: String,
}

/// Where a source can be read on the web.
#[derive(Serialize)]
pub struct SourceLink {
    pub url: String,
    host: String,
    /// The range that it leads to, if the citation has several.
    lines: Option<String>,
}

/// A place that a second reader names.
#[derive(Serialize)]
pub struct ShownPlace {
    place: String,
    /// Empty unless they are wanted and at hand. A seal does not grow for a verdict.
    lines_html: String,
    links: Vec<SourceLink>,
}

impl ShownPlace {
    pub fn of(tree: &SourceTree, place: &Place, with_lines: bool) -> Self {
        let focus = with_lines.then(|| Focus {
            place: place.clone(),
            quote: None,
        });
        let excerpts = Excerpt::of_each(tree, [focus].into_iter(), FRAMING).unwrap_or_default();
        Self {
            place: place.to_string(),
            lines_html: excerpts.iter().flat_map(lines_html).collect(),
            links: links_to(tree, place),
        }
    }
}

/// The evidence of each proof of each document. A file that several cite is read once.
pub fn gather(tree: &SourceTree, documents: &[(&Document, &[Proof])]) -> Outcome<Vec<Vec<Panel>>> {
    let all = || documents.iter().flat_map(|(_, proofs)| *proofs);
    let parts = Excerpt::of_each(tree, all().map(Proof::focus), FRAMING)?;
    let whole_files = all().map(|proof| whole_file(tree, proof));
    let starts = Excerpt::of_each(tree, whole_files, START_OF_FILE)?;

    let either = |(part, start): (Excerpt, Excerpt)| {
        if part.lines.is_empty() { start } else { part }
    };
    let mut excerpts = parts.into_iter().zip(starts).map(either);

    let mut gathered = Vec::new();
    for (document, proofs) in documents {
        let pairs = proofs.iter().zip(&mut excerpts);
        let evidence = pairs.map(|(proof, excerpt)| Panel::of(tree, document, proof, &excerpt));
        gathered.push(evidence.collect());
    }
    Ok(gathered)
}

/// The text of a file that is cited as a whole, if it can be read. A notebook's is its first cell.
fn whole_file<'a>(tree: &SourceTree, proof: &Proof) -> Option<Focus<'a>> {
    if proof.verdict != Verdict::Proved || proof.focus().is_some() {
        return None;
    }

    let mut place = proof.cited.as_ref()?.place.clone();
    if is_notebook(&place.path) {
        place.section = Some(Section::Cell(1));
    }
    tree.text(&place).ok()?;
    Some(Focus { place, quote: None })
}

/// The ID of each citation on its page. It is made from what is cited, and for all but a quote
/// from the passage too, so a link that outlives a revision leads to the same citation or to none.
pub fn citation_ids(proofs: &[Proof], panels: &[Panel], passages: &[PagePassage]) -> Vec<String> {
    let mut owners = HashMap::new();
    for PagePassage { passage, .. } in passages {
        for proof in passage.proofs(proofs) {
            owners.insert(proof.citation.span.start, passage.id.as_str());
        }
    }

    let mut repeats = Repeats::default();
    let mut ids = Vec::new();
    for (Proof { citation, .. }, panel) in proofs.iter().zip(panels) {
        let owner = owners.get(&citation.span.start).copied();
        let owner = owner.filter(|_| citation.quoted.is_none()).unwrap_or("");
        let id = Digest::of(format!("{owner} {}", panel.gist)).short();
        ids.push(repeats.told_apart(format!("Citation-{id}")));
    }
    ids
}

/// Whether a source's text is what its author saved, and no commit that anybody can fetch.
pub fn is_capture(source: &FrozenSource) -> bool {
    source.only_file().is_some() || source.is_unnamed_file()
}

impl Panel {
    fn of(tree: &SourceTree, document: &Document, proof: &Proof, excerpt: &Excerpt) -> Self {
        let source = proof.cited.as_ref().map(|to| &tree.sources()[to.source]);
        let is_capture = source.is_some_and(is_capture);
        let sign = Sign::of(proof, is_capture);
        let [lead_html, lines_html] = lines_html(excerpt);

        let mut evidence = Self {
            verdict: proof.verdict.name(),
            sign,
            label: sign.label(),
            place: String::new(),
            is_prose: false,
            is_capture,
            lead_html,
            lines_html,
            remarks: remarks(document, proof, excerpt),
            revision: source.map(|source| short_revision(&source.revision).to_owned()),
            links: Vec::new(),
            gist: gist(document, proof, excerpt),
        };
        if let Some(search) = proof.citation.search() {
            evidence.place = search.counts();
        }
        if let Some(hits) = &proof.hits {
            push_text(&mut evidence.lines_html, &hits.lines(usize::MAX).join("\n"));
        }
        let Some(cited) = &proof.cited else {
            return evidence;
        };

        let place = true_place(proof, cited);
        let extension = paths::extension(&place.path).unwrap_or_default();
        evidence.is_prose = is_capture || PROSE_EXTENSIONS.contains(&extension);
        evidence.links = links_to(tree, &place);
        evidence.place = place.to_string();
        evidence
    }
}

fn gist(document: &Document, proof: &Proof, excerpt: &Excerpt) -> String {
    let Some(Cited { place, .. }) = &proof.cited else {
        let written = document.text.content[proof.citation.span.clone()].split_whitespace();
        return Vec::from_iter(written).join(" ");
    };

    let cited = excerpt.lines.iter().filter(|line| !line.is_context);
    let text: Vec<&str> = match &proof.citation.quoted {
        Some(quoted) => quoted.split_whitespace().collect(),
        None if excerpt.lines.is_empty() || !place.is_partial() => return place.to_string(),
        None => cited.map(|line| line.text().trim()).collect(),
    };
    format!("{} {}", place.path, text.join(" "))
}

/// A link for each range, since a forge marks only one.
fn links_to(tree: &SourceTree, place: &Place) -> Vec<SourceLink> {
    let mut links = Vec::new();
    for range in merged(&place.lines) {
        let part = Place {
            lines: vec![range],
            ..place.clone()
        };
        let lines = Some(range.to_string());
        links.extend(link_to(tree, &part).map(|link| SourceLink { lines, ..link }));
    }

    // The ranges of a cell or a capture all lead to the same address.
    links.dedup_by(|later, earlier| later.url == earlier.url);
    match links.as_mut_slice() {
        [] => links.extend(link_to(tree, place)),
        [only] => only.lines = None,
        _ => {}
    }
    links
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
    is_web(&url).then_some(SourceLink {
        url,
        host,
        lines: None,
    })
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

fn remarks(document: &Document, proof: &Proof, excerpt: &Excerpt) -> Vec<String> {
    let is_quote = proof.citation.kind == CitationKind::Quote;
    let is_search = proof.citation.kind == CitationKind::Search;
    let remark = match proof.verdict {
        Verdict::Proved if is_search => {
            Some("The source gives this count. Whether it is the right search is for you to judge.")
        }
        Verdict::Skipped if is_search => {
            Some("The count is the author's. A search needs the whole source, which was not given.")
        }
        Verdict::Proved if !is_quote && excerpt.lines.is_empty() => {
            Some("This exists. It has no text to show here.")
        }
        Verdict::Proved if !is_quote && proof.focus().is_none() => {
            Some("The whole file is cited, and this is its start.")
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

/// The lines before the first cited one, and the rest.
fn lines_html(excerpt: &Excerpt) -> [String; 2] {
    let mut lead = String::new();
    let mut rest = String::new();
    for (skipped, line) in excerpt.with_gaps() {
        let is_lead = line.is_context && rest.is_empty();
        let html = if is_lead { &mut lead } else { &mut rest };
        push_gap(html, skipped, "line");
        push_line(html, line);
    }
    push_gap(&mut rest, excerpt.lines_left_out, "more cited line");
    [lead, rest]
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
