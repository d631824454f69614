//! What is published, read from the public files alone: no run state and no source is needed.

pub mod admission;
pub mod attachments;
pub mod baseline;
pub mod catalogue;
mod generated;
pub mod history;
pub mod ignored;
pub mod images;
mod ledger;
mod sources;
mod value;
pub mod withdrawal;

pub use self::generated::{generated, is_generated, is_pinned, owner_of, pinned_result, run_of};
pub use self::ledger::{Ledger, Lineage};
pub use self::value::Publication;
