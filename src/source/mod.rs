//! Frozen sources: how one is fixed, where this machine keeps it, and how it is read.

pub mod bind;
pub mod bindings;
pub mod cache;
pub mod capture;
pub mod capture_request;
pub mod changes;
mod citation_names;
pub mod declared;
pub mod excerpt;
pub mod extract;
pub mod file;
pub mod frozen;
pub mod git_request;
pub mod line_map;
pub mod lines;
pub mod name;
pub mod not_text;
pub mod notebook;
pub mod open;
mod path_index;
pub mod request;
pub mod resolved;
pub mod scope;
mod screen;
pub mod tree;
pub mod vacancy;
