//! Replacing a review, and putting it back.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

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
    let (old, review) = (kb.published(), read(kb.path(REVIEW)));
    assert_eq!(
        inspect(&kb, REVIEW).ok().json()["expected_incumbent_sha256"],
        digest(kb.path(REVIEW))
    );
    fs::set_permissions(kb.path(REVIEW), fs::Permissions::from_mode(0o660)).unwrap();
    let new = kb.published();
    assert_eq!(
        (
            read(new.file("incumbent-review.md")),
            read(new.file("incumbent-result.md"))
        ),
        (review, read(old.retained()))
    );
    assert_eq!(
        fs::metadata(kb.path(REVIEW)).unwrap().permissions().mode() & 0o777,
        0o660
    );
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
    kb.published();
    late.is_refused("incumbent-changed");
    late.aas("publish", &["--expect", &digest(kb.path(REVIEW))])
        .refused("flag-conflict");
    assert_eq!(late.status()["next"], format!("aas prepare {}", late.id));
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
    type Damage = fn(&Run);
    let damages: [(&str, Damage); 10] = [
        ("incumbent-modified", |run| {
            append(run.kb.path(REVIEW), "Mine.")
        }),
        ("incumbent-modified", |run| {
            fs::remove_file(run.kb.path(REVIEW)).unwrap()
        }),
        ("incumbent-foreign", |run| {
            edit(
                run.kb.path(REVIEW),
                "generated-by: analyse",
                "generated-by: me",
            )
        }),
        ("incumbent-foreign", |run| {
            edit(run.kb.path(REVIEW), IDENTITY, "https://example.org/fork")
        }),
        ("incumbent-foreign", |run| {
            edit(run.kb.path(REVIEW), IDENTITY, "x\n  Marzipan")
        }),
        ("incumbent-broken", |run| append(run.retained(), "\n")),
        ("incumbent-broken", |run| {
            fs::remove_file(run.retained()).unwrap()
        }),
        ("incumbent-broken", |run| {
            edit(
                run.kb.path(REVIEW),
                "analysis-run:",
                "Marzipan: 1\nMarzipan: [\nanalysis-run:",
            )
        }),
        ("incumbent-broken", |run| {
            edit(
                run.kb.path(REVIEW),
                "reviewed-revision: \"",
                "reviewed-revision: \"Marzipan is ",
            )
        }),
        ("incumbent-broken", |run| {
            edit(
                run.kb.path(REVIEW),
                "analysis-run: ",
                "analysis-run: Marzipan is ",
            )
        }),
    ];
    for (code, damage) in damages {
        let copy = kb.copy("trial");
        damage(&first.within(&copy));
        let said = second.within(&copy).is_refused(code).text()
            + &inspect(&copy, REVIEW).refused(code).text();
        assert!(
            !said.contains("Marzipan") && !said.contains("small agent"),
            "{said}"
        );
    }
}

#[test]
fn an_uncommitted_review_is_replaced_only_while_its_own_run_pins_it() {
    let kb = Kb::new();
    fs::remove_dir_all(kb.published().file("")).unwrap();
    inspect(&kb, REVIEW).refused("incumbent-modified");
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
    let (review, second) = (read(kb.path(REVIEW)), kb.published());
    let (displaced, third) = (read(kb.path(REVIEW)), kb.published());
    second
        .aas("restore", &[])
        .refused("restore-refused")
        .says(&third.id);
    third.aas("restore", &[]).ok();
    append(second.file("incumbent-review.md"), "\n");
    second
        .aas("restore", &[])
        .refused("restore-refused")
        .says("incumbent-review.md");
    put(second.file("incumbent-review.md"), &review);
    second.aas("restore", &[]).ok();
    assert_eq!(
        (
            read(kb.path(REVIEW)),
            read(second.file("restored-review.md"))
        ),
        (review, displaced)
    );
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
    put(run.file("run-state.md"), running);
    inspect(&kb, REVIEW).refused("incumbent-interrupted");
    run.within(&kb.copy("finished")).aas("publish", &[]).ok();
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
    let changes: [fn(&Kb); 3] = [
        |kb| edit(kb.path(REVIEW), "generated-by", "written-by"),
        |kb| {
            edit(
                kb.path(REVIEW),
                "description: \"A small agent that keeps notes",
                "description: \"",
            )
        },
        |kb| {
            fs::rename(
                kb.path(REVIEW),
                kb.path(&REVIEW.replace("notekeeper", "moved")),
            )
            .unwrap()
        },
    ];
    for change in changes {
        let copy = run.within(&run.kb.copy("trial"));
        change(&copy.kb);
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
