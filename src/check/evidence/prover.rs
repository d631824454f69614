//! From documents to proofs: find the citations, see what each cites, and look it up.

use std::collections::BTreeMap;

use super::file_prover::FileProver;
use super::proof::Proof;
use super::{nearest, rerun, secret, target};
use crate::model::run_id::RunId;
use crate::source::tree::SourceTree;
use crate::syntax::citation;
use crate::syntax::document::Document;

/// The proofs of each document's citations, in the order in which they stand. Each cited file is
/// read once, however many of the documents cite it. Repairs name `run` in their commands.
pub fn prove(documents: &[&Document], tree: &SourceTree, run: &RunId) -> Vec<Vec<Proof>> {
    let run = Some(run);
    let resolve = |document: &&Document| target::resolve(citation::find(document, tree), tree, run);
    let mut proofs = look_up(documents.iter().map(resolve).collect(), tree, run);
    rerun::judge(tree, &mut proofs, None);
    proofs
}

/// Judges the proofs that cite a file. A plain file has no `run`.
pub(super) fn look_up(
    mut proofs: Vec<Vec<Proof>>,
    tree: &SourceTree,
    run: Option<&RunId>,
) -> Vec<Vec<Proof>> {
    let mut by_file: BTreeMap<(usize, String), Vec<&mut Proof>> = BTreeMap::new();
    for proof in proofs.iter_mut().flatten() {
        if let Some(cited) = &proof.cited
            && tree.sources()[cited.source].is_at_hand()
        {
            let file = (cited.source, cited.place.path.clone());
            by_file.entry(file).or_default().push(proof);
        }
    }

    let mut suggestions = nearest::Budget::default();
    for ((source, path), citing) in by_file {
        let mut prover = FileProver {
            tree,
            source: &tree.sources()[source],
            path: &path,
            run,
            suggestions: &mut suggestions,
        };
        prover.prove(citing);
    }

    secret::refuse_parts(tree, proofs.iter_mut().flatten());
    proofs
}
