//! Seeded properties of quotes and of run states.

use std::path::Path;

use proptest::prelude::*;
use proptest::sample::Index;

use super::seeded;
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
use crate::syntax::words::splits_word;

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

    (lines, null, any::<[bool; 5]>()).prop_map(|(lines, null, habits)| {
        let [is_flow, has_comments, has_crlf, has_bom, has_last_newline] = habits;
        let only_if = |condition: bool, text: &'static str| if condition { text } else { "" };

        let separator = [
            only_if(is_flow, ","),
            only_if(has_comments, " # kept"),
            "\n",
        ]
        .concat();
        let null = if is_flow && null.is_empty() {
            " "
        } else {
            null
        };
        let head = lines.join(&separator).replace(" null", null);

        let text = [
            only_if(has_bom, "\u{feff}"),
            "---\n",
            only_if(is_flow, "{"),
            &head,
            only_if(is_flow, "\n}"),
            "\n---  \n\n## Run \nMine. # kept\n## Outcome\n\nRunning.\n\n## Notes\n\nMine. # kept",
            only_if(has_last_newline, "\n"),
        ];
        text.concat()
            .replace('\n', if has_crlf { "\r\n" } else { "\n" })
    })
}

/// `run` once it has ended, with `words` wherever a run state has somebody's own text.
fn ended(run: &RunState, words: &str, has_failed: bool) -> RunState {
    let review = ReviewPath::named("x y.md").unwrap();
    let digest = Digest::of(words);

    let status = if has_failed {
        Status::Failed {
            reason: words.to_owned(),
        }
    } else {
        let review = review.clone();
        Status::Complete {
            result: digest,
            ending: Ending::Published { review, digest },
        }
    };
    let source = SourceRecord {
        identity: Identity::new("a: b"),
        revision: words.to_owned(),
        path: Path::new("/a #b").into(),
        kind: SourceKind::Capture(digest),
        original: None,
    };

    RunState {
        source: Some(source),
        status,
        destination: Some(review),
        expected: Some(Expected(None)),
        ..run.clone()
    }
}

/// Whether a text has a byte order mark and bare line feeds, and how many comments.
fn style(text: &str) -> (bool, bool, usize) {
    (
        text.starts_with('\u{feff}'),
        text.replace("\r\n", "").contains('\n'),
        text.matches(" # kept").count(),
    )
}

/// What quoting `quote` from `text` has to come to, by a plain search.
fn expected_verdict(text: &str, quote: &str) -> Vec<Code> {
    let fold = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let text = fold(text);
    let quote = fold(quote);

    let starts = text.char_indices().map(|(start, _)| start);
    let starts: Vec<usize> = starts
        .filter(|start| text[*start..].starts_with(&quote))
        .collect();
    let cuts_at = |at: usize| splits_word(&text.as_bytes()[..at], &text.as_bytes()[at..]);

    if starts.is_empty() {
        vec![Code::QuoteNotFound]
    } else if starts
        .iter()
        .all(|start| cuts_at(*start) || cuts_at(start + quote.len()))
    {
        vec![Code::QuoteCut]
    } else {
        Vec::new()
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn any_span_of_whole_words_is_accepted_and_one_changed_character_is_not(
        text in "([a-cé記]{1,3}|[ \t\n\n\u{a0}\u{2028}]|\r\n|[>`*_#|\\[\\]<&\\\\]|---|```|- ){1,60}",
        (start, length, place) in any::<(Index, Index, Index)>(),
        other in "[a-cé>`]",
    ) {
        let capture = Capture::of_bytes("paper.md", text.as_bytes());
        let source = FrozenSource::of_capture(capture, &Identity::new("paper"), "v1").into();

        let rest: Vec<char> = text.chars().skip(start.index(text.chars().count())).collect();
        let mut span = rest[..=length.index(rest.len())].to_vec();
        let quote: String = span.iter().collect();
        let Some(codes) = verdict(&source, &quote) else { return Ok(()) };
        prop_assert_eq!(codes, expected_verdict(&text, &quote));

        let marks: Vec<usize> = (0..span.len()).filter(|at| !span[*at].is_whitespace()).collect();
        span[*place.get(&marks)] = other.chars().next().unwrap();
        let changed: String = span.iter().collect();
        let Some(codes) = verdict(&source, &changed) else { return Ok(()) };
        prop_assert_eq!(codes, expected_verdict(&text, &changed));
    }

    #[test]
    fn a_rewrite_reads_back_with_only_its_own_keys_changed(
        before in saved_state(),
        words in "(?s)x.{0,20}|no|1:20|~|- a|'\"#",
        has_failed: bool,
    ) {
        let run = Run::parse(&id(), File::new("run-state.md", before.clone())).unwrap();
        let next = ended(&run.state, &words, has_failed);

        let file = run.rewritten(&next).unwrap();
        let after = String::from_utf8(file.bytes().to_vec()).unwrap();
        prop_assert_eq!(Run::parse(&id(), file).unwrap().state, next);
        prop_assert_eq!(style(&after), style(&before));

        let notes = |text: &str| text.split_once("## Notes").unwrap().1.to_owned();
        prop_assert_eq!(notes(&after), notes(&before));

        let owned = ["run-status", "result", "source", "generated-review", "failure"];
        for line in before.lines().filter(|line| line.contains(':')) {
            let is_owned = owned.iter().any(|key| line.contains(key));
            prop_assert!(is_owned || after.lines().any(|kept| kept == line));
        }
    }
}
