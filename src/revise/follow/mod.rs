//! Follows citations from the sources that were reviewed into later revisions of them.
//!
//! A citation is carried only to identical text. When in doubt, it has changed.

mod cells;
mod course;
mod follower;
mod text;

pub use self::course::{Course, NumberedLine, State};
pub use self::follower::Follower;
