//! Quotes and anchors against the frozen source.

use crate::support::*;

/// The codes that `check` finds when the review's slot holds `text`.
fn codes(run: &Run, revision: &str, text: &str) -> Vec<String> {
    let original = read(run.file("review-candidate.md"));
    let text = text
        .replace("@AT", "`src/agent.py` @ `REV`")
        .replace("BLOB", &format!("{IDENTITY}/blob/REV"))
        .replace("REV", revision);
    edit(run.file("review-candidate.md"), "SLOT", &text);
    let findings = run.aas("check", &["review", "--json"]).json()["findings"].clone();
    put(run.file("review-candidate.md"), original);
    findings
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| finding["code"].as_str().unwrap().to_owned())
        .collect()
}

fn with_odd_files() -> (Run, String) {
    let kb = Kb::new();
    for (path, content) in [
        ("Makefile", &b"all:\n\ttrue"[..]),
        ("app/[id]/é page.tsx", b"a\xc2\xa0b\r\nc\r\n"),
        ("latin1.c", b"caf\xe9 int main;\n"),
        ("man/x.1", b""),
    ] {
        put(kb.source.join(path), content);
    }
    let revision = commit(&kb.source);
    let run = kb.start().written();
    kb.add_to_source("src/agent.py", "only later\n");
    (run, revision)
}

#[test]
fn true_evidence_passes() {
    let (run, revision) = with_odd_files();
    for text in [
        "> def step(turn,\n> notes): notes.append\n> --- @AT",
        "> return ask(notes)\n> — [`agent.py`](BLOB/src/agent.py?plain=1#L3C5-L3C9)",
        "> return\n> --- [x](BLOB/src/agent.py) @ `REV`\n\n“BLOB/Makefile”",
        "> a b c\n> --- `app/[id]/é page.tsx:1-2` @ `REV`",
        "> int main;\n> --- `latin1.c` @ `REV`\n> all: true\n> --- `Makefile:1,2` @ `REV`",
        "BLOB/app/%5Bid%5D/%C3%A9%20page.tsx#L2, `Makefile:2` and `./src/agent.py:1-2,3`.",
        "`127.0.0.1:8080`, `example.com:443`, `node:18`, `ghcr.io/org/image:2`, `12:30`, `https://h/x.py:80`",
        "> An aside.\n\n```\n> false\n> --- @AT\n`gone.py:9` BLOB/gone.py\n```",
    ] {
        assert_eq!(codes(&run, &revision, text), [""; 0], "{text}");
    }
}

#[test]
fn false_evidence_is_refused_for_what_it_is() {
    let (run, revision) = with_odd_files();
    for (code, texts) in [
        (
            "quote-not-found",
            &[
                "> only later\n> --- @AT",
                "> returnask\n> -- @AT",
                "- > def ... ask\n  > – @AT",
                "> Return\n--- @AT",
                "> > x = 1\n> > --- BLOB/src/agent.py",
            ][..],
        ),
        (
            "quote-malformed",
            &[
                "> --- @AT",
                "> return\n> ---",
                "> return\n> --- ftp://example.org/x",
                "> return\n> --- `src/agent.py`",
                "> return\n> --- [x](https://example.org)",
            ],
        ),
        (
            "quote-misplaced",
            &[
                "> return ask\n> --- `src/agent.py:1` @ `REV`",
                "> summary) return\n> --- BLOB/src/agent.py#L2",
            ],
        ),
        (
            "cited-revision",
            &[
                "> return\n> --- `src/agent.py` @ `main`",
                "[x](https://github.com/example/notekeeper/blob/main/Makefile)",
                "`Makefile:1` @ `v1`",
                "`Makefile:1` @ 0123456789012345678901234567890123456789.",
                "> return\n> --- @AT, `Makefile` @ `v1`",
                "> return\n> --- [x](BLOB/src/agent.py) @ `v1`",
            ],
        ),
        (
            "cited-repository",
            &["<https://gitlab.com/example/notekeeper/-/blob/REV/Makefile>"],
        ),
        (
            "cited-file",
            &[
                "> return\n> --- `src` @ `REV`",
                "> return\n> --- `../source/src/agent.py` @ `REV`",
                "`gone.py:1`",
                "`src/gone:1`",
                "[x][r]\n\n[r]: BLOB/gone",
            ],
        ),
        (
            "cited-lines",
            &[
                "`Makefile:3`",
                "`Makefile:0`",
                "HTTPS://GITHUB.COM/example/notekeeper/blob/REV/Makefile#L3",
                "`Makefile:2-1`",
                "`man/x.1:1`",
                "`Makefile:1,99999999999999999999999`",
                "| a |\n|---|\n| BLOB/Makefile#L3 |",
                "> `Makefile:3`",
            ],
        ),
    ] {
        for text in texts {
            assert_eq!(codes(&run, &revision, text), [code], "{text}");
        }
    }
}

#[test]
fn in_a_captures_run_every_attribution_means_the_capture() {
    let kb = Kb::new();
    put(kb.folder.join("agent.py"), AGENT);
    let run = kb
        .start_with(
            "Notekeeper",
            &[
                "--capture=../agent.py",
                "--label=v1",
                "--identity=https://example.org/paper",
            ],
        )
        .written();
    for (text, expected) in [
        (
            "> return ask\n> --- `§3` and `other.py:99`, BLOB/gone.py",
            &[][..],
        ),
        (
            "> false\n> --- [the paper](https://example.org/other)",
            &["quote-not-found"],
        ),
        (
            "> false\n> — https://example.org/paper",
            &["quote-not-found"],
        ),
        ("> false\n> — `agent.py`", &["quote-not-found"]),
        ("> return\n> --- `agent.py` @ `v2`", &["cited-revision"]),
        (
            "> return\n> --- https://example.org/paper @ `v2`",
            &["cited-revision"],
        ),
        ("> return\n> --- `arXiv:2401`", &[]),
        (
            "`other.py:4` @ `0123456789012345678901234567890123456789`",
            &["cited-revision"],
        ),
        ("`agent.py:4` `other.py:4`", &["cited-lines"]),
    ] {
        assert_eq!(codes(&run, "v1", text), expected, "{text}");
    }
}

#[test]
fn a_complete_report_and_result_each_need_a_quote() {
    let run = Kb::new().start();
    for document in ["memory-report", "result"] {
        run.clone()
            .written_with(document, |text| swap(text, "> --- ", "> "))
            .is_refused("quote-required");
    }
}

#[test]
fn a_result_that_names_its_capture_after_a_dash_also_verifies_without_it() {
    let kb = Kb::new();
    put(kb.folder.join("agent.py"), AGENT);
    let run = kb.start_with(
        "Notekeeper",
        &["--capture=../agent.py", "--label=v1", "--identity=paper"],
    );
    run.written_with("result", |text| {
        swap(text, "--- `agent.py:2` @ `v1`", "— `agent.py`")
    })
    .aas("publish", &[])
    .ok();
    kb.aas(&["verify", "--published", "--strict"]).ok();
}
