//! A citation as it is written.

use serde::Serialize;

use super::link_text::LinkText;
use crate::diagnostic::finding::Finding;
use crate::diagnostic::text::Span;
use crate::syntax::permalink::Permalink;
use crate::syntax::place::{LineRange, Place};
use crate::syntax::search::CitedSearch;

/// Something that a reader would take for evidence.
#[derive(Clone, Debug)]
pub struct Citation {
    pub kind: CitationKind,
    /// All of it: a quote's text and attribution, a code span with its backticks, or a link.
    pub span: Span,
    /// The part that names the source: a quote's attribution, and otherwise the same as `span`.
    pub reference_span: Span,
    pub reference: Reference,
    /// A quote's text, as it is to occur in the source. `None` for a quotation that is flawed or
    /// unchecked.
    pub quoted: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum CitationKind {
    Quote,
    Anchor,
    Link,
    Search,
}

impl CitationKind {
    /// As its JSON spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Quote => "quote",
            Self::Anchor => "anchor",
            Self::Link => "link",
            Self::Search => "search",
        }
    }
}

/// What a citation says of its source.
#[derive(Clone, PartialEq, Debug)]
pub enum Reference {
    /// A path, and what follows its `@`.
    Written {
        place: Place,
        revision: Option<String>,
    },
    /// A path with lines outside backticks, which counts only if the source has that file.
    InProse(Place),
    /// `:70-90`, which continues the last anchor of the paragraph that starts at this offset.
    Continued {
        lines: Vec<LineRange>,
        paragraph: usize,
    },
    Permalink {
        link: Box<Permalink>,
        text: Option<LinkText>,
    },
    /// A link that is no permalink.
    Url(String),
    /// What follows an `@` after a link, on an attribution line.
    Revision(String),
    /// A quotation that names no source.
    Unattributed,
    Flawed(Flaw),
    Search(Box<CitedSearch>),
    /// A search that cannot be read, and why.
    FlawedSearch(Vec<Finding>),
}

/// Why a quotation that claims to be evidence cannot be checked.
#[derive(Clone, PartialEq, Debug)]
pub enum Flaw {
    NoText,
    NoSource,
    TooDeep,
    /// It cites the source, but not by a valid attribution. This is the place that it seems to mean.
    Informal(Option<Place>),
}

impl Citation {
    /// A citation that quotes nothing.
    pub fn new(kind: CitationKind, span: Span, reference: Reference) -> Self {
        Self {
            kind,
            reference_span: span.clone(),
            span,
            reference,
            quoted: None,
        }
    }

    /// The search that it is, if that can be read.
    pub fn search(&self) -> Option<&CitedSearch> {
        match &self.reference {
            Reference::Search(search) => Some(search),
            _ => None,
        }
    }

    /// The content of a quote that is one fenced code block.
    pub fn fenced_content(&self) -> Option<&str> {
        let (opening, rest) = self.quoted.as_deref()?.split_once('\n')?;
        let (content, closing) = rest.rsplit_once('\n')?;

        let closing = closing.trim();
        let mark = closing
            .chars()
            .next()
            .filter(|mark| ['`', '~'].contains(mark))?;
        let length = opening
            .trim_start()
            .chars()
            .take_while(|c| *c == mark)
            .count();
        let closes = |line: &str| line.len() >= length && line.chars().all(|c| c == mark);

        let is_one_block = !content.lines().any(|line| closes(line.trim()));
        (length >= 3 && closes(closing) && is_one_block).then_some(content)
    }
}
