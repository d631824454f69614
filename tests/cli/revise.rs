//! `revise`, and `outdated` for each citation.

use std::fs;

use serde_json::json;

use crate::auditing::{LIE, wrong};
use crate::sealed::PAPER;
use crate::shell_blocks::Page;
use crate::support::{
    AGENT, IDENTITY, Kb, REVIEW, Run, append, commit, edit, git, put, read, swap, tree,
};

const STORE: &str =
    "def load():\n    return open(PATH).read()\n\ndef save(text):\n    write(PATH, text)\n";

/// A committed publication whose result also says `claim`, in which `REV` is the commit.
fn published(kb: &Kb, claim: &str) -> Run {
    let revision = kb.add_to_source("src/store.py", STORE);
    let run = kb.with_claim(&claim.replace("REV", &revision));

    run.aas("publish", &[]).ok();
    commit(&kb.root);
    run
}

fn placeholders(run: &Run) -> usize {
    run.text_of("result.md").matches("{{TODO").count()
}

#[track_caller]
fn finish(run: Run) {
    let run = run.looked_over();
    run.aas("publish", &[]).ok();
    commit(&run.kb.root);

    let strictly = ["verify", "--strict", "--require-sources", "--since=HEAD~1"];
    run.kb.aas(&strictly).ok();
}

#[test]
fn a_typo_needs_only_the_note_and_the_review_cannot_hide_that_it_is_revised() {
    let kb = Kb::new();
    let old = published(&kb, "It loads (`src/store.py:1-2`).");
    let public = kb.public();

    let run = kb.revise(&[]);
    assert_eq!(kb.public(), public);
    assert_eq!(run.aas("check", &["--json"]).codes(), ["placeholder"]);
    let report = run.text_of("memory-report.md");
    assert!(report.contains(&old.id) && report.contains("\n  axes:\n"));

    let run = run.looked_over();
    let candidate = run.file("review-candidate.md");
    let marked = read(&candidate);
    put(&candidate, swap(&marked, "revises:", "related:"));
    run.is_refused("identity-mismatch");
    put(&candidate, swap(&marked, "Looked at", ""));
    run.is_refused("schema");

    put(&candidate, marked);
    finish(run.clone());
    let listed = kb.aas(&["list", "--json"]).ok().json();
    assert_eq!(listed["reviews"][0]["revises"], old.id);

    // A revision of a revision names the one before it.
    let review = kb.revise(&[]).text_of("review-candidate.md");
    assert!(review.contains(&format!("revises: {}", run.id)) && !review.contains(&old.id));
}

#[test]
fn each_form_of_citation_follows_its_text() {
    let blob = format!("{IDENTITY}/blob/REV");
    let forms = [
        ("`src/store.py:1-2,5`", "`lib/keep.py:3-4,7`"),
        ("`src/store.py#L4` @ `REV`", "`lib/keep.py:6` @ `REV`"),
        ("`src/store.py:4 @ REV`", "`lib/keep.py:6 @ REV`"),
        ("`src/store.py:4 (save)`", "`lib/keep.py:6 (save)`"),
        (
            &format!("[saving, in `store.py:4`]({blob}/src/store.py#L4)"),
            &format!("[saving, in `lib/keep.py:6`]({blob}/lib/keep.py#L6)"),
        ),
        ("see src/store.py:2.", "see `lib/keep.py:4`."),
        ("line 5 of `src/store.py`", "`lib/keep.py:7`"),
        (
            "`src/store.py:1`, `:4-5`",
            "`lib/keep.py:3`, `lib/keep.py:6-7`",
        ),
        ("all of `src/store.py`", "all of `lib/keep.py`"),
        ("[it](B/src/store.py#L1-L2)", "[it](B/lib/keep.py#L3-L4)"),
        (
            "[store.py:4](B/src/store.py#L4)",
            "[`lib/keep.py:6`](B/lib/keep.py#L6)",
        ),
        (
            "[`src/store.py:1,5`](B/src/store.py#L1)",
            "[`lib/keep.py:3,7`](B/lib/keep.py#L3)",
        ),
        ("<B/src/store.py#L5>", "<B/lib/keep.py#L7>"),
        (
            "at B/src/store.py?plain=1#L2",
            "at B/lib/keep.py?plain=1#L4",
        ),
        (
            "[it][x]\n\n[x]: B/src/store.py#L4-L5",
            "[it](B/lib/keep.py#L6-L7)\n\n[x]: B/lib/keep.py#L6-L7",
        ),
        (
            "> def save(text):\n> --- `src/store.py` @ `REV`",
            "> def save(text):\n> --- `lib/keep.py` @ `REV`",
        ),
        (
            "- A:\n  > def load():\n  > --- [`src/store.py:1`](B/src/store.py#L1)",
            "- A:\n  > def load():\n  > --- [`lib/keep.py:3`](B/lib/keep.py#L3)",
        ),
    ];
    let spelt = |form: &str| form.replace("B/", &format!("{blob}/"));

    let kb = Kb::new();
    let claims: Vec<String> = forms.iter().map(|(old, _)| spelt(old)).collect();
    published(&kb, &claims.join("\n\n"));
    fs::remove_file(kb.source.join("src/store.py")).unwrap();
    let head = kb.add_to_source("lib/keep.py", format!("import os\n\n{STORE}"));

    let run = kb.revise(&["--latest"]);
    let result = run.text_of("result.md");
    for (_, new) in forms {
        let new = format!("\n{}\n", spelt(new).replace("REV", &head));
        assert!(result.contains(&new), "{new} is not in {result}");
    }
    assert_eq!(placeholders(&run), 0);
    let input = run.text_of("memory-input.md");
    assert!(input.contains("- renamed and edited: `src/store.py` to `lib/keep.py`"));
    finish(run);
}

#[test]
fn changed_and_deleted_text_blocks_publication_wherever_it_is_cited() {
    let kb = Kb::new();
    kb.add_to_source("old.py", "x = 1\n");
    let claims = [
        "| a |\n|---|\n| `src/store.py:2` @ `REV` |",
        "> A remark on `old.py:1` and more.",
        "1. First.\n\n   > open(PATH).read()\n   > --- `src/store.py:2` @ `REV`\n2. Second.",
        "It saves (`src/store.py:4-5`).",
    ];
    published(&kb, &claims.join("\n\n"));
    fs::remove_file(kb.source.join("old.py")).unwrap();
    kb.add_to_source("src/store.py", swap(STORE, "open(PATH).read()", "None"));

    let outdated = kb.aas(&["outdated", "notekeeper"]);
    let in_any_template = vec![(r", line \d+", ", line N")];
    insta::with_settings!({filters => in_any_template, prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!("outdated", outdated.ok().stdout);
    });
    let lag = &kb.aas(&["outdated", REVIEW, "--json"]).json()["reviews"][0];
    assert_eq!(lag["cited_files_changed"], 2);
    assert_eq!(lag["quotes_lost"], 1);

    let run = kb.revise(&["--latest"]);
    let findings = run.aas("check", &["--json"]).findings();
    let marks = findings.iter().filter(|finding| {
        finding["code"] == "placeholder" && finding["path"].as_str().unwrap().ends_with("result.md")
    });
    assert_eq!((marks.count(), placeholders(&run)), (3, 3));
    assert!(
        run.text_of("result.md")
            .contains("   > open(PATH).read()\n")
    );

    run.looked_over().is_refused("quote-not-found");
}

#[test]
fn a_line_that_no_longer_does_what_it_did_has_changed() {
    let kb = Kb::new();
    let quote = "> write(PATH, text)\n> --- `src/store.py:5` @ `REV`";
    published(&kb, &format!("It saves (`src/store.py:5`).\n\n{quote}"));
    kb.aas(&["outdated", "--check"]).ok();

    let write = "    write(PATH, text)\n";
    for (later, states) in [
        ("    # write(PATH, text)\n", "changed changed"),
        ("    write(PATH, text) if False else 0\n", "changed changed"),
        ("    pass\n# No write(PATH, text) now.\n", "changed changed"),
        (&format!("    '''\n{write}    '''\n"), "changed changed"),
        (&format!("    pass\ndef log():\n{write}"), "changed changed"),
        (&format!("    with lock:\n    {write}"), "changed moved"),
        (&format!("    check(text)\n{write}"), "moved moved"),
    ] {
        kb.add_to_source("src/store.py", swap(STORE, write, later));
        let output = kb.aas(&["outdated", REVIEW, "--check", "--json"]);

        let json = output.json();
        let citations = json["reviews"][0]["citations"].as_array().unwrap().iter();
        let found: Vec<&str> = citations
            .filter(|citation| citation["path"] == "src/store.py")
            .map(|citation| citation["state"].as_str().unwrap())
            .collect();
        assert_eq!(found.join(" "), states, "{later}");
        if states.contains("changed") {
            output.refused("citation-outdated");
        } else {
            output.ok();
        }
    }

    let clone = kb.committed_clone();
    let unchecked = clone.aas(&["outdated", "--check"]);
    unchecked.refused("source-unreachable");
}

#[test]
fn outdated_shows_only_the_edits_of_a_long_citation() {
    let lines: String = (1..=60).map(|it| format!("slot_{it} = 0\n")).collect();
    let kb = Kb::new();
    kb.add_to_source("long.py", &lines);
    published(&kb, "`long.py:1-60`");
    let token = format!("ghp_{}", "Zq8".repeat(12));
    kb.add_to_source(
        "long.py",
        swap(&lines, "_50 = 0", &format!("_50 = {token}")),
    );

    let shown = kb.aas(&["outdated", REVIEW]).ok().stdout.clone();
    let numbers: Vec<&str> = (shown.lines().filter(|line| line.contains("slot_")))
        .map(|line| line[..12].trim())
        .collect();
    assert_eq!(numbers, ["48", "49", "-   50", "+   50", "51", "52"]);
    assert!(!shown.contains(&token));
}

#[test]
fn only_a_moved_source_puts_absences_in_doubt_and_dates_the_analysis_anew() {
    let kb = Kb::new();
    let records = "- OBJ-1 — the notes.\n\nABS-1 — nothing *calls it*\nABS-2 — no lock.\n\n\
                   | ID | What |\n|-|-|\n| ABS-3 | no test |";
    let run = kb.start();
    let run = run.written_with("result", |text| swap(text, "- OBJ-1 — the notes.", records));
    run.aas("publish", &[]).ok();
    commit(&kb.root);

    let typo = kb.revise(&[]);
    assert_eq!(placeholders(&typo), 0);
    finish(typo.clone());
    let listed = &kb.aas(&["list", "--json"]).ok().json()["reviews"][0];
    assert_eq!(listed["date"], "2026-03-14");
    assert_eq!(listed["revised_on"], typo.id[4..14]);

    git(&kb.source, &["mv", "src/agent.py", "src/loop.py"]);
    commit(&kb.source);
    let run = kb.revise(&["--latest"]);
    assert!(run.text_of("memory-input.md").contains("- only renamed: "));

    let result = run.clone().looked_over().text_of("result.md");
    for marked in [
        "*calls it* Looked at\n",
        "no lock. Looked at\n",
        "| no test Looked at |",
    ] {
        assert!(result.contains(marked), "{marked} is not in {result}");
    }
    assert!(result.contains(&format!("run-date: \"{}\"", &run.id[4..14])));
}

#[test]
fn an_absence_is_in_doubt_only_when_its_search_finds_other_text() {
    let kb = Kb::new();
    kb.add_to_source("src/store.py", STORE);
    let search = "  ```aas-search\n  pattern: 'load\\('\n  paths: [src]\n  matches: 1\n  ```";
    let records = format!("- OBJ-1 — the notes.\n- ABS-1 — nothing loads.\n\n{search}");
    let with_absence = |text: &str| swap(text, "- OBJ-1 — the notes.", &records);
    let run = kb.start().written_with("result", with_absence);
    run.aas("publish", &[]).ok();
    commit(&kb.root);

    kb.add_to_source("src/store.py", format!("import os\n{STORE}"));
    kb.add_to_source("src/logo.png", "PNG\0");
    kb.aas(&["outdated", REVIEW, "--check"]).ok();
    let run = kb.revise(&["--latest"]);
    assert_eq!(placeholders(&run), 0);
    assert!(
        run.text_of("result.md")
            .contains("\n  not-searched: 1\n  ```")
    );
    finish(run);

    // The count stays, but the definition has become a call.
    kb.add_to_source("src/store.py", "notes = load()\n");
    kb.aas(&["outdated", REVIEW, "--check"])
        .refused("citation-outdated")
        .says("src/store.py:1:notes = load()");
    let run = kb.revise(&["--latest"]);
    assert_eq!(placeholders(&run), 1);
    assert!(
        run.text_of("result.md")
            .contains("  ```\n\n  {{TODO: The search above")
    );
}

#[test]
fn the_text_of_a_quote_keeps_even_the_old_commit() {
    let kb = Kb::new();
    put(
        kb.folder.join("agent.py"),
        format!("{AGENT}Written for `v1`.\n"),
    );
    let source = ["--capture=../agent.py", "--label=v1", "--identity", PAPER];
    let quote = "> Written for `v1`.\n> --- `agent.py:4` @ `v1`";
    let run = kb.start_with("Notekeeper", &source);
    let run = run.written_with("result", |text| swap(text, "SLOT", quote));
    run.aas("publish", &[]).ok();
    commit(&kb.root);

    put(
        kb.folder.join("next.py"),
        format!("# New.\n{AGENT}Written for `v1`.\n"),
    );
    let run = kb.revise(&["--capture=../next.py", "--label=v2"]);
    let carried = "> Written for `v1`.\n> --- `next.py:5` @ `v2`";
    assert!(run.text_of("result.md").contains(carried));
    assert_eq!(placeholders(&run), 0);
    finish(run);
}

#[test]
fn a_cell_is_found_again_after_others_were_added() {
    let notebook = |sources: &[&str]| {
        let cell = |source: &&str| json!({"cell_type": "code", "source": source});
        json!({"cells": sources.iter().map(cell).collect::<Vec<_>>()}).to_string()
    };
    let kb = Kb::new();
    kb.add_to_source("run.ipynb", notebook(&["a = 1", "b = 2\nc = 3"]));
    published(
        &kb,
        "`run.ipynb#cell=1`, `run.ipynb#cell=2:2` and `run.ipynb#cell=2`.",
    );
    kb.add_to_source(
        "run.ipynb",
        notebook(&["new", "a = 1", "x = 0\nb = 2\nc = 3"]),
    );

    let run = kb.revise(&["--latest"]);
    let carried = "`run.ipynb#cell=2`, `run.ipynb#cell=3:3` and `run.ipynb#cell=2` {{TODO";
    assert!(run.text_of("result.md").contains(carried));
    assert_eq!(placeholders(&run), 1);
}

#[test]
fn a_seal_alone_is_enough_for_a_clone_to_revise() {
    let kb = Kb::with_seal("git");
    published(&kb, "It loads (`src/store.py:1-2`).");
    let clone = kb.committed_clone();
    fs::remove_dir_all(&kb.source).unwrap();

    clone
        .aas(&["revise", REVIEW, "--latest"])
        .refused("source-unreachable");
    let opened = clone.aas(&["revise", REVIEW, "--json"]);
    assert_eq!(opened.codes(), ["source-from-seal"]);
    finish(clone.run_of(&opened));

    // The unpacked seal does not pass for upstream.
    let lag = &clone.aas(&["outdated", "--json"]).json()["reviews"][0];
    assert_eq!(lag["reason"], "the source is out of reach");
}

#[test]
fn a_seal_stands_in_for_a_commit_that_upstream_has_dropped() {
    let kb = Kb::with_seal("git");
    published(&kb, "It loads (`src/store.py:1-2`).");
    let clone = kb.committed_clone();
    fs::remove_dir_all(kb.source.join(".git")).unwrap();
    git(&kb.source, &["init", "--quiet"]);
    kb.add_to_source("src/store.py", format!("import os\n{STORE}"));

    let source = format!("--source={IDENTITY}=../source");
    let lag = &clone.aas(&["outdated", REVIEW, &source, "--json"]).json()["reviews"][0];
    assert_eq!(lag["reason"], "upstream no longer has the reviewed commit");
    assert_eq!(
        (&lag["commits_behind"], &lag["quotes_lost"]),
        (&json!(null), &json!(0))
    );

    let run = clone.revise(&["--latest", &source]);
    assert!(run.text_of("result.md").contains("`src/store.py:2-3`"));
    finish(run);
}

#[test]
fn every_source_is_carried_and_a_further_repository_moves_too() {
    let kb = Kb::with_seal("all");
    put(kb.folder.join("agent.py"), AGENT);
    let paper = ["--capture=../agent.py", "--label=v1", "--identity", PAPER];
    let run = kb.start_with("Notekeeper", &paper);
    run.aas("source add", &["code", "--git=../source"]).ok();
    let run = run.written_with("result", |text| swap(text, "SLOT", "`code/src/store.py:2`"));
    run.aas("publish", &[]).ok();

    let clone = kb.committed_clone();
    fs::remove_file(kb.folder.join("agent.py")).unwrap();
    kb.add_to_source("src/store.py", "import os\ndef load():\n    pass\n");
    clone.aas(&["source", "bind", IDENTITY, "../source"]).ok();

    let lag = &clone.aas(&["outdated", "--json"]).json()["reviews"][0];
    assert_eq!(lag["reason"], "a capture has no history");
    assert_eq!(lag["further_sources"][0]["commits_behind"], 1);

    let run = clone.revise(&["--latest"]);
    assert!(run.text_of("result.md").contains("`code/src/store.py:3`"));
    finish(run);
}

#[test]
fn a_knowledge_bases_own_types_need_not_know_of_revisions() {
    let kb = Kb::new();
    let schema = "properties:\n  frontmatter:\n    required: [team]\n    propertyNames: {not: {pattern: '^revis'}}\n";
    put(kb.path("types/own.schema.yaml"), schema);
    for name in ["report", "result", "review"] {
        let template =
            "---\nteam: <Your team>\n---\n\n# {{system}}\n\n## Findings\n\n<What you found.>\n";
        let definition = format!(
            "---\nname: own-{name}\nschema: own.schema.yaml\n---\n\n## Template\n\n```markdown\n{template}```\n"
        );
        put(kb.path(&format!("types/{name}.md")), definition);
    }
    let types = "types:\n  memory-report: types/report.md\n  result: types/result.md\n  review: types/review.md\n";
    put(kb.path("aas.yaml"), types);
    published(&kb, "It loads (`src/store.py:1-2`).");

    let run = kb.revise(&[]);
    assert_eq!(run.aas("check", &["--json"]).codes(), ["placeholder"]);
    assert!(run.text_of("memory-report.md").contains("\n## Findings\n"));
    finish(run);
}

#[test]
fn a_refusal_leaves_no_run() {
    let kb = Kb::new();
    published(&kb, "It loads.");
    let clone = kb.committed_clone();
    let before = tree(&clone.root);

    let revise = |arguments: &[&str]| clone.aas(&[&["revise", REVIEW], arguments].concat());
    revise(&[]).refused("source-unreachable").says("--fetch");
    let misnamed = "--source=notekeeper=../source";
    revise(&[misnamed]).exits(1).says("[source-unused]");
    clone.aas(&["outdated", misnamed]).says("[source-unused]");
    revise(&["--git=../source", "--rev=nothing"]).refused("source-invalid");
    revise(&["--capture=../source/src/agent.py"]).exits(2);
    revise(&["--identity=https://example.org/other"]).exits(2);
    clone.aas(&["revise", "other"]).says("no such review");
    assert_eq!(tree(&clone.root), before);

    edit(clone.path(REVIEW), "SLOT", "An edit.");
    revise(&["--git=../source"]).refused("incumbent-modified");
}

#[test]
fn reviews_that_share_a_history_each_get_their_own_count() {
    let kb = Kb::new();
    let publish = |system: &str| {
        let run = kb.start_with(system, &["--git=../source"]).written();
        run.aas("publish", &[]).ok();
    };

    publish("A");
    git(&kb.source, &["switch", "--quiet", "--create", "side"]);
    kb.add_to_source("side.txt", "x\n");
    publish("B");
    git(&kb.source, &["switch", "--quiet", "main"]);
    kb.add_to_source("one.txt", "x\n");
    kb.add_to_source("two.txt", "x\n");
    publish("C");
    git(&kb.source, &["merge", "--quiet", "--no-edit", "side"]);

    let lags = kb.aas(&["outdated", "--json"]).ok().json();
    let counts = [0, 1, 2].map(|index| lags["reviews"][index]["commits_behind"].clone());
    assert_eq!(counts, [4, 3, 2]);
    assert_eq!(lags["reviews"][0]["fetched"], false);
}

#[test]
fn the_manuals_commands_work() {
    let kb = Kb::new();
    published(&kb, "It loads.");
    kb.add_to_source("README.md", "New.\n");

    let mut page = Page::read("docs/revising.md");
    page.run("What has fallen behind", &kb.root, &[])
        .says("0 changed");
    page.run("Revising", &kb.root, &[])
        .says("only `--fetch` asks upstream");
    page.assert_all_run();
}

#[test]
fn outdated_masks_a_token_in_the_name_of_a_file() {
    let kb = Kb::new();
    let search = "```aas-search\npattern: 'load\\('\nmatches: 1\n```";
    published(&kb, &format!("It loads (`src/store.py:1-2`).\n\n{search}"));

    let token = format!("ghp_{}", "Zq8".repeat(12));
    git(&kb.source, &["mv", "src/store.py", &format!("{token}.py")]);
    kb.add_to_source(&format!("src/{token}.py"), "load()\n");

    for format in [&[][..], &["--json"]] {
        let shown = kb.aas(&[&["outdated", REVIEW], format].concat());
        assert!(!shown.ok().says("[redacted].py").text().contains(&token));
    }
}

#[test]
fn a_wrong_that_comes_while_a_revision_is_open_is_not_lost() {
    let old = Kb::with_limits(LIE);
    old.aas("publish", &[]).ok();
    commit(&old.kb.root);
    let run = old.kb.revise(&[]).looked_over();
    let elsewhere = run.within(&old.kb.copy("elsewhere"));

    let lie = old.passage("erased");
    old.record("ada", &[wrong(&lie)], &["--finish"]).ok();
    run.is_refused("claim-wrong");
    let dispute = [lie["id"].as_str().unwrap(), "--reason=They are cleared."];
    run.aas("audit dispute", &dispute).ok();
    run.aas("publish", &[]).ok();
    old.kb.aas(&["verify", "--since=HEAD"]).ok();

    // Two branches that were each sound meet in a merge.
    elsewhere.aas("publish", &[]).ok();
    let audit = |run: Run| run.retained().with_file_name("audits/ada.json");
    put(audit(old.within(&elsewhere.kb)), read(audit(old)));
    let merged = elsewhere.kb.aas(&["verify", "--since=HEAD"]);
    merged.refused("claim-wrong");
}

#[test]
fn a_purge_does_not_hide_a_wrong_that_a_revision_has_dropped() {
    let old = Kb::with_limits(LIE);
    old.aas("publish", &[]).ok();
    let lie = old.passage("erased");
    old.record("ada", &[wrong(&lie)], &["--finish"]).ok();
    commit(&old.kb.root);

    let run = old.kb.revise(&[]).looked_over();
    let dispute = [lie["id"].as_str().unwrap(), "--reason=They are cleared."];
    run.aas("audit dispute", &dispute).ok();
    run.aas("publish", &[]).ok();
    old.aas("withdraw", &["--purge", "--reason=Replaced."]).ok();
    let verify = || old.kb.aas(&["verify", "--published", "--since=HEAD"]);
    verify().ok();

    fs::remove_dir_all(run.retained().with_file_name("audits")).unwrap();
    verify().refused("claim-wrong");
}

#[test]
fn a_merged_wrong_outranks_a_carried_verdict_and_outlasts_an_edit_beside_it() {
    for is_edited in [false, true] {
        let old = Kb::with_limits("Every note is erased after each turn (`src/agent.py:2`).");
        let lie = old.passage("erased");
        loop {
            let packet = old.packet("bob", &[]);
            if packet.is_empty() {
                break;
            }
            let mut verdicts = old.careful(&packet);
            for verdict in verdicts.iter_mut().filter(|it| it["passage"] == lie["id"]) {
                *verdict = crate::auditing::stamp(&lie);
            }
            old.record("bob", &verdicts, &[]).ok();
        }
        old.aas("publish", &[]).ok();
        commit(&old.kb.root);

        let other = old.kb.copy("elsewhere");
        let run = other.revise(&[]).looked_over();
        if is_edited {
            run.reword("Every note is", "Each note is");
        }
        run.aas("publish", &[]).ok();
        other.aas(&["verify", "--strict", "--since=HEAD"]).ok();

        old.record("ada", &[wrong(&lie)], &["--finish"]).ok();
        let audit = |run: Run| run.retained().with_file_name("audits/ada.json");
        put(audit(old.within(&other)), read(audit(old)));
        other
            .aas(&["verify", "--since=HEAD"])
            .refused("claim-wrong");
        let listed = other.aas(&["list", "--json"]).json();
        assert_eq!(listed["reviews"][0]["audit"]["wrong"], 1);

        commit(&other.root);
        other.revise(&[]).looked_over().is_refused("claim-wrong");
    }
}

#[test]
fn a_revision_that_differs_from_a_colleagues_only_in_its_review_is_renumbered() {
    let kb = Kb::new();
    published(&kb, "It loads.");
    commit(&kb.root);
    let other = kb.copy("elsewhere");
    let [ours, theirs] = [(&kb, "Ours."), (&other, "Theirs.")].map(|(kb, words)| {
        let run = kb.revise(&[]).looked_over();
        append(run.file("review-candidate.md"), &format!("\n{words}\n"));
        run.aas("publish", &[]).ok();
        run
    });
    assert_eq!(read(ours.retained()), read(theirs.retained()));

    put(kb.path(REVIEW), read(other.path(REVIEW)));
    commit(&kb.root);
    let renumbered = kb.run_of(&ours.aas("renumber", &["--json"]));
    assert!(renumbered.text_of("review-candidate.md").contains("Ours."));
}

#[test]
fn a_revision_from_a_seal_keeps_its_searches_and_gains_none() {
    let kb = Kb::with_seal("git");
    let search = "```aas-search\npattern: 'load\\('\nmatches: 1\n```";
    published(&kb, &format!("Nothing calls it.\n\n{search}"));
    let clone = kb.committed_clone();
    fs::remove_dir_all(&kb.source).unwrap();

    let run = clone.revise(&[]).looked_over();
    run.reword("matches: 1", "matches: 0");
    run.is_refused("source-skipped");
    run.reword("matches: 0", "matches: 1");
    run.aas("publish", &[]).ok();
}
