//! The values that a knowledge base is made of: run IDs, digests, files, the layout and plans.

pub mod clock;
pub mod declared_source;
pub mod digest;
pub mod file;
pub mod keys;
pub mod layout;
pub mod name;
pub mod path;
pub mod plan;
pub mod run_id;
pub mod run_state;
pub mod skill;
