//! Reviews of one source under several names.

use crate::diagnostic::code::Code;
use crate::diagnostic::finding::Finding;
use crate::diagnostic::wording::{listed, shell_word};
use crate::io::view::View;
use crate::model::layout::ReviewPath;
use crate::model::run_state::{Expected, RunState};
use crate::publication::Publication;
use crate::syntax::identity::Identity;
use crate::syntax::paths;

/// The reviews that name `source`. This is for advice, so one that cannot be read is passed over.
pub fn reviews_of(view: &View<'_>, source: &Identity) -> Vec<ReviewPath> {
    // Every spelling of an identity has this word, and a search for it spares parsing the others.
    let word = paths::file_name(source.key())
        .split(|c: char| !c.is_ascii_alphanumeric())
        .max_by_key(|word| word.len())
        .unwrap_or_default()
        .to_ascii_lowercase();

    let names_source = |path: &ReviewPath| {
        // A view keeps what it has read, and there may be thousands of these.
        let view = view.base.view();
        let Ok(Some(file)) = view.read(path) else {
            return false;
        };
        let text = file.bytes().to_ascii_lowercase();

        memchr::memmem::find(&text, word.as_bytes()).is_some()
            && Publication::of_review(&view, path, &file)
                .is_ok_and(|review| review.identity == *source)
    };

    let reviews = view.reviews().unwrap_or_default();
    reviews.into_iter().filter(names_source).collect()
}

/// A note for a run that is about to give its source a second review.
pub fn note(view: &View<'_>, run: &RunState) -> Option<Finding> {
    if run.expected != Some(Expected(None)) {
        return None;
    }
    let others = reviews_of(view, &run.source.as_ref()?.identity);
    let first = others.first()?;

    let names = listed(
        others.iter().take(5).map(|review| review.file_name()),
        "and",
    );
    let message = format!("this source already has a review under another name: {names}");
    let help = format!(
        "to replace it instead, run `aas inspect {} --review {}`; do not read it",
        run.id,
        shell_word(first.file_name())
    );
    Some(Finding::new(Code::SourceReviewed, message, help))
}
