//! Times whole processes on copies of one small analysis. `docs/performance.md` has the figures.
//!
//! `cargo bench --bench speed -- [REVIEWS]`, `-- follow`, `-- notes` or `-- batch [UNITS]`.
#![allow(clippy::unwrap_used, reason = "in a benchmark, a panic is the report")]

#[allow(dead_code, reason = "the end-to-end tests use the rest")]
#[path = "../cli/support.rs"]
mod support;

use std::path::Path;
use std::time::{Duration, Instant};

use support::{Kb, Output, REVIEW, Run, commit, digest, put, read, swap};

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
    } else if arguments.iter().any(|argument| argument == "follow") {
        time_following();
    } else if arguments.iter().any(|argument| argument == "notes") {
        time_notes();
    } else {
        time_commands(size.unwrap_or(1000));
        time_following();
        time_notes();
    }
}

/// Notes that are committed beside the code, so the source grows with them. Each cites a module of
/// its own and a shared one, and names a function that only a search of everything finds missing.
fn time_notes() {
    for count in [250, 1000, 4000] {
        let kb = Kb::new().at("source");
        for n in 0..count {
            let code = format!("def load_{n}(path):\n    return read(path, {n})\n");
            put(kb.path(&format!("src/m{n}.py")), code);

            let note = format!(
                "It calls `load_{n}()` (`src/m{n}.py:1-2`) from `src/agent.py:2`, and never `drop_{n}()`.\n\n\
                 > return read(path, {n})\n> --- `src/m{n}.py`\n"
            );
            put(kb.path(&format!("notes/n{n}.md")), note);
        }
        commit(&kb.root);

        let name = format!("check of {count} notes");
        report(&name, || kb.clone(), &["check", "notes", "--json"]);
    }
}

/// Prints the median time of a command, each time in the knowledge base that `kb` gives.
fn report(name: &str, kb: impl Fn() -> Kb, arguments: &[&str]) {
    println!("{name:<28}{:>10.1?}", median(kb, arguments));
}

fn median(kb: impl Fn() -> Kb, arguments: &[&str]) -> Duration {
    let mut times: Vec<Duration> = Vec::new();
    for _ in 0..ROUNDS {
        let kb = kb();
        let began = Instant::now();
        kb.aas(arguments).ok();
        times.push(began.elapsed());
    }

    times.sort();
    times[ROUNDS / 2]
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

/// Following is linear if the time for each citation does not grow with their number.
fn time_following() {
    println!("citations of one edited file: the time, and that for each");
    for count in [200, 2_000, 20_000] {
        let kb = cited_and_edited(count);
        let outdated = median(|| kb.clone(), &["outdated", REVIEW]);
        let revise = median(|| kb.copy("trial"), &["revise", REVIEW, "--latest"]);

        for (name, time) in [("outdated", outdated), ("revise", revise)] {
            let name = format!("{name}, {count}");
            println!("{name:<28}{time:>10.1?}{:>10.1?}", time / count);
        }
    }
}

/// A publication that cites `count` functions of one file, in turn by an anchor, a quote and a link.
/// The file has since gained a first line, and every tenth function has been edited.
fn cited_and_edited(count: u32) -> Kb {
    let statement = |number: u32| format!("return slot_{number}(turn)");
    let function = |number: u32, statement: String| format!("def f{number}():\n    {statement}\n");

    let kb = Kb::new();
    let before: String = (0..count).map(|it| function(it, statement(it))).collect();
    let revision = kb.add_to_source("long.py", before);

    let link = format!("{}/blob/{revision}/long.py", support::IDENTITY);
    let mut claims = String::new();
    for number in 0..count {
        let line = 2 * number + 2;
        let quoted = statement(number);
        claims += &match number % 3 {
            0 => format!("It returns (`long.py:{line}`).\n\n"),
            1 => format!("> {quoted}\n> --- `long.py:{line}` @ `{revision}`\n\n"),
            _ => format!("It [returns]({link}#L{line}).\n\n"),
        };
    }
    let run = kb.start();
    let run = run.written_with("result", |draft| swap(draft, "SLOT", &claims));
    run.aas("publish", &[]).ok();
    commit(&kb.root);

    let mut after = "import os\n".to_owned();
    for number in 0..count {
        let ending = if number % 10 == 0 { " or None" } else { "" };
        after += &function(number, statement(number) + ending);
    }
    kb.add_to_source("long.py", after);

    let lag = &kb.aas(&["outdated", "--json"]).ok().json()["reviews"][0];
    assert_eq!(lag["citations_outdated"], count / 10);
    kb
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
