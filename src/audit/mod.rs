//! What second readers have said of each passage, and which of it stands. `judging/` asks them.
//!
//! ```text
//! Sitting  --Grounds::settle-->  Audit  --Standing::of-->  a state for each passage
//! all that a reader has said     what still stands,        which needs no source
//! so far, in the local state     as it is published
//! ```

pub mod file;
pub mod grounds;
pub mod published;
pub mod sitting;
pub mod standing;
pub mod verdict;
