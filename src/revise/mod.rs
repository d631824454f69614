//! Opens a run whose documents are carried over from a publication.
//!
//! The documents are written first and the run state last, so a kill leaves either a whole run or
//! none. Nothing public changes until that run is published like any other.

mod carry;
mod documents;
pub mod follow;
mod input;
mod marks;
mod opening;
pub mod outdated;
mod refreeze;
mod relocate;
mod report;
mod sources;
mod verdicts;

pub use self::opening::{Revision, prepare, revise};
pub use self::sources::{SourceChoice, WantedRevision};
