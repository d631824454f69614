//! `aas evidence`.

use serde_json::{Value as Json, json};

use crate::support::{IDENTITY, Kb, Output, REVIEW, Run, append, commit, git, put, read, swap};

/// A run of which only the result is written, with this body.
fn run_citing(kb: &Kb, body: &str) -> Run {
    let run = kb.start();
    let commit = git(&kb.source, &["rev-parse", "HEAD"]);
    let body = body.replace("COMMIT", &commit);
    put(
        run.file("result.md"),
        format!("---\ntitle: Draft\n---\n{body}\n"),
    );
    run
}

/// The values of `key`, citation by citation.
fn column(output: &Output, key: &str) -> Json {
    let answer = output.json();
    let citations = answer["citations"].as_array().unwrap().iter();
    citations.map(|citation| citation[key].clone()).collect()
}

#[test]
fn each_passage_stands_above_its_lines() {
    let body = "\
It is small. It asks the model (`src/agent.py:3`, `src/agent.py:1,3`).

Each turn leaves a note:

> notes.append(turn
> --- `src/agent.py` @ `COMMIT`

Somebody said:

> Simple things should be simple.";
    let run = run_citing(&Kb::new(), body);

    let output = run.aas("evidence", &["-C0"]);
    insta::assert_snapshot!(output.ok().text().replace(&run.id, "RUN"), @r"
    ==> kb/reports/state/agentic-system-analysis/RUN/result.md <==

    [result-be23f7f4adba]  (result.md:4)
    It is small. It asks the model (src/agent.py:3, src/agent.py:1,3).
      ✓ proved anchor src/agent.py:3  (result.md:4)
           1   def step(turn, notes):
             ⋮
           3 │     return ask(notes)
      ✓ proved anchor src/agent.py:1,3  (result.md:4)
           1 │ def step(turn, notes):
             ⋮
           3 │     return ask(notes)

    [result-7c34b48b5f4e]  (result.md:6)
    Each turn leaves a note:
      ✓ proved quote src/agent.py:2  (result.md:8)
           1   def step(turn, notes):
           2 │     notes.append(turn.summary)

    [result-16f94cbb86ef]  (result.md:11)
    Somebody said:

    [result-3ce44fef874d]  (result.md:13)
    Simple things should be simple.
      ? unchecked quote  (result.md:13)

    4 passages in 1 document, with 4 citations: 3 proved, 1 unchecked.
    ");
    run.aas("evidence", &[])
        .ok()
        .says("       2       notes.append");
}

#[test]
fn one_passage_is_shown_with_the_quote_before_it() {
    let body = "First.\n\n> return ask(notes)\n> --- `src/agent.py` @ `COMMIT`\n\nSo OBJ-1 asks.";
    let run = run_citing(&Kb::new(), body);

    let all = run.aas("evidence", &["--json"]).ok().json();
    assert_eq!(all["citations"][0]["passage"], all["passages"][0]["id"]);
    assert_eq!(all["passages"][1]["records"], json!(["OBJ-1"]));

    let id = all["passages"][1]["id"].as_str().unwrap();
    let one = run.aas("evidence", &["--passage", id]);
    one.ok().says("│     return ask(notes)").says("OBJ-1 asks");
    assert!(!one.text().contains("First."));

    run.aas("evidence", &["--passage", id, "--document", "review"])
        .says("no passage has the ID");
}

#[test]
fn a_citation_without_a_passage_is_shown_all_the_same() {
    let run = run_citing(&Kb::new(), "# See `src/agent.py:9`");
    let output = run.aas("evidence", &["--json"]);
    assert_eq!(
        column(output.refused("cited-lines"), "passage"),
        json!([null])
    );
}

#[test]
fn a_false_citation_fails_and_hides_no_other() {
    let body = "`src/agent.py:9`\n\n> return ask(notes)\n> --- `src/agent.py:1` @ `COMMIT`";
    let output = run_citing(&Kb::new(), body).aas("evidence", &["--json"]);

    output.refused("cited-lines");
    assert_eq!(column(&output, "status"), json!(["false", "proved"]));
    // The quote is given the lines on which it really stands.
    assert_eq!(column(&output, "lines"), json!([[[9, 9]], [[3, 3]]]));
    assert_eq!(
        column(&output, "text"),
        json!(["", "    return ask(notes)"])
    );
}

#[test]
fn open_ranges_and_cells_get_their_lines_and_long_ones_are_clipped() {
    let kb = Kb::new();
    kb.add_to_source("long.txt", "line\n".repeat(230));
    kb.add_to_source(
        "a.ipynb",
        r#"{"cells": [{"cell_type": "code", "source": "a\nb"}]}"#,
    );
    let run = run_citing(&kb, "`long.txt:11+` and `a.ipynb#cell=1`");

    let output = run.aas("evidence", &["--json"]);
    assert_eq!(column(output.ok(), "lines"), json!([[[11, 230]], [[1, 2]]]));
    assert_eq!(
        column(&output, "text"),
        json!(["line\n".repeat(200) + "…", "a\nb"])
    );
    run.aas("evidence", &[]).ok().says("⋮ 20 more lines");
}

#[test]
fn a_review_is_shown_with_whatever_source_there_is() {
    let kb = Kb::new();
    let cite = |text: &str| swap(text, "SLOT", "It asks (`src/agent.py:3`).");
    let run = kb.start().written_with("review", cite);
    run.aas("publish", &[]).ok();

    // The run has the review that it published, its result and its report.
    let of_run = run.aas("evidence", &["--json"]);
    assert_eq!(
        column(of_run.ok(), "kind"),
        json!(["quote", "anchor", "quote", "quote"])
    );

    // A clone has the first two, and no source until it is given one.
    commit(&kb.root);
    git(&kb.folder, &["clone", "--quiet", "base", "clone"]);
    let clone = kb.at("clone");
    let without = clone.aas(&["evidence", "notekeeper.md", "--json"]);
    assert_eq!(
        column(without.ok(), "status"),
        json!(["skipped", "skipped", "skipped"])
    );

    let source = format!("--source={IDENTITY}={}", kb.source.display());
    let with = clone.aas(&["evidence", "notekeeper.md", "--json", &source]);
    assert_eq!(
        column(with.ok(), "status"),
        json!(["proved", "proved", "proved"])
    );
    assert_eq!(column(&with, "claim")[1], "It asks (src/agent.py:3).");
}

#[test]
fn a_document_that_cannot_be_read_is_not_passed_over() {
    let run = Kb::new().start();
    run.aas("evidence", &[]).ok().says("No document");

    put(run.file("result.md"), "# No front matter\n");
    run.aas("evidence", &[]).refused("front-matter");
}

#[test]
fn a_false_citation_in_a_published_review_is_not_to_be_mended_there() {
    let kb = Kb::new();
    kb.published();
    append(kb.path(REVIEW), "\nSee `src/agent.py:70`.\n");

    kb.aas(&["evidence", REVIEW])
        .refused("cited-lines")
        .says("aas revise notekeeper.md");
}

#[test]
fn the_words_beside_a_citation_are_looked_up() {
    const PHRASE: &[&str] = &["phrase-not-found"];
    const NAME: &[&str] = &["name-not-found"];
    const CODE: &[&str] = &["code-not-found"];
    let cases = [
        ("It is \"safe for use by many\" (AT).", PHRASE),
        ("It is “made for one user … by few” (AT).", PHRASE),
        ("It is “Unsafe for use\nby *many*.” (AT)", &[]),
        ("It says \"it's made for one user, … by many,\" (AT).", &[]),
        ("Call it \"a notebook with no eraser\".", &[]),
        ("It runs `say \"one two three four five\"` (AT).", &[]),
        ("It calls `store.load_note()`.", NAME),
        ("It is a `NoteShelf`, see AT.", NAME),
        ("It calls `forget()`.", NAME),
        ("It lies in `src/shelf.py`.", NAME),
        ("It calls `load_notes(path)` in `src/note_store.py`.", &[]),
        ("No `shelf`, `etc/a.py`, `src/*.rs`, `trace_learning`.", &[]),
        ("Like [`no_grad`](https://example.org/torch).", &[]),
        ("It asks (AT):\n\n```\nreturn ask(cache)\n```", CODE),
        (
            "It asks (AT):\n\n```\ndef step(...):\n ...\n return  ask(notes)\n```",
            &[],
        ),
        ("A sketch:\n\n```\nreturn ask(cache)\n```", &[]),
    ];

    let kb = Kb::new();
    let text = "# It’s made for [one user](a.md), and is unsafe for\n# use by many.\nload_notes\n";
    kb.add_to_source("src/note_store.py", text);
    let body = cases.map(|(passage, _)| passage.replace("AT", "`src/agent.py:3`"));
    let output = run_citing(&kb, &body.join("\n\n")).aas("evidence", &["--json"]);

    let answer = output.ok().says("the nearest is `load_notes`").json();
    for (index, (passage, flags)) in cases.iter().enumerate() {
        assert_eq!(
            answer["passages"][index]["flags"],
            json!(flags),
            "{passage}"
        );
    }
}

#[test]
fn an_invented_phrase_refuses_a_publication_and_a_gate_counts_flags() {
    let kb = Kb::new();
    let saying = |words: &str| {
        let run = kb.start();
        run.written_with("review", |text| swap(text, "SLOT", words))
    };

    let run = saying("It \"forgets nothing that it is told\" (`src/agent.py:3`).");
    run.aas("check", &[]).refused("phrase-not-found");
    run.aas("publish", &[]).refused("phrase-not-found");

    let run = saying("It calls `load_notes()`.");
    run.aas("check", &[]).ok().says("name-not-found");
    run.aas("prepare", &[]).ok();
    let gate = "gates: {requirements: [{variable: count.flags, operator: '<=', required: 0}]}";
    put(kb.path("aas.yaml"), gate);
    run.aas("prepare", &[]).refused("gate-unmet");
}

#[test]
fn a_seal_cannot_settle_a_name() {
    let kb = Kb::new();
    put(kb.path("aas.yaml"), "seal: git\n");
    let naming = |text: &str| swap(text, "SLOT", "It calls `load_notes()`.");
    let run = kb.start().written_with("review", naming);
    run.aas("publish", &[]).ok();
    kb.aas(&["evidence", REVIEW]).ok().says("name-not-found");

    commit(&kb.root);
    git(&kb.folder, &["clone", "--quiet", "base", "clone"]);
    let sealed = kb.at("clone").aas(&["evidence", REVIEW]);
    assert!(!sealed.ok().text().contains("name-not-found"));
}

#[test]
fn a_search_is_run_again() {
    let kb = Kb::new();
    kb.add_to_source("src/logo.png", "PNG\0");
    let run = kb.start();
    let cited = kb.aas(&[
        "source", "grep", &run.id, "-Fi", "ASK(", "src", "--cite", "--json",
    ]);
    let block = cited.ok().json()["block"].as_str().unwrap().to_owned();

    let output =
        run_citing(&kb, &format!("No `ask_twice`.\n\n{block}")).aas("evidence", &["--json"]);
    assert_eq!(column(output.ok(), "kind"), json!(["search"]));
    assert_eq!(column(&output, "status"), json!(["proved"]));
    assert_eq!(
        column(&output, "text"),
        json!(["src/agent.py:3:    return ask(notes)"])
    );
    assert_eq!(output.json()["passages"][0]["flags"], json!([]));

    let edits = [
        ("matches: 1", "matches: 0", "search-differs"),
        ("not-searched: 1\n", "", "search-differs"),
        ("[src]", "[gone]", "cited-file"),
        ("paths:", "path:", "search-invalid"),
        ("matches: 1", "matches: few", "search-invalid"),
        ("fixed: true\n", "", "search-invalid"),
    ];
    let body = edits.map(|(old, new, _)| swap(&block, old, new)).join("\n");
    let output = run_citing(&kb, &body).aas("evidence", &["--json"]);
    assert_eq!(output.exits(1).codes(), edits.map(|(.., code)| code));
}

#[test]
fn a_seal_neither_grows_for_a_search_nor_settles_it() {
    let kb = Kb::new();
    put(kb.path("aas.yaml"), "seal: git\n");
    kb.add_to_source("src/store.py", "def load(): pass\n");
    let search = "Nothing loads.\n\n```aas-search\npattern: load\nmatches: 1\n```\n";
    let run = kb
        .start()
        .written_with("review", |text| swap(text, "SLOT", search));
    run.aas("publish", &[]).ok();

    commit(&kb.root);
    git(&kb.folder, &["clone", "--quiet", "base", "clone"]);
    let clone = kb.at("clone");
    clone.aas(&["verify", "--strict", "--require-sources"]).ok();
    clone
        .aas(&["evidence", REVIEW])
        .ok()
        .says("- skipped search load: 1 matching line");
    clone
        .aas(&["source", "show", REVIEW, "src/store.py"])
        .refused("seal-incomplete");
    clone
        .aas(&["source", "grep", REVIEW, "load", "--cite"])
        .refused("source-unreachable");
}

#[test]
fn the_site_shows_a_search_and_with_the_source_its_hits() {
    let kb = Kb::new();
    let search = "It asks once.\n\n```aas-search\npattern: 'ask|<b>'\nmatches: 1\n```\n";
    let run = kb
        .start()
        .written_with("review", |text| swap(text, "SLOT", search));
    run.aas("publish", &[]).ok();
    let page = |options: &[&str]| {
        kb.aas(&[&["site"], options].concat()).ok();
        read(kb.path("kb/reports/state/agentic-system-site/reviews/notekeeper.html"))
    };

    let without = page(&[]);
    assert!(without.contains("Not searched again") && without.contains("1 matching line"));
    assert!(without.contains("ask|&lt;b&gt;") && !without.contains("pattern:"));

    let with = page(&[&format!("--source={IDENTITY}={}", kb.source.display())]);
    assert!(with.contains("Searched again") && with.contains("agent.py:3:    return ask"));
}
