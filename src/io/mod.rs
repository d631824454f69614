//! The disk and Git. The view reads a knowledge base, and only the store writes to it.

pub mod base;
pub mod bindings;
pub mod capture;
pub mod disk;
pub mod git;
pub mod lock;
pub mod progress;
pub mod records;
pub mod source;
pub mod store;
pub mod view;
