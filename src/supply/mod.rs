//! Finds the sources of a publication, which names them but does not say where they are.

pub mod analysis;
mod given;
mod options;
mod search;
mod single;
mod supplied;
mod upstream;

pub use self::options::{Reach, Required, SourceSupply, how_to_supply};
pub use self::supplied::Supplied;
