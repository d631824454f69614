//! Many analyses shared among agents.

mod claims;
mod history;
mod method;
mod plans;
mod recovery;
pub mod steps;
mod sync;
