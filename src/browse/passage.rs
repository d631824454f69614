//! The excerpt of each proof.

use crate::check::evidence::proof::Proof;
use crate::diagnostic::finding::Outcome;
pub use crate::source::excerpt::{Excerpt as Passage, Framing};
use crate::source::tree::SourceTree;

pub fn of_tree(tree: &SourceTree, proofs: &[&Proof], framing: Framing) -> Outcome<Vec<Passage>> {
    Passage::of_each(tree, proofs.iter().map(|proof| proof.focus()), framing)
}
