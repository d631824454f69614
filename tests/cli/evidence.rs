//! Quotes and anchors against the frozen source.

use crate::support::*;

const NO_FINDING: [&str; 0] = [];

/// A written run, and the revision that it froze.
struct Citing {
    run: Run,
    revision: String,
}

impl Citing {
    /// A repository with some odd files, which has moved on since it was frozen.
    fn repository() -> Self {
        let kb = Kb::new();
        put(kb.source.join("Makefile"), "all:\n\ttrue");
        put(kb.source.join("app/[id]/é page.tsx"), "a\u{a0}b\r\nc\r\n");
        put(kb.source.join("latin1.c"), b"caf\xe9 int main;\n");
        put(kb.source.join("man/x.1"), "");
        put(kb.source.join("types.rs"), "notes: Vec<String>,\n");
        let revision = commit(&kb.source);

        let run = kb.start().written();
        kb.add_to_source("src/agent.py", "only later\n");
        Self { run, revision }
    }

    fn capture() -> Self {
        Self {
            run: run_of_capture("https://example.org/paper").written(),
            revision: "v1".to_owned(),
        }
    }

    /// The codes that `check` finds when the review holds `text`. In that, `REV` stands for the
    /// revision, `BLOB` for the start of a permalink, and `@AT` for `src/agent.py` at the revision.
    fn codes(&self, text: &str) -> Vec<String> {
        let text = text
            .replace("@AT", "`src/agent.py` @ `REV`")
            .replace("BLOB", &format!("{IDENTITY}/blob/REV"))
            .replace("REV", &self.revision);
        let candidate = self.run.file("review-candidate.md");
        let original = read(&candidate);

        edit(&candidate, "SLOT", &text);
        let output = self.run.aas("check", &["review", "--json"]);
        put(&candidate, original);
        output.codes()
    }

    #[track_caller]
    fn passes(&self, text: &str) {
        assert_eq!(self.codes(text), NO_FINDING, "{text}");
    }

    /// Each of `texts` gets one finding, with this code.
    #[track_caller]
    fn finds(&self, code: &str, texts: &[&str]) {
        for text in texts {
            assert_eq!(self.codes(text), [code], "{text}");
        }
    }
}

fn run_of_capture(identity: &str) -> Run {
    let kb = Kb::new();
    put(kb.folder.join("agent.py"), AGENT);

    let capture = [
        "--capture=../agent.py",
        "--label=v1",
        "--identity",
        identity,
    ];
    kb.start_with("Notekeeper", &capture)
}

#[test]
fn true_evidence_passes() {
    let citing = Citing::repository();

    citing.passes("> def step(turn,\n> notes): notes.append\n> --- @AT");
    citing.passes("> return ask(notes)\n> — [`agent.py`](BLOB/src/agent.py?plain=1#L3C5-L3C9)");
    citing.passes("> return\n> --- [x](BLOB/src/agent.py) @ `REV`\n\n“BLOB/Makefile”");
    citing.passes("> a b c\n> --- `app/[id]/é page.tsx:1-2` @ `REV`");
    citing
        .passes("> int main;\n> --- `latin1.c` @ `REV`\n> all: true\n> --- `Makefile:1,2` @ `REV`");
    citing.passes("BLOB/app/%5Bid%5D/%C3%A9%20page.tsx#L2, `Makefile:2`, `./src/agent.py:1-2,3`.");
}

#[test]
fn what_only_looks_like_evidence_passes() {
    let citing = Citing::repository();

    citing.passes("`127.0.0.1:8080`, `example.com:443`, `https://h/x.py:80`");
    citing.passes("`node:18`, `ghcr.io/org/image:2`, `12:30`");
    citing.passes("```\n> false\n> --- @AT\n`gone.py:9` BLOB/gone.py\n```");
    citing.finds("quotation-unchecked", &["> An aside."]);
}

#[test]
fn a_false_quote_is_refused_for_what_it_is() {
    let citing = Citing::repository();

    let not_there = [
        "> only later\n> --- @AT",
        "> returnask\n> -- @AT",
        "- > def ... ask\n  > – @AT",
        "> Return\n--- @AT",
        "> > x = 1\n> > --- BLOB/src/agent.py",
    ];
    citing.finds("quote-not-found", &not_there);

    let without_text_or_source = [
        "> --- @AT",
        "> return\n> ---",
        "> return\n> --- ftp://example.org/x",
        "> return\n> --- `src/agent.py`",
        "> return\n> --- [x](https://example.org)",
    ];
    citing.finds("quote-malformed", &without_text_or_source);

    let on_other_lines = [
        "> return ask\n> --- `src/agent.py:1` @ `REV`",
        "> summary) return\n> --- BLOB/src/agent.py#L2",
    ];
    citing.finds("quote-misplaced", &on_other_lines);
}

#[test]
fn a_true_quote_that_renders_as_other_characters_gets_a_note() {
    let citing = Citing::repository();

    citing.finds(
        "quote-rendering",
        &["> Vec<String>\n> --- `types.rs` @ `REV`"],
    );
    citing.passes(">     Vec<String>\n>\n> --- `types.rs` @ `REV`");
}

#[test]
fn another_revision_or_repository_is_refused() {
    let citing = Citing::repository();

    let other_revisions = [
        "> return\n> --- `src/agent.py` @ `main`",
        "[x](https://github.com/example/notekeeper/blob/main/Makefile)",
        "`Makefile:1` @ `v1`",
        "`Makefile:1` @ 0123456789012345678901234567890123456789.",
        "> return\n> --- @AT, `Makefile` @ `v1`",
        "> return\n> --- [x](BLOB/src/agent.py) @ `v1`",
    ];
    citing.finds("cited-revision", &other_revisions);

    let mirror = "<https://gitlab.com/example/notekeeper/-/blob/REV/Makefile>";
    citing.finds("cited-repository", &[mirror]);
}

#[test]
fn a_file_or_line_that_does_not_exist_is_refused() {
    let citing = Citing::repository();

    let no_such_file = [
        "> return\n> --- `src` @ `REV`",
        "> return\n> --- `../source/src/agent.py` @ `REV`",
        "`gone.py:1`",
        "`src/gone:1`",
        "[x][r]\n\n[r]: BLOB/gone",
    ];
    citing.finds("cited-file", &no_such_file);

    let no_such_lines = [
        "`Makefile:3`",
        "`Makefile:0`",
        "HTTPS://GITHUB.COM/example/notekeeper/blob/REV/Makefile#L3",
        "`Makefile:2-1`",
        "`man/x.1:1`",
        "`Makefile:1,99999999999999999999999`",
        "| a |\n|---|\n| BLOB/Makefile#L3 |",
        "> [!NOTE]\n> `Makefile:3`",
    ];
    citing.finds("cited-lines", &no_such_lines);
}

#[test]
fn in_a_captures_run_every_attribution_means_the_capture() {
    let citing = Citing::capture();

    citing.passes("> return ask\n> --- `§3` and `other.py:99`");
    citing.passes("> return\n> --- `arXiv:2401`");

    let not_there = [
        "> false\n> --- [the paper](https://example.org/other)",
        "> false\n> — https://example.org/paper",
        "> false\n> — `agent.py`",
    ];
    citing.finds("quote-not-found", &not_there);

    let other_revisions = [
        "> return\n> --- `agent.py` @ `v2`",
        "> return\n> --- https://example.org/paper @ `v2`",
        "`other.py:4` @ `0123456789012345678901234567890123456789`",
    ];
    citing.finds("cited-revision", &other_revisions);
    citing.finds("cited-lines", &["`agent.py:4` `other.py:4`"]);
}

#[test]
fn a_complete_report_and_result_each_need_a_quote() {
    let run = Kb::new().start();
    let without_quotes = |text: &str| {
        let lines = text.split_inclusive('\n');
        lines.filter(|line| !line.starts_with('>')).collect()
    };

    for document in ["memory-report", "result"] {
        let run = run.clone().written_with(document, without_quotes);
        run.is_refused("quote-required");
    }
}

#[test]
fn a_result_that_names_its_capture_after_a_dash_also_verifies_without_it() {
    let after_dash = |text: &str| swap(text, "--- `agent.py:2` @ `v1`", "— `agent.py`");
    let run = run_of_capture("paper").written_with("result", after_dash);

    run.aas("publish", &[]).ok();
    run.kb.aas(&["verify", "--published", "--strict"]).ok();
}

#[test]
fn a_quote_may_not_cut_a_word() {
    let citing = Citing::repository();
    citing.passes("> summary)\n> --- @AT");
    citing.finds(
        "quote-cut",
        &["> mary)\n> --- @AT", "> notes.app\n> --- @AT"],
    );
}

#[test]
fn a_link_is_held_to_its_text_and_its_commit_or_said_to_be_unchecked() {
    let citing = Citing::repository();
    citing.passes(&format!(
        "[agent.py:2](BLOB/src/agent.py#L2) {IDENTITY}/commit/REV"
    ));

    citing.passes("[app/%5Bid%5D/%C3%A9%20page.tsx](BLOB/app/%5Bid%5D/%C3%A9%20page.tsx)");

    citing.finds(
        "link-text",
        &[
            "[agent.py:3](BLOB/src/agent.py#L2)",
            "[`types.rs`](BLOB/src/agent.py)",
        ],
    );
    citing.finds("cited-commit", &[&format!("{IDENTITY}/commit/0123456789")]);
    citing.finds("link-unchecked", &[&format!("{IDENTITY}/tree/main/src")]);
}

#[test]
fn a_link_that_no_clone_could_follow_is_refused() {
    let citing = Citing::repository();
    let state = format!(
        "[a](../../reports/state/agentic-system-analysis/{}/result.md)",
        citing.run.id
    );
    citing.finds(
        "link-unfollowable",
        &[&state, "[a](../../../../source/Makefile)"],
    );
}

#[test]
fn a_secret_is_refused_and_not_repeated() {
    let token = format!("ghp_{}", "a1B2c3".repeat(6));
    let run = Kb::new().with_claim(&format!("It uses {token}."));

    let refusal = run.is_refused("secret");
    assert!(!refusal.text().contains(&token[4..]));
}

#[test]
fn the_lines_of_a_key_are_a_secret_without_their_header() {
    let kb = Kb::new();
    let material = "MadeUp42".repeat(8);
    let key = format!("-----BEGIN PRIVATE KEY-----\n{material}\n-----END PRIVATE KEY-----\n");
    put(kb.source.join("digest.txt"), &material);
    let revision = kb.add_to_source("key.pem", key);
    let quoting = |path| kb.with_claim(&format!("> {material}\n> --- `{path}` @ `{revision}`"));

    assert!(
        !quoting("key.pem")
            .is_refused("secret")
            .text()
            .contains("MadeUp")
    );
    quoting("digest.txt").aas("prepare", &[]).ok();
}

#[test]
fn a_bare_url_is_checked_even_if_a_link_has_the_same_target() {
    let twice = "[It](BLOB/src/agent.py#L9) is at BLOB/src/agent.py#L9";
    assert_eq!(Citing::repository().codes(twice), ["cited-lines"; 2]);
}

#[test]
fn an_alert_is_checked_as_the_authors_own_words() {
    let kb = Kb::new();
    let alert = "> [!NOTE]\n> See OBJ-99, [this](gone.md) and {{TODO: more}}.";
    kb.with_claim(alert).is_refused("placeholder");
    kb.with_claim(&alert.replace("{{TODO: more}}", "more"))
        .is_refused("record-undeclared")
        .refused("link-broken");

    // A source's own alert can still be quoted.
    let commit = kb.add_to_source("NOTES.md", alert.replace("> ", ""));
    let quote = format!("{alert}\n> --- `NOTES.md` @ `{commit}`");
    kb.with_claim(&quote).aas("publish", &[]).ok();
}
