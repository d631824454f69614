//! What a reader can learn from the public files alone, with no run state and no source.

pub mod changes;
pub mod difference;
pub mod earlier_reviews;
pub mod prose;
pub mod selection;
pub mod sources;
pub mod spreadsheet;
pub mod statistics;
mod wording;
