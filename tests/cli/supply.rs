//! What a result says of its sources, and how a clone comes by them.

use std::fs;

use super::command;
use super::sealed::PAPER;
use super::support::{AGENT, IDENTITY, Kb, LINE, Output, Run, digest, edit, git, put, read};

/// The documented CI job, less its `--since`.
const JOB: [&str; 2] = ["--fetch", "--require-sources=changed"];

/// `verify` where the source's address leads to the folder `upstream` beside the base.
fn verify_upstream(kb: &Kb, since: &str, arguments: &[&str]) -> Output {
    let upstream = kb.folder.join("upstream");
    let mut verify = command(&kb.root, &["verify", "--since", since]);
    verify
        .args(arguments)
        .env("GIT_CONFIG_COUNT", "1")
        .env(
            "GIT_CONFIG_KEY_0",
            format!("url.{}.insteadOf", upstream.display()),
        )
        .env("GIT_CONFIG_VALUE_0", IDENTITY);
    Output::of(&mut verify)
}

fn make_upstream(kb: &Kb) {
    git(
        &kb.folder,
        &[
            "clone",
            "--quiet",
            "--bare",
            "--no-local",
            "source",
            "upstream",
        ],
    );
}

fn repin(run: &Run) {
    run.aas("pin", &["result"]).ok();
    run.aas("pin", &["review"]).ok();
}

#[test]
fn a_draft_lists_its_sources_and_publication_holds_the_list_to_the_run() {
    let run = Kb::new().of_capture("1.10");
    let sha256 = digest(run.kb.folder.join("agent.py"));
    let listed = format!(
        "frozen-sources:
  - name: null
    kind: capture
    identity: {PAPER}
    revision: \"1.10\"
    file: agent.py
    sha256: \"{sha256}\"
"
    );
    assert_eq!(run.listed_sources(), listed);

    for (old, new, words) in [
        (&*sha256, &*"d1".repeat(32), "`sha256`"),
        ("file: agent.py", "file: other.py", "`other.py`"),
        ("kind: capture", "kind: git", "not a commit ID"),
        ("- name: null", "- name: paper", "has no `name`"),
        ("file: agent.py", "files: agent.py", "unknown key"),
        (&listed, "frozen-sources: none\n", "not a list"),
    ] {
        edit(run.file("result.md"), old, new);
        run.aas("pin", &["review"]).ok();
        run.is_refused("frozen-sources").says(words);

        // Pinning corrects it.
        repin(&run);
        assert_eq!(run.listed_sources(), listed);
    }
    run.aas("publish", &[]).ok();
}

#[test]
fn a_lone_commit_needs_no_list_and_gets_none_from_pin() {
    let run = Kb::new().start().written().without_listed_sources();
    repin(&run);

    assert!(!read(run.file("result.md")).contains("frozen-sources"));
    run.aas("publish", &[]).ok();
}

#[test]
fn a_bases_own_schema_need_not_allow_the_list() {
    let kb = Kb::new();
    let own_type = read(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/types/agentic-system-analysis-result.md"
    ));
    put(kb.path("types/result.md"), own_type);
    put(
        kb.path("types/agentic-system-analysis-result.schema.yaml"),
        "properties: {frontmatter: {properties: {frozen-sources: false}}}\n",
    );
    put(kb.path("aas.yaml"), "types: {result: types/result.md}\n");

    assert!(read(kb.published().retained()).contains("frozen-sources"));
}

#[test]
fn further_sources_are_listed_sealed_and_found_one_by_one() {
    let kb = Kb::with_seal("git");
    let run = kb.start().written();
    let paper = kb.folder.join("paper.txt");
    put(&paper, "We set tau to ten.\n");

    // The second source is a later commit of the same repository.
    kb.add_to_source("tau.py", "TAU = 24\n");
    run.aas("source add", &["later", "--git=../source"]).ok();
    let capture = [
        "paper",
        "--capture=../paper.txt",
        "--label=v2",
        "--identity",
        PAPER,
    ];
    run.aas("source add", &capture).ok();

    let quote = |place| run.aas("source quote", &[place]).ok().stdout.clone();
    let quotes = [quote("later/tau.py:1"), quote("paper:1")].join("\n");
    edit(run.file("result.md"), "SLOT", &quotes);
    run.aas("pin", &["review"]).ok();
    run.is_refused("frozen-sources")
        .says("lists 1 source, but the run has frozen 3");
    let run = run.without_listed_sources();
    run.is_refused("frozen-sources").says("lacks");

    repin(&run);
    let clone = run.published_and_cloned().kb;
    assert_eq!(clone.quote_counts(&["--strict"]), [3, 1]);
    assert_eq!(
        clone.quote_counts(&[&format!("--source={PAPER}=../paper.txt")]),
        [4, 0]
    );
}

#[test]
fn a_published_list_cannot_name_another_source_than_its_review() {
    let run = Kb::with_seal("off")
        .start()
        .written()
        .published_and_cloned();
    run.forge_result(&format!("identity: {IDENTITY}"), "identity: elsewhere");

    let refusal = run.kb.aas(&["verify"]);
    refusal.refused("frozen-sources").says("but the review has");
}

#[test]
fn nothing_but_the_published_source_can_be_given_for_it() {
    let kb = Kb::new();
    kb.start_with("Code", &["--git=../source"])
        .written()
        .aas("publish", &[])
        .ok();
    let clone = kb.of_capture("v1").published_and_cloned().kb;
    put(kb.folder.join("stub.py"), LINE);
    put(kb.folder.join("renamed.py"), AGENT);

    let given = |identity: &str, path: &str| format!("--source={identity}=../{path}");
    assert_eq!(clone.quote_counts(&[&given(PAPER, "renamed.py")]), [2, 2]);

    for (identity, path, code) in [
        (PAPER, "stub.py", "capture-changed"),
        (PAPER, "source", "source-invalid"),
        (IDENTITY, "stub.py", "source-invalid"),
    ] {
        clone.aas(&["verify", &given(identity, path)]).refused(code);
    }
    let attest = ["attest", "code.md", &given(IDENTITY, "stub.py")];
    clone.aas(&attest).refused("source-invalid");
}

#[test]
fn a_capture_without_a_published_digest_is_taken_on_trust() {
    let run = Kb::new().of_capture("v1").without_listed_sources();
    let clone = run.published_and_cloned().kb;
    put(clone.folder.join("agent.py"), format!("{AGENT}More.\n"));
    let verify = [
        "verify",
        "--strict",
        &format!("--source={PAPER}=../agent.py"),
    ];

    clone.aas(&verify).ok().says("[capture-on-trust]");

    // Where the run is, its digest counts.
    run.kb.aas(&verify).refused("capture-changed");
}

#[test]
fn a_commit_that_upstream_lacks_is_an_error_only_while_it_is_new() {
    for (setting, severity) in [("off", "warning"), ("git", "note")] {
        let kb = Kb::with_seal(setting);
        make_upstream(&kb);
        kb.add_to_source("local.txt", "Never pushed.\n");
        let clone = kb.start().written().published_and_cloned().kb;

        verify_upstream(&clone, "HEAD~1", &["--fetch"]).refused("commit-not-upstream");

        let findings = &verify_upstream(&clone, "HEAD", &["--fetch", "--json"])
            .ok()
            .json()["findings"];
        assert_eq!(findings.as_array().unwrap().len(), 1);
        assert_eq!(findings[0]["code"], "commit-not-upstream");
        assert_eq!(findings[0]["severity"], severity);
    }
}

#[test]
fn a_new_commit_that_only_a_pull_request_holds_is_a_warning() {
    let kb = Kb::with_seal("git");
    make_upstream(&kb);
    kb.add_to_source("fork.txt", "Anybody's.\n");
    git(
        &kb.source,
        &["push", "--quiet", "../upstream", "HEAD:refs/pull/7/head"],
    );
    let clone = kb.start().written().published_and_cloned().kb;

    let strict = ["--fetch", "--strict"];
    verify_upstream(&clone, "HEAD~1", &strict).refused("commit-off-branch");
    verify_upstream(&clone, "HEAD", &strict).ok();

    // The cache has the commit, and upstream is still asked again.
    git(
        &kb.source,
        &["push", "--quiet", "../upstream", "HEAD:refs/tags/v1"],
    );
    verify_upstream(&clone, "HEAD~1", &strict).ok();
}

#[test]
fn ci_says_that_it_skipped_the_quotes_of_a_new_capture() {
    let run = Kb::with_seal("git").of_capture("v1");
    let clone = run.published_and_cloned().kb;
    let job = |since| {
        let options = ["--require-sources=changed", "--strict", "--format=github"];
        clone.aas(&[&["verify", "--since", since], &options[..]].concat())
    };

    job("HEAD~1").ok().says("::notice").says("source-skipped");
    assert!(!job("HEAD").ok().text().contains("source-skipped"));
}

#[test]
fn a_capture_cannot_pass_for_a_new_commit() {
    let run = Kb::with_seal("all").of_capture(&"ab".repeat(20));
    let clone = run.published_and_cloned().kb;

    let output = verify_upstream(&clone, "HEAD~1", &[JOB[0], JOB[1], "--strict"]);
    output
        .refused("commit-off-branch")
        .says("only the label of a capture");
}

#[test]
fn a_seal_does_not_vouch_for_a_new_commit_that_cannot_be_fetched() {
    let kb = Kb::with_seal("git");
    let clone = kb.start().written().published_and_cloned().kb;

    verify_upstream(&clone, "HEAD~1", &JOB)
        .refused("source-skipped")
        .says("cannot vouch");
    verify_upstream(&clone, "HEAD", &JOB)
        .ok()
        .says("[commit-unconfirmed]");

    // Without `--fetch` nobody has asked for upstream's word.
    verify_upstream(&clone, "HEAD~1", &JOB[1..]).ok();

    // Another review of a commit that was already reviewed brings no new commit.
    kb.published();
    verify_upstream(&kb.committed_clone(), "HEAD~1", &JOB).ok();
}

#[test]
fn nor_does_a_binding_that_came_with_the_pull_request() {
    let kb = Kb::with_seal("git");
    let clone = kb.start().written().published_and_cloned().kb;
    clone.aas(&["source", "bind", IDENTITY, "../source"]).ok();
    verify_upstream(&clone, "HEAD~1", &JOB).ok();

    git(&clone.root, &["add", "--force", "kb/reports/state"]);
    verify_upstream(&clone, "HEAD~1", &JOB).refused("source-skipped");
}

#[test]
fn nor_does_a_clone_that_came_with_it_under_any_name() {
    // The cache gets a commit that upstream then loses.
    let kb = Kb::with_seal("git");
    let clone = kb.start().written().published_and_cloned().kb;
    make_upstream(&kb);
    verify_upstream(&clone, "HEAD~1", &JOB).ok();
    fs::remove_dir_all(kb.folder.join("upstream")).unwrap();
    git(&kb.folder, &["init", "--quiet", "--bare", "upstream"]);

    git(&clone.root, &["add", "--force", "kb/reports/state"]);
    verify_upstream(&clone, "HEAD~1", &JOB)
        .refused("source-skipped")
        .says("Git tracks the clone");

    git(&clone.root, &["mv", "kb/reports/state", "planted"]);
    std::os::unix::fs::symlink("../../planted", clone.path("kb/reports/state")).unwrap();
    verify_upstream(&clone, "HEAD~1", &JOB)
        .refused("source-skipped")
        .says("Git tracks the clone");
}

#[test]
fn sources_can_be_required_of_new_reviews_alone_and_the_cache_supplies_them() {
    let kb = Kb::with_seal("off");
    kb.of_capture("v1").aas("publish", &[]).ok();
    for system in ["One", "Two", "Three"] {
        kb.add_to_source("system.txt", system);
        kb.start_with(system, &["--git=../source"])
            .written()
            .aas("publish", &[])
            .ok();
    }
    let clone = kb.committed_clone();

    clone.aas(&["verify", JOB[1]]).exits(2).says("--since");
    verify_upstream(&clone, "HEAD", &JOB[1..]).ok();
    verify_upstream(&clone, "HEAD~1", &JOB[1..])
        .refused("source-skipped")
        .says("3 errors");

    // Three reviews share one fetch, and a capture is not asked for.
    make_upstream(&kb);
    let fetched = verify_upstream(&clone, "HEAD~1", &JOB);
    assert!(!fetched.ok().text().contains("waiting"));

    // The clone in the cache keeps each commit, whatever becomes of upstream.
    let cache = fs::read_dir(clone.path("kb/reports/state/agentic-system-sources")).unwrap();
    let mut paths = cache.map(|entry| entry.unwrap().path());
    let cached = paths
        .find(|path| path.extension() == Some("git".as_ref()))
        .unwrap();
    assert_eq!(
        git(&cached, &["for-each-ref", "refs/aas/frozen"])
            .lines()
            .count(),
        3
    );

    git(&cached, &["update-ref", "-d", "refs/heads/main"]);
    git(&cached, &["gc", "--quiet", "--prune=now"]);
    fs::remove_dir_all(kb.folder.join("upstream")).unwrap();
    assert_eq!(clone.quote_counts(&["--strict"]), [6, 2]);
}
