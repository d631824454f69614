//! The disk and Git. The view reads a knowledge base, and the store writes to it.

pub mod confined;
pub mod disk;
pub mod git;
pub mod json_file;
pub mod knowledge_base;
pub mod lock;
pub mod progress;
pub mod store;
pub mod view;
