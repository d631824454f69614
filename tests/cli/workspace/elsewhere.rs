//! What one worktree is told of the runs and publications of another.

use super::steps::*;
use crate::support::*;

/// Starts a run for the usual review, and ends it again so that it holds no lease.
fn start(kb: &Kb) -> Output {
    let started = kb.aas(&["start", "Notekeeper", "--git=../source", "--json"]);
    kb.run_of(&started).aas("fail", &["--reason=x"]).ok();
    started
}

#[test]
fn start_names_a_publication_that_is_not_merged() {
    let kb = Kb::new();
    let one = add(&kb, "one");
    let run = one.published();
    start(&kb).says("uncommitted").says(&run.id);

    commit(&one.root);
    assert_eq!(start(&kb).says("`aas/one`").codes(), ["review-unmerged"]);

    // Its own workspace needs no note, and neither does another review.
    assert!(start(&one).codes().is_empty());
    assert!(
        kb.aas(&["start", "Other", "--json"])
            .ok()
            .codes()
            .is_empty()
    );

    // The branch of a closed workspace counts until it is merged.
    record(&kb, "close one");
    assert_eq!(start(&kb).codes(), ["review-unmerged"]);
    git(&kb.root, &["merge", "--quiet", "aas/one"]);
    assert!(start(&kb).codes().is_empty());
}

#[test]
fn a_review_that_a_workspace_only_inherited_needs_no_note() {
    let kb = Kb::new();
    kb.published();
    commit(&kb.root);
    add(&kb, "one");
    kb.published();

    assert!(start(&kb).codes().is_empty());
}

#[test]
fn a_run_of_another_worktree_is_pointed_to() {
    let kb = Kb::new();
    let one = add(&kb, "one");
    let run = one.published().within(&kb);

    let way = format!("aas -C {} status {}", one.root.display(), run.id);
    for command in ["status", "publish", "verify", "check", "source ls"] {
        run.aas(command, &[])
            .exits(2)
            .says("[not-found]")
            .says(&way);
    }

    // Once that is closed, the help leads to the saved folder.
    commit(&one.root);
    record(&kb, "close one");
    let refusal = run.aas("status", &["--json"]);
    refusal.exits(2).says("WS-one, which is closed");

    let help = refusal.json()["findings"][0]["help"].clone();
    let (_, folder) = help.as_str().unwrap().split_once("aas status ").unwrap();
    assert_eq!(
        kb.aas(&["status", folder, "--json"]).ok().json()["runs"][0]["status"],
        "complete"
    );

    // What it published can be read by its ID after the merge.
    git(&kb.root, &["merge", "--quiet", "aas/one"]);
    kb.aas(&["source", "bind", IDENTITY, "../source"]).ok();
    run.aas("source ls", &[]).ok().says("src");
}
