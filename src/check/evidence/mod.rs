//! Proves the citations of documents against their source tree.

mod fold;
mod nearest;
pub mod proof;
mod prover;
pub mod search;
mod target;

pub use self::prover::{citation_context, prove};
