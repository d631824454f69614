//! The knowledge base that `aas demo` builds.

pub mod example;
pub mod example_systems;
pub mod reader;
