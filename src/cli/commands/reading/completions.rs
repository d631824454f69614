use clap::Args;
use clap_complete::Shell;
use serde_json::json;

use crate::cli::context::Context;
use crate::cli::report::Report;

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
        let mut script = Vec::new();
        clap_complete::generate(
            self.shell,
            &mut (context.command_line)(),
            "aas",
            &mut script,
        );
        let script = String::from_utf8_lossy(&script);
        Report::done(script.as_ref(), json!({"script": script}))
    }
}
