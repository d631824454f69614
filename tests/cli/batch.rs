//! Many analyses shared among agents.

use std::os::unix::fs::PermissionsExt;

use serde_json::Value as Json;

use crate::support::*;
use crate::together;

const FOLDER: &str = "kb/reports/state/agentic-system-batches/march";

pub fn create(kb: &Kb, units: &[&str]) {
    let units: String = units
        .iter()
        .map(|id| format!("  - {{id: {id}, system: {id}, git: ../source, engine: small}}\n"))
        .collect();
    put(kb.folder.join("plan.yaml"), format!("units:\n{units}"));
    batch(kb, "create", &["--plan=../plan.yaml"]).ok();
}

pub fn batch(kb: &Kb, verb: &str, arguments: &[&str]) -> Output {
    kb.aas(&[&["batch", verb, "march"], arguments].concat())
}

pub fn claim(kb: &Kb) -> Run {
    kb.run_of(&batch(kb, "claim", &["--agent=one", "--json"]))
}

fn snapshot(kb: &Kb) -> Json {
    batch(kb, "show", &["--json"]).ok().json()["snapshot"].clone()
}

pub fn synced(kb: &Kb) -> Vec<String> {
    batch(kb, "sync", &[]).ok();
    snapshot(kb)["units"]
        .as_array()
        .unwrap()
        .iter()
        .map(|unit| unit["status"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn units_follow_their_runs() {
    let kb = Kb::new();
    create(&kb, &["a", "b", "c", "d", "e"]);
    let [passed, failed, blocked, _] = [(); 4].map(|()| claim(&kb));
    passed.clone().written().aas("publish", &[]).ok();
    failed.aas("fail", &["--reason=stuck"]).ok();
    blocked
        .aas("draft", &["result", "--disposition=blocked", "--reason=x"])
        .ok();
    blocked.aas("publish", &[]).ok();
    assert_eq!(
        synced(&kb),
        ["passed", "failed", "blocked", "running", "pending"]
    );
    batch(&kb, "show", &[])
        .ok()
        .says("5 units, 1 pending, 1 running, 1 passed, 1 failed, 1 blocked")
        .says("stuck");

    kb.start_with("a", &["--git=../source"])
        .written()
        .aas("publish", &[])
        .ok();
    let before = tree(&kb.root);
    assert_eq!(
        (synced(&kb)[0].as_str(), tree(&kb.root)),
        ("passed", before)
    );
    append(passed.retained(), "\n");
    assert_eq!(synced(&kb)[0], "unknown");

    batch(&kb, "retry", &["a"]).refused("illegal-transition");
    batch(&kb, "retry", &["d"]).refused("illegal-transition");
    batch(&kb, "retry", &["b"]).ok();
    assert_ne!(claim(&kb).id, failed.id);
    assert_eq!(
        snapshot(&kb)["units"][1]["recovery"]["earlier_runs"][0],
        failed.id
    );
}

#[test]
fn racing_claimants_never_share_a_unit() {
    let kb = Kb::new();
    create(&kb, &["a", "b", "c"]);
    let claims = together(
        &kb.root,
        &vec![vec!["batch", "claim", "march", "--agent=one", "--json"]; 6],
    );
    let mut units: Vec<String> = claims
        .iter()
        .filter_map(|claim| Some(claim.ok().json()["unit_id"].as_str()?.to_owned()))
        .collect();
    units.sort();
    assert_eq!(units, ["a", "b", "c"]);
    batch(&kb, "verify", &[]).ok().says("4 snapshots");
}

#[test]
fn a_unit_that_is_being_cloned_or_cannot_start_holds_up_no_other() {
    let kb = Kb::new();
    create(&kb, &["slow", "taken", "free"]);
    put(kb.path("kb/agentic-systems/reviews/taken.md"), "# Mine\n");
    put(kb.path(FOLDER).join("claims/slow.lock"), "");
    let cloning = std::fs::File::open(kb.path(FOLDER).join("claims/slow.lock")).unwrap();
    cloning.lock().unwrap();
    assert!(claim(&kb).id.contains("free"));
    assert_eq!(synced(&kb), ["pending", "blocked", "running"]);
    assert_eq!(
        (
            &snapshot(&kb)["generation"],
            &snapshot(&kb)["collision"]["units"][0]
        ),
        (&2.into(), &"taken".into())
    );
}

#[test]
fn a_broken_chain_is_named_and_never_extended() {
    let kb = Kb::new();
    create(&kb, &["a", "b", "c"]);
    batch(&kb, "claim", &["--agent=one", "--expect-generation=1"]).ok();
    batch(&kb, "claim", &["--agent=two", "--expect-generation=1"]).refused("batch-moved");
    claim(&kb);
    for (file, is_deleted) in [
        ("plan.yaml", false),
        ("plan.yaml", true),
        ("state/000001.json", true),
        ("state/000002.json", false),
    ] {
        let copy = kb.copy("trial");
        if is_deleted {
            std::fs::remove_file(copy.path(FOLDER).join(file)).unwrap()
        } else {
            append(copy.path(FOLDER).join(file), " ")
        }
        let before = tree(&copy.root);
        for (verb, arguments) in [
            ("verify", &[][..]),
            ("sync", &[]),
            ("claim", &["--agent=one"]),
        ] {
            batch(&copy, verb, arguments)
                .refused("batch-broken")
                .says(&format!("{file}:"));
        }
        assert_eq!(tree(&copy.root), before);
    }
}

#[test]
fn a_changed_method_stops_claims_until_it_is_accepted() {
    let kb = Kb::with_git(&["--object-format=sha256"]);
    create(&kb, &["a", "b", "c", "d"]);
    claim(&kb).written().aas("publish", &[]).ok();
    commit(&kb.root);
    claim(&kb);
    put(kb.path("aas.yaml"), "# new\n");
    batch(&kb, "claim", &["--agent=one"])
        .refused("method-drifted")
        .says("`aas.yaml`");
    batch(&kb, "claim", &["--agent=two", "--accept-drift"]).ok();
    let head = commit(&kb.root);
    claim(&kb);
    let latest = snapshot(&kb);
    assert_eq!(latest["recovery"]["accepted_drift"][0]["agent"], "two");
    assert_eq!(
        (
            &latest["worktree_identity"]["git_head"],
            &latest["recovery"]["commit"]
        ),
        (&Json::Null, &head.into())
    );
}

#[test]
fn a_bad_plan_names_its_unit_and_key_and_creates_nothing() {
    let kb = Kb::new();
    let before = tree(&kb.root);
    for (unit, words) in [
        (
            "{id: a, system: B}",
            "the unit `a` has the `id` of an earlier unit",
        ),
        ("{id: ../b, system: B}", "`id` of the unit `../b`"),
        (
            "{id: b, sytem: B}",
            "the unit `b` has an unknown key `sytem`",
        ),
        ("{system: B}", "unit 2 lacks `id`"),
        (
            "{id: b, system: B, capture: x, label: v1}",
            "`capture` of the unit `b` needs `identity`",
        ),
        (
            "{id: b, system: B, git: 'https://example.org/b?x=1'}",
            "holds credentials",
        ),
        (
            "{id: b, system: B, review: x.txt}",
            "`review` of the unit `b`",
        ),
        (
            "{id: b, system: B, git: 'https://me:hunter2@example.org/b'}",
            "holds credentials",
        ),
    ] {
        put(
            kb.folder.join("plan.yaml"),
            format!("units:\n  - {{id: a, system: A}}\n  - {unit}\n"),
        );
        assert!(
            !batch(&kb, "create", &["--plan=../plan.yaml"])
                .refused("plan-invalid")
                .says(words)
                .says("plan.yaml:3")
                .text()
                .contains("hunter2")
        );
    }
    assert_eq!(tree(&kb.root), before);
}

#[test]
fn outdated_plans_the_next_batch() {
    let kb = Kb::new();
    kb.start_with("no: 1", &["--git=../source", "--review=My Notes.md"])
        .written()
        .aas("publish", &[])
        .ok();
    let head = commit(&kb.source);
    put(
        kb.path("plan.yaml"),
        &kb.aas(&["outdated", "--plan"]).ok().stdout,
    );
    batch(&kb, "create", &["--plan=plan.yaml"]).ok();
    batch(&kb, "create", &["--plan=plan.yaml"]).refused("already-exists");
    std::fs::remove_file(kb.path("plan.yaml")).unwrap();
    batch(&kb, "claim", &["--agent=one"])
        .ok()
        .says(&head)
        .says("My Notes.md");
}

#[test]
fn a_mode_is_part_of_the_method_and_a_nested_worktree_is_not() {
    let kb = Kb::new();
    create(&kb, &["a", "b"]);
    kb.aas(&[
        "workspace",
        "add",
        "one",
        "--agent=one",
        "--path=inside/one",
    ])
    .ok();
    claim(&kb);
    std::fs::set_permissions(kb.path(".gitignore"), PermissionsExt::from_mode(0o755)).unwrap();
    batch(&kb, "claim", &["--agent=one"]).refused("method-drifted");
}
