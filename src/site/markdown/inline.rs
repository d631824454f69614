//! Running text: words, code spans and links, with the marks that fall on them.

use std::collections::VecDeque;

use super::citations::CitationWriter;
use super::marks::{self, Mark, MarkKind, RecordLinks};
use crate::check::evidence::proof::Proof;
use crate::diagnostic::text::Span;
use crate::model::layout::DocumentKind;
use crate::site::evidence::Panel;
use crate::site::html::{escaped, push_text};
use crate::site::landmarks::Landmarks;
use crate::site::passages::PagePassage;
use crate::site::search::SearchedText;
use crate::site::templates::Templates;
use crate::syntax::document::Document;

/// A document, with all that is known of its parts.
pub struct Annotated<'a> {
    pub document: &'a Document,
    pub kind: DocumentKind,
    pub landmarks: Landmarks,
    pub proofs: &'a [Proof],
    /// One for each proof.
    pub evidence: Vec<Panel>,
    pub citation_ids: Vec<String>,
    pub passages: Vec<PagePassage>,
    /// The result's records, as this page leads to them.
    pub records: RecordLinks,
}

/// What a link was written as.
pub enum LinkElement {
    Anchor,
    /// The button of the citation at this position.
    Button(usize),
    /// Its text alone, because it leads nowhere that the site may send a reader.
    Span,
    /// Nothing of its own, because it lies inside another.
    Nested,
}

/// The HTML so far, and the marks that are still to come.
pub struct InlineWriter<'a> {
    annotated: &'a Annotated<'a>,
    marks: VecDeque<Mark<'a>>,
    pub html: String,
    pub citations: CitationWriter<'a>,
    pub sections: SearchedText,
    /// The source before this offset has been written in another form, such as a quote's figure.
    pub replaced_until: usize,
    /// Inside a link or a block of code, where nothing else may be live.
    pub is_inert: bool,
}

impl<'a> InlineWriter<'a> {
    pub fn new(annotated: &'a Annotated<'a>, templates: &'a Templates) -> Self {
        Self {
            annotated,
            marks: marks::marks(annotated.document, annotated.kind, annotated.proofs),
            html: String::new(),
            citations: CitationWriter::new(&annotated.evidence, &annotated.citation_ids, templates),
            sections: SearchedText::default(),
            replaced_until: 0,
            is_inert: false,
        }
    }

    fn source(&self, span: Span) -> &'a str {
        &self.annotated.document.text.content[span]
    }

    /// Whether nothing of `span` is left to write.
    pub fn is_replaced(&self, span: &Span) -> bool {
        if span.start >= self.replaced_until {
            return false;
        }
        let rest = self.source(self.replaced_until.min(span.end)..span.end);
        rest.chars().all(|c| c.is_whitespace() || c == '>')
    }

    /// Writes `words`, which Markdown made of the source at `span`.
    pub fn text(&mut self, words: &str, span: Span) {
        // Where the two differ, as with an entity, there is no telling where a mark would fall.
        if self.is_inert || words != self.source(span.clone()) {
            return self.plain(words, span.start);
        }

        let mut done = span.start.max(self.replaced_until);
        loop {
            self.settle(done, None);
            let Some(mark) = self.marks.pop_front_if(|mark| mark.span.start < span.end) else {
                break;
            };

            self.plain(self.source(done..mark.span.start), done);
            self.write_mark(&mark, &with_code_spans(self.source(mark.span.clone())));
            done = mark.span.end;
            self.replaced_until = done;
        }
        self.plain(self.source(done.min(span.end)..span.end), done);
    }

    fn plain(&mut self, words: &str, offset: usize) {
        push_text(&mut self.html, words);
        self.index(words, offset);
    }

    /// Lets the search find `words`, which stand at `offset`.
    pub fn index(&mut self, words: &str, offset: usize) {
        let landmark = self.annotated.landmarks.around(offset);
        self.sections.push(landmark, words);
    }

    /// Writes a code span, whose `span` includes its backticks.
    pub fn code(&mut self, words: &str, span: Span) {
        if !self.is_inert {
            self.settle(span.start, None);
            if let Some(mark) = self
                .marks
                .pop_front_if(|mark| mark.span.start == span.start)
            {
                let mark = Mark { span, ..mark };
                return self.write_mark(&mark, &format!("<code>{}</code>", escaped(words)));
            }
        }

        let inside = match self.source(span.clone()).find(words) {
            Some(at) => span.start + at..span.start + at + words.len(),
            None => span,
        };
        self.html.push_str("<code>");
        self.text(words, inside);
        self.html.push_str("</code>");
    }

    fn write_mark(&mut self, mark: &Mark<'_>, content_html: &str) {
        let words = self.source(mark.span.clone());
        self.index(words.trim_matches('`'), mark.span.start);

        let written = match mark.kind {
            MarkKind::Citation(index) => {
                let opening = self.citations.open_button(index);
                format!("{opening}{content_html}</button>")
            }
            MarkKind::Declaration(id) => {
                format!(r##"<a class="record declared" id="{id}" href="#{id}">{content_html}</a>"##)
            }
            MarkKind::Mention(id) => match self.annotated.records.opening_tag(id) {
                Some(opening) => format!("{opening}{content_html}</a>"),
                None => format!(r#"<span class="record">{content_html}</span>"#),
            },
            MarkKind::Url => format!(r#"<a href="{}">{content_html}</a>"#, escaped(words)),
        };
        self.html.push_str(&written);
    }

    /// Opens the link at `span`. `href` is where it may lead, and `written` what the document says.
    pub fn open_link(&mut self, span: &Span, href: Option<&str>, written: &str) -> LinkElement {
        if self.is_inert {
            return LinkElement::Nested;
        }
        self.settle(span.start, None);
        self.is_inert = true;

        if let Some(index) = self.take_citation_of_lines(span) {
            let opening = self.citations.open_button(index);
            self.html.push_str(&opening);
            return LinkElement::Button(index);
        }

        match href {
            Some(href) => {
                let opening = format!(r#"<a href="{}">"#, escaped(href));
                self.html.push_str(&opening);
                LinkElement::Anchor
            }
            None => {
                let target = escaped(written);
                let opening = format!(r#"<span title="Not a link on this site: {target}">"#);
                self.html.push_str(&opening);
                LinkElement::Span
            }
        }
    }

    /// A link to lines opens them. Any other citation stays a link, and gets a sign after it.
    fn take_citation_of_lines(&mut self, span: &Span) -> Option<usize> {
        let mark = self.marks.front()?;
        let MarkKind::Citation(index) = mark.kind else {
            return None;
        };

        let cited = self.annotated.proofs[index].cited.as_ref()?;
        if mark.span.start != span.start || !cited.place.is_partial() {
            return None;
        }
        self.marks.pop_front();
        Some(index)
    }

    pub fn close_link(&mut self, element: &LinkElement, span: &Span) {
        let (closing, citation) = match *element {
            LinkElement::Anchor => ("</a>", None),
            LinkElement::Button(index) => ("</button>", Some(index)),
            LinkElement::Span => ("</span>", None),
            LinkElement::Nested => return,
        };

        self.html.push_str(closing);
        self.is_inert = false;
        self.settle(span.end, citation);
    }

    /// Deals with the marks before `offset` that found no text to fall on, so that no citation and
    /// no declaration goes missing. `written` is a citation that has just been written round them.
    pub fn settle(&mut self, offset: usize, written: Option<usize>) {
        while let Some(mark) = self.marks.pop_front_if(|mark| mark.span.start < offset) {
            let target = |id: &str| format!(r#"<span id="{id}"></span>"#);
            let is_repeat =
                |index: usize| written.is_some_and(|outer| self.citations.are_alike(outer, index));

            let html = match mark.kind {
                MarkKind::Citation(index) if is_repeat(index) => {
                    target(&self.annotated.citation_ids[index])
                }
                MarkKind::Citation(index) => self.citations.sign(index),
                MarkKind::Declaration(id) => target(id),
                MarkKind::Mention(_) | MarkKind::Url => continue,
            };
            self.html.push_str(&html);
        }
    }
}

/// The HTML of a mark that starts in prose, and may run on as in "line 70 of `agent.py`".
fn with_code_spans(markdown: &str) -> String {
    let mut html = String::new();
    for (index, piece) in markdown.split('`').enumerate() {
        if index % 2 == 0 {
            push_text(&mut html, &piece.replace("\\_", "_"));
        } else {
            html.push_str(&format!("<code>{}</code>", escaped(piece)));
        }
    }
    html
}
