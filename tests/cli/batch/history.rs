//! The chain of snapshots.

use std::fs;
use std::path::Path;

use super::steps::*;
use crate::support::*;

/// A batch at generation 3.
fn with_two_claims() -> Kb {
    let kb = Kb::new();
    create(&kb, &["a", "b", "c"]);
    claim(&kb);
    claim(&kb);
    kb
}

/// After `damage` to a copy of the batch's folder, every command names `file` and writes nothing.
#[track_caller]
fn assert_broken_at(kb: &Kb, file: &str, damage: impl Fn(&Path)) {
    let copy = kb.copy("trial");
    damage(&copy.path(FOLDER));
    let before = tree(&copy.root);

    for (verb, arguments) in [
        ("verify", &[][..]),
        ("sync", &[]),
        ("claim", &["--agent=one"]),
    ] {
        batch(&copy, verb, arguments)
            .refused("batch-broken")
            .says(&format!("{file}:"));
    }
    batch(&copy, "create", &["--plan=../plan.yaml"]).refused("already-exists");
    assert_eq!(tree(&copy.root), before);
}

#[test]
fn any_file_that_is_changed_or_lost_is_named() {
    let kb = with_two_claims();

    for file in [
        "plan.yaml",
        "state/000001.json",
        "state/000002.json",
        "state/000003.json",
    ] {
        assert_broken_at(&kb, file, |folder| append(folder.join(file), " "));
        assert_broken_at(&kb, file, |folder| {
            fs::remove_file(folder.join(file)).unwrap()
        });
    }
    assert_broken_at(&kb, "state/000001.json", |folder| {
        fs::remove_dir_all(folder.join("state")).unwrap()
    });
}

#[test]
fn a_pin_that_a_kill_left_behind_is_no_damage() {
    let kb = with_two_claims();
    let newest = kb.path(FOLDER).join("newest.json");
    let lagging = read(&newest);

    claim(&kb);
    put(&newest, lagging);
    batch(&kb, "verify", &[]).ok().says("4 snapshots");

    put(&newest, "{");
    batch(&kb, "verify", &[])
        .exits(2)
        .says("[record-unreadable]");
}

#[test]
fn a_writer_that_expects_an_earlier_generation_is_refused() {
    let kb = Kb::new();
    create(&kb, &["a", "b"]);

    batch(&kb, "claim", &["--agent=one", "--expect-generation=1"]).ok();
    batch(&kb, "claim", &["--agent=two", "--expect-generation=1"]).refused("batch-moved");
    batch(
        &kb,
        "release",
        &["a", "--reason=x", "--expect-generation=1"],
    )
    .refused("batch-moved");
    assert_eq!(synced(&kb), ["running", "pending"]);
}
