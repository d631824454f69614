//! What the built-in types demand, and a knowledge base's own types.

use regex::Regex;

use crate::support::*;

const UNINSPECTED: &str =
    "assessment: uninspected\n      basis: null\n      values: []\n      records: []";

/// Checks the result alone with its text changed.
fn check(run: &Run, change: impl Fn(&str) -> String) -> Output {
    let original = read(run.file("result.md"));
    put(run.file("result.md"), change(&original));

    let output = run.aas("check", &["result"]);
    put(run.file("result.md"), original);
    output
}

/// Checks the result with `old` replaced by `new`.
fn check_edit(run: &Run, old: &str, new: &str) -> Output {
    check(run, |text| swap(text, old, new))
}

/// Checks the result with one axis assessed. `rest` holds its other keys, with `; ` between them.
fn check_axis(run: &Run, name: &str, assessment: &str, rest: &str) -> Output {
    let heading = format!("    {name}:\n");
    let assessed = format!("assessment: {assessment}; {rest}").replace("; ", "\n      ");

    check(run, |text| {
        let text = text.replace(ASSESSED, "assessment: uninspected");
        let (before, after) = text.split_once(&heading).unwrap();
        format!("{before}{heading}{}", swap(after, UNINSPECTED, &assessed))
    })
}

#[track_caller]
fn assert_result_refused(output: Output, code: &str, words: &str) {
    output.refused(code).says(words).says("result.md:");
}

#[test]
fn a_result_has_its_keys() {
    let run = Kb::new().start().written();
    let refuses =
        |old, new, code, words| assert_result_refused(check_edit(&run, old, new), code, words);

    let tier = "evidence-tier: \"code-grounded\"\n";
    refuses(tier, "", "schema", "lacks the key `evidence-tier`");
    refuses(
        tier,
        "evidence-tier:\n",
        "schema",
        "`evidence-tier` is empty",
    );

    let unknown_value = "`boundary-kind` is `most`, but must be `whole-system`";
    refuses("\"whole-system\"", "most", "schema", unknown_value);

    let date = "run-date: \"2026-03-14\"";
    refuses(date, "run-date: 2026-02-30", "schema", "not a date");

    let opening = "A small agent that keeps notes";
    refuses(opening, "Notes", "description-length", "46 characters");

    let axes = "memory-comparison";
    refuses(
        "memory-comparison:",
        "a:",
        axes,
        "lacks `memory-comparison`",
    );
    refuses("  lineage:", "  linage:", axes, "did you mean `lineage`?");

    check_edit(&run, "run-id:", "tags: [a]\nrun-id:").ok();
}

#[test]
fn a_result_has_its_sections_and_records() {
    let run = Kb::new().start().written();
    let refuses =
        |old, new, code, words| assert_result_refused(check_edit(&run, old, new), code, words);

    let in_code = "```\n## Limitations\n```";
    refuses(
        "## Limitations",
        in_code,
        "section",
        "Limitations` is missing",
    );

    let out_of_order = "`### Routes` must come before `### Claims`";
    refuses(
        "### Routes",
        "### Claims\n### Routes",
        "section",
        out_of_order,
    );

    refuses(
        "SLOT",
        "## Musings",
        "section",
        "not a section of this type",
    );
    refuses("SLOT", "# Again", "section", "not the first heading");
    refuses("SLOT", "RTE-9", "record-undeclared", "`RTE-9`");
    refuses(
        "SLOT",
        "MEM-OBJ-1",
        "record-proposal",
        "outside Reconciliation",
    );

    // Lower headings are free, and what a quotation holds is not the result's own.
    check_edit(&run, "SLOT", "#### Free\n\n> ## RTE-9 [x](gone.md)").ok();
}

#[test]
fn an_axis_with_one_basis_is_held_to_its_rules() {
    let run = Kb::new().start().written();
    let lineage = |assessment, basis, values, records| {
        let rest = format!("basis: {basis}; values: [{values}]; records: [{records}]");
        check_axis(&run, "lineage", assessment, &rest)
    };
    let refuses = |output, words| assert_result_refused(output, "memory-comparison", words);

    lineage("known", "wired", "authored", "OBJ-1").ok();

    refuses(lineage("known", "wired", "ink", "OBJ-1"), "cannot be `ink`");
    refuses(lineage("known", "wired", "", "OBJ-1"), "needs values");
    refuses(
        lineage("known", "null", "authored", "OBJ-1"),
        "the basis of",
    );
    refuses(
        lineage("known", "wired", "authored", "OBJ-9"),
        "not declare",
    );
    refuses(lineage("uninspected", "null", "authored", ""), "no values");
    refuses(
        lineage("absent", "null", "", "OBJ-1"),
        "needs an ABS record",
    );
    refuses(
        lineage("partial", "wired", "authored", "OBJ-1"),
        "replace `basis` with `evidence: {authored: {basis: wired, records: [RTE-2], note:",
    );
}

#[test]
fn an_axis_with_evidence_for_each_value_may_be_partial() {
    let run = Kb::new().start().written();
    let evidence = "evidence: {authored: {basis: wired, records: [OBJ-1], note: Seen.}}";
    let lineage = |assessment, values| {
        let rest = format!("{evidence}; records: [OBJ-1]; values: [{values}]");
        check_axis(&run, "lineage", assessment, &rest)
    };

    lineage("partial", "authored").ok();

    let without_evidence = lineage("known", "authored, imported");
    assert_result_refused(without_evidence, "memory-comparison", "lacks `imported`");

    // Each short cut gets one finding, at its own level, which shows the whole shape.
    for (short_cut, words) in [
        (
            "wired",
            "the evidence of `lineage` needs an entry for each value",
        ),
        (
            "{authored: wired}",
            "the evidence for `authored` in `lineage` needs a `basis`",
        ),
    ] {
        let rest = format!("evidence: {short_cut}; records: [OBJ-1]; values: [authored]");
        let output = check_axis(&run, "lineage", "partial", &rest);
        output.says("write `evidence: {authored: {basis: wired");
        assert_eq!(output.text().matches("[memory-comparison]").count(), 1);
        assert_result_refused(output, "memory-comparison", words);
    }
}

#[test]
fn some_axes_constrain_others() {
    let run = Kb::new().start().written();
    let refuses = |name, basis, value, words| {
        let rest = format!("basis: {basis}; values: [{value}]; records: [OBJ-1]");
        assert_result_refused(
            check_axis(&run, name, "known", &rest),
            "memory-comparison",
            words,
        );
    };

    refuses(
        "trace_learning",
        "wired",
        "no",
        "`trace_source` is `uninspected`",
    );
    refuses("read_back_direction", "wired", "pull", "has no `push`");
    refuses(
        "faithfulness_tested",
        "claimed",
        "yes",
        "cannot be `claimed`",
    );
}

#[test]
fn a_report_and_a_review_have_rules_of_their_own() {
    let run = Kb::new().start();
    let with = |document: &str, old: &str, new: &str| {
        let run = run
            .clone()
            .written_with(document, |text| swap(text, old, new));
        run.aas("prepare", &[])
    };

    with("memory-report", "SLOT", "RTE-9 and MEM-OBJ-1").ok();

    let misspelt = with("memory-report", "worker-", "worker-modle: x\nworker-");
    misspelt
        .refused("schema")
        .says("did you mean `worker-model`?");

    let extra_key = with("review", "generated-by:", "status: current\ngenerated-by:");
    extra_key.refused("schema").says("`status` is not allowed");

    let long_title = format!("# {}", "x".repeat(101));
    with("review", "# Notekeeper", &long_title).refused("name-too-long");
}

/// The files of a page's worked example, each of which stands under a line that names it.
pub fn example_files(page: &str) -> Vec<(&str, &str)> {
    let named_block = r"(?s)\n`([^`\n]+)`:\n\n(?:````\w+\n(.*?\n)````|```\w+\n(.*?\n)```)\n";

    let mut files = Vec::new();
    for found in Regex::new(named_block).unwrap().captures_iter(page) {
        let (_, [path, content]) = found.extract();
        files.push((path, content));
    }
    files
}

#[test]
fn the_manuals_own_type_drafts_checks_and_publishes() {
    // One review is published under the built-in type, before the type changes.
    let kb = Kb::new();
    let earlier = kb.start_with("Earlier", &["--git=../source"]).written();
    earlier.aas("publish", &[]).ok();
    for (path, content) in example_files(include_str!("../../docs/types.md")) {
        put(kb.path(path), content);
    }

    // The type's own key and sections are checked, and so are the evidence and the ties.
    let run = kb.start().written();
    let unknown_risk = "`risk` is `Nothing more.`, but must be `low`, `medium`, `high` or `null`";
    run.aas("check", &["result"])
        .refused("schema")
        .says(unknown_risk);

    let rated = |text: &str| swap(text, "risk: \"Nothing more.\"", "risk: low");
    let run = run.written_with("result", rated);
    check_edit(&run, "## Verdict", "## Opinion").refused("section");
    check_edit(&run, LINE, "x").refused("quote-not-found");
    check_edit(&run, "system: Notekeeper", "system: Other").refused("identity-mismatch");
    run.aas("publish", &[]).ok();

    // It has a blocked result too.
    let blocked = kb.start_with("Closed", &[]);
    let draft = ["result", "--disposition=blocked", "--reason=private"];
    blocked.aas("draft", &draft).ok();
    blocked.aas("publish", &[]).ok();

    kb.aas(&["verify", "--strict"]).ok();
}

/// Checks the run's review against a type of the knowledge base's own, which has this schema.
fn check_with_schema(run: &Run, schema: &str) -> Output {
    let kb = &run.kb;
    put(kb.path("aas.yaml"), "types: {review: kb/types/note.md}");
    put(
        kb.path("kb/types/note.md"),
        "---\nname: note\nschema: note.yaml\n---\n",
    );
    put(kb.path("kb/types/note.yaml"), schema);

    run.aas("check", &["review"])
}

#[test]
fn a_schema_failure_reads_as_a_sentence_even_behind_a_ref() {
    let run = Kb::new().start().written();
    let refuses = |schema: &str, words: &str| {
        let output = check_with_schema(&run, schema);
        output
            .refused("schema")
            .says(words)
            .says("review-candidate.md:");
    };

    let shared = "$defs: {verdict: {contains: {const: '## Verdict'}, description: Be frank.}}";
    put(run.kb.path("kb/types/shared parts.yaml"), shared);
    let referring = "properties: {headings: {$ref: 'shared%20parts.yaml#/$defs/verdict'}}";
    refuses(referring, "the document has no heading `## Verdict`\n");

    // A schema with an `$id` still finds its neighbours on disk.
    let with_id = format!("$id: https://example.org/t/n\n{referring}");
    refuses(&with_id, "help: Be frank.");

    let secure_links = "properties: {links: {items: {pattern: ^https}}}";
    refuses(secure_links, "this link does not match `^https`");
    refuses("properties: {body: {maxLength: 5}}", "may have at most 5");

    let listed = "properties: {frontmatter: {properties: {type: {type: [array, 'null']}}}}";
    refuses(listed, "but must be a list or null");
}

/// A schema of `levels` definitions, each of which refers to the next `times` over.
fn multiplying_schema(levels: usize, times: usize) -> String {
    let mut schema = "$ref: '#/$defs/d0'\n$defs:\n".to_owned();
    for level in 0..levels {
        let references = format!("{{$ref: '#/$defs/d{}'}}, ", level + 1).repeat(times);
        schema += &format!("  d{level}: {{allOf: [{references}]}}\n");
    }
    schema + &format!("  d{levels}: {{type: object}}\n")
}

#[test]
fn a_schema_that_multiplies_its_references_is_past_a_limit() {
    let run = Kb::new().start().written();
    let refuses = |schema: &str| {
        let output = check_with_schema(&run, schema);
        output
            .exits(2)
            .says("limit of 50000 subschemas")
            .says("note.yaml");
    };

    refuses(&multiplying_schema(30, 2));
    refuses(&multiplying_schema(2000, 1));

    put(
        run.kb.path("kb/types/other.yaml"),
        multiplying_schema(30, 2),
    );
    refuses("$ref: other.yaml");

    // Some sharing is ordinary, and so is a schema that refers to itself.
    check_with_schema(&run, &multiplying_schema(8, 2)).ok();
    check_with_schema(&run, "additionalProperties: {$ref: '#'}").ok();
}

#[test]
fn a_pattern_that_backtracks_is_stopped_on_its_first_value() {
    let headings = format!("## {}!\n", "a".repeat(60)).repeat(50);
    let run = Kb::new().start();
    let run = run.written_with("review", |text| swap(text, "SLOT", &headings));

    let backtracking = r"properties: {headings: {items: {pattern: '^(?:[^a]|(a|a)*(?!x))*[^!]$'}}}";
    let output = check_with_schema(&run, backtracking);
    output.refused("schema").says("limit of steps");
    assert_eq!(output.stderr.matches("[schema]").count(), 1);
}

#[test]
fn a_look_around_may_take_a_step_for_each_byte_of_a_large_body() {
    let large = "Some words.\n\n".repeat(200_000) + "End!";
    let run = Kb::new().start();
    let run = run.written_with("review", |text| swap(text, "SLOT", &large));

    check_with_schema(&run, "properties: {body: {pattern: '(?<=d)!'}}").ok();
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
        let output = check_with_schema(&run, schema);
        output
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

    // They do not stand in the way of giving up.
    run.aas("fail", &["--reason=broken settings"]).ok();
}
