//! Audit and correction.

use super::desk::*;
use crate::support::*;

/// What was launched after the four documents were written.
fn later_launches(desk: &Desk) -> Vec<String> {
    let mut launches = desk.launches();
    launches.retain(|job| !AUTHORS.contains(&job.as_str()));
    launches.dedup();
    launches
}

#[test]
fn a_wrong_claim_is_corrected_and_only_it_is_judged_again() {
    let desk = Desk::new().claiming(LIE);
    put(desk.kb.path("aas.yaml"), "seal: git\naudit: required\n");
    desk.hook("after-audit", "cp verdicts.json \"$desk\"");

    let done = desk.analyse(&[]);
    assert_eq!(done.ok().json()["audit"]["wrong"], 0);
    assert_eq!(later_launches(&desk), ["audit", "correct", "audit"]);
    assert_eq!(desk.read("verdicts.json").matches("passage:").count(), 1);
    assert!(desk.read("prompt-correct").contains(LINE));

    let retained = desk.run_of(&done).retained();
    assert!(read(&retained).contains("Every note is kept"));
    assert!(read(retained.with_file_name("audits/sh.json")).contains(r#""same_agent": true"#));
    desk.kb.aas(&["verify", "--strict"]).ok();
}

#[test]
fn a_claim_that_stays_wrong_or_is_disputed_is_left_to_a_person() {
    let desk = Desk::new().claiming(LIE);
    desk.hook("before-correct", "exit");
    let stopped = desk.analyse(&["--rounds=2"]);
    assert_eq!(
        outcomes(stopped.refused("claim-wrong"))
            .iter()
            .filter(|it| it.starts_with("correct"))
            .count(),
        2
    );

    let run = desk.run_of(&stopped);
    let dispute =
        r#"sed -n 's/^### \(.*\) is .wrong.$/[{"passage": "\1", "reason": "It is."}]/p' prompt.md"#;
    desk.hook("before-correct", &format!("{dispute} >disputes.json; exit"));
    assert_eq!(
        outcomes(desk.carry_on(&run, &[]).refused("claim-disputed")),
        ["correct passed"]
    );

    let done = desk.carry_on(&run, &["--publish-disputed"]);
    assert_eq!(outcomes(done.ok()), [""; 0]);
    assert_eq!(done.json()["audit"]["disputed"], 1);
}

#[test]
fn a_dispute_may_be_fenced_and_outlives_a_refused_attempt() {
    let desk = Desk::new().claiming(LIE);
    let script = r#"
        if [ "$attempt" = 1 ]; then
          sed -n 's/^### \(.*\) is .wrong.$/```json\n[{"passage": "\1", "reason": "It is."}]\n```/p' prompt.md >disputes.json
          printf '\nSee `src/agent.py:99`.\n' >>result.md
        else edit result.md '/agent.py:99/d'; fi
        exit"#;
    desk.hook("before-correct", script);

    let stopped = desk.analyse(&["--rounds=1"]);
    assert_eq!(
        stopped.refused("claim-disputed").json()["audit"]["disputed"],
        1
    );
}

#[test]
fn neither_junk_nor_an_empty_list_of_disputes_spoils_a_job() {
    let desk = Desk::new().claiming(LIE);
    let junk = r#"if [ "$attempt" = 1 ]; then echo "Sorry, no more" >result.md; exit; fi"#;
    desk.hook("before-result", junk);
    desk.hook("after-correct", ": >disputes.json");

    let mut refused = outcomes(desk.analyse(&[]).ok());
    refused.retain(|outcome| !outcome.ends_with("passed"));
    assert_eq!(refused, ["result refused"]);
}

#[test]
fn an_unshown_claim_is_put_to_the_author_once() {
    let desk = Desk::new().claiming("\nThis much is guessed.\n");
    let run = desk.kb.run_of(&desk.analyse(&["--no-publish"]));
    assert_eq!(later_launches(&desk), ["audit", "correct"]);

    assert_eq!(desk.carry_on(&run, &[]).ok().json()["audit"]["unshown"], 1);
    assert_eq!(desk.launches(), [""; 0]);
}

#[test]
fn an_unshown_claim_from_before_a_stop_is_put_to_the_author_too() {
    let desk = Desk::new().claiming("\nThis much is guessed.\n");
    desk.hook("before-correct", "exit 1");
    let run = desk.run_of(desk.analyse(&["--attempts=1"]).refused("job-failed"));

    desk.hook("before-correct", "");
    assert_eq!(outcomes(desk.carry_on(&run, &[]).ok()), ["correct passed"]);
    assert!(desk.read("prompt-correct").contains("is `unshown`"));
    assert!(!read(run.retained().with_file_name("audits/sh.json")).contains("was_put"));

    // It was published as it is, so a revision does not ask again.
    commit(&desk.kb.root);
    let revision = desk.kb.revise(&[]).looked_over();
    let jobs = outcomes(desk.carry_on(&revision, &["--no-publish"]).ok());
    assert!(!jobs.contains(&"correct passed".to_owned()));
}

#[test]
fn an_auditor_that_skips_or_does_not_read_spends_its_attempts() {
    let desk = Desk::new();
    desk.hook("after-audit", "edit verdicts.json 's/unshown/supported/'");
    let run = desk.run_of(desk.analyse(&["--attempts=2"]).refused("controls-missed"));

    let spoil_first = "edit verdicts.json '1s/: .*/: none/'; rm \"$desk/after-audit\"";
    desk.hook("after-audit", spoil_first);
    let done = desk.carry_on(&run, &[]);
    assert_eq!(outcomes(done.ok())[0], "audit refused");
    assert_eq!(done.json()["audit"]["unjudged"], 0);
}

#[test]
fn no_audit_is_paid_for_while_something_else_is_in_the_way() {
    let desk = Desk::new();
    let settings = "audit: required
gates:
  requirements:
    - {variable: count.unjudged, operator: '<=', required: 0}
    - {variable: count.quotes, operator: '>=', required: 2}
";
    put(desk.kb.path("aas.yaml"), settings);
    desk.hook("before-correct", "write result.md");

    desk.analyse(&[]).ok();
    assert_eq!(later_launches(&desk), ["correct", "audit"]);
    assert!(desk.read("prompt-correct").contains("[gate-unmet]"));

    desk.hook(
        "after-review",
        &format!("rm '{}'", desk.kb.path(REVIEW).display()),
    );
    desk.analyse(&[]).refused("incumbent-changed");
    assert_eq!(desk.launches(), AUTHORS);
}

#[test]
fn a_published_review_is_audited_in_a_clone_with_a_given_source() {
    let desk = Desk::new();
    let run = desk.kb.run_of(&desk.analyse(&["--no-audit"]));
    commit(&desk.kb.root);
    git(&desk.kb.folder, &["clone", "--quiet", "base", "clone"]);
    let clone = desk.kb.at("clone");

    desk.hook(
        "before-audit",
        "aas source ls notekeeper.md && aas source ls $run || exit 1",
    );
    let source = format!("--source={IDENTITY}=../source");
    clone
        .aas(&[
            "audit",
            "run",
            "notekeeper",
            &source,
            "--auditor",
            &desk.agent(),
        ])
        .ok();

    let audit = format!(
        "?? kb/reports/retained/agentic-system-analysis/{}/audits/",
        run.id
    );
    assert_eq!(git(&clone.root, &["status", "--short"]), audit);
}
