//! Refuses a quote of part of a secret. The lines of a key look like any encoded data once they
//! stand in a document, so only the source can tell.

use super::proof::{Proof, Verdict};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::Finding;
use crate::diagnostic::secrets;
use crate::source::excerpt::{Excerpt, Framing};
use crate::source::tree::SourceTree;

/// Few quotes have so long a word, so few files have to be read again.
const SHORTEST_PART: usize = 24;
const WHOLE_LINES: Framing = Framing {
    context: 0,
    most_lines: u64::MAX,
    width: usize::MAX,
};

pub fn refuse_parts<'a>(tree: &SourceTree, proofs: impl Iterator<Item = &'a mut Proof>) {
    let suspects: Vec<_> = proofs
        .filter(|it| it.found.is_some() && !long_words(it).is_empty())
        .collect();

    let foci = suspects.iter().map(|proof| proof.focus());
    let excerpts = Excerpt::of_each(tree, foci, WHOLE_LINES);
    for (index, proof) in suspects.into_iter().enumerate() {
        match &excerpts {
            Ok(excerpts) if is_shown(proof, &excerpts[index]) => {}
            Ok(_) => proof.conclude(Verdict::False, part_of_secret()),
            Err(unreadable) => {
                for finding in unreadable.iter() {
                    proof.conclude(Verdict::False, finding.clone());
                }
            }
        }
    }
}

/// There are none in a quote that holds a whole secret, which its document is refused for anyway.
fn long_words(proof: &Proof) -> Vec<&str> {
    let quote = proof.citation.quoted.as_deref().unwrap_or_default();
    let words = quote.split(|c: char| !c.is_ascii_alphanumeric() && !"+/".contains(c));
    let mut words: Vec<&str> = words.filter(|word| word.len() >= SHORTEST_PART).collect();
    if !words.is_empty() && secrets::find(quote.as_bytes()).next().is_some() {
        words.clear();
    }
    words
}

fn is_shown(proof: &Proof, excerpt: &Excerpt) -> bool {
    let is_unmasked = |word: &&str| excerpt.lines.iter().any(|line| line.text().contains(*word));
    long_words(proof).iter().all(is_unmasked)
}

fn part_of_secret() -> Finding {
    let message = "in the source, these words are part of a key or a token";
    let help = "remove the quote, and point to its lines with an anchor if they matter";
    Finding::new(Code::Secret, message, help)
}
