//! The identities and digests that completion proves.

use crate::support::*;

#[test]
fn each_broken_tie_is_refused_in_the_document_that_has_it() {
    let run = Kb::new().start();
    for (document, old, new, code) in [
        (
            "memory-report",
            "analysis-run: AAS-2026",
            "analysis-run: AAS-2025",
            "identity-mismatch",
        ),
        (
            "memory-report",
            "source-identity: https://github.com/example",
            "source-identity: https://github.com/other",
            "identity-mismatch",
        ),
        (
            "memory-report",
            "reviewed-boundary: \"",
            "reviewed-boundary: \"0",
            "identity-mismatch",
        ),
        (
            "memory-report",
            "report-status: complete",
            "report-status: blocked",
            "report-incomplete",
        ),
        (
            "memory-report",
            "register-sha256: \"",
            "register-sha256: \"0",
            "pin-mismatch",
        ),
        (
            "result",
            "run-id: AAS-2026",
            "run-id: AAS-2025",
            "identity-mismatch",
        ),
        (
            "result",
            "system: Notekeeper",
            "system: Other",
            "identity-mismatch",
        ),
        (
            "result",
            "result-disposition: complete",
            "result-disposition: done",
            "schema",
        ),
        (
            "result",
            "**Run state:** `kb",
            "**Run state:** `x",
            "identity-mismatch",
        ),
        (
            "result",
            "reviews/notekeeper.md",
            "reviews/other.md",
            "identity-mismatch",
        ),
        (
            "result",
            "**Memory analysis report:**",
            "**Report:**",
            "identity-mismatch",
        ),
        ("result", "SHA-256:** `", "SHA-256:** `0", "pin-mismatch"),
        (
            "result",
            "type: types/agentic",
            "type: types/other",
            "wrong-type",
        ),
        (
            "review",
            "source-identity: https://",
            "source-identity: https://me:token@",
            "credential",
        ),
        (
            "review",
            "generated-by: analyse",
            "generated-by: me",
            "identity-mismatch",
        ),
        (
            "review",
            "reviewed-revision: \"",
            "reviewed-revision: \"0",
            "identity-mismatch",
        ),
        (
            "review",
            "analysis-result: kb",
            "analysis-result: ./kb",
            "identity-mismatch",
        ),
        (
            "review",
            "SLOT",
            "[input](./memory-input.md)",
            "link-broken",
        ),
    ] {
        let file = DOCUMENTS
            .iter()
            .find(|(name, _)| *name == document)
            .unwrap()
            .1;
        let findings = run
            .clone()
            .written_with(document, |text| swap(text, old, new))
            .aas("prepare", &["--json"])
            .refused(code)
            .json()["findings"]
            .clone();
        assert!(
            findings
                .as_array()
                .unwrap()
                .iter()
                .all(|finding| finding["path"].as_str().unwrap().ends_with(file)
                    && finding["line"].is_u64()),
            "{findings}"
        );
    }
}

#[test]
fn a_missing_or_changed_document_is_refused_before_and_after_completion() {
    let kb = Kb::new();
    let run = kb.start().written();
    for (_, file) in DOCUMENTS {
        let copy = run.within(&kb.copy("trial"));
        std::fs::remove_file(copy.file(file)).unwrap();
        copy.is_refused("document-missing").says(file);
    }
    run.aas("publish", &[]).ok();
    for path in [
        run.file("memory-input.md"),
        run.file("memory-report.md"),
        run.file("result.md"),
        run.retained(),
        kb.path(REVIEW),
    ] {
        let original = read(&path);
        append(&path, "\n");
        run.aas("verify", &[])
            .refused("pin-mismatch")
            .says("only its last newline differs");
        run.aas("handoff", &[]).exits(1);
        run.aas("publish", &[]).exits(1);
        put(&path, original);
    }
}

#[test]
fn links_are_resolved_where_the_documents_will_stand() {
    let link = "[review](../../../../agentic-systems/reviews/notekeeper.md#scope), [here](./), [web](https://example.org)";
    Kb::new()
        .start()
        .written_with("result", |text| swap(text, "SLOT", link))
        .aas("publish", &[])
        .ok();
}

#[test]
fn every_independent_finding_comes_in_one_call() {
    let run = Kb::new()
        .start()
        .written_with("memory-report result review", |text| swap(text, LINE, "x"));
    put(run.kb.path(REVIEW), "# Mine\n");
    let findings = run.aas("prepare", &["--json"]).exits(1).json()["findings"].clone();
    let codes: Vec<_> = findings
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| finding["code"].as_str().unwrap())
        .collect();
    assert_eq!(
        codes,
        [
            "incumbent-foreign",
            "incumbent-changed",
            "quote-not-found",
            "quote-not-found",
            "quote-not-found"
        ]
    );
}
