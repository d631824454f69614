//! The HTML of the parts of Markdown that have nothing to do with evidence.

use std::collections::{HashMap, HashSet};

use pulldown_cmark::{Alignment, BlockQuoteKind, Tag, TagEnd};

/// A table with more columns scrolls sideways, so that each keeps a readable width.
const MOST_COLUMNS_THAT_FIT: usize = 4;

/// Opens and closes elements, and keeps count of what needs counting.
#[derive(Default)]
pub struct Tags {
    tables: usize,
    alignments: Vec<Alignment>,
    column: usize,
    in_table_head: bool,
    /// The number of each footnote, by its label in lower case.
    footnotes: HashMap<String, usize>,
    defined_footnotes: HashSet<usize>,
}

impl Tags {
    /// Headings, links and images are the writer's. `attributes` are those of a passage, or none.
    pub fn open(&mut self, tag: &Tag<'_>, attributes: &str, html: &mut String) {
        let opening = match tag {
            Tag::Paragraph => "<p>",
            Tag::BlockQuote(None) => "<blockquote>",
            Tag::BlockQuote(Some(kind)) => &format!(
                r#"<blockquote><p class="alert-title">{}</p>"#,
                alert_title(*kind)
            ),
            Tag::CodeBlock(_) | Tag::HtmlBlock => "<pre><code>",
            Tag::List(None) => "<ul>",
            Tag::List(Some(start)) => &format!(r#"<ol start="{start}">"#),
            Tag::Item => "<li>",
            Tag::FootnoteDefinition(label) => &self.open_footnote(label),
            Tag::Table(alignments) => &self.open_table(alignments),
            Tag::TableHead => {
                self.in_table_head = true;
                "<thead><tr>"
            }
            Tag::TableRow => "<tr>",
            Tag::TableCell => &self.open_cell(),
            Tag::Emphasis => "<em>",
            Tag::Strong => "<strong>",
            Tag::Strikethrough => "<del>",
            _ => "",
        };
        match opening.split_once('>') {
            Some((first, rest)) => html.extend([first, attributes, ">", rest]),
            None => html.push_str(opening),
        }
    }

    pub fn close(&mut self, tag: TagEnd, html: &mut String) {
        let closing = match tag {
            TagEnd::Paragraph => "</p>\n",
            TagEnd::BlockQuote(_) => "</blockquote>\n",
            TagEnd::CodeBlock | TagEnd::HtmlBlock => "</code></pre>\n",
            TagEnd::List(false) => "</ul>\n",
            TagEnd::List(true) => "</ol>\n",
            TagEnd::Item => "</li>\n",
            TagEnd::FootnoteDefinition => "</div>\n",
            TagEnd::Table => "</tbody></table></section>\n",
            TagEnd::TableHead => {
                self.in_table_head = false;
                self.column = 0;
                "</tr></thead><tbody>\n"
            }
            TagEnd::TableRow => {
                self.column = 0;
                "</tr>\n"
            }
            TagEnd::TableCell if self.in_table_head => "</th>",
            TagEnd::TableCell => "</td>",
            TagEnd::Emphasis => "</em>",
            TagEnd::Strong => "</strong>",
            TagEnd::Strikethrough => "</del>",
            _ => "",
        };
        html.push_str(closing);
    }

    pub fn is_in_table(&self) -> bool {
        self.column > 0
    }

    /// The number of the footnote with this label.
    pub fn footnote(&mut self, label: &str) -> usize {
        let next = self.footnotes.len() + 1;
        *self.footnotes.entry(label.to_lowercase()).or_insert(next)
    }

    fn open_footnote(&mut self, label: &str) -> String {
        let number = self.footnote(label);
        if self.defined_footnotes.insert(number) {
            format!(r#"<div class="footnote"><sup id="Note-{number}">{number}</sup> "#)
        } else {
            format!(r#"<div class="footnote"><sup>{number}</sup> "#)
        }
    }

    /// The frame round a table scrolls, so the keyboard has to reach it.
    fn open_table(&mut self, alignments: &[Alignment]) -> String {
        self.tables += 1;
        self.alignments = alignments.to_vec();

        let class = if alignments.len() > MOST_COLUMNS_THAT_FIT {
            "table wide"
        } else {
            "table"
        };
        let number = self.tables;
        format!(r#"<section class="{class}" aria-label="Table {number}" tabindex="0"><table>"#)
    }

    fn open_cell(&mut self) -> String {
        let class = match self.alignments.get(self.column) {
            Some(Alignment::Center) => r#" class="center""#,
            Some(Alignment::Right) => r#" class="right""#,
            _ => "",
        };
        self.column += 1;

        if self.in_table_head {
            format!(r#"<th scope="col"{class}>"#)
        } else {
            format!("<td{class}>")
        }
    }
}

fn alert_title(kind: BlockQuoteKind) -> &'static str {
    match kind {
        BlockQuoteKind::Note => "Note",
        BlockQuoteKind::Tip => "Tip",
        BlockQuoteKind::Important => "Important",
        BlockQuoteKind::Warning => "Warning",
        BlockQuoteKind::Caution => "Caution",
    }
}
