//! Looks up the words beside the citations: quoted phrases, names of code, and blocks of code.
//!
//! A false alarm costs more than a miss, so each rule is narrow, and nothing is said of what the
//! sources at hand cannot settle.

mod allusion;
mod code;
mod lookup;
mod phrase;

use self::allusion::Allusion;
use self::lookup::{Lacking, Wanted, Wants};
use super::evidence::proof::Proof;
use super::passage::Passage;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings};
use crate::diagnostic::wording::quote_for_message;
use crate::source::tree::SourceTree;
use crate::syntax::document::Document;

/// A document with its passages, and with the proofs of its citations.
pub type Writing<'a> = (&'a Document, &'a [Passage], &'a [Proof]);

/// For each document, the flags of each of its passages. The source is searched once for them all.
pub fn check(documents: &[Writing<'_>], tree: &SourceTree) -> Vec<Vec<Findings>> {
    let mut cited_files = code::UnspacedFiles::new(tree);
    let mut flags = Vec::new();
    let mut allusions = Vec::new();
    for (index, &(document, passages, proofs)) in documents.iter().enumerate() {
        let mut of_document = Vec::new();
        for (position, passage) in passages.iter().enumerate() {
            let proofs = passage.proofs(proofs);
            of_document.push(cited_files.check(document, passage, proofs));

            let own = allusion::all(document, passage, proofs, tree).into_iter();
            allusions.extend(own.map(|allusion| (index, position, allusion)));
        }
        flags.push(of_document);
    }

    let proofs = documents.iter().flat_map(|(_, _, proofs)| *proofs);
    let cited = proofs.filter_map(|proof| Some(proof.cited.as_ref()?.place.path.as_str()));
    let mut wanted = Wants::new();
    for (index, _, allusion) in &allusions {
        let own = Some(documents[*index].0.path()).filter(|_| tree.holds_documents);
        for words in &allusion.wanted {
            let only_in = wanted.entry(words).or_insert(own);
            only_in.take_if(|other| Some(*other) != own);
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
