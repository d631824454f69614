//! The markers that Git leaves in a file that it could not merge.

use crate::diagnostic::code::Code;
use crate::diagnostic::finding::Finding;
use crate::diagnostic::text::Text;

/// The first line that opens a Git merge conflict, examples aside.
pub fn conflict_marker(text: &Text, is_example: impl Fn(usize) -> bool) -> Option<Finding> {
    let opens_line = |at: &usize| *at == text.start() || text.content[..*at].ends_with('\n');
    let mut markers =
        memchr::memmem::find_iter(text.content.as_bytes(), "<<<<<<<").filter(opens_line);
    let at = markers
        .find(|at| text.content[at + 7..].starts_with(char::is_whitespace) && !is_example(*at))?;
    let help = "resolve the conflict, and remove its marker lines";
    Some(text.locate(
        at..at + 7,
        Finding::new(
            Code::MergeConflict,
            "the file holds merge conflict markers",
            help,
        ),
    ))
}
