//! Judges all the citations of one file.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::fold::Extent;
use super::nearest;
use super::proof::{Proof, Verdict};
use super::search::{self, Bounds, Position, Sighting, Sought};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::{counted, printable, quote_for_message, shell_word};
use crate::io::git::Kind;
use crate::model::run_id::RunId;
use crate::source::file::SourceFile;
use crate::source::frozen::FrozenSource;
use crate::source::notebook::{self, Cell};
use crate::source::tree::SourceTree;
use crate::syntax::citation::{CitationKind, Reference};
use crate::syntax::place::{LineRange, Place, Section};

pub struct FileProver<'a> {
    pub tree: &'a SourceTree,
    pub source: &'a FrozenSource,
    /// The file's path in the tree.
    pub path: &'a str,
    /// `None` for a plain file.
    pub run: Option<&'a RunId>,
    pub suggestions: &'a mut nearest::Budget,
}

impl FileProver<'_> {
    pub fn prove(&mut self, mut proofs: Vec<&mut Proof>) {
        // A citation that only says that the path exists needs no reading.
        let kind = self.tree.kind_at(self.path).ok().flatten();
        proofs.retain_mut(|proof| {
            let is_settled = !needs_text(proof)
                && kind.is_some_and(|kind| kind == Kind::File || may_be_folder(proof));
            if is_settled {
                proof.bear_out();
            }
            !is_settled
        });
        if proofs.is_empty() {
            return;
        }

        if let Err(findings) = self.prove_in_file(&mut proofs) {
            blame_on_file(&mut proofs, findings);
        }
        if let Some(reason) = self.source.other_text() {
            excuse_by_extractor(&mut proofs, reason);
        }
    }

    fn prove_in_file(&mut self, proofs: &mut [&mut Proof]) -> Outcome<()> {
        let file = self.tree.file(self.path)?;

        let mut in_file = Vec::new();
        let mut by_cell: BTreeMap<u64, Vec<&mut Proof>> = BTreeMap::new();
        for proof in proofs.iter_mut() {
            match proof.cited.as_ref().and_then(|cited| cited.place.cell()) {
                Some(cell) => by_cell.entry(cell).or_default().push(proof),
                None => in_file.push(&mut **proof),
            }
        }

        if !in_file.is_empty() {
            self.prove_in_text(&file, None, in_file)?;
        }
        if !by_cell.is_empty() {
            self.prove_in_cells(by_cell)?;
        }
        if let Some(not_text) = self.tree.not_text(self.path, &file) {
            refuse_as_not_text(proofs, not_text.finding(self.path));
        }
        Ok(())
    }

    fn prove_in_cells(&mut self, by_cell: BTreeMap<u64, Vec<&mut Proof>>) -> Outcome<()> {
        let cells = self.tree.cells(self.path);
        for (number, mut proofs) in by_cell {
            let cells = cells.as_ref().map_err(Findings::clone);
            match cells.and_then(|cells| notebook::numbered(cells, number, self.path)) {
                Ok(cell) => self.prove_in_cell(cell, number, proofs)?,
                Err(findings) => blame_on_file(&mut proofs, findings),
            }
        }
        Ok(())
    }

    /// Words count as the notebook shows them, but lines may also be counted as it stores them.
    fn prove_in_cell(
        &mut self,
        cell: &Cell,
        number: u64,
        mut proofs: Vec<&mut Proof>,
    ) -> Outcome<()> {
        if cell.as_stored != cell.text {
            let stored = SourceFile::InMemory(cell.as_stored.clone().into_bytes());
            recount(&stored, &cell.file(), &mut proofs)?;
        }
        self.prove_in_text(&cell.file(), Some(Section::Cell(number)), proofs)
    }

    /// `text` is the file, or its `cell`.
    fn prove_in_text(
        &mut self,
        text: &SourceFile<'_>,
        cell: Option<Section>,
        mut proofs: Vec<&mut Proof>,
    ) -> Outcome<()> {
        let whole = Place {
            section: cell,
            ..Place::whole(self.path)
        };
        let (extent, found) = look_for(text, &mut proofs, Bounds::WholeWords)?;

        let mut doubtful = Vec::new();
        let mut as_whole_words = Vec::new();
        for (proof, found) in proofs.into_iter().zip(found) {
            self.judge_place(proof, &whole, extent);
            match found {
                None => {}
                Some(Sighting::AsCited(position)) => proof.found_at(position, extent),
                Some(found) => {
                    doubtful.push(proof);
                    as_whole_words.push(found);
                }
            }
        }
        if doubtful.is_empty() {
            return Ok(());
        }

        // A second search tells a quote that cuts a word from one that is not there.
        let (_, as_any_text) = look_for(text, &mut doubtful, Bounds::Any)?;
        let mut missing = Vec::new();
        for ((proof, whole_words), any_text) in
            doubtful.into_iter().zip(as_whole_words).zip(as_any_text)
        {
            match (whole_words, any_text) {
                (_, Some(Sighting::AsCited(position)))
                | (Sighting::Nowhere, Some(Sighting::Elsewhere(position))) => {
                    proof.found_at(position, extent);
                    proof.conclude(Verdict::False, self.cut(&whole, position));
                }
                (Sighting::Elsewhere(position), _) => misplace(proof, &whole, position, extent),
                _ => missing.push(proof),
            }
        }
        self.refuse(text, &whole, missing)
    }

    /// Whether the text has the lines and the page that are cited.
    fn judge_place(&self, proof: &mut Proof, whole: &Place, extent: Extent) {
        let Some(cited) = &mut proof.cited else {
            return;
        };
        let lacking_lines = cited
            .place
            .lines
            .iter()
            .find(|range| !range.fits(extent.lines));
        let lacking_page = cited
            .place
            .page()
            .filter(|page| !(1..=extent.pages).contains(page));

        let (has, lacks, counting) = match (lacking_lines, lacking_page) {
            (Some(range), _) => (
                counted(extent.lines, "line"),
                format!("`{range}`"),
                "lines count from 1, lowest first",
            ),
            (None, Some(page)) => (
                counted(extent.pages, "page"),
                format!("page {page}"),
                "pages count from 1, as in a browser",
            ),
            (None, None) => {
                for range in &mut cited.place.lines {
                    *range = range.closed(extent.lines);
                }
                return proof.bear_out();
            }
        };

        let name = quote_for_message(whole.to_string());
        let message = format!(
            "{name} has {has} at {}, so it has no {lacks}",
            self.source.short_revision()
        );
        let help = counting.to_owned() + &self.command("; see them with: ", "show", whole);
        proof.conclude(
            Verdict::False,
            Finding::new(Code::CitedLines, message, help),
        );
    }

    /// The end of a repair: `lead`, and a command. Without a run, there is no such command.
    fn command(&self, lead: &str, verb: &str, place: &Place) -> String {
        let Some(run) = self.run else {
            return String::new();
        };
        let place = place.to_string();
        format!(
            "{lead}aas source {verb} {run} {}",
            shell_word(&printable(&place))
        )
    }

    fn cut(&self, whole: &Place, position: Position) -> Finding {
        let place = with_lines(whole, position.lines);
        let message = format!(
            "this quote starts or ends inside a word or a number of {}",
            quote_for_message(place.to_string())
        );
        let help = format!(
            "quote the whole word, and see whether the claim still holds{}",
            self.command(": ", "quote", &place)
        );
        Finding::new(Code::QuoteCut, message, help)
    }

    fn refuse(
        &mut self,
        text: &SourceFile<'_>,
        whole: &Place,
        proofs: Vec<&mut Proof>,
    ) -> Outcome<()> {
        let quotes = proofs.iter().filter_map(|proof| {
            proof
                .citation
                .fenced_content()
                .or(proof.citation.quoted.as_deref())
        });
        let mut nearest = nearest::find(text, quotes, self.suggestions)?.into_iter();

        let name = quote_for_message(whole.to_string());
        for proof in proofs {
            let mut message = format!(
                "this text is not in {name} at {}",
                self.source.short_revision()
            );
            let help = match nearest.next().flatten() {
                Some(near) => {
                    if let Some(difference) = &near.hidden_difference {
                        message += &format!(": {difference}");
                    }
                    let place = with_lines(whole, near.lines);
                    let nearest_text = format!("the nearest text is {place}: {}", near.text);
                    printable(&nearest_text).into_owned() + &self.command("\n", "quote", &place)
                }
                None => match self.run {
                    Some(run) => format!(
                        "find the real text with `aas source grep {run} REGEX`, and paste what `aas source quote` prints"
                    ),
                    None => "nothing there is like it; copy the words from the file that has them"
                        .to_owned(),
                },
            };
            proof.conclude(
                Verdict::False,
                Finding::new(Code::QuoteNotFound, message, help),
            );
        }
        Ok(())
    }
}

fn with_lines(whole: &Place, lines: LineRange) -> Place {
    Place {
        lines: vec![lines],
        ..whole.clone()
    }
}

fn needs_text(proof: &Proof) -> bool {
    proof.citation.kind == CitationKind::Quote
        || proof
            .cited
            .as_ref()
            .is_some_and(|cited| cited.place.is_partial())
}

fn may_be_folder(proof: &Proof) -> bool {
    match &proof.citation.reference {
        Reference::Permalink { link, .. } => link.may_be_folder(),
        _ => true,
    }
}

/// Moves each citation whose lines are right for a cell as `stored` to its lines as `shown`.
fn recount(
    stored: &SourceFile<'_>,
    shown: &SourceFile<'_>,
    proofs: &mut [&mut Proof],
) -> Outcome<()> {
    let (stored_extent, as_stored) = look_for(stored, proofs, Bounds::WholeWords)?;
    let (extent, as_shown) = look_for(shown, proofs, Bounds::WholeWords)?;

    for (proof, sightings) in proofs.iter_mut().zip(as_stored.into_iter().zip(as_shown)) {
        let Some(cited) = &mut proof.cited else {
            continue;
        };
        let lines = &mut cited.place.lines;
        if lines.is_empty() || !lines.iter().all(|range| range.fits(stored_extent.lines)) {
            continue;
        }

        if let (Some(Sighting::AsCited(_)), Some(Sighting::Elsewhere(position))) = sightings {
            *lines = vec![position.lines];
        }
        for range in lines.iter_mut().filter(|range| !range.fits(extent.lines)) {
            range.first = range.first.min(extent.lines);
            range.last = extent.lines;
        }
    }
    Ok(())
}

/// Where each proof's quote is, if it has one. A fenced quote is tried as its raw lines first, and
/// then as the block's content, which becomes its text if that does better.
fn look_for(
    text: &SourceFile<'_>,
    proofs: &mut [&mut Proof],
    bounds: Bounds,
) -> Outcome<(Extent, Vec<Option<Sighting>>)> {
    let mut sought = Vec::new();
    for proof in proofs.iter() {
        let (Some(cited), Some(raw)) = (&proof.cited, &proof.citation.quoted) else {
            continue;
        };
        for text in [Some(raw.as_str()), proof.citation.fenced_content()]
            .into_iter()
            .flatten()
        {
            sought.push(Sought {
                text,
                lines: &cited.place.lines,
                page: cited.place.page(),
            });
        }
    }
    let (extent, found) = search::find(text, &sought, bounds)?;

    let mut found = found.into_iter();
    let mut answers = Vec::new();
    for proof in proofs {
        let raw = proof.citation.quoted.as_ref().and_then(|_| found.next());
        let content = proof
            .citation
            .fenced_content()
            .and_then(|content| Some((content, found.next()?)));
        match (raw, content) {
            (
                Some(Sighting::Nowhere),
                Some((content, better @ (Sighting::Elsewhere(_) | Sighting::AsCited(_)))),
            )
            | (Some(Sighting::Elsewhere(_)), Some((content, better @ Sighting::AsCited(_)))) => {
                proof.citation.quoted = Some(content.to_owned());
                proof.is_fenced = true;
                answers.push(Some(better));
            }
            _ => answers.push(raw),
        }
    }
    Ok((extent, answers))
}

/// The words are the source's, so the quote stays proved, and gets its true place.
fn misplace(proof: &mut Proof, whole: &Place, position: Position, extent: Extent) {
    proof.found_at(position, extent);
    if proof.verdict != Verdict::Proved {
        return;
    }

    let cites_page = proof
        .cited
        .as_ref()
        .is_some_and(|cited| cited.place.lines.is_empty());
    let (truth, problem) = if cites_page {
        let page = Place {
            section: Some(Section::Page(position.page)),
            ..whole.clone()
        };
        (page, "and does not start on the page that it cites")
    } else {
        (
            with_lines(whole, position.lines),
            "outside the lines that it cites",
        )
    };

    let truth = quote_for_message(truth.to_string());
    let finding = Finding::new(
        Code::QuoteMisplaced,
        format!("the quote is at {truth}, {problem}"),
        format!("cite {truth}"),
    );
    proof.conclude(Verdict::Proved, finding);
}

/// What is not there makes its citations false. What cannot be read leaves them open.
fn blame_on_file(proofs: &mut [&mut Proof], findings: Findings) {
    for finding in findings {
        let verdict = match finding.code {
            Code::CitedFile | Code::CitedLines => Verdict::False,
            _ => Verdict::Skipped,
        };

        let finding = Rc::new(finding);
        for proof in proofs.iter_mut() {
            proof.conclude(verdict, Rc::clone(&finding));
        }
    }
}

/// What the file is explains whatever else was wrong.
fn refuse_as_not_text(proofs: &mut [&mut Proof], finding: Finding) {
    let finding = Rc::new(finding);
    for proof in proofs {
        proof.findings.clear();
        proof.conclude(Verdict::False, Rc::clone(&finding));
    }
}

/// Text from another version of the extractor can bear a citation out, but cannot refute it.
fn excuse_by_extractor(proofs: &mut [&mut Proof], reason: &str) {
    let message = format!("this citation was skipped: {reason}");
    let help = "give `aas verify --source` the frozen text, or use the version of `aas` that published the review";
    let finding = Rc::new(Finding::new(Code::ExtractorDiffers, message, help));

    for proof in proofs {
        if proof.verdict == Verdict::False {
            proof.findings.clear();
            proof.conclude(Verdict::Skipped, Rc::clone(&finding));
        } else {
            proof
                .findings
                .retain(|finding| finding.code != Code::QuoteMisplaced);
        }
    }
}
