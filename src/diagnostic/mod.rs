//! Findings, their codes, their places in a file, and their wording.

pub mod code;
pub mod finding;
pub mod redact;
pub mod severity;
pub mod text;
pub mod wording;
