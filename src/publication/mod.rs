//! What is published, read from the public files alone: no run state and no source is needed.

pub mod baseline;
pub mod catalogue;
pub mod ignored;
pub mod records;
mod review;
pub mod withdrawal;

pub use self::review::{
    Review, ReviewsByRun, generated, is_generated, is_pinned, not_generated, pinned_result, run_of,
};
