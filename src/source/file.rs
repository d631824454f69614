//! One file of a source, which can be read more than once.

use std::borrow::Cow;

use super::capture::{CHUNK, Capture};
use super::screen::Screen;
use crate::diagnostic::finding::Outcome;

/// The bytes of a file. A capture may be larger than memory, so callers read in chunks.
pub enum SourceFile<'a> {
    InMemory(Vec<u8>),
    Streamed(&'a Capture),
    /// Another file, with a mark in place of each secret.
    Screened(&'a SourceFile<'a>),
}

impl SourceFile<'_> {
    /// Passes on the whole file, chunk by chunk.
    pub fn read(&self, each: &mut dyn FnMut(&[u8])) -> Outcome<()> {
        match self {
            Self::InMemory(bytes) => bytes.chunks(CHUNK).for_each(each),
            Self::Streamed(capture) => capture.read(each)?,
            Self::Screened(file) => {
                let mut screen = Screen::default();
                file.read(&mut |chunk| each(&screen.push(chunk)))?;
                each(&screen.finish());
            }
        }
        Ok(())
    }

    /// The same lines and pages, as they may be shown.
    pub fn screened(&self) -> SourceFile<'_> {
        SourceFile::Screened(self)
    }

    /// The whole file at once.
    pub fn to_bytes(&self) -> Outcome<Cow<'_, [u8]>> {
        if let Self::InMemory(bytes) = self {
            return Ok(bytes.into());
        }

        let mut bytes = Vec::new();
        self.read(&mut |chunk| bytes.extend_from_slice(chunk))?;
        Ok(bytes.into())
    }

    pub fn size(&self) -> u64 {
        match self {
            Self::InMemory(bytes) => bytes.len() as u64,
            Self::Streamed(capture) => capture.size,
            Self::Screened(file) => file.size(),
        }
    }
}
