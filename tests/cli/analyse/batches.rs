//! Whole batches, and the plans that keep a knowledge base up to date.

use super::desk::*;
use crate::batch::steps::{batch, create, create_from, synced, unit};
use crate::support::*;

const MARCH: [&str; 2] = ["--batch=march", "--no-audit"];

#[test]
fn a_batch_goes_on_past_a_failure_and_takes_up_only_its_own_units() {
    let desk = Desk::new();
    create(&desk.kb, &["theirs", "a", "b", "c"]);
    batch(&desk.kb, "claim", &["--agent=somebody"]).ok();

    desk.hook("before-result", "case $run in *-b-01) exit 1;; esac");
    desk.aas(&[&MARCH[..], &["--jobs=3"]].concat())
        .refused("job-failed");
    assert_eq!(synced(&desk.kb), ["running", "passed", "running", "passed"]);

    desk.launches();
    let done = desk.hook("before-result", "").aas(&MARCH).ok().json();
    assert_eq!(done["runs"][0]["unit"], "b");
    assert_eq!(desk.launches(), ["result", "review"]);
}

#[test]
fn three_idle_units_in_a_row_leave_the_rest_pending() {
    let desk = Desk::new();
    create(&desk.kb, &["a", "b", "c", "d"]);

    desk.hook("before-memory-input", "exit 0")
        .aas(&MARCH)
        .exits(2)
        .says("batch-outage");
    assert_eq!(
        synced(&desk.kb),
        ["running", "running", "running", "pending"]
    );
}

#[test]
fn a_unit_has_its_further_sources_or_does_not_start() {
    let desk = Desk::new();
    put(desk.kb.folder.join("paper.md"), "A paper.\n");
    let unit = |id: &str, name: &str| {
        let paper = "capture: ../paper.md, label: v1, identity: 'https://example.org/p'";
        format!("{{id: {id}, system: {id}, git: ../source, sources: [{{name: {name}, {paper}}}]}}")
    };
    create_from(&desk.kb, [unit("a", "../up")]).refused("plan-invalid");
    create_from(&desk.kb, [unit("a", "src"), unit("b", "paper")]).ok();

    desk.hook("before-result", "aas source show $run paper || exit 1");
    desk.aas(&MARCH).refused("unit-passed-over");
    assert_eq!(synced(&desk.kb), ["blocked", "passed"]);
}

#[test]
fn two_commands_revise_what_has_fallen_behind() {
    let desk = Desk::new();
    let first = desk.kb.run_of(&desk.analyse(&[]));
    commit(&desk.kb.root);
    let later = desk.kb.add_to_source("README.md", "More.\n");

    let plan = desk.kb.aas(&["outdated", "--plan", "--revise"]);
    put(desk.kb.folder.join("plan.yaml"), &plan.ok().stdout);
    desk.hook("before-result", "exit");
    desk.aas(&["--batch=march", "--plan=../plan.yaml"]).ok();

    let review = read(desk.kb.path(REVIEW));
    assert!(review.contains(&later) && review.contains(&first.id));
    assert!(desk.read("prompt-review").contains("revision-note"));
}

#[test]
fn a_plan_leaves_out_a_review_that_is_being_revised() {
    let desk = Desk::new();
    desk.analyse(&["--no-audit"]).ok();
    commit(&desk.kb.root);
    desk.kb.add_to_source("README.md", "More.\n");
    let run = desk
        .kb
        .run_of(&desk.kb.aas(&["revise", REVIEW, "--latest", "--json"]));

    let plan = desk.kb.aas(&["outdated", "--plan", "--revise"]);
    plan.ok().says(&format!("aas analyse --run {}", run.id));
    assert!(!plan.stdout.contains("notekeeper"));
}

#[test]
fn a_clone_that_an_interrupt_ends_does_not_block_its_unit() {
    let desk = Desk::new();
    create_from(&desk.kb, [unit("a", IDENTITY), unit("b", "../source")]).ok();
    let git = desk.folder.join("git");
    put(&git, "#!/bin/sh\nkill -INT $PPID\nexit 130\n");
    Output::of(isolated("chmod").arg("+x").arg(&git)).ok();

    let mut command = crate::command(
        &desk.kb.root,
        &["analyse", "--batch=march", "--agent=/bin/sh"],
    );
    Output::of(command.env("PATH", &desk.folder))
        .exits(2)
        .says("[interrupted]");
    assert_eq!(synced(&desk.kb), ["pending", "pending"]);
}
