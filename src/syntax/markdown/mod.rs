//! Markdown, read for the positions of its parts. Nothing here renders it.

pub mod alerts;
pub mod dialect;
pub mod inline;
mod outline;
mod stretches;

pub use self::outline::{
    CodeBlock, CodeSpan, Heading, Link, MAX_QUOTATION_DEPTH, Outline, Quotation,
    first_fenced_block, outline,
};
pub use self::stretches::events;
