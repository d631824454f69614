//! Input that is too big, too deep, not a file, or out to steer the terminal.

use std::fs::{self, File};
use std::process::Stdio;

use crate::command;
use crate::support::*;

const CANDIDATE: &str = "review-candidate.md";
/// No refusal needs more bytes than this, however large its cause.
const SHORT: usize = 2000;

#[test]
fn input_past_a_limit_is_refused_by_the_limits_name() {
    let run = Kb::new().start().written();
    let text = read(run.file(CANDIDATE));
    let refuses = |candidate: String, limit: &str| {
        put(run.file(CANDIDATE), candidate);
        let output = run.aas("prepare", &[]);
        output.refused("limit-exceeded").says(limit);
        assert!(output.stderr.len() < SHORT);
    };
    let with_keys = |keys: String| swap(&text, "type:", &format!("{keys}\ntype:"));

    refuses(swap(&text, "SLOT", &"word ".repeat(4 << 20)), "16 MiB");
    refuses(
        with_keys(format!("a: {}", "x".repeat(300 << 10))),
        "256 KiB",
    );

    let big = "x".repeat(100_000);
    let aliases = "*big, ".repeat(20_000);
    refuses(
        with_keys(format!("a: &big {big}\nb: [{aliases}]")),
        "256 KiB",
    );

    let nested = "[".repeat(100_000) + &"]".repeat(100_000);
    refuses(with_keys(format!("a: {nested}")), "64 levels");
}

#[test]
fn an_overlong_reason_is_refused_as_that() {
    let run = Kb::new().start();
    let fail = |length| run.aas("fail", &["--reason", &"\u{1b}".repeat(length)]);

    fail(32_001)
        .exits(2)
        .says("the reason is past the limit of 32000 characters");
    fail(32_000).ok();
}

#[test]
fn awkward_markdown_gets_a_short_verdict() {
    let run = Kb::new().start().written();
    let text = read(run.file(CANDIDATE));

    // Only the last one says anything false.
    for (awkward, code) in [
        (">".repeat(50_000), 0),
        ("[".repeat(200_000), 0),
        ("*a ".repeat(50_000), 0),
        ("word ".repeat(200_000) + "`gone.py:1`", 1),
    ] {
        put(run.file(CANDIDATE), swap(&text, "SLOT", &awkward));

        let output = run.aas("check", &["review"]);
        output.exits(code);
        assert!(output.stderr.len() < SHORT, "{}", output.stderr);
    }
}

#[test]
fn findings_past_a_limit_are_summed_up_in_one() {
    let run = Kb::new().start();
    let broken = "[x](gone.md)\n\n".repeat(10_050);
    let run = run.written_with("review", |text| swap(text, "SLOT", &broken));

    let codes = run.aas("check", &["review", "--json"]).exits(1).codes();
    assert_eq!(codes.len(), 10_001);
    assert!(codes.contains(&"too-many-findings".to_owned()));
}

#[test]
fn only_regular_files_are_opened() {
    let run = Kb::new().start().written();
    let input = run.file("memory-input.md");
    fs::remove_file(&input).unwrap();
    Output::of(isolated("mkfifo").arg(input)).ok();
    run.is_refused("not-a-file");

    let device = [
        "start",
        "X",
        "--capture=/dev/zero",
        "--label=v1",
        "--identity=x",
    ];
    run.kb.aas(&device).refused("not-a-file");
}

#[test]
fn thousands_of_quotes_from_one_file_are_each_checked() {
    let kb = Kb::new();
    let line = |number| format!("value_{number} = compute({number})");
    let lines: Vec<String> = (0..20_000).map(line).collect();
    let revision = kb.add_to_source("big.py", lines.join("\n"));

    // Every tenth line is quoted, and one of them wrongly.
    let quote = |line| format!("> {line}\n> --- `big.py` @ `{revision}`\n\n");
    let quotes: String = lines.iter().step_by(10).map(quote).collect();
    let quotes = swap(&quotes, "compute(1500)", "compute(1501)");
    let run = kb
        .start()
        .written_with("review", |text| swap(text, "SLOT", &quotes));

    let output = run.aas("prepare", &["--json"]);
    assert_eq!(output.exits(1).codes(), ["quote-not-found"]);
}

#[test]
fn control_characters_are_never_printed_raw() {
    let kb = Kb::new();
    kb.add_to_source("odd\u{1b}.txt", "a\u{1b}[2J\u{9b}\n");
    let steering = |text: &str| swap(text, LINE, "\u{1b}[2J\u{9b}\u{202e}");
    let run = kb.start().written_with("review", steering);

    for output in [
        run.aas("check", &[]),
        run.aas("evidence", &[]),
        run.aas("source grep", &["a", "--json"]),
        run.aas("source grep", &["a"]),
        run.aas("source ls", &[]),
        run.aas("source show", &["odd\u{1b}.txt", "src/agent.py"]),
        kb.aas(&["explain", "\u{1b}"]),
    ] {
        let text = output.says("1b").text();
        assert!(!text.contains(['\u{1b}', '\u{9b}', '\u{202e}']), "{text:?}");
    }
}

#[test]
fn a_closed_pipe_changes_no_exit_code_and_a_full_disk_is_a_failure() {
    let kb = Kb::new();
    let run = kb.published();
    let exit_code = |stdout: Stdio| {
        let mut verify = command(&kb.root, &["verify", "--json"]);
        Output::of(verify.stdout(stdout)).code
    };
    let closed_pipe = || Stdio::from(std::io::pipe().unwrap().1);

    assert_eq!(exit_code(closed_pipe()), 0);
    if let Ok(full_disk) = File::options().write(true).open("/dev/full") {
        assert_eq!(exit_code(full_disk.into()), 2);
    }

    append(run.retained(), "\n");
    assert_eq!(exit_code(closed_pipe()), 1);
}

/// A tree with ten folders, each of which is `tree`, and has a name of this many digits.
fn tenfold(kb: &Kb, tree: &str, digits: usize) -> String {
    let listing = kb.folder.join("listing");
    let entry = |name| format!("040000 tree {tree}\t{name:0digits$}\n");
    put(&listing, (0..10).map(entry).collect::<String>());

    let mut mktree = isolated("git");
    mktree.current_dir(&kb.source).arg("mktree");
    let output = Output::of(mktree.stdin(File::open(listing).unwrap()));
    output.ok().stdout.trim().to_owned()
}

#[test]
fn a_tree_that_stands_for_billions_of_paths_is_no_strain() {
    let kb = Kb::new();
    let mut tree = git(&kb.source, &["rev-parse", "HEAD:src"]);
    for _ in 0..10 {
        tree = tenfold(&kb, &tree, 1);
    }
    let bomb = git(&kb.source, &["commit-tree", "-m", "bomb", &tree]);
    let run = kb.start_with("Bomb", &["--git=../source", "--rev", &bomb]);

    // An anchor is still told from a port.
    let report = "---\ntype: x\n---\n`example.com:443` and `gone.py:1`\n";
    put(run.file("memory-report.md"), report);
    let codes = run.aas("check", &["--json"]).exits(1).codes();
    assert_eq!(codes.iter().filter(|code| *code == "cited-file").count(), 1);

    run.aas("source grep", &["x"]).refused("limit-exceeded");
}

#[test]
fn nor_is_one_that_stands_for_fewer_but_very_long_paths() {
    let kb = Kb::new();
    let mut tree = git(&kb.source, &["rev-parse", "HEAD:src"]);
    for _ in 0..5 {
        tree = tenfold(&kb, &tree, 4000);
    }
    let bomb = git(&kb.source, &["commit-tree", "-m", "bomb", &tree]);
    let run = kb.start_with("Bomb", &["--git=../source", "--rev", &bomb]);

    run.aas("source grep", &["x"]).refused("limit-exceeded");
}

#[test]
fn a_systems_name_commands_no_runner_in_the_next_step() {
    let run = Kb::new().start_with("a ##[error]b", &[]);
    run.aas("fail", &["--reason=x"]).ok();

    let checked = run.aas("check", &[]);
    assert!(!checked.says("Next:").text().contains("##["));
}
