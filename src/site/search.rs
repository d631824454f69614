//! The text that the search reads. `assets/search.js` describes the same shapes.

use serde::Serialize;

use super::html::screened;
use super::landmarks::Landmark;
use super::passages::PagePassage;

/// A passage, a quote or a heading, with whatever follows it up to the next.
#[derive(Serialize)]
struct SearchedPiece {
    /// The element that a hit leads to.
    id: String,
    /// The heading or the record that it stands under.
    title: String,
    text: String,
}

/// Gathers the words of a page as it is written.
#[derive(Default)]
pub struct SearchedText(Vec<SearchedPiece>);

impl SearchedText {
    /// The next words belong to the element `id`.
    pub fn open(&mut self, id: &str, title: &str) {
        self.0.push(SearchedPiece {
            id: id.to_owned(),
            title: title.to_owned(),
            text: String::new(),
        });
    }

    /// Adds words that stand under `landmark`.
    pub fn push(&mut self, landmark: Option<&Landmark>, words: &str) {
        if self.0.is_empty() {
            self.open("Main", "");
        }
        let Some(piece) = self.0.last_mut() else {
            return;
        };

        // The page's title is the system's name again, which a hit shows anyway.
        if let Some(landmark) = landmark.filter(|landmark| landmark.level != 1)
            && piece.text.trim_start().is_empty()
        {
            piece.title.clone_from(&landmark.text);
        }
        piece.text.push_str(words);
    }

    /// Adds a passage of the front matter, if the document has it.
    pub fn add(&mut self, shown: Option<&PagePassage>) {
        if let Some(PagePassage { passage, .. }) = shown {
            self.open(&passage.id, "");
            self.push(None, &passage.block.text);
        }
    }

    /// Keeps the next words apart from the last.
    pub fn push_space(&mut self) {
        self.push(None, " ");
    }
}

/// One page of a publication.
#[derive(Serialize)]
pub struct SearchedPage {
    kind: &'static str,
    url: String,
    pieces: Vec<SearchedPiece>,
}

impl SearchedPage {
    /// `kind` is how a hit names the page, and `url` leads to it from the top of the site.
    pub fn new(kind: &'static str, url: String, SearchedText(mut pieces): SearchedText) -> Self {
        for piece in &mut pieces {
            let words: Vec<&str> = piece.text.split_whitespace().collect();
            piece.text = screened(&words.join(" "));
            piece.title = screened(&piece.title);
        }
        pieces.retain(|piece| !piece.text.is_empty());
        Self { kind, url, pieces }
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
