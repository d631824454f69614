//! Fixes a file that a user names to a digest: its own, or that of the text extracted from it.

use std::path::{Path, PathBuf};

use super::cache;
use super::capture::Capture;
use super::extract::{self, CaptureFormat, Extracted};
use super::file::SourceFile;
use super::lines::each_block;
use super::resolved::{ResolvedSource, citable, publishable_identity, recordable};
use crate::diagnostic::code::Code;
use crate::diagnostic::encoding;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::digest::Digest;
use crate::model::run_state::{Original, SourceKind, SourceRecord};

const AS_UTF_8: &str = "save a copy as UTF-8, and capture that";

/// `--capture`, with the flags that go with it.
#[derive(Clone)]
pub struct CaptureRequest {
    pub file: PathBuf,
    pub label: String,
    pub identity: String,
    /// Whether a web page is frozen as the text that it shows. A PDF always is.
    pub wants_text: bool,
}

impl CaptureRequest {
    pub(super) fn resolve(&self, base: &KnowledgeBase, from: &Path) -> Outcome<ResolvedSource> {
        let (resolved, text) = self.read(base, from)?;
        if let Some(text) = text {
            cache::keep_text(base, &resolved.source.path, text)?;
        }
        Ok(resolved)
    }

    pub(super) fn rehearse(&self, base: &KnowledgeBase, from: &Path) -> Outcome<ResolvedSource> {
        self.read(base, from).map(|(resolved, _)| resolved)
    }

    /// The source, with the extracted text that has yet to be written at its path.
    fn read(&self, base: &KnowledgeBase, from: &Path) -> Outcome<(ResolvedSource, Option<String>)> {
        let identity = publishable_identity(&self.identity, "--identity")?;
        let revision = citable(&self.label, "--label")?.to_owned();
        let path = recordable(&from.join(&self.file))?;

        let format = match CaptureFormat::of_file(&path)? {
            CaptureFormat::Fragment if self.wants_text => CaptureFormat::Html,
            format => format,
        };
        refuse_without_text(&path, format)?;

        let is_extracted =
            format == CaptureFormat::Pdf || (format == CaptureFormat::Html && self.wants_text);
        if !is_extracted {
            let capture = Capture::open(&path, "", None)?;
            refuse_other_encoding(&path, &capture)?;

            let note = (format == CaptureFormat::Html).then(|| markup_note(&path));
            let mut resolved = ResolvedSource::from(SourceRecord {
                identity,
                revision,
                path,
                kind: SourceKind::Capture(capture.digest),
                original: None,
            });
            resolved.notes.add(note);
            return Ok((resolved, None));
        }

        let extracted = extract::text_of(&path, format)?;
        let digest = Digest::of(&extracted.text);
        let original = original_of(&path, &extracted);
        let resolved = ResolvedSource {
            notes: loss_notes(&original.name, &extracted, format),
            extracted_from: Some((path, format == CaptureFormat::Html)),
            source: SourceRecord {
                identity,
                revision,
                path: cache::text_location(base, digest, &original.name)?,
                kind: SourceKind::Capture(digest),
                original: Some(original),
            },
        };
        Ok((resolved, Some(extracted.text)))
    }
}

fn original_of(path: &Path, extracted: &Extracted) -> Original {
    let name = path.file_name().unwrap_or_default();
    Original {
        name: name.to_string_lossy().into_owned(),
        digest: extracted.original,
        extractor: extracted.extractor.clone(),
    }
}

/// Every search of such a file would find nothing, which invites a false claim of absence.
fn refuse_without_text(path: &Path, format: CaptureFormat) -> Outcome<()> {
    let (problem, help) = match format {
        CaptureFormat::Pdf
        | CaptureFormat::Html
        | CaptureFormat::Fragment
        | CaptureFormat::Text => return Ok(()),
        CaptureFormat::Empty => ("is empty", "save or download it again"),
        CaptureFormat::Utf16 => ("is UTF-16", AS_UTF_8),
        CaptureFormat::Binary => (
            "is binary, and no PDF",
            "export it as a PDF or as text, or unpack it, and capture that",
        ),
    };

    let message = format!("{} {problem}", quote_for_message(path.to_string_lossy()));
    Err(Finding::new(Code::CaptureUnreadable, message, help).into())
}

/// A search for "café" would find nothing in Windows-1252. A repository's files are not held to
/// this, since nobody can save those again.
fn refuse_other_encoding(path: &Path, capture: &Capture) -> Outcome<()> {
    let mut first_flaw = None;
    each_block(&SourceFile::Streamed(capture), |block| {
        if let Some((offset, cause)) = encoding::flaw(block.bytes) {
            first_flaw.get_or_insert((block.start.after(&block.bytes[..offset]).line, cause));
        }
    })?;
    let Some((line, cause)) = first_flaw else {
        return Ok(());
    };

    let name = quote_for_message(path.to_string_lossy());
    let message = format!("on line {line} of {name}, {cause}");
    Err(Finding::new(Code::CaptureUnreadable, message, AS_UTF_8).into())
}

fn markup_note(path: &Path) -> Finding {
    let name = quote_for_message(path.to_string_lossy());
    let message = format!("{name} is a web page, and is frozen with its markup");
    let help = "to quote it as it reads, freeze it with `--text` instead";
    Finding::new(Code::CaptureMarkup, message, help)
}

fn loss_notes(name: &str, extracted: &Extracted, format: CaptureFormat) -> Findings {
    let name = quote_for_message(name);
    let help = if format == CaptureFormat::Pdf {
        "no search finds what was lost, so look at those pages before claiming an absence; \
        if much is missing, capture the output of `pdftotext -raw` instead"
    } else {
        "look at the page in a browser before you quote it or claim an absence; \
        if the two differ much, print it to a PDF and capture that"
    };
    let notes = extracted.losses.iter();
    notes
        .map(|loss| Finding::new(Code::CaptureIncomplete, format!("in {name}, {loss}"), help))
        .collect()
}
