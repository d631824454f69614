//! Verifies a whole knowledge base: its history, its published reviews, then its local runs.

pub mod attest;
mod audits;
mod history;
pub mod local_run;
mod one_run;
pub mod published;
pub mod sealing;
mod sets;
mod shard;
pub mod shared;
mod sources;
mod superseded;
mod unfinished;
mod verification;
mod whole_base;

pub use self::shard::Shard;
pub use self::shared::Shared;
pub use self::verification::{Subject, Summary, Verification};
pub use self::whole_base::VerifyOptions;
