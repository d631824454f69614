//! Input that is too big, too deep, not a file, or out to steer the terminal.

use std::process::Stdio;

use crate::command;
use crate::support::*;

#[test]
fn input_past_a_limit_is_refused_by_the_limits_name() {
    let run = Kb::new().start().written();
    let text = read(run.file("review-candidate.md"));
    for (old, new, limit) in [
        ("SLOT", "word ".repeat(4 << 20), "16 MiB"),
        (
            "type:",
            format!("padding: {}\ntype:", "x".repeat(300 << 10)),
            "256 KiB",
        ),
        (
            "type:",
            format!(
                "big: &big {}\nmany: [{}]\ntype:",
                "x".repeat(100_000),
                "*big, ".repeat(20_000)
            ),
            "256 KiB",
        ),
        (
            "type:",
            format!(
                "deep: {}{}\ntype:",
                "[".repeat(100_000),
                "]".repeat(100_000)
            ),
            "64 levels",
        ),
    ] {
        put(run.file("review-candidate.md"), swap(&text, old, &new));
        assert!(
            run.aas("prepare", &[])
                .refused("limit-exceeded")
                .says(limit)
                .stderr
                .len()
                < 2000
        );
    }
}

#[test]
fn awkward_markdown_gets_a_short_verdict() {
    let run = Kb::new().start().written();
    let text = read(run.file("review-candidate.md"));

    // Only the last one says anything false.
    for (awkward, code) in [
        (">".repeat(50_000), 0),
        ("[".repeat(200_000), 0),
        ("*a ".repeat(50_000), 0),
        (format!("{} `gone.py:1`", "word ".repeat(200_000)), 1),
    ] {
        put(
            run.file("review-candidate.md"),
            swap(&text, "SLOT", &awkward),
        );

        let output = run.aas("check", &["review"]);
        output.exits(code);
        assert!(output.stderr.len() < 2000, "{}", output.stderr);
    }
}

#[test]
fn only_regular_files_are_opened() {
    let run = Kb::new().start().written();
    std::fs::remove_file(run.file("memory-input.md")).unwrap();
    assert!(
        std::process::Command::new("mkfifo")
            .arg(run.file("memory-input.md"))
            .status()
            .unwrap()
            .success()
    );
    run.is_refused("not-a-file");
    run.kb
        .aas(&[
            "start",
            "X",
            "--capture=/dev/zero",
            "--label=v1",
            "--identity=x",
        ])
        .refused("not-a-file");
}

#[test]
fn thousands_of_quotes_from_one_file_are_each_checked() {
    let kb = Kb::new();
    let lines: Vec<String> = (0..20_000)
        .map(|number| format!("value_{number} = compute({number})"))
        .collect();
    let revision = kb.add_to_source("big.py", lines.join("\n"));
    let quotes: String = lines
        .iter()
        .step_by(10)
        .map(|line| format!("> {line}\n> --- `big.py` @ `{revision}`\n\n"))
        .collect();
    let run = kb.start().written_with("review", |text| {
        swap(
            text,
            "SLOT",
            &swap(&quotes, "compute(1500)", "compute(1501)"),
        )
    });
    assert_eq!(
        run.aas("prepare", &["--json"])
            .refused("quote-not-found")
            .json()["findings"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
}

#[test]
fn control_characters_are_never_printed_raw() {
    let kb = Kb::new();
    kb.add_to_source("odd\u{1b}.txt", "a\u{1b}[2J\u{9b}\n");
    let run = kb
        .start()
        .written_with("review", |text| swap(text, LINE, "\u{1b}[2J\u{9b}\u{202e}"));
    for output in [
        run.aas("check", &[]),
        run.aas("source grep", &["a", "--json"]),
        run.aas("source ls", &[]),
        run.aas("source grep", &["a"]),
        kb.aas(&["explain", "\u{1b}"]),
    ] {
        assert!(
            output.text().contains("1b")
                && !output.text().contains(['\u{1b}', '\u{9b}', '\u{202e}']),
            "{output:?}"
        );
    }
}

#[test]
fn a_closed_pipe_changes_no_exit_code_and_a_full_disk_is_a_failure() {
    let kb = Kb::new();
    let run = kb.published();
    let exit = |stdout: Stdio| {
        command(&kb.root, &["verify", "--json"])
            .stdout(stdout)
            .stderr(Stdio::null())
            .status()
            .unwrap()
            .code()
    };
    let closed = || Stdio::from(std::io::pipe().unwrap().1);
    assert_eq!(exit(closed()), Some(0));
    if let Ok(full) = std::fs::File::options().write(true).open("/dev/full") {
        assert_eq!(exit(full.into()), Some(2));
    }
    append(run.retained(), "\n");
    assert_eq!(exit(closed()), Some(1));
}

#[test]
fn a_tree_that_stands_for_billions_of_paths_is_no_strain() {
    let kb = Kb::new();
    let in_source = |arguments: &[&str]| git(&kb.source, arguments);
    let mut tree = in_source(&["rev-parse", "HEAD:src"]);
    for _ in 0..10 {
        put(
            kb.folder.join("listing"),
            (0..10)
                .map(|name| format!("040000 tree {tree}\t{name}\n"))
                .collect::<String>(),
        );
        let listing = std::fs::File::open(kb.folder.join("listing")).unwrap();
        tree = Output::of(
            isolated("git")
                .current_dir(&kb.source)
                .arg("mktree")
                .stdin(listing),
        )
        .stdout
        .trim()
        .to_owned();
    }
    let bomb = in_source(&["commit-tree", "-m", "bomb", &tree]);
    let run = kb.start_with("Bomb", &["--git=../source", "--rev", &bomb]);
    put(
        run.file("memory-report.md"),
        "---\ntype: x\n---\n`example.com:443` and `gone.py:1`\n",
    );
    assert_eq!(
        run.aas("check", &[])
            .refused("cited-file")
            .stderr
            .matches("[cited-file]")
            .count(),
        1
    );
    run.aas("source grep", &["x"]).refused("limit-exceeded");
}
