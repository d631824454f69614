//! Links into repositories on a forge.

mod read;
mod write;

pub use self::read::{ForgePage, Permalink, leads_into};
pub use self::write::{to_commit, to_folder, to_place};
