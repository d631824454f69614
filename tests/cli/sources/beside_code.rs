//! A paper that is analysed beside its code, in a knowledge base that seals Git sources only.

use super::pdf_file::{column, pdf};
use super::steps::*;
use crate::support::{IDENTITY, Kb, Run, put, read, swap};

/// A written run whose result quotes the further source `paper`.
fn with_paper() -> Run {
    let kb = Kb::with_seal("git");
    let run = kb.start();
    add_paper(&run, "paper", &saved(&kb, "paper.txt", "We set tau.\n")).ok();

    let quote = run.aas("source quote", &["paper:1"]).ok().stdout.clone();
    run.written_with("result", |text| swap(text, "SLOT", &quote))
}

#[test]
fn a_finding_about_the_paper_marks_the_paper() {
    let kb = with_paper().published_and_cloned().kb;

    let unsealed = kb.aas(&["seal"]);
    let skipped = kb.aas(&["verify", "--require-sources"]);
    for output in [unsealed.ok(), skipped.refused("source-skipped")] {
        output.says(&format!("identity: {PAPER}"));
        assert!(!output.text().contains(IDENTITY));
    }
}

#[test]
fn whoever_publishes_is_told_that_the_paper_is_not_sealed() {
    let run = with_paper();
    run.aas("publish", &[])
        .ok()
        .says("note[capture-not-sealed]: the capture `paper` is not sealed")
        .says("aas seal --captures notekeeper.md");
    run.kb.aas(&["site"]).ok().says("aas seal --captures");

    // The advice works.
    run.kb.aas(&["seal", "--captures", "notekeeper.md"]).ok();
    assert_eq!(run.kb.committed_clone().quote_counts(&[]), [3, 0]);
}

#[test]
fn a_paper_that_is_sealed_gets_no_note() {
    let run = with_paper();
    put(run.kb.path("aas.yaml"), "seal: all\n");
    assert!(codes(run.aas("publish", &["--json"]).ok()).is_empty());
}

#[test]
fn verify_names_the_source_that_it_lacks() {
    let kb = with_paper().published_and_cloned().kb;
    kb.aas(&["verify"])
        .ok()
        .says(&format!("Not at hand: `{PAPER}`.\n"));

    let given = format!("--source={PAPER}=../paper.txt");
    assert!(
        !kb.aas(&["verify", &given])
            .ok()
            .text()
            .contains("Not at hand")
    );
}

#[test]
fn the_operator_is_told_what_to_commit_and_what_the_seal_lacks() {
    let run = with_paper();
    let seal = format!(
        "kb/reports/retained/agentic-system-analysis/{}/seal/",
        run.id
    );
    run.aas("publish", &[]).ok().says(&format!("Sealed {seal}"));

    run.aas("handoff", &[])
        .ok()
        .says(&format!("**Seal:** `{seal}`"))
        .says("**Not sealed:** `paper`")
        .says("the retained result and the seal together")
        .says("4 quotes (1 in the memory report");
    assert_eq!(run.kb.quote_counts(&[]), [3, 0]);

    run.kb.aas(&["seal", "--captures"]).ok();
    assert!(!run.aas("handoff", &[]).ok().text().contains("Not sealed"));
}

#[test]
fn a_source_that_is_given_in_vain_gets_a_note() {
    let kb = with_paper().published_and_cloned().kb;

    // By its name, to each command that takes sources.
    for command in [
        "verify --strict",
        "seal",
        "site",
        "attest notekeeper.md",
        "evidence notekeeper",
    ] {
        let mut arguments: Vec<&str> = command.split(' ').collect();
        arguments.push("--source=paper=../paper.txt");
        kb.aas(&arguments)
            .ok()
            .says("note[source-unused]")
            .says(&format!("--source {PAPER}=PATH"));
    }

    // Misspelt, and rightly.
    kb.aas(&["verify", &format!("--source={PAPER}s=../paper.txt")])
        .ok()
        .says(&format!("did you mean `{PAPER}`?"));
    let right = format!("--source={PAPER}=../paper.txt");
    assert!(codes(kb.aas(&["verify", "--json", &right]).ok()).is_empty());

    // A long list does not flood the log.
    let others: Vec<String> = (0..9).map(|n| format!("--source={n}=..")).collect();
    let mut arguments = vec!["verify", "--json"];
    arguments.extend(others.iter().map(String::as_str));
    assert_eq!(
        codes(kb.aas(&arguments).ok().says("6 further")),
        ["source-unused"; 4]
    );
}

#[test]
fn the_review_names_the_paper_in_its_evidence_basis() {
    let review = read(with_paper().file("review-candidate.md"));
    let basis = review
        .lines()
        .find(|line| line.starts_with("Evidence basis"))
        .unwrap();

    assert!(basis.contains(IDENTITY));
    assert!(basis.contains(&format!("`, and `{PAPER}` at `v1`, cited as `paper`. ")));
}

#[test]
fn a_search_gives_the_page_of_each_hit_in_a_pdf() {
    let kb = Kb::new();
    let run = kb.start();
    let pages = [
        "The first page has notes on it.",
        "Nothing is said here at all.",
        "These notes open the third page.",
    ];
    let file = pdf(&pages.map(|text| column(72, 700, &[text])));
    add_paper(&run, "paper", &saved(&kb, "paper.pdf", file)).ok();

    // Other files keep the shape that ripgrep gives them.
    let hits = run.aas("source grep", &["notes"]);
    hits.ok()
        .says("paper:1:[page 1] The first")
        .says(":[page 3] These notes")
        .says("src/agent.py:2:    notes.append");

    let json = run.aas("source grep", &["notes", "--json"]).json();
    let lines = json["lines"].as_array().unwrap().iter();
    let pages: Vec<_> = lines.filter_map(|line| line.get("page")).collect();
    assert_eq!(pages, [1, 3]);
}

#[test]
fn the_identity_of_a_missing_source_stays_text() {
    let run = with_paper().published_and_cloned();
    run.forge_result(
        &format!("identity: {PAPER}"),
        "identity: \"a`<b>##[error]\"",
    );

    let summary = run.kb.aas(&["verify", "--format=markdown"]);
    summary.says("Not at hand: ``a`<b>##\\[error]``.");
}
