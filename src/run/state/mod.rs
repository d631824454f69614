//! `run-state.md`, which is read and written here and nowhere else.

mod read;
mod write;

pub use self::read::Run;
