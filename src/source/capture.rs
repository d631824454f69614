//! A captured file. It may be of any size, so it is only ever read as a stream.

use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::extract::{self, CaptureFormat};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::io::disk;
use crate::model::declared_source::DeclaredOriginal;
use crate::model::digest::{Digest, Hasher};
use crate::model::file::File;
use crate::syntax::paths;

/// How much of a source file is looked at in one go.
pub const CHUNK: usize = 1 << 20;

/// A file whose digest has been taken, and is checked again whenever it is read.
#[derive(Clone)]
pub struct Capture {
    /// What anchors call it, which stays the same if the file is bound elsewhere.
    pub name: String,
    pub digest: Digest,
    pub size: u64,
    /// Set if another version of the extractor made this text from the right original, and it is
    /// not the frozen text. It says so in words. What such a text lacks is skipped, not false.
    pub other_text: Option<String>,
    /// Its text comes from a seal.
    pub is_sealed: bool,
    storage: Storage,
}

#[derive(Clone)]
enum Storage {
    File(PathBuf),
    Memory(Arc<[u8]>),
}

impl Capture {
    /// Hashes the file, and refuses it if it lacks the `frozen` digest.
    pub fn open(path: &Path, name: &str, frozen: Option<Digest>) -> Outcome<Self> {
        let (digest, size) = stream(path, &mut |_| {})?;
        if let Some(frozen) = frozen
            && frozen != digest
        {
            return Err(changed(path, frozen, digest));
        }

        Ok(Self {
            name: name.to_owned(),
            digest,
            size,
            other_text: None,
            is_sealed: false,
            storage: Storage::File(path.to_owned()),
        })
    }

    /// A capture that is already in memory.
    pub fn of_bytes(name: &str, bytes: &[u8]) -> Self {
        Self {
            name: name.to_owned(),
            digest: Digest::of(bytes),
            size: bytes.len() as u64,
            other_text: None,
            is_sealed: false,
            storage: Storage::Memory(bytes.into()),
        }
    }

    /// The text that a seal keeps in `file`.
    pub fn of_sealed(name: &str, file: &File) -> Self {
        Self {
            name: name.to_owned(),
            digest: file.digest(),
            size: file.bytes().len() as u64,
            other_text: None,
            is_sealed: true,
            storage: Storage::Memory(file.bytes().into()),
        }
    }

    /// Opens a file that is either the `frozen` text or its `original`, whose text is then
    /// extracted again. Any other file is refused.
    pub fn open_either(
        path: &Path,
        name: &str,
        frozen: Digest,
        original: Option<&DeclaredOriginal>,
    ) -> Outcome<Self> {
        let file = Self::open(path, name, None)?;
        match original {
            _ if file.digest == frozen => Ok(file),
            None => Err(changed(path, frozen, file.digest)),
            Some(original) if file.digest == original.sha256 => {
                Self::extract_again(path, name, frozen, original)
            }
            Some(original) => Err(not_original(path, original, file.digest)),
        }
    }

    fn extract_again(
        path: &Path,
        name: &str,
        frozen: Digest,
        original: &DeclaredOriginal,
    ) -> Outcome<Self> {
        // Only PDFs and pages have originals, and a page need not look like one.
        let format = match CaptureFormat::of_file(path)? {
            CaptureFormat::Pdf => CaptureFormat::Pdf,
            _ => CaptureFormat::Html,
        };
        let extracted = match extract::text_of(path, format) {
            Ok(extracted) => extracted,
            Err(refusal)
                if refusal.has(Code::CaptureUnreadable)
                    && !extract::is_current(&original.extractor) =>
            {
                let mut capture = Self::of_bytes(name, b"");
                capture.other_text = Some(format!(
                    "the text of {} was frozen by the extractor {}, and today's cannot read it",
                    quote_for_message(name),
                    quote_for_message(&original.extractor)
                ));
                return Ok(capture);
            }
            Err(findings) => return Err(findings),
        };
        if extracted.original != original.sha256 {
            return Err(not_original(path, original, extracted.original));
        }

        let mut capture = Self::of_bytes(name, extracted.text.as_bytes());
        if capture.digest == frozen {
            return Ok(capture);
        }

        let name = quote_for_message(name);
        if extracted.extractor == original.extractor {
            let actual = capture.digest;
            let message = format!("the text of {name} is {actual}, but was recorded as {frozen}");
            let help = "the same extractor gives the same text, so the record has been edited";
            let finding = Finding::new(Code::CaptureChanged, message, help);
            return Err(finding.comparing(frozen, actual).into());
        }

        capture.other_text = Some(format!(
            "the text of {name} was frozen by the extractor {}, and {} gives other text",
            quote_for_message(&original.extractor),
            quote_for_message(&extracted.extractor)
        ));
        Ok(capture)
    }

    /// The file that it is read from, unless it is in memory.
    pub fn location(&self) -> Option<&Path> {
        match &self.storage {
            Storage::File(path) => Some(path),
            Storage::Memory(_) => None,
        }
    }

    /// Whether `path` means this file. A capture answers to its name, in any folder.
    pub fn answers_to(&self, path: &str) -> bool {
        paths::file_name(path) == self.name
    }

    /// Passes on the whole file, and fails afterwards if those were not the frozen bytes.
    pub fn read(&self, each: &mut dyn FnMut(&[u8])) -> Outcome<()> {
        match &self.storage {
            Storage::Memory(bytes) => bytes.chunks(CHUNK).for_each(each),
            Storage::File(path) => {
                let (digest, _) = stream(path, each)?;
                if digest != self.digest {
                    return Err(changed(path, self.digest, digest));
                }
            }
        }
        Ok(())
    }
}

/// Passes on a file chunk by chunk, and returns its digest and its size.
fn stream(path: &Path, each: &mut dyn FnMut(&[u8])) -> Outcome<(Digest, u64)> {
    let name = path.to_string_lossy();
    let Some((mut file, size)) = disk::open(path, &name)? else {
        let message = format!("there is no file {}", quote_for_message(&name));
        return Err(Finding::new(Code::SourceInvalid, message, "name the captured file").into());
    };

    let mut hasher = Hasher::default();
    let mut buffer = vec![0; size.clamp(4096, CHUNK as u64) as usize];
    loop {
        match file.read(&mut buffer) {
            Ok(0) => return Ok((hasher.finish(), size)),
            Ok(length) => {
                hasher.update(&buffer[..length]);
                each(&buffer[..length]);
            }
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(disk::failure("read the capture", &name, &error)),
        }
    }
}

fn changed(path: &Path, frozen: Digest, actual: Digest) -> Findings {
    let name = path.to_string_lossy();
    let mut message = format!(
        "the capture {} was frozen as {frozen}, but is now {actual}",
        quote_for_message(&name)
    );
    if let Ok(Some(file)) = disk::read(path, &name)
        && let Some(drift) = file.drift_from(frozen)
    {
        message.push_str(&format!("; {drift}"));
    }

    let help = "put the frozen bytes back, or name a true copy with `aas source bind`; \
        other bytes need a new run";
    let finding = Finding::new(Code::CaptureChanged, message, help);
    finding.comparing(frozen, actual).into()
}

fn not_original(path: &Path, original: &DeclaredOriginal, actual: Digest) -> Findings {
    let message = format!(
        "{} is {actual}, which is neither the frozen text nor its original, {}",
        quote_for_message(path.to_string_lossy()),
        original.sha256
    );
    let help = "name a true copy of either with `aas source bind`; other bytes need a new run";
    let finding = Finding::new(Code::CaptureChanged, message, help);
    finding.comparing(original.sha256, actual).into()
}
