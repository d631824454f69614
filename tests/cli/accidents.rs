//! What Git, a formatter or a tidy person does to a publication.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::Value as Json;

use crate::support::{Kb, REVIEW, Run, append, commit, edit, git, put, read, tree};

const SKILL: &str = "kb/instructions/analyse-agentic-system/SKILL.md";

/// The errors and warnings of `verify` over the whole base.
fn faults(kb: &Kb) -> Vec<Json> {
    let report = kb.aas(&["verify", "--json"]).json();
    let findings = report["findings"].as_array().unwrap().iter();
    findings
        .filter(|finding| finding["severity"] != "note")
        .cloned()
        .collect()
}

/// An uncommitted publication over a committed one.
fn replacing(kb: &Kb) -> Run {
    kb.published();
    commit(&kb.root);
    kb.published()
}

fn wipe(kb: &Kb) {
    git(&kb.root, &["reset", "--quiet", "--hard"]);
    git(&kb.root, &["clean", "-fdq"]);
}

#[test]
fn a_sealed_publication_comes_back_byte_for_byte() {
    for (accident, code) in [
        ("reset --hard", "publication-lost"),
        ("clean -fd", "document-missing"),
    ] {
        let kb = Kb::new();
        put(kb.path("aas.yaml"), "seal: git\n");
        let run = replacing(&kb);
        let published = kb.public();

        git(&kb.root, &accident.split(' ').collect::<Vec<_>>());
        let again = format!("aas publish {} --again", run.id);
        let faults = faults(&kb);
        assert_eq!(faults.len(), 1, "{faults:?}");
        assert_eq!(faults[0]["code"], code);
        assert!(faults[0]["help"].as_str().unwrap().contains(&again));
        assert_eq!(run.status()["next"], again);
        run.aas("verify", &[]).refused(code);

        run.aas("publish", &["--again"]).ok();
        assert_eq!(kb.public(), published);
        kb.aas(&["verify", "--strict"]).ok();
    }
}

#[test]
fn a_seal_that_cannot_be_made_again_is_dropped_only_on_request() {
    let kb = Kb::new();
    put(kb.path("aas.yaml"), "seal: git\n");
    commit(&kb.root);
    let run = kb.published();
    wipe(&kb);
    fs::remove_dir_all(&kb.source).unwrap();

    run.aas("publish", &["--again"])
        .refused("publication-lost")
        .says("seal: off");
    assert!(!run.retained().exists());

    put(kb.path("aas.yaml"), "seal: off\n");
    run.aas("publish", &["--again"]).ok();

    // Only the run by itself needs its source.
    kb.aas(&["verify"]).ok().says("[source-unreachable]");
    run.aas("verify", &[]).refused("source-unreachable");
}

#[test]
fn publications_that_were_lost_together_come_back_in_order() {
    let kb = Kb::new();
    let first = replacing(&kb);
    let second = kb.published();
    let published = kb.public();
    wipe(&kb);

    let begin = format!("aas publish {} --again", first.id);
    assert_eq!(second.status()["next"], begin);
    second
        .aas("publish", &["--again"])
        .refused("incumbent-changed")
        .says(&begin);

    first.aas("publish", &["--again"]).ok();
    second.aas("publish", &["--again"]).ok();
    assert_eq!(kb.public(), published);

    // Later work is never overwritten, and a running run has nothing to write again.
    first
        .aas("publish", &["--again"])
        .refused("incumbent-changed");
    kb.start()
        .aas("publish", &["--again"])
        .refused("run-incomplete");
    assert_eq!(kb.public(), published);
}

#[test]
fn with_nothing_to_write_again_the_run_is_verified() {
    let run = Kb::new().published();
    run.aas("publish", &["--again"]).ok().says("verifies");

    append(run.file("memory-report.md"), "\n");
    run.aas("publish", &["--again"]).refused("pin-mismatch");
}

#[test]
fn a_restore_is_no_accident_until_the_run_publishes_again() {
    let kb = Kb::new();
    let run = replacing(&kb);
    run.aas("restore", &[]).ok();
    kb.aas(&["verify", "--strict"]).ok();

    run.aas("publish", &["--again"]).ok();
    wipe(&kb);
    assert_eq!(run.status()["lost"], true);
}

#[test]
fn a_publication_on_another_branch_is_not_lost() {
    let kb = Kb::new();
    let run = replacing(&kb);
    git(&kb.root, &["switch", "--quiet", "--create", "topic"]);
    commit(&kb.root);
    git(&kb.root, &["switch", "--quiet", "main"]);

    assert_eq!(run.status()["lost"], false);
    kb.aas(&["verify", "--strict"]).ok().says("`topic`");
}

#[test]
fn a_review_that_a_commit_deleted_is_gone_but_not_lost() {
    let kb = Kb::new();
    let run = kb.published();
    commit(&kb.root);
    fs::remove_file(kb.path(REVIEW)).unwrap();
    commit(&kb.root);

    assert_eq!(run.status()["lost"], false);
    kb.aas(&["verify", "--strict"])
        .refused("review-gone")
        .says("published-review.md");
}

#[test]
fn nothing_brings_a_withdrawn_publication_back() {
    let kb = Kb::new();
    let earlier = kb.published();
    let run = kb.published();

    // The replaced publication is purged, so there is none to restore.
    let purge = ["withdraw", &earlier.id, "--purge", "--reason=x"];
    kb.aas(&purge).ok();
    run.aas("restore", &[])
        .refused("restore-refused")
        .says("withdrawn");

    kb.aas(&["withdraw", REVIEW, "--reason=x"]).ok();
    let public = kb.public();
    for run in [&earlier, &run] {
        run.aas("publish", &["--again"])
            .refused("run-superseded")
            .says("withdraw");
        run.aas("restore", &[]).refused("restore-refused");
    }
    assert_eq!(kb.public(), public);
    kb.aas(&["verify", "--strict"]).ok();
}

#[test]
fn one_damaged_file_gives_one_finding_whose_command_mends_it() {
    let kb = Kb::new();
    let run = kb.published();
    let before = tree(&kb.root);

    for path in [kb.path(REVIEW), run.retained(), run.file("result.md")] {
        edit(&path, "\n---\n", "\nbroken: [\n---\n");

        let faults = faults(&kb);
        assert_eq!(faults.len(), 1, "{faults:?}");
        let help = faults[0]["help"].as_str().unwrap();
        let (_, command) = help.rsplit_once(": ").unwrap();

        let mut shell = crate::support::isolated("sh");
        assert!(
            shell
                .args(["-c", command])
                .current_dir(&kb.root)
                .status()
                .unwrap()
                .success()
        );
        assert_eq!(tree(&kb.root), before);
    }
}

#[test]
fn a_result_that_a_formatter_rewrote_is_damaged_and_not_taken() {
    let kb = Kb::new();
    let run = kb.published();
    let intact = commit(&kb.root);
    append(run.retained(), "\n");
    commit(&kb.root);
    assert_eq!(run.status()["taken"], false);

    // A clone without the run is sent to Git.
    fs::remove_dir_all(run.file("")).unwrap();
    let command = format!("git checkout {}", &intact[..12]);
    kb.aas(&["verify"]).refused("pin-mismatch").says(&command);
}

#[test]
fn a_flaw_in_a_published_file_is_left_to_a_new_run() {
    let kb = Kb::new();
    let run = kb.published();
    fs::remove_dir_all(run.file("")).unwrap();
    append(kb.path(REVIEW), "\n[A link](nowhere.md)\n");

    let faults = faults(&kb);
    assert_eq!(faults[0]["code"], "link-broken");
    assert!(
        faults[0]["help"]
            .as_str()
            .unwrap()
            .contains("aas revise notekeeper.md")
    );
}

#[test]
fn each_missing_or_changed_recovery_copy_is_a_warning() {
    let run = replacing(&Kb::new());

    for name in [
        "published-review.md",
        "incumbent-review.md",
        "incumbent-result.md",
    ] {
        let intact = read(run.file(name));

        append(run.file(name), "\n");
        run.aas("verify", &[])
            .ok()
            .says("[recovery-copy]")
            .says(name);
        fs::remove_file(run.file(name)).unwrap();
        run.aas("verify", &["--strict"])
            .refused("recovery-copy")
            .says(name);

        put(run.file(name), intact);
    }
    run.aas("verify", &["--strict"]).ok();
}

#[test]
fn the_copy_of_the_review_is_no_candidate() {
    let run = Kb::new().start().written();
    fs::rename(
        run.file("review-candidate.md"),
        run.file("published-review.md"),
    )
    .unwrap();

    run.aas("publish", &["--candidate=published-review.md"])
        .refused("candidate-invalid");
}

#[test]
fn a_publication_under_way_is_waited_for() {
    let kb = Kb::new();
    let run = kb.start().written();
    let running = read(run.file("run-state.md"));
    run.aas("publish", &[]).ok();
    let complete = read(run.file("run-state.md"));

    for arguments in [&["verify"][..], &["verify", &run.id], &["status", &run.id]] {
        // Act as a publisher that holds the lock, and has only the run state left to write.
        let lock = fs::File::open(kb.path(".git")).unwrap();
        lock.lock().unwrap();
        put(run.file("run-state.md"), &running);

        let mut command = crate::command(&kb.root, arguments);
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut reader = command.spawn().unwrap();
        let mut said = BufReader::new(reader.stderr.take().unwrap()).lines();
        assert!(said.any(|line| line.unwrap().contains("waiting")));

        put(run.file("run-state.md"), &complete);
        lock.unlock().unwrap();
        let output = reader.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(0));
        assert!(!String::from_utf8_lossy(&output.stdout).contains("interrupted"));
    }
}

#[test]
fn init_notices_another_skill_and_keeps_it_when_it_updates() {
    let kb = Kb::new();
    let ours = read(kb.path(SKILL));

    // Line endings are no difference.
    put(kb.path(SKILL), ours.replace('\n', "\r\n"));
    assert_eq!(kb.aas(&["init"]).ok().stderr, "");

    put(kb.path(SKILL), "# Another method\n");
    kb.aas(&["init"]).ok().says("[skill-differs]");
    let updated = kb.aas(&["init", "--update-skill", "--json"]).ok().json();

    assert_eq!(read(kb.path(SKILL)), ours);
    assert_eq!(
        read(kb.path(updated["written"][0].as_str().unwrap())),
        "# Another method\n"
    );
}

#[test]
fn init_clears_its_temporary_files() {
    let kb = Kb::new();
    let before = tree(&kb.root);
    put(kb.path(".aas-abc.tmp"), "half");
    put(kb.path(SKILL).with_file_name(".aas-abc.tmp"), "half");

    kb.aas(&["init"]).ok();
    assert_eq!(tree(&kb.root), before);
}

#[test]
fn the_name_of_a_sealed_review_is_no_command_to_a_runner() {
    let kb = Kb::new();
    let flags = [
        "--git",
        kb.source.to_str().unwrap(),
        "--review=##[error].md",
    ];
    let run = kb.start_with("Notekeeper", &flags).written();
    run.aas("publish", &[]).ok();

    let sealed = kb.aas(&["seal"]);
    sealed.ok().says("error].md");
    assert!(!sealed.text().contains("##["));
}
