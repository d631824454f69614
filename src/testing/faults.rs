//! A failure, a kill or an editor's save at every call that the store makes.

use super::support::{Kb, Output, REVIEW, Run, commit, digest, put, read, tree};
use crate::io::store::faults::{self, Fault};

/// Runs `command` on a fresh copy of `kb` once for each of its calls, and hands what is left to `judge`.
fn at_every_call(
    kb: &Kb,
    fault: impl Fn(&Kb) -> Fault,
    command: &[&str],
    judge: impl Fn(&Kb, &Output),
) {
    let calls = (0..).take_while(|nth| {
        let copy = kb.copy("trial");
        let (output, struck) = faults::with(fault(&copy), *nth, || copy.aas(command));
        if struck {
            println!("at call {nth}: exit {}\n{}", output.code, output.text());
            judge(&copy, &output);
        }
        struck
    });
    assert!(calls.count() >= 5);
}

fn ready(replacing: bool) -> Run {
    let kb = Kb::new();
    if replacing {
        kb.published();
        commit(&kb.root);
    }
    kb.start().written()
}

fn has_committed(run: &Run) -> bool {
    run.kb.path(REVIEW).exists() && read(run.kb.path(REVIEW)).contains(&run.id)
}

/// Whatever has happened, a reader finds a whole review with its result.
fn assert_readable(kb: &Kb) {
    kb.aas(&["verify", "--published", "--strict"]).ok();
}

/// Nothing but the finished run's own files is anywhere, so no temporary file is either.
fn assert_like(kb: &Kb, finished: &Kb) {
    let without_candidate = |kb: &Kb| {
        tree(&kb.root)
            .into_iter()
            .filter(|(path, _)| !path.ends_with("candidate.md"))
            .collect::<Vec<_>>()
    };
    assert_eq!(without_candidate(kb), without_candidate(finished));
}

/// The knowledge base as `command` leaves it when nothing goes wrong.
fn after(kb: &Kb, command: &[&str]) -> Kb {
    let finished = kb.copy("finished");
    finished.aas(command).ok();
    finished
}

#[test]
fn publish_finishes_after_a_kill_anywhere() {
    for run in [ready(false), ready(true)] {
        let publish = ["publish", &run.id];
        let finished = after(&run.kb, &publish);
        at_every_call(
            &run.kb,
            |_| Fault::Kill,
            &publish,
            |kb, _| {
                assert_readable(kb);
                let (run, status) = (run.within(kb), run.within(kb).status());
                assert_eq!(
                    status["interrupted"],
                    has_committed(&run) && status["status"] == "running"
                );
                kb.aas(&["verify"])
                    .exits(if status["interrupted"] == true { 3 } else { 0 });
                kb.aas(&publish).ok();
                assert_like(kb, &finished);
            },
        );
    }
}

#[test]
fn an_error_before_the_commit_point_changes_nothing_public_and_one_after_it_exits_3() {
    for run in [ready(false), ready(true)] {
        let publish = ["publish", &run.id];
        let finished = after(&run.kb, &publish);
        at_every_call(
            &run.kb,
            |_| Fault::Error,
            &publish,
            |kb, output| {
                if !has_committed(&run.within(kb)) {
                    output.exits(2).says("[io-error]");
                    assert_eq!(kb.public(), run.kb.public());
                } else if output.code != 0 {
                    output.exits(3).says("[publication-interrupted]");
                }
                kb.aas(&publish).ok();
                assert_like(kb, &finished);
            },
        );
    }
}

#[test]
fn after_a_kill_anywhere_the_run_can_be_undone() {
    for run in [ready(false), ready(true)] {
        at_every_call(
            &run.kb,
            |_| Fault::Kill,
            &["publish", &run.id],
            |kb, _| {
                let killed = run.within(kb);
                if killed.status()["status"] == "complete" {
                    return;
                } else if has_committed(&killed) {
                    killed
                        .aas("fail", &["--reason=x"])
                        .exits(3)
                        .says("aas publish")
                        .says("aas restore");
                    killed.aas("inspect", &[]).exits(3);
                    killed.aas("pin", &["review"]).exits(3);
                    killed.aas("restore", &[]).ok();
                }
                killed.aas("fail", &["--reason=x"]).ok();
                assert_eq!(kb.public(), run.kb.public());
            },
        );
    }
}

#[test]
fn a_save_at_any_moment_of_a_publication_is_kept() {
    for run in [ready(false), ready(true)] {
        let save = |kb: &Kb| {
            let review = kb.path(REVIEW);
            Fault::Meanwhile(Box::new(move || put(&review, "Saved just now.\n")))
        };
        at_every_call(&run.kb, save, &["publish", &run.id], |kb, output| {
            assert_eq!(read(kb.path(REVIEW)), "Saved just now.\n");
            assert_eq!(run.within(kb).retained().exists(), output.code == 0);
        });
    }
}

#[test]
fn restore_is_as_safe_under_a_kill() {
    let run = ready(true);
    run.aas("publish", &[]).ok();
    let earlier = run
        .kb
        .public()
        .into_keys()
        .find(|path| path.ends_with("-01/result.md"))
        .unwrap();
    std::fs::remove_file(run.kb.path(&earlier)).unwrap();
    let restore = ["restore", &run.id];
    let finished = after(&run.kb, &restore);
    assert!(finished.path(&earlier).exists());
    at_every_call(
        &run.kb,
        |_| Fault::Kill,
        &restore,
        |kb, _| {
            assert_readable(kb);
            assert!(kb.aas(&restore).code <= 1);
            assert_like(kb, &finished);
        },
    );
}

#[test]
fn fail_freeze_and_start_are_as_safe_under_a_kill() {
    let run = ready(false);
    put(run.retained(), "Left by an early kill.\n");
    let unfrozen = run.kb.start_with("Other", &[]);
    let source = format!("--git={}", run.kb.source.display());
    for command in [
        ["fail", &run.id, "--reason=x"],
        ["freeze", &unfrozen.id, &source],
    ] {
        let finished = after(&run.kb, &command);
        let state = |kb: &Kb| {
            digest(
                Run {
                    kb: kb.clone(),
                    id: command[1].to_owned(),
                }
                .file("run-state.md"),
            )
        };
        at_every_call(
            &run.kb,
            |_| Fault::Kill,
            &command,
            |kb, _| {
                kb.aas(&["verify"]).ok();
                assert!(kb.aas(&command).code <= 1);
                assert_eq!(
                    (state(kb), kb.public()),
                    (state(&finished), finished.public())
                );
            },
        );
    }
    at_every_call(
        &run.kb,
        |_| Fault::Kill,
        &["start", "Third", &source],
        |kb, _| {
            kb.aas(&["verify"]).ok();
            kb.start_with("Third", &[&source]).aas("verify", &[]).ok();
        },
    );
}

#[test]
fn a_killed_claim_neither_loses_its_unit_nor_gives_it_out_twice() {
    let kb = Kb::new();
    put(
        kb.folder.join("plan.yaml"),
        "units:\n  - {id: a, system: A, git: ../source}\n  - {id: b, system: B, git: ../source}\n",
    );
    kb.aas(&["batch", "create", "march", "--plan=../plan.yaml"])
        .ok();
    let claim = ["batch", "claim", "march", "--agent=one", "--json"];
    at_every_call(
        &kb,
        |_| Fault::Kill,
        &claim,
        |kb, _| {
            while !kb.aas(&claim).ok().json()["unit_id"].is_null() {}
            let snapshot =
                kb.aas(&["batch", "show", "march", "--json"]).ok().json()["snapshot"].clone();
            let claimed: Vec<_> = snapshot["units"]
                .as_array()
                .unwrap()
                .iter()
                .map(|unit| unit["authorization"]["run_id"].clone())
                .collect();
            let runs = kb.aas(&["status", "--json"]).ok().json()["runs"].clone();
            assert_eq!(
                claimed,
                runs.as_array()
                    .unwrap()
                    .iter()
                    .map(|run| run["run_id"].clone())
                    .collect::<Vec<_>>()
            );
        },
    );
}
