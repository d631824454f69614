//! The audits beside a retained result.

use std::collections::HashMap;

use super::file::{self, Audit, LONGEST_LABEL};
use super::grounds::SourceTexts;
use super::sitting::json_files;
use super::standing::{AuditedDocuments, JudgedPassage, Standing};
use super::verdict::{LONGEST_REASON, MOST_PLACES, PassageVerdict, unfit_text};
use crate::check::passage::{self, Passage};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::secrets;
use crate::diagnostic::wording::{listed, quote_for_message};
use crate::io::view::View;
use crate::model::declared_source::DeclaredSource;
use crate::model::file::File;
use crate::model::layout::DocumentKind;
use crate::model::run_id::{RunId, parse_date};
use crate::publication::Publication;
use crate::source::tree::SourceTree;

const FROM_GIT: &str = "an audit is never edited or moved: take it from Git, or remove a copy";

/// The review, unless it has been replaced, and the result.
pub fn documents(view: &View<'_>, publication: &Publication) -> Outcome<AuditedDocuments> {
    let mut documents = Vec::new();
    if publication.is_current() {
        let review = publication.review_file(view)?;
        documents.push((DocumentKind::Review, review.document()?));
    }
    let result = publication.result_file(view)?;
    documents.push((DocumentKind::Result, result.document()?));
    Ok(documents)
}

/// How its audit stands, or `None` if it has none. One that is not sound is an error.
pub fn standing(view: &View<'_>, publication: &Publication) -> Outcome<Option<Standing>> {
    let audits = in_force(view, publication, &SourceTree::default())?;
    if audits.is_empty() {
        return Ok(None);
    }
    Ok(Some(Standing::of(&documents(view, publication)?, audits)))
}

/// Its [`audits`], and each `wrong` on the publication that it revises which it has left unanswered.
/// A colleague may have added that while the revision was made in another clone.
pub fn in_force(
    view: &View<'_>,
    publication: &Publication,
    tree: &SourceTree,
) -> Outcome<Vec<Audit>> {
    with_unanswered(view, view, publication, audits(view, publication, tree)?)
}

/// `own`, and the unanswered objections to the revised publication as `then` shows it.
pub fn with_unanswered(
    view: &View<'_>,
    then: &View<'_>,
    publication: &Publication,
    own: Vec<Audit>,
) -> Outcome<Vec<Audit>> {
    let revised = publication.revises.as_deref().and_then(RunId::parse);
    let revised = revised.filter(|run| then.exists(&run.audits_folder()));

    // What is not sound there is reported with its own result.
    let Some(Ok(Some(earlier))) = revised.map(|run| Publication::of_result(then, &run)) else {
        return Ok(own);
    };
    let sources = publication.sources(view, &mut Findings::default());
    let objections = objections(then, &earlier, &sources).unwrap_or_default();
    if objections.is_empty() {
        return Ok(own);
    }

    let mut standing = Standing::of(&documents(view, publication)?, own);
    for mut audit in objections {
        let wrongs = audit.verdicts.iter();
        audit.verdicts = Vec::from_iter(wrongs.flat_map(|it| unanswered(it, &standing.passages)));
        audit.controls = None;
        if !audit.verdicts.is_empty() {
            standing.audits.push(audit);
        }
    }
    Ok(standing.audits)
}

/// The audits of `earlier` with only their `wrong` verdicts, as a revision on `sources` takes them over.
pub fn objections(
    view: &View<'_>,
    earlier: &Publication,
    sources: &[DeclaredSource],
) -> Outcome<Vec<Audit>> {
    let has_moved = earlier.sources(view, &mut Findings::default()) != sources;
    let mut audits = audits(view, earlier, &SourceTree::default())?;
    for audit in &mut audits {
        audit.verdicts.retain(PassageVerdict::is_wrong);
        for wrong in &mut audit.verdicts {
            wrong.carried_from.get_or_insert(earlier.run.clone());
            if has_moved {
                wrong.at.clear();
                wrong.cited_sha256 = None;
            }
        }
    }
    audits.retain(|audit| !audit.verdicts.is_empty());
    Ok(audits)
}

/// `wrong` on each passage that has inherited it, unless that has it already or was judged since.
fn unanswered(wrong: &PassageVerdict, passages: &[JudgedPassage]) -> Vec<PassageVerdict> {
    let mut heirs = wrong.heirs(passages.iter().map(|judged| &judged.passage));
    heirs.retain(|heir| {
        // Nobody's word overrules a `wrong` on the very same passage and lines.
        let answers = |verdict: &PassageVerdict| {
            let is_on_same =
                verdict.passage == wrong.passage && verdict.cited_sha256 == wrong.cited_sha256;
            let is_later = verdict.carried_from.is_none() && !is_on_same;
            verdict.beside == heir.beside
                && (verdict.is_wrong() || verdict.is_retraction() || is_later)
        };
        let mut verdicts = passages.iter().flat_map(|judged| &judged.verdicts);
        !verdicts.any(|(_, it)| it.passage == heir.passage && answers(it))
    });
    heirs
}

/// Its audits, each held to its documents. The places that they name are looked up as far as `tree`
/// has them.
pub fn audits(
    view: &View<'_>,
    publication: &Publication,
    tree: &SourceTree,
) -> Outcome<Vec<Audit>> {
    let paths = json_files(view, &publication.run.audits_folder())?;
    if paths.is_empty() {
        return Ok(Vec::new());
    }

    let mut passages = HashMap::new();
    for (kind, document) in documents(view, publication)? {
        let own = passage::passages(&document, Some(kind)).into_iter();
        passages.extend(own.map(|passage| (passage.id.clone(), passage)));
    }
    let checker = AuditChecker {
        publication,
        result: &*publication.result_file(view)?,
        passages,
        texts: tree.first().map(|_| SourceTexts::new(tree)),
    };

    let mut findings = Findings::default();
    let mut audits = Vec::new();
    for path in paths {
        view.refuse_symlinks(&path)?;
        if let Some(file) = view.read(&path)? {
            audits.extend(findings.ok_or_record(checker.read(&file)));
        }
    }
    findings.finish_with(Some(audits))
}

/// A pull request need not have run `aas`, so a file is held to all that `audit record` demands and
/// that can be told from the publication.
struct AuditChecker<'a> {
    publication: &'a Publication,
    result: &'a File,
    passages: HashMap<String, Passage>,
    texts: Option<SourceTexts<'a>>,
}

impl AuditChecker<'_> {
    fn read(&self, file: &File) -> Outcome<Audit> {
        let invalid = |message: String| Finding::new(Code::AuditInvalid, message, FROM_GIT);
        let audit: Audit = file::parse(file).map_err(|findings| {
            findings.map(|finding| Finding {
                code: Code::AuditInvalid,
                ..finding
            })
        })?;

        // The verdicts on other documents would all be wrong here, and tell nothing more.
        if let Some(flaw) = self.flaw_of_head(&audit) {
            return Err(invalid(flaw.to_owned()).at(&file.path).into());
        }

        let unfit = unfit_text("`by`", &audit.by, LONGEST_LABEL, Code::AuditInvalid);
        let mut findings = Findings::from(unfit);
        for verdict in &audit.verdicts {
            if let Some(flaw) = self.flaw_of(verdict) {
                let passage = quote_for_message(&verdict.passage);
                findings.push(invalid(format!("the verdict on {passage} {flaw}")));
            }
        }
        let findings = findings.map(|finding| finding.at(&file.path));
        findings.finish_with(Some(audit))
    }

    fn flaw_of_head(&self, audit: &Audit) -> Option<&'static str> {
        let review = self.publication.review_digest;
        if audit.result_sha256 != Some(self.result.digest()) {
            Some("this audit pins another result than the one beside it")
        } else if review.is_some() && audit.review_sha256 != review {
            Some("this audit pins another review than that of its run")
        } else if audit.controls.is_some_and(|it| it.caught > it.planted) {
            Some("this audit says that more errors were caught than planted")
        } else if parse_date(&audit.date).is_none() {
            Some("the `date` of this audit is no day")
        } else {
            None
        }
    }

    fn flaw_of(&self, verdict: &PassageVerdict) -> Option<String> {
        let said = [&verdict.reason, &verdict.dispute].into_iter().flatten();
        let mut unfit = said.filter_map(|it| unfit_text("text", it, LONGEST_REASON, Code::Usage));
        if let Some(unfit) = unfit.next() {
            return Some(format!("is unfit to publish: its {}", unfit.message));
        }

        let words = verdict.words.iter().chain(&verdict.retracted);
        let mut quoted = words.chain(&verdict.at);
        if quoted.any(|it| secrets::find(it.as_bytes()).next().is_some()) {
            return Some("holds what looks like a secret".to_owned());
        }
        if verdict.at.len() > MOST_PLACES {
            return Some(format!("has more than {MOST_PLACES} places"));
        }
        if !verdict.lacking().is_empty() {
            return Some(format!("lacks {}", listed(verdict.lacking(), "and")));
        }

        let Some(passage) = self.passages.get(&verdict.passage) else {
            let is_of_review = verdict.passage.starts_with(DocumentKind::Review.name());
            let is_gone = is_of_review && !self.publication.is_current();
            return (!is_gone).then(|| "is on no passage of this publication".to_owned());
        };
        let blocks = if verdict.beside {
            &passage.beside[..]
        } else {
            std::slice::from_ref(&passage.block)
        };
        if verdict.words.is_some() && !blocks.iter().any(|it| verdict.has_words_in(it)) {
            return Some("has `words` that the passage does not".to_owned());
        }

        // Without a digest, nobody has said that these lines are in this source.
        verdict.at_sha256?;
        match self.texts.as_ref()?.digest_at(&verdict.at) {
            Ok(now) if now.is_none() || now == verdict.at_sha256 => None,
            Ok(_) => Some("was given on other lines than those at `at`".to_owned()),
            Err(why) => Some(format!("has a false `at`: {}", why.worst_message())),
        }
    }
}
