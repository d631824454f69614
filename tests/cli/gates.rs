//! Previews, and a knowledge base's own gates.

use serde_json::{Value as Json, json};

use crate::execute;
use crate::support::*;
use crate::types::example_files;

fn compare(op: &str, state: &str, literal: Json) -> Json {
    json!({"op": op, "left": {"state": state}, "right": {"literal": literal}})
}

fn all(branches: &[Json]) -> Json {
    json!({"op": "all", "conditions": branches})
}

fn any(branches: &[Json]) -> Json {
    json!({"op": "any", "conditions": branches})
}

fn not(condition: Json) -> Json {
    json!({"op": "not", "condition": condition})
}

fn set_gates(run: &Run, gates: Json) {
    put(run.kb.path("aas.yaml"), json!({"gates": gates}).to_string());
}

/// What `prepare` says with these conditions as the gates.
fn prepare_with(run: &Run, conditions: &[Json]) -> Output {
    let gates = conditions.iter().map(|it| json!({"condition": it}));
    set_gates(run, json!({"conditions": gates.collect::<Json>()}));
    run.aas("prepare", &[])
}

/// What the preview of `publish` says of the gates.
fn preconditions(run: &Run) -> Json {
    run.aas("preview", &["publish"]).json()["chosen_action_preconditions"].take()
}

#[test]
fn a_previews_continuation_performs_exactly_that_step() {
    let kb = Kb::new();
    let run = kb.start_with("Notekeeper", &[]);
    let line = [
        "-C",
        "base",
        "preview",
        &run.id,
        "freeze",
        "--git=../source",
    ];
    let preview = execute(&kb.folder, &line).ok().json();

    // The source moves on, and the continuation still freezes what was previewed.
    commit(&kb.source);
    let words = preview["continuation"]["command"].as_array().unwrap();
    let command: Vec<&str> = words.iter().map(|word| word.as_str().unwrap()).collect();
    execute(&kb.folder, &command[1..]).ok();

    let promised = &preview["public_delta"]["changes"][0]["after"];
    assert_eq!(*promised, digest(run.file("run-state.md")));
    let next = run.aas("preview", &["restore"]).exits(1).json();
    assert_eq!(
        next["participant_observation"],
        preview["public_projection"]
    );
}

#[test]
fn a_preview_that_is_refused_keeps_its_shape() {
    let kb = Kb::new();

    // A preview writes nothing, so it cannot clone.
    let url = format!("--git=file://{}", kb.source.display());
    let unfrozen = kb.start_with("Notekeeper", &[]);
    unfrozen
        .aas("preview", &["freeze", &url])
        .refused("preview-needs-clone");

    let run = kb.start();
    let rejected = run.aas("preview", &["publish", "--candidate=result.md"]);
    let gates = &rejected.exits(1).json()["chosen_action_preconditions"];
    assert_eq!(gates["status"], "not_evaluated");

    let without_reason = run.aas("preview", &["fail"]);
    assert_eq!(without_reason.exits(2).json()["stored"], false);

    put(run.file("run-state.md"), "nonsense");
    let unreadable = run.aas("preview", &["publish"]);
    assert_eq!(unreadable.exits(1).json()["valid"], false);
}

#[test]
fn conditions_use_three_valued_logic() {
    let one_anchor = |text: &str| swap(text, "SLOT", "`src/agent.py:1` and `node:18`");
    let run = Kb::new().start().written_with("result", one_anchor);

    // The preview gives the status, and `prepare` the hint unless the gate is met.
    let is = |status: &str, condition: Json| {
        let gate = json!({"hint": "House rule.", "condition": condition});
        set_gates(&run, json!({"conditions": [gate]}));

        let judged = preconditions(&run);
        assert_eq!(judged["status"], status, "{condition}");
        assert_eq!(judged["condition_findings"][0]["condition"], condition);

        let prepared = run.aas("prepare", &[]);
        if status == "met" {
            assert!(!prepared.ok().text().contains("House rule."));
        } else {
            prepared.exits(1).says("House rule.");
        }
    };
    let met = || compare("eq", "count.anchors", json!(1));
    let unmet = || compare("gte", "count.quotes", json!(2));
    let unknown = || compare("eq", "result.gone", json!(1));
    let lineage = "report.memory-comparison.axes.lineage.values";

    is("met", met());
    is(
        "met",
        compare("gte", "result.analysis-cutoff", json!("2026-01-01")),
    );
    is(
        "met",
        compare("contains", "source.identity", json!("example")),
    );
    is(
        "met",
        json!({"op": "eq", "left": {"action": "expect"}, "right": {"literal": "absent"}}),
    );
    is("unmet", compare("contains", lineage, json!("authored")));
    is("not_evaluated", compare("lte", "result.system", json!("Z")));
    is(
        "not_evaluated",
        compare("eq", "incumbent.exists", json!("false")),
    );

    is("met", any(&[unknown(), met()]));
    is("not_evaluated", any(&[unknown(), unmet()]));
    is("unmet", all(&[unknown(), unmet()]));
    is("not_evaluated", not(unknown()));
    is("met", not(unmet()));
}

#[test]
fn a_date_in_another_form_is_named_as_the_cause() {
    let run = Kb::new().start().written();

    for date in ["14/03/2026", "2026-3-14", "March 14, 2026", "2026-02-30"] {
        let output = prepare_with(&run, &[compare("gte", "result.run-date", json!(date))]);
        output.refused("gate-not-evaluated");
        output.says(&format!("`{date}` is no number, and no date as YYYY-MM-DD"));
        assert!(!output.text().contains("change the analysis"));
    }
}

#[test]
fn a_requirement_shows_what_was_observed() {
    let run = Kb::new().start().written();
    let three = |variable| json!({"variable": variable, "operator": ">=", "required": 3});
    set_gates(
        &run,
        json!({"requirements": [three("count.quotes"), three("result.system")]}),
    );

    let output = run.is_refused("gate-unmet");
    output
        .says("`count.quotes` is `1`")
        .says("[gate-not-evaluated]");

    // Only a number can be measured.
    let measured = &preconditions(&run)["requirements"];
    assert_eq!(measured.as_array().unwrap().len(), 1);
}

#[test]
fn the_languages_bounds_are_exact() {
    let run = Kb::new().start().written();
    let met = compare("eq", "count.quotes", json!(1));

    let many = |count| vec![met.clone(); count];
    let deep = |levels| vec![(1..levels).fold(met.clone(), |inner, _| all(&[inner]))];
    let wide = |nodes: usize| {
        let sixteen = || all(&many(15));
        vec![all(&[
            sixteen(),
            sixteen(),
            sixteen(),
            all(&many(nodes - 50)),
        ])]
    };
    let long = |length| {
        vec![not(compare(
            "eq",
            "result.system",
            json!("x".repeat(length)),
        ))]
    };

    for (within, past) in [
        (many(8), many(9)),
        (deep(8), deep(9)),
        (wide(64), wide(65)),
        (long(256), long(257)),
    ] {
        prepare_with(&run, &within).ok();
        prepare_with(&run, &past).exits(2);
    }
}

#[test]
fn what_lies_outside_the_language_is_refused_at_its_place() {
    let run = Kb::new().start().written();

    for condition in [
        compare("matches", "count.quotes", json!(1)),
        compare("eq", "count.quote", json!(1)),
        compare("eq", "count.quotes", json!(1.5)),
    ] {
        let output = prepare_with(&run, &[condition]);
        output
            .exits(2)
            .says("`gates.conditions[0]`")
            .says("aas.yaml:1");
    }
}

#[test]
fn the_manuals_gates_do_what_it_says() {
    let run = Kb::new().start().written();
    for (path, content) in example_files(include_str!("../../docs/gates.md")) {
        put(run.kb.path(path), content);
    }
    run.aas("prepare", &[]).refused("gate-unmet");

    let judged = preconditions(&run);
    let gates = judged["condition_findings"].as_array().unwrap();
    let statuses: Vec<&Json> = gates.iter().map(|gate| &gate["status"]).collect();
    assert_eq!(statuses, ["met", "met", "unmet", "unmet"]);
}

#[test]
fn a_gate_can_count_the_quotations_that_name_no_source() {
    let run = Kb::new().with_claim("> A remark of nobody's.");

    prepare_with(&run, &[compare("eq", "count.unchecked", json!(1))]).ok();
    prepare_with(&run, &[compare("eq", "count.unchecked", json!(0))]).exits(1);
}
