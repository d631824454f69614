//! Tells a person what a search left out, since finding nothing may become a claim of absence.

use crate::cli::render::inert::inert;
use crate::diagnostic::wording::counted;
use crate::source::not_text::NotText;
use crate::source::scan::{SkipReason, Skipped};

/// How many paths are named for each reason.
const MOST_NAMED: usize = 5;

/// One line for each reason why something was not searched.
pub fn not_searched(skipped: &[Skipped]) -> String {
    let mut groups: Vec<(&str, Vec<&str>)> = Vec::new();
    for Skipped { path, reason } in skipped {
        let noun = noun(reason);
        match groups.iter_mut().find(|(known, _)| *known == noun) {
            Some((_, paths)) => paths.push(path),
            None => groups.push((noun, vec![path])),
        }
    }

    let mut text = String::new();
    for (noun, paths) in groups {
        let mut named = paths[..paths.len().min(MOST_NAMED)].join(", ");
        if paths.len() > MOST_NAMED {
            named += &format!(" and {} more (--json lists all)", paths.len() - MOST_NAMED);
        }
        let count = counted(paths.len(), noun);
        text += &inert(&format!("Not searched: {count}: {named}"));
        text += "\n";
    }

    if skipped.iter().any(|it| it.reason == SkipReason::NotSealed) {
        text +=
            "A seal holds only the cited files. For the whole source, add --source or --fetch.\n";
    }
    text
}

fn noun(reason: &SkipReason) -> &'static str {
    match reason {
        SkipReason::NotAtHand => "unreachable source",
        SkipReason::NotSealed => "unsealed file",
        SkipReason::Unreadable => "unreadable file",
        SkipReason::NotText(NotText::Symlink { .. }) => "symbolic link",
        SkipReason::NotText(NotText::LfsPointer) => "Git LFS pointer",
        SkipReason::NotText(NotText::Submodule) => "submodule",
        SkipReason::NotText(NotText::Binary) => "binary file",
        SkipReason::NotText(NotText::Utf16) => "UTF-16 file",
    }
}
