use clap::Args;
use clap_complete::Shell;
use serde::Serialize;

use crate::cli::context::Context;
use crate::cli::report::{Answer, Report};

/// Print a shell's completion script
#[derive(Args)]
#[command(
    after_help = "Example:\n  aas completions bash > ~/.local/share/bash-completion/completions/aas"
)]
pub struct Completions {
    /// The shell to complete in
    shell: Shell,
}

impl Completions {
    pub fn execute(&self, context: &Context) -> Report {
        let mut command_line = (context.command_line)();
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command_line, "aas", &mut script);

        Report::of(&Script {
            script: String::from_utf8_lossy(&script).into_owned(),
        })
    }
}

#[derive(Serialize)]
struct Script {
    script: String,
}

impl Answer for Script {
    fn text(&self) -> String {
        self.script.clone()
    }
}
