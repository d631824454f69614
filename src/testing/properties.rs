//! Seeded properties of quotes and of run states.

use std::path::Path;

use proptest::prelude::*;
use proptest::sample::Index;

use super::seeded;
use super::support::put;
use crate::check::evidence::{self, proof};
use crate::diagnostic::code::Code;
use crate::model::digest::Digest;
use crate::model::file::File;
use crate::model::layout::ReviewPath;
use crate::model::run_id::RunId;
use crate::model::run_state::{Ending, Expected, RunState, SourceKind, SourceRecord, Status};
use crate::run::state::Run;
use crate::source::capture::Capture;
use crate::source::frozen::FrozenSource;
use crate::source::tree::SourceTree;
use crate::syntax::citation::is_attribution;
use crate::syntax::identity::Identity;

fn id() -> RunId {
    RunId::parse("AAS-2026-03-14-x-01").unwrap()
}

/// What quoting `text` from the source comes to. Nothing if no quote can hold it.
fn verdict(source: &SourceTree, text: &str) -> Option<Vec<Code>> {
    let lines = || text.split(['\n', '\r']);
    if text.trim().is_empty() || lines().any(|line| is_attribution(line, source)) {
        return None;
    }
    let block: String = lines().map(|line| format!("> {line}\n")).collect();
    let document = File::new("f.md", format!("---\na: 1\n---\n{block}> --- `paper.md`\n"))
        .document()
        .unwrap();
    let proofs = evidence::prove(&[&document], source, &id()).concat();
    assert_eq!(proof::Tally::of(&proofs).quotes, 1);
    let findings = proof::findings(&document, &proofs);
    Some(findings.iter().map(|finding| finding.code).collect())
}

const PLAIN_STATE: &str = "type: agentic-system-analysis-run-state\ndescription: d\nrun-id: AAS-2026-03-14-x-01\nsystem: 1.10\nrun-status: running\nresult-disposition: null\nsource: null\nresult: null\ngenerated-review: null\nfailure: null";

/// A running run's state, saved in one of many ways.
fn saved_state() -> impl Strategy<Value = String> {
    let lines = Just(PLAIN_STATE.lines().collect::<Vec<_>>()).prop_shuffle();
    let null = prop::sample::select(vec![" null", " ~", "", "   Null", "\n    null"]);
    (lines, null, any::<[bool; 5]>()).prop_map(|(lines, null, [flow, comments, crlf, bom, last_newline])| {
        let separator = format!("{}{}\n", if flow { "," } else { "" }, if comments { " # kept" } else { "" });
        let head = lines.join(&separator).replace(" null", if flow && null.is_empty() { " " } else { null });
        let head = if flow { format!("{{{head}\n}}") } else { head };
        let text = format!(
            "{}---\n{head}\n---  \n\n## Run \nMine. # kept\n## Outcome\n\nRunning.\n\n## Notes\n\nMine. # kept",
            if bom { "\u{feff}" } else { "" }
        );
        (text + if last_newline { "\n" } else { "" }).replace('\n', if crlf { "\r\n" } else { "\n" })
    })
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn any_span_is_accepted_and_one_changed_character_is_not(
        text in "([a-cé記]{1,3}|[ \t\n\n\u{a0}\u{2028}]|\r\n|[>`*_#|\\[\\]<&\\\\]|---|```|- ){1,60}",
        (start, length, place) in any::<(Index, Index, Index)>(),
        other in "[a-cé>`]",
    ) {
        let folder = tempfile::tempdir().unwrap();
        put(folder.path().join("paper.md"), &text);
        let capture = Capture::open(&folder.path().join("paper.md"), "paper.md", None).unwrap();
        let source = FrozenSource::of_capture(capture, &Identity::new("paper"), "v1").into();
        let rest: Vec<char> = text.chars().skip(start.index(text.chars().count())).collect();
        let mut span = rest[..=length.index(rest.len())].to_vec();
        let Some(codes) = verdict(&source, &span.iter().collect::<String>()) else { return Ok(()) };
        prop_assert_eq!(codes, []);

        let marks: Vec<usize> = (0..span.len()).filter(|index| !span[*index].is_whitespace()).collect();
        span[*place.get(&marks)] = other.chars().next().unwrap();
        let (changed, fold) = (span.iter().collect::<String>(), |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" "));
        let expected = if fold(&text).contains(&fold(&changed)) { vec![] } else { vec![Code::QuoteNotFound] };
        prop_assert!(verdict(&source, &changed).is_none_or(|codes| codes == expected));
    }

    #[test]
    fn a_rewrite_reads_back_with_only_its_own_keys_changed(text in saved_state(), words in "(?s)x.{0,20}|no|1:20|~|- a|'\"#", fails: bool) {
        let run = Run::parse(&id(), File::new("run-state.md", text.clone())).unwrap();
        let (review, digest) = (ReviewPath::named("x y.md").unwrap(), Digest::of(&words));
        let source = SourceRecord { identity: Identity::new("a: b"), revision: words.clone(), path: Path::new("/a #b").into(), kind: SourceKind::Capture(digest), original: None };
        let complete = Status::Complete { result: digest, ending: Ending::Published { review: review.clone(), digest } };
        let status = if fails { Status::Failed { reason: words } } else { complete };
        let next = RunState { source: Some(source), status, destination: Some(review), expected: Some(Expected(None)), ..run.state.clone() };

        let file = run.rewritten(&next).unwrap();
        let (after, before) = (String::from_utf8(file.bytes().to_vec()).unwrap(), text);
        prop_assert_eq!(Run::parse(&id(), file).unwrap().state, next);
        let style = |text: &str| (text.starts_with('\u{feff}'), text.replace("\r\n", "").contains('\n'), text.matches(" # kept").count());
        prop_assert_eq!(style(&after), style(&before));
        prop_assert_eq!(after.split_once("## Notes").unwrap().1, before.split_once("## Notes").unwrap().1);
        let owned = ["run-status", "result", "source", "generated-review", "failure"];
        let is_others = |line: &&str| line.contains(':') && !owned.iter().any(|key| line.contains(key));
        prop_assert!(before.lines().filter(is_others).all(|line| after.lines().any(|kept| kept == line)));
    }
}
