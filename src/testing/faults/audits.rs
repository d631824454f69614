//! A kill or an error at every call that writes an audit.

use super::{after, after_every_kill, assert_like, assert_readable, at_every_call, has_committed};
use crate::io::store::faults::Fault;
use crate::testing::auditing::{LIE, wrong};
use crate::testing::support::{Kb, Output};

#[test]
fn an_audit_comes_and_goes_with_its_publication() {
    let run = Kb::with_limits("");
    run.audit("ada", &[]);
    let publish = ["publish", &run.id];
    let finished = run.kb.copy("published");
    finished.aas(&publish).ok();

    after_every_kill(&run.kb, &publish, |kb| {
        assert_readable(kb);
        let killed = run.within(kb);
        if has_committed(&killed) {
            assert!(killed.retained().with_file_name("audits/ada.json").exists());
        } else {
            let failed = after(kb, &["fail", &run.id, "--reason=x"]);
            assert_eq!(failed.public(), run.kb.public());
        }

        kb.aas(&publish).ok();
        assert_like(kb, &finished);
    });

    let judge = |kb: &Kb, output: &Output| {
        if !has_committed(&run.within(kb)) {
            output.exits(2).says("[io-error]");
            assert_eq!(kb.public(), run.kb.public());
        }
        kb.aas(&publish).ok();
        assert_like(kb, &finished);
    };
    at_every_call(&run.kb, |_| Fault::Error, &publish, judge);
}

#[test]
fn verdicts_are_recorded_whole_or_not_at_all() {
    let run = Kb::with_limits("");
    run.answer(&run.careful(&run.packet("ada", &[])));
    let record = ["audit", "record", &run.id, "../verdicts.json", "--by=ada"];
    let finished = after(&run.kb, &record);
    let states = [run.shown(), run.within(&finished).shown()];

    let judge = |kb: &Kb, _: &Output| {
        assert!(states.contains(&run.within(kb).shown()));
        kb.aas(&record).ok();
        assert_like(kb, &finished);
    };
    at_every_call(&run.kb, |_| Fault::Kill, &record, judge);
    at_every_call(&run.kb, |_| Fault::Error, &record, judge);
}

#[test]
fn a_published_review_gains_its_audit_once() {
    let run = Kb::with_limits(LIE);
    run.aas("publish", &[]).ok();
    run.packet("ada", &[]);
    run.answer(&[wrong(&run.passage("erased"))]);

    let record = [
        "audit",
        "record",
        &run.id,
        "../verdicts.json",
        "--by=ada",
        "--finish",
    ];
    let finished = after(&run.kb, &record);

    let judge = |kb: &Kb| {
        kb.aas(&["verify"]).ok();
        kb.aas(&record).ok();
        assert_like(kb, &finished);
    };
    after_every_kill(&run.kb, &record, judge);

    let judge_error = |kb: &Kb, output: &Output| {
        if kb.public() == run.kb.public() {
            output.exits(2).says("[io-error]");
        } else if output.code != 0 {
            output.exits(3).says("repeat the command");
        }
        judge(kb);
    };
    at_every_call(&run.kb, |_| Fault::Error, &record, judge_error);
}
