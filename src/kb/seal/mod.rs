//! Sealing as the owner of a knowledge base asks for it: from now on, or for what is published.

mod published;
mod setting;

pub use self::published::{Options, seal_reviews};
pub use self::setting::enable;
