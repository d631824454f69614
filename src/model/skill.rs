//! The method that agents follow.

/// The skill as this version installs it.
pub const SKILL: &str = include_str!("../../skills/analyse-agentic-system/SKILL.md");
