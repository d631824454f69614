//! Times whole processes on copies of one small analysis. `docs/performance.md` has the figures.
//!
//! `cargo bench --bench speed -- [REVIEWS]`, or `-- batch [UNITS]`.
#![allow(clippy::unwrap_used, reason = "in a benchmark, a panic is the report")]

#[allow(dead_code, reason = "the end-to-end tests use the rest")]
#[path = "../cli/support.rs"]
mod support;

use std::path::Path;
use std::time::{Duration, Instant};

use support::{Kb, Output, REVIEW, commit, digest, put, read};

const ROUNDS: usize = 9;
const CLAIMANTS: usize = 8;

fn execute(cwd: &Path, arguments: &[&str]) -> Output {
    Output::of(
        support::isolated(env!("CARGO_BIN_EXE_aas"))
            .current_dir(cwd)
            .args(arguments),
    )
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let size = arguments.iter().find_map(|argument| argument.parse().ok());
    if arguments.iter().any(|argument| argument == "batch") {
        batch(size.unwrap_or(200))
    } else {
        commands(size.unwrap_or(1000))
    }
}

fn timed(action: impl FnOnce()) -> Duration {
    let began = Instant::now();
    action();
    began.elapsed()
}

/// Prints the median time of a command, each time in the knowledge base that `kb` gives.
fn report(name: &str, kb: impl Fn() -> Kb, arguments: &[&str]) {
    let once = |kb: Kb| timed(|| assert_eq!(kb.aas(arguments).code, 0));
    let mut times: Vec<Duration> = (0..ROUNDS).map(|_| once(kb())).collect();
    times.sort();
    println!("{name:<28}{:>10.1?}", times[ROUNDS / 2]);
}

fn commands(reviews: usize) {
    let kb = Kb::new();
    let first = kb.published();
    let (review, result, pin) = (
        read(kb.path(REVIEW)),
        read(first.retained()),
        digest(first.retained()),
    );
    for number in 1..reviews {
        let renamed = |text: &str| {
            text.replace("-notekeeper-", &format!("-s{number}-"))
                .replace("notekeeper.md", &format!("s{number}.md"))
        };
        let retained = renamed(first.retained().to_str().unwrap());
        put(&retained, renamed(&result));
        put(
            kb.path(&renamed(REVIEW)),
            renamed(&review).replace(&pin, &digest(retained)),
        );
    }
    commit(&kb.root);
    let (run, source) = (
        kb.start().written(),
        format!("--source={}=../source", support::IDENTITY),
    );
    println!(
        "{reviews} reviews, each with a result of {} bytes",
        result.len()
    );
    report("check", || kb.clone(), &["check", &run.id]);
    report("prepare", || kb.clone(), &["prepare", &run.id]);
    report(
        "verify",
        || kb.clone(),
        &["verify", "--published", "--strict"],
    );
    report(
        "verify with sources",
        || kb.clone(),
        &["verify", "--published", "--require-sources", &source],
    );
    report("publish", || kb.copy("trial"), &["publish", &run.id]);
}

fn batch(units: usize) {
    let kb = Kb::new();
    let plan: String = (0..units)
        .map(|number| format!("  - {{id: s{number}, system: s{number}, git: ../source}}\n"))
        .collect();
    put(kb.folder.join("plan.yaml"), format!("units:\n{plan}"));
    kb.aas(&["batch", "create", "all", "--plan=../plan.yaml"])
        .ok();
    let root = kb.root.as_path();
    let claim_all = || {
        std::iter::from_fn(|| {
            execute(root, &["batch", "claim", "all", "--agent=one"])
                .ok()
                .stdout
                .lines()
                .next()
                .map(drop)
        })
        .count()
    };
    let took = timed(|| {
        let claimed: usize = std::thread::scope(|scope| {
            [(); CLAIMANTS]
                .map(|()| scope.spawn(claim_all))
                .into_iter()
                .map(|claimant| claimant.join().unwrap())
                .sum()
        });
        assert_eq!(claimed, units);
    });
    let files =
        walkdir::WalkDir::new(kb.path("kb/reports/state/agentic-system-batches")).into_iter();
    let bytes: u64 = files
        .map(|file| file.unwrap().metadata().unwrap().len())
        .sum();
    println!(
        "{units} units claimed by {CLAIMANTS} claimants in {took:.1?}, leaving {:.1} MB",
        bytes as f64 / 1e6
    );
    report("batch verify", || kb.clone(), &["batch", "verify", "all"]);
    report("batch sync", || kb.clone(), &["batch", "sync", "all"]);
}
