//! What an analyst uses between `start` and `publish`.

pub mod check;
pub mod draft;
mod ending;
pub mod pin;
pub mod pinned_copy;
pub mod template;
pub mod tie;
