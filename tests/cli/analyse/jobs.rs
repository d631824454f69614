//! The jobs that write documents: what each is given, and what is taken back.

use super::desk::*;
use crate::support::*;

const FALSE_QUOTE: &str = "edit result.md 's/notes.append/notes.remove/'";

#[test]
fn a_refused_document_goes_back_with_its_findings() {
    let desk = Desk::new();
    desk.hook("after-result", FALSE_QUOTE);
    let stopped = desk.analyse(&["--attempts=2", "--no-audit"]);
    stopped
        .refused("job-failed")
        .says("--agent COMMAND --no-audit");
    assert_eq!(outcomes(&stopped)[2..], ["result refused"; 2]);
    assert!(desk.read("prompt-result").contains("[quote-not-found]"));

    // Deleting the logs changes nothing, and the next attempt starts from the work so far.
    let run = desk.run_of(&stopped);
    std::fs::remove_dir_all(run.file("jobs")).unwrap();
    desk.hook(
        "before-result",
        "edit result.md 's/notes.remove/notes.append/'; exit",
    );
    let done = desk.carry_on(&run, &["--no-audit"]);
    assert_eq!(outcomes(done.ok()), ["result passed", "review passed"]);
    assert_eq!(outcomes(desk.carry_on(&run, &[]).ok()), [""; 0]);
}

#[test]
fn a_failing_document_replaces_neither_a_passing_one_nor_an_edit() {
    let desk = Desk::new();
    desk.hook(
        "after-result",
        &format!("[ $attempt = 1 ] && exit 1; {FALSE_QUOTE}"),
    );
    let stopped = desk.analyse(&["--attempts=2"]);
    assert_eq!(outcomes(&stopped)[2..], ["result failed", "result refused"]);
    let run = desk.run_of(&stopped);
    run.aas("check", &[]).ok();

    let review = run.file("review-candidate.md");
    desk.hook(
        "after-review",
        &format!("echo Mine. > '{}'", review.display()),
    );
    desk.carry_on(&run, &["--attempts=1"])
        .refused("file-changed");
    assert_eq!(read(review), "Mine.\n");
    assert!(run.file("jobs/005-review/review-candidate.md").exists());
}

#[test]
fn only_a_regular_file_is_taken_back() {
    let desk = Desk::new();
    for make in ["ln -s \"$desk/claims\"", "mkfifo", "mkdir"] {
        let script = format!("rm memory-input.md; {make} memory-input.md; exit");
        let stopped = desk
            .hook("before-memory-input", &script)
            .analyse(&["--attempts=1"]);

        stopped.refused("not-a-file");
        assert!(!desk.run_of(&stopped).file("memory-input.md").exists());
    }
}

#[test]
fn a_job_reads_its_own_files_and_reaches_nothing_else() {
    let desk = Desk::new();
    let other = desk.kb.published();
    let script = format!(
        r#"for command in "check $run" "evidence $run" "source ls $run" "explain axes" "status" "publish $run" \
             "source ls {0}" "evidence notekeeper.md" "check {1}/{REVIEW}" "-C {1} source ls $run" \
             "source ls $run --fetch" "source bind a b" "analyse --run $run"; do
             aas $command >/dev/null 2>&1; printf %s $? >>"$desk/codes-$job"
           done
           ls >"$desk/files-$job""#,
        other.id,
        desk.kb.root.display()
    );
    desk.hook("after-result", &script)
        .hook("before-audit", &script);
    desk.hook("before-review", "aas check $run 2>\"$desk/check\"");

    desk.analyse(&[]).ok();
    assert_eq!(desk.read("codes-result"), "0000222222222");
    assert!(desk.read("codes-audit").starts_with("2200222222222"));
    assert_eq!(
        desk.read("files-audit"),
        "job.json\npacket.json\npacket.md\nprompt.md\n"
    );
    assert!(desk.read("check").contains("[review-candidate.md:"));
}

#[test]
fn a_pin_moves_only_with_a_job_that_was_shown_the_change() {
    let desk = Desk::new();
    let run = desk.kb.start().written();
    append(run.file("memory-report.md"), "\nA late thought.\n");

    desk.hook("before-result", "exit 1");
    desk.carry_on(&run, &["--attempts=1"]).refused("job-failed");
    run.aas("check", &["result"]).refused("pin-mismatch");
    assert!(desk.read("prompt-result").contains("+A late thought."));

    desk.hook("before-result", "exit")
        .hook("before-review", "exit");
    let done = desk.carry_on(&run, &["--no-audit"]);
    assert_eq!(outcomes(done.ok()), ["result passed", "review passed"]);
}

#[test]
fn an_agent_may_end_a_run_as_out_of_scope_and_never_as_blocked() {
    let desk = Desk::new();
    let end = |word: &str| {
        format!(r#"echo '{{"disposition": "{word}", "reason": "No agent."}}' >ending.json; exit"#)
    };

    desk.hook("before-memory-input", &end("blocked"));
    let run = desk.run_of(desk.analyse(&["--attempts=1"]).refused("job-failed"));
    desk.hook("before-memory-input", &end("out-of-scope"));
    let done = desk.carry_on(&run, &[]).ok().json();
    assert_eq!(done["disposition"], "out-of-scope");

    desk.hook("before-memory-input", "");
    desk.hook(
        "after-result",
        "edit result.md 's/disposition: complete/disposition: blocked/'",
    );
    let run = desk.run_of(desk.analyse(&["--attempts=1"]).refused("job-failed"));
    assert!(!run.file("result.md").exists());
}

#[test]
fn a_prompt_has_the_method_of_its_job_and_the_house_rules() {
    let desk = Desk::new();
    let skill = desk
        .kb
        .path("kb/instructions/analyse-agentic-system/SKILL.md");
    append(skill, "\nWrite in British English.\n");
    desk.analyse(&[]).ok();

    for job in AUTHORS {
        let prompt = desk.read(&format!("prompt-{job}"));
        assert!(prompt.contains("British English"));
        assert_eq!(prompt.contains("## What counts as memory"), job != "review");
        for mechanical in ["$RUN", "aas draft", "aas pin", "aas publish", "aas fail"] {
            assert!(!prompt.contains(mechanical), "{mechanical} in {prompt}");
        }
    }
    assert!(!desk.read("prompt-audit").contains("British English"));
}

#[test]
fn nothing_is_opened_without_an_agent_that_can_be_launched() {
    let kb = Kb::new();
    for (name, text) in [("saved-on-windows", "#!/bin/sh\r\n"), ("bare", "exit\n")] {
        put(kb.folder.join(name), text);
        Output::of(isolated("chmod").arg("+x").arg(kb.folder.join(name))).ok();
    }
    let before = tree(&kb.root);
    let analyse = |flags: &[&str]| kb.aas(&[&["analyse", "N", "--git=../source"], flags].concat());

    for agent in [
        "no-such-program",
        "../source",
        "../saved-on-windows",
        "../bare",
        "'open",
        "",
        "KEY=hunter2 sh",
    ] {
        let refusal = analyse(&["--agent", agent]).exits(2).text();
        assert!(!refusal.contains("hunter2"));
    }
    analyse(&["--agent=sh", "--auditor=no-such-program"]).exits(2);

    let printed = analyse(&["--agent=claude:big", "--dry-run"]).ok().text();
    assert_eq!(printed.matches("--model=big").count(), 2);
    assert_eq!(printed.matches("aas check").count(), 1);
    assert_eq!(tree(&kb.root), before);
}
