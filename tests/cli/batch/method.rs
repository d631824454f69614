//! All units are analysed by one method, or the history says that they were not.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::steps::*;
use crate::support::*;

const SKILL: &str = "kb/instructions/analyse-agentic-system/SKILL.md";

#[test]
fn a_changed_method_stops_claims_until_it_is_accepted() {
    let kb = Kb::with_git(&["--object-format=sha256"]);
    create(&kb, &["a", "b", "c", "d"]);

    // A publication is no change of method, even once it is committed.
    claim_and_publish(&kb);
    commit(&kb.root);
    claim(&kb);

    put(kb.path("aas.yaml"), "# new\n");
    try_claim(&kb)
        .refused("method-drifted")
        .says("changed in `aas.yaml`,");
    batch(&kb, "claim", &["--agent=two", "--accept-drift"]).ok();

    // Committing what was accepted changes nothing again.
    let head = commit(&kb.root);
    claim(&kb);

    let latest = snapshot(&kb);
    assert_eq!(latest["recovery"]["accepted_drift"][0]["agent"], "two");
    assert_eq!(latest["recovery"]["commit"], head);
    assert!(latest["worktree_identity"]["git_head"].is_null());
}

#[test]
fn a_drift_names_exactly_the_files_that_changed() {
    let kb = Kb::new();
    put(kb.path("draft.md"), "Uncommitted from the start.\n");
    put(kb.path("old.md"), "Soon deleted.\n");
    create(&kb, &["a"]);

    fs::remove_file(kb.path("old.md")).unwrap();
    append(kb.path(SKILL), "More.\n");
    commit(&kb.root);
    put(kb.path("new.md"), "Added.\n");

    let files = format!("changed in `{SKILL}`, `new.md` and `old.md`,");
    try_claim(&kb).refused("method-drifted").says(&files);
}

#[test]
fn a_batch_that_kept_no_listing_names_the_files_from_its_commit() {
    let kb = Kb::new();
    create(&kb, &["a"]);
    fs::remove_dir_all(kb.path(FOLDER).join("methods")).unwrap();

    append(kb.path(SKILL), "More.\n");
    commit(&kb.root);
    try_claim(&kb)
        .refused("method-drifted")
        .says(&format!("changed in `{SKILL}`,"));
}

#[test]
fn the_settings_narrow_the_method() {
    let kb = Kb::new();
    put(kb.path("aas.yaml"), "method: [./kb/instructions/]\n");
    create(&kb, &["a", "b"]);

    put(kb.path("kb/instructions-for-lunch.md"), "# Monday\n");
    claim(&kb);

    append(kb.path(SKILL), "More.\n");
    try_claim(&kb).refused("method-drifted").says("SKILL.md");

    // Narrowing it further, past the change, is itself a drift.
    put(kb.path("aas.yaml"), "method: [.gitignore]\n");
    try_claim(&kb)
        .refused("method-drifted")
        .says("changed in `aas.yaml`,");
}

#[test]
fn a_method_that_could_never_drift_is_refused() {
    let kb = Kb::new();

    for (method, words) in [
        (
            "[kb/instuctions]",
            "`kb/instuctions`, where there is no file",
        ),
        ("['kb/*']", "without wildcards"),
        ("[]", "not a list of at least one path"),
        ("kb/instructions", "not a list of at least one path"),
        ("[/etc]", "no path from the root"),
    ] {
        put(kb.path("aas.yaml"), format!("method: {method}\n"));
        create_from(&kb, [unit("a", "../source")])
            .exits(2)
            .says("[settings-invalid]")
            .says(words);
    }
}

#[test]
fn a_mode_is_part_of_the_method_and_a_nested_worktree_is_not() {
    let kb = Kb::new();
    create(&kb, &["a", "b"]);

    kb.aas(&[
        "workspace",
        "add",
        "one",
        "--agent=one",
        "--path=inside/one",
    ])
    .ok();
    claim(&kb);

    fs::set_permissions(kb.path(".gitignore"), PermissionsExt::from_mode(0o755)).unwrap();
    try_claim(&kb)
        .refused("method-drifted")
        .says("`.gitignore`");
}
