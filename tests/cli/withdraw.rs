//! `withdraw`: a review comes down with a reason, and no byte is lost.

use std::fs;

use crate::support::{Kb, LINE, REVIEW, Run, append, commit, git, put, read, tree};

fn sealing() -> Kb {
    let kb = Kb::new();
    put(kb.path("aas.yaml"), "seal: git\n");
    kb
}

/// What the run's retained folder holds.
fn retained_names(run: &Run) -> Vec<String> {
    tree(run.retained().parent().unwrap()).into_keys().collect()
}

#[test]
fn a_withdrawal_keeps_the_result_and_a_later_purge_takes_it() {
    let kb = sealing();
    let run = kb.published();
    let record = run.retained().with_file_name("withdrawn.md");
    commit(&kb.root);

    // The review goes, and everything else stays.
    kb.aas(&["withdraw", "notekeeper.md", "--reason=A fork."])
        .ok();
    assert!(!kb.path(REVIEW).exists() && run.retained().exists());
    assert!(read(&record).contains("A fork."));
    assert_eq!(run.status()["superseded"], true);
    kb.aas(&["list"]).ok().says("No review is published");
    kb.aas(&["verify", "--strict", "--since=HEAD"])
        .ok()
        .says("[publication-withdrawn]");

    // Repeating it changes nothing, and nothing brings it back.
    let before = tree(&kb.root);
    kb.aas(&["withdraw", "notekeeper", "--reason=Another."])
        .ok()
        .says("Nothing was left");
    run.aas("publish", &["--again"]).exits(1).says("withdraw");
    run.aas("restore", &[]).exits(1).says("withdraw");
    assert_eq!(tree(&kb.root), before);

    // A purge leaves only the record, with both reasons.
    commit(&kb.root);
    let purge = kb.aas(&["withdraw", REVIEW, "--purge", "--reason=A secret."]);
    purge.ok().says("Git's history still holds");
    assert_eq!(retained_names(&run), ["withdrawn.md"]);
    let text = read(&record);
    assert!(text.contains("A fork.") && text.contains("A secret.") && !text.contains(LINE));
    kb.aas(&["verify", "--strict", "--since=HEAD~1"]).ok();

    // The name is free for another run.
    commit(&kb.root);
    assert_ne!(kb.published().id, run.id);
    kb.aas(&["verify", "--strict"]).ok();
}

#[test]
fn a_sealed_publication_is_purged_without_being_committed_first() {
    let kb = sealing();
    let run = kb.published();
    let leftover = run
        .retained()
        .with_file_name(".aas-seal.tmp")
        .join("source-1.pack");
    put(leftover, "Half a seal.");

    kb.aas(&["withdraw", REVIEW, "--purge", "--reason=x"]).ok();
    assert_eq!(retained_names(&run), ["withdrawn.md"]);
    kb.aas(&["verify", "--strict"]).ok();
}

#[test]
fn a_superseded_result_is_purged_by_its_run_and_is_not_restored() {
    let kb = Kb::new();
    let first = kb.published();
    commit(&kb.root);
    let second = kb.published();

    // A run ID means a superseded result, and only with `--purge`.
    first
        .aas("withdraw", &["--reason=x"])
        .exits(2)
        .says("--purge");
    let current = second.aas("withdraw", &["--purge", "--reason=x"]);
    current.refused("withdrawal-refused").says("notekeeper.md");

    first.aas("withdraw", &["--purge", "--reason=x"]).ok();
    assert_eq!(retained_names(&first), ["withdrawn.md"]);
    kb.aas(&["verify", "--strict", "--since=HEAD"]).ok();

    second.aas("restore", &[]).refused("restore-refused");
    assert!(!first.retained().exists());
}

#[test]
fn bytes_that_nothing_else_holds_are_not_removed() {
    let kb = sealing();
    let run = kb.published();
    commit(&kb.root);
    let stray = run.retained().with_file_name("seal").join("notes.txt");
    put(&stray, "Mine.\n");
    append(kb.path(REVIEW), "\nAn hour's edits.\n");
    append(run.retained(), "\nAnother hour's.\n");

    // Staging is not enough, since the next commit would stage the deletion.
    git(&kb.root, &["add", "--all"]);
    let before = tree(&kb.root);
    let purge = ["withdraw", REVIEW, "--purge", "--reason=x", "--json"];
    let refusal = kb.aas(&purge).refused("withdrawal-refused").json();
    assert_eq!(refusal["findings"].as_array().unwrap().len(), 3);
    assert_eq!(tree(&kb.root), before);

    // Copies in the run's folder are enough, as the help says.
    for (index, path) in [kb.path(REVIEW), run.retained(), stray].iter().enumerate() {
        fs::copy(path, run.file(&format!("saved-{index}"))).unwrap();
    }
    kb.aas(&purge).ok();
}

#[test]
fn only_a_generated_review_is_withdrawn_and_only_with_a_reason() {
    let kb = Kb::new();
    kb.published();
    put(kb.path("kb/agentic-systems/reviews/mine.md"), "# Mine\n");
    put(
        kb.path("kb/agentic-systems/reviews/copy.md"),
        read(kb.path(REVIEW)),
    );
    commit(&kb.root);
    let withdraw = |target: &str, reason: &str| kb.aas(&["withdraw", target, "--reason", reason]);

    let before = tree(&kb.root);
    withdraw("mine.md", "x")
        .refused("withdrawal-refused")
        .says("a person's");
    withdraw("copy.md", "x")
        .refused("withdrawal-refused")
        .says("is also a review");
    withdraw("none.md", "x").exits(2);
    withdraw("../elsewhere.md", "x").exits(2);
    withdraw(REVIEW, " ").exits(2).says("blank");
    withdraw(REVIEW, &"x".repeat(2001)).exits(2).says("2000");
    assert_eq!(tree(&kb.root), before);
}

#[test]
fn what_git_brings_back_after_a_withdrawal_is_an_error() {
    let kb = Kb::new();
    let run = kb.published();
    commit(&kb.root);
    let purge = ["withdraw", REVIEW, "--purge", "--reason=x"];

    for path in [run.retained(), kb.path("kb")] {
        kb.aas(&purge).ok();
        git(
            &kb.root,
            &["checkout", "HEAD", "--", path.to_str().unwrap()],
        );

        kb.aas(&["verify"]).refused("withdrawal-unfinished");
        kb.aas(&["list"]).ok().says("No review is published");
    }

    kb.aas(&purge).ok();
    kb.aas(&["verify", "--strict"]).ok();
}

#[test]
fn another_run_can_take_the_name_before_the_withdrawal_is_committed() {
    let kb = Kb::new();
    kb.published();
    commit(&kb.root);
    kb.aas(&["withdraw", REVIEW, "--reason=A fork."]).ok();

    kb.published();
    kb.aas(&["verify", "--strict", "--since=HEAD"]).ok();
    let changes = kb.aas(&["changes", "--since=HEAD"]);
    changes.ok().says("replaced").says("A fork.");
}

#[test]
fn nothing_vouches_for_a_withdrawn_review_that_is_back() {
    let kb = Kb::new();
    kb.published();
    commit(&kb.root);
    kb.aas(&["withdraw", REVIEW, "--reason=x"]).ok();
    git(&kb.root, &["checkout", "HEAD", "--", REVIEW]);

    for command in ["verify", "attest", "seal"] {
        kb.aas(&[command, REVIEW]).refused("withdrawal-unfinished");
    }
}

#[test]
fn a_run_is_superseded_if_its_withdrawn_successor_had_another_slug() {
    let kb = Kb::new();
    kb.start().aas("fail", &["--reason=x"]).ok();
    let second = kb.published();

    // Each slug has its own numbers, so the later run is the first of its day.
    let source = kb.source.to_str().unwrap();
    let flags = ["--git", source, "--slug=other", "--review", REVIEW];
    let later = kb.start_with("Notekeeper", &flags).written();
    later.aas("publish", &[]).ok();
    commit(&kb.root);
    kb.aas(&["withdraw", REVIEW, "--reason=x"]).ok();
    commit(&kb.root);

    assert_eq!(second.status()["superseded"], true);
    kb.aas(&["verify", "--strict"]).ok();
}
