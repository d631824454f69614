//! Previews, and a knowledge base's own gates.

use serde_json::{Value as Json, json};

use crate::execute;
use crate::support::*;

#[test]
fn a_previews_continuation_performs_exactly_that_step() {
    let kb = Kb::new();
    let run = kb.start_with("Notekeeper", &[]);
    run.aas(
        "preview",
        &[
            "freeze",
            "--git",
            &format!("file://{}", kb.source.display()),
        ],
    )
    .refused("preview-needs-clone");
    let preview = execute(
        &kb.folder,
        &[
            "-C",
            "base",
            "preview",
            &run.id,
            "freeze",
            "--git=../source",
        ],
    )
    .ok()
    .json();
    commit(&kb.source);
    let command: Vec<&str> = preview["continuation"]["command"]
        .as_array()
        .unwrap()
        .iter()
        .map(|word| word.as_str().unwrap())
        .collect();
    execute(&kb.folder, &command[1..]).ok();
    assert_eq!(
        preview["public_delta"]["changes"][0]["after"],
        digest(run.file("run-state.md"))
    );
    assert_eq!(
        run.aas("preview", &["restore"]).exits(1).json()["participant_observation"],
        preview["public_projection"]
    );
    let rejected = run
        .aas("preview", &["publish", "--candidate=result.md"])
        .exits(1)
        .json();
    assert_eq!(
        rejected["chosen_action_preconditions"]["status"],
        "not_evaluated"
    );
    assert_eq!(
        run.aas("preview", &["fail"]).exits(2).json()["stored"],
        false
    );
    put(run.file("run-state.md"), "nonsense");
    assert_eq!(
        run.aas("preview", &["publish"]).exits(1).json()["valid"],
        false
    );
}

fn compare(op: &str, state: &str, literal: Json) -> Json {
    json!({"op": op, "left": {"state": state}, "right": {"literal": literal}})
}

fn gated(run: &Run, gates: Json) {
    put(run.kb.path("aas.yaml"), json!({"gates": gates}).to_string());
}

#[test]
fn conditions_use_three_valued_logic() {
    let run = Kb::new().start().written_with("result", |text| {
        swap(text, "SLOT", "`src/agent.py:1` and `node:18`")
    });
    let (met, unmet, unknown) = (
        compare("eq", "count.anchors", json!(1)),
        compare("gte", "count.quotes", json!(2)),
        compare("eq", "result.gone", json!(1)),
    );
    for (condition, status) in [
        (met.clone(), "met"),
        (
            compare("gte", "result.analysis-cutoff", json!("2026-01-01")),
            "met",
        ),
        (compare("lte", "result.system", json!("Z")), "not_evaluated"),
        (
            compare("eq", "incumbent.exists", json!("false")),
            "not_evaluated",
        ),
        (
            compare("contains", "source.identity", json!("example")),
            "met",
        ),
        (
            compare(
                "contains",
                "report.memory-comparison.axes.lineage.values",
                json!("authored"),
            ),
            "unmet",
        ),
        (
            json!({"op": "eq", "left": {"action": "expect"}, "right": {"literal": "absent"}}),
            "met",
        ),
        (json!({"op": "any", "conditions": [unknown, met]}), "met"),
        (
            json!({"op": "any", "conditions": [unknown, unmet]}),
            "not_evaluated",
        ),
        (
            json!({"op": "all", "conditions": [unknown, unmet]}),
            "unmet",
        ),
        (json!({"op": "not", "condition": unknown}), "not_evaluated"),
        (json!({"op": "not", "condition": unmet}), "met"),
    ] {
        gated(
            &run,
            json!({"conditions": [{"hint": "House rule.", "condition": condition}]}),
        );
        let judged = run.aas("preview", &["publish"]).json()["chosen_action_preconditions"].clone();
        assert_eq!(
            (
                &judged["status"],
                &judged["condition_findings"][0]["condition"]
            ),
            (&json!(status), &condition)
        );
        assert_eq!(
            run.aas("prepare", &[])
                .exits(i32::from(status != "met"))
                .text()
                .contains("House rule."),
            status != "met"
        );
    }
}

#[test]
fn a_requirement_shows_what_was_observed() {
    let run = Kb::new().start().written();
    let requirement =
        |variable: &str| json!({"variable": variable, "operator": ">=", "required": 3});
    gated(
        &run,
        json!({"requirements": [requirement("count.quotes"), requirement("result.system")]}),
    );
    run.is_refused("gate-unmet")
        .says("`count.quotes` is `1`")
        .says("[gate-not-evaluated]");
    assert_eq!(
        run.aas("preview", &["publish"]).json()["chosen_action_preconditions"]["requirements"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
}

#[test]
fn the_languages_bounds_are_exact() {
    let run = Kb::new().start().written();
    let met = compare("eq", "count.quotes", json!(1));
    let all = |branches: Vec<Json>| json!({"op": "all", "conditions": branches});
    let deep = |depth: usize| (1..depth).fold(met.clone(), |inner, _| all(vec![inner]));
    let wide = |nodes: usize| {
        all([
            vec![all(vec![met.clone(); 15]); 3],
            vec![all(vec![met.clone(); nodes - 50])],
        ]
        .concat())
    };
    let text = |length: usize| json!({"op": "not", "condition": compare("eq", "result.system", json!("x".repeat(length)))});
    for (within, past) in [
        (vec![met.clone(); 8], vec![met.clone(); 9]),
        (vec![deep(8)], vec![deep(9)]),
        (vec![wide(64)], vec![wide(65)]),
        (vec![text(256)], vec![text(257)]),
    ] {
        for (conditions, exit) in [(within, 0), (past, 2)] {
            gated(
                &run,
                json!({"conditions": conditions.iter().map(|condition| json!({"condition": condition})).collect::<Json>()}),
            );
            run.aas("prepare", &[]).exits(exit);
        }
    }
    for condition in [
        compare("matches", "count.quotes", json!(1)),
        compare("eq", "count.quote", json!(1)),
        compare("eq", "count.quotes", json!(1.5)),
    ] {
        gated(&run, json!({"conditions": [{"condition": condition}]}));
        run.aas("prepare", &[])
            .exits(2)
            .says("`gates.conditions[0]`")
            .says("aas.yaml:1");
    }
}

#[test]
fn the_manuals_gates_do_what_it_says() {
    let run = Kb::new().start().written();
    let [(path, content)] = crate::types::example_files(include_str!("../../docs/gates.md"))[..]
    else {
        panic!("one example")
    };
    put(run.kb.path(path), content);
    let judged = run
        .aas("preview", &["publish"])
        .refused("gate-unmet")
        .json()["chosen_action_preconditions"]["condition_findings"]
        .clone();
    assert_eq!(
        judged
            .as_array()
            .unwrap()
            .iter()
            .map(|gate| gate["status"].as_str().unwrap())
            .collect::<Vec<_>>(),
        ["met", "met", "unmet", "unmet"]
    );
}
