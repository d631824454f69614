//! Reads text: documents, Markdown, YAML, citations, and the addresses of sources. Nothing here does any I/O.

pub mod citation;
pub mod conflict;
pub mod document;
pub mod identity;
pub mod labelled;
pub mod lookalike;
pub mod markdown;
pub mod paths;
pub mod permalink;
pub mod place;
pub mod rendering;
pub mod revision;
pub mod search;
pub mod words;
pub mod yaml;
