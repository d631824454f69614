//! Records a reader's verdicts, and the author's answer to one.

use std::collections::HashSet;

use serde::Serialize;

use super::answers;
use super::hearing::{Hearing, Proceedings, SecondReader};
use crate::audit::file::{self, Audit, Score};
use crate::audit::grounds::Ground;
use crate::audit::sitting::Sitting;
use crate::audit::verdict::{LONGEST_REASON, PassageVerdict, VerdictKind, has_words, unfit_text};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::diagnostic::text::Text;
use crate::diagnostic::wording::{listed, quote_for_message, shell_word};
use crate::io::store::{self, Stopped};
use crate::model::layout::STATE;
use crate::model::path::BasePath;
use crate::model::plan::{Phase, Plan};
use crate::publication::Publication;
use crate::run::audits;

#[derive(Clone, Copy, Default)]
pub struct RecordOptions {
    /// Adds the audit of a published review now, with what it has.
    pub finish: bool,
    /// Records the valid entries of a file that has invalid ones too.
    pub keeps_valid: bool,
}

#[derive(Default, Serialize)]
pub struct Recorded {
    pub recorded: usize,
    /// How many passages the reader has still to judge.
    pub remaining: usize,
    /// `None` until it has answered every control.
    pub controls: Option<Score>,
    /// The file that a published review has gained.
    pub added: Option<BasePath>,
    /// Errors, for a reader that has failed its controls and for the entries that were left out.
    #[serde(skip)]
    pub findings: Findings,
}

/// Or else what is wrong with the entry: the key to mark, the message and the repair.
type Taken = Result<(), (&'static str, String, String)>;

impl Hearing<'_> {
    /// Records the list of verdicts in `text`: all of it, or on an error none.
    pub fn record(
        &self,
        reader: &SecondReader,
        text: &Text,
        options: RecordOptions,
    ) -> Outcome<Recorded> {
        let (text, entries) = answers::entries(text)?;
        let mut now = self.proceedings()?;
        let mut sitting = now.take_sitting(reader);
        self.drop_stale_controls(&mut sitting);

        let mut outcome = Recorded::default();
        let mut answered = HashSet::new();
        for entry in &entries {
            let read = answers::verdict(&text, entry);
            let Some(verdict) = outcome.findings.ok_or_record(read) else {
                continue;
            };

            let taken = if answered.insert(verdict.passage.clone()) {
                self.take(verdict, &mut sitting, &now)
            } else {
                refuse("passage", "this passage has two entries", "keep one")
            };
            match taken {
                Ok(()) => outcome.recorded += 1,
                Err((key, message, help)) => {
                    let span = entry.span_of([key]).unwrap_or(entry.span.clone());
                    let finding = Finding::new(Code::VerdictInvalid, message, help);
                    outcome.findings.push(text.locate(span, finding));
                }
            }
        }
        if !options.keeps_valid && !outcome.findings.is_empty() {
            return Err(outcome.findings);
        }

        if !sitting.planted.is_empty() {
            sitting.score();
        }
        outcome.controls = sitting.audit.controls;
        outcome.remaining =
            self.unjudged(&sitting, &now.published).len() + sitting.pending().count();

        let is_done = options.finish || (outcome.remaining == 0 && sitting.audit.counts());
        match &self.publication {
            Some(publication) if is_done => {
                outcome.added = self.add(publication, &sitting, &now, &mut outcome.findings)?;
            }
            _ => self.save(&now, &[&sitting])?,
        }

        let mut failure = Findings::from(self.failure(&sitting));
        // Exit 1 would say that nothing public has changed.
        if outcome.added.is_some() {
            failure = failure.at_most(Severity::Warning);
        }
        outcome.findings.add(failure);
        Ok(outcome)
    }

    /// Enters one verdict. A control is held to the same rules as a passage, or they would betray it.
    fn take(
        &self,
        mut verdict: PassageVerdict,
        sitting: &mut Sitting,
        now: &Proceedings<'_>,
    ) -> Taken {
        let id = verdict.passage.clone();
        // The author may since have written just what a control said.
        let control = sitting.planted.iter().position(|it| it.id == id);
        let control = control.filter(|_| self.grounds.get(&id).is_none());
        let original = control.map_or(&id, |at| &sitting.planted[at].original);
        let Some(position) = self.grounds.position(original) else {
            let message = format!("no passage has the ID {}", quote_for_message(&id));
            return refuse("passage", message, self.ask_again(sitting));
        };

        let ground = &self.grounds.passages[position];
        let text = control.map_or(&ground.passage.block.text, |at| &sitting.planted[at].text);
        self.bind(&mut verdict, position, text)?;

        let is_own = |it: &&PassageVerdict| it.passage == id && self.grounds.is_current(it);
        let own = now.published.iter().filter(|it| it.by == sitting.audit.by);
        let published = Vec::from_iter(own.flat_map(Audit::effective).filter(is_own));
        let is_repeat =
            |it: &&PassageVerdict| (it.verdict, &it.words) == (verdict.verdict, &verdict.words);
        if published.iter().any(is_repeat) {
            return Ok(());
        }
        if !published.is_empty() && !verdict.is_wrong() {
            let message = "this reader's verdict on the passage is published, and so final";
            return refuse("verdict", message, "leave the entry out");
        }

        let earlier = Vec::from_iter(sitting.audit.verdicts.iter().filter(is_own).cloned());
        let earlier_kind = match control {
            Some(at) => sitting.planted[at].answer,
            None => earlier.iter().map(|it| it.verdict).max(),
        };
        self.expect_open_to(&verdict, earlier_kind, sitting)?;

        sitting.audit.date = jiff::ZonedDateTime::now().date().to_string();
        sitting.audit.seal_only |= self.seal_only;
        if let Some(at) = control {
            sitting.planted[at].answer.get_or_insert(verdict.verdict);
            return Ok(());
        }

        self.relate(&mut verdict, ground, &earlier, sitting, now);
        let verdicts = &mut sitting.audit.verdicts;
        // An objection to other words is a second one, and takes back nothing.
        let is_other =
            |it: &PassageVerdict| it.is_wrong() && verdict.is_wrong() && it.words != verdict.words;
        verdicts.retain(|it| !is_own(&it) || is_other(it));
        verdicts.push(verdict);
        Ok(())
    }

    /// Holds a verdict to the passage at `position`, which it was shown as `text`, and gives it its digests.
    fn bind(&self, verdict: &mut PassageVerdict, position: usize, text: &str) -> Taken {
        let ground = &self.grounds.passages[position];
        verdict.cited_sha256 = Some(ground.cited);
        match self.grounds.texts.digest_at(&verdict.at) {
            Ok(digest) => verdict.at_sha256 = digest,
            Err(findings) => {
                let name = self.name();
                let help = format!("give lines that `aas source show {name} PATH` prints");
                return refuse("at", findings.worst_message(), help);
            }
        }

        let name = verdict.verdict.name();
        let lacking = verdict.lacking();
        if !lacking.is_empty() {
            let message = format!("the verdict `{name}` needs {}", listed(lacking, "and"));
            let help = if verdict.is_wrong() {
                "give the false `words`, the lines that refute them as `at`, and a `reason`"
            } else {
                "say what you looked for"
            };
            return refuse("verdict", message, help);
        }

        if verdict.verdict == VerdictKind::Supported {
            if !ground.cites && verdict.at.is_empty() {
                let message = "the passage cites nothing, so `supported` needs `at`";
                let help = "give the lines that show it, or else another verdict";
                return refuse("verdict", message, help);
            }
            if !self.claims[position].flags.is_empty() && verdict.reason.is_none() {
                let message = "the passage has a flag, so `supported` needs a `reason`";
                return refuse("verdict", message, "say why the flag does not matter");
            }
        }

        verdict.words.take_if(|words| !has_words(text, words));
        if verdict.is_wrong() && verdict.words.is_none() {
            let help = "copy one unbroken stretch of whole words from it";
            return refuse("words", "the passage does not have these words", help);
        }
        Ok(())
    }

    /// Only a `wrong` may be given unasked, or a reader could pass its controls by.
    fn expect_open_to(
        &self,
        verdict: &PassageVerdict,
        earlier: Option<VerdictKind>,
        sitting: &Sitting,
    ) -> Taken {
        let was_asked = sitting.asked.get(&verdict.passage) == verdict.cited_sha256.as_ref();
        match earlier {
            Some(earlier) if !earlier.may_become(verdict.verdict) => {
                let message = format!("this reader has judged the passage `{}`", earlier.name());
                let help = "a verdict may be made worse, and a `wrong` retracted to `unshown`";
                refuse("verdict", message, help)
            }
            None if !was_asked && !verdict.is_wrong() => {
                let message = "this reader has not been asked about the passage as it is now";
                refuse("passage", message, self.ask_again(sitting))
            }
            _ => Ok(()),
        }
    }

    /// Notes what the verdict does to the reader's `earlier` ones, and to each `wrong` that the passage
    /// has inherited.
    fn relate(
        &self,
        verdict: &mut PassageVerdict,
        ground: &Ground,
        earlier: &[PassageVerdict],
        sitting: &Sitting,
        now: &Proceedings<'_>,
    ) {
        let all = now.sittings.iter().chain([sitting]);
        let given = all.flat_map(|it| &it.audit.verdicts);
        let is_heir = |heir: &PassageVerdict| heir.passage == verdict.passage && !heir.beside;
        let is_inherited = |wrong: &&PassageVerdict| self.grounds.heirs(wrong).iter().any(is_heir);
        let inherited = Vec::from_iter(given.filter(is_inherited));

        // A `wrong` that several passages have inherited is over only when the last is judged.
        let counting = now.sittings.iter().filter(|it| it.audit.counts());
        let known = counting.chain([sitting]).flat_map(|it| &it.audit.verdicts);
        let ended = known.flat_map(|it| &it.settles).collect();
        for wrong in &inherited {
            verdict.settles.push(wrong.key_on(&verdict.passage));
            if self.grounds.open_heirs(wrong, &ended).iter().all(is_heir) {
                verdict.settles.push(wrong.key());
            }
        }

        if verdict.is_wrong() {
            for other in self.grounds.each_passage() {
                let mut places = verdict.places_of_words(other);
                let is_twin = other.block.words == ground.passage.block.words;
                places.retain(|place| !is_twin || *place != other.id);
                verdict.also_in.extend(places);
            }

            // The author need not answer the same objection twice.
            let mut objections = inherited.into_iter().chain(earlier);
            let same = objections.rfind(|it| it.is_wrong() && it.words == verdict.words);
            verdict.dispute = same.and_then(|same| same.dispute.clone());
        } else {
            let wrongs = earlier.iter().filter(|it| it.is_wrong());
            let words = wrongs.filter_map(|it| it.words.as_deref());
            let retracted = earlier.iter().filter_map(|it| it.retracted.as_deref());
            let all = Vec::from_iter(words.chain(retracted));
            verdict.retracted = (!all.is_empty()).then(|| all.join(" … "));
        }
    }

    /// Adds the audit beside a published result. `None` if all that it says is there already.
    fn add(
        &self,
        publication: &Publication,
        sitting: &Sitting,
        now: &Proceedings<'_>,
        warnings: &mut Findings,
    ) -> Outcome<Option<BasePath>> {
        let view = &now.view;
        let folder = self.run.audits_folder();
        let mut plan = Plan::default();
        for folder in [&folder, &self.folder(), &self.run.folder()] {
            store::sweep(view, folder, &mut plan)?;
        }

        let result = publication.result_file(view)?.digest();
        let settled = self.grounds.settle(&[&sitting.audit]).remove(0);
        let audit = settled.pinned(result, publication.review_digest);

        let mut added = None;
        if !audit.verdicts.is_empty() {
            let path = audit.path_in(&folder, |path| view.exists(path) || view.is_symlink(path));
            view.refuse_symlinks(&path)?;

            let file = file::to_file(&path, &audit)?;
            if view.exists(&self.run.file(STATE)) {
                audits::plan_copy(view, &self.run, &file, Phase::Stage, &mut plan)?;
            }
            plan.change(Phase::Commit, &path, None, Some(file));
            added = Some(path);
        } else if now.published.iter().all(|it| it.by != audit.by) {
            let message = "this reader has no verdict that counts, so there is no audit to add";
            let help = "give a `wrong`, or leave out `--finish` and judge more packets";
            return Err(Finding::new(Code::VerdictInvalid, message, help).into());
        }

        let own = sitting.path_in(&self.folder());
        plan.change(Phase::Tidy, &own, view.read(&own)?, None);
        warnings.add(now.store.apply(&self.base.root, &plan).map_err(uncertain)?);
        Ok(added)
    }

    /// Answers every `wrong` that stands on a passage of a running run.
    pub fn dispute(&self, passage: &str, reason: &str) -> Outcome<()> {
        if let Some(unfit) = unfit_text("the reason", reason, LONGEST_REASON, Code::Usage) {
            return Err(unfit.into());
        }
        if self.publication.is_some() {
            let message = "what is published is disputed in a revision";
            let help = format!("open one with `aas revise {}`", self.name());
            return Err(Finding::new(Code::RunEnded, message, help).into());
        }

        let mut now = self.proceedings()?;
        let audits = Vec::from_iter(now.sittings.iter().map(|it| &it.audit));
        let settled = self.grounds.settle(&audits);
        let mut standing = settled.iter().flat_map(|it| &it.verdicts);
        if !standing.any(|verdict| verdict.passage == passage && verdict.is_wrong()) {
            let message = format!("no `wrong` stands on {}", quote_for_message(passage));
            let help = format!("`aas audit show {}` lists those that do", self.run);
            return Err(Finding::new(Code::VerdictInvalid, message, help).into());
        }

        let sittings = now.sittings.iter_mut();
        for verdict in sittings.flat_map(|it| &mut it.audit.verdicts) {
            let heirs = self.grounds.heirs(verdict);
            let is_own = verdict.is_wrong() && verdict.passage == passage;
            if is_own || heirs.iter().any(|heir| heir.passage == passage) {
                verdict.dispute = Some(reason.trim().to_owned());
            }
        }
        self.save(&now, &Vec::from_iter(&now.sittings))
    }

    fn next_command(&self, sitting: &Sitting) -> String {
        let by = shell_word(&sitting.audit.by);
        format!("`aas audit next {} --by {by}`", self.name())
    }

    fn ask_again(&self, sitting: &Sitting) -> String {
        format!("judge the passages of {}", self.next_command(sitting))
    }

    /// The error for a reader that has failed its controls.
    fn failure(&self, sitting: &Sitting) -> Option<Finding> {
        let message = format!(
            "{} failed its controls: it {}, so only its `wrong` verdicts count",
            quote_for_message(&sitting.audit.by),
            sitting.failure()?.in_words()
        );
        let next = self.next_command(sitting);
        let help = format!("ask another reader, or begin again with {next}");
        Some(Finding::new(Code::ControlsMissed, message, help))
    }
}

fn refuse(key: &'static str, message: impl Into<String>, help: impl Into<String>) -> Taken {
    Err((key, message.into(), help.into()))
}

fn uncertain(stopped: Stopped) -> Findings {
    let mut findings = stopped.findings;
    if stopped.committed {
        let message = "the audit was added, but that may not have reached the disk";
        let help = "repeat the command";
        findings.push(Finding::new(Code::PublicationUncertain, message, help));
    }
    findings
}
