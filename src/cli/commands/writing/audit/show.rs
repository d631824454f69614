use std::borrow::Cow;
use std::cmp::Reverse;

use clap::Args;
use serde::Serialize;

use crate::audit::file::Audit;
use crate::audit::standing::{AuditSummary, JudgedPassage, PassageState, Standing};
use crate::audit::verdict::{PassageVerdict, VerdictKind};
use crate::cli::analysis::AnalysisArgument;
use crate::cli::context::Context;
use crate::cli::render::grid::paragraph;
use crate::cli::render::inert::inert;
use crate::cli::report::{Answer, Report};
use crate::diagnostic::credentials::masked;
use crate::diagnostic::finding::Outcome;
use crate::judging;
use crate::model::run_id::RunId;
use crate::supply::Reach;
use crate::syntax::paths;

/// Show how the audit stands: each objection, the counts and the readers
#[derive(Args)]
#[command(after_help = "Example:\n  aas audit show $RUN")]
pub struct ShowAudit {
    #[command(flatten)]
    analysis: AnalysisArgument,
}

impl ShowAudit {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let opened = self.analysis.open(context, Reach::SealFirst)?;
        let standing = judging::standing(&opened.base.view(), &opened.analysis, &opened.tree)?;

        Ok(Report::of(&AuditAnswer {
            passages: standing.passages.iter().map(PassageRow::of).collect(),
            summary: standing.summary(),
            readers: standing.audits.iter().map(ReaderRow::of).collect(),
            standing: &standing,
        }))
    }
}

#[derive(Serialize)]
struct AuditAnswer<'a> {
    passages: Vec<PassageRow<'a>>,
    summary: AuditSummary,
    readers: Vec<ReaderRow<'a>>,
    #[serde(skip)]
    standing: &'a Standing,
}

#[derive(Serialize)]
struct PassageRow<'a> {
    id: &'a str,
    document: &'a str,
    line: usize,
    text: Cow<'a, str>,
    state: PassageState,
    verdicts: Vec<VerdictRow<'a>>,
    dispute: Option<&'a str>,
}

#[derive(Serialize)]
struct VerdictRow<'a> {
    by: &'a str,
    passage: &'a str,
    verdict: VerdictKind,
    reason: Option<&'a str>,
    words: Option<&'a str>,
    beside: bool,
    at: &'a [String],
    retracted: Option<&'a str>,
    carried_from: Option<&'a RunId>,
}

#[derive(Serialize)]
struct ReaderRow<'a> {
    by: &'a str,
    /// `None` until they are all answered, as is `caught`.
    controls: Option<usize>,
    caught: Option<usize>,
    counts: bool,
    restarts: u32,
    seal_only: bool,
    same_agent: Option<bool>,
}

impl<'a> PassageRow<'a> {
    fn of(judged: &'a JudgedPassage) -> Self {
        Self {
            id: &judged.passage.id,
            document: judged.document.path(),
            line: judged.passage.line,
            text: masked(&judged.passage.block.text),
            state: judged.state(),
            verdicts: judged.verdicts.iter().map(VerdictRow::of).collect(),
            dispute: judged.dispute(),
        }
    }

    fn text(&self) -> String {
        let state = self.state.name();
        let file = inert(paths::file_name(self.document));
        let mut text = format!("{state} [{}]  ({file}:{})\n", self.id, self.line);
        text += &paragraph("  ", &self.text);

        let objections = self.verdicts.iter();
        for verdict in objections.filter(|it| it.verdict >= VerdictKind::Unshown) {
            text += &paragraph("    ", &verdict.text());
        }
        if let Some(dispute) = self.dispute {
            text += &paragraph("    ", &format!("The author: {dispute}"));
        }
        text + "\n"
    }
}

impl<'a> VerdictRow<'a> {
    fn of((by, verdict): &'a (String, PassageVerdict)) -> Self {
        Self {
            by,
            passage: &verdict.passage,
            verdict: verdict.verdict,
            reason: verdict.reason.as_deref(),
            words: verdict.words.as_deref(),
            beside: verdict.beside,
            at: &verdict.at,
            retracted: verdict.retracted.as_deref(),
            carried_from: verdict.carried_from.as_ref(),
        }
    }

    fn text(&self) -> String {
        let mut text = self.by.to_owned();
        if let Some(words) = self.words {
            text += &format!(", on \"{words}\"");
        }
        if self.beside {
            text += " in a heading or block beside it";
        }
        if let Some(words) = self.retracted {
            text += &format!(", retracting a `wrong` on \"{words}\"");
        }

        text += &format!(": {}", self.reason.unwrap_or_default());
        if !self.at.is_empty() {
            text += &format!(" ({})", self.at.join(", "));
        }
        text
    }
}

impl<'a> ReaderRow<'a> {
    fn of(audit: &'a Audit) -> Self {
        Self {
            by: &audit.by,
            controls: audit.controls.map(|score| score.planted),
            caught: audit.controls.map(|score| score.caught),
            counts: audit.counts(),
            restarts: audit.restarts,
            seal_only: audit.seal_only,
            same_agent: audit.same_agent,
        }
    }
}

impl Answer for AuditAnswer<'_> {
    /// The worst come last, where they stay in sight.
    fn text(&self) -> String {
        let mut objected = Vec::from_iter(&self.passages);
        objected.retain(|passage| passage.state <= PassageState::Unshown);
        objected.sort_by_key(|passage| Reverse(passage.state));

        let listed: String = objected.into_iter().map(PassageRow::text).collect();
        listed + &paragraph("", &self.standing.in_words())
    }
}
