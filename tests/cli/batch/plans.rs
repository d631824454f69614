//! The plan that a batch is made from.

use super::steps::*;
use crate::support::*;

#[test]
fn a_bad_plan_names_its_unit_and_key_and_creates_nothing() {
    let kb = Kb::new();
    let before = tree(&kb.root);

    for (keys, words) in [
        (
            "id: a, system: B",
            "the unit `a` has the `id` of an earlier unit",
        ),
        ("id: ../b, system: B", "`id` of the unit `../b`"),
        ("id: b, sytem: B", "the unit `b` has an unknown key `sytem`"),
        ("system: B", "unit 2 lacks `id`"),
        (
            "id: b, system: B, capture: x, label: v1",
            "`capture` of the unit `b` needs `identity`",
        ),
        (
            "id: b, system: B, review: x.txt",
            "`review` of the unit `b`",
        ),
        (
            "id: b, system: B, git: x, text: true",
            "`text` of the unit `b` needs `capture`",
        ),
        (
            "id: b, system: B, capture: x, text: maybe",
            "cannot be `maybe`",
        ),
        (
            "id: b, system: B, moved-from: x",
            "`moved-from` of the unit `b` needs `git`",
        ),
        (
            "id: b, system: B, git: 'https://example.org/b?x=1'",
            "holds credentials",
        ),
        (
            "id: b, system: B, git: 'https://me:hunter2@example.org/b'",
            "holds credentials",
        ),
        (
            "id: b, system: B, git: x, moved-from: 'https://me:hunter2@example.org/b'",
            "holds credentials",
        ),
    ] {
        let created = create_from(&kb, ["{id: a, system: A}", &format!("{{{keys}}}")]);
        created
            .refused("plan-invalid")
            .says(words)
            .says("plan.yaml:3");
        assert!(!created.text().contains("hunter2"));
    }
    assert_eq!(tree(&kb.root), before);
}

#[test]
fn a_unit_freezes_the_text_of_a_page() {
    let kb = Kb::new();
    put(
        kb.folder.join("page.html"),
        "<script>hidden()</script><p>It keeps <b>notes</b>.</p>",
    );
    create_from(
        &kb,
        ["{id: a, system: A, capture: ../page.html, label: v1, identity: page, text: true}"],
    )
    .ok();

    let shown = claim(&kb).aas("source show", &["page.html"]);
    assert!(!shown.ok().says("It keeps notes.").text().contains("hidden"));
}

#[test]
fn a_unit_replaces_the_review_of_a_repository_that_moved() {
    let kb = Kb::new();
    kb.published();
    commit(&kb.root);

    let moved =
        "system: Notekeeper, git: ../source, identity: 'https://github.com/other/notekeeper'";
    create_from(
        &kb,
        [
            format!("{{id: a, {moved}}}"),
            format!("{{id: b, {moved}, moved-from: '{IDENTITY}'}}"),
        ],
    )
    .ok();

    // Without the key, the review there is taken for another source's.
    claim_and_publish(&kb);
    assert_eq!(synced(&kb), ["blocked", "passed"]);
}

#[test]
fn outdated_plans_the_next_batch() {
    let kb = Kb::new();
    let run = kb.start_with("no: 1", &["--git=../source", "--review=My Notes.md"]);
    run.written().aas("publish", &[]).ok();
    let head = commit(&kb.source);

    put(
        kb.path("plan.yaml"),
        &kb.aas(&["outdated", "--plan"]).ok().stdout,
    );
    batch(&kb, "create", &["--plan=plan.yaml"]).ok();
    batch(&kb, "create", &["--plan=plan.yaml"]).refused("already-exists");

    // The plan's own file is no part of the method.
    std::fs::remove_file(kb.path("plan.yaml")).unwrap();
    try_claim(&kb).ok().says(&head).says("My Notes.md");
}
