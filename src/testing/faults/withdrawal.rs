//! A kill or an error at every call that `withdraw` makes.

use super::{after, after_every_kill, assert_like, at_every_call};
use crate::io::store::faults::Fault;
use crate::testing::support::{Kb, Output, REVIEW, Run, put};

/// A sealed publication that is not committed, so that only its run's folder holds it.
fn uncommitted_publication() -> Run {
    let kb = Kb::new();
    put(kb.path("aas.yaml"), "seal: git\n");
    kb.published()
}

#[test]
fn a_purge_finishes_after_a_kill_anywhere() {
    let run = uncommitted_publication();
    let purge = ["withdraw", REVIEW, "--purge", "--reason=x"];
    let finished = after(&run.kb, &purge);

    after_every_kill(&run.kb, &purge, |kb| {
        // No review stands without its result, and `verify` sees a withdrawal that is half done.
        assert!(!kb.path(REVIEW).exists() || run.within(kb).retained().exists());
        let mut public = kb.public();
        public.retain(|path, _| !path.ends_with(".tmp"));
        if public == run.kb.public() || public == finished.public() {
            kb.aas(&["verify", "--strict"]).ok();
        } else {
            kb.aas(&["verify"]).refused("withdrawal-unfinished");
        }

        kb.aas(&purge).ok();
        assert_like(kb, &finished);
    });
}

#[test]
fn an_error_in_a_withdrawal_changes_nothing_public_or_exits_3() {
    let run = uncommitted_publication();
    let withdraw = ["withdraw", REVIEW, "--reason=x"];
    let finished = after(&run.kb, &withdraw);

    let judge = |kb: &Kb, output: &Output| {
        if kb.public() == run.kb.public() {
            output.exits(2).says("[io-error]");
        } else if output.code != 0 {
            output.exits(3).says("repeat the command");
        }

        kb.aas(&withdraw).ok();
        assert_like(kb, &finished);
    };
    at_every_call(&run.kb, |_| Fault::Error, &withdraw, judge);
}
