//! Frozen sources: how one is fixed, where this machine keeps it, and how it is read.

pub mod bind;
pub mod bindings;
pub mod cache;
pub mod capture;
pub mod file;
pub mod frozen;
pub mod lines;
pub mod not_text;
pub mod notebook;
pub mod open;
mod path_index;
pub mod request;
pub mod tree;
