//! Follows citations from the sources that were reviewed into later revisions of them.
//!
//! A citation is carried only to identical text in the same scope. When in doubt, it has changed.

mod cells;
mod course;
mod diff;
mod follower;
mod setting;
mod text;

pub use self::course::{Course, State};
pub use self::diff::DiffLine;
pub use self::follower::{FollowedDocument, Follower};
