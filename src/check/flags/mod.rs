//! Looks up the words beside the citations: quoted phrases, names of code, and blocks of code.
//!
//! A false alarm costs more than a miss, so each rule is narrow, and nothing is said of what the
//! sources at hand cannot settle.

mod allusion;
mod code;
mod footing;
mod lookup;
mod phrase;

use self::allusion::Allusion;
use self::footing::Footing;
use self::lookup::{Lacking, Wanted, Wants};
use super::evidence::proof::Proof;
use super::passage::Passage;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings};
use crate::diagnostic::text::Spans;
use crate::diagnostic::wording::quote_for_message;
use crate::source::tree::SourceTree;
use crate::syntax::document::Document;

/// A document with its passages, and with the proofs of its citations.
pub type Writing<'a> = (&'a Document, &'a [Passage], &'a [Proof]);

/// Which words to look up.
#[derive(Clone, Copy, PartialEq)]
pub enum Scrutiny {
    /// Only these refuse a publication. One name that is lacking costs a search of the whole source.
    Phrases,
    All,
}

/// False if no passage of the document can have a phrase, which spares reading its passages.
pub fn may_have_phrases(document: &Document, proofs: &[Proof]) -> bool {
    let quotes = proofs.iter().filter(|it| it.citation.quoted.is_some());
    let quotes = quotes.map(|quote| &quote.citation.span);
    let code_spans = document.outline.code_spans.iter().map(|code| &code.span);
    let not_prose: Spans = code_spans.chain(quotes).cloned().collect();

    let body = &document.text.content[document.body.clone()];

    // A mark may be spelt as an entity.
    let marks = phrase::MARKS.into_iter().chain(['&']);
    let found = marks.flat_map(|mark| body.match_indices(mark));
    let mut offsets = found.map(|(offset, _)| document.body.start + offset);
    offsets.any(|offset| !not_prose.contains(offset))
        || document
            .value("description")
            .is_some_and(|text| text.contains(phrase::MARKS))
}

/// For each document, the flags of each of its passages. The source is searched once for them all.
pub fn check(
    documents: &[Writing<'_>],
    tree: &SourceTree,
    scrutiny: Scrutiny,
) -> Vec<Vec<Findings>> {
    let mut cited_files = code::UnspacedFiles::new(tree);
    let mut flags = Vec::new();
    let mut allusions = Vec::new();
    for (index, &(document, passages, proofs)) in documents.iter().enumerate() {
        let mut of_document = Vec::new();
        let footings = footing::of_each(document, passages, proofs);
        for (position, passage) in passages.iter().enumerate() {
            let proofs = passage.proofs(proofs);
            let mut own = Vec::new();
            if footings[position] != Footing::Nothing {
                own = allusion::phrases(document, passage);
            }

            let mut in_code = Findings::default();
            if scrutiny == Scrutiny::All {
                // A passage with a search may well name what is absent.
                if footings[position] != Footing::Search {
                    own.extend(allusion::names(document, passage, proofs, tree));
                }
                in_code = cited_files.check(document, passage, proofs);
            }

            of_document.push(in_code);
            allusions.extend(own.into_iter().map(|allusion| (index, position, allusion)));
        }
        flags.push(of_document);
    }

    let proofs = documents.iter().flat_map(|(_, _, proofs)| *proofs);
    let cited = proofs.filter_map(|proof| Some(proof.cited.as_ref()?.place.path.as_str()));
    let mut wanted = Wants::new();
    for (index, _, allusion) in &allusions {
        let own = tree.own_paths.get(documents[*index].0.path());
        let own = own.map(String::as_str);
        for words in &allusion.wanted {
            wanted.entry(words).or_default().extend(own);
        }
    }
    let lacking = lookup::lacking(tree, &cited.collect(), wanted);

    for (index, position, allusion) in &allusions {
        if let Some(flag) = flag(allusion, &lacking) {
            let (document, ..) = documents[*index];
            flags[*index][*position].push(document.text.locate(allusion.span.clone(), flag));
        }
    }
    flags
}

fn flag(allusion: &Allusion, lacking: &Lacking<'_>) -> Option<Finding> {
    let mut wanted = allusion.wanted.iter();
    let (wanted, nearest) = wanted.find_map(|wanted| lacking.get_key_value(wanted))?;

    let Wanted::Name(name) = wanted else {
        let phrase = quote_for_message(&allusion.written);
        let message = format!("{phrase} stands in quotation marks, but in no source");
        let help = "give the source's own words; if these are yours, drop the quotation marks";
        return Some(Finding::new(Code::PhraseNotFound, message, help));
    };

    let message = format!("no source has {}", quote_for_message(name));
    let mend = "spell it as the source does, or cite a search that shows its absence";
    let help = match nearest {
        Some(nearest) => format!("the nearest is {}; {mend}", quote_for_message(nearest)),
        None => mend.to_owned(),
    };
    Some(Finding::new(Code::NameNotFound, message, help))
}
