//! The markers that Git leaves in a file that it could not merge.

use memchr::memmem;

use crate::diagnostic::code::Code;
use crate::diagnostic::finding::Finding;
use crate::diagnostic::text::Text;

const MARKER: &str = "<<<<<<<";

/// The help for a conflict in a published file.
pub const TAKE_ONE_SIDE: &str = "take one side whole, with `git checkout --ours` or `--theirs`, \
    and the same side for the review and its result; a blend is an analysis that nobody wrote";

/// A finding at the first line that opens a Git merge conflict. `is_example` says of an offset
/// whether a marker there is only being shown.
pub fn conflict_marker(text: &Text, is_example: impl Fn(usize) -> bool) -> Option<Finding> {
    let content = &text.content;
    let start = memmem::find_iter(content.as_bytes(), MARKER).find(|&at| {
        let starts_line = at == text.start() || content[..at].ends_with('\n');
        let stands_alone = content[at + MARKER.len()..].starts_with(char::is_whitespace);
        starts_line && stands_alone && !is_example(at)
    })?;

    let message = "the file holds merge conflict markers";
    let help = if is_published(&text.path) {
        TAKE_ONE_SIDE
    } else {
        "resolve the conflict, and remove its marker lines"
    };
    let finding = Finding::new(Code::MergeConflict, message, help);
    Some(text.locate(start..start + MARKER.len(), finding))
}

/// Whether the file is among the reviews or the retained results.
fn is_published(path: &str) -> bool {
    path.starts_with("kb/agentic-systems/") || path.starts_with("kb/reports/retained/")
}
