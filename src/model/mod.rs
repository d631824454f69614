//! Values and their rules. Nothing here touches a file, a repository or a terminal.

pub mod citation;
pub mod code;
pub mod digest;
pub mod document;
pub mod file;
pub mod finding;
pub mod gate;
pub mod identity;
pub mod layout;
pub mod lines;
pub mod markdown;
pub mod permalink;
pub mod plan;
pub mod redact;
pub mod run_id;
pub mod run_state;
pub mod text;
pub mod wording;
pub mod yaml;
