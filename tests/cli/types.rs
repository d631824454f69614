//! What the built-in types demand, and a knowledge base's own types.

use crate::support::*;

const UNINSPECTED: &str =
    "assessment: uninspected\n      basis: null\n      values: []\n      records: []";

/// The document with one axis set to `assessment` and the other keys in `rest`.
fn axis(text: &str, name: &str, assessment: &str, rest: &str) -> String {
    let (before, after) = text.split_once(&format!("    {name}:\n")).unwrap();
    format!(
        "{before}    {name}:\n{}",
        swap(
            after,
            UNINSPECTED,
            &format!(
                "assessment: {assessment}\n      {}",
                rest.replace("; ", "\n      ")
            )
        )
    )
}

/// Checks the result alone with its text changed.
fn check(run: &Run, change: impl Fn(&str) -> String) -> Output {
    let original = read(run.file("result.md"));
    put(run.file("result.md"), change(&original));
    let output = run.aas("check", &["result"]);
    put(run.file("result.md"), original);
    output
}

#[test]
fn a_result_has_its_keys_sections_and_records() {
    let run = Kb::new().start().written();
    for (old, new, code, words) in [
        (
            "evidence-tier: \"code-grounded\"\n",
            "",
            "schema",
            "the front matter lacks the key `evidence-tier`",
        ),
        (
            "\"code-grounded\"",
            "null",
            "schema",
            "`evidence-tier` is empty",
        ),
        (
            "\"whole-system\"",
            "most",
            "schema",
            "`boundary-kind` is `most`, but must be `whole-system`",
        ),
        (
            "run-date: \"2026-03-14\"",
            "run-date: 2026-02-30",
            "schema",
            "not a date",
        ),
        (
            "description: \"A small agent that keeps notes",
            "description: \"Notes",
            "description-length",
            "46 characters",
        ),
        (
            "## Limitations",
            "```\n## Limitations\n```",
            "section",
            "`## Limitations` is missing",
        ),
        (
            "### Routes",
            "### Claims\n### Routes",
            "section",
            "`### Routes` must come before `### Claims`",
        ),
        (
            "SLOT",
            "## Musings",
            "section",
            "not a section of this type",
        ),
        ("SLOT", "# Again", "section", "not the first heading"),
        ("SLOT", "RTE-9", "record-undeclared", "`RTE-9`"),
        (
            "SLOT",
            "MEM-OBJ-1",
            "record-proposal",
            "outside Reconciliation",
        ),
        (
            "memory-comparison:",
            "comparison:",
            "memory-comparison",
            "lacks `memory-comparison`",
        ),
        (
            "    lineage:",
            "    linage:",
            "memory-comparison",
            "did you mean `lineage`?",
        ),
    ] {
        check(&run, |text| swap(text, old, new))
            .refused(code)
            .says(words)
            .says("result.md:");
    }
    check(&run, |text| {
        swap(
            &swap(text, "run-id:", "tags: [a]\nrun-id:"),
            "SLOT",
            "#### Free\n\n> ## RTE-9 [x](gone.md)",
        )
    })
    .ok();
}

#[test]
fn both_shapes_of_an_axis_are_held_to_their_rules() {
    let run = Kb::new().start().written();
    let with = |name: &str, assessment: &str, rest: &str| {
        check(&run, |text| axis(text, name, assessment, rest))
    };
    let evidence =
        "evidence: {authored: {basis: wired, records: [OBJ-1], note: Seen.}}; records: [OBJ-1]";
    with(
        "lineage",
        "known",
        "basis: wired; values: [authored]; records: [OBJ-1]",
    )
    .ok();
    with(
        "lineage",
        "partial",
        &format!("{evidence}; values: [authored]"),
    )
    .ok();
    for (name, assessment, rest, words) in [
        (
            "lineage",
            "known",
            "basis: wired; values: [papyrus]; records: [OBJ-1]",
            "cannot be `papyrus`",
        ),
        (
            "lineage",
            "known",
            "basis: wired; values: []; records: [OBJ-1]",
            "needs values",
        ),
        (
            "lineage",
            "known",
            "basis: null; values: [authored]; records: [OBJ-1]",
            "the basis of `lineage`",
        ),
        (
            "lineage",
            "known",
            "basis: wired; values: [authored]; records: [OBJ-9]",
            "does not declare",
        ),
        (
            "lineage",
            "uninspected",
            "basis: null; values: [authored]; records: []",
            "can have no values",
        ),
        (
            "lineage",
            "absent",
            "basis: null; values: []; records: [OBJ-1]",
            "needs an ABS record",
        ),
        (
            "lineage",
            "partial",
            "basis: wired; values: [authored]; records: [OBJ-1]",
            "cannot be `partial`",
        ),
        (
            "lineage",
            "known",
            &format!("{evidence}; values: [authored, imported]"),
            "lacks `imported`",
        ),
        (
            "trace_learning",
            "known",
            "basis: wired; values: [no]; records: [OBJ-1]",
            "`trace_source` is `uninspected`",
        ),
        (
            "read_back_direction",
            "known",
            "basis: wired; values: [pull]; records: [OBJ-1]",
            "has no `push`",
        ),
        (
            "faithfulness_tested",
            "known",
            "basis: claimed; values: [yes]; records: [OBJ-1]",
            "cannot be `claimed`",
        ),
    ] {
        with(name, assessment, rest)
            .refused("memory-comparison")
            .says(words);
    }
}

#[test]
fn a_report_and_a_review_have_rules_of_their_own() {
    let run = Kb::new().start();
    let with = |document: &str, old: &str, new: &str| {
        run.clone()
            .written_with(document, |text| swap(text, old, new))
            .aas("prepare", &[])
    };
    with("memory-report", "SLOT", "RTE-9 and MEM-OBJ-1").ok();
    with(
        "memory-report",
        "worker-model:",
        "worker-modle: x\nworker-model:",
    )
    .refused("schema")
    .says("did you mean `worker-model`?");
    with("review", "generated-by:", "status: current\ngenerated-by:")
        .refused("schema")
        .says("`status` is not allowed");
    with("review", "# Notekeeper", &format!("# {}", "x".repeat(101))).refused("name-too-long");
}

/// The files of the worked example in the manual, each under a line that names it.
pub fn example_files(page: &str) -> Vec<(&str, &str)> {
    let named =
        regex::Regex::new(r"(?s)\n`([^`\n]+)`:\n\n(?:````\w+\n(.*?\n)````|```\w+\n(.*?\n)```)\n")
            .unwrap();
    named
        .captures_iter(page)
        .map(|found| {
            (
                found.get(1).unwrap().as_str(),
                found.get(2).or(found.get(3)).unwrap().as_str(),
            )
        })
        .collect()
}

#[test]
fn the_manuals_own_type_drafts_checks_and_publishes() {
    let kb = Kb::new();
    let earlier = kb.start_with("Earlier", &["--git=../source"]).written();
    earlier.aas("publish", &[]).ok();
    example_files(include_str!("../../docs/types.md"))
        .into_iter()
        .for_each(|(path, content)| put(kb.path(path), content));
    let run = kb.start().written();
    run.aas("check", &["result"])
        .refused("schema")
        .says("`risk` is `Nothing more.`, but must be `low`, `medium`, `high` or `null`");
    let run = run.written_with("result", |text| {
        swap(text, "risk: \"Nothing more.\"", "risk: low")
    });
    check(&run, |text| swap(text, "## Verdict", "## Opinion")).refused("section");
    check(&run, |text| swap(text, LINE, "x")).refused("quote-not-found");
    check(&run, |text| {
        swap(text, "system: Notekeeper", "system: Other")
    })
    .refused("identity-mismatch");
    run.aas("publish", &[]).ok();
    let blocked = kb.start_with("Closed", &[]);
    blocked
        .aas(
            "draft",
            &["result", "--disposition=blocked", "--reason=private"],
        )
        .ok();
    blocked.aas("publish", &[]).ok();
    kb.aas(&["verify", "--strict"]).ok();
}

fn with_review_schema(kb: &Kb, schema: &str) {
    put(kb.path("aas.yaml"), "types: {review: kb/types/note.md}");
    put(
        kb.path("kb/types/note.md"),
        "---\nname: note\nschema: note.yaml\n---\n",
    );
    put(kb.path("kb/types/note.yaml"), schema);
}

#[test]
fn a_schema_failure_reads_as_a_sentence_even_behind_a_ref() {
    let run = Kb::new().start().written();
    put(
        run.kb.path("kb/types/shared parts.json"),
        r###"{"$defs": {"verdict": {"contains": {"const": "## Verdict"}, "description": "Say what you think."}}}"###,
    );
    for (schema, words) in [
        (
            "properties: {headings: {$ref: 'shared%20parts.json#/$defs/verdict'}}",
            "the document has no heading `## Verdict`\n",
        ),
        (
            "$id: https://example.org/t/n\nproperties: {headings: {$ref: 'shared%20parts.json#/$defs/verdict'}}",
            "help: Say what you think.",
        ),
        (
            "properties: {links: {items: {pattern: ^https}}}",
            "this link does not match `^https`",
        ),
        (
            "properties: {body: {maxLength: 5}}",
            "but may have at most 5",
        ),
        (
            "properties: {frontmatter: {properties: {type: {type: [array, 'null']}}}}",
            "but must be a list or null",
        ),
    ] {
        with_review_schema(&run.kb, schema);
        run.aas("check", &[])
            .refused("schema")
            .says(words)
            .says("review-candidate.md:");
    }
}

#[test]
fn broken_settings_stop_the_command_and_name_their_place() {
    let run = Kb::new().start().written();
    for schema in [
        "type: 7",
        "$ref: missing.yaml",
        "$ref: https://example.invalid/x",
        "{{{",
    ] {
        with_review_schema(&run.kb, schema);
        run.aas("prepare", &[])
            .exits(2)
            .says("[settings-invalid]")
            .says("note.yaml:1");
    }
    for (settings, words) in [
        ("gaets: {}", "did you mean `gates`?"),
        ("types: {reslut: x}", "did you mean `result`?"),
        ("types: {result: gone.md}", "no type file"),
        ("- a", "not a mapping"),
    ] {
        put(run.kb.path("aas.yaml"), settings);
        run.aas("prepare", &[])
            .exits(2)
            .says("aas.yaml:1")
            .says(words);
    }
    run.aas("fail", &["--reason=settings do not stand in the way"])
        .ok();
}
