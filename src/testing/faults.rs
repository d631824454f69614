//! A failure, a kill or an editor's save at every call that the store makes.

mod audits;
mod withdrawal;

use std::collections::BTreeMap;

use rustix::io::Errno;

use super::sealed::PAPER;
use super::support::{Kb, Output, REVIEW, Run, commit, digest, put, read, tree};
use crate::io::store::faults::{self, Fault};

/// Runs `command` on a fresh copy of `kb` once for each of its calls, and hands what is left to
/// `judge`.
fn at_every_call(
    kb: &Kb,
    fault: impl Fn(&Kb) -> Fault,
    command: &[&str],
    judge: impl Fn(&Kb, &Output),
) {
    for nth in 0.. {
        let copy = kb.copy("trial");
        let (output, has_struck) = faults::with(fault(&copy), nth, || copy.aas(command));
        if !has_struck {
            assert!(nth >= 5, "the command made only {nth} calls");
            return;
        }

        println!("at call {nth}: exit {}\n{}", output.code, output.text());
        judge(&copy, &output);
    }
}

fn after_every_kill(kb: &Kb, command: &[&str], judge: impl Fn(&Kb)) {
    at_every_call(kb, |_| Fault::Kill, command, |kb, _| judge(kb));
}

/// A run that is ready to publish, over a committed review if it is `replacing`.
fn ready(replacing: bool) -> Run {
    let kb = Kb::new();
    if replacing {
        kb.published();
        commit(&kb.root);
    }
    kb.start().written()
}

/// The same in a base that seals. Its seal has to come and go with its retained result.
fn ready_to_seal() -> Run {
    let kb = Kb::with_seal("git");
    kb.published();
    commit(&kb.root);
    kb.start().written()
}

fn has_committed(run: &Run) -> bool {
    run.kb.path(REVIEW).exists() && read(run.kb.path(REVIEW)).contains(&run.id)
}

/// Whatever has happened, a reader finds a whole review with its result, and with its seal if the
/// base makes any.
fn assert_readable(kb: &Kb) {
    let verified = kb.aas(&["verify", "--published", "--strict", "--json"]);
    let summary = &verified.ok().json()["summary"];

    if kb.path("aas.yaml").exists() {
        assert_eq!(summary["sealed"], summary["reviews"]);
    }
}

/// Nothing but the finished run's own files is anywhere, so no temporary file is either.
fn assert_like(kb: &Kb, finished: &Kb) {
    assert_eq!(without_candidate(kb), without_candidate(finished));
}

fn without_candidate(kb: &Kb) -> BTreeMap<String, String> {
    let mut files = tree(&kb.root);
    files.retain(|path, _| !path.ends_with("candidate.md"));
    files
}

/// The knowledge base as `command` leaves it when nothing goes wrong.
fn after(kb: &Kb, command: &[&str]) -> Kb {
    let finished = kb.copy("finished");
    finished.aas(command).ok();
    finished
}

#[test]
fn publish_finishes_after_a_kill_anywhere() {
    for run in [ready(false), ready(true), ready_to_seal()] {
        let publish = ["publish", &run.id];
        let finished = after(&run.kb, &publish);

        after_every_kill(&run.kb, &publish, |kb| {
            assert_readable(kb);

            // `status` and `verify` see an interruption exactly when there is one.
            let run = run.within(kb);
            let status = run.status();
            let is_interrupted = has_committed(&run) && status["status"] == "running";
            assert_eq!(status["interrupted"], is_interrupted);
            kb.aas(&["verify"])
                .exits(if is_interrupted { 3 } else { 0 });

            kb.aas(&publish).ok();
            assert_like(kb, &finished);
        });
    }
}

#[test]
fn an_error_before_the_commit_point_changes_nothing_public_and_one_after_it_exits_3() {
    for run in [ready(false), ready(true), ready_to_seal()] {
        let publish = ["publish", &run.id];
        let finished = after(&run.kb, &publish);

        let judge = |kb: &Kb, output: &Output| {
            if !has_committed(&run.within(kb)) {
                output.exits(2).says("[io-error]");
                assert_eq!(kb.public(), run.kb.public());
            } else if output.code != 0 {
                output.exits(3).says("[publication-interrupted]");
            }

            kb.aas(&publish).ok();
            assert_like(kb, &finished);
        };
        at_every_call(&run.kb, |_| Fault::Error, &publish, judge);
    }
}

#[test]
fn a_file_system_without_rename_flags_or_folder_syncs_gives_the_same_files() {
    for run in [ready(false), ready(true)] {
        let publish = ["publish", &run.id];
        let finished = after(&run.kb, &publish);

        for error in [Errno::INVAL, Errno::NOSYS, Errno::NOTSUP] {
            let basic = faults::on_basic_file_system(error, || run.kb.copy("basic").aas(&publish));
            basic.ok();
            assert_like(&run.kb.at("basic"), &finished);
        }

        // Any other error is a real one.
        let broken = faults::on_basic_file_system(Errno::IO, || run.kb.aas(&publish));
        broken.exits(2).says("[io-error]");
    }
}

#[test]
fn the_plain_rename_is_as_safe_under_a_kill() {
    let run = ready(true);
    let publish = ["publish", &run.id];
    let finished = after(&run.kb, &publish);

    faults::on_basic_file_system(Errno::INVAL, || {
        after_every_kill(&run.kb, &publish, |kb| {
            assert_readable(kb);

            kb.aas(&publish).ok();
            assert_like(kb, &finished);
        });
    });
}

#[test]
fn after_a_kill_anywhere_the_run_can_be_undone() {
    for run in [ready(false), ready(true), ready_to_seal()] {
        after_every_kill(&run.kb, &["publish", &run.id], |kb| {
            let killed = run.within(kb);
            if killed.status()["status"] == "complete" {
                return;
            }

            // Past the commit point, the run takes no other step until its review is undone.
            if has_committed(&killed) {
                let refusal = killed.aas("fail", &["--reason=x"]);
                refusal.exits(3).says("aas publish").says("aas restore");
                killed.aas("inspect", &[]).exits(3);
                killed.aas("pin", &["review"]).exits(3);
                killed.aas("restore", &[]).ok();
            }

            killed.aas("fail", &["--reason=x"]).ok();
            assert_eq!(kb.public(), run.kb.public());
        });
    }
}

#[test]
fn a_save_at_any_moment_of_a_publication_is_kept() {
    let save = |kb: &Kb| {
        let review = kb.path(REVIEW);
        Fault::Meanwhile(Box::new(move || put(&review, "Saved just now.\n")))
    };

    for run in [ready(false), ready(true)] {
        at_every_call(&run.kb, save, &["publish", &run.id], |kb, output| {
            assert_eq!(read(kb.path(REVIEW)), "Saved just now.\n");
            assert_eq!(run.within(kb).retained().exists(), output.code == 0);
        });
    }
}

#[test]
fn a_save_between_the_checks_and_the_write_is_named() {
    let run = ready(true);
    let save = |kb: &Kb| {
        let review = kb.path(REVIEW);
        Fault::Meanwhile(Box::new(move || put(&review, "Saved just now.\n")))
    };

    let codes = std::cell::RefCell::new(Vec::new());
    let publish = ["publish", &run.id, "--json"];
    at_every_call(&run.kb, save, &publish, |_, output| {
        codes.borrow_mut().extend(output.codes())
    });
    assert!(codes.borrow().iter().any(|code| code == "file-changed"));
}

#[test]
fn restore_is_as_safe_under_a_kill() {
    // The earlier result is gone, so `restore` has to put that back too.
    let run = ready(true);
    run.aas("publish", &[]).ok();
    let mut public = run.kb.public().into_keys();
    let earlier = public.find(|path| path.ends_with("-01/result.md")).unwrap();
    std::fs::remove_file(run.kb.path(&earlier)).unwrap();

    let restore = ["restore", &run.id];
    let finished = after(&run.kb, &restore);
    assert!(finished.path(&earlier).exists());

    after_every_kill(&run.kb, &restore, |kb| {
        assert_readable(kb);

        // A repeat is refused only if nothing at all was left to do.
        if tree(&kb.root) == tree(&finished.root) {
            kb.aas(&restore).refused("restore-refused").says("already");
        } else {
            kb.aas(&restore).ok();
        }
        assert_like(kb, &finished);
    });
}

#[test]
fn fail_is_as_safe_under_a_kill() {
    let run = ready(false);
    put(run.retained(), "Left by an early kill.\n");
    let fail = ["fail", &run.id, "--reason=x"];
    let finished = after(&run.kb, &fail);

    after_every_kill(&run.kb, &fail, |kb| {
        kb.aas(&["verify"]).ok();

        if run.within(kb).status()["status"] == "failed" {
            kb.aas(&fail).refused("run-ended");
        } else {
            kb.aas(&fail).ok();
        }
        assert_like(kb, &finished);
    });
}

#[test]
fn a_kill_or_an_error_in_aas_seal_leaves_no_seal_or_a_whole_one() {
    let run = ready(false);
    run.aas("publish", &[]).ok();
    let finished = after(&run.kb, &["seal"]);

    let judge = |kb: &Kb| {
        let has_seal = run.within(kb).in_seal("").exists();
        let proved = if has_seal { [2, 0] } else { [0, 2] };
        assert_eq!(kb.quote_counts(&["--published", "--strict"]), proved);

        kb.aas(&["seal"]).ok();
        assert_like(kb, &finished);
    };
    after_every_kill(&run.kb, &["seal"], judge);

    let judge_error = |kb: &Kb, output: &Output| {
        output.exits(2).says("[io-error]");
        assert!([run.kb.public(), finished.public()].contains(&kb.public()));
        judge(kb);
    };
    at_every_call(&run.kb, |_| Fault::Error, &["seal"], judge_error);
}

#[test]
fn a_seal_stays_whole_while_it_gains_a_source() {
    let run = Kb::with_seal("git").of_capture("v1").published_and_cloned();
    let seal = [
        "seal",
        "--captures",
        &format!("--source={PAPER}=../agent.py"),
    ];
    let finished = after(&run.kb, &seal);

    after_every_kill(&run.kb, &seal, |kb| {
        assert_eq!(
            kb.aas(&["verify", "--json"]).ok().json()["summary"]["sealed"],
            1
        );

        kb.aas(&seal).ok();
        assert_like(kb, &finished);
    });
}

#[test]
fn freeze_and_start_are_as_safe_under_a_kill() {
    let run = Kb::new().start_with("Other", &[]);
    let source = format!("--git={}", run.kb.source.display());
    let state = |kb: &Kb| digest(run.within(kb).file("run-state.md"));

    let freeze = ["freeze", &run.id, &source];
    let finished = after(&run.kb, &freeze);
    after_every_kill(&run.kb, &freeze, |kb| {
        kb.aas(&["verify"]).ok();
        kb.aas(&freeze).ok();
        assert_eq!(state(kb), state(&finished));
    });

    after_every_kill(&run.kb, &["start", "Third", &source], |kb| {
        kb.aas(&["verify"]).ok();
        kb.start_with("Third", &[&source]).aas("verify", &[]).ok();
    });
}

#[test]
fn a_killed_claim_neither_loses_its_unit_nor_gives_it_out_twice() {
    let kb = Kb::new();
    let plan =
        "units:\n  - {id: a, system: A, git: ../source}\n  - {id: b, system: B, git: ../source}\n";
    put(kb.folder.join("plan.yaml"), plan);
    kb.aas(&["batch", "create", "march", "--plan=../plan.yaml"])
        .ok();

    let claim = ["batch", "claim", "march", "--agent=one", "--json"];
    after_every_kill(&kb, &claim, |kb| {
        // Claim whatever is left.
        while !kb.aas(&claim).ok().json()["unit_id"].is_null() {}

        // The runs that exist are exactly those that the units name.
        let batch = kb.aas(&["batch", "show", "march", "--json"]).ok().json();
        let units = batch["snapshot"]["units"].as_array().unwrap().iter();
        let claimed: Vec<_> = units.map(|unit| &unit["authorization"]["run_id"]).collect();

        let status = kb.aas(&["status", "--json"]).ok().json();
        let runs = status["runs"].as_array().unwrap().iter();
        assert_eq!(claimed, runs.map(|run| &run["run_id"]).collect::<Vec<_>>());
    });
}
