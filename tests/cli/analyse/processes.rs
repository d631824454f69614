//! Kills, hangs, floods, and a second driver.

use std::fs;
use std::io::Read;
use std::process::{Command, Stdio};
use std::thread;

use super::desk::*;
use crate::support::*;

/// Runs `aas`, with `script` in place of a job. The script's processes all hold a pipe, so this
/// returns only once none of them is left.
fn outlive(desk: &Desk, job: &str, script: &str, run: &Run, flags: &[&str]) -> Option<i32> {
    let pipe = desk.folder.join("pipe");
    let _ = fs::remove_file(&pipe);
    Output::of(Command::new("mkfifo").arg(&pipe)).ok();
    let reader = thread::spawn(|| fs::File::open(pipe).unwrap().read_to_end(&mut Vec::new()));

    let hook = format!("after-{job}");
    desk.hook(&hook, &format!("exec 3>\"$desk/pipe\"; {script}"));
    let agent = desk.agent();
    let arguments = [&["analyse", "--run", &run.id, "--agent", &agent], flags].concat();
    let mut command = crate::command(&desk.kb.root, &arguments);
    command
        .env("TMPDIR", &desk.folder)
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let status = command.status().unwrap();

    reader.join().unwrap().unwrap();
    desk.hook(&hook, "");
    status.code()
}

#[test]
fn a_kill_at_each_job_loses_no_finished_one_and_leaves_no_agent() {
    let desk = Desk::new().claiming(LIE);
    let run = desk.kb.start();

    let mut unfinished = None;
    for job in AUTHORS.into_iter().chain(["audit", "correct"]) {
        assert_eq!(
            outlive(&desk, job, "kill -KILL $PPID; sleep 600", &run, &[]),
            None
        );

        let mut launches = desk.launches();
        launches.dedup_by(|a, b| a == b && a == "audit");
        assert_eq!(
            launches,
            Vec::from_iter(unfinished.into_iter().chain([job]))
        );
        unfinished = Some(job);
    }

    assert_eq!(
        outcomes(desk.carry_on(&run, &[]).ok()),
        ["correct passed", "audit passed"]
    );
    desk.kb.aas(&["verify", "--strict"]).ok();
}

#[test]
fn a_timeout_or_a_signal_ends_the_whole_group_and_keeps_the_work() {
    let desk = Desk::new();
    let run = desk.kb.start();
    let hang = "trap '' TERM; sleep 600 & sleep 600";

    assert_eq!(
        outlive(
            &desk,
            "memory-input",
            hang,
            &run,
            &["--timeout=3", "--attempts=1"]
        ),
        Some(1)
    );
    for (job, signal) in [("memory-report", "TERM"), ("result", "INT")] {
        let script = format!("sleep 600 & kill -{signal} $PPID; wait");
        assert_eq!(outlive(&desk, job, &script, &run, &[]), Some(2));
    }
    // What an agent leaves behind when it exits is ended too.
    assert_eq!(
        outlive(&desk, "review", "sleep 600 &", &run, &["--no-audit"]),
        Some(0)
    );
    assert_eq!(desk.launches(), AUTHORS);
}

#[test]
fn a_closed_terminal_stops_the_work_in_good_order_unless_under_nohup() {
    let desk = Desk::new();
    let run = desk.kb.start();

    desk.hook("before-memory-input", "kill -HUP $PPID");
    let mut nohup = isolated("nohup");
    nohup.current_dir(&desk.kb.root);
    nohup.args([env!("CARGO_BIN_EXE_aas"), "analyse", "--json", "--run"]);
    nohup.args([&run.id, "--max-jobs=1", "--agent", &desk.agent()]);
    assert_eq!(outcomes(&Output::of(&mut nohup)), ["memory-input passed"]);

    // These tests may be run under `nohup` themselves, and no child can undo that.
    let probe = Command::new("sh").args(["-c", "kill -HUP $$"]).status();
    if !probe.unwrap().success() {
        let twice = "trap '' TERM; kill -HUP $PPID; sleep 1; kill -HUP $PPID; sleep 600";
        assert_eq!(outlive(&desk, "memory-report", twice, &run, &[]), Some(2));
        assert!(run.file("memory-report.md").exists());
    }
}

#[test]
fn of_a_flood_the_start_and_the_end_are_kept() {
    let desk = Desk::new();
    desk.hook(
        "before-memory-input",
        "echo first; yes | head -c 20000000; echo last >&2",
    );

    let stopped = desk.analyse(&["--max-jobs=1"]);
    assert_eq!(
        outcomes(stopped.refused("job-failed")),
        ["memory-input passed"]
    );
    let log = read(
        desk.kb
            .path(stopped.json()["jobs"][0]["log"].as_str().unwrap()),
    );
    assert!(log.starts_with("first\n") && log.ends_with("last\n"));
    assert!(log.contains(" bytes are left out]") && log.len() < 1_100_000);
}

#[test]
fn a_second_driver_is_refused_while_other_commands_work() {
    let desk = Desk::new();
    let outside = format!("AAS_JOB= aas -C '{}'", desk.kb.root.display());
    let script = format!(
        r#"{outside} analyse --run $run --agent true 2>>"$desk/second"
           {outside} audit run $run --auditor true 2>>"$desk/second"
           {outside} start Other"#
    );
    desk.hook("before-result", &script)
        .analyse(&["--no-audit"])
        .ok();

    assert_eq!(desk.read("second").matches("[run-busy]").count(), 2);
    desk.kb.aas(&["status"]).says("-other-01");
}
