//! The text that the search reads. `assets/search.js` describes the same shapes.

use serde::Serialize;

use super::html::screened;
use super::landmarks::Landmark;

/// The paragraphs under one heading or record.
#[derive(Serialize)]
pub struct SearchedSection {
    id: String,
    title: String,
    paragraphs: Vec<String>,
}

/// Gathers the words of a page as it is written.
#[derive(Default)]
pub struct SearchedText {
    sections: Vec<SearchedSection>,
    paragraph: String,
}

impl SearchedText {
    /// Adds words to the current paragraph, which ends first if they lie under another landmark.
    pub fn push(&mut self, landmark: Option<&Landmark>, words: &str) {
        let id = landmark.map_or("", |landmark| &landmark.id);
        if self.sections.last().is_none_or(|last| last.id != id) {
            // The title is the system's name again, which a hit shows anyway.
            let titled = landmark.filter(|landmark| landmark.level != 1);
            self.open(id, titled.map_or("", |landmark| &landmark.text));
        }
        self.paragraph.push_str(words);
    }

    /// Keeps the next words apart from the last.
    pub fn push_space(&mut self) {
        self.paragraph.push(' ');
    }

    pub fn end_paragraph(&mut self) {
        let words: Vec<&str> = self.paragraph.split_whitespace().collect();
        if let Some(section) = self.sections.last_mut()
            && !words.is_empty()
        {
            section.paragraphs.push(screened(&words.join(" ")));
        }
        self.paragraph.clear();
    }

    /// Adds a section of one paragraph, for what a page shows besides its document.
    pub fn add(&mut self, id: &str, title: &str, words: &str) {
        self.open(id, title);
        self.paragraph.push_str(words);
        self.end_paragraph();
    }

    fn open(&mut self, id: &str, title: &str) {
        self.end_paragraph();
        self.sections.push(SearchedSection {
            id: id.to_owned(),
            title: screened(title),
            paragraphs: Vec::new(),
        });
    }
}

/// One page of a publication.
#[derive(Serialize)]
pub struct SearchedPage {
    kind: &'static str,
    url: String,
    sections: Vec<SearchedSection>,
}

impl SearchedPage {
    /// `kind` is how a hit names the page, and `url` leads to it from the top of the site.
    pub fn new(kind: &'static str, url: String, mut sections: SearchedText) -> Self {
        sections.end_paragraph();
        let sections = sections.sections;
        Self {
            kind,
            url,
            sections,
        }
    }
}

/// A review and its result, in that order.
#[derive(Serialize)]
pub struct SearchedPublication<'a> {
    pub system: &'a str,
    pub url: String,
    pub pages: [SearchedPage; 2],
}

impl SearchedPublication<'_> {
    /// The script that hands it to the search.
    pub fn script(&self) -> String {
        let json = serde_json::to_string(self).unwrap_or_default();
        format!("aasIndex({json});\n")
    }
}
