//! What a passage says that a source has: its phrases, its names of code and its paths.

use super::lookup::Wanted;
use super::phrase;
use crate::check::evidence::proof::Proof;
use crate::check::passage::Passage;
use crate::check::types::vocabulary::VOCABULARY;
use crate::diagnostic::text::{Span, last_round, starting_in};
use crate::io::git::Kind;
use crate::source::tree::SourceTree;
use crate::syntax::citation::CitationKind;
use crate::syntax::document::Document;
use crate::syntax::paths;

/// A longer code span is a statement or data, and no name.
const LONGEST_NAME: usize = 200;
/// The name of a file is often put together as a program runs, so no line need hold it.
const FILE_TYPES: [&str; 20] = [
    "csv", "db", "html", "js", "json", "jsonl", "log", "md", "npy", "pdf", "pkl", "png", "pt",
    "py", "sqlite", "toml", "ts", "txt", "yaml", "yml",
];

/// Some words of a passage.
pub struct Allusion {
    pub span: Span,
    pub written: String,
    /// It is true only if the sources have all of these.
    pub wanted: Vec<Wanted>,
}

/// The quoted phrases of a passage.
pub fn phrases(document: &Document, passage: &Passage) -> Vec<Allusion> {
    let allusion = |phrase: &str| Allusion {
        span: span_of(phrase, document, passage),
        written: phrase.to_owned(),
        wanted: phrase::pieces(phrase).map(Wanted::Phrase).collect(),
    };
    let phrases = phrase::quoted_in(&passage.block.prose);
    phrases.map(allusion).collect()
}

/// The names of code and the paths in a passage.
pub fn names(
    document: &Document,
    passage: &Passage,
    proofs: &[Proof],
    tree: &SourceTree,
) -> Vec<Allusion> {
    let mut allusions = Vec::new();
    for (code, span) in code_spans(document, passage, proofs) {
        let names = match path_in(code, tree) {
            Some(path) => vec![path],
            None => names_in(code),
        };
        let names = names.into_iter().filter(|name| !VOCABULARY.has(name));
        allusions.push(Allusion {
            span,
            written: code.to_owned(),
            wanted: names.map(|name| Wanted::Name(name.to_owned())).collect(),
        });
    }
    allusions
}

/// Where a phrase stands, or its passage if it is wrapped or marked up.
fn span_of(phrase: &str, document: &Document, passage: &Passage) -> Span {
    let span = passage.block.span.clone();
    match document.text.content[span.clone()].find(phrase) {
        Some(start) => span.start + start..span.start + start + phrase.len(),
        None => span,
    }
}

/// The code spans of a passage, less the anchors, which have been judged, and the text of links
/// that lead away from the sources.
fn code_spans<'a>(
    document: &'a Document,
    passage: &'a Passage,
    proofs: &[Proof],
) -> Vec<(&'a str, Span)> {
    let block = &passage.block;
    if block.span.start < document.body.start {
        let in_backticks = block.text.split('`').skip(1).step_by(2);
        return Vec::from_iter(in_backticks.map(|code| (code, block.span.clone())));
    }

    let mut own = Vec::new();
    for code in starting_in(&document.outline.code_spans, &block.span, |it| &it.span) {
        let start = code.span.start;
        let citation = last_round(proofs, start, |proof| &proof.citation.span);
        let is_a_claim = match citation {
            Some(proof) => proof.citation.kind == CitationKind::Link && proof.cited.is_some(),
            None => last_round(&document.outline.links, start, |link| &link.span).is_none(),
        };
        if is_a_claim && code.text.len() <= LONGEST_NAME {
            own.push((code.text.trim(), code.span.clone()));
        }
    }
    own
}

/// `code`, if it is written as a path under a real folder, and nothing stands there.
fn path_in<'a>(code: &'a str, tree: &SourceTree) -> Option<&'a str> {
    let path = code.strip_prefix("./").unwrap_or(code);
    let path = path.trim_end_matches('/');
    let (folder, _) = path.split_once('/')?;

    let is_plain = |c: char| c.is_alphanumeric() || "/._-".contains(c);
    let is_spelt_out = path.chars().all(is_plain) && !path.contains("..");
    let kind_at = |path| tree.kind_at(path).ok();
    let is_missing = is_spelt_out
        && !folder.is_empty()
        && kind_at(folder)? == Some(Kind::Folder)
        && kind_at(path)?.is_none();
    is_missing.then_some(path)
}

/// The parts of `store.load_notes()` that could be nothing but names of code. There are none in an
/// expression, a command, a pattern or the name of a file.
fn names_in(code: &str) -> Vec<&str> {
    let (name, is_called) = match code.split_once('(') {
        Some((name, arguments)) if arguments.ends_with(')') => (name, true),
        _ => (code, false),
    };

    let parts: Vec<&str> = name.split("::").flat_map(|it| it.split('.')).collect();
    let is_file = !is_called && paths::extension(name).is_some_and(|it| FILE_TYPES.contains(&it));
    if is_file || !parts.iter().all(|part| is_identifier(part)) {
        return Vec::new();
    }

    let last = parts.len() - 1;
    let is_name = |(index, part): &(usize, &str)| is_like_code(part) || is_called && *index == last;
    let names = parts.into_iter().enumerate().filter(is_name);
    names.map(|(_, part)| part).collect()
}

fn is_identifier(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// Whether it has a `_` between its words, or an inner capital. `MEM_` is only how names start.
fn is_like_code(word: &str) -> bool {
    let is_affix = word.ends_with('_') && !word.starts_with('_');
    let has_inner_capital = word[1..].contains(char::is_uppercase);
    let is_camel_case = has_inner_capital && word.contains(char::is_lowercase);
    (word.contains('_') || is_camel_case) && !is_affix
}
