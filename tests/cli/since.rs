//! `verify --since`: what may and may not happen to published files between two commits.

use std::fs;
use std::path::Path;

use crate::command;
use crate::support::*;

/// A committed publication, on `main`.
fn committed() -> Run {
    let run = Kb::new().published();
    commit(&run.kb.root);
    run
}

fn since(kb: &Kb, revision: &str) -> Output {
    kb.aas(&["verify", "--published", "--strict", "--since", revision])
}

/// Changes a result and its pin together, which only the history shows.
fn rewrite(run: &Run) {
    let pinned = digest(run.retained());
    edit(run.retained(), "SLOT", "More.");
    edit(run.kb.path(REVIEW), &pinned, &digest(run.retained()));
}

/// Moves the knowledge base into the folder `sub` of its repository.
fn moved(run: &Run) -> Run {
    fs::create_dir(run.kb.path("sub")).unwrap();
    git(&run.kb.root, &["mv", "kb", "sub/kb"]);
    run.within(&run.kb.at("base/sub"))
}

#[test]
fn a_branch_that_is_behind_is_blamed_only_for_what_it_did() {
    // `main` replaces the review after the branch has parted from it.
    let run = committed();
    let kb = &run.kb;
    git(&kb.root, &["branch", "feature"]);
    kb.published();
    commit(&kb.root);
    git(&kb.root, &["switch", "--quiet", "feature"]);
    since(kb, "main").ok();

    // The review that `main` no longer has may still not be edited, nor may its result.
    append(kb.path(REVIEW), "More.");
    since(kb, "main")
        .refused("history-rewritten")
        .says("this review changed");
    rewrite(&run);
    since(kb, "main")
        .refused("history-rewritten")
        .says("this retained result was changed");
}

#[test]
fn without_a_merge_base_everything_is_compared() {
    let kb = committed().kb;
    git(&kb.root, &["switch", "--quiet", "--orphan", "unrelated"]);
    put(kb.path("README.md"), "Another history.\n");
    kb.aas(&["init"]).ok();
    commit(&kb.root);

    since(&kb, "main")
        .refused("history-rewritten")
        .says("this retained result was deleted");
}

#[test]
fn a_moved_knowledge_base_is_followed() {
    let run = moved(&committed());
    since(&run.kb, "HEAD").ok();

    // The help takes the bytes from where they were.
    rewrite(&run);
    since(&run.kb, "HEAD")
        .refused("history-rewritten")
        .says(&format!("git show HEAD:{REVIEW} > {REVIEW}"));
}

#[test]
fn a_second_knowledge_base_is_not_taken_for_a_moved_one() {
    let first = committed().kb;
    let second = first.at("base/second");
    fs::create_dir_all(second.path("kb")).unwrap();
    second.aas(&["init"]).ok();

    // Its review has the name and the run of the first one's, and other bytes.
    let run = second
        .start()
        .written_with("review", |text| swap(text, "SLOT", "Another."));
    run.aas("publish", &[]).ok();
    since(&second, "HEAD").ok();
}

#[test]
fn a_review_that_is_deleted_or_put_out_of_reach_is_a_warning() {
    let kb = committed().kb;

    let archived = kb.path("kb/agentic-systems/reviews/old/notekeeper.md");
    put(&archived, read(kb.path(REVIEW)));
    fs::remove_file(kb.path(REVIEW)).unwrap();
    since(&kb, "HEAD").refused("review-deleted");

    fs::remove_file(archived).unwrap();
    kb.aas(&["verify", "--published", "--since=HEAD"])
        .ok()
        .says("warning[review-deleted]");
}

#[test]
fn a_review_comes_back_only_with_the_bytes_that_were_published() {
    let kb = committed().kb;
    let published = read(kb.path(REVIEW));
    fs::remove_file(kb.path(REVIEW)).unwrap();
    commit(&kb.root);

    put(kb.path(REVIEW), &published);
    since(&kb, "HEAD").ok();

    // Another name hides no edit.
    append(kb.path(REVIEW), "A forged claim.");
    since(&kb, "HEAD")
        .refused("history-rewritten")
        .says("came back");
    fs::rename(
        kb.path(REVIEW),
        kb.path(&REVIEW.replace("notekeeper", "other")),
    )
    .unwrap();
    since(&kb, "HEAD")
        .refused("history-rewritten")
        .says("came back");
}

#[test]
fn nor_does_a_move_of_the_knowledge_base_hide_what_was_published() {
    let run = committed();
    let published = read(run.kb.path(REVIEW));
    fs::remove_file(run.kb.path(REVIEW)).unwrap();
    commit(&run.kb.root);
    let kb = moved(&run).kb;
    commit(&kb.root);

    put(kb.path(REVIEW), &published);
    since(&kb, "HEAD").ok();
    append(kb.path(REVIEW), "A forged claim.");
    since(&kb, "HEAD")
        .refused("history-rewritten")
        .says("came back");
}

#[test]
fn a_review_may_follow_its_result_in_a_later_commit() {
    let kb = Kb::new();
    kb.published();
    git(&kb.root, &["add", "kb/reports/retained"]);
    git(
        &kb.root,
        &["commit", "--quiet", "--message=Only the result"],
    );
    since(&kb, "HEAD").ok();

    // A shallow clone cannot tell that from a review that comes back.
    let url = format!("file://{}", kb.root.display());
    git(
        &kb.folder,
        &["clone", "--quiet", "--depth=1", &url, "shallow"],
    );
    let shallow = kb.at("shallow");
    put(shallow.path(REVIEW), read(kb.path(REVIEW)));
    since(&shallow, "HEAD")
        .refused("history-rewritten")
        .says("shallow clone");
}

#[test]
fn a_withdrawal_and_a_purge_are_notes() {
    let run = committed();
    let kb = &run.kb;

    kb.aas(&["withdraw", REVIEW, "--reason=It was wrong"]).ok();
    since(kb, "HEAD")
        .ok()
        .says("note[publication-withdrawn]")
        .says("It was wrong");
    commit(&kb.root);

    // Withdrawing allows no edit, and its result and its record have to stay.
    fs::remove_file(run.retained()).unwrap();
    since(kb, "HEAD").refused("history-rewritten");
    git(&kb.root, &["restore", "."]);
    append(run.retained(), "More.");
    since(kb, "HEAD").refused("history-rewritten");
    git(&kb.root, &["restore", "."]);
    fs::remove_file(run.retained().with_file_name("withdrawn.md")).unwrap();
    since(kb, "HEAD")
        .exits(1)
        .says("warning[history-rewritten]");
    git(&kb.root, &["restore", "."]);

    run.aas("withdraw", &["--purge", "--reason=It held a secret"])
        .ok();
    since(kb, "HEAD").ok().says("was purged");
    since(kb, "HEAD~1")
        .ok()
        .says("was purged")
        .says("was withdrawn");
}

#[test]
fn a_review_may_be_replaced_and_then_withdrawn() {
    let kb = committed().kb;
    kb.published();
    commit(&kb.root);
    kb.aas(&["withdraw", REVIEW, "--reason=Both were wrong"])
        .ok();

    since(&kb, "HEAD~1")
        .ok()
        .says("note[publication-withdrawn]");
}

#[test]
fn a_further_source_that_was_reviewed_before_is_not_new() {
    // The run has a second repository, and upstream then loses the reviewed commit of it.
    let kb = Kb::new();
    let library = kb.folder.join("library");
    let identity = "https://github.com/example/library";
    git(&kb.folder, &["init", "--quiet", "library"]);
    git(&library, &["remote", "add", "origin", identity]);
    put(library.join("store.py"), "pass\n");
    commit(&library);

    let run = kb.start();
    run.aas("source add", &["lib", "--git=../library"]).ok();
    run.written().aas("publish", &[]).ok();
    commit(&kb.root);
    fs::remove_dir_all(library.join(".git")).unwrap();
    git(&library, &["init", "--quiet"]);
    put(library.join("store.py"), "rewritten\n");
    commit(&library);

    let config = kb.folder.join("gitconfig");
    let mapped = |identity: &str, folder: &Path| {
        format!(
            "[url \"file://{}\"]\n\tinsteadOf = {identity}\n",
            folder.display()
        )
    };
    put(
        &config,
        mapped(IDENTITY, &kb.source) + &mapped(identity, &library),
    );
    let fetching = |since: &str| {
        let arguments = ["verify", "--published", "--fetch", "--since", since];
        Output::of(command(&kb.root, &arguments).env("GIT_CONFIG_GLOBAL", &config))
    };

    fetching("HEAD").ok().says("warning[commit-not-upstream]");
    fetching("HEAD~1")
        .exits(1)
        .says("error[commit-not-upstream]");
}

#[test]
fn a_seal_may_be_added_but_not_changed_or_deleted() {
    let run = committed();
    let kb = &run.kb;
    kb.aas(&["seal"]).ok();
    since(kb, "HEAD").ok();
    commit(&kb.root);

    // Dropping a source from the manifest as well leaves a seal that is consistent.
    let seal = run.retained().with_file_name("seal");
    let whole = read(seal.join("manifest.json"));
    let mut manifest: serde_json::Value = serde_json::from_str(&whole).unwrap();
    manifest["files"] = serde_json::json!({});
    put(seal.join("manifest.json"), manifest.to_string());
    fs::remove_file(seal.join("source-1.pack")).unwrap();
    since(kb, "HEAD")
        .refused("history-rewritten")
        .says("a seal was changed")
        .says("a seal was deleted");

    // The other way round, the seal gains a source.
    commit(&kb.root);
    git(&kb.root, &["checkout", "HEAD~1", "--", "kb"]);
    since(kb, "HEAD").ok();
}
