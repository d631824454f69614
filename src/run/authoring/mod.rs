//! What an analyst uses between `start` and `publish`.

pub mod check;
pub mod draft;
pub mod pin;
pub mod template;
