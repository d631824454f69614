//! A knowledge base's own questions are axes like any other.

use crate::support::*;

const QUESTIONS: &str = "questions:\n  sandboxing:\n    question: Where do tools run?\n    values: {none: In its own process., container: In a container.}\n";

/// Answers the form that the draft has.
fn answered(text: &str, value: &str) -> String {
    let (before, form) = text.split_once("\n  sandboxing:").unwrap();
    let form = swap(form, "assessment: uninspected", "assessment: known").replacen(
        "basis: null",
        "basis: wired",
        1,
    );
    let form = swap(&form, "values: []", &format!("values: [{value}]")).replacen(
        "records: []",
        "records: [OBJ-1]",
        1,
    );
    format!("{before}\n  sandboxing:{form}")
}

#[test]
fn an_answer_is_required_and_follows_the_rules_of_an_axis() {
    let kb = Kb::new();
    let early = kb.start().written();
    put(kb.path("aas.yaml"), QUESTIONS);
    early.is_refused("memory-comparison").says("sandboxing");
    early.aas("check", &["result"]).refused("memory-comparison");

    let run = kb
        .start()
        .written_with("result", |text| answered(text, "nnoe"));
    run.is_refused("memory-comparison")
        .says("did you mean `none`");
    kb.aas(&["explain", "sandboxing"])
        .ok()
        .says("In a container.");
}

#[test]
fn an_answer_counts_everywhere_and_outlives_its_question() {
    let kb = Kb::new();
    kb.start_with("Earlier", &["--git=../source"])
        .written()
        .aas("publish", &[])
        .ok();
    kb.published();
    commit(&kb.root);
    put(kb.path("aas.yaml"), QUESTIONS);

    let run = kb.run_of(&kb.aas(&["revise", "notekeeper", "--json"]));
    put(
        run.file("result.md"),
        filled(&answered(&read(run.file("result.md")), "container")),
    );
    put(
        run.file("review-candidate.md"),
        filled(&read(run.file("review-candidate.md"))),
    );
    run.aas("pin", &["review"]).ok();
    run.aas("evidence", &["--document=result"])
        .ok()
        .says("sandboxing: container");
    run.aas("publish", &[]).ok();

    let listed = kb
        .aas(&["list", "--where=sandboxing=unstated", "--json"])
        .ok()
        .json();
    assert_eq!(listed["reviews"].as_array().unwrap().len(), 1);
    assert_eq!(listed["reviews"][0]["system"], "Earlier");
    kb.aas(&["compare", "--axis=sandboxing", "--format=csv"])
        .ok()
        .says("Earlier,,unstated,")
        .says("Notekeeper,container,known,wired");
    let stats = kb.aas(&["compare", "--stats", "--json"]).ok().json();
    assert_eq!(stats["stats"]["sandboxing"]["values"]["container"], 1);
    kb.aas(&["changes", "--since=HEAD"])
        .ok()
        .says("container [wired]");

    kb.aas(&["site", "--out=../site"]).ok();
    assert!(read(kb.folder.join("site/compare.html")).contains("Where do tools run?"));
    assert!(read(kb.folder.join("site/reviews/notekeeper.html")).contains("Axis-sandboxing"));

    put(kb.path("aas.yaml"), QUESTIONS.replace("container", "vm"));
    let earlier_value = kb.aas(&["list", "--where=sandboxing=container"]);
    earlier_value.ok().says("Notekeeper");

    for settings in [QUESTIONS.replace("container", "vm"), String::new()] {
        put(kb.path("aas.yaml"), settings);
        kb.aas(&["verify", "--strict"]).ok();
        kb.aas(&["site"]).ok();
    }
}

#[test]
fn a_question_that_could_be_taken_for_something_else_is_a_settings_error() {
    let kb = Kb::new();
    for (old, new) in [
        ("sandboxing", "lineage"),
        ("sandboxing", "a=b"),
        ("sandboxing", "lineage_basis"),
        ("sandboxing", "evidence-tier"),
        ("sandboxing", "secret"),
        ("none", "absent"),
        ("question: ", "prompt: "),
    ] {
        put(kb.path("aas.yaml"), swap(QUESTIONS, old, new));
        kb.aas(&["compare"]).exits(2).says("settings-invalid");
    }
}
