//! A `wrong` ends only by a mended passage, a dispute or a later verdict.

use serde_json::json;

use crate::auditing::{LIE, stamp, wrong};
use crate::support::{Kb, Run, commit, put, read, swap};

#[test]
fn an_undo_does_not_shake_off_a_later_wrong() {
    let run = Kb::with_limits(LIE);
    run.audit_leniently("bob", "supported");

    run.reword("Every note is", "All are");
    run.record("ada", &[wrong(&run.passage("erased"))], &[])
        .ok();
    run.reword("All are", "Every note is");
    run.is_refused("claim-wrong");
}

#[test]
fn a_wrong_stands_on_each_heir_until_that_one_is_judged() {
    let run = Kb::with_limits(LIE);
    run.audit("ada", &[]);
    run.reword(
        "Every note is",
        "No log is erased after each turn.\n\nAll are",
    );
    run.packet("ada", &[]);

    run.record("ada", &[stamp(&run.passage("No log"))], &[])
        .ok();
    assert_eq!(run.passage("No log")["state"], "supported");
    assert_eq!(run.passage("All are")["state"], "wrong");
}

#[test]
fn a_wrong_follows_its_words_out_of_the_passages() {
    let example = "### Logs\n\n```\nlogs: erased after each turn\n```";
    let run = Kb::with_limits(&format!("{LIE}\n\n{example}"));
    run.audit("ada", &[]);

    let mut old = LIE.to_owned();
    for form in [
        "### SLOT",
        "```\nSLOT\n```",
        "| SLOT |\n|-|\n| Yes. |",
        "<!-- SLOT -->",
    ] {
        let moved = swap(form, "SLOT", "Notes are erased after each turn");
        let new = format!("Before it.\n\n{moved}\n\nAfter it.");
        run.reword(&old, &new);
        old = new;

        // No packet asks about these words, so no verdict on their neighbours answers for them.
        run.audit("ada", &[]);
        run.is_refused("claim-wrong");
    }

    // What had the words all along does not inherit, even if it is edited.
    run.reword(&old, "Notes are kept.");
    run.reword("logs: ", "all logs: ");
    run.aas("publish", &[]).ok();
}

#[test]
fn words_that_a_revision_moves_into_a_heading_are_disputed_or_mended() {
    let first = Kb::with_limits(LIE);
    first.aas("publish", &[]).ok();
    let lie = wrong(&first.passage("erased"));
    first.record("ada", &[lie], &["--finish"]).ok();
    let kb = &first.kb;
    commit(&kb.root);

    let heading = "### Notes are erased after each turn";
    let run = kb.revise(&[]).looked_over();
    run.reword(LIE, &format!("{heading}\n\nSo it seems."));
    run.audit("ada", &[]);
    run.aas("publish", &[]).refused("claim-wrong").says(heading);

    let below = run.passage("So it seems");
    let dispute = [below["id"].as_str().unwrap(), "--reason=They are."];
    run.aas("audit dispute", &dispute).ok();
    run.aas("publish", &[]).ok();
    kb.aas(&["verify", "--strict", "--since=HEAD"]).ok();
    commit(&kb.root);

    let mended = kb.revise(&[]).looked_over();
    mended.reword(heading, "### Notes are kept");
    assert_eq!(mended.passage("So it seems")["state"], "supported");
    mended.aas("publish", &[]).ok();
    kb.aas(&["verify", "--strict", "--since=HEAD"]).ok();
}

#[test]
fn no_wrong_is_taken_back_unseen() {
    let run = Kb::with_limits(LIE);
    let mut second = wrong(&run.passage("erased"));
    run.record("ada", &[second.clone()], &[]).ok();
    second["words"] = json!("Every note");
    run.record("ada", &[second], &[]).ok();
    run.reword("Every note is", "Some are");
    run.is_refused("claim-wrong");

    // This reader has answered no control.
    let lie = run.passage("erased");
    let doubt = json!({"passage": lie["id"], "verdict": "unshown", "reason": "Unsure."});
    for verdict in [wrong(&lie), doubt] {
        run.record("ada", &[verdict], &[]).ok();
    }
    run.aas("publish", &[]).ok();
    let audit = run.retained().with_file_name("audits/ada.json");
    assert!(read(audit).contains("\"retracted\": \"erased after"));
}

#[test]
fn two_wrongs_on_one_passage_keep_their_disputes_and_are_both_retracted() {
    let run = Kb::with_limits(LIE);
    let lie = run.passage("erased");
    let mut second = wrong(&lie);
    second["words"] = json!("Every note");
    run.record("ada", &[wrong(&lie)], &[]).ok();
    run.record("ada", &[second], &[]).ok();

    let dispute = [lie["id"].as_str().unwrap(), "--reason=They are."];
    run.aas("audit dispute", &dispute).ok();
    run.record("ada", &[wrong(&lie)], &[]).ok();
    let repeated = run.passage("erased")["state"].clone();

    let doubt = json!({"passage": lie["id"], "verdict": "unshown", "reason": "Unsure."});
    run.record("ada", &[doubt], &[]).ok();
    let retracted = run.passage("erased")["verdicts"][0]["retracted"].clone();
    let both = "Every note … erased after each turn";
    assert_eq!([repeated, retracted], ["disputed", both]);
}

#[test]
fn a_reader_that_does_not_count_ends_no_wrong_but_its_own() {
    let run = Kb::with_limits(LIE);
    run.audit("ada", &[]);
    run.reword("Every note is", "All are");

    let mut other = wrong(&run.passage("erased"));
    other["words"] = json!("All");
    run.record("bob", &[other], &[]).ok();
    run.reword("All are", "Some are");
    run.is_refused("claim-wrong");
}

#[test]
fn a_reason_with_the_password_of_a_url_is_refused() {
    let run = Kb::with_limits(LIE);
    let mut verdict = wrong(&run.passage("erased"));
    verdict["reason"] = json!("They go to postgres://app:hunter2@db/notes.");

    let refused = run.record("ada", &[verdict], &[]);
    assert!(!refused.refused("secret").text().contains("hunter2"));
}

#[test]
fn a_wrong_is_shown_at_its_words() {
    let run = Kb::with_limits(&format!("It starts\nhere.\n{LIE}"));
    run.audit("ada", &[]);

    let result = read(run.file("result.md"));
    let line = result.lines().position(|line| line.contains("erased"));
    let refused = run.aas("prepare", &["--json"]).findings();
    let finding = refused.iter().find(|it| it["code"] == "claim-wrong");
    assert_eq!(finding.unwrap()["line"], line.unwrap() + 1);
}

#[test]
fn a_wrong_that_has_ended_stays_so_when_its_run_is_renumbered() {
    let renumbered_alike = |run: &Run| {
        let before = run.shown()["summary"].clone();
        assert_eq!(before["wrong"], 0);
        put(run.retained(), "A colleague's.\n");
        commit(&run.kb.root);
        let renumbered = run.kb.run_of(&run.aas("renumber", &["--json"]));
        assert_eq!(renumbered.shown()["summary"], before);
    };

    // It is mended, and another passage had its words all along.
    let run = Kb::with_limits(&format!(
        "{LIE}\n\nThe log of SLOT is erased after each turn."
    ));
    run.reword("SLOT", &run.id);
    run.record("ada", &[wrong(&run.passage("Every note"))], &[])
        .ok();
    run.reword(LIE, "Notes are kept.");
    renumbered_alike(&run);

    // It cites other lines, and a reader that counts has found it supported by those.
    let run = Kb::with_limits("In SLOT, no note is kept (`src/agent.py:2`).");
    run.reword("SLOT", &run.id);
    let mut verdict = wrong(&run.passage("no note is kept"));
    verdict["words"] = json!("no note is kept");
    run.record("ada", &[verdict], &[]).ok();
    run.reword("kept (`src/agent.py:2`)", "kept (`src/agent.py:1`)");
    run.audit("bob", &[]);
    renumbered_alike(&run);
}
