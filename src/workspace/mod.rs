//! One linked worktree for each agent, and the registry that describes them.
//!
//! This layer runs no hook, provisions nothing outside Git, merges nothing and deletes no file of
//! the registry. A run meets it through `run::leases::Leases` alone.

pub mod add;
mod checkpoint;
pub mod close;
pub mod composite;
pub mod decision;
pub mod description;
pub mod destination;
mod earlier;
mod elsewhere;
pub mod hook;
mod keep;
pub mod lease;
mod leasing;
mod list;
mod members;
mod reconcile;
pub mod registry;
mod runtime_layout;
mod survey;
mod worktree;
