//! The command line: arguments in, a report out. This is the only layer that touches the terminal.

mod commands;
mod context;
mod opened_run;
mod options;
mod render;
mod report;
pub mod terminal;

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use clap::{CommandFactory, FromArgMatches, Parser};

use self::commands::Command;
use self::context::Context;
use self::render::format::Format;
use self::terminal::Terminal;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::severity::Exit;
use crate::diagnostic::wording::{printable, without_credentials};
use crate::io::disk;
use crate::io::progress::Progress;

const AFTER_HELP: &str = "\
A whole run:
  aas start Notekeeper --git ../notekeeper    prints the run's ID
  aas status <run>                            says what to do next, at any point
  aas draft <run> memory-input                then memory-report, result and review
  aas check <run>
  aas publish <run>

Exit codes:
  0  done, or valid
  1  refused, and nothing public changed; correct it and repeat
  2  could not run
  3  a publication is half done; the message says what to do";

/// Publishes analyses of agentic systems, and proves that their quotes are in the source
#[derive(Parser)]
#[command(name = "aas", bin_name = "aas", version, after_help = AFTER_HELP, max_term_width = 110)]
struct Cli {
    /// Act as if started in DIR
    #[arg(short = 'C', value_name = "DIR", help_heading = "Global options")]
    directories: Vec<OsString>,

    /// Print one JSON object on standard output, on failure too
    #[arg(long, global = true, help_heading = "Global options")]
    json: bool,

    #[command(subcommand)]
    command: Command,
}

pub fn main(arguments: &[OsString]) -> Exit {
    let terminal = Arc::new(Terminal::standard());
    let exit = execute(arguments, &terminal);
    // A reader that went away has changed nothing, but output that was lost is a failure.
    if terminal.finish() {
        exit
    } else {
        exit.max(Exit::CouldNotRun)
    }
}

/// Parses, runs and prints one command line.
pub fn execute(arguments: &[OsString], terminal: &Arc<Terminal>) -> Exit {
    let parsed = Cli::command()
        .try_get_matches_from(arguments)
        .and_then(|matches| Ok((Cli::from_arg_matches(&matches)?, matches)));
    let (cli, matches) = match parsed {
        Ok(parsed) => parsed,
        Err(error) => return usage(&error, arguments, terminal),
    };
    let name = matches.subcommand_name().unwrap_or_default();
    let format = if cli.json || Command::ALWAYS_JSON.contains(&name) {
        Format::Json
    } else {
        cli.command.format()
    };
    let report = working_directory(&cli.directories).and_then(|cwd| {
        cli.command.execute(&Context {
            cwd,
            format,
            terminal: Arc::clone(terminal),
            progress: Arc::clone(terminal) as Arc<dyn Progress>,
            command_line: Cli::command,
            execute,
        })
    });
    let report = report.unwrap_or_else(|findings| Command::refusal(name, findings));
    render::print(&report, format, terminal);
    report.exit
}

fn working_directory(directories: &[OsString]) -> Outcome<PathBuf> {
    let path: PathBuf = [OsString::from(".")].iter().chain(directories).collect();
    path.join(".")
        .canonicalize()
        .map_err(|error| disk::failure("enter the folder", path.display(), &error))
}

fn usage(error: &clap::Error, arguments: &[OsString], terminal: &Terminal) -> Exit {
    let text = error.render().to_string();
    if !error.use_stderr() {
        terminal.out(&if terminal.colours_output() {
            error.render().ansi().to_string()
        } else {
            text
        });
        return Exit::Done;
    }
    let text: String = without_credentials(&text)
        .lines()
        .map(|line| format!("{}\n", printable(line)))
        .collect();
    let flags: Vec<&OsString> = arguments
        .iter()
        .take_while(|argument| *argument != "--")
        .collect();
    let command = Cli::command()
        .ignore_errors(true)
        .try_get_matches_from(arguments)
        .ok();
    let command = command
        .as_ref()
        .and_then(|matches| matches.subcommand_name())
        .unwrap_or_default();
    let asks_for_json = flags
        .iter()
        .any(|flag| *flag == "--json" || *flag == "--format=json")
        || flags.windows(2).any(|pair| pair == ["--format", "json"]);
    if asks_for_json || Command::ALWAYS_JSON.contains(&command) {
        let message = text
            .split("\n\n")
            .next()
            .unwrap_or_default()
            .trim_start_matches("error: ")
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        let findings = Findings::from(Finding::new(
            Code::Usage,
            message,
            format!("see `aas {command} --help`").replace("  ", " "),
        ));
        render::print(&Command::refusal(command, findings), Format::Json, terminal);
    } else {
        terminal.err(&text);
    }
    Exit::CouldNotRun
}

#[cfg(test)]
mod tests {
    use super::*;

    fn leaves(command: &clap::Command, path: &str) -> Vec<(String, clap::Command)> {
        let own = format!("{path}{}", command.get_name());
        let below: Vec<_> = command
            .get_subcommands()
            .flat_map(|sub| leaves(sub, &format!("{own} ")))
            .collect();
        if below.is_empty() {
            vec![(own, command.clone())]
        } else {
            below
        }
    }

    #[test]
    fn every_command_has_an_example_and_a_place_in_the_reference() {
        Cli::command().debug_assert();
        for (name, command) in leaves(&Cli::command(), "") {
            assert!(
                command
                    .get_after_help()
                    .is_some_and(|help| help.to_string().replace(" $RUN", "").contains(&name)),
                "`{name}` has no example"
            );
            assert!(
                include_str!("../../docs/commands.md").contains(&format!(
                    "`{}",
                    name["aas ".len()..]
                        .replace("preview ", "preview <run> ")
                        .split(" <run> ")
                        .next()
                        .unwrap()
                )),
                "`{name}` is not in the reference"
            );
        }
    }
}
