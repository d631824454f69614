//! What extraction gives, or why it gives nothing.

use serde::{Deserialize, Serialize};

use crate::model::digest::Digest;

/// The libraries with their versions, and after the `+` the version of our own rules. Whatever
/// could change a text must change these, or an honest publication would seem to have been edited.
pub const PDF_EXTRACTOR: &str = "pdfboss 2.16.1+4";
pub const HTML_EXTRACTOR: &str = "scraper 0.29.0+3";

pub fn is_current(extractor: &str) -> bool {
    [PDF_EXTRACTOR, HTML_EXTRACTOR].contains(&extractor)
}

/// The text of a PDF or a web page.
#[derive(Serialize, Deserialize, Debug)]
pub struct Extracted {
    /// A form feed stands before each page of a PDF but the first.
    pub text: String,
    /// The digest of the bytes that were read.
    pub original: Digest,
    pub extractor: String,
    /// What could not be read, each as a clause.
    pub losses: Vec<String>,
}

/// Why a file has no text, as the rest of a sentence that starts with its name.
#[derive(Serialize, Deserialize, Debug, PartialEq)]
pub struct Unreadable(pub String);

impl Unreadable {
    pub fn because(reason: impl Into<String>) -> Self {
        Self(reason.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_pinned(library: &str, version: &str) -> bool {
        let mut lines = include_str!("../../../Cargo.toml").lines();
        let line = lines.find(|line| line.starts_with(&format!("{library} = ")));
        line.is_some_and(|line| line.contains(&format!("\"={version}\"")))
    }

    /// Whoever changes one of these raises the number after the `+`.
    #[test]
    fn the_other_libraries_that_shape_a_text_are_pinned() {
        assert!(is_pinned("cssparser", "0.38.0"));
        assert!(is_pinned("encoding_rs", "0.8.44"));
        assert!(is_pinned("html5ever", "0.40.1"));
        assert!(is_pinned("selectors", "0.41.0"));
        assert!(is_pinned("unicode-bidi", "0.3.18"));
        assert!(is_pinned("unicode-normalization", "0.1.26"));
    }

    #[test]
    fn the_versions_are_those_of_the_libraries() {
        for (extractor, library) in [
            (PDF_EXTRACTOR, "pdfboss-core"),
            (PDF_EXTRACTOR, "pdfboss-encoding"),
            (PDF_EXTRACTOR, "pdfboss-output"),
            (PDF_EXTRACTOR, "pdfboss-text"),
            (HTML_EXTRACTOR, "scraper"),
        ] {
            let version = extractor.split([' ', '+']).nth(1).unwrap();
            assert!(is_pinned(library, version), "{library}");
        }
    }
}
