//! YAML as a tree that remembers where each key stands and how each scalar was spelt.
//!
//! Serde's data model keeps neither, and both are needed: findings name lines, and `1.10` may be a
//! label.

pub mod edit;
pub mod fields;
mod node;
mod read;

pub use self::node::{Entry, Node};
pub use self::read::{MAX_BYTES, parse, parse_file};
