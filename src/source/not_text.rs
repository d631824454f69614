//! What stands in a repository like a file, and has no lines to cite or search.

use serde::Serialize;

use crate::diagnostic::code::Code;
use crate::diagnostic::encoding::is_utf16;
use crate::diagnostic::finding::Finding;
use crate::diagnostic::wording::{quote_for_message, shell_word};
use crate::syntax::paths;

/// Git, too, looks this far for the NUL that makes a file binary.
const SNIFFED: usize = 8000;
const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/";
const LONGEST_LFS_POINTER: usize = 1024;

#[derive(Clone, PartialEq, Debug, Serialize)]
#[serde(into = "&'static str")]
pub enum NotText {
    Symlink { target: String },
    LfsPointer,
    Submodule,
    Binary,
    Utf16,
}

impl NotText {
    /// What a file of these bytes is, if it is not text.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        let head = &bytes[..bytes.len().min(SNIFFED)];
        if bytes.starts_with(LFS_POINTER) && bytes.len() < LONGEST_LFS_POINTER {
            Some(Self::LfsPointer)
        } else if is_utf16(head) {
            Some(Self::Utf16)
        } else {
            memchr::memchr(0, head).map(|_| Self::Binary)
        }
    }

    /// What a message calls it, after "is".
    pub fn noun(&self) -> &'static str {
        match self {
            Self::Symlink { .. } => "a symbolic link",
            Self::LfsPointer => "a Git LFS pointer",
            Self::Submodule => "a submodule",
            Self::Binary => "a binary file",
            Self::Utf16 => "a UTF-16 file",
        }
    }

    /// Says what `path` is, and what to cite instead.
    pub fn finding(&self, path: &str) -> Finding {
        let as_capture = "add that to the run with `aas source add <run> <name> --capture FILE`";
        let help = match self {
            Self::Symlink { target } => {
                let target = paths::join(paths::parent(path), target);
                format!("cite what it leads to: {}", quote_for_message(target))
            }
            Self::Submodule => format!(
                "its files are another source; add that with: aas source add <run> {} --git <path or URL>",
                shell_word(path)
            ),
            Self::LfsPointer => {
                format!("the commit holds only a pointer; fetch the real file, and {as_capture}")
            }
            Self::Utf16 => format!("save a copy as UTF-8, and {as_capture}"),
            Self::Binary => format!(
                "cite the code that reads or writes it; or, if it is a PDF or has text, {as_capture}"
            ),
        };

        let message = format!(
            "{} is {}, so it has no lines to cite",
            quote_for_message(path),
            self.noun()
        );
        let finding = Finding::new(Code::CitedFile, message, help);
        match self {
            Self::Symlink { .. } => finding,
            Self::Submodule => finding.or_without_run("cite its files by their permalinks"),
            _ => finding.or_without_run("name it without lines, or cite a copy in UTF-8 text"),
        }
    }
}

/// Its name in JSON.
impl From<NotText> for &'static str {
    fn from(kind: NotText) -> Self {
        match kind {
            NotText::Symlink { .. } => "symlink",
            NotText::LfsPointer => "lfs-pointer",
            NotText::Submodule => "submodule",
            NotText::Binary => "binary",
            NotText::Utf16 => "utf-16",
        }
    }
}
