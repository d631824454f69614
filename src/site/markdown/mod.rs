//! A document's body as HTML, with its citations and records made live.
//!
//! Nothing here recognises a citation. Proofs and records come with their spans, and are laid over
//! the Markdown's events.

mod blocks;
mod citations;
mod formulas;
mod inline;
mod marks;
mod tags;

pub use self::blocks::{Rendered, render};
pub use self::inline::Annotated;
pub use self::marks::RecordLinks;
