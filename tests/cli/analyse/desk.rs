//! A knowledge base with a stand-in agent.

use std::path::PathBuf;

use crate::support::*;

pub const AUTHORS: [&str; 4] = ["memory-input", "memory-report", "result", "review"];

/// The auditor calls this wrong, and a correction mends it.
pub const LIE: &str = "\nEvery note is erased after its turn (`src/agent.py:2`).\n";

pub struct Desk {
    pub kb: Kb,
    pub folder: PathBuf,
}

impl Desk {
    pub fn new() -> Self {
        let kb = Kb::new();
        let folder = kb.folder.join("desk");
        put(folder.join("agent.sh"), include_str!("agent.sh"));
        put(folder.join("launches"), "");

        let mut limits = String::new();
        let mut claims = String::new();
        for (line, name) in (1..).zip("abcdefgh".chars()) {
            limits += &format!("most_{name} = {line}0\n");
            claims += &format!("\nThe limit `most_{name}` is {line}0 (`limits.py:{line}`).\n");
        }
        kb.add_to_source("limits.py", limits);
        put(folder.join("claims"), claims);
        Self { kb, folder }
    }

    /// Has the agent run `script` `before-JOB` or `after-JOB`.
    pub fn hook(&self, when: &str, script: &str) -> &Self {
        put(self.folder.join(when), script);
        self
    }

    pub fn claiming(self, claim: &str) -> Self {
        append(self.folder.join("claims"), claim);
        self
    }

    pub fn agent(&self) -> String {
        let folder = self.folder.display();
        format!("sh '{folder}/agent.sh' '{folder}'")
    }

    pub fn aas(&self, arguments: &[&str]) -> Output {
        let agent = self.agent();
        self.kb
            .aas(&[&["analyse", "--json", "--agent", &agent], arguments].concat())
    }

    pub fn analyse(&self, flags: &[&str]) -> Output {
        self.aas(&[&["Notekeeper", "--git=../source"], flags].concat())
    }

    pub fn carry_on(&self, run: &Run, flags: &[&str]) -> Output {
        self.aas(&[&["--run", &run.id], flags].concat())
    }

    /// The run that a command has worked on, however it ended.
    pub fn run_of(&self, output: &Output) -> Run {
        Run {
            kb: self.kb.clone(),
            id: output.json()["run_id"].as_str().unwrap().to_owned(),
        }
    }

    /// The jobs that were launched since this was last asked.
    pub fn launches(&self) -> Vec<String> {
        let launches = self.read("launches");
        put(self.folder.join("launches"), "");
        launches.lines().map(str::to_owned).collect()
    }

    pub fn read(&self, name: &str) -> String {
        read(self.folder.join(name))
    }
}

/// Each launch that a command reports, as its job and its outcome.
pub fn outcomes(output: &Output) -> Vec<String> {
    let json = output.json();
    let jobs = json["jobs"].as_array().unwrap().iter();
    jobs.map(|it| format!("{} {}", it["job"], it["outcome"]).replace('"', ""))
        .collect()
}
