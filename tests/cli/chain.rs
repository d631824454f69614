//! The identities and digests that completion proves.

use std::fs;

use crate::support::*;

const MISMATCH: &str = "identity-mismatch";

/// Writes the documents with one edit to `document`. Every finding must be at a line of that one.
#[track_caller]
fn assert_refused_in(run: &Run, document: &str, old: &str, new: &str, code: &str) {
    let (_, file) = DOCUMENTS
        .iter()
        .find(|(name, _)| *name == document)
        .unwrap();
    let run = run
        .clone()
        .written_with(document, |text| swap(text, old, new));

    for finding in run.aas("prepare", &["--json"]).refused(code).findings() {
        assert!(
            finding["path"].as_str().unwrap().ends_with(file),
            "{finding}"
        );
        assert!(finding["line"].is_u64(), "{finding}");
    }
}

#[test]
fn a_broken_tie_of_the_report_is_refused_there() {
    let run = Kb::new().start();
    let refuses = |old, new, code| assert_refused_in(&run, "memory-report", old, new, code);

    refuses("-run: AAS-2026", "-run: AAS-2025", MISMATCH);
    refuses("identity: https://", "identity: https://other.", MISMATCH);
    refuses("reviewed-boundary: \"", "reviewed-boundary: \"0", MISMATCH);
    refuses("status: complete", "status: blocked", "report-incomplete");
    refuses(
        "register-sha256: \"",
        "register-sha256: \"0",
        "pin-mismatch",
    );
}

#[test]
fn a_broken_tie_of_the_result_is_refused_there() {
    let run = Kb::new().start();
    let refuses = |old, new, code| assert_refused_in(&run, "result", old, new, code);

    refuses("run-id: AAS-2026", "run-id: AAS-2025", MISMATCH);
    refuses("system: Notekeeper", "system: Other", MISMATCH);
    refuses("disposition: complete", "disposition: done", "schema");
    refuses("**Run state:** `kb", "**Run state:** `x", MISMATCH);
    refuses("reviews/notekeeper.md", "reviews/other.md", MISMATCH);
    refuses("**Memory analysis report:**", "**Report:**", MISMATCH);
    refuses("SHA-256:** `", "SHA-256:** `0", "pin-mismatch");
    refuses("type: types/agentic", "type: types/other", "wrong-type");
}

#[test]
fn a_broken_tie_of_the_review_is_refused_there() {
    let run = Kb::new().start();
    let refuses = |old, new, code| assert_refused_in(&run, "review", old, new, code);

    refuses(
        "identity: https://",
        "identity: https://me:token@",
        "credential",
    );
    refuses("generated-by: analyse", "generated-by: me", MISMATCH);
    refuses("reviewed-revision: \"", "reviewed-revision: \"0", MISMATCH);
    refuses("analysis-result: kb", "analysis-result: ./kb", MISMATCH);
    refuses("SLOT", "[input](./memory-input.md)", "link-broken");
    refuses("SLOT", "[source](../../../../source)", "link-unfollowable");
}

#[test]
fn a_missing_document_is_refused() {
    let kb = Kb::new();
    let run = kb.start().written();

    for (_, file) in DOCUMENTS {
        let copy = run.within(&kb.copy("trial"));
        fs::remove_file(copy.file(file)).unwrap();
        copy.is_refused("document-missing").says(file);
    }
}

#[test]
fn a_document_that_changes_after_completion_is_refused() {
    let kb = Kb::new();
    let run = kb.published();

    for path in [
        run.file("memory-input.md"),
        run.file("memory-report.md"),
        run.file("result.md"),
        run.retained(),
        kb.path(REVIEW),
    ] {
        let original = read(&path);
        append(&path, "\n");

        let verified = run.aas("verify", &[]);
        verified
            .refused("pin-mismatch")
            .says("only its last newline differs");
        run.aas("handoff", &[]).exits(1);
        run.aas("publish", &[]).exits(1);

        put(&path, original);
    }
}

#[test]
fn links_are_resolved_where_the_documents_will_stand() {
    let links = "[review](../../../../agentic-systems/reviews/notekeeper.md#scope), \
                 [here](./), [web](https://example.org)";

    let run = Kb::new().start();
    let run = run.written_with("result", |text| swap(text, "SLOT", links));
    run.aas("publish", &[]).ok();
}

#[test]
fn every_independent_finding_comes_in_one_call() {
    // Three false quotes, and somebody's own file at the destination.
    let run = Kb::new().start();
    let run = run.written_with("memory-report result review", |text| swap(text, LINE, "x"));
    put(run.kb.path(REVIEW), "# Mine\n");

    assert_eq!(
        run.aas("prepare", &["--json"]).exits(1).codes(),
        [
            "incumbent-foreign",
            "incumbent-changed",
            "quote-not-found",
            "quote-not-found",
            "quote-not-found"
        ]
    );
}
