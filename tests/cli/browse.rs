//! `aas source ls`, `show`, `grep` and `quote`.

use std::fs;

use serde_json::json;

use crate::support::{AGENT, IDENTITY, Kb, Output, Run, commit, git, isolated, put, swap};

const NOTEBOOK: &str = r##"{"nbformat": 4, "cells": [
 {"cell_type": "markdown", "source": "# Trials"},
 {"cell_type": "code", "source": ["for i in range(n):\n", "    run(\"é\")"],
  "outputs": [{"text": ["Correct: 34\n"]}]}
]}"##;

/// A run whose source has these files beside `src/agent.py`.
fn run_with(files: &[(&str, &str)]) -> Run {
    let kb = Kb::new();
    for (path, content) in files {
        put(kb.source.join(path), content);
    }
    commit(&kb.source);
    kb.start()
}

/// A run of a captured text.
fn run_of_paper(text: &str) -> Run {
    let kb = Kb::new();
    let paper = kb.folder.join("paper.txt");
    put(&paper, text);

    let capture = format!("--capture={}", paper.display());
    kb.start_with("Paper", &[&capture, "--label=v2", "--identity=arXiv:1"])
}

#[track_caller]
fn printed(run: &Run, command: &str, arguments: &[&str]) -> String {
    let output = run.aas(&format!("source {command}"), arguments);
    output.ok().stdout.clone()
}

/// A quote block without its attribution.
#[track_caller]
fn quoted(run: &Run, arguments: &[&str]) -> String {
    let block = printed(run, "quote", arguments);
    block[..block.rfind("> --- ").unwrap()].to_owned()
}

#[test]
fn show_takes_several_places_and_open_ranges() {
    let run = run_with(&[("notes.txt", "\u{feff}one\r\n\x0ctwo\r\nthree")]);

    let shown = printed(&run, "show", &["src/agent.py:3-", "notes.txt:1-2"]);
    insta::assert_snapshot!(shown, @r"
    ==> src/agent.py:3+ <==
         3      return ask(notes)

    ==> notes.txt:1-2 <==
         1  one
         2  two
    ");

    // A place that does not exist fails the command, and the other is still shown.
    let output = run.aas("source show", &["notes.txt:4-", "notes.txt:3-9", "--json"]);
    output.refused("cited-lines").says("has 3 lines only");
    let answer = output.json();
    assert_eq!(answer["ok"], false);
    assert_eq!(
        answer["lines"],
        json!([{"path": "notes.txt", "line": 3, "text": "three"}])
    );
}

#[test]
fn grep_takes_the_flags_of_ripgrep() {
    let run = run_with(&[
        ("a.txt", "hit\n2\n3\n4\nHIT.\n6\nhit\n"),
        ("b/c.txt", "hit\n"),
    ]);

    insta::assert_snapshot!(printed(&run, "grep", &["-inC1", "^hit"]), @r"
    a.txt:1:hit
    a.txt-2-2
    --
    a.txt-4-4
    a.txt:5:HIT.
    a.txt-6-6
    a.txt:7:hit
    --
    b/c.txt:1:hit
    ");

    let grep = |arguments: &[&str]| printed(&run, "grep", arguments);
    assert_eq!(
        grep(&["-C9", "-A0", "-B1", "HIT"]),
        "a.txt-4-4\na.txt:5:HIT.\n"
    );
    assert_eq!(
        grep(&["--max-count=1", "hit"]),
        "a.txt:1:hit\nb/c.txt:1:hit\n"
    );
    assert_eq!(grep(&["-l", "hit"]), "a.txt\nb/c.txt\n");
    assert_eq!(grep(&["-lF", "step(turn"]), "src/agent.py\n");
    assert_eq!(grep(&["-l", "hit", "./b/", "b/c.txt", "src"]), "b/c.txt\n");

    // In JSON, context is marked, and a failure is still one object.
    let lines = &run
        .aas("source grep", &["-A1", "HIT", "--json"])
        .ok()
        .json()["lines"];
    assert_eq!(
        lines[1],
        json!({"path": "a.txt", "line": 6, "text": "6", "context": true})
    );

    let invalid = run.aas("source grep", &["step(", "--json"]);
    assert_eq!(invalid.exits(2).json()["findings"][0]["code"], "usage");
    run.aas("source grep", &["x", "gone"]).refused("cited-file");
}

#[test]
fn grep_says_what_it_did_not_search() {
    let kb = Kb::new();
    put(kb.source.join("logo.png"), b"\x89PNG\0recall");
    put(kb.source.join("wide.txt"), b"\xff\xfer\0e\0");
    put(
        kb.source.join("big.bin"),
        "version https://git-lfs.github.com/spec/v1\n",
    );
    std::os::unix::fs::symlink("recall", kb.source.join("link")).unwrap();
    let submodule = format!("160000,{},vendor", commit(&kb.source));
    git(
        &kb.source,
        &["update-index", "--add", "--cacheinfo", &submodule],
    );
    git(&kb.source, &["commit", "--quiet", "--message=submodule"]);
    let run = kb.start();

    insta::assert_snapshot!(run.aas("source grep", &["recall"]).ok().text(), @r"
    No line matches in 1 file.
    Not searched: 1 Git LFS pointer: big.bin
    Not searched: 1 symbolic link: link
    Not searched: 1 binary file: logo.png
    Not searched: 1 submodule: vendor
    Not searched: 1 UTF-16 file: wide.txt
    ");

    // It says so beside matches too.
    let answer = run.aas("source grep", &["notes", "--json"]).ok().json();
    assert_eq!(
        answer["skipped"][0],
        json!({"path": "big.bin", "reason": "lfs-pointer"})
    );
    assert_eq!(answer["skipped"].as_array().unwrap().len(), 5);

    run.aas("source show", &["logo.png"])
        .refused("cited-file")
        .says("binary");
}

#[test]
fn grep_names_a_further_source_that_is_out_of_reach() {
    let run = Kb::new().start();
    let paper = run.kb.folder.join("paper.txt");
    put(&paper, "It keeps notes.\n");
    let capture = format!("--capture={}", paper.display());
    run.aas(
        "source add",
        &["paper", &capture, "--label=v2", "--identity=arXiv:1"],
    )
    .ok();
    assert_eq!(
        printed(&run, "grep", &["-l", "notes"]),
        "src/agent.py\npaper\n"
    );

    fs::remove_file(paper).unwrap();
    let answer = run
        .aas("source grep", &["-l", "notes", "--json"])
        .ok()
        .json();
    assert_eq!(answer["paths"], json!(["src/agent.py"]));
    assert_eq!(
        answer["skipped"],
        json!([{"path": "paper", "reason": "not-at-hand"}])
    );
}

#[test]
fn grep_keeps_the_order_of_many_files_within_little_memory() {
    let kb = Kb::new();
    for number in 100..300 {
        put(
            kb.source.join(format!("many/{number}")),
            "hit\n".repeat(300),
        );
    }
    commit(&kb.source);
    let run = kb.start();

    let mut capped = isolated("sh");
    capped.current_dir(&kb.root);
    capped.args([
        "-c",
        "ulimit -v 400000; exec \"$@\"",
        "-",
        env!("CARGO_BIN_EXE_aas"),
    ]);
    let output = Output::of(capped.args(["source", "grep", &run.id, "hit"]));

    let of_file = |number| (1..=300).map(move |line| format!("many/{number}:{line}:hit\n"));
    assert!(output.ok().stdout == (100..300).flat_map(of_file).collect::<String>());
}

#[test]
fn a_review_is_read_from_its_seal_or_from_a_given_source() {
    let kb = Kb::new();
    kb.add_to_source("uncited.py", "notes = []\n");
    put(kb.path("aas.yaml"), "seal: git\n");
    let run = kb.published();
    commit(&kb.root);
    git(&kb.folder, &["clone", "--quiet", "base", "clone"]);
    let clone = kb.at("clone");

    // The seal has the cited file, and the names of the others.
    clone
        .aas(&["source", "show", "notekeeper.md", "src/agent.py:1"])
        .ok()
        .says("def step");
    clone
        .aas(&["source", "ls", "notekeeper"])
        .ok()
        .says("uncited.py");
    run.within(&clone)
        .aas("source quote", &["src/agent.py:3"])
        .ok();

    let search = ["source", "grep", "notekeeper.md", "-l", "notes", "--json"];
    let sealed = clone.aas(&search).ok().json();
    assert_eq!(
        sealed["skipped"],
        json!([{"path": "uncited.py", "reason": "not-sealed"}])
    );

    // A given source has them all.
    let source = format!("--source={IDENTITY}={}", kb.source.display());
    let whole = clone.aas(&[&search[..], &[&source]].concat()).ok().json();
    assert_eq!(whole["paths"], json!(["src/agent.py", "uncited.py"]));

    clone
        .aas(&["source", "ls", "other"])
        .exits(2)
        .says("[not-found]");
    kb.start()
        .aas("source ls", &[&source])
        .exits(2)
        .says("source bind");
}

#[test]
fn a_review_without_any_source_cannot_be_searched() {
    let kb = Kb::new();
    kb.published();
    commit(&kb.root);
    git(&kb.folder, &["clone", "--quiet", "base", "clone"]);

    let output = kb
        .at("clone")
        .aas(&["source", "grep", "notekeeper.md", "notes"]);
    output.refused("source-unreachable").says("--source");
}

#[test]
fn a_quote_is_code_unless_it_is_safe_prose() {
    let readme =
        "It keeps notes\nin one file.\n\nUse Vec<String> here.\n\n```\nmake all\nmake test\n```\n";
    let run = run_with(&[("README.md", readme), ("set.py", "a = 1\nb = 2\n")]);
    let commit = git(&run.kb.source, &["rev-parse", "HEAD"]);

    assert_eq!(
        quoted(&run, &["README.md:1-3"]),
        "> It keeps notes\n> in one file.\n"
    );
    assert_eq!(
        quoted(&run, &["README.md:4"]),
        ">     Use Vec<String> here.\n>\n"
    );
    assert_eq!(
        quoted(&run, &["README.md:7-8"]),
        ">     make all\n>     make test\n>\n"
    );

    let link = format!("[`set.py:1-2`]({IDENTITY}/blob/{commit}/set.py#L1-L2)");
    let block = format!(">     a = 1\n>     b = 2\n>\n> --- {link}\n");
    assert_eq!(printed(&run, "quote", &["set.py:1-"]), block);
}

#[test]
fn lines_that_no_quote_can_hold_are_refused() {
    let token = format!("ghp_{}", "Zq8".repeat(12));
    let odd = format!("\n\x1b[2J\n--- `a.py` @ `b`\nKEY={token}\na\rb\n");
    let run = run_with(&[("odd.txt", &odd)]);

    for (line, cause) in [
        (1, "blank"),
        (2, "control"),
        (3, "attribution"),
        (4, "secret"),
        (5, "carriage return"),
    ] {
        let output = run.aas("source quote", &[&format!("odd.txt:{line}")]);
        output.refused("unquotable").says(cause);
        assert!(!output.text().contains(&token));
    }
    run.aas("source quote", &["odd.txt:5-6"])
        .refused("cited-lines");
    run.aas("source quote", &["odd.txt"])
        .exits(2)
        .says("--text");
}

#[test]
fn printed_quotes_can_be_published_whatever_they_hold() {
    let lines = [
        "{{TODO: later}}",
        "It is OBJ-99.",
        "<<<<<<< ours",
        "See [x](./gone.md).",
        "See gone.py:9 or src/agent.py:70.",
        "Source: README.md",
        "## Run identity",
        "```",
        "[1]: https://example.org",
    ];
    let run = run_with(&[("odd (1).md", &lines.join("\n")), ("README.md", "")]);

    let mut blocks = Vec::new();
    for number in 1..=lines.len() {
        blocks.push(printed(&run, "quote", &[&format!("odd (1).md:{number}")]));
    }
    let run = run.written_with("result review", |text| {
        swap(text, "SLOT", &blocks.join("\n"))
    });
    assert_eq!(
        run.aas("publish", &["--json"]).ok().json()["findings"],
        json!([])
    );
}

#[test]
fn a_quote_is_found_by_its_text() {
    let run = run_of_paper("First. The agent’s re\u{fb02}ection goes\n\x0con. Twice.\nTwice.\n");

    let block = printed(
        &run,
        "quote",
        &["--text", "The agent's reflection goes on."],
    );
    assert_eq!(
        block,
        "> The agent’s re\u{fb02}ection goes\n> on.\n> --- `paper.txt:1-2` @ `v2`\n"
    );

    // Text in several places is listed, and one of those places settles it.
    let output = run.aas("source quote", &["--text", "Twice.", "--json"]);
    output.refused("text-ambiguous");
    assert_eq!(
        output.json()["places"],
        json!(["paper.txt:2", "paper.txt:3"])
    );
    assert_eq!(
        quoted(&run, &["paper.txt:3", "--text", "Twice."]),
        "> Twice.\n"
    );

    run.aas("source quote", &["--text", "wice"])
        .refused("quote-not-found");
    run.aas("source quote", &["--text", " "]).exits(2);
}

#[test]
fn code_that_is_found_by_its_text_keeps_its_lines() {
    let run = Kb::new().start();
    let on_one_line = AGENT.split_once('\n').unwrap().1.replace('\n', " ");

    assert_eq!(
        quoted(&run, &["--text", &on_one_line]),
        ">         notes.append(turn.summary)\n>         return ask(notes)\n>\n"
    );
}

#[test]
fn pages_are_shown_and_quoted() {
    let run = run_of_paper("One.\n\x0cTwo.\nEnd of two.\x0cThree.\n");

    assert_eq!(
        printed(&run, "show", &["paper.txt#page=2"]),
        "     2  Two.\n     3  End of two.\n"
    );
    assert_eq!(quoted(&run, &["paper.txt#page=3"]), "> Three.\n");
    run.aas("source show", &["paper.txt#page=4"])
        .refused("cited-lines")
        .says("3 pages");
    run.aas("source quote", &["paper.txt#page=1", "--text", "Two."])
        .refused("quote-not-found");
}

#[test]
fn a_notebook_is_read_by_its_cells() {
    let run = run_with(&[("run.ipynb", NOTEBOOK)]);

    insta::assert_snapshot!(printed(&run, "ls", &["run.ipynb"]), @r"
    run.ipynb#cell=1  markdown  # Trials
    run.ipynb#cell=2  code      for i in range(n):
    ");
    assert_eq!(
        printed(&run, "show", &["run.ipynb#cell=2:3"]),
        "     3  Correct: 34\n"
    );
    assert_eq!(quoted(&run, &["run.ipynb#cell=1"]), ">     # Trials\n>\n");

    // The text is in the raw file too, but the cell is what a reader looks for.
    let found = run.aas("source quote", &["--text", "Correct: 34", "--json"]);
    assert_eq!(found.ok().json()["place"], "run.ipynb#cell=2");
    assert_eq!(
        quoted(&run, &["--text", "run(\"é\")"]),
        ">     run(\"é\")\n>\n"
    );
}

#[test]
fn no_command_prints_a_secret_and_a_search_still_finds_it() {
    let material = "MadeUp42".repeat(8);
    let token = format!("ghp{}{material}", "_");
    let config = format!(
        "-----BEGIN PRIVATE KEY-----\n{material}\n{material}\n-----END PRIVATE KEY-----\n\
        db = 'postgres://admin:hunter2@db/x'\n{}{token} needle\n",
        "- ".repeat(200)
    );
    let notebook = NOTEBOOK.replace("# Trials", &format!("{}{token}", "- ".repeat(25)));
    let run = run_with(&[("conf.py", &config), ("n.ipynb", &notebook)]);

    assert_eq!(
        printed(&run, "show", &["conf.py:3"]),
        "     3  [redacted]\n"
    );
    assert!(printed(&run, "grep", &["hunter"]).contains(":5:db = 'postgres://[redacted]@db/x'"));
    let mut said = printed(&run, "grep", &["-C9", "needle", "--json"]);
    said += &printed(&run, "ls", &["n.ipynb"]);
    for place in ["conf.py:3", "conf.py:5"] {
        said += &run
            .aas("source quote", &[place])
            .refused("unquotable")
            .text();
    }

    // Neither the lines round an anchor, nor the text that a false quote is nearest to.
    let revision = git(&run.kb.source, &["rev-parse", "HEAD"]);
    let claim = format!(
        "`conf.py:3`\n\n> db = 'postgres://admin:hunt\n> --- `conf.py` @ `{revision}`\n\nAnd\n\n> MadeUp4 MadeUp4 MadeUp4\n> --- `conf.py` @ `{revision}`"
    );
    let run = run.written_with("review", |draft| swap(draft, "SLOT", &claim));
    said += &run
        .aas("evidence", &["-C9"])
        .exits(1)
        .says("[redacted]")
        .text();
    assert!(
        !said.contains("MadeUp42") && !said.contains("hunter2"),
        "{said}"
    );
}

#[test]
fn a_capture_that_is_not_utf_8_is_refused_with_the_cause() {
    let kb = Kb::new();
    put(
        kb.folder.join("notes.txt"),
        b"Notes.\nThe caf\xe9 keeps them.\n",
    );
    let source = [
        "--capture=../notes.txt",
        "--label=v1",
        "--identity=https://example.org/n",
    ];

    let refusal = kb.aas(&[&["start", "Notes"], &source[..]].concat());
    refusal
        .refused("capture-unreadable")
        .says("line 2")
        .says("Windows-1252");
}
