//! The program that does a job: a preset, or a command line.

use std::path::{Path, PathBuf};

use rustix::fs::Access;

use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::redact;
use crate::diagnostic::wording::{listed, quote_for_message, shell_word};
use crate::io::disk;

/// How to have a well-known program do one job from its standard input, and nothing else. The
/// source is untrusted text, so none turns off a sandbox or a permission.
struct Preset {
    program: &'static str,
    arguments: &'static [&'static str],
    environment: Option<(&'static str, &'static str)>,
    /// What is written to [`POLICY`].
    policy: Option<&'static str>,
    /// How the program allows the command `{command}`. `{rules}` is the list of these.
    rule: &'static str,
}

/// Where a preset's rules are if they need a file. It lies outside the folder that the agent writes in.
pub const POLICY: &str = "../policy.toml";

#[rustfmt::skip]
const PRESETS: [Preset; 4] = [
    Preset {
        program: "claude",
        arguments: &[
            "--print", "--restricted", "--strict-mcp-config", "--no-session-persistence",
            "--permission-mode=dontAsk", "--tools=Bash,Read,Edit,Write",
            "--allowedTools=Edit(./**),{rules}",
        ],
        environment: None,
        policy: None,
        rule: "Bash(aas {command} *)",
    },
    Preset {
        program: "codex",
        arguments: &[
            "exec", "--sandbox=workspace-write", "--skip-git-repo-check", "--ephemeral",
            "--config=sandbox_workspace_write={network_access=false,exclude_slash_tmp=true,exclude_tmpdir_env_var=true}",
            "--config=web_search=disabled",
            // A login shell may set `PATH` afresh, and lose `aas`.
            "--config=allow_login_shell=false",
        ],
        environment: None,
        policy: None,
        rule: "",
    },
    Preset {
        program: "gemini",
        arguments: &["--skip-trust", "--policy", POLICY, "--prompt=Do this job."],
        environment: None,
        policy: Some(r#"rule = [
  {priority = 998, decision = "deny", toolName = "*"},
  {priority = 999, decision = "allow", toolName = ["read_file", "write_file", "replace"]},
  {priority = 999, decision = "allow", toolName = "run_shell_command", commandPrefix = [{rules}]},
]"#),
        rule: r#""aas {command}""#,
    },
    Preset {
        program: "opencode",
        arguments: &["run", "--pure", "--agent=aas"],
        // An agent's own rules come last, and so win. No rule sees the `>` of `a && b > file`, but a
        // restricted shell refuses it.
        environment: Some((
            "OPENCODE_CONFIG_CONTENT",
            concat!(
                r#"{"shell":"rbash","agent":{"aas":{"mode":"primary","permission":"#,
                r#"{"*":"deny","read":"allow","edit":"allow","bash":{{rules}}}}}}"#,
            ),
        )),
        policy: None,
        rule: r#""aas {command} *":"allow""#,
    },
];

/// A preset with its model, or a command line.
pub struct Agent {
    /// What records call it. A command line's arguments may hold a key, so they are no part of it.
    pub label: String,
    pub program: PathBuf,
    arguments: Vec<String>,
    preset: Option<&'static Preset>,
}

/// How an agent is launched for a job.
pub struct AgentCall {
    pub arguments: Vec<String>,
    pub environment: Option<(&'static str, String)>,
    pub policy: Option<String>,
}

impl Agent {
    /// Reads the value of `flag`.
    pub fn parse(flag: &str, text: &str) -> Outcome<Self> {
        let words = shlex::split(text).unwrap_or_default();
        let Some((first, arguments)) = words.split_first() else {
            let message = format!("`{flag}` is blank, or has a quotation that is not closed");
            let presets = listed(PRESETS.map(|preset| preset.program), "or");
            let help = format!("give a command line, or one of {presets}");
            return Err(Finding::new(Code::Usage, message, help).into());
        };

        let (name, model) = first.split_once(':').unwrap_or((first, ""));
        let preset = PRESETS.iter().find(|preset| preset.program == name);
        let agent = match preset {
            Some(preset) if arguments.is_empty() => Self {
                label: first.trim_end_matches(':').to_owned(),
                program: preset.program.into(),
                arguments: Vec::from_iter((!model.is_empty()).then(|| format!("--model={model}"))),
                preset: Some(preset),
            },
            // A shell would take it for a variable, whose value may well be a key.
            _ if first.split('/').next().is_some_and(|it| it.contains('=')) => {
                let message = format!("`{flag}` starts with a variable, and no shell runs it");
                return Err(Finding::new(Code::Usage, message, "export it instead").into());
            }
            _ => Self {
                label: first.rsplit('/').next().unwrap_or(first).to_owned(),
                program: first.into(),
                arguments: arguments.to_vec(),
                preset: None,
            },
        };

        redact::expect_label(flag, &agent.label)?;
        Ok(agent)
    }

    /// Finds its program from `cwd`, since a job runs elsewhere, and sees that it can be launched.
    pub fn locate(&mut self, cwd: &Path) -> Outcome<()> {
        let name = self.program.to_string_lossy().into_owned();
        let mut folders = vec![PathBuf::new()];
        if !name.contains('/') {
            folders =
                std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
        }

        let refuse = |problem: &str, help: &str| {
            let message = format!("the agent {} {problem}", quote_for_message(&name));
            Err(Finding::new(Code::NotFound, message, help).into())
        };
        let mut paths = folders.iter().map(|folder| cwd.join(folder).join(&name));
        let Some(path) = paths.find(|path| is_executable(path)) else {
            let help = "install it, make it executable, or give its path";
            return refuse("is no program that can be launched here", help);
        };
        if let Some(flaw) = flaw_of_script(&path) {
            let help = "start it with a line such as `#!/bin/sh`, without a carriage return";
            return refuse(&flaw, help);
        }

        self.program = path;
        Ok(())
    }

    /// The preset with its model. Of a command line, neither is known.
    pub fn preset(&self) -> Option<&str> {
        self.preset.map(|_| self.label.as_str())
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.program == other.program && self.arguments == other.arguments
    }

    /// Its launch for a job that may run these commands of `aas`.
    pub fn call(&self, commands: &[&str]) -> AgentCall {
        let Some(preset) = self.preset else {
            return AgentCall {
                arguments: self.arguments.clone(),
                environment: None,
                policy: None,
            };
        };

        let rule = |command: &&str| preset.rule.replace("{command}", command);
        let rules = Vec::from_iter(commands.iter().map(rule)).join(",");
        let fill = |text: &str| text.replace("{rules}", &rules);
        let arguments = preset.arguments.iter().map(|argument| fill(argument));
        AgentCall {
            arguments: arguments.chain(self.arguments.clone()).collect(),
            environment: preset.environment.map(|(name, value)| (name, fill(value))),
            policy: preset.policy.map(fill),
        }
    }

    /// The same launch, as one would type it in the job's folder.
    pub fn command_line(&self, commands: &[&str]) -> String {
        let call = self.call(commands);

        let mut words = Vec::new();
        if let Some((name, value)) = &call.environment {
            words.push(format!("{name}={}", shell_word(value)));
        }
        words.push(shell_word(&self.program.to_string_lossy()).into_owned());
        words.extend(call.arguments.iter().map(|it| shell_word(it).into_owned()));
        words.join(" ")
    }
}

fn is_executable(path: &Path) -> bool {
    path.is_file() && rustix::fs::access(path, Access::EXEC_OK).is_ok()
}

/// Why the kernel would not launch `program`, if that is a text file.
fn flaw_of_script(program: &Path) -> Option<String> {
    let head = disk::read_head(program, "", 256).ok()??;
    let Some(line) = head.strip_prefix(b"#!") else {
        return (!head.contains(&0)).then(|| "is a script that names no interpreter".to_owned());
    };

    let line = String::from_utf8_lossy(line);
    let interpreter = line.trim_start().split([' ', '\t', '\n']).next()?;
    let is_missing = !is_executable(Path::new(interpreter));
    is_missing.then(|| format!("needs {}, which is missing", quote_for_message(interpreter)))
}
