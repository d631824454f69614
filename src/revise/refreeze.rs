//! Gives a published source a place on this machine, so that a new run can freeze it again.

use std::path::PathBuf;

use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::declared_source::DeclaredSource;
use crate::model::run_id::RunId;
use crate::model::run_state::{Original, SourceKind, SourceRecord};
use crate::seal::unpack;
use crate::source::cache;
use crate::source::capture::Capture;
use crate::source::file::SourceFile;
use crate::source::frozen::FrozenSource;
use crate::source::resolved::recordable;

/// What a run state is to say of `opened`, which the publication of `run` declares at `position`.
pub fn record(
    base: &KnowledgeBase,
    run: &RunId,
    position: usize,
    declared: &DeclaredSource,
    opened: &FrozenSource,
) -> Outcome<SourceRecord> {
    let checkout = opened.commit().and_then(|commit| commit.location());
    let (path, kind) = match (opened.capture(), checkout) {
        (Some(capture), _) => (file_of(base, capture)?, SourceKind::Capture(capture.digest)),
        (None, Some(checkout)) => (checkout.to_owned(), SourceKind::Git),
        (None, None) => {
            let unpacked = unpack::checkout(base, run, position, declared)?;
            (unpacked, SourceKind::Git)
        }
    };

    let original = declared.capture().and_then(|it| it.original.as_ref());
    let original = original.map(|original| Original {
        name: opened.only_file().unwrap_or_default().to_owned(),
        digest: original.sha256,
        extractor: original.extractor.clone(),
    });

    Ok(SourceRecord {
        identity: declared.identity.clone(),
        revision: declared.revision.clone(),
        path: recordable(&path)?,
        kind,
        original,
    })
}

/// A run cites a capture by its file's name, so a text that lies under no such name is copied.
fn file_of(base: &KnowledgeBase, capture: &Capture) -> Outcome<PathBuf> {
    if let Some(difference) = &capture.other_text {
        let help = "supply the frozen text, or give the file a new `--label`";
        return Err(Finding::new(Code::CaptureChanged, difference, help).into());
    }

    if let Some(path) = capture.location()
        && recordable(path)?.ends_with(&capture.name)
    {
        return Ok(path.to_owned());
    }

    let location = cache::text_location(base, capture.digest, &capture.name)?;
    cache::keep_text(base, &location, SourceFile::Streamed(capture).to_bytes()?)?;
    Ok(location)
}
