//! `aas source add`: several sources, read as one tree.

use std::fs;

use super::steps::*;
use crate::support::{Kb, commit, edit, git, put, read, swap};

#[test]
fn a_run_reads_and_publishes_several_sources() {
    let kb = Kb::new();
    let (library, revision) = library(&kb);
    let paper = saved(&kb, "a `b`.txt", "We set tau\nto ten million.\n");
    let run = kb.start();
    run.aas("source add", &["lib", "--git", arg(&library)]).ok();
    add_paper(&run, "papers/first", &paper).ok();

    // They are one tree, also through a folder that no source has.
    assert_eq!(run.aas("source ls", &[]).stdout, "lib/\npapers/\nsrc/\n");
    assert_eq!(run.aas("source ls", &["papers"]).stdout, "papers/first\n");
    run.aas("status", &[]).ok().says(&revision).says(PAPER);

    // Each is cited by its path in that tree.
    let blocks = ["lib/store.py:1", "papers/first:1-2"]
        .map(|place| run.aas("source quote", &[place]).ok().stdout.clone());
    let run = run.written_with("result", |text| swap(text, "SLOT", &blocks.join("\n")));
    assert!(read(run.file("memory-input.md")).contains("read and cited as `lib`"));
    assert!(read(run.file("result.md")).contains(&format!("| SRC-3 | `{PAPER}`")));
    run.aas("publish", &[]).ok();
    run.aas("handoff", &[])
        .ok()
        .says(&revision)
        .says("`papers/first`");

    // A run that has ended takes no more.
    add_paper(&run, "second", &paper).refused("run-ended");

    // A source that is at hand is checked, though the others are not.
    let given = format!("--source={LIBRARY}={}", arg(&library));
    let verified = fresh_clone(&kb).aas(&["verify", "--json", &given]);
    assert_eq!(quote_counts(verified.ok()), [1, 3]);
}

#[test]
fn a_source_that_is_added_late_has_to_be_declared() {
    let kb = Kb::new();
    let run = kb.start().written();
    add_paper(&run, "paper", &saved(&kb, "paper.txt", "Words.\n"))
        .ok()
        .says(&format!("aas pin {} result", run.id));

    run.aas("prepare", &[]).exits(1).says("frozen-sources");
    run.aas("pin", &["result"]).ok();
    run.aas("pin", &["review"]).ok();
    run.aas("publish", &[]).ok();
}

#[test]
fn a_name_means_one_thing() {
    let kb = Kb::new();
    let (library, _) = library(&kb);
    let paper = saved(&kb, "paper.txt", "Words.\n");
    add_paper(&kb.start_with("Bare", &[]), "paper", &paper).refused("source-not-frozen");

    let run = kb.start();
    let add = |name: &str| run.aas("source add", &[name, "--git", arg(&library)]);
    add("deps/lib").ok();
    add_paper(&run, "paper", &paper).ok();
    let state = read(run.file("run-state.md"));

    for name in [
        "src",
        "src/agent.py",
        "src/agent.py/x",
        "deps",
        "deps/lib/x",
        "paper/x",
    ] {
        add(name).refused("source-name-taken");
    }
    for name in ["", "../up", "/top", "a:1", "a#b"] {
        add(name).exits(2).says("cannot name a source");
    }

    // The same source again is no change, and another is refused.
    add("deps/lib/").ok();
    commit(&library);
    add("deps/lib").refused("source-already-frozen");
    assert_eq!(read(run.file("run-state.md")), state);
}

#[test]
fn a_submodule_is_added_at_its_pinned_commit_only() {
    let kb = Kb::new();
    let (library, pinned) = library(&kb);
    let entry = format!("160000,{pinned},vendor/lib");
    git(
        &kb.source,
        &["update-index", "--add", "--cacheinfo", &entry],
    );
    git(&kb.source, &["commit", "--quiet", "--message=submodule"]);
    put(library.join("store.py"), "TAU_HOURS = 48\n");
    commit(&library);

    let run = kb.start();
    let add = |more: &[&str]| run.aas("source add", &[&["--git", arg(&library)], more].concat());
    add(&["vendor/lib", "--rev", "HEAD"])
        .refused("source-name-taken")
        .says(&pinned);
    add(&["vendor/lib/inner"]).refused("source-name-taken");
    add_paper(&run, "vendor/lib", &saved(&kb, "p.txt", "Words.\n")).refused("source-name-taken");

    // The pin is the default, the second time too.
    add(&["vendor/lib"]).ok();
    add(&["vendor/lib"]).ok();
    run.aas("source show", &["vendor/lib/store.py"])
        .ok()
        .says("= 24");
}

#[test]
fn the_same_source_at_another_place_is_bound_there() {
    let kb = Kb::new();
    let (library, _) = library(&kb);
    let run = kb.start();
    run.aas("source add", &["lib", "--git", arg(&library)]).ok();
    let run = run.written();

    // A colleague has both repositories elsewhere.
    let first = kb.folder.join("their-source");
    let second = kb.folder.join("their-library");
    fs::rename(&kb.source, &first).unwrap();
    fs::rename(&library, &second).unwrap();

    run.aas("freeze", &["--git", arg(&first)]).ok();
    run.aas("prepare", &[])
        .refused("source-unreachable")
        .says(LIBRARY);
    run.aas("source add", &["lib", "--git", arg(&second)]).ok();
    run.aas("publish", &[]).ok();
}

#[test]
fn a_damaged_line_of_the_run_state_is_named() {
    let kb = Kb::new();
    let run = kb.start();
    add_paper(&run, "paper", &saved(&kb, "paper.txt", "Words.\n")).ok();
    let path = run.file("run-state.md");
    let state = read(&path);

    for (old, new, problem) in [
        ("\"name\":\"paper\"", "\"name\":\"../x\"", "is no name"),
        ("\"kind\":\"capture\"", "\"kind\":\"git\"", "must be null"),
        ("{\"name\"", "{name", "not as `aas` writes it"),
    ] {
        put(&path, &state);
        edit(&path, old, new);
        run.aas("inspect", &[])
            .refused("run-state-invalid")
            .says(problem);
    }
}
