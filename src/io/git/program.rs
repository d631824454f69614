//! The user's own `git`: with their configuration, but never a prompt, a hook or an inherited repository.

use std::ffi::OsStr;
use std::io::{self, BufReader, Read};
use std::path::Path;
use std::process::{Command, Output, Stdio};

use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::{clipped, printable, without_credentials};
use crate::io::lock::Lock;
use crate::io::progress::Progress;

/// What Git exports to a hook, and what else would point it at another repository.
const LOCATING_VARIABLES: [&str; 14] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_QUARANTINE_PATH",
    "GIT_NAMESPACE",
    "GIT_PREFIX",
    "GIT_GRAFT_FILE",
    "GIT_SHALLOW_FILE",
    "GIT_REPLACE_REF_BASE",
    "GIT_CONFIG",
];

pub struct Git(Command);

impl Git {
    fn new() -> Self {
        let mut command = Command::new("git");
        for variable in LOCATING_VARIABLES {
            command.env_remove(variable);
        }
        command.envs([
            ("GIT_TERMINAL_PROMPT", "0"),
            ("GCM_INTERACTIVE", "never"),
            ("GIT_NO_REPLACE_OBJECTS", "1"),
        ]);
        command
            .args(["-c", "core.hooksPath=/dev/null"])
            .stdin(Stdio::null());
        Self(command)
    }

    /// Runs in a folder, as a person there would.
    pub fn within(folder: &Path) -> Self {
        Self::new().args([OsStr::new("-C"), folder.as_os_str()])
    }

    /// Runs on exactly this Git folder.
    pub fn of(git_dir: &Path) -> Self {
        Self::new().args([OsStr::new("--git-dir"), git_dir.as_os_str()])
    }

    pub fn args(mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.0.args(arguments);
        self
    }

    pub fn env(mut self, variable: &str, value: &str) -> Self {
        self.0.env(variable, value);
        self
    }

    /// Its output, less the last newline.
    pub fn run(mut self) -> Outcome<String> {
        text_of(self.0.output().map_err(not_started)?)
    }

    /// Like [`Self::run`], for a question to which exit code 1 means "none".
    pub fn answer(mut self) -> Outcome<Option<String>> {
        let output = self.0.output().map_err(not_started)?;
        if output.status.code() == Some(1) {
            Ok(None)
        } else {
            text_of(output).map(Some)
        }
    }

    /// Runs a clone or a fetch, which keeps `lock` for as long as it lives.
    pub fn transfer(mut self, lock: &Lock, progress: &dyn Progress) -> Outcome<()> {
        self.0
            .stdin(lock.share().map_err(not_started)?)
            .stdout(Stdio::null())
            .stderr(Stdio::piped());
        let mut child = self.0.spawn().map_err(not_started)?;
        let (mut said, mut line) = (Vec::new(), Vec::new());
        for byte in child
            .stderr
            .take()
            .into_iter()
            .flat_map(|stderr| BufReader::new(stderr).bytes())
            .map_while(Result::ok)
        {
            if byte != b'\n' && byte != b'\r' {
                line.push(byte);
                continue;
            }
            if progress.is_watched() {
                progress.relay(&format!(
                    "{}{}",
                    printable(&without_credentials(&String::from_utf8_lossy(&line))),
                    char::from(byte)
                ));
            }
            // A line that ends in a carriage return is a meter, which the next line overwrites.
            if byte == b'\n' {
                said.extend(line.iter().chain(b"\n"));
            }
            line.clear();
        }
        said.append(&mut line);
        text_of(Output {
            status: child.wait().map_err(not_started)?,
            stdout: Vec::new(),
            stderr: said,
        })
        .map(drop)
    }
}

fn text_of(output: Output) -> Outcome<String> {
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout)
            .trim_end_matches('\n')
            .to_owned());
    }
    let said = String::from_utf8_lossy(&output.stderr);
    let said = without_credentials(&said)
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    let message = format!(
        "`git` failed ({}): {}",
        output.status,
        printable(&clipped(&said, 600))
    );
    Err(Finding::new(
        Code::GitFailed,
        message,
        "remove the cause that Git names, then repeat the command",
    )
    .into())
}

fn not_started(error: io::Error) -> Findings {
    Finding::new(
        Code::GitFailed,
        format!("cannot run `git`: {error}"),
        "install Git, and put it on the PATH",
    )
    .into()
}
