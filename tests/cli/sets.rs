//! Commonplace's sets.

use std::fs;

use crate::defaults::ci;
use crate::support::*;

const SET: &str = "kb/agentic-system-analyses/retained/example--notekeeper";

/// Writes a set on the source's `HEAD`, whose one report is `text`.
fn write_set(kb: &Kb, text: &str) {
    let revision = git(&kb.source, &["rev-parse", "HEAD"]);
    write_set_at(kb, &revision, text);
}

fn write_set_at(kb: &Kb, revision: &str, text: &str) {
    let folder = kb.path(SET);
    let source = format!(
        "identity: {IDENTITY}, revision: '{revision}', path: {}",
        kb.source.display()
    );
    put(
        folder.join("boundary.md"),
        format!("---\nsource: {{{source}}}\n---\n"),
    );
    put(folder.join("memory.md"), text);

    let member = |name: &str| format!("  {name}: {{sha256: '{}'}}\n", digest(folder.join(name)));
    let members = ["boundary.md", "memory.md"].map(member).concat();
    put(folder.join("ARTIFACT.yaml"), format!("members:\n{members}"));
}

fn quote(words: &str) -> String {
    format!("It keeps notes.\n\n> {words}\n> --- `src/agent.py`\n")
}

#[test]
fn a_set_is_held_to_its_digests_and_its_source() {
    let kb = Kb::new();
    let given = format!("--source={IDENTITY}=../source");
    write_set(&kb, &quote(LINE));

    // The path in its boundary is never opened.
    let summary = &kb.aas(&["verify", "--strict", "--json"]).ok().json()["summary"];
    assert_eq!([&summary["sets"], &summary["quotes_skipped"]], [1, 1]);
    kb.aas(&["verify", "--require-sources"])
        .refused("source-skipped");
    kb.aas(&["verify", &given])
        .ok()
        .says("1 checked, 0 skipped");
    kb.aas(&["check", SET, &given])
        .ok()
        .says("1 citation proved");
    kb.aas(&["evidence", &format!("{SET}/memory.md"), "--git=../source"])
        .ok()
        .says("proved quote");
    kb.aas(&["list"]).ok().says("Left out: 1 set");
    kb.aas(&["site"]).ok().says("Left out: 1 set");

    append(kb.path(SET).join("memory.md"), "It is perfect.");
    kb.aas(&["verify"]).refused("pin-mismatch");
    kb.aas(&["check", SET]).refused("pin-mismatch");

    write_set(&kb, &quote("upload(notes)"));
    kb.aas(&["verify", &given]).refused("quote-not-found");
}

#[test]
fn a_set_reads_nothing_outside_its_folder() {
    let kb = Kb::new();
    let folder = kb.path(SET);
    write_set(&kb, &quote(LINE));

    fs::rename(folder.join("memory.md"), kb.folder.join("memory.md")).unwrap();
    kb.aas(&["verify"]).refused("document-missing");
    std::os::unix::fs::symlink(kb.folder.join("memory.md"), folder.join("memory.md")).unwrap();
    kb.aas(&["verify"]).refused("symlink");

    edit(folder.join("ARTIFACT.yaml"), "memory.md", "../memory.md");
    kb.aas(&["verify"]).ok().says("no path in its folder");
}

#[test]
fn a_new_set_cannot_opt_out_of_the_documented_job() {
    let kb = Kb::new();
    let folder = kb.path(SET);
    commit(&kb.root);
    write_set(&kb, &quote(LINE));
    ci(&kb).ok();

    put(folder.join("unlisted.md"), quote("upload(notes)"));
    ci(&kb).refused("quote-not-found");
    fs::remove_file(folder.join("unlisted.md")).unwrap();

    write_set_at(&kb, "v1", &quote("upload(notes)"));
    ci(&kb).refused("source-skipped");
    write_set_at(&kb, &"1".repeat(40), &quote("upload(notes)"));
    ci(&kb).refused("commit-not-upstream");

    write_set(&kb, &quote("upload(notes)").replace("py`", "py` @ `next`"));
    ci(&kb).refused("link-unchecked");
    put(folder.join("ARTIFACT.yaml"), "members: later\n");
    ci(&kb).refused("layout-unknown");

    // What was there before is not held against the next change.
    put(kb.path("README.md"), "# Reviews\n");
    ci(&kb).ok();
}
