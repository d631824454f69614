//! A whole knowledge base, as CI sees it.

use std::fs;

use serde_json::json;

use crate::command;
use crate::support::*;

const GIVEN: &str = "--source=https://github.com/example/notekeeper.git=../source";

/// A published run in a fresh clone, which has no run state.
pub fn cloned() -> Run {
    let kb = Kb::new();
    let run = kb.published();
    commit(&kb.root);
    git(&kb.folder, &["clone", "--quiet", "base", "clone"]);
    run.within(&kb.at("clone"))
}

/// Edits the retained result, and moves the review's pin to match.
fn repin(run: &Run, old: &str, new: &str) {
    let pinned = digest(run.retained());
    edit(run.retained(), old, new);
    edit(run.kb.path(REVIEW), &pinned, &digest(run.retained()));
}

/// Where a renamed or copied review goes.
fn copy_of(run: &Run) -> std::path::PathBuf {
    run.kb.path(&REVIEW.replace("notekeeper", "other"))
}

type Damage = fn(&Run);

#[test]
fn what_makes_published_bytes_untrue_is_an_error() {
    let run = cloned();
    let assert_refused = |code: &str, damage: &dyn Fn(&Run)| {
        let copy = run.within(&run.kb.copy("trial"));
        damage(&copy);
        copy.kb.aas(&["verify"]).refused(code);
    };

    // Whole files are changed, lost, too large or doubled.
    let review = |run: &Run| run.kb.path(REVIEW);
    let padding = " ".repeat(17 << 20);
    assert_refused("pin-mismatch", &|run| append(run.retained(), "More."));
    assert_refused("document-missing", &|run| {
        fs::remove_file(run.retained()).unwrap()
    });
    assert_refused("limit-exceeded", &|run| append(review(run), &padding));
    assert_refused("review-duplicate", &|run| {
        put(copy_of(run), read(review(run)))
    });

    // The review's front matter is edited.
    for (code, old, new) in [
        (
            "identity-mismatch",
            "analysis-result: kb",
            "analysis-result: ../kb",
        ),
        ("yaml-syntax", "analysis-run:", "broken: [\nanalysis-run:"),
        ("front-matter", "---\n", ""),
    ] {
        assert_refused(code, &|run| edit(review(run), old, new));
    }

    // The result is edited, and the review's pin moved to match.
    let other_commit = "0".repeat(40);
    let quote = format!("\n> {LINE}\n> --- `src/agent.py:2` @ `{other_commit}`\n");
    for (code, old, new) in [
        (
            "identity-mismatch",
            "result-disposition: complete",
            "result-disposition: blocked",
        ),
        ("identity-mismatch", "-01/run-state.md", "-02/run-state.md"),
        ("cited-revision", "\nSLOT\n", &quote),
    ] {
        assert_refused(code, &|run| repin(run, old, new));
    }
}

#[test]
fn what_cannot_be_mended_is_a_warning() {
    let run = cloned();
    let flaws: [(&str, Damage); 3] = [
        ("section", |run| repin(run, "## Limitations", "")),
        ("link-broken", |run| {
            append(run.kb.path(REVIEW), "[x](gone.md)")
        }),
        ("review-renamed", |run| {
            fs::rename(run.kb.path(REVIEW), copy_of(run)).unwrap()
        }),
    ];

    for (code, flaw) in flaws {
        let copy = run.within(&run.kb.copy("trial"));
        flaw(&copy);
        copy.kb
            .aas(&["verify"])
            .ok()
            .says(&format!("warning[{code}]"));
        copy.kb.aas(&["verify", "--strict"]).refused(code);
    }
}

#[test]
fn peoples_reviews_and_strays_are_left_alone() {
    let kb = cloned().kb;
    for (name, content) in [
        (
            "mine.md",
            &b"# Mine\n\n```\ngenerated-by: analyse-agentic-system\n```\n"[..],
        ),
        ("odd.md", b"---\n[\xff"),
        ("x.md/y", b""),
        (".DS_Store", b""),
    ] {
        put(kb.path("kb/agentic-systems/reviews").join(name), content);
    }

    kb.aas(&["verify", "--strict"])
        .ok()
        .says("Checked 1 review")
        .says("Left alone: 3 files");
    kb.aas(&["verify", "gone.md"]).exits(2);
}

#[test]
fn a_review_on_another_branch_is_a_warning_and_a_deleted_one_an_error() {
    let kb = Kb::new();
    git(&kb.root, &["switch", "--quiet", "--create", "work"]);
    kb.published();
    commit(&kb.root);

    fs::remove_file(kb.path(REVIEW)).unwrap();
    kb.aas(&["verify"]).refused("document-missing");
    kb.aas(&["verify", "--published"])
        .ok()
        .says("Also skipped: 1 local run");

    git(&kb.root, &["switch", "--quiet", "--force", "main"]);
    kb.aas(&["verify"]).ok().says("warning[review-gone]");
}

#[test]
fn quotes_are_skipped_aloud_or_checked_again() {
    let run = cloned();
    run.kb.aas(&["verify"]).ok().says("0 checked, 2 skipped");
    run.kb
        .aas(&["verify", "--require-sources"])
        .refused("source-skipped")
        .says(IDENTITY);

    // A source that is given is used, if it has the commit.
    run.kb
        .aas(&["verify", GIVEN, "--require-sources"])
        .ok()
        .says("2 checked, 0 skipped");
    run.kb
        .aas(&["verify", &GIVEN.replace("../source", "../base")])
        .refused("source-unreachable");

    // A false quote is found once the source is bound.
    repin(&run, LINE, "notes.clear()");
    run.kb.aas(&["verify"]).ok();
    run.kb.aas(&["source", "bind", IDENTITY, "../source"]).ok();
    run.kb.aas(&["verify", REVIEW]).refused("quote-not-found");
}

#[test]
fn only_an_https_identity_is_fetched() {
    let run = cloned();
    let config = run.kb.folder.join("gitconfig");
    put(
        &config,
        format!(
            "[url \"file://{}\"]\n\tinsteadOf = {IDENTITY}\n",
            run.kb.source.display()
        ),
    );
    let fetching = |verb: &str| {
        Output::of(
            command(&run.kb.root, &[verb, "--fetch", "--json"]).env("GIT_CONFIG_GLOBAL", &config),
        )
    };

    assert_eq!(
        fetching("verify").ok().json()["summary"]["quotes_checked"],
        2
    );

    commit(&run.kb.source);
    assert_eq!(
        fetching("outdated").ok().json()["reviews"][0]["commits_behind"],
        1
    );
    run.kb
        .aas(&["outdated", "--plan"])
        .ok()
        .says(&format!("git: {IDENTITY}"));

    // An identity that is a local URL is not handed to Git.
    let local = format!("file://{}", run.kb.source.display());
    for path in [run.retained(), run.kb.path(REVIEW)] {
        let pinned = digest(run.retained());
        put(&path, read(&path).replace(IDENTITY, &local));
        edit(run.kb.path(REVIEW), &pinned, &digest(run.retained()));
    }
    assert_eq!(
        fetching("verify").ok().says("source-skipped").json()["summary"]["quotes_checked"],
        0
    );
}

#[test]
fn since_finds_what_is_consistent_but_rewritten() {
    let run = cloned();
    let rewrites: [Damage; 5] = [
        |run| repin(run, "SLOT", "More."),
        |run| append(run.kb.path(REVIEW), "More."),
        |run| edit(run.kb.path(REVIEW), "generated-by", "written-by"),
        |run| {
            fs::remove_file(run.retained()).unwrap();
            fs::remove_file(run.kb.path(REVIEW)).unwrap();
        },
        |run| {
            fs::rename(run.kb.path(REVIEW), copy_of(run)).unwrap();
            append(copy_of(run), "More.");
        },
    ];

    for rewrite in rewrites {
        let copy = run.within(&run.kb.copy("trial"));
        rewrite(&copy);
        copy.kb.aas(&["verify"]).ok();
        copy.kb
            .aas(&["verify", "--since=HEAD"])
            .refused("history-rewritten");
    }

    // A changed review cannot hide under the name of a person's.
    let hidden = run.within(&run.kb.copy("trial"));
    put(copy_of(&hidden), "# A person's\n");
    commit(&hidden.kb.root);
    put(copy_of(&hidden), read(hidden.kb.path(REVIEW)) + "More.");
    put(hidden.kb.path(REVIEW), "# A stub\n");
    hidden
        .kb
        .aas(&["verify", "--since=HEAD"])
        .refused("history-rewritten")
        .says("other.md: this review changed");

    // A new run may replace a review, and restoring the earlier one is a warning.
    let next = run.kb.published();
    run.kb.aas(&["verify", "--strict", "--since=HEAD"]).ok();
    commit(&run.kb.root);
    next.aas("restore", &[]).ok();
    run.kb
        .aas(&["verify", "--since=HEAD"])
        .ok()
        .says("warning[history-rewritten]");

    // A restored review must still have its published bytes.
    append(run.kb.path(REVIEW), "A forged claim.");
    run.kb
        .aas(&["verify", "--published", "--since=HEAD"])
        .refused("history-rewritten");
    run.kb.aas(&["verify", "--since=nowhere"]).exits(2);
}

#[test]
fn shards_cover_every_review_once() {
    let kb = Kb::new();
    for system in ["A", "B", "C"] {
        let run = kb.start_with(system, &["--git=../source"]).written();
        run.aas("publish", &[]).ok();
        append(run.retained(), "More.");
    }

    let findings = |shard: &str| {
        let verified = kb.aas(&["verify", "--published", "--json", "--shard", shard]);
        verified.exits(1).findings()
    };
    let [first, second, all] = ["1/2", "2/2", "1/1"].map(findings);
    assert_eq!(
        [&first[0], &second[0], &first[1]],
        all.iter().collect::<Vec<_>>()[..]
    );

    kb.aas(&["verify", "--shard=0/2"]).exits(2);
}

#[test]
fn an_attestation_is_about_verified_bytes_only() {
    let run = cloned();
    let statement = run.kb.aas(&["attest", REVIEW, GIVEN]).ok().json();
    let subjects: Vec<_> = run
        .kb
        .public()
        .into_iter()
        .map(|(name, digest)| json!({"name": name, "digest": {"sha256": digest}}))
        .collect();
    assert_eq!(statement["subject"], json!(subjects));
    assert_eq!(
        statement["predicate"]["quotes"],
        json!({"checked": 2, "skipped": 0})
    );

    // Nothing is attested once the review or the result has changed.
    append(run.kb.at("base").path(REVIEW), "More.");
    run.kb
        .at("base")
        .aas(&["attest", REVIEW])
        .refused("pin-mismatch");
    append(run.retained(), "More.");
    assert_eq!(
        run.kb
            .aas(&["attest", REVIEW])
            .refused("pin-mismatch")
            .stdout,
        ""
    );
}

#[test]
fn outdated_counts_only_what_it_can_know() {
    let kb = Kb::new();
    kb.published();
    let moved = |arguments: &[&str]| {
        let review = kb
            .aas(&[&["outdated", "--json"], arguments].concat())
            .ok()
            .json()["reviews"][0]
            .clone();
        json!([
            review["commits_behind"],
            review["cited_files_changed"],
            review["quotes_lost"]
        ])
    };

    assert_eq!(moved(&[]), json!([0, 0, 0]));
    kb.add_to_source("src/agent.py", format!("# moved down\n{AGENT}"));
    assert_eq!(moved(&[]), json!([1, 1, 0]));
    kb.add_to_source("src/agent.py", "gone\n");
    assert_eq!(moved(&[]), json!([2, 1, 2]));

    // Neither a shallow clone nor a source that is gone can be counted.
    git(
        &kb.folder,
        &[
            "clone",
            "--quiet",
            "--depth=2",
            &format!("file://{}", kb.source.display()),
            "shallow",
        ],
    );
    assert_eq!(
        moved(&[&GIVEN.replace("../source", "../shallow")]),
        json!([null, null, null])
    );
    fs::remove_dir_all(&kb.source).unwrap();
    assert_eq!(moved(&[]), json!([null, null, null]));
}

#[test]
fn a_review_may_be_named_without_its_extension() {
    let kb = Kb::new();
    kb.published();

    for command in ["verify", "attest", "compare", "outdated", "evidence"] {
        kb.aas(&[command, "notekeeper"]).ok();
        kb.aas(&[command, "other"]).exits(2);
    }
}
