//! `changes`: what a reviewer of a pull request is told.

use std::fs;

use serde_json::{Value as Json, json};

use crate::reading::{known, with_axis};
use crate::sealed::PAPER;
use crate::support::{AGENT, Kb, REVIEW, Run, append, commit, edit, git, put, read, swap};

/// Publishes Notekeeper with this storage, these records, and this sentence in its review.
fn publish(kb: &Kb, storage: &str, records: &str, sentence: &str) -> Run {
    let run = kb.start().written_with("result review", |text| {
        if text.contains("generated-by") {
            return swap(text, "SLOT", sentence);
        }
        let text = with_axis(text, "storage_substrate", &known(storage));
        swap(&text, "- OBJ-1 — the notes.", records)
    });
    run.aas("publish", &[]).ok();
    run
}

fn committed() -> Kb {
    let kb = Kb::new();
    let records = "- OBJ-1 — the notes file.\n- OBJ-2 — a lock.";
    publish(&kb, "files", records, "It keeps notes.");
    commit(&kb.root);
    kb
}

fn kinds(kb: &Kb, since: &str) -> Vec<Json> {
    let json = kb.aas(&["changes", "--since", since, "--json"]).ok().json();
    let changes = json["changes"].as_array().unwrap().iter();
    changes.map(|change| change["change"].clone()).collect()
}

#[test]
fn a_replaced_review_shows_its_axes_records_and_words() {
    let kb = committed();
    kb.aas(&["changes", "--since=HEAD"])
        .ok()
        .says("No review changed");

    // The source moves on, which by itself changes every attribution.
    kb.add_to_source("README.md", "Notes.\n");
    let records = "- OBJ-1 — the notes table.\n- OBJ-3 — an index.";
    publish(&kb, "sqlite, vector", records, "It indexes `<b>` notes.");

    let forms = ["--format=human", "--format=markdown"];
    let printed = forms.map(|form| {
        kb.aas(&["changes", "--since=HEAD", form])
            .ok()
            .stdout
            .clone()
    });
    insta::assert_snapshot!("changes", printed.join("\n"));

    let change = &kb.aas(&["changes", "--since=HEAD", "--json"]).json()["changes"][0];
    assert_eq!(change["old_run"], "AAS-2026-03-14-notekeeper-01");
    assert_eq!(change["new_run"], "AAS-2026-03-14-notekeeper-02");
    assert_eq!(
        change["axes"],
        json!([{"axis": "storage_substrate", "old": ["files"], "new": ["sqlite", "vector"]}])
    );
}

#[test]
fn a_conclusion_that_is_reversed_as_a_typo_is_told_here_and_on_the_site() {
    let kb = committed();
    let run = kb.revise(&[]);
    edit(run.file("result.md"), "SLOT", "It forgets.");
    edit(run.file("review-candidate.md"), "It keeps", "It loses");
    run.looked_over().aas("publish", &[]).ok();
    kb.aas(&["changes", "--since=HEAD"])
        .ok()
        .says("{+It forgets.+}")
        .says("{+loses+}");

    let page = |kb: &Kb| {
        kb.aas(&["site", "--out=../site"]).ok();
        read(kb.folder.join("site/reviews/notekeeper.html"))
    };
    // Git's history has the earlier review, and one commit alone has not.
    let clone = kb.committed_clone();
    assert!(page(&clone).contains("<ins>loses</ins>"));

    fs::remove_dir_all(clone.path(".git")).unwrap();
    let without_history = page(&clone);
    assert!(without_history.contains("<ins>It forgets.</ins>"));
    assert!(without_history.contains("text is not at hand"));

    // So has the run that replaced it.
    fs::remove_dir_all(kb.path(".git")).unwrap();
    assert!(page(&kb).contains("<ins>loses</ins>"));
}

#[test]
fn every_source_is_accounted_for_and_a_mere_move_changes_no_word() {
    let kb = committed();
    kb.add_to_source("src/agent.py", format!("import os\n{AGENT}"));
    let run = kb.revise(&["--latest"]);
    put(kb.folder.join("paper.txt"), "Words.\n");
    let paper = [
        "paper",
        "--capture=../paper.txt",
        "--label=v1",
        "--identity",
        PAPER,
    ];
    run.aas("source add", &paper).ok();
    run.looked_over().aas("publish", &[]).ok();

    let change = &kb.aas(&["changes", "--since=HEAD", "--json"]).json()["changes"][0];
    assert_eq!(change["sources"][1]["new"]["kind"], "capture");
    assert_eq!(change["sources"][1]["old"], json!(null));
    for unchanged in ["/prose", "/result_prose", "/notes", "/records/reworded"] {
        assert_eq!(change.pointer(unchanged), Some(&json!([])), "{unchanged}");
    }
}

#[test]
fn a_review_is_added_removed_or_withdrawn() {
    let kb = committed();
    assert_eq!(kinds(&kb, "HEAD~1"), ["added"]);

    fs::remove_file(kb.path(REVIEW)).unwrap();
    assert_eq!(kinds(&kb, "HEAD"), ["removed"]);

    git(&kb.root, &["checkout", "--", REVIEW]);
    kb.aas(&["withdraw", REVIEW, "--reason=It was a fork."])
        .ok();
    assert_eq!(kinds(&kb, "HEAD"), ["withdrawn"]);
    kb.aas(&["changes", "--since=HEAD"])
        .ok()
        .says("It was a fork.");

    kb.aas(&["changes", "--since=nowhere"]).exits(2);
}

#[test]
fn a_branch_is_not_blamed_for_being_behind() {
    let kb = committed();
    git(&kb.root, &["branch", "behind"]);

    // Main replaces the review and adds another.
    publish(&kb, "kv", "- OBJ-1 — a key.", "It keeps keys.");
    let other = kb.start_with("Other", &["--git=../source"]).written();
    other.aas("publish", &[]).ok();
    commit(&kb.root);

    git(&kb.root, &["checkout", "--quiet", "behind"]);
    assert!(kinds(&kb, "main").is_empty());
}

#[test]
fn an_edit_is_named_and_a_broken_pin_is_left_out() {
    let kb = Kb::new();
    let run = kb.published();
    commit(&kb.root);

    append(kb.path(REVIEW), "\nSlipped in.\n");
    let edited = kb.aas(&["changes", "--since=HEAD"]);
    edited.ok().says("no run published").says("{+Slipped in.+}");

    // A review that cannot be followed is neither replaced nor removed.
    append(run.retained(), "\nSlipped in.\n");
    let broken = kb.aas(&["changes", "--since=HEAD", "--json"]);
    assert_eq!(broken.refused("pin-mismatch").json()["changes"], json!([]));

    // The branch that mends it is not at fault.
    commit(&kb.root);
    git(&kb.root, &["checkout", "HEAD~1", "--", "kb"]);
    let mended = kb.aas(&["changes", "--since=HEAD"]);
    mended.ok().says("before the change");
}

#[test]
fn what_was_purged_is_not_repeated() {
    let kb = Kb::new();
    let first = publish(
        &kb,
        "files",
        "- OBJ-1 — hunter2.",
        "The password is hunter2.",
    );
    commit(&kb.root);
    publish(&kb, "files", "- OBJ-1 — the notes.", "It keeps notes.");
    first
        .aas("withdraw", &["--purge", "--reason=A password."])
        .ok();

    for format in ["human", "markdown", "json"] {
        let output = kb.aas(&["changes", "--since=HEAD", "--format", format]);
        assert!(!output.ok().says("A password.").text().contains("hunter2"));
    }

    // Seen from before it was published, it is a result and never a review.
    let json = kb.aas(&["changes", "--since=HEAD~1", "--json"]).ok().json();
    assert_eq!(json["withdrawn_results"][0]["run_id"], first.id);
}
