//! Which reviews have fallen behind their sources, and whether that touches what they rest on.

mod lag;
mod measure;
mod survey;

pub use self::lag::{FollowedCitation, Lag, Reason, SourceLag};
pub use self::survey::survey;
