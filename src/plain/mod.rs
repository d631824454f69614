//! Checks Markdown that belongs to no run: anybody's notes, and Commonplace's sets.

mod copies;
mod files;
mod pins;
mod report;
mod request;
pub mod set;

pub use self::files::belongs_to_run;
pub use self::report::{PlainReport, PlainSummary};
pub use self::request::PlainRequest;
