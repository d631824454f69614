//! Random histories of two clones of one remote. Whatever Git is told to do, no byte that an analyst
//! wrote or published is lost, and the command that `status` names leads on.

use std::collections::BTreeSet;

use proptest::prelude::*;
use serde_json::Value as Json;

use super::seeded;
use super::support::{DOCUMENTS, Kb, Run, commit, digest, git, isolated, swap, tree};
use crate::io::store::faults::{self, Fault};

#[derive(Clone, Copy, Debug)]
enum Action {
    /// Starts a run, and writes its documents.
    Start,
    /// Publishes the latest run, after starting one if none is running.
    Publish,
    Restore,
    /// Commits, and pushes unless the remote is ahead.
    Push,
    /// A pull that Git may refuse. In a conflict, the remote's side is taken whole.
    Pull,
    /// The same, after committing.
    Merge,
    Reset,
    ResetToRemote,
    Clean,
    /// Commits on a new branch, and goes back.
    Branch,
}

fn action() -> impl Strategy<Value = Action> {
    prop_oneof![
        1 => Just(Action::Start),
        3 => Just(Action::Publish),
        1 => Just(Action::Restore),
        2 => Just(Action::Push),
        2 => Just(Action::Pull),
        2 => Just(Action::Merge),
        2 => Just(Action::Reset),
        2 => Just(Action::ResetToRemote),
        2 => Just(Action::Clean),
        2 => Just(Action::Branch),
    ]
}

/// One person's clone.
struct Checkout {
    kb: Kb,
    latest: Option<Run>,
    /// The digest of every document that was written here.
    owed: BTreeSet<String>,
}

impl Checkout {
    fn pair() -> [Self; 2] {
        let first = Kb::new();
        git(
            &first.folder,
            &["clone", "--quiet", "--bare", "base", "remote.git"],
        );

        ["one", "two"].map(|name| {
            git(&first.folder, &["clone", "--quiet", "remote.git", name]);
            Self {
                kb: first.at(name),
                latest: None,
                owed: BTreeSet::new(),
            }
        })
    }

    /// Whether Git accepted the command.
    fn try_git(&self, line: &str) -> bool {
        let mut command = isolated("git");
        command
            .current_dir(&self.kb.root)
            .args(["-c", "maintenance.auto=false"]);
        command
            .args(line.split(' '))
            .output()
            .unwrap()
            .status
            .success()
    }

    fn git(&self, line: &str) {
        assert!(self.try_git(line), "git {line}");
    }

    /// `mark` makes the documents unlike any others.
    fn start(&mut self, mark: &str) {
        let output = self.kb.aas(&[
            "start",
            "Notekeeper",
            "--git=../source",
            "--date=2026-03-14",
            "--json",
        ]);
        if output.code != 0 {
            output.exits(1).says("incumbent-");
            return;
        }

        let run = self.kb.run_of(&output);
        let run = run.written_with("result review", |text| swap(text, "SLOT", mark));
        self.owed
            .extend(DOCUMENTS.map(|(_, file)| digest(run.file(file))));
        self.latest = Some(run);
    }

    fn pull(&self) {
        let has_conflict =
            !self.try_git("pull --no-rebase --no-edit") && self.kb.path(".git/MERGE_HEAD").exists();

        if has_conflict {
            self.kb.aas(&["verify"]).refused("merge-conflict");
            self.git("checkout --theirs -- kb");
            commit(&self.kb.root);
        }
    }

    /// A refusal is a fair answer to any of these, so their exit codes are not looked at.
    fn act(&mut self, action: Action, mark: &str) {
        match action {
            Action::Start => self.start(mark),
            Action::Publish => {
                if self
                    .latest
                    .as_ref()
                    .is_none_or(|run| run.status()["status"] != "running")
                {
                    self.start(mark);
                }
                if let Some(run) = &self.latest {
                    run.aas("publish", &[]);
                }
            }
            Action::Restore => {
                if let Some(run) = &self.latest {
                    run.aas("restore", &[]);
                }
            }
            Action::Push => {
                commit(&self.kb.root);
                self.try_git("push");
            }
            Action::Pull => self.pull(),
            Action::Merge => {
                commit(&self.kb.root);
                self.pull();
            }
            Action::Reset => self.git("reset --hard"),
            Action::ResetToRemote => {
                self.git("fetch");
                self.git("reset --hard origin/main");
            }
            Action::Clean => self.git("clean -fd"),
            Action::Branch => {
                self.git(&format!("switch --create {mark}"));
                commit(&self.kb.root);
                self.git("switch main");
            }
        }
    }

    /// Git is not asked: every document has to be a file in this clone.
    fn assert_nothing_lost(&self) {
        let present: BTreeSet<String> = tree(&self.kb.root).into_values().collect();
        let lost: Vec<_> = self.owed.difference(&present).collect();
        assert!(lost.is_empty(), "lost {lost:?}");
    }

    /// On a copy, runs what `status` names until no run is in trouble. Then nothing that `HEAD` has
    /// retained has changed, and the knowledge base verifies.
    fn assert_leads_on(&self) {
        let kb = if next_repair(&self.kb).is_some() {
            self.kb.copy("onward")
        } else {
            self.kb.clone()
        };

        for round in 0.. {
            let Some(command) = next_repair(&kb) else {
                break;
            };
            assert!(round < 10, "`{command}` leads nowhere");
            kb.aas(&command.split(' ').skip(1).collect::<Vec<_>>()).ok();
        }

        let changed = git(
            &kb.root,
            &["diff", "--name-only", "HEAD", "--", "kb/reports/retained"],
        );
        assert_eq!(changed, "");
        kb.aas(&["verify"]).ok();
    }
}

/// What `status` names for the first run that is taken, lost or interrupted.
fn next_repair(kb: &Kb) -> Option<String> {
    let status = kb.aas(&["status", "--json"]).ok().json();
    let is_in_trouble = |run: &&Json| {
        ["taken", "lost", "interrupted"]
            .iter()
            .any(|key| run[key] == true)
    };

    let run = status["runs"]
        .as_array()
        .unwrap()
        .iter()
        .find(is_in_trouble)?;
    Some(run["next"].as_str().unwrap().to_owned())
}

proptest! {
    #![proptest_config(proptest::test_runner::Config { max_shrink_iters: 0, ..seeded(12) })]

    #[test]
    fn no_history_of_two_clones_loses_a_byte_or_ends_in_a_dead_end(
        steps in prop::collection::vec((prop::bool::weighted(0.75), action()), 5..9),
    ) {
        // Both begin under one ID, and the first clone wins the race.
        let opening = [(true, Action::Start), (false, Action::Publish), (false, Action::Push)];
        let mut clones = Checkout::pair();

        for (number, (is_second, action)) in opening.into_iter().chain(steps).enumerate() {
            println!("{number}: {action:?} in clone {}", usize::from(is_second));
            let clone = &mut clones[usize::from(is_second)];
            clone.act(action, &format!("step-{number}"));

            clone.assert_nothing_lost();
            clone.assert_leads_on();
        }
    }
}

#[test]
fn renumber_and_again_finish_after_a_kill_anywhere() {
    let [mut taken, mut lost] = Checkout::pair();
    taken.act(Action::Start, "first");
    lost.act(Action::Publish, "second");
    lost.act(Action::Push, "");
    taken.act(Action::Pull, "");
    lost.act(Action::Publish, "third");
    lost.act(Action::Reset, "");
    lost.act(Action::Clean, "");

    for clone in [taken, lost] {
        let command = next_repair(&clone.kb).unwrap();
        let arguments: Vec<&str> = command.split(' ').skip(1).collect();
        let finished = clone.kb.copy("finished");
        finished.aas(&arguments).ok();

        for nth in 0.. {
            let kb = clone.kb.copy("trial");
            let (_, has_struck) = faults::with(Fault::Kill, nth, || kb.aas(&arguments));
            if !has_struck {
                assert!(nth >= 5);
                break;
            }

            kb.aas(&arguments).ok();
            assert_eq!(kb.public(), finished.public());
            assert_eq!(next_repair(&kb), None);
            let runs = |kb: &Kb| {
                kb.aas(&["status", "--json"]).json()["runs"]
                    .as_array()
                    .unwrap()
                    .len()
            };
            assert_eq!(runs(&kb), runs(&finished));
        }
    }
}
