//! Seals: the part of its sources that a publication cites, kept beside it. See `docs/seals.md`.

pub mod contents;
pub mod manifest;
pub mod read;
pub mod sealer;
pub mod unpack;
