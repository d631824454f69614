//! The jobs that judge passages, and what they hand to a correction.

use super::agent::Agent;
use super::folder::JobScope;
use super::launch::{JobAttempt, Launcher, refusal};
use super::prompt;
use crate::audit::sitting::Sitting;
use crate::audit::standing::{PassageState, Standing};
use crate::audit::verdict::{PassageVerdict, VerdictKind};
use crate::browse::evidence::FOR_JUDGING;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::{code_block, counted};
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::store::Store;
use crate::judging::{DEFAULT_BYTES, Hearing, Packet, RecordOptions, SecondReader};
use crate::model::file::File;
use crate::model::plan::{Phase, Plan};
use crate::model::run_id::RunId;
use crate::source::excerpt::{Excerpt, Focus, Framing};
use crate::source::tree::SourceTree;
use crate::syntax::place::Place;

const VERDICTS: &str = "verdicts.json";

/// Has `agent` judge each packet that it has not judged yet.
pub fn audit(
    launcher: &mut Launcher<'_>,
    hearing: &Hearing<'_>,
    agent: &Agent,
    same_agent: Option<bool>,
) -> Outcome<()> {
    let mut reader = SecondReader::labelled(&agent.label)?;
    reader.same_agent = same_agent;
    let prompt = prompt::audit(&launcher.base.view(), &launcher.subject.scope.run)?;

    let mut attempt = 1;
    let mut restarts = 0;
    let mut findings = Findings::default();
    let mut unread = None;
    loop {
        let packet = hearing.next(&reader, DEFAULT_BYTES)?;
        if packet.passages.is_empty() {
            return Ok(());
        }

        let mut files = vec![
            File::new("packet.md", packet.markdown.as_str()),
            File::new("packet.json", format!("{:#}\n", serde_json::json!(packet))),
        ];
        files.extend(unread.take());
        let job = JobAttempt {
            name: "audit",
            attempt,
            agent,
            prompt: prompt.clone(),
            findings: &findings,
            files,
            documents: &[],
            answer: Some(VERDICTS),
        };
        findings = launcher.launch(job, |scope, _| {
            let recorded = record(scope, hearing, &reader, &packet);
            // None of it was recorded, so the next attempt may mend it rather than begin again.
            if recorded.is_err() {
                unread = scope.read(VERDICTS).unwrap_or_default();
            }
            recorded.or_else(refusal)
        })?;

        // Controls are scored only at the last packet, so those before it do not make up for them.
        restarts += u32::from(findings.has(Code::ControlsMissed));
        if findings.is_empty() {
            attempt = restarts;
        }
        attempt += 1;
    }
}

/// Records the job's valid verdicts, and returns what is wrong with the rest.
fn record(
    scope: &JobScope,
    hearing: &Hearing<'_>,
    reader: &SecondReader,
    packet: &Packet,
) -> Outcome<Findings> {
    let unjudged = |count: usize| {
        let message = format!("no verdict was recorded on {}", counted(count, "passage"));
        let help = format!("judge every passage of packet.md in {VERDICTS}");
        Finding::new(Code::JobFailed, message, help)
    };
    let asked = packet.passages.len();
    let file = scope.read(VERDICTS)?.ok_or_else(|| unjudged(asked))?;

    let options = RecordOptions {
        keeps_valid: true,
        finish: false,
    };
    let mut outcome =
        hearing.record(reader, &*File::new(VERDICTS, file.bytes()).text()?, options)?;
    if outcome.recorded < asked {
        outcome.findings.push(unjudged(asked - outcome.recorded));
    }
    Ok(outcome.findings)
}

/// Whether some passage has no verdict yet, or only one that was given on an earlier version of it.
pub fn needs_reader(standing: &Standing) -> bool {
    standing.passages.iter().any(|judged| {
        let mut verdicts = judged.verdicts.iter();
        judged.state() == PassageState::Unjudged
            || verdicts.any(|(_, it)| it.cited_sha256.is_none() && !it.beside)
    })
}

/// The `unshown` verdicts that are neither published nor known to the author, by their keys. They
/// refuse nothing, so it is asked about each only once.
pub fn new_doubts(standing: &Standing) -> Vec<String> {
    let doubted = standing.with_state(PassageState::Unshown);
    let verdicts = doubted
        .flat_map(|judged| &judged.verdicts)
        .map(|(_, it)| it);
    let is_new = |it: &&PassageVerdict| {
        it.verdict == VerdictKind::Unshown && !it.was_put && it.carried_from.is_none()
    };
    verdicts.filter(is_new).map(PassageVerdict::key).collect()
}

/// Notes on the verdicts themselves that the author has had these `doubts`, so a later driver knows.
pub fn note_as_put(base: &KnowledgeBase, run: &RunId, doubts: &[String]) -> Outcome<()> {
    let store = Store::lock(base)?;
    let view = base.view();
    let folder = run.sittings_folder();

    let mut plan = Plan::default();
    for mut sitting in Sitting::all_in(&view, &folder)? {
        for verdict in &mut sitting.audit.verdicts {
            verdict.was_put |= doubts.contains(&verdict.key());
        }
        sitting.save(&view, &folder, Phase::Commit, &mut plan)?;
    }
    store.apply(&base.root, &plan)?;
    Ok(())
}

/// Each `wrong` and then each `unshown` as Markdown, with its passage and the lines that it names.
pub fn verdicts_to_answer(standing: &Standing, tree: &SourceTree) -> String {
    let wrong = standing.with_state(PassageState::Wrong);

    let mut text = String::new();
    for judged in wrong.chain(standing.with_state(PassageState::Unshown)) {
        let block = &judged.passage.block;
        let file = judged.passage.document.map_or("", |kind| kind.file_name());
        let line = judged.document.text.line_of(block.span.start);
        text += &format!(
            "\n### {} is `{}`\n\nAt `{file}:{line}`:\n\n{}\n",
            judged.passage.id,
            judged.state().name(),
            code_block(&block.text)
        );

        let verdicts = judged.verdicts.iter().map(|(_, verdict)| verdict);
        for verdict in verdicts.filter(|it| it.verdict >= VerdictKind::Unshown) {
            let mut said = format!(
                "Reason: {}\n",
                verdict.reason.as_deref().unwrap_or_default()
            );
            if let Some(words) = &verdict.words {
                said += &format!("Words: {words}\n");
            }
            if verdict.beside {
                said += &format!("They now stand in: {}\n", judged.block_of(verdict).text);
            }
            said.extend(verdict.at.iter().map(|place| lines_at(tree, place)));
            text += &format!("\nThe reader says:\n\n{}\n", code_block(&said));
        }
    }
    text
}

/// A place, and as many of its lines as can be shown. The agent can read the rest itself.
fn lines_at(tree: &SourceTree, place: &str) -> String {
    let focus = Focus {
        place: Place::parse(place),
        quote: None,
    };
    let framing = Framing {
        most_lines: 30,
        ..FOR_JUDGING
    };
    let excerpts = Excerpt::of_each(tree, [Some(focus)].into_iter(), framing);

    let lines = excerpts.iter().flatten().flat_map(|excerpt| &excerpt.lines);
    let lines: String = lines
        .map(|line| format!("{} {}\n", line.number, line.text()))
        .collect();
    format!("\nSee {place}:\n{lines}")
}
