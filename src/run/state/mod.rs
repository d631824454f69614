//! `run-state.md`, which is read and written here and nowhere else.

mod lines;
mod read;
mod run;
mod write;

pub use self::run::Run;
