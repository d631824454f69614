//! End-to-end tests of the binary, on real Git repositories.
#![allow(clippy::unwrap_used, reason = "in a test, a panic is the report")]

mod accidents;
mod analyse;
mod auditing;
mod audits;
mod authoring;
mod batch;
mod blind_spots;
mod browse;
mod chain;
mod changes;
mod defaults;
mod diagnostics;
mod evidence;
mod exhibits;
mod formats;
mod gates;
mod incumbent;
mod lifecycle;
mod limits;
mod manual;
mod objections;
mod plain;
mod questions;
mod reading;
mod repositories;
mod revise;
mod revising;
mod sealed;
mod seals;
mod sets;
mod shell_blocks;
mod since;
mod site;
mod sources;
mod staged;
mod supply;
mod support;
mod two_clones;
mod types;
mod variants;
mod verify;
mod vocabulary;
mod withdraw;
mod workspace;

use std::path::Path;
use std::process::Command;

use support::Output;

fn command(cwd: &Path, arguments: &[&str]) -> Command {
    let mut command = support::isolated(env!("CARGO_BIN_EXE_aas"));
    command.current_dir(cwd).args(arguments);
    command
}

fn execute(cwd: &Path, arguments: &[&str]) -> Output {
    let output = Output::of(&mut command(cwd, arguments));
    expect_own_flags(cwd, arguments, &output);
    output
}

/// Holds every command of every test to this: a flag that a repair names by itself is the command's.
fn expect_own_flags(cwd: &Path, arguments: &[&str], output: &Output) {
    let text = output.text();
    let is_repair = |line: &&str| line.contains("help: ") || line.contains(r#""help":"#);
    let is_about_git = |line: &&str| line.contains("`git ");
    let spans = text
        .lines()
        .filter(|line| is_repair(line) && !is_about_git(line))
        .flat_map(|line| line.split('`').skip(1).step_by(2));

    for span in spans.filter(|span| span.starts_with("--") && *span != "---") {
        let flag = span.split([' ', '=']).next().unwrap();
        let usage = Output::of(command(cwd, arguments).arg("--help")).stdout;
        let is_own = usage.is_empty() || usage.contains(&format!(" {flag}"));
        assert!(is_own, "{arguments:?} has no {flag}, but says: {text}");
    }
}

/// Runs the commands side by side.
fn together(cwd: &Path, commands: &[Vec<&str>]) -> Vec<Output> {
    std::thread::scope(|scope| {
        let threads: Vec<_> = commands
            .iter()
            .map(|arguments| scope.spawn(|| execute(cwd, arguments)))
            .collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap())
            .collect()
    })
}
