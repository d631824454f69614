//! Findings, their codes, their places in a file, and their wording.

pub mod code;
pub mod credentials;
pub mod encoding;
pub mod finding;
pub mod redact;
pub mod secrets;
pub mod severity;
pub mod text;
pub mod wording;
