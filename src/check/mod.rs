//! Documents in, findings out. Checks read through a view, and never write.

pub mod chain;
pub mod content;
pub mod evidence;
pub mod gates;
pub mod identity;
pub mod incumbent;
pub mod links;
pub mod placeholders;
pub mod publication;
pub mod settings;
pub mod standing;
pub mod state;
pub mod types;
