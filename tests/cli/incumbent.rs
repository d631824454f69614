//! Replacing a review, and putting it back.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use crate::support::*;

fn inspect(kb: &Kb, review: &str) -> Output {
    kb.aas(&[
        "inspect-destination",
        "--generated-destination",
        review,
        "--source-identity",
        "git@github.com:Example/notekeeper.git",
    ])
}

#[test]
fn replacing_keeps_the_incumbent_and_its_mode() {
    let kb = Kb::new();
    assert_eq!(
        inspect(&kb, REVIEW).ok().json()["expected_incumbent_sha256"],
        "absent"
    );

    let old = kb.published();
    let review = read(kb.path(REVIEW));
    assert_eq!(
        inspect(&kb, REVIEW).ok().json()["expected_incumbent_sha256"],
        digest(kb.path(REVIEW))
    );

    // The next run keeps copies of what it replaces.
    fs::set_permissions(kb.path(REVIEW), fs::Permissions::from_mode(0o660)).unwrap();
    let new = kb.published();
    assert_eq!(read(new.file("incumbent-review.md")), review);
    assert_eq!(read(new.file("incumbent-result.md")), read(old.retained()));
    assert_eq!(
        fs::metadata(kb.path(REVIEW)).unwrap().permissions().mode() & 0o777,
        0o660
    );

    // The first run is superseded, which is no fault of the base.
    old.aas("verify", &[])
        .refused("run-superseded")
        .says(&new.id);
    kb.aas(&["verify", "--strict"])
        .ok()
        .says("note[run-superseded]");
}

#[test]
fn only_what_inspection_recorded_is_replaced() {
    let kb = Kb::new();
    let late = kb.start().written();

    // Another run publishes first, and no flag can override what was recorded.
    kb.published();
    late.is_refused("incumbent-changed");
    late.aas("publish", &["--expect", &digest(kb.path(REVIEW))])
        .refused("flag-conflict");
    assert_eq!(late.status()["next"], format!("aas prepare {}", late.id));

    // Inspecting again accepts the review that is there.
    late.aas("inspect", &[]).ok();
    late.aas("publish", &[]).ok();
}

#[test]
fn an_unsafe_incumbent_is_refused_without_showing_its_prose() {
    let kb = Kb::new();
    let first = kb
        .start()
        .written_with("review", |text| swap(text, "SLOT", "Marzipan."));
    first.aas("publish", &[]).ok();
    commit(&kb.root);
    let second = kb.start().written();

    let assert_refused = |code: &str, damage: &dyn Fn(&Run)| {
        let copy = kb.copy("trial");
        damage(&first.within(&copy));

        let mut said = second.within(&copy).is_refused(code).text();
        said += &inspect(&copy, REVIEW).refused(code).text();
        assert!(!said.contains("Marzipan"), "{said}");
        assert!(!said.contains("small agent"), "{said}");
    };

    // The review or its result was changed or deleted.
    let review = |run: &Run| run.kb.path(REVIEW);
    let delete = |path| fs::remove_file(path).unwrap();
    assert_refused("incumbent-modified", &|run| append(review(run), "Mine."));
    assert_refused("incumbent-modified", &|run| delete(review(run)));
    assert_refused("incumbent-broken", &|run| append(run.retained(), "\n"));
    assert_refused("incumbent-broken", &|run| delete(run.retained()));

    // Its front matter says that it is another's, or has prose where a value belongs.
    for (kind, old, new) in [
        ("foreign", "generated-by: analyse", "generated-by: me"),
        ("foreign", IDENTITY, "https://example.org/fork"),
        ("foreign", IDENTITY, "x\n  Marzipan"),
        (
            "broken",
            "analysis-run:",
            "Marzipan: 1\nMarzipan: [\nanalysis-run:",
        ),
        (
            "broken",
            "reviewed-revision: \"",
            "reviewed-revision: \"Marzipan is ",
        ),
        ("broken", "analysis-run: ", "analysis-run: Marzipan is "),
    ] {
        let code = format!("incumbent-{kind}");
        assert_refused(&code, &|run| edit(review(run), old, new));
    }
}

#[test]
fn an_uncommitted_review_is_replaced_only_while_its_own_run_pins_it() {
    let kb = Kb::new();
    fs::remove_dir_all(kb.published().file("")).unwrap();
    inspect(&kb, REVIEW).refused("incumbent-modified");

    // Staging it is not enough.
    git(&kb.root, &["add", "--all"]);
    inspect(&kb, REVIEW).refused("incumbent-modified");

    commit(&kb.root);
    inspect(&kb, REVIEW).ok();
}

#[test]
fn a_destination_has_a_plain_name_and_no_symlink_on_the_way() {
    let kb = Kb::new();
    let run = kb.start().written();
    put(kb.path("kb/agentic-systems/reviews/mine.md"), "# Mine\n");

    for review in [
        "kb/notes/x.md",
        "kb/agentic-systems/reviews/../reviews/x.md",
        "x.txt",
        "MINE.md",
    ] {
        inspect(&kb, review).refused("destination-invalid");
    }

    for link in [kb.path(REVIEW), run.retained().parent().unwrap().to_owned()] {
        symlink(&kb.source, &link).unwrap();
        run.is_refused("symlink");
        fs::remove_file(link).unwrap();
    }
}

#[test]
fn a_tracked_retained_result_is_never_overwritten_or_removed() {
    let run = Kb::new().start().written();
    put(run.retained(), "Another branch's result.\n");
    commit(&run.kb.root);

    run.is_refused("retained-conflict");
    run.aas("fail", &["--reason=x"]).ok();
    assert!(run.retained().exists());
}

#[test]
fn restore_puts_back_exactly_the_incumbent() {
    let kb = Kb::new();
    let first = kb.published();
    first
        .aas("restore", &[])
        .refused("restore-refused")
        .says("replaced no review");

    // Only the latest replacement can be undone.
    let review = read(kb.path(REVIEW));
    let second = kb.published();
    let displaced = read(kb.path(REVIEW));
    let third = kb.published();
    second
        .aas("restore", &[])
        .refused("restore-refused")
        .says(&third.id);
    third.aas("restore", &[]).ok();

    // A recovery copy that has changed is not put back.
    append(second.file("incumbent-review.md"), "\n");
    second
        .aas("restore", &[])
        .refused("restore-refused")
        .says("incumbent-review.md");

    put(second.file("incumbent-review.md"), &review);
    second.aas("restore", &[]).ok();
    assert_eq!(read(kb.path(REVIEW)), review);
    assert_eq!(read(second.file("restored-review.md")), displaced);

    // The restored run is superseded, and cannot be restored twice.
    assert_eq!(second.status()["superseded"], true);
    second
        .aas("restore", &[])
        .refused("restore-refused")
        .says("already");
    kb.aas(&["verify", "--strict"]).ok();
}

#[test]
fn bytes_that_fit_no_step_are_left_alone() {
    let kb = Kb::new();
    let run = kb.start().written();
    let running = read(run.file("run-state.md"));
    run.aas("publish", &[]).ok();

    // As if it had been killed after its commit point, which can be finished.
    put(run.file("run-state.md"), running);
    inspect(&kb, REVIEW).refused("incumbent-interrupted");
    run.within(&kb.copy("finished")).aas("publish", &[]).ok();

    // After an edit nobody can tell whose the files are, so they all stay.
    append(run.retained(), "An edit.\n");
    let before = kb.public();
    run.aas("publish", &[])
        .exits(3)
        .says("[publication-uncertain]");
    run.aas("fail", &["--reason=uncertain"]).ok();
    assert_eq!(kb.public(), before);

    run.aas("restore", &[]).ok();
    kb.published();
}

/// A replacement that was killed just after its commit point, and whose candidate is gone.
fn interrupted() -> Run {
    let kb = Kb::new();
    kb.published();
    let run = kb.start().written();
    let running = read(run.file("run-state.md"));
    run.aas("publish", &[]).ok();
    put(run.file("run-state.md"), running);
    run
}

#[test]
fn fail_keeps_a_result_that_any_review_pins() {
    let run = interrupted();
    let changes: [fn(&Path); 3] = [
        |review| edit(review, "generated-by", "written-by"),
        |review| edit(review, "\"A small agent that keeps notes", "\""),
        |review| fs::rename(review, review.with_file_name("moved.md")).unwrap(),
    ];

    for change in changes {
        let copy = run.within(&run.kb.copy("trial"));
        change(&copy.kb.path(REVIEW));

        let before = copy.kb.public();
        copy.aas("fail", &["--reason=uncertain"]).ok();
        assert_eq!(copy.kb.public(), before);
    }
}

#[test]
fn a_hand_written_run_is_finished_with_what_it_really_replaced() {
    let run = interrupted();
    run.forget_inspection();

    run.aas("publish", &["--expect=absent"])
        .exits(3)
        .says("[flag-conflict]");
    run.aas("publish", &[]).ok();
    run.aas("restore", &[]).ok();
}

#[test]
fn a_review_that_was_restored_and_published_again_is_not_superseded_by_damage() {
    let run = interrupted();
    run.aas("restore", &[]).ok();
    let run = run.written();
    run.aas("publish", &[]).ok();

    put(run.kb.path(REVIEW), "Garbage.");
    run.aas("verify", &[]).refused("pin-mismatch");
}

#[test]
fn a_deleted_review_is_brought_back_with_its_staged_edit() {
    let kb = Kb::new();
    put(kb.path(REVIEW), "Mine.\n");
    commit(&kb.root);
    put(kb.path(REVIEW), "Mine, and an hour's work.\n");
    git(&kb.root, &["add", REVIEW]);
    std::fs::remove_file(kb.path(REVIEW)).unwrap();

    kb.aas(&["start", "Notekeeper", "--git=../source"])
        .refused("incumbent-modified")
        .says(&format!("`git checkout -- {REVIEW}`"));
}
