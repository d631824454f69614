//! A captured file of any size, which is only ever read as a stream.

use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::io::disk;
use crate::model::digest::{Digest, Hasher};
use crate::syntax::paths;

/// How much of a source file is looked at in one go.
pub const CHUNK: usize = 1 << 20;

pub struct Capture {
    pub path: PathBuf,
    /// What anchors call it, which stays the same if the file is bound elsewhere.
    pub name: String,
    pub digest: Digest,
    pub size: u64,
}

impl Capture {
    /// Hashes the file, and refuses it if it lacks the `frozen` digest.
    pub fn open(path: &Path, name: &str, frozen: Option<Digest>) -> Outcome<Self> {
        let (digest, size) = stream(path, frozen, &mut |_| {})?;
        Ok(Self {
            path: path.to_owned(),
            name: name.to_owned(),
            digest,
            size,
        })
    }

    /// Whether `path` means this file. A capture answers to its name, in any folder.
    pub fn answers_to(&self, path: &str) -> bool {
        paths::file_name(path) == self.name
    }

    /// Passes on the whole file, and fails afterwards if those were not the frozen bytes.
    pub fn read(&self, each: &mut dyn FnMut(&[u8])) -> Outcome<()> {
        stream(&self.path, Some(self.digest), each).map(drop)
    }
}

fn stream(
    path: &Path,
    frozen: Option<Digest>,
    each: &mut dyn FnMut(&[u8]),
) -> Outcome<(Digest, u64)> {
    let name = path.to_string_lossy();
    let Some((mut file, size)) = disk::open(path, &name)? else {
        return Err(Finding::new(
            Code::SourceInvalid,
            format!("there is no file {}", quote_for_message(&name)),
            "name the captured file",
        )
        .into());
    };
    let (mut hasher, mut buffer) = (
        Hasher::default(),
        vec![0; usize::try_from(size).map_or(CHUNK, |size| size.clamp(4096, CHUNK))],
    );
    loop {
        match file.read(&mut buffer) {
            Ok(0) => break,
            Ok(length) => {
                hasher.update(&buffer[..length]);
                each(&buffer[..length]);
            }
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(disk::failure("read the capture", &name, &error)),
        }
    }
    let digest = hasher.finish();
    let Some(frozen) = frozen.filter(|frozen| *frozen != digest) else {
        return Ok((digest, size));
    };
    let drift = disk::read(path, &name)
        .ok()
        .flatten()
        .and_then(|file| file.drift_from(frozen));
    let cause = drift.map_or_else(String::new, |drift| format!("; {drift}"));
    let message = format!(
        "the capture {} was frozen as {frozen}, but is now {digest}{cause}",
        quote_for_message(&name)
    );
    let help = "put the frozen bytes back, or name a true copy with `aas source bind`; other bytes need a new run";
    Err(Finding::new(Code::CaptureChanged, message, help)
        .comparing(frozen, digest)
        .into())
}
