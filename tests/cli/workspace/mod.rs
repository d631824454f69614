//! One worktree for each agent.

mod closing;
mod elsewhere;
mod life;
mod manual;
mod registry;
pub mod steps;
