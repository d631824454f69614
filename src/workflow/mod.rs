//! The state machine of a run, and what is built on it.

pub mod arguments;
pub mod attest;
pub mod authoring;
pub mod batch;
pub mod bind;
pub mod example;
pub mod fail;
pub mod freeze;
pub mod handoff;
pub mod init;
pub mod inspect;
pub mod outdated;
pub mod preview;
pub mod publish;
pub mod restore;
pub mod start;
pub mod status;
pub mod step;
pub mod verify;
pub mod workspace;

/// The time for a record, to the second.
fn now() -> jiff::Timestamp {
    let now = jiff::Timestamp::now();
    jiff::Timestamp::from_second(now.as_second()).unwrap_or(now)
}

/// Whether `name` can name a batch, a unit or a workspace, and so a file and a branch.
fn is_name(name: &str) -> bool {
    let plain = name.len() <= 81
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
    plain && name.starts_with(|c: char| c.is_ascii_alphanumeric())
}

const NAME_RULE: &str =
    "use up to 81 letters, digits, `.`, `_` and `-`, and start with a letter or a digit";
