//! Documents in, findings and proofs out. Checks read through a view, and never write.

pub mod agreement;
pub mod chain;
pub mod content;
pub mod evidence;
pub mod flags;
pub mod frozen_sources;
pub mod gates;
pub mod intact;
pub mod links;
pub mod passage;
pub mod placeholders;
mod rendered;
mod revision_marks;
pub mod seal;
pub mod settings;
pub mod ties;
pub mod types;
