//! Looks each citation up in the file that it cites.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::proof::{Proof, Verdict};
use super::search::{self, Found, Sought};
use super::{nearest, target};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::{counted, printable, quote_for_message, shell_word};
use crate::io::git::Kind;
use crate::model::run_id::RunId;
use crate::source::file::SourceFile;
use crate::source::frozen::FrozenSource;
use crate::source::tree::SourceTree;
use crate::syntax::citation::{self, Names, Reference};
use crate::syntax::document::Document;
use crate::syntax::place::LineRange;

/// What the reader of citations needs to know of the tree.
pub fn citation_context(tree: &SourceTree) -> Names<'_> {
    Names {
        identity: tree.first().map(|first| &first.identity),
        capture: tree.first().and_then(FrozenSource::only_file),
    }
}

/// The proofs of each document's citations, in the order in which they stand. Each cited file is
/// read once, however many of the documents cite it. Repairs name `run` in their commands.
pub fn prove(documents: &[&Document], tree: &SourceTree, run: &RunId) -> Vec<Vec<Proof>> {
    let context = citation_context(tree);
    let mut proofs: Vec<Vec<Proof>> = Vec::new();
    for document in documents {
        let citations = citation::find(document, context).into_iter();
        proofs.push(
            citations
                .filter_map(|citation| target::resolve(citation, tree))
                .collect(),
        );
    }

    let mut by_file: BTreeMap<(usize, String), Vec<&mut Proof>> = BTreeMap::new();
    for proof in proofs.iter_mut().flatten() {
        if let Some(cited) = &proof.cited
            && tree.sources()[cited.source].is_at_hand()
        {
            let key = (cited.source, cited.place.path.clone());
            by_file.entry(key).or_default().push(proof);
        }
    }

    let mut suggestions = nearest::Budget::default();
    for ((source, path), mut citing) in by_file {
        let prover = FileProver {
            tree,
            source: &tree.sources()[source],
            path: &path,
            run,
        };
        if let Err(findings) = prover.prove(&mut citing, &mut suggestions) {
            blame_on_file(&mut citing, findings);
        }
    }
    proofs
}

/// A file that is not there makes its citations false. One that cannot be read leaves them open.
fn blame_on_file(proofs: &mut [&mut Proof], findings: Findings) {
    for finding in findings {
        let verdict = match finding.code {
            Code::CitedFile => Verdict::False,
            _ => Verdict::Skipped,
        };
        let finding = Rc::new(finding);
        for proof in proofs.iter_mut() {
            proof.conclude(verdict, Rc::clone(&finding));
        }
    }
}

fn cited_lines(proof: &Proof) -> &[LineRange] {
    proof.cited.as_ref().map_or(&[], |cited| &cited.place.lines)
}

/// Judges all the citations of one file.
struct FileProver<'a> {
    tree: &'a SourceTree,
    source: &'a FrozenSource,
    path: &'a str,
    run: &'a RunId,
}

impl FileProver<'_> {
    fn prove(&self, proofs: &mut [&mut Proof], suggestions: &mut nearest::Budget) -> Outcome<()> {
        if self.is_settled_by_existing(proofs)? {
            for proof in proofs {
                proof.verdict = Verdict::Proved;
            }
            return Ok(());
        }

        let file = self.tree.file(self.path)?;
        let sought: Vec<Sought<'_>> = proofs.iter().filter_map(|proof| sought(proof)).collect();
        let (line_count, found) = search::find(&file, &sought)?;

        let mut found = found.into_iter();
        let mut false_quotes = Vec::new();
        for proof in proofs {
            self.judge_lines(proof, line_count);
            if proof.citation.quoted.is_none() {
                continue;
            }
            match found.next() {
                Some(Found::AsCited(lines)) => proof.found = Some(lines),
                Some(Found::Elsewhere(lines)) => self.misplace(proof, lines),
                Some(Found::Nowhere) | None => false_quotes.push(&mut **proof),
            }
        }
        self.refuse(&file, false_quotes, suggestions)
    }

    /// Whether the citations only say that the path exists, and it does. Then it need not be read.
    fn is_settled_by_existing(&self, proofs: &[&mut Proof]) -> Outcome<bool> {
        let needs_text =
            |proof: &Proof| proof.citation.quoted.is_some() || !cited_lines(proof).is_empty();
        if proofs.iter().any(|proof| needs_text(proof)) {
            return Ok(false);
        }

        let may_be_folder = |proof: &Proof| match &proof.citation.reference {
            Reference::Permalink(link) => link.may_be_folder(),
            _ => false,
        };
        Ok(match self.tree.kind_at(self.path)? {
            Some(Kind::File) => true,
            Some(_) => proofs.iter().all(|proof| may_be_folder(proof)),
            None => false,
        })
    }

    fn judge_lines(&self, proof: &mut Proof, line_count: u64) {
        let Some(range) = cited_lines(proof)
            .iter()
            .find(|range| !range.fits(line_count))
        else {
            proof.verdict = Verdict::Proved;
            return;
        };

        let message = format!(
            "{} has {} at {}, so it has no `{range}`",
            quote_for_message(self.path),
            counted(usize::try_from(line_count).unwrap_or(usize::MAX), "line"),
            self.source.short_revision()
        );
        let help = format!(
            "lines count from 1, lowest first; see them with: aas source show {} {}",
            self.run,
            shell_word(&printable(self.path))
        );
        proof.conclude(
            Verdict::False,
            Finding::new(Code::CitedLines, message, help),
        );
    }

    /// The words are the source's, so the quote stays proved, and gets its true lines.
    fn misplace(&self, proof: &mut Proof, lines: LineRange) {
        proof.found = Some(lines);
        if proof.verdict == Verdict::Proved {
            let truth = quote_for_message(format!("{}:{lines}", self.path));
            let message = format!("the quote is at {truth}, outside the lines that it cites");
            let finding = Finding::new(Code::QuoteMisplaced, message, format!("cite {truth}"));
            proof.conclude(Verdict::Proved, finding);
        }
    }

    fn refuse(
        &self,
        file: &SourceFile<'_>,
        proofs: Vec<&mut Proof>,
        suggestions: &mut nearest::Budget,
    ) -> Outcome<()> {
        let quotes = proofs
            .iter()
            .filter_map(|proof| proof.citation.quoted.as_deref());
        let mut nearest = nearest::find(file, quotes, suggestions)?.into_iter();

        let run = self.run;
        let message = format!(
            "this text is not in {} at {}",
            quote_for_message(self.path),
            self.source.short_revision()
        );
        for proof in proofs {
            let help = match nearest.next().flatten() {
                Some(near) => {
                    let place = format!("{}:{}", printable(self.path), near.lines);
                    let command = format!("aas source quote {run} {}", shell_word(&place));
                    format!(
                        "the nearest text is {place}: {}\n{command}",
                        printable(&near.text)
                    )
                }
                None => format!(
                    "find the real text with `aas source grep {run} REGEX`, and paste what `aas source quote` prints"
                ),
            };
            proof.conclude(
                Verdict::False,
                Finding::new(Code::QuoteNotFound, &message, help),
            );
        }
        Ok(())
    }
}

fn sought(proof: &Proof) -> Option<Sought<'_>> {
    Some(Sought {
        text: proof.citation.quoted.as_deref()?,
        lines: cited_lines(proof),
    })
}
