//! What a verdict rests on, and so whether it still stands after an edit or a revision.

use std::cell::RefCell;
use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::file::Audit;
use super::standing::AuditedDocuments;
use super::verdict::PassageVerdict;
use crate::check::evidence::proof::{Proof, Verdict};
use crate::check::evidence::prove;
use crate::check::passage::{self, Passage};
use crate::check::types::records::Records;
use crate::diagnostic::credentials::masked;
use crate::diagnostic::finding::Outcome;
use crate::model::digest::{Digest, Hasher};
use crate::model::layout::DocumentKind;
use crate::model::run_id::RunId;
use crate::source::file::SourceFile;
use crate::source::lines;
use crate::source::tree::SourceTree;
use crate::syntax::document::Document;
use crate::syntax::place::Place;
use crate::syntax::words::folded;

/// A passage, and what it cites.
pub struct Ground {
    pub passage: Passage,
    /// Of the text that it cites, itself and through records. Where that text stands is no part of it.
    pub cited: Digest,
    /// Whether there is any such text.
    pub cites: bool,
    /// Whether it has citations of its own, and each names a place that can be followed.
    pub is_anchored: bool,
}

/// The passages of a review and its result, against their sources as they are now.
pub struct Grounds<'a> {
    pub passages: Vec<Ground>,
    /// The passages of each record.
    pub records: HashMap<String, Range<usize>>,
    positions: HashMap<String, usize>,
    pub texts: SourceTexts<'a>,
}

impl<'a> Grounds<'a> {
    /// `proofs` are those of each of the `documents`.
    pub fn of(
        documents: &AuditedDocuments,
        proofs: &[impl AsRef<[Proof]>],
        tree: &'a SourceTree,
    ) -> Self {
        let texts = SourceTexts::new(tree);
        let mut passages = Vec::new();
        let mut records = HashMap::new();

        for ((kind, document), proofs) in documents.iter().zip(proofs) {
            let own = passage::passages(document, Some(*kind));
            if *kind == DocumentKind::Result {
                records = records_among(&own, document, passages.len());
            }
            for passage in own {
                passages.push(texts.ground(passage, document, proofs.as_ref()));
            }
        }

        add_records(&mut passages, &records);
        let ids = passages.iter().map(|ground| ground.passage.id.clone());
        Self {
            positions: ids.zip(0..).collect(),
            passages,
            records,
            texts,
        }
    }

    pub fn position(&self, id: &str) -> Option<usize> {
        self.positions.get(id).copied()
    }

    pub fn get(&self, id: &str) -> Option<&Ground> {
        Some(&self.passages[self.position(id)?])
    }

    /// Whether the verdict was given on just the words and the lines that are here now.
    pub fn is_current(&self, verdict: &PassageVerdict) -> bool {
        let Some(ground) = self.get(&verdict.passage) else {
            return false;
        };
        if verdict.cited_sha256 != Some(ground.cited) {
            return false;
        }

        match (verdict.at_sha256, self.texts.digest_at(&verdict.at)) {
            (Some(then), Ok(Some(now))) => then == now,
            (_, now) => now.is_ok(),
        }
    }

    pub fn each_passage(&self) -> impl Iterator<Item = &Passage> + Clone {
        self.passages.iter().map(|ground| &ground.passage)
    }

    /// The [heirs](PassageVerdict::heirs) of a verdict, if it is a `wrong` that is no longer current.
    pub fn heirs(&self, verdict: &PassageVerdict) -> Vec<PassageVerdict> {
        if !verdict.is_wrong() || self.is_current(verdict) {
            return Vec::new();
        }
        verdict.heirs(self.each_passage())
    }

    /// Those that no reader has judged since. `ended` is from [`Audit::ended`].
    pub fn open_heirs(
        &self,
        wrong: &PassageVerdict,
        ended: &HashSet<&String>,
    ) -> Vec<PassageVerdict> {
        let mut heirs = self.heirs(wrong);
        heirs.retain(|heir| {
            let is_judged = !heir.beside && ended.contains(&wrong.key_on(&heir.passage));
            !is_judged && !ended.contains(&wrong.key())
        });
        heirs
    }

    /// The audits with only the verdicts that stand, each under the ID that its passage has now.
    pub fn settle(&self, audits: &[&Audit]) -> Vec<Audit> {
        let mut settled = Vec::new();
        for audit in audits {
            let ended = audit.ended(audits.iter().copied());
            let mut verdicts = Vec::new();
            for verdict in audit.effective() {
                if self.is_current(verdict) {
                    verdicts.push(verdict.clone());
                } else {
                    verdicts.extend(self.open_heirs(verdict, &ended));
                }
            }

            verdicts.sort_by_key(|verdict| self.position(&verdict.passage));
            settled.push(Audit {
                verdicts,
                ..Audit::clone(audit)
            });
        }
        settled
    }
}

/// The proofs of each of the documents of `run`.
pub fn proofs_of(documents: &AuditedDocuments, tree: &SourceTree, run: &RunId) -> Vec<Vec<Proof>> {
    let parsed = Vec::from_iter(documents.iter().map(|(_, document)| &**document));
    prove(&parsed, tree, run)
}

/// The passages of each record of `result`, whose first passage is the `offset`th of all.
fn records_among(
    passages: &[Passage],
    result: &Document,
    offset: usize,
) -> HashMap<String, Range<usize>> {
    let before = |place| offset + passages.partition_point(|it| it.block.span.start < place);
    let declarations = Records::of(result, DocumentKind::Result).declarations();

    let mut records = HashMap::new();
    for record in declarations {
        let own = before(record.span.start)..before(record.span.end);
        records.insert(record.id.to_owned(), own);
    }
    records
}

/// Adds to what each passage cites itself all that the records which it names cite.
fn add_records(passages: &mut [Ground], records: &HashMap<String, Range<usize>>) {
    let mut of_record = HashMap::new();
    for (id, own) in records {
        let citing = passages[own.clone()].iter().filter(|ground| ground.cites);
        if let Some(digest) = joined(citing.map(|ground| ground.cited)) {
            of_record.insert(id, digest);
        }
    }

    for ground in passages {
        let named = ground.passage.records.iter();
        let through = joined(named.filter_map(|id| of_record.get(id).copied()));
        if let Some(through) = through {
            ground.cited = Digest::of(format!("{}{through}", ground.cited));
            ground.cites = true;
        }
    }
}

/// One digest for several in their order, and `None` for none.
fn joined(digests: impl IntoIterator<Item = Digest>) -> Option<Digest> {
    let all: String = digests.into_iter().map(|it| it.to_string()).collect();
    (!all.is_empty()).then(|| Digest::of(all))
}

/// Digests of places in the sources. Each file is opened once, and each place read once.
pub struct SourceTexts<'a> {
    tree: &'a SourceTree,
    files: RefCell<HashMap<String, SourceFile<'a>>>,
    digests: RefCell<HashMap<String, Outcome<Digest>>>,
}

impl<'a> SourceTexts<'a> {
    pub fn new(tree: &'a SourceTree) -> Self {
        Self {
            tree,
            files: RefCell::default(),
            digests: RefCell::default(),
        }
    }

    /// A passage with what it cites itself.
    fn ground(&self, passage: Passage, document: &Document, proofs: &[Proof]) -> Ground {
        let checked = |proof: &&Proof| proof.verdict != Verdict::Unchecked;
        let own = Vec::from_iter(passage.proofs(proofs).iter().filter(checked));
        let cited = joined(own.iter().map(|proof| self.of_proof(proof, document)));

        Ground {
            cited: cited.unwrap_or(Digest::of("")),
            cites: cited.is_some(),
            is_anchored: cited.is_some() && own.iter().all(|proof| proof.cited.is_some()),
            passage,
        }
    }

    /// What has no lines to read, such as a folder or a search, stands for itself.
    fn of_proof(&self, proof: &Proof, document: &Document) -> Digest {
        let written = &document.text.content[proof.citation.span.clone()];
        match (&proof.citation.quoted, &proof.cited) {
            (Some(quoted), _) => Digest::of(folded(quoted)),
            (None, Some(cited)) => {
                let digest = self.digest(&cited.place);
                digest.unwrap_or_else(|_| Digest::of(cited.place.to_string()))
            }
            (None, None) => Digest::of(folded(written)),
        }
    }

    /// The digest of the text at `places`, each of which has to exist. `None` if there are none, or
    /// if a seal has only the name of one.
    pub fn digest_at(&self, places: &[String]) -> Outcome<Option<Digest>> {
        let mut digests = Vec::new();
        for place in places {
            let place = Place::parse(place);
            let is_lacking = self.tree.locate(&place.path).is_some_and(|located| {
                !located.source.is_at_hand() || located.source.expect_bytes(located.path).is_err()
            });
            if !is_lacking {
                digests.push(self.digest(&place)?);
            }
        }

        let is_whole = digests.len() == places.len();
        Ok(joined(digests).filter(|_| is_whole))
    }

    fn digest(&self, place: &Place) -> Outcome<Digest> {
        let mut digests = self.digests.borrow_mut();
        let digest = digests.entry(place.to_string());
        digest.or_insert_with(|| self.read(place)).clone()
    }

    fn read(&self, place: &Place) -> Outcome<Digest> {
        let mut files = self.files.borrow_mut();
        let file = match files.entry(place.whole_text().to_string()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(self.tree.text(place)?),
        };

        // The digest is published, and that of a weak password could be guessed.
        let mut hasher = Hasher::default();
        let count = lines::each_line_at(file, place, |line| {
            hasher.update(masked(&String::from_utf8_lossy(line.bytes)).as_bytes());
            hasher.update("\n");
        })?;

        if place.lines.iter().any(|range| !range.fits(count)) {
            return Err(lines::too_few(place, count, "line").into());
        }
        Ok(hasher.finish())
    }
}
