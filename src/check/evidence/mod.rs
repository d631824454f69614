//! Proves quotes and anchors against the frozen source.

pub mod claims;
mod fold;
mod nearest;
pub mod search;

use std::collections::BTreeMap;

use self::claims::Claim;
use self::search::{Found, Sought};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::{counted, printable, quote_for_message, shell_word};
use crate::io::git::Kind;
use crate::model::run_id::RunId;
use crate::source::frozen::{Content, FrozenSource, SourceFile};
use crate::syntax::citation::{Citations, Flaw, Names};
use crate::syntax::document::Document;
use crate::syntax::identity::Identity;

/// What evidence is compared with.
#[derive(Clone, Copy)]
pub enum Against<'a> {
    Source(&'a FrozenSource),
    /// The source is not at hand, so only the revisions that citations name can be compared.
    Record {
        identity: &'a Identity,
        revision: &'a str,
    },
    /// The run froze no source, so nothing can be quoted.
    Nothing,
}

pub struct Cited<'a> {
    pub document: &'a Document,
    pub citations: Citations,
}

impl<'a> Cited<'a> {
    pub fn new(document: &'a Document, against: Against<'_>) -> Self {
        let names = match against {
            Against::Source(source) => source.names(),
            Against::Record { identity, .. } => Names {
                identity: Some(identity),
                capture: None,
            },
            Against::Nothing => Names::default(),
        };
        Self {
            document,
            citations: Citations::of(document, names),
        }
    }
}

/// What one document cites.
#[derive(Clone, Copy, Default, Debug)]
pub struct Tally {
    pub quotes: usize,
    /// Quotes that were not looked for, because their source or its object was not at hand.
    pub skipped: usize,
    pub anchors: usize,
}

/// Reads each cited file once, however many of the documents cite it.
pub fn check(documents: &[Cited<'_>], against: Against<'_>, run: &RunId) -> (Findings, Vec<Tally>) {
    let (mut findings, mut tallies) = (Findings::default(), Vec::new());
    let mut by_file: BTreeMap<&str, Vec<(usize, Claim<'_>)>> = BTreeMap::new();
    for (index, cited) in documents.iter().enumerate() {
        for (span, flaw) in &cited.citations.flaws {
            findings.push(cited.document.text.locate(span.clone(), malformed(*flaw)));
        }
        let claims = claims::of(cited, against, &mut findings);
        let quotes = cited.citations.quotes.len();
        let skipped = if matches!(against, Against::Source(_)) {
            0
        } else {
            quotes
        };
        tallies.push(Tally {
            quotes,
            skipped,
            anchors: claims.iter().filter(|claim| claim.quote.is_none()).count(),
        });
        for claim in claims {
            by_file.entry(claim.path).or_default().push((index, claim));
        }
    }
    let Against::Source(source) = against else {
        return (findings, tallies);
    };
    let mut prover = Prover {
        source,
        run,
        findings,
        suggestions: nearest::Budget::default(),
    };
    for (path, claims) in by_file {
        let (owners, claims): (Vec<usize>, Vec<Claim<'_>>) = claims.into_iter().unzip();
        let Err(unreadable) = prover.prove(path, &claims) else {
            continue;
        };
        for (owner, claim) in owners.into_iter().zip(&claims) {
            for finding in unreadable.iter() {
                tallies[owner].skipped +=
                    usize::from(claim.quote.is_some() && finding.code != Code::CitedFile);
                prover.findings.push(claim.locate(finding.clone()));
            }
        }
    }
    (prover.findings, tallies)
}

fn malformed(flaw: Flaw) -> Finding {
    let (message, help) = match flaw {
        Flaw::NoText => (
            "this attribution has no quoted text above it",
            "put the text directly above it, with no blank line between",
        ),
        Flaw::NoSource => (
            "this quotation ends in `---` without naming a source",
            "complete the line as --- `path` @ `commit`, or remove it",
        ),
        Flaw::TooDeep => (
            "this quotation is nested past the limit of 16 levels, so its quotes cannot be checked",
            "nest it less deeply",
        ),
    };
    Finding::new(Code::QuoteMalformed, message, help)
}

struct Prover<'a> {
    source: &'a FrozenSource,
    run: &'a RunId,
    findings: Findings,
    suggestions: nearest::Budget,
}

impl Prover<'_> {
    /// Judges every claim on one file, or fails if the file cannot be read.
    fn prove(&mut self, path: &str, claims: &[Claim<'_>]) -> Outcome<()> {
        if let Content::Commit(commit) = &self.source.content
            && claims
                .iter()
                .all(|claim| claim.quote.is_none() && claim.lines.is_empty())
            && let Some(entry) = commit.entry(path)?
            && (entry.kind == Kind::File || claims.iter().all(|claim| claim.may_be_folder))
        {
            return Ok(());
        }
        let file = self.source.file(path)?;
        let quoting: Vec<&Claim<'_>> = claims
            .iter()
            .filter(|claim| claim.quote.is_some())
            .collect();
        let (line_count, found) = search::find(
            &file,
            &quoting
                .iter()
                .filter_map(|claim| claim.sought())
                .collect::<Vec<Sought<'_>>>(),
        )?;
        let fits = |claim: &Claim<'_>| claim.lines.iter().all(|range| range.fits(line_count));
        for claim in claims {
            if let Some(range) = claim.lines.iter().find(|range| !range.fits(line_count)) {
                let length = counted(usize::try_from(line_count).unwrap_or(usize::MAX), "line");
                let message = format!(
                    "{} has {length} at {}, so it has no `{range}`",
                    quote_for_message(path),
                    self.source.short_revision()
                );
                let help = format!(
                    "lines count from 1, lowest first; see them with: aas source show {} {}",
                    self.run,
                    shell_word(&printable(path))
                );
                self.findings
                    .push(claim.locate(Finding::new(Code::CitedLines, message, help)));
            }
        }
        let mut false_quotes = Vec::new();
        for (claim, found) in quoting.into_iter().zip(found) {
            match found {
                Found::Nowhere => false_quotes.push(claim),
                Found::Elsewhere(lines) if fits(claim) => {
                    let truth = format!("{path}:{lines}");
                    let message = format!(
                        "the quote is at {}, outside the lines that it cites",
                        quote_for_message(&truth)
                    );
                    self.findings.push(claim.locate(Finding::new(
                        Code::QuoteMisplaced,
                        message,
                        format!("cite {}", quote_for_message(&truth)),
                    )));
                }
                _ => {}
            }
        }
        self.refuse(path, &file, &false_quotes)
    }

    fn refuse(&mut self, path: &str, file: &SourceFile<'_>, claims: &[&Claim<'_>]) -> Outcome<()> {
        let quotes: Vec<_> = claims.iter().filter_map(|claim| claim.quote).collect();
        let mut nearest = nearest::find(
            file,
            quotes.iter().map(|quote| quote.text.as_str()),
            &mut self.suggestions,
        )?
        .into_iter();
        let (run, name) = (self.run, printable(path));
        for (claim, quote) in claims.iter().zip(quotes) {
            let help = match nearest.next().flatten() {
                Some(near) => {
                    let place = format!("{name}:{}", near.lines);
                    format!(
                        "the nearest text is {place}: {}\naas source quote {run} {}",
                        printable(&near.text),
                        shell_word(&place)
                    )
                }
                None => format!(
                    "find the real text with `aas source grep {run} REGEX`, and paste what `aas source quote` prints"
                ),
            };
            let message = format!(
                "this text is not in {} at {}",
                quote_for_message(path),
                self.source.short_revision()
            );
            self.findings.push(claim.document.text.locate(
                quote.span.clone(),
                Finding::new(Code::QuoteNotFound, message, help),
            ));
        }
        Ok(())
    }
}
