//! The folder in which one attempt runs, and what `aas` may do there.
//!
//! ```text
//! aas-job-…/          in the system's temporary folder
//!     job/            where the agent runs and writes
//!     scope.json      the run that its commands work on
//!     bin/            first on its PATH: `aas`, and the restricted shell that a preset needs
//! ```

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::agent::{Agent, POLICY};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::listed;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::{disk, json_file};
use crate::model::file::File;
use crate::model::layout::{DocumentKind, REVIEWS};
use crate::model::run_id::RunId;

/// The variable that holds the path of [`BRIEF`], and so tells `aas` that it runs in a job.
const VARIABLE: &str = "AAS_JOB";
pub const BRIEF: &str = "job.json";
pub const PROMPT: &str = "prompt.md";
const SCOPE: &str = "scope.json";

pub const AUTHOR_COMMANDS: &[&str] = &[
    "source ls",
    "source show",
    "source grep",
    "source quote",
    "explain",
    "check",
    "evidence",
];
/// `check` and `evidence` would show the true text of a control.
pub const AUDITOR_COMMANDS: &[&str] = AUTHOR_COMMANDS.split_at(5).0;

/// What the commands of a job work on.
#[derive(Clone, Serialize, Deserialize)]
pub struct JobScope {
    /// The root of the knowledge base, where those commands act as if started.
    pub root: PathBuf,
    pub run: RunId,
    /// The name of the run's review, once that is published.
    pub review: Option<String>,
    /// What the driver was given as `--source`, and where those paths start.
    pub given_sources: Option<(Vec<String>, PathBuf)>,
    /// The file names of the documents that the job writes. An auditor has none.
    pub documents: Vec<String>,
    #[serde(skip)]
    pub folder: PathBuf,
}

impl JobScope {
    pub fn of(run: &RunId, base: &KnowledgeBase) -> Self {
        Self {
            root: base.root.clone(),
            run: run.clone(),
            review: None,
            given_sources: None,
            documents: Vec::new(),
            folder: PathBuf::new(),
        }
    }

    /// The job in which this process runs, if it runs in one.
    pub fn current() -> Outcome<Option<Self>> {
        let Some(brief) = std::env::var_os(VARIABLE).filter(|path| !path.is_empty()) else {
            return Ok(None);
        };

        let folder = Path::new(&brief).with_file_name("");
        let Some(scope) = json_file::read::<Self>(&folder.join(".."), SCOPE)? else {
            let message = format!("`{VARIABLE}` names no job that is under way");
            return Err(Finding::new(Code::Usage, message, "the job is over, so stop").into());
        };
        Ok(Some(Self { folder, ..scope }))
    }

    /// Whether an argument means the job's own run.
    pub fn is_named_by(&self, argument: &str) -> bool {
        let name = argument
            .strip_prefix(&format!("{REVIEWS}/"))
            .unwrap_or(argument);
        let stem = name.strip_suffix(".md").unwrap_or(name);
        argument == self.run.as_str() || self.review.as_deref() == Some(stem)
    }

    pub fn commands(&self) -> &'static [&'static str] {
        if self.documents.is_empty() {
            AUDITOR_COMMANDS
        } else {
            AUTHOR_COMMANDS
        }
    }

    pub fn commands_in_words(&self) -> String {
        listed(self.commands().iter().map(|it| format!("aas {it}")), "and")
    }

    pub fn kinds(&self) -> Vec<DocumentKind> {
        let is_written =
            |kind: &DocumentKind| self.documents.iter().any(|it| it == kind.file_name());
        DocumentKind::ALL.into_iter().filter(is_written).collect()
    }

    /// A file of the job's folder, under the path that it would have in the run's. A symlink could
    /// lead to what the agent may not read, so it is no file.
    pub fn read(&self, name: &str) -> Outcome<Option<Rc<File>>> {
        let path = self.folder.join(name);
        let in_run = self.run.file(name);
        if path.is_symlink() {
            return Err(disk::not_a_file(&in_run));
        }
        disk::read(&path, &in_run)
    }

    /// The same findings, with the paths that their files have in the job's folder.
    pub fn localised(&self, findings: Findings) -> Findings {
        let folder = format!("{}/", self.run.folder());
        findings.map(|finding| Finding {
            path: finding.path.map(|path| path.replace(&folder, "")),
            ..finding
        })
    }
}

/// Removed when it is dropped.
pub struct JobFolder {
    top: TempDir,
    pub scope: JobScope,
}

impl JobFolder {
    /// A new folder that holds `files`, by their names.
    pub fn create(
        base: &KnowledgeBase,
        mut scope: JobScope,
        files: &[Rc<File>],
    ) -> io::Result<Self> {
        let top = tempfile::Builder::new()
            .prefix("aas-job-")
            .permissions(Permissions::from_mode(0o700))
            .tempdir_in(temporary_folder(base)?)?;
        scope.folder = top.path().join("job");

        fs::create_dir(&scope.folder)?;
        for file in files {
            fs::write(scope.folder.join(file.path.file_name()), file.bytes())?;
        }
        fs::write(top.path().join(SCOPE), serde_json::to_vec(&scope)?)?;
        fs::create_dir(top.path().join("bin"))?;
        symlink(std::env::current_exe()?, top.path().join("bin/aas"))?;
        symlink("/bin/bash", top.path().join("bin/rbash"))?;
        Ok(Self { top, scope })
    }

    /// What launches `agent` here.
    pub fn command(&self, agent: &Agent) -> io::Result<Command> {
        let folder = &self.scope.folder;
        let call = agent.call(self.scope.commands());
        if let Some(policy) = call.policy {
            fs::write(folder.join(POLICY), policy)?;
        }

        let mut path = self.top.path().join("bin").into_os_string();
        path.push(":");
        path.push(std::env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into()));

        let mut command = Command::new(&agent.program);
        command
            .args(call.arguments)
            .envs(call.environment)
            .env(VARIABLE, folder.join(BRIEF))
            .env("PATH", path)
            // Some agents take their folder from these, and not from the kernel.
            .env("PWD", folder)
            .env_remove("OLDPWD")
            .current_dir(folder)
            .stdin(fs::File::open(folder.join(PROMPT))?);
        Ok(command)
    }
}

/// Within the knowledge base, an agent would find the earlier review round it.
fn temporary_folder(base: &KnowledgeBase) -> io::Result<PathBuf> {
    let folder = std::env::temp_dir().canonicalize()?;
    if folder.starts_with(&base.root) {
        return Err(io::Error::other("`TMPDIR` lies in the knowledge base"));
    }
    Ok(folder)
}
