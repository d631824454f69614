//! Real Git repositories in a temporary folder, and an analyst who fills in drafts.
//!
//! The library's own tests use this too, with an `execute` that stays in the process.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::rc::Rc;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value as Json;
use sha2::{Digest, Sha256};
use tempfile::TempDir;

/// The usual source's identity.
pub const IDENTITY: &str = "https://github.com/example/notekeeper";
/// The line of [`AGENT`] that every document quotes.
pub const LINE: &str = "notes.append(turn.summary)";
/// The usual source's one file, `src/agent.py`.
pub const AGENT: &str =
    "def step(turn, notes):\n    notes.append(turn.summary)\n    return ask(notes)\n";
/// Where the usual run publishes.
pub const REVIEW: &str = "kb/agentic-systems/reviews/notekeeper.md";
/// Each document's name on the command line, and its file.
pub const DOCUMENTS: [(&str, &str); 4] = [
    ("memory-input", "memory-input.md"),
    ("memory-report", "memory-report.md"),
    ("result", "result.md"),
    ("review", "review-candidate.md"),
];

/// A command that sees neither the user's Git configuration nor any network.
pub fn isolated(program: impl AsRef<std::ffi::OsStr>) -> Command {
    let mut command = Command::new(program);
    for (name, _) in std::env::vars() {
        if name.starts_with("GIT_") || name == "XDG_CONFIG_HOME" {
            command.env_remove(name);
        }
    }

    command.envs([
        ("GIT_CONFIG_GLOBAL", "/dev/null"),
        ("GIT_CONFIG_NOSYSTEM", "1"),
        ("GIT_ALLOW_PROTOCOL", "file"),
        ("HOME", "/nonexistent"),
    ]);

    // The same files always make the same commit.
    for role in ["AUTHOR", "COMMITTER"] {
        command
            .env(format!("GIT_{role}_NAME"), "Test")
            .env(format!("GIT_{role}_EMAIL"), "test@example.invalid")
            .env(format!("GIT_{role}_DATE"), "2026-03-14T12:00:00Z");
    }
    command
}

/// Runs Git, which must succeed, and gives its trimmed output.
pub fn git(folder: &Path, arguments: &[&str]) -> String {
    let output = isolated("git")
        .arg("-C")
        .arg(folder)
        .args(arguments)
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "git {arguments:?}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

/// Commits everything, and gives the commit.
pub fn commit(folder: &Path) -> String {
    git(folder, &["add", "--all"]);
    git(
        folder,
        &[
            "-c",
            "maintenance.auto=false",
            "commit",
            "--quiet",
            "--allow-empty",
            "--message=change",
        ],
    );
    git(folder, &["rev-parse", "HEAD"])
}

/// Writes a file, and makes its folders.
pub fn put(path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.as_ref().parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

pub fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

/// Replaces the first `old`, which must be there.
pub fn swap(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "the test's own edit found no {old:?}");
    text.replacen(old, new, 1)
}

/// Replaces the first `old` in a file.
pub fn edit(path: impl AsRef<Path>, old: &str, new: &str) {
    put(&path, swap(&read(&path), old, new));
}

pub fn append(path: impl AsRef<Path>, more: &str) {
    put(&path, read(&path) + more);
}

/// A file's SHA-256, in hex.
pub fn digest(path: impl AsRef<Path>) -> String {
    Sha256::digest(fs::read(path).unwrap())
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

/// Each file below `root` with its digest, Git's own aside.
pub fn tree(root: &Path) -> BTreeMap<String, String> {
    let entries = walkdir::WalkDir::new(root)
        .into_iter()
        .filter_entry(|entry| entry.file_name() != ".git");

    let mut files = BTreeMap::new();
    for entry in entries.filter_map(Result::ok) {
        if entry.file_type().is_file() {
            let path = entry.path().strip_prefix(root).unwrap();
            files.insert(path.display().to_string(), digest(entry.path()));
        }
    }
    files
}

/// How a command ended, and what it printed.
#[derive(Debug)]
pub struct Output {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// Both streams.
    pub fn text(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    pub fn json(&self) -> Json {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("no JSON in {}", self.text()))
    }

    /// The findings of a command that printed JSON.
    pub fn findings(&self) -> Vec<Json> {
        self.json()["findings"].as_array().unwrap().clone()
    }

    /// The code of each of those, in order.
    pub fn codes(&self) -> Vec<String> {
        let code = |finding: &Json| finding["code"].as_str().unwrap().to_owned();
        self.findings().iter().map(code).collect()
    }

    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, code, "{}", self.text());
        self
    }

    #[track_caller]
    pub fn ok(&self) -> &Self {
        self.exits(0)
    }

    /// Either stream holds these words.
    #[track_caller]
    pub fn says(&self, words: &str) -> &Self {
        assert!(
            self.text().contains(words),
            "{words:?} is not in {}",
            self.text()
        );
        self
    }

    /// Exit 1, with a finding of this code.
    #[track_caller]
    pub fn refused(&self, code: &str) -> &Self {
        let mention = if self.stdout.starts_with('{') {
            format!("\"code\": \"{code}\"")
        } else {
            format!("[{code}]")
        };
        self.exits(1).says(&mention)
    }
}

/// A committed knowledge base, with a source beside it.
#[derive(Clone)]
pub struct Kb {
    pub root: PathBuf,
    pub source: PathBuf,
    /// The temporary folder that holds both.
    pub folder: PathBuf,
    _keep: Rc<TempDir>,
}

impl Kb {
    pub fn new() -> Self {
        Self::with_git(&[])
    }

    /// `options` go to `git init`, for both repositories.
    pub fn with_git(options: &[&str]) -> Self {
        let keep = Rc::new(TempDir::new().unwrap());
        let folder = keep.path().canonicalize().unwrap();
        let kb = Self {
            root: folder.join("base"),
            source: folder.join("source"),
            folder,
            _keep: keep,
        };

        let init = ["init", "--quiet", "--template=", "--initial-branch=main"];
        for name in ["base", "source"] {
            git(&kb.folder, &[&init, options, &[name]].concat());
        }

        git(&kb.source, &["remote", "add", "origin", IDENTITY]);
        kb.add_to_source("src/agent.py", AGENT);
        kb.aas(&["init"]).ok();
        commit(&kb.root);
        kb
    }

    /// The same source, with the knowledge base at another root.
    pub fn at(&self, name: &str) -> Self {
        Self {
            root: self.folder.join(name),
            ..self.clone()
        }
    }

    /// A copy of every file, ignored ones too.
    pub fn copy(&self, name: &str) -> Self {
        let copy = self.at(name);
        let _ = fs::remove_dir_all(&copy.root);

        Output::of(Command::new("cp").arg("-a").args([&self.root, &copy.root])).ok();
        copy
    }

    /// Commits a file to the source, and gives the commit.
    pub fn add_to_source(&self, path: &str, content: impl AsRef<[u8]>) -> String {
        put(self.source.join(path), content);
        commit(&self.source)
    }

    pub fn aas(&self, arguments: &[&str]) -> Output {
        super::execute(&self.root, arguments)
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root.join(path)
    }

    /// The published files with their digests.
    pub fn public(&self) -> BTreeMap<String, String> {
        let is_public = |path: &str| {
            path.starts_with("kb/agentic-systems/") || path.starts_with("kb/reports/retained/")
        };
        tree(&self.root)
            .into_iter()
            .filter(|(path, _)| is_public(path) && !path.ends_with(".gitattributes"))
            .collect()
    }

    /// The run whose ID a command printed as JSON.
    pub fn run_of(&self, output: &Output) -> Run {
        Run {
            kb: self.clone(),
            id: output.ok().json()["run_id"].as_str().unwrap().to_owned(),
        }
    }

    pub fn start_with(&self, system: &str, arguments: &[&str]) -> Run {
        let start = ["start", system, "--json", "--date=2026-03-14"];
        self.run_of(&self.aas(&[&start, arguments].concat()))
    }

    /// A run on the usual source, for the usual review.
    pub fn start(&self) -> Run {
        self.start_with("Notekeeper", &["--git", self.source.to_str().unwrap()])
    }

    /// The usual run, written and published, and not committed.
    pub fn published(&self) -> Run {
        let run = self.start().written();
        run.aas("publish", &[]).ok();
        run
    }
}

/// One run in a [`Kb`].
#[derive(Clone)]
pub struct Run {
    pub kb: Kb,
    pub id: String,
}

impl Run {
    /// `command` may be several words.
    pub fn aas(&self, command: &str, arguments: &[&str]) -> Output {
        let mut words: Vec<&str> = command.split(' ').collect();
        words.push(&self.id);
        words.extend(arguments);
        self.kb.aas(&words)
    }

    /// The run of this ID in another knowledge base.
    pub fn within(&self, kb: &Kb) -> Self {
        Self {
            kb: kb.clone(),
            id: self.id.clone(),
        }
    }

    /// A file in the run's folder.
    pub fn file(&self, name: &str) -> PathBuf {
        self.kb.path(&format!(
            "kb/reports/state/agentic-system-analysis/{}/{name}",
            self.id
        ))
    }

    pub fn retained(&self) -> PathBuf {
        self.kb.path(&format!(
            "kb/reports/retained/agentic-system-analysis/{}/result.md",
            self.id
        ))
    }

    /// What `status --json` says of this run.
    pub fn status(&self) -> Json {
        self.aas("status", &["--json"]).ok().json()["runs"][0].clone()
    }

    /// Leaves the run state as a person would have written it, without the lines that `aas` records.
    pub fn forget_inspection(&self) {
        let path = self.file("run-state.md");
        let state = read(&path);

        let lines = state
            .split_inclusive('\n')
            .filter(|line| !line.starts_with("**"));
        put(path, lines.collect::<String>());
    }

    /// Drafts and fills all four documents, ready to publish.
    pub fn written(self) -> Self {
        self.written_with("", str::to_owned)
    }

    /// Drafts and fills all four documents. Each has one true quote and a `SLOT`, and `change` edits those in `names`.
    pub fn written_with(self, names: &str, change: impl Fn(&str) -> String) -> Self {
        let quote = self.true_quote();

        for (name, file) in DOCUMENTS {
            let path = self.file(file);
            let _ = fs::remove_file(&path);
            self.aas("draft", &[name]).ok();

            let mut text = format!("{}\n{quote}\nSLOT\n", filled(&read(&path)));
            if names.split(' ').any(|wanted| wanted == name) {
                text = change(&text);
            }
            put(path, text);
        }
        self
    }

    /// A quote of [`LINE`], wherever in the source `agent.py` is.
    fn true_quote(&self) -> String {
        let listing = self.aas("source ls", &["--recursive"]);
        let mut paths = listing.ok().stdout.lines();
        let file = paths.find(|path| path.ends_with("agent.py")).unwrap();

        self.aas("source quote", &[&format!("{file}:2")])
            .ok()
            .stdout
            .clone()
    }

    /// Both `prepare` and `publish` refuse with this code, and no byte changes.
    #[track_caller]
    pub fn is_refused(&self, code: &str) -> Output {
        let before = tree(&self.kb.root);
        self.aas("prepare", &[]).refused(code);
        let output = self.aas("publish", &[]);
        output.refused(code);
        assert_eq!(tree(&self.kb.root), before);
        output
    }
}

/// A draft with the least that will do in place of each placeholder.
pub fn filled(draft: &str) -> String {
    static PLACEHOLDER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\{\{TODO: (.*)\}\}").unwrap());

    let answer = |asked: &regex::Captures<'_>| match &asked[1] {
        asked if asked.contains("50 to 250") => {
            "A small agent that keeps notes in one file, and reads them on each turn"
        }
        asked if asked.starts_with("one of") => "whole-system",
        asked if asked.starts_with("code-grounded") => "code-grounded",
        asked if asked.starts_with("OBJ records") || asked.starts_with("One line for each") => {
            "- OBJ-1 — the notes."
        }
        _ => "Nothing more.",
    };
    assessed(&PLACEHOLDER.replace_all(draft, answer))
}

/// What [`assessed`] writes.
pub const ASSESSED: &str = "assessment: not-determinable";

/// Assesses the last axis, if none is, since a result that assesses nothing is not published.
pub fn assessed(text: &str) -> String {
    let blank = "assessment: uninspected";
    match text.rsplit_once(blank) {
        Some((before, after))
            if text.matches("assessment: ").count() == text.matches(blank).count() =>
        {
            format!("{before}{ASSESSED}{after}")
        }
        _ => text.to_owned(),
    }
}
