//! The state of each passage. This is all that a reader of a publication needs, and it needs no source.

use std::collections::HashMap;
use std::rc::Rc;

use serde::Serialize;

use super::file::Audit;
use super::verdict::{PassageVerdict, VerdictKind};
use crate::check::passage::{self, Block, Passage};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings};
use crate::diagnostic::wording::{
    clipped, code_span, counted, printable, quote_for_message, some_of,
};
use crate::model::layout::DocumentKind;
use crate::syntax::document::Document;
use crate::syntax::words;

/// The review and then the result, or as much of that as there is.
pub type AuditedDocuments = Vec<(DocumentKind, Rc<Document>)>;

/// The worst that stands of a passage, the worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum PassageState {
    Wrong,
    Disputed,
    Unshown,
    Supported,
    NoClaim,
    Unjudged,
}

impl PassageState {
    fn of(verdict: &PassageVerdict) -> Self {
        match verdict.verdict {
            VerdictKind::Wrong if verdict.dispute.is_some() => Self::Disputed,
            VerdictKind::Wrong => Self::Wrong,
            VerdictKind::Unshown => Self::Unshown,
            VerdictKind::Supported => Self::Supported,
            VerdictKind::NoClaim => Self::NoClaim,
        }
    }

    /// As its JSON spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Wrong => "wrong",
            Self::Disputed => "disputed",
            Self::Unshown => "unshown",
            Self::Supported => "supported",
            Self::NoClaim => "no-claim",
            Self::Unjudged => "unjudged",
        }
    }
}

/// A passage, with the verdicts that stand.
pub struct JudgedPassage {
    pub passage: Passage,
    pub document: Rc<Document>,
    /// Each after its reader's label.
    pub verdicts: Vec<(String, PassageVerdict)>,
}

impl JudgedPassage {
    pub fn state(&self) -> PassageState {
        let states = self.verdicts.iter().map(|(_, it)| PassageState::of(it));
        states.min().unwrap_or(PassageState::Unjudged)
    }

    /// The author's answer.
    pub fn dispute(&self) -> Option<&str> {
        let mut verdicts = self.verdicts.iter();
        verdicts.find_map(|(_, verdict)| verdict.dispute.as_deref())
    }

    /// The block that `verdict` is about.
    pub fn block_of(&self, verdict: &PassageVerdict) -> &Block {
        let mut beside = self.passage.beside.iter().filter(|_| verdict.beside);
        let found = beside.find(|block| verdict.has_words_in(block));
        found.unwrap_or(&self.passage.block)
    }

    /// Puts `finding` at the words that are called wrong, unless Markdown spells them otherwise.
    fn locate(&self, verdict: &PassageVerdict, finding: Finding) -> Finding {
        let text = &self.document.text;
        let block = self.block_of(verdict).span.clone();
        let sought = verdict.words.as_deref().unwrap_or_default();

        let span = match words::locate(&text.content[block.clone()], sought) {
            Some(found) => block.start + found.start..block.start + found.end,
            None => block,
        };
        text.locate(span, finding)
    }
}

/// How the audit of a run or a publication stands.
pub struct Standing {
    pub passages: Vec<JudgedPassage>,
    pub audits: Vec<Audit>,
}

impl Standing {
    /// `audits` are published or [settled](super::grounds::Grounds::settle), so that a passage's ID
    /// says all.
    pub fn of(documents: &AuditedDocuments, audits: Vec<Audit>) -> Self {
        let mut by_passage: HashMap<&str, Vec<_>> = HashMap::new();
        for audit in &audits {
            for verdict in audit.effective() {
                let verdicts = by_passage.entry(&verdict.passage).or_default();
                verdicts.push((audit.by.clone(), verdict.clone()));
            }
        }

        let mut passages = Vec::new();
        for (kind, document) in documents {
            for passage in passage::passages(document, Some(*kind)) {
                passages.push(JudgedPassage {
                    verdicts: by_passage.remove(passage.id.as_str()).unwrap_or_default(),
                    document: Rc::clone(document),
                    passage,
                });
            }
        }
        Self { passages, audits }
    }

    pub fn with_state(&self, state: PassageState) -> impl Iterator<Item = &JudgedPassage> {
        self.passages.iter().filter(move |it| it.state() == state)
    }

    pub fn summary(&self) -> AuditSummary {
        let count = |state| self.with_state(state).count();
        AuditSummary {
            wrong: count(PassageState::Wrong),
            disputed: count(PassageState::Disputed),
            unshown: count(PassageState::Unshown),
            supported: count(PassageState::Supported),
            no_claim: count(PassageState::NoClaim),
            unjudged: count(PassageState::Unjudged),
        }
    }

    /// The summary and each reader, as sentences of Markdown.
    pub fn in_words(&self) -> String {
        if self.audits.is_empty() {
            return "No second reader has judged its claims.".to_owned();
        }

        let reader = |it: &Audit| format!("{} {}", code_span(&it.by), it.record_in_words());
        let readers = Vec::from_iter(self.audits.iter().map(reader));
        let summary = self.summary().in_words();
        format!("{summary}. By its own report, {}.", readers.join("; "))
    }

    /// An error for each `wrong` that nobody has disputed. `help` is given its passage's ID.
    pub fn wrong_claims(&self, help: impl Fn(&str) -> String) -> Findings {
        let mut findings = Findings::default();
        for judged in &self.passages {
            let verdicts = judged.verdicts.iter();
            let wrong = verdicts.filter(|(_, it)| PassageState::of(it) == PassageState::Wrong);

            for (by, verdict) in wrong {
                let mut message = format!(
                    "{} judged {} wrong: {}",
                    quote_for_message(by),
                    quote_for_message(verdict.words.as_deref().unwrap_or_default()),
                    printable(&clipped(verdict.reason.as_deref().unwrap_or_default(), 600)),
                );
                if !verdict.at.is_empty() {
                    message += &format!(" (see {})", some_of(&verdict.at));
                }

                let finding = Finding::new(Code::ClaimWrong, message, help(&verdict.passage));
                findings.push(judged.locate(verdict, finding));
            }
        }
        findings
    }

    /// The error under `audit: required`, at the first passage that is unjudged.
    pub fn incomplete(&self, help: &str) -> Option<Finding> {
        let first = self.with_state(PassageState::Unjudged).next()?;
        let message = format!(
            "the settings require an audit, and no reader that counts has judged {}, such as this one",
            counted(self.summary().unjudged, "passage")
        );
        let finding = Finding::new(Code::AuditRequired, message, help);
        Some(
            first
                .document
                .text
                .locate(first.passage.block.span.clone(), finding),
        )
    }
}

/// How many passages have each state.
#[derive(Clone, Copy, Default, PartialEq, Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct AuditSummary {
    pub wrong: usize,
    pub disputed: usize,
    pub unshown: usize,
    pub supported: usize,
    pub no_claim: usize,
    pub unjudged: usize,
}

impl AuditSummary {
    /// Such as `14 passages: 1 wrong, 13 supported`.
    pub fn in_words(&self) -> String {
        let counts = [
            (self.wrong, "wrong"),
            (self.disputed, "disputed"),
            (self.unshown, "unshown"),
            (self.supported, "supported"),
            (self.no_claim, "without a claim"),
            (self.unjudged, "unjudged"),
        ];

        let all: usize = counts.iter().map(|(count, _)| count).sum();
        let present = counts.iter().filter(|(count, _)| *count > 0);
        let parts = Vec::from_iter(present.map(|(count, state)| format!("{count} {state}")));
        format!("{}: {}", counted(all, "passage"), parts.join(", "))
    }
}
