//! Proves the citations of documents against their source tree.

mod file_prover;
mod fold;
mod link_target;
mod nearest;
pub mod plain;
pub mod proof;
mod prover;
mod refusals;
mod rerun;
pub mod search;
mod secret;
mod target;
#[cfg(test)]
mod tests;

pub use self::prover::prove;
