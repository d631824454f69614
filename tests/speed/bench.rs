//! Times whole processes on copies of one small analysis. `docs/performance.md` has the figures.
//!
//! `cargo bench --bench speed -- [REVIEWS]`, or `-- batch [UNITS]`.
#![allow(clippy::unwrap_used, reason = "in a benchmark, a panic is the report")]

#[allow(dead_code, reason = "the end-to-end tests use the rest")]
#[path = "../cli/support.rs"]
mod support;

use std::path::Path;
use std::time::{Duration, Instant};

use support::{Kb, Output, REVIEW, Run, commit, digest, put, read};

const ROUNDS: usize = 9;
const CLAIMANTS: usize = 8;

fn execute(cwd: &Path, arguments: &[&str]) -> Output {
    let mut command = support::isolated(env!("CARGO_BIN_EXE_aas"));
    Output::of(command.current_dir(cwd).args(arguments))
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let size = arguments.iter().find_map(|argument| argument.parse().ok());

    if arguments.iter().any(|argument| argument == "batch") {
        time_batch(size.unwrap_or(200));
    } else {
        time_commands(size.unwrap_or(1000));
    }
}

/// Prints the median time of a command, each time in the knowledge base that `kb` gives.
fn report(name: &str, kb: impl Fn() -> Kb, arguments: &[&str]) {
    let mut times: Vec<Duration> = Vec::new();
    for _ in 0..ROUNDS {
        let kb = kb();
        let began = Instant::now();
        kb.aas(arguments).ok();
        times.push(began.elapsed());
    }

    times.sort();
    println!("{name:<28}{:>10.1?}", times[ROUNDS / 2]);
}

fn time_commands(reviews: usize) {
    let kb = Kb::new();
    let first = kb.published();
    for number in 1..reviews {
        copy_publication(&first, &format!("s{number}"));
    }
    commit(&kb.root);

    let result_size = read(first.retained()).len();
    println!("{reviews} reviews, each with a result of {result_size} bytes");

    let run = kb.start().written();
    let source = format!("--source={}=../source", support::IDENTITY);
    let same = || kb.clone();

    report("check", same, &["check", &run.id]);
    report("prepare", same, &["prepare", &run.id]);
    report("verify", same, &["verify", "--published", "--strict"]);
    report(
        "verify with sources",
        same,
        &["verify", "--published", "--require-sources", &source],
    );
    report("publish", || kb.copy("trial"), &["publish", &run.id]);
}

/// Writes the run's review and result again, as those of the system `slug`.
fn copy_publication(run: &Run, slug: &str) {
    let renamed = |text: &str| {
        text.replace("-notekeeper-", &format!("-{slug}-"))
            .replace("notekeeper.md", &format!("{slug}.md"))
    };

    let result = renamed(run.retained().to_str().unwrap());
    put(&result, renamed(&read(run.retained())));

    let review = renamed(&read(run.kb.path(REVIEW)));
    let review = review.replace(&digest(run.retained()), &digest(result));
    put(run.kb.path(&renamed(REVIEW)), review);
}

fn time_batch(units: usize) {
    let kb = Kb::new();
    let mut plan = "units:\n".to_owned();
    for number in 0..units {
        plan += &format!("  - {{id: s{number}, system: s{number}, git: ../source}}\n");
    }
    put(kb.folder.join("plan.yaml"), plan);
    kb.aas(&["batch", "create", "all", "--plan=../plan.yaml"])
        .ok();

    let root = kb.root.as_path();
    let began = Instant::now();
    let claimed: usize = std::thread::scope(|scope| {
        let claimants = [(); CLAIMANTS].map(|()| scope.spawn(|| claim_until_none_is_left(root)));
        claimants
            .map(|claimant| claimant.join().unwrap())
            .iter()
            .sum()
    });
    let took = began.elapsed();
    assert_eq!(claimed, units);

    let megabytes =
        size_of_folder(&kb.path("kb/reports/state/agentic-system-batches")) as f64 / 1e6;
    println!(
        "{units} units claimed by {CLAIMANTS} claimants in {took:.1?}, leaving {megabytes:.1} MB"
    );

    report("batch verify", || kb.clone(), &["batch", "verify", "all"]);
    report("batch sync", || kb.clone(), &["batch", "sync", "all"]);
}

/// Gives the number of units that it got.
fn claim_until_none_is_left(root: &Path) -> usize {
    let claim = || execute(root, &["batch", "claim", "all", "--agent=one"]);

    let mut claimed = 0;
    while !claim().ok().stdout.is_empty() {
        claimed += 1;
    }
    claimed
}

fn size_of_folder(folder: &Path) -> u64 {
    let entries = walkdir::WalkDir::new(folder).into_iter();
    entries
        .map(|entry| entry.unwrap().metadata().unwrap().len())
        .sum()
}
