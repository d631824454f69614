//! The names that users give to batches, units and workspaces.

/// Whether `name` can name a batch, a unit or a workspace, and so a file and a branch.
pub fn is_name(name: &str) -> bool {
    let plain = name.len() <= 81
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
    plain && name.starts_with(|c: char| c.is_ascii_alphanumeric())
}

/// The rule of [`is_name`], as a repair.
pub const NAME_RULE: &str =
    "use up to 81 letters, digits, `.`, `_` and `-`, and start with a letter or a digit";
