//! Tells what kind of file a capture is, from its name and its first bytes.

use std::path::Path;

use crate::diagnostic::encoding::{is_utf16, without_mark};
use crate::diagnostic::finding::Outcome;
use crate::io::disk;

/// As much as Git looks at to call a file binary.
const HEAD: u64 = 8000;
/// Readers find a PDF's header anywhere in its first kilobyte.
const PDF_HEADER_WITHIN: usize = 1024;
/// These are no pages, even where they start with a tag, as many a README does.
const PLAIN_EXTENSIONS: [&str; 5] = ["txt", "md", "markdown", "rst", "tex"];

/// What a file that is to be captured holds.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum CaptureFormat {
    Pdf,
    Html,
    /// Text that starts with a tag, and may be a part of a page.
    Fragment,
    Text,
    /// Nothing, or only white space.
    Empty,
    /// Text in which no quote would ever be found.
    Utf16,
    Binary,
}

impl CaptureFormat {
    pub fn of_file(path: &Path) -> Outcome<Self> {
        let head = disk::read_head(path, &path.to_string_lossy(), HEAD)?.unwrap_or_default();
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        Ok(Self::of(&head, &extension.to_ascii_lowercase()))
    }

    fn of(head: &[u8], extension: &str) -> Self {
        let is_binary = head.contains(&0);
        let start = without_mark(head).trim_ascii_start().to_ascii_lowercase();

        // A text about PDFs may mention the header, so a late one does not count by itself.
        let header = memchr::memmem::find(head, b"%PDF-").filter(|at| *at < PDF_HEADER_WITHIN);
        let has_late_header = header.is_some() && extension == "pdf";

        if start.starts_with(b"%pdf-") || has_late_header {
            Self::Pdf
        } else if is_utf16(head) {
            Self::Utf16
        } else if is_binary {
            Self::Binary
        } else if start.is_empty() && (head.len() as u64) < HEAD {
            Self::Empty
        } else if matches!(extension, "html" | "htm" | "xhtml")
            || start.starts_with(b"<!doctype html")
            || start.starts_with(b"<html")
        {
            Self::Html
        } else if start.starts_with(b"<") && !PLAIN_EXTENSIONS.contains(&extension) {
            Self::Fragment
        } else {
            Self::Text
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn content_counts_for_more_than_a_name() {
        for (head, extension, format) in [
            (&b"%PDF-1.7\n\0"[..], "11366v4", CaptureFormat::Pdf),
            (b"junk\n%PDF-1.7", "pdf", CaptureFormat::Pdf),
            (b"A file starts with %PDF-1.7.", "md", CaptureFormat::Text),
            (b"<!DOCTYPE html><p>Sign in", "pdf", CaptureFormat::Html),
            (b"<p>A fragment", "htm", CaptureFormat::Html),
            (b"<p>A fragment", "", CaptureFormat::Fragment),
            (b"<p align=center>", "md", CaptureFormat::Text),
            (b"Use Vec<String>", "log", CaptureFormat::Text),
            (b"\xef\xbb\xbf \r\n", "txt", CaptureFormat::Empty),
            (b"\xff\xfea\0", "txt", CaptureFormat::Utf16),
            (b"PK\x03\x04\0", "pdf", CaptureFormat::Binary),
            (b"caf\xe9", "txt", CaptureFormat::Text),
        ] {
            assert_eq!(CaptureFormat::of(head, extension), format, "{head:?}");
        }
    }
}
