//! How the parser is set up, wherever a document or a part of one is read.

use std::collections::HashMap;

use pulldown_cmark::{BrokenLink, CowStr, Options};

/// The targets of reference links, by lower-case label.
pub type Definitions = HashMap<String, String>;

/// The dialect of the forges that show these documents.
pub fn options() -> Options {
    Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES
}

/// Resolves a reference whose definition lies outside the text that is being parsed.
pub fn defined_in<'a>(
    definitions: &Definitions,
) -> impl FnMut(BrokenLink<'a>) -> Option<(CowStr<'a>, CowStr<'a>)> {
    |link| {
        let url = definitions.get(&link.reference.to_lowercase())?;
        Some((url.clone().into(), "".into()))
    }
}
