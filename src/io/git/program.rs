//! The user's own `git`: with their configuration, but never a prompt, a hook or an inherited
//! repository.

use std::ffi::OsStr;
use std::io::{self, BufReader, Read, Seek, Write};
use std::path::Path;
use std::process::{Command, Output, Stdio};

use crate::diagnostic::code::Code;
use crate::diagnostic::credentials::masked;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::{clipped, printable};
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

/// A call of `git` that is being put together.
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

    pub fn env(mut self, variable: &str, value: impl AsRef<OsStr>) -> Self {
        self.0.env(variable, value);
        self
    }

    /// Gives it `input` to read.
    pub fn reading(mut self, input: &str) -> Outcome<Self> {
        // Through a file, so that neither side can block on a full pipe.
        let mut file = tempfile::tempfile().map_err(not_started)?;
        file.write_all(input.as_bytes()).map_err(not_started)?;
        file.rewind().map_err(not_started)?;

        self.0.stdin(file);
        Ok(self)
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

        let stderr = match child.stderr.take() {
            Some(stderr) => relay(stderr, progress),
            None => Vec::new(),
        };
        let output = Output {
            status: child.wait().map_err(not_started)?,
            stdout: Vec::new(),
            stderr,
        };
        text_of(output).map(drop)
    }
}

/// Shows Git's commentary to whoever is watching, and returns it without its meters.
fn relay(stderr: impl Read, progress: &dyn Progress) -> Vec<u8> {
    let mut kept = Vec::new();
    let mut line = Vec::new();
    let mut overwritten = Vec::new();

    for byte in BufReader::new(stderr).bytes().map_while(Result::ok) {
        if byte != b'\n' && byte != b'\r' {
            line.push(byte);
            continue;
        }

        if progress.is_watched() {
            let text = String::from_utf8_lossy(&line);
            let text = masked(&text);
            progress.relay(&format!("{}{}", printable(&text), char::from(byte)));
        }

        // A carriage return alone ends a meter. SSH ends its errors with one and a newline.
        let ended = std::mem::take(&mut line);
        if byte == b'\r' {
            overwritten = ended;
            continue;
        }
        let visible = if ended.is_empty() {
            &overwritten
        } else {
            &ended
        };
        kept.extend(visible.iter().chain(b"\n"));
        overwritten.clear();
    }

    kept.append(&mut line);
    kept
}

fn text_of(output: Output) -> Outcome<String> {
    if output.status.success() {
        let text = String::from_utf8_lossy(&output.stdout);
        return Ok(text.trim_end_matches('\n').to_owned());
    }

    let stderr = String::from_utf8_lossy(&output.stderr);
    let stderr = masked(&stderr);
    let one_line = stderr.split_whitespace().collect::<Vec<_>>().join(" ");
    let cause = clipped(&one_line, 600);

    let message = format!("`git` failed ({}): {}", output.status, printable(&cause));
    let help = "remove the cause that Git names, then repeat the command";
    Err(Finding::new(Code::GitFailed, message, help).into())
}

fn not_started(error: io::Error) -> Findings {
    let message = format!("cannot run `git`: {error}");
    let help = "install Git, and put it on the PATH";
    Finding::new(Code::GitFailed, message, help).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Silent;

    impl Progress for Silent {
        fn say(&self, _: &str) {}
        fn is_watched(&self) -> bool {
            false
        }
        fn relay(&self, _: &str) {}
        fn count(&self, _: &str, _: usize, _: usize) {}
    }

    #[test]
    fn meters_are_dropped_and_the_errors_of_ssh_are_kept() {
        let said = b"Counting 1\rCounting 2, done.\nHost key verification failed.\r\nfatal: no";
        assert_eq!(
            relay(&said[..], &Silent),
            b"Counting 2, done.\nHost key verification failed.\nfatal: no"
        );
    }
}
