//! What each page holds.

use super::support::publish_review;
use super::support::*;
use crate::support::{Kb, LINE, REVIEW, commit, edit, git, put, read, swap};

const FIRST: &str = "results/AAS-2026-03-14-notekeeper-01.html";
const SECOND: &str = "results/AAS-2026-03-14-notekeeper-02.html";

/// Gives the first axis a value, and adds a record.
fn with_storage(text: &str) -> String {
    let mut text = swap(text, "assessment: uninspected", "assessment: known");
    text = swap(&text, "basis: null", "basis: claimed");
    text = swap(&text, "values: []", "values: [sqlite]");
    text = swap(&text, "records: []", "records: [OBJ-1]");
    swap(
        &text,
        "- OBJ-1 — the notes.",
        "- OBJ-1 — the indexed notes.\n- OBJ-2 — an index.",
    )
}

fn replaced() -> Kb {
    let kb = sealing_kb();
    kb.published();
    let run = kb.start().written_with("result", with_storage);
    run.aas("publish", &[]).ok();
    kb
}

#[test]
fn a_review_says_what_changed_since_the_analysis_that_it_replaced() {
    let kb = replaced();
    let site = Site::build(&kb, &[]);

    let review = site.page(REVIEW_PAGE);
    let changes = between(&review, r#"id="Changes""#, "</section>");
    assert!(changes.contains("was <del>uninspected</del>, is <ins>sqlite [claimed]</ins>"));
    assert!(changes.contains("1 record added") && changes.contains("<ins>indexed</ins>"));

    let history = between(&review, r#"id="History""#, "</section>");
    assert_eq!(
        values(history, "href"),
        [format!("../{SECOND}"), format!("../{FIRST}")]
    );

    // The superseded result is marked, and still opens its lines from its own seal.
    assert!(site.page(FIRST).contains("Superseded.") && site.page(FIRST).contains("def step"));
    assert!(!site.page(SECOND).contains("Superseded"));
}

#[test]
fn the_comparison_keeps_what_was_not_assessed_apart() {
    let kb = replaced();
    let site = Site::build(&kb, &[]);
    let page = site.page("compare.html");

    let row = between(&page, r#"<tr data-review="notekeeper">"#, "</tr>");
    assert!(row.contains("reviews/notekeeper.html#Axis-storage_substrate"));
    assert!(row.contains(">sqlite<") && row.contains(">claimed<"));
    assert_eq!(row.matches(">uninspected<").count(), 12);

    let storage = between(&page, r#"id="Axis-storage_substrate""#, "</section>");
    assert_eq!(values(storage, "width")[..2], ["100%", "0%"]);
    assert!(between(&page, r#"id="Axis-lineage""#, "</section>").contains("0 assessed, 1 not"));
    assert!(page.contains("Raw logs alone do not"));

    let csv = kb.aas(&["compare", "--format=csv"]);
    assert_eq!(
        site.page("compare.csv"),
        format!("\u{feff}{}", csv.ok().stdout)
    );
}

#[test]
fn a_record_leads_to_its_declaration_and_a_file_to_what_cites_it() {
    let kb = Kb::new();
    let cites = |text: &str| {
        let text = text.replace("the notes.", "the notes (`src/agent.py:1`).");
        swap(&text, "SLOT", "See `OBJ-1`.")
    };
    kb.start()
        .written_with("result review", cites)
        .aas("publish", &[])
        .ok();
    let site = Site::build(&kb, &[]);

    let link = format!(r#"href="../{FIRST}#OBJ-1" title="the notes (src/agent.py:1).""#);
    assert!(site.page(REVIEW_PAGE).contains(&link));

    let result = site.page(FIRST);
    assert!(result.contains(r##"<a class="record" href="#OBJ-1""##));
    assert!(between(&result, r#"aria-label="Contents""#, "</nav>").contains("#shared-records"));

    let files = text(between(&result, r#"<dl class="files">"#, "</dl>"));
    let words: Vec<&str> = files.split_whitespace().collect();
    assert_eq!(
        words.join(" "),
        "src/agent.py OBJ-1 1 Blockers 2 The review 2"
    );

    let search = site.page("search/AAS-2026-03-14-notekeeper-01.js");
    assert!(search.contains(r#""title":"OBJ-1","text":"OBJ-1 — the notes (src/agent.py:1)."}"#));
}

#[test]
fn a_revision_never_passes_for_a_fresh_analysis() {
    let kb = Kb::new();
    kb.published();
    kb.published();
    assert!(
        !Site::build(&kb, &[])
            .page(REVIEW_PAGE)
            .contains("evision, not")
    );

    let keys =
        "revises: AAS-2026-03-14-notekeeper-01\nrevision-note: Mends a <typo>.\ngenerated-by:";
    edit(kb.path(REVIEW), "generated-by:", keys);
    let site = Site::build(&kb, &[]);

    for page in [REVIEW_PAGE, SECOND] {
        let page = site.page(page);
        let notice = between(&page, "A revision, not a fresh analysis.", "</p>");
        assert!(notice.contains(FIRST) && notice.contains("Mends a &lt;typo&gt;."));
    }
    assert!(site.page("index.html").contains("· revised"));
}

#[test]
fn a_superseded_revision_still_says_so_and_what_it_changed() {
    let kb = Kb::new();
    kb.published();
    let revision = git(&kb.source, &["rev-parse", "HEAD"]);
    let quoted = format!("the notes.\n\n  > {LINE}\n  > --- `src/agent.py` @ `{revision}`");
    let second = kb
        .start()
        .written_with("result", |text| swap(text, "the notes.", &quoted));
    second.aas("publish", &[]).ok();
    edit(
        kb.path(REVIEW),
        "generated-by:",
        "revises: AAS-2026-03-14-notekeeper-01\ngenerated-by:",
    );
    commit(&kb.root);
    kb.published();

    let page = Site::build(&kb, &[]).page(SECOND);
    let notice = between(&page, "A revision, not a fresh analysis.", "</p>");
    assert!(page.contains("Superseded revision") && notice.contains("#Changes"));

    let changes = between(&page, r#"id="Changes""#, "</section>");
    assert!(changes.contains(r#"<ins class="quoted">notes.append(turn.summary)</ins>"#));
    assert!(changes.contains(r#"<ins class="attribution">— src/agent.py"#));
}

#[test]
fn the_front_page_has_the_latest_first_under_the_words_of_the_settings() {
    let kb = Kb::new();
    put(
        kb.path("aas.yaml"),
        "site:\n  title: Our <agents>\n  introduction: |\n    One.\n\n    Two.\n",
    );
    kb.published();
    let later = kb.aas(&[
        "start",
        "Zed",
        "--json",
        "--date=2026-03-15",
        "--git=../source",
    ]);
    kb.run_of(&later).written().aas("publish", &[]).ok();

    let site = Site::build(&kb, &[]);
    let page = site.page("index.html");
    assert_eq!(values(&page, "data-name"), ["Zed", "Notekeeper"]);
    assert_eq!(values(&page, "data-source"), ["not at hand"; 2]);
    assert!(page.contains(r#"<p class="lede">Two.</p>"#) && page.contains("AI agents wrote"));
    assert!(site.page(REVIEW_PAGE).contains("Our &lt;agents&gt;"));

    put(kb.path("aas.yaml"), "site: {titel: Ours}\n");
    kb.aas(&["site"]).says("settings-invalid").says("`title`");
}

#[test]
fn a_withdrawn_publication_is_left_out() {
    let kb = Kb::new();
    kb.published();
    commit(&kb.root);
    let site = Site::build(&kb, &[]);

    kb.aas(&["withdraw", "notekeeper.md", "--reason=Wrong system"])
        .ok();
    Site::build(&kb, &[]);
    assert!(!site.0.join(FIRST).exists() && !site.0.join(REVIEW_PAGE).exists());
    assert!(!site.page("index.html").contains("Notekeeper"));
}

#[test]
fn a_damaged_superseded_result_loses_only_its_own_page() {
    let kb = Kb::new();
    let first = kb.published();
    kb.published();
    put(
        first.retained(),
        read(first.retained()).replacen("---", "", 1),
    );

    kb.aas(&["site"]).ok().says("warning").says(&first.id);
    let site = Site::build(&kb, &[]);
    assert!(!site.0.join(FIRST).exists() && site.0.join(SECOND).exists());
}

#[test]
fn an_analysis_that_was_undone_is_not_what_a_review_has_changed_from() {
    let kb = sealing_kb();
    kb.published();
    let second = kb.published();
    let page = |kb: &Kb| Site::build(kb, &[]).page("reviews/notekeeper.html");
    assert!(page(&kb).contains("What changed"));

    second.aas("restore", &[]).ok();
    assert!(!page(&kb).contains("What changed"));
}

#[test]
fn a_replaced_review_is_found_from_before_the_knowledge_base_moved() {
    let kb = sealing_kb();
    publish_review(&kb, "Earlier");
    commit(&kb.root);
    kb.published();
    commit(&kb.root);

    // Without the runs' own copies, only Git's history has that review.
    let moved = kb.at("base/docs");
    std::fs::remove_dir_all(kb.path("kb/reports/state")).unwrap();
    std::fs::create_dir(&moved.root).unwrap();
    git(&kb.root, &["mv", "kb", "docs"]);
    commit(&kb.root);

    moved.aas(&["site", "--out=../../site"]).ok();
    let review = Site(kb.folder.join("site")).page(REVIEW_PAGE);
    assert!(review.contains("<del>Earlier</del>"));
}
