//! Two clones of one remote that analyse one system on one day.

use crate::support::{Kb, REVIEW, Run, append, commit, git, isolated, put, read, swap, tree};

/// Two clones of one bare remote.
pub fn clones() -> (Kb, Kb) {
    let first = Kb::new();
    git(
        &first.folder,
        &["clone", "--quiet", "--bare", "base", "remote.git"],
    );

    for name in ["theirs", "ours"] {
        git(&first.folder, &["clone", "--quiet", "remote.git", name]);
    }
    (first.at("theirs"), first.at("ours"))
}

pub fn push(kb: &Kb) {
    commit(&kb.root);
    git(&kb.root, &["push", "--quiet"]);
}

/// A written run whose result and review differ from those of [`Kb::published`].
pub fn mine(kb: &Kb) -> Run {
    kb.start().written_with("result review", |text| {
        swap(text, "SLOT", "My own finding.")
    })
}

/// Lets the colleague publish under the first ID, and makes that the other clone's `HEAD`.
fn lose_the_race(theirs: &Kb, ours: &Kb) {
    theirs.published();
    push(theirs);

    commit(&ours.root);
    git(&ours.root, &["fetch", "--quiet"]);
    git(&ours.root, &["reset", "--quiet", "--hard", "origin/main"]);
}

fn renumbered(run: &Run) -> Run {
    run.kb.run_of(&run.aas("renumber", &["--json"]))
}

#[test]
fn a_running_run_whose_id_is_taken_touches_nothing_public() {
    let (theirs, ours) = clones();
    let run = mine(&ours);
    run.aas("renumber", &[]).refused("renumber-refused");
    lose_the_race(&theirs, &ours);
    let public = ours.public();

    // It is no interruption, and everything names the way on.
    let status = run.status();
    assert_eq!(status["interrupted"], false);
    assert_eq!(status["next"], format!("aas renumber {}", run.id));
    ours.aas(&["verify"]).ok().says("aas renumber");
    for command in ["publish", "restore", "inspect", "check", "verify"] {
        run.aas(command, &[])
            .refused("retained-conflict")
            .says("aas renumber");
    }

    // Another run may replace the colleague's review, and failing this one leaves it alone.
    ours.start();
    run.aas("fail", &["--reason=x"]).ok();
    assert_eq!(ours.public(), public);
    run.aas("renumber", &[]).refused("run-ended");
}

#[test]
fn renumbering_changes_only_ids_and_pins() {
    let (theirs, ours) = clones();
    let run = mine(&ours);
    lose_the_race(&theirs, &ours);

    let new = renumbered(&run);
    assert_eq!(new.id, "AAS-2026-03-14-notekeeper-02");
    assert_eq!(run.status()["status"], "failed");

    let digests = regex::Regex::new("[0-9a-f]{64}").unwrap();
    for name in [
        "memory-input.md",
        "memory-report.md",
        "result.md",
        "review-candidate.md",
    ] {
        let plain = |run: &Run| {
            let text = read(run.file(name)).replace(&run.id, "ID");
            digests.replace_all(&text, "PIN").into_owned()
        };
        assert_eq!(plain(&new), plain(&run));
    }

    // Repeating the command opens no third run.
    assert_eq!(renumbered(&run).id, new.id);
    new.aas("publish", &[]).ok();
    ours.aas(&["verify", "--strict"]).ok();
}

#[test]
fn renumbering_mends_no_stale_pin() {
    let (theirs, ours) = clones();
    let run = mine(&ours);
    append(run.file("result.md"), "\nAn afterthought.\n");
    lose_the_race(&theirs, &ours);

    renumbered(&run).is_refused("pin-mismatch");
}

#[test]
fn a_sealed_run_with_a_further_source_is_renumbered_whole() {
    let (theirs, ours) = clones();
    put(theirs.path("aas.yaml"), "seal: git\n");
    put(ours.path("aas.yaml"), "seal: git\n");
    put(ours.folder.join("paper.txt"), "The notes are kept.\n");

    let run = ours.start();
    let paper = [
        "paper",
        "--capture=../paper.txt",
        "--identity=doi:10.1/x",
        "--label=v1",
    ];
    run.aas("source add", &paper).ok();
    let run = run.written_with("result", |text| swap(text, "SLOT", "See `paper:1`."));
    run.aas("publish", &[]).ok();
    lose_the_race(&theirs, &ours);

    // The colleague's seal under this ID is not held against the run.
    ours.aas(&["verify"]).ok().says("aas renumber");
    run.aas("publish", &["--again"])
        .refused("retained-conflict");

    let new = renumbered(&run);
    new.aas("source show", &["paper"])
        .ok()
        .says("The notes are kept.");
    new.aas("publish", &[]).ok();
    assert!(new.retained().with_file_name("seal").is_dir());
    assert_eq!(run.status()["superseded"], true);
    ours.aas(&["verify", "--strict"]).ok();
}

#[test]
fn git_blends_no_analyses_and_the_conflict_is_reported() {
    let (theirs, ours) = clones();
    mine(&ours).aas("publish", &[]).ok();
    commit(&ours.root);
    let public = ours.public();
    theirs.published();
    push(&theirs);

    let mut pull = isolated("git");
    let pulled = pull
        .current_dir(&ours.root)
        .args(["pull", "--no-rebase"])
        .output();
    assert_eq!(pulled.unwrap().status.code(), Some(1));

    assert_eq!(ours.public(), public);
    ours.aas(&["verify"])
        .refused("merge-conflict")
        .says("one side whole");

    // So is a conflict that has left its markers.
    append(
        ours.path(REVIEW),
        "\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> theirs\n",
    );
    let verified = ours.aas(&["verify", REVIEW]);
    verified.refused("merge-conflict").says("one side whole");
}

#[test]
fn a_number_is_past_those_on_every_branch() {
    let (theirs, ours) = clones();
    theirs.published();
    push(&theirs);

    git(&ours.root, &["fetch", "--quiet"]);
    assert_eq!(ours.start().id, "AAS-2026-03-14-notekeeper-02");
}

#[test]
fn unique_ids_differ_and_keep_the_name_of_the_review() {
    let (theirs, ours) = clones();
    let [first, second] = [&theirs, &ours].map(|kb| {
        put(kb.path("aas.yaml"), "run-ids: unique\n");
        kb.start()
    });

    assert_ne!(first.id, second.id);
    assert_eq!(second.status()["review"], REVIEW);
    second.aas("fail", &["--reason=x"]).ok();
    assert_eq!(
        second.status()["next"],
        "aas start --slug notekeeper -- Notekeeper"
    );

    // A misspelt value is not taken for the default.
    put(ours.path("aas.yaml"), "run-ids: uniqe\n");
    let before = tree(&ours.root);
    ours.aas(&["start", "Other"])
        .exits(2)
        .says("[settings-invalid]");
    assert_eq!(tree(&ours.root), before);
}
