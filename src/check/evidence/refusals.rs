//! The words for a citation that is wrong, or cannot be checked, as it is written.

use crate::diagnostic::code::Code;
use crate::diagnostic::finding::Finding;
use crate::diagnostic::wording::{code_span, printable, quote_for_message, shell_word};
use crate::model::run_id::RunId;
use crate::source::frozen::FrozenSource;
use crate::source::tree::SourceTree;
use crate::syntax::citation::Flaw;
use crate::syntax::markdown::MAX_QUOTATION_DEPTH;
use crate::syntax::permalink::Permalink;
use crate::syntax::place::Place;

/// The repair for a quotation of a plain file, which has no run whose commands could print one.
pub const HOW_TO_ATTRIBUTE: &str =
    "to have its words checked, make it a blockquote whose last line is: > --- `path/to/file`";

pub fn no_source() -> Finding {
    let message = "this quote cannot be checked, because the run has no source";
    Finding::new(
        Code::SourceNotFrozen,
        message,
        "run `aas freeze`, or remove the attribution",
    )
}

pub fn no_file_and_commit(written_path: &str, source: &FrozenSource) -> Finding {
    let message = "this attribution does not name a file and the commit";
    let path = quote_for_message(written_path);
    let help = format!(
        "write it as --- {path} @ `{}`, or as a permalink",
        source.revision
    );
    Finding::new(Code::QuoteMalformed, message, help)
}

pub fn wrong_revision(cited: &str, source: &FrozenSource) -> Finding {
    let message = format!(
        "this cites {}, but the reviewed revision is {}",
        quote_for_message(cited),
        quote_for_message(&source.revision)
    );
    let help = "cite the reviewed revision, in full; to cite another one too, freeze it with \
        `aas source add <run> <name>`";
    Finding::new(Code::CitedRevision, message, help).comparing(&source.revision, cited)
}

pub fn wrong_repository(link: &Permalink, source: &FrozenSource) -> Finding {
    let message = format!(
        "this permalink is into {}, but the source is {}",
        quote_for_message(link.repository.as_str()),
        quote_for_message(source.identity.as_str())
    );
    let help = format!(
        "a permalink is evidence, so freeze that repository too: aas source add <run> <name> --git {} --rev {}\n\
         if nothing rests on it, link to the project's front page instead",
        shell_word(&printable(link.repository.as_str())),
        shell_word(&printable(&link.revision))
    );
    Finding::new(Code::CitedRepository, message, help).comparing(&source.identity, &link.repository)
}

pub fn unknown_commit(commit: &str, source: &FrozenSource) -> Finding {
    let message = format!("the source has no commit {}", quote_for_message(commit));
    let help = format!(
        "the reviewed commit is `{}`; link to that, or to one before it",
        source.revision
    );
    Finding::new(Code::CitedCommit, message, help)
}

pub fn misleading_text(named: &str, target: &Place) -> Finding {
    let target = target.to_string();
    let message = format!(
        "this link's text names {}, but it leads to {}",
        quote_for_message(named),
        quote_for_message(&target)
    );
    Finding::new(
        Code::LinkText,
        message,
        "make its text and its target agree",
    )
    .comparing(target, named)
}

pub fn unchecked_link() -> Finding {
    let message =
        "this link is into the source's repository, but the frozen commit cannot vouch for it";
    let help = "if a claim rests on it, link to a file or a folder at the frozen commit";
    Finding::new(Code::LinkUnchecked, message, help)
}

pub fn unchecked_capture_link(source: &FrozenSource) -> Finding {
    let message = "this link is into a captured source, but the frozen text cannot vouch for it";
    let name = source
        .only_file()
        .map_or_else(|| "NAME".to_owned(), |file| source.path_in_tree(file));
    let help = format!(
        "if a claim rests on it, quote the capture or cite its lines, as {}",
        quote_for_message(format!("{name}:12"))
    );
    Finding::new(Code::LinkUnchecked, message, help)
}

pub fn unchecked_quotation(run: Option<&RunId>) -> Finding {
    let message = "this quotation names no source, so it is not checked";
    let Some(run) = run else {
        return Finding::new(Code::QuotationUnchecked, message, HOW_TO_ATTRIBUTE);
    };
    let help = format!(
        "if its words are the source's, paste what this prints instead: aas source quote {run} --text TEXT\nif they are your own, a first line `> [!NOTE]` says so"
    );
    Finding::new(Code::QuotationUnchecked, message, help)
}

pub fn malformed(flaw: &Flaw, tree: &SourceTree, run: Option<&RunId>) -> Finding {
    let refuse = |message: &str, help: &str| Finding::new(Code::QuoteMalformed, message, help);
    match flaw {
        Flaw::NoText => refuse(
            "this attribution has no quoted text above it",
            "put the text directly above it, with no blank line between",
        ),
        Flaw::NoSource => refuse(
            "this quotation ends in `---` without naming a source",
            "complete the line as --- `path` @ `commit`, or remove it",
        ),
        Flaw::TooDeep => refuse(
            &format!(
                "this quotation is nested past the limit of {MAX_QUOTATION_DEPTH} levels, so its \
                 quotes cannot be checked"
            ),
            "nest it less deeply",
        ),
        Flaw::Informal(place) => refuse(
            "this cites the source for the text above it, but not in a form that can be checked",
            &how_to_attribute(place.as_ref(), tree, run),
        ),
    }
}

fn how_to_attribute(place: Option<&Place>, tree: &SourceTree, run: Option<&RunId>) -> String {
    let Some(run) = run else {
        return HOW_TO_ATTRIBUTE.to_owned();
    };

    let only_file = tree.first().and_then(FrozenSource::only_file);
    let path = place
        .map(|place| place.path.as_str())
        .or(only_file)
        .unwrap_or("path");
    let written = place.map_or_else(|| path.to_owned(), Place::to_string);
    let revision = tree
        .locate(path)
        .map_or("commit", |located| &located.source.revision);

    let arguments = match place {
        Some(place) if place.lines.len() == 1 => shell_word(&printable(&written)).into_owned(),
        _ => "--text TEXT".to_owned(),
    };
    format!(
        "write the text as a Markdown blockquote whose last line is: > --- {} @ {}\n\
         this prints one: aas source quote {run} {arguments}\n\
         if the words are your own, make them a paragraph, and cite within a sentence",
        code_span(&written),
        code_span(revision)
    )
}
