//! Random histories of one review. No byte that was ever published is lost, a preview comes true, and no state is a
//! dead end.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use serde_json::{Value as Json, json};

use super::seeded;
use super::support::{AGENT, Kb, REVIEW, Run, append, commit, git, tree};
use crate::io::store::faults::{self, Fault};

#[derive(Clone, Debug)]
enum Action {
    /// Starts a run, and writes its documents.
    Start,
    /// Moves the source on, revises the review, and answers the placeholders.
    Revise,
    /// `revise`, killed at this call of the store.
    ReviseKilled(usize),
    /// The numbers count back from the latest run.
    Rewrite(usize),
    Step(&'static str, usize),
    Killed(&'static str, usize, usize),
    Commit,
    EditByHand,
    /// Withdraws the review. It is killed at the given call, if it gets that far, and then repeated.
    Withdraw {
        purge: bool,
        call: usize,
    },
}

fn action() -> impl Strategy<Value = Action> {
    let verb = || prop_oneof![4 => Just("publish"), 1 => Just("fail"), 2 => Just("restore")];
    let run = || prop_oneof![4 => Just(0), 1 => 1..3usize];
    prop_oneof![
        4 => Just(Action::Start),
        2 => Just(Action::Revise),
        1 => (5..48usize).prop_map(Action::ReviseKilled),
        1 => run().prop_map(Action::Rewrite),
        6 => (verb(), run()).prop_map(|(verb, run)| Action::Step(verb, run)),
        5 => (verb(), run(), 5..48usize).prop_map(|(verb, run, call)| Action::Killed(verb, run, call)),
        1 => Just(Action::Commit),
        1 => Just(Action::EditByHand),
        2 => (any::<bool>(), 0..24usize).prop_map(|(purge, call)| Action::Withdraw { purge, call }),
    ]
}

fn flags(verb: &str) -> &'static [&'static str] {
    if verb == "fail" {
        &["--json", "--reason=abandoned"]
    } else {
        &["--json"]
    }
}

struct World {
    kb: Kb,
    runs: Vec<Run>,
    /// The digest of every review that has stood at the destination. `verify` vouches for its result.
    owed: BTreeSet<String>,
    committed: BTreeSet<String>,
    edits: usize,
}

impl World {
    fn run(&self, back: usize) -> Option<Run> {
        self.runs.iter().rev().nth(back).cloned()
    }

    fn start(&self) -> Option<Run> {
        let output = self
            .kb
            .aas(&["start", "Notekeeper", "--git=../source", "--json"]);
        (output.code == 0).then(|| self.kb.run_of(&output).written())
    }

    fn revise(&self) -> Option<Run> {
        let agent = format!("{}{AGENT}", "import os\n".repeat(self.edits));
        self.kb.add_to_source("src/agent.py", agent);

        let output = self.kb.aas(&["revise", REVIEW, "--latest", "--json"]);
        let run = (output.code == 0).then(|| self.kb.run_of(&output).looked_over());

        // The other actions quote the file by its first lines.
        self.kb.add_to_source("src/agent.py", AGENT);
        run
    }

    fn rewrite(&self, back: usize) {
        let Some(run) = self.run(back) else { return };

        let status = run.status();
        if status["status"] == "running" && status["interrupted"] == false {
            let remark = format!("\nSecond thought {}.\n", self.edits);
            append(run.file("review-candidate.md"), &remark);
        }
    }

    fn commit(&mut self) {
        commit(&self.kb.root);
        self.committed.extend(self.kb.public().into_values());
    }

    fn act(&mut self, action: &Action) {
        self.edits += 1;
        match *action {
            Action::Start => self.runs.extend(self.start()),
            Action::Revise => self.runs.extend(self.revise()),
            Action::ReviseKilled(call) => {
                faults::with(Fault::Kill, call, || self.kb.aas(&["revise", REVIEW]));
            }
            Action::Commit => self.commit(),
            Action::EditByHand if self.kb.path(REVIEW).exists() => {
                // What a person overwrites is theirs to lose.
                self.owed.remove(&self.kb.public()[REVIEW]);
                append(self.kb.path(REVIEW), &format!("\nRemark {}.\n", self.edits));
            }
            Action::Rewrite(back) => self.rewrite(back),
            Action::Step(verb, back) => {
                if let Some(run) = self.run(back) {
                    perform_as_previewed(&run, verb);
                }
            }
            Action::Killed(verb, back, call) => {
                if let Some(run) = self.run(back) {
                    faults::with(Fault::Kill, call, || run.aas(verb, flags(verb)));
                }
            }
            Action::Withdraw { purge, call } => self.withdraw(purge, call),
            Action::EditByHand => {}
        }
    }

    fn withdraw(&self, purge: bool, call: usize) {
        if !self.kb.path(REVIEW).exists() {
            return;
        }
        let mut command = vec!["withdraw", REVIEW, "--reason=wrong"];
        command.extend(purge.then_some("--purge"));

        let before = self.kb.public();
        faults::with(Fault::Kill, call, || self.kb.aas(&command));
        let repeated = self.kb.aas(&command);

        if self.kb.path(REVIEW).exists() {
            repeated.refused("withdrawal-refused");
            assert_eq!(self.kb.public(), before);
        } else {
            repeated.ok();
        }
    }

    fn assert_nothing_lost(&mut self) {
        let public = self.kb.public();
        self.owed.extend(public.get(REVIEW).cloned());
        let present: BTreeSet<String> = tree(&self.kb.root)
            .into_iter()
            .filter(|(path, _)| !path.ends_with(".tmp"))
            .map(|(_, digest)| digest)
            .collect();
        let lost: Vec<_> = self
            .owed
            .iter()
            .filter(|digest| !present.contains(*digest) && !self.committed.contains(*digest))
            .collect();
        assert!(lost.is_empty(), "lost {lost:?}");

        // Without its run, only a seal can prove a review's quotes.
        let [_, skipped] = self.kb.quote_counts(&["--published"]);
        if self.kb.path("aas.yaml").exists() {
            assert_eq!(skipped, 0);
        }
    }

    /// On a copy, does only what `status` and the refusals say, and ends with a new publication.
    fn assert_leads_on(&self) {
        let world = Self {
            kb: self.kb.copy("onward"),
            runs: Vec::new(),
            owed: BTreeSet::new(),
            committed: BTreeSet::new(),
            edits: 0,
        };

        let statuses = world.kb.aas(&["status", "--json"]).ok().json();
        for status in statuses["runs"].as_array().unwrap() {
            if status["interrupted"] == true {
                let next = status["next"].as_str().unwrap();
                let arguments: Vec<&str> = next.split(' ').skip(1).collect();
                world.kb.aas(&arguments).ok();
            }
        }

        let run = world.start().unwrap_or_else(|| {
            world
                .kb
                .aas(&["start", "Notekeeper", "--git=../source"])
                .refused("incumbent-modified")
                .says("commit");
            commit(&world.kb.root);
            world.start().unwrap()
        });
        run.aas("publish", &[]).ok();
    }
}

fn perform_as_previewed(run: &Run, verb: &str) {
    let before = tree(&run.kb.root);
    let preview = run.aas("preview", &[&[verb], flags(verb)].concat()).json();
    assert_eq!(tree(&run.kb.root), before);

    let real = run.aas(verb, flags(verb));
    assert_eq!(preview["accepted"], real.code == 0);
    assert_eq!(preview["findings"], real.json()["findings"]);

    let after = tree(&run.kb.root);
    let mut actual = BTreeMap::new();
    for path in before.keys().chain(after.keys()) {
        if before.get(path) != after.get(path) {
            let change =
                json!({"path": path, "before": before.get(path), "after": after.get(path)});
            actual.insert(path.as_str(), change);
        }
    }

    let mut promised: BTreeMap<&str, Json> = BTreeMap::new();
    for change in preview["public_delta"]["changes"].as_array().unwrap() {
        promised.insert(change["path"].as_str().unwrap(), change.clone());
    }
    assert_eq!(promised, actual);
}

/// Plays a history from a first run on, and checks the promises after each action.
fn play(kb: Kb, actions: &[Action]) {
    let mut world = World {
        kb,
        runs: Vec::new(),
        owed: BTreeSet::new(),
        committed: BTreeSet::new(),
        edits: 0,
    };

    for action in [Action::Start].iter().chain(actions) {
        let before = tree(&world.kb.root);
        world.act(action);
        world.assert_nothing_lost();

        let only_writes_documents = matches!(action, Action::Start | Action::Rewrite(_));
        if tree(&world.kb.root) != before && !only_writes_documents {
            world.assert_leads_on();
        }
        assert_eq!(
            git(&world.kb.root, &["diff", "--cached", "--name-only"]),
            ""
        );
    }
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn no_history_loses_a_byte_belies_a_preview_or_ends_in_a_dead_end(
        actions in prop::collection::vec(action(), 8..16),
    ) {
        play(Kb::new(), &actions);
    }
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn nor_does_any_history_part_a_review_from_its_seal(
        mut actions in prop::collection::vec(action(), 8..16),
    ) {
        // A sealed review that is edited is meant to fail verification.
        actions.retain(|action| !matches!(action, Action::EditByHand));
        play(Kb::with_seal("git"), &actions);
    }
}
