//! The stretches of running text that become something else.

use std::collections::{HashMap, VecDeque};

use crate::check::evidence::proof::Proof;
use crate::check::types::records::Records;
use crate::diagnostic::text::Span;
use crate::diagnostic::wording::clipped;
use crate::model::layout::DocumentKind;
use crate::site::address::is_web;
use crate::site::html::escaped;
use crate::site::landmarks::{Landmark, Landmarks};
use crate::syntax::citation::CitationKind;
use crate::syntax::document::Document;

/// How much of a record shows when the pointer rests on its ID.
const GIST_CHARACTERS: usize = 160;

/// What a stretch of text is.
#[derive(Clone, Copy, Debug)]
pub enum MarkKind<'a> {
    /// By its position among the proofs.
    Citation(usize),
    Declaration(&'a str),
    Mention(&'a str),
    /// A URL that is spelt out.
    Url,
}

#[derive(Clone, Debug)]
pub struct Mark<'a> {
    pub span: Span,
    pub kind: MarkKind<'a>,
}

/// The marks of a document in order. Of two that start together, a citation comes first.
pub fn marks<'a>(
    document: &'a Document,
    kind: DocumentKind,
    proofs: &[Proof],
) -> VecDeque<Mark<'a>> {
    let mut marks = Vec::new();
    for (index, proof) in proofs.iter().enumerate() {
        if matches!(
            proof.citation.kind,
            CitationKind::Anchor | CitationKind::Link
        ) {
            let span = proof.citation.span.clone();
            let kind = MarkKind::Citation(index);
            marks.push(Mark { span, kind });
        }
    }

    let records = Records::of(document, kind);
    for mention in &records.mentions {
        let span = mention.span.clone();
        let declares =
            kind == DocumentKind::Result && records.declared_at(mention.id) == Some(&span);
        let kind = if declares {
            MarkKind::Declaration(mention.id)
        } else {
            MarkKind::Mention(mention.id)
        };
        marks.push(Mark { span, kind });
    }

    let content = &document.text.content;
    for span in document.outline.urls.iter() {
        if is_web(&content[span.clone()]) {
            let kind = MarkKind::Url;
            marks.push(Mark { span, kind });
        }
    }

    marks.sort_by_key(|mark| mark.span.start);
    marks.into()
}

/// The records that a result declares, for linking to them.
pub struct RecordLinks {
    /// The URL of the result's page, which is empty on that page.
    page: String,
    /// The start of what is said of each.
    gists: HashMap<String, String>,
}

impl RecordLinks {
    pub fn of(result: &Document, landmarks: &Landmarks, page: &str) -> Self {
        let mut gists = HashMap::new();
        for Landmark { id, span, .. } in &landmarks.records {
            let passage = &result.text.content[span.clone()];
            gists.insert(id.clone(), escaped(&opening_words(passage, id)));
        }

        let page = page.to_owned();
        Self { page, gists }
    }

    /// The URL of a record's declaration.
    pub fn url(&self, id: &str) -> Option<String> {
        let page = &self.page;
        self.gists.contains_key(id).then(|| format!("{page}#{id}"))
    }

    /// The tag that opens a link to a record.
    pub(super) fn opening_tag(&self, id: &str) -> Option<String> {
        let (url, gist) = self.url(id).zip(self.gists.get(id))?;
        Some(format!(r#"<a class="record" href="{url}" title="{gist}">"#))
    }
}

/// The words after `id` in the first paragraph of `passage`, less Markdown's marks.
fn opening_words(passage: &str, id: &str) -> String {
    let (_, after) = passage.split_once(id).unwrap_or_default();
    let lines = after.lines().map(str::trim);
    let paragraph = lines.take_while(|line| !line.is_empty() && !line.starts_with('>'));

    let text = paragraph.collect::<Vec<_>>().join(" ");
    let text = text.replace(['`', '*'], "").replace(" | ", " · ");
    let text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
    clipped(text.trim_end_matches([' ', '|']), GIST_CHARACTERS).into_owned()
}
