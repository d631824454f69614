//! Finds whatever a reader would take for evidence. `check/evidence` judges it.
//!
//! A quotation is a quote if it has a valid attribution, flawed if it cites the source in any other
//! way, and otherwise unchecked. So none is passed over.

mod anchors;
mod attribution;
mod find;
mod informal;
mod lines_in_words;
mod link_text;
mod links;
mod names;
mod quotations;
mod reference;

pub use self::attribution::is_attribution;
pub use self::find::find;
pub use self::link_text::LinkText;
pub use self::links::text_of_link;
pub use self::names::SourceNames;
pub use self::reference::{Citation, CitationKind, Flaw, Reference};
