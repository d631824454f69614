//! The words of the comparison and the records, as an analyst meets them.

use std::fs;

use crate::reading::{known, with_axis};
use crate::support::{Kb, REVIEW, append, commit, edit, read, swap};

#[test]
fn an_axis_is_explained_and_no_list_of_values_is_published() {
    let kb = Kb::new();
    kb.aas(&["explain", "trace_learning"])
        .ok()
        .says("summaries");
    kb.aas(&["explain", "axes"]).ok().says("prompt-registry");
    kb.aas(&["explain", "linage"]).exits(2).says("`lineage`");
    kb.aas(&["explain", "dedup"])
        .exits(2)
        .says("curation_operations");

    // The report's draft defines the words, and the result's only says where to find them.
    let run = kb.start().written();
    fs::remove_file(run.file("result.md")).unwrap();
    run.aas("draft", &["result"]).ok();

    let result = read(run.file("result.md"));
    assert!(read(run.file("memory-report.md")).contains("prompt-registry"));
    assert!(!result.contains("prompt-registry") && result.contains("aas explain <axis>"));
}

#[test]
fn a_result_that_cites_a_proposal_is_told_to_rename_it() {
    let proposed = known("files").replace("OBJ-1", "MEM-OBJ-1");
    let run = Kb::new().start().written_with("result", |text| {
        with_axis(text, "storage_substrate", &proposed)
    });

    let refusal = run.is_refused("memory-comparison");
    assert!(!refusal.says("rename it").text().contains("declare it"));
}

#[test]
fn a_review_names_only_records_that_its_result_declares() {
    let kb = Kb::new();
    let naming = |prose: &'static str| move |text: &str| swap(text, "SLOT", prose);

    let run = kb.start().written_with("review", naming("See RTE-9."));
    run.is_refused("record-undeclared").says("RTE-9");
    run.aas("check", &["review"]).refused("record-undeclared");

    let run = run.written_with("review", naming("See OBJ-1 and SRC-1."));
    run.aas("publish", &[]).ok();

    // A published review cannot be mended, and this is a flaw of its form.
    append(kb.path(REVIEW), "\nSee RTE-9.\n");
    commit(&kb.root);
    kb.aas(&["verify", "--published"])
        .ok()
        .says("warning[record-undeclared]");
}

#[test]
fn check_notes_where_the_two_comparisons_differ() {
    let run = Kb::new().start().written();
    assert!(
        !run.aas("check", &[])
            .ok()
            .text()
            .contains("comparison-differs")
    );

    let run = run.written_with("result", |text| {
        with_axis(text, "lineage", &known("authored"))
    });
    let check = run.aas("check", &[]);
    check.ok().says("note[comparison-differs]");
    check.says("`lineage` is `authored [wired]` here, but `uninspected` in the memory report");
}

#[test]
fn pin_shows_what_changed_where_it_can() {
    let run = Kb::new().start().written();
    let report = run.file("memory-report.md");
    run.aas("pin", &["result"]).ok().says("has not changed");

    // Each pin starts from the one before.
    edit(&report, "SLOT", "First.");
    run.aas("pin", &["result"]).ok().says("\n-SLOT\n+First.\n");
    edit(&report, "First.", "Second.");
    run.aas("pin", &["result"])
        .ok()
        .says("\n-First.\n+Second.\n");
    let review = run.aas("pin", &["review"]);
    review.ok().says("+**Memory analysis report SHA-256:**");

    // What the eye would miss is named.
    fs::write(&report, read(&report).replace('\n', "\r\n")).unwrap();
    run.aas("pin", &["result"])
        .ok()
        .says("only its line endings");

    // A copy that is not what was pinned is never shown.
    append(run.file(".pinned-memory-report.md"), "Tampered.\n");
    edit(&report, "Second.", "Third.");
    run.aas("pin", &["result"]).ok().says("not at hand");
}

#[test]
fn the_shape_of_a_partial_axis_is_shown_before_it_is_needed() {
    let run = Kb::new().start().written();
    let explained = run.kb.aas(&["explain", "axes"]).ok().text();

    for text in [read(run.file("memory-report.md")), explained] {
        let words: Vec<&str> = text.split_whitespace().collect();
        let shape = "evidence: {knowledge: {basis: wired, records: [RTE-2], note:";
        assert!(words.join(" ").contains(shape));
    }
}

#[test]
fn the_cases_between_two_words_are_settled() {
    let run = Kb::new().start().written();
    let report = read(run.file("memory-report.md"));
    assert!(report.contains("own list is coarse") && report.contains("An ablation"));

    fs::remove_file(run.file("result.md")).unwrap();
    run.aas("draft", &["result"]).ok();
    assert!(read(run.file("result.md")).contains("with or without documents"));
}
