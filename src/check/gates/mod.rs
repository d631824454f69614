//! A knowledge base's own conditions for publishing.

pub mod evaluation;
pub mod language;
mod read;
