//! What each way of citing comes to, against one small source in a real repository.

use proptest::prelude::*;

use super::proof::{self, Proof, Verdict};
use super::prove;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::Findings;
use crate::diagnostic::severity::Severity;
use crate::io::git::Repository;
use crate::model::file::File;
use crate::model::run_id::RunId;
use crate::source::frozen::FrozenSource;
use crate::source::open;
use crate::source::tree::SourceTree;
use crate::syntax::identity::Identity;
use crate::testing::seeded;
use crate::testing::support::{IDENTITY, Kb, commit, git, put};

const NOTEBOOK: &str = r##"{"cells": [{"cell_type": "markdown", "source": "# Trials"},
    {"cell_type": "code", "source": ["run(\"a\")\n", "stop()"], "outputs": [{"text": "Correct: 34"}]}]}"##;

struct Example {
    tree: SourceTree,
    commit: String,
    parent: String,
    _kb: Kb,
}

thread_local! {
    static EXAMPLE: Example = Example::new();
}

impl Example {
    fn new() -> Self {
        let kb = Kb::new();
        let parent = git(&kb.source, &["rev-parse", "HEAD"]);
        for (path, content) in [
            (
                "README.md",
                "Wiping is unsafe in a turn.\nIt keeps 5,000 notes.\nEach re\u{fb02}ection stays.\n",
            ),
            ("Makefile", "all:\n"),
            ("src/__init__.py", "import agent\n"),
            ("paper.txt", "One.\n\x0cTwo goes\n\x0con.\n"),
            ("run.ipynb", NOTEBOOK),
            ("logo.png", "PNG\0\n"),
        ] {
            put(kb.source.join(path), content);
        }
        std::os::unix::fs::symlink("README.md", kb.source.join("LINK.md")).unwrap();
        let commit = commit(&kb.source);

        let repository = Repository::open(&kb.source).unwrap();
        let source = open::commit(&repository, &Identity::new(IDENTITY), &commit).unwrap();
        Self {
            tree: source.into(),
            commit,
            parent,
            _kb: kb,
        }
    }

    fn check(&self, body: &str, tree: &SourceTree) -> (Vec<Proof>, Findings) {
        let body = body
            .replace("AT", "`src/agent.py:2` @ `COMMIT`")
            .replace("BLOB", "REPO/blob/COMMIT")
            .replace("REPO", IDENTITY)
            .replace("COMMIT", &self.commit)
            .replace("PARENT", &self.parent);
        let document = File::new("f.md", format!("---\na: 1\n---\n{body}"))
            .document()
            .unwrap();

        let run = RunId::parse("AAS-2026-03-14-x-01").unwrap();
        let proofs = prove(&[&document], tree, &run).concat();
        let findings = proof::findings(&document, &proofs);
        (proofs, findings)
    }
}

/// In `body`, AT is a valid attribution, and BLOB, REPO, COMMIT and PARENT are what they say.
fn check(body: &str) -> (Vec<Proof>, Findings) {
    EXAMPLE.with(|example| example.check(body, &example.tree))
}

fn check_without_source(body: &str) -> (Vec<Proof>, Findings) {
    EXAMPLE.with(|example| {
        let source = FrozenSource::out_of_reach(&Identity::new(IDENTITY), &example.commit, None);
        example.check(body, &source.into())
    })
}

fn codes(body: &str) -> Vec<Code> {
    check(body).1.iter().map(|finding| finding.code).collect()
}

/// What each citation cites, if all are proved.
fn proved(body: &str) -> Vec<String> {
    let (proofs, findings) = check(body);
    assert!(findings.is_empty(), "{body}\n{findings:?}");
    assert!(
        proofs.iter().all(|proof| proof.verdict == Verdict::Proved),
        "{body}"
    );

    // Whatever publication accepts must also pass in a clone that lacks the source.
    assert!(
        !check_without_source(body).1.reach(Severity::Warning),
        "{body}"
    );
    proofs
        .iter()
        .filter_map(|proof| Some(proof.cited.as_ref()?.place.to_string()))
        .collect()
}

#[test]
fn a_quote_is_found_in_every_position() {
    for body in [
        "> x\n> --- AT",
        ">x\r\n>— AT\r\n",
        "> x\r> -- AT",
        "1. > x\n   > – AT",
        "> x\n--- AT",
        "> > x\n> > --- AT",
        "[^1]:\n    > x\n    > --- AT",
        ">     x\n>\n> --- AT",
        "> ```python\n> x\n> ```\n> --- AT",
        "> x\n> — BLOB/src/agent.py#L2",
        "> x\n> — <BLOB/src/agent.py#L2>",
        "> x\n> — `BLOB/src/agent.py#L2`",
        "> x\n> --- [`src/agent.py:2`](BLOB/src/agent.py#L2)",
        "> x\n> --- [the loop][r]\n\n[R]: BLOB/src/agent.py#L2",
        "> x\n> --- `src/agent.py:2` @ [`COMMIT`](REPO/commit/COMMIT)",
    ] {
        assert_eq!(
            proved(&body.replacen('x', "notes.append", 1)),
            ["src/agent.py:2"],
            "{body:?}"
        );
    }
}

#[test]
fn lines_count_wherever_an_attribution_names_them() {
    for attribution in [
        "`src/agent.py` @ `COMMIT`, lines 2-N",
        "`src/agent.py` @ COMMIT (lines 2-N)",
        "[the loop](BLOB/src/agent.py), lines 2-N",
        "BLOB/src/agent.py, lines 2-N",
        "AT, lines 1-N",
        "AT, `:1-N`",
        "AT; see also README.md:N",
    ] {
        let quote = |last: &str| {
            format!(
                ">     notes.append\n>\n> --- {}",
                attribution.replace('N', last)
            )
        };

        assert!(!proved(&quote("3")).is_empty(), "{attribution}");
        assert_eq!(codes(&quote("70")), [Code::CitedLines], "{attribution}");
    }

    let misplaced = "> notes.append\n> --- `src/agent.py` @ `COMMIT`, line 1";
    assert_eq!(codes(misplaced), [Code::QuoteMisplaced]);
}

#[test]
fn quoted_text_is_not_markdown_and_an_example_is_no_quote() {
    let (proofs, _) = check("> __a__ `\n> ---\n>\n> > b\n> --- a/diff.py\n> -- `sql`\n> --- AT");
    assert_eq!(
        proofs[0].citation.quoted.as_deref(),
        Some("__a__ `\n---\n\n> b\n--- a/diff.py\n-- `sql`")
    );

    assert!(
        check("```\n> x\n> --- AT\n```\n\n    > y\n    > --- AT")
            .0
            .is_empty()
    );
}

#[test]
fn a_quotation_that_cites_the_source_informally_is_refused() {
    for body in [
        "> x\n\n> --- AT",
        "> x\n> ---\n>",
        "> x\n> --- src/agent.py:2 @ COMMIT",
        "> x\n> --- SRC-1, section 4.1",
        "> x\n> —src/__init__.py",
        "> x\n> - Makefile",
        "> x\n> &mdash; *README.md*, in its first paragraph",
        "> x\n> ~ the README",
        "> x\n> **Source:** REPO",
        "> From: `README.md`\n> x",
        "> x\n> — `agent.py:2`\n> and more",
        "> x (src/agent.py, line 2)",
        "> x—`README.md`",
        "> x\n> <cite>README.md</cite>",
        "> x\n\n\n`src/agent.py:2`",
        "> x\n\nSource:\n[the loop](BLOB/src/agent.py)",
        "> x\n> ---\n> AT",
        ">     >>> x()\n\n— `README.md:1`",
        "> [!NOTE]\n> x\n> — `README.md`",
        "<blockquote cite=\"BLOB/README.md\">x</blockquote>",
        "<BLOCKQUOTE>\n<p>x</p>\n<footer><code>README.md</code></footer>\n</BLOCKQUOTE>",
        "<blockquote>x</blockquote>\n\n— SRC-1",
        "```\nx\n```\n--- AT",
        "    x\n\nSource: README.md",
        "x\n--- AT",
    ] {
        assert!(
            codes(body).contains(&Code::QuoteMalformed),
            "{body:?}: {:?}",
            codes(body)
        );
    }

    let deep = ">".repeat(40);
    assert_eq!(
        codes(&format!("{deep} x\n{deep} --- AT")),
        [Code::QuoteMalformed]
    );
}

#[test]
fn any_other_quotation_is_unchecked() {
    for body in [
        "> Simple things should be simple.\n> — Alan Kay",
        "> An aside.\n\nThe loop in `src/agent.py:1-3` runs once.",
        "> `README.md` — which nobody reads — says little.",
        "> It all starts with a Makefile",
        "> An aside.\n\n## `README.md`",
        "<blockquote>An aside.</blockquote>",
        "> notes.append\n> --- AT\n> And my remark.",
        "> An aside.\n>\n> > notes.append\n> > --- AT",
    ] {
        assert_eq!(codes(body), [Code::QuotationUnchecked], "{body:?}");
    }
}

#[test]
fn quotations_that_share_a_line_are_each_read_alone() {
    let plain = "<blockquote>An aside.</blockquote>";
    let citing = "<blockquote cite=\"BLOB/README.md\">x</blockquote>";

    assert_eq!(check(&plain.repeat(20_000)).0.len(), 20_000);
    assert_eq!(
        codes(&format!("{plain}{citing}"))[..2],
        [Code::QuotationUnchecked, Code::QuoteMalformed]
    );
}

#[test]
fn an_alert_or_a_code_block_is_the_authors_own() {
    assert_eq!(
        proved("> [!NOTE]\n> The loop is in `src/agent.py:2`."),
        ["src/agent.py:2"]
    );
    assert!(proved("> [!TIP]\n> Read these:\n> - `README.md`").is_empty());
    assert!(
        proved("```sh\nmake\n```\n\n- `Makefile`\n\n```\nx\n```\n\n`README.md` says more.")
            .is_empty()
    );
}

#[test]
fn a_list_a_footnote_or_a_definition_under_a_code_block_is_no_attribution() {
    for below in [
        "* `src/agent.py:2`",
        "12. `src/agent.py:2`",
        "[^1]: `src/agent.py:2`",
        "[loop]: BLOB/src/agent.py#L2",
    ] {
        let body = format!("```sh\nmake\n```\n\n{below}");
        assert_eq!(proved(&body), ["src/agent.py:2"], "{below}");
    }
}

#[test]
fn an_anchor_is_read_in_any_spelling() {
    for spelling in [
        "`src/agent.py:N`",
        "`src/agent.py:L1-LN`",
        "`src/agent.py#LN`",
        "`src/agent.py:N:5`",
        "`src/agent.py:N+`",
        "`src/agent.py:1 - N`",
        "`src/agent.py:N @ COMMIT`",
        "`src/agent.py:N (step)`",
        "`src/agent.py:N:    return ask(notes)`",
        "`src/agent.py:N@main`",
        "`src/agent.py lines 1-N`",
        "`SRC-1 src/agent.py:N`",
        "`README.md:1, src/agent.py:N`",
        "`src/agent.py:N, README.md:1`",
        "`src/agent.py`:N",
        "`src/agent.py`, lines 1-N",
        "line N of `src/agent.py`",
        "`src/agent.py`,\nlines 1-N",
        "- `src/agent.py`, lines\r\n  1-N",
        "line\nN of\n`src/agent.py`",
        "`src/agent.py`, lines 1, 2-N",
        "`src/agent.py`, lines 1 and 2-N",
        "src/agent.py:1, 2-N",
        "`src/agent.py:1` and then `:2-N`",
        "[a](BLOB/src/agent.py) and then `:2-N`",
        "See src/agent.py:N, here.",
        "(**src/agent.py:1–N**)",
        "_src/agent.py#LN_",
        "BLOB/src/agent.py#LN—the loop",
        "REPO/blame/COMMIT/src/agent.py#LN",
        "www.github.com/example/notekeeper/blob/COMMIT/src/agent.py#LN",
        "[a](https://raw.githubusercontent.com/example/notekeeper/COMMIT/src/agent.py#LN)",
        "[`src/agent.py:N`](BLOB/src/agent.py)",
    ] {
        assert!(
            !proved(&spelling.replace('N', "3")).is_empty(),
            "{spelling}"
        );
        assert!(
            codes(&spelling.replace('N', "70")).contains(&Code::CitedLines),
            "{spelling}"
        );
    }
}

#[test]
fn what_only_looks_like_an_anchor_is_left_alone() {
    let body = "`127.0.0.1:8080` example.com:443 `node:18` at 12:30:45, `:8080`, `example/notekeeper` @ `COMMIT`, \
        `left-pad` @ `1.3.0`, gone.py:4, [a](../README.md#L9) and [b](https://github.com/other/r/tree/main)\n\n`:1-99`";
    assert_eq!(proved(body), [""; 0]);
}

#[test]
fn a_number_further_on_is_no_line_of_the_file() {
    assert!(proved("`README.md`\n\nLine 70 of the log\n\n`Makefile`\n# L2 cache").is_empty());
    assert_eq!(proved("In src/agent.py:2, 70 notes"), ["src/agent.py:2"]);
}

#[test]
fn a_file_a_folder_and_a_commit_must_exist() {
    let body = "`README.md` @ `COMMIT`, `src/` @ `COMMIT`, REPO/tree/COMMIT/src, REPO/tree/COMMIT and REPO/commit/PARENT";
    assert_eq!(proved(body), ["README.md", "src", "src", ""]);

    assert_eq!(codes("`src/gone.py` @ `COMMIT`"), [Code::CitedFile]);
    assert_eq!(codes("`README.md` @ `PARENT`"), [Code::CitedRevision]);
    assert_eq!(codes("REPO/tree/COMMIT/gone"), [Code::CitedFile]);
    assert_eq!(codes("REPO/commit/1234567"), [Code::CitedCommit]);
    assert_eq!(
        codes("REPO/tree/main, REPO/issues/7, REPO"),
        [Code::LinkUnchecked; 2]
    );
}

#[test]
fn a_links_text_must_agree_with_its_target() {
    for text in [
        "agent.py",
        "`agent.py:2`",
        "notekeeper/src/agent.py",
        "line 2",
        "Agent.step",
        "the loop",
        "the loop in `src/agent.py:2`",
        "SRC-1 agent.py:2",
        "the loop (line 2)",
        "unlike other.py:1, agent.py:2 keeps it",
        "the pipeline 7",
        "served on example.com:443 by default",
    ] {
        assert_eq!(
            proved(&format!("[{text}](BLOB/src/agent.py#L2)")),
            ["src/agent.py:2"],
            "{text}"
        );
    }
    for text in [
        "README.md",
        "`__init__.py`",
        "src/agent.py:3",
        "lines 1-2",
        "src/gone.py",
        "`README.md:2` (the loop)",
        "see src/agent.py:3 for the loop",
        "the loop, lines 900-950",
    ] {
        assert!(
            codes(&format!("[{text}](BLOB/src/agent.py#L2)")).contains(&Code::LinkText),
            "{text}"
        );
    }
}

#[test]
fn a_quote_does_not_cut_a_word() {
    let of_readme = |text: &str| codes(&format!("> {text}\n> --- `README.md` @ `COMMIT`"));

    assert_eq!(of_readme("safe in a turn"), [Code::QuoteCut]);
    assert_eq!(of_readme("It keeps 5"), [Code::QuoteCut]);
    assert_eq!(of_readme("unsafe in a turn"), []);
}

#[test]
fn a_finding_names_what_the_eye_cannot_see() {
    let message = |body: &str| check(body).1.worst_message().to_owned();

    assert!(
        message("> Each reflection stays.\n> --- `README.md` @ `COMMIT`")
            .contains("a ligature (U+FB02)")
    );
    assert!(message("`LINK.md:1`").contains("a symbolic link"));
    assert!(message("`logo.png:1`").contains("a binary file"));
    assert!(
        check("`Agent.py:1`")
            .1
            .iter()
            .any(|finding| finding.help.contains("`src/agent.py`"))
    );
}

#[test]
fn pages_and_cells_are_cited() {
    let quote = |text: &str, place: &str| format!("> {text}\n> --- `{place}` @ `COMMIT`");

    assert_eq!(
        proved(&quote("Two goes on.", "paper.txt#page=2")),
        ["paper.txt#page=2"]
    );
    assert_eq!(
        codes(&quote("Two goes on.", "paper.txt#page=3")),
        [Code::QuoteMisplaced]
    );
    assert_eq!(codes("`paper.txt#page=4`"), [Code::CitedLines]);

    assert_eq!(
        proved(&quote("run(\"a\") stop() Correct: 34", "run.ipynb#cell=2")),
        ["run.ipynb#cell=2"]
    );
    assert_eq!(
        proved("> stop()\n> --- [`run.ipynb#cell=2`](BLOB/run.ipynb)"),
        ["run.ipynb#cell=2"]
    );
    assert_eq!(
        codes(&quote("stop()", "run.ipynb#cell=1")),
        [Code::QuoteNotFound]
    );
    assert_eq!(codes("run.ipynb#cell=3"), [Code::CitedLines]);
}

/// An attribution that has lost or gained backticks, dashes, emphasis or a line break.
fn careless_attribution() -> impl Strategy<Value = String> {
    let pick = |options: &'static [&'static str]| prop::sample::select(options);
    (
        pick(&[" ", "\n> ", "\n>\n> ", "\n", "\n\n", "\n\n> "]),
        pick(&[
            "",
            "-",
            "--",
            "---",
            "----",
            "–",
            "—",
            "\\---",
            "&mdash;",
            "Source:",
            "**Source:**",
        ]),
        pick(&[" ", "  ", "\n> "]),
        pick(&["", "*", "**", "_"]),
        pick(&["", "`", "``"]),
        pick(&["src/agent.py", "src/agent.py:2", "src/__init__.py#L1"]),
        pick(&["", " @ COMMIT", " @ `COMMIT`", "@COMMIT", " @\n> `COMMIT`"]),
    )
        .prop_map(|(gap, dash, space, emphasis, ticks, place, revision)| {
            format!("{gap}{dash}{space}{emphasis}{ticks}{place}{ticks}{revision}{emphasis}")
        })
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn a_false_quote_stays_refused_whatever_happens_to_its_attribution(attribution in careless_attribution()) {
        let (_, findings) = check(&format!("> It deletes every note.{attribution}\n\nAnd so on."));
        prop_assert!(findings.reach(Severity::Error));
    }

    #[test]
    fn no_markdown_makes_the_reader_panic(
        body in "(> ?|--- |—|`|a:1|README.md|:|#L|1| @ |\n|\r|\t|- |é|_|BLOB/f|github.com/|<blockquote>|```| line |[\\[\\]()<>|^]){0,40}",
    ) {
        let (proofs, _) = check(&body);
        prop_assert!(proofs.iter().filter_map(|proof| proof.citation.quoted.as_ref()).all(|text| !text.trim().is_empty()));
    }
}
