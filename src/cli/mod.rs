//! The command line: arguments in, a report out. This is the only layer that touches the terminal.

mod agents;
mod analysis;
mod commands;
mod context;
mod help;
mod job;
mod opened_run;
mod options;
mod plain;
mod render;
mod report;
mod stream;
pub mod terminal;
mod usage;

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser};

use self::commands::Command;
use self::context::Context;
use self::render::Format;
use self::report::Report;
use self::terminal::Terminal;
use crate::analyse::folder::JobScope;
use crate::diagnostic::finding::Outcome;
use crate::diagnostic::severity::Exit;
use crate::io::disk;
use crate::io::progress::Progress;

/// Publishes analyses of agentic systems, and proves that their quotes are in the source
#[derive(Parser)]
#[command(name = "aas", bin_name = "aas", version)]
#[command(max_term_width = help::MAX_WIDTH)]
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

/// Runs one command line on the standard streams.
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
    let (cli, matches) = match parse(arguments) {
        Ok(parsed) => parsed,
        Err(error) => return usage::print(Cli::command(), error, arguments, terminal),
    };
    let name = matches.subcommand_name().unwrap_or_default();
    let format = if cli.json || Command::ALWAYS_JSON.contains(&name) {
        Format::Json
    } else {
        cli.command.format()
    };

    let report = match run(&cli, &matches, format, terminal) {
        Ok(report) => report,
        Err(findings) => Command::refusal(name, findings),
    };
    render::print(&report, format, terminal);
    report.exit
}

fn parse(arguments: &[OsString]) -> Result<(Cli, ArgMatches), clap::Error> {
    let matches = Cli::command().try_get_matches_from(arguments)?;
    Ok((Cli::from_arg_matches(&matches)?, matches))
}

fn run(
    cli: &Cli,
    matches: &ArgMatches,
    format: Format,
    terminal: &Arc<Terminal>,
) -> Outcome<Report> {
    let job = JobScope::current()?;
    let cwd = match &job {
        Some(job) => job.root.clone(),
        None => working_directory(&cli.directories)?,
    };

    let context = Context {
        cwd,
        job,
        format,
        terminal: Arc::clone(terminal),
        progress: Arc::clone(terminal) as Arc<dyn Progress>,
        command_line: Cli::command,
        execute,
    };
    match &context.job {
        Some(scope) => job::run(scope, matches, &context, || cli.command.execute(&context)),
        None => cli.command.execute(&context),
    }
}

/// Each `-C` starts where the one before it leads, as in Git.
fn working_directory(directories: &[OsString]) -> Outcome<PathBuf> {
    let mut path = PathBuf::from(".");
    path.extend(directories);

    // The last dot makes this fail for a file.
    path.join(".")
        .canonicalize()
        .map_err(|error| disk::failure("enter the folder", path.display(), &error))
}

#[cfg(test)]
mod tests {
    use super::*;

    const REFERENCE: &str = include_str!("../../docs/commands.md");

    fn built() -> clap::Command {
        let mut root = Cli::command().disable_help_subcommand(true);
        root.build();
        root
    }

    /// Each command that has no commands below it, with its whole name.
    fn leaves(command: &clap::Command, above: &str) -> Vec<(String, clap::Command)> {
        let name = format!("{above}{}", command.get_name());
        if !command.has_subcommands() {
            return vec![(name, command.clone())];
        }

        command
            .get_subcommands()
            .flat_map(|below| leaves(below, &format!("{name} ")))
            .collect()
    }

    #[test]
    fn the_arguments_are_consistent() {
        Cli::command().debug_assert();
    }

    #[test]
    fn every_command_has_an_example() {
        for (name, command) in leaves(&built(), "") {
            let examples = command.get_after_help().map(ToString::to_string);
            let examples = examples.unwrap_or_default().replace(" $RUN", "");

            assert!(examples.contains(&name), "`{name}` has no example");
        }
    }

    /// The flags in `text` that their command lacks. Theirs is the last that a code span or an
    /// example names, and otherwise `own`.
    fn unknown_flags(text: &str, root: &clap::Command, own: Option<&clap::Command>) -> Vec<String> {
        let mut unknown = Vec::new();
        for stretch in text.split(['`', '\n', ';', '"', '\\']) {
            let mut command = own;
            for word in stretch.split([' ', '=', ',', '[', ']', '(', ')', '.', ':', '{']) {
                let below = command.and_then(|command| command.find_subcommand(word));
                match (word, word.strip_prefix("--"), command) {
                    ("aas", ..) => command = Some(root),
                    // Another program's flags follow, or those of a command that is filled in.
                    ("git" | "|" | "command}" | "verb}", ..) => command = None,
                    (_, Some(flag), Some(command)) if flag.starts_with(char::is_alphabetic) => {
                        let mut arguments = command.get_arguments();
                        if !arguments.any(|argument| argument.get_long() == Some(flag)) {
                            unknown.push(format!("{word} in: {stretch}"));
                        }
                    }
                    _ => command = below.or(command),
                }
            }
        }
        unknown
    }

    #[test]
    fn no_help_names_a_flag_that_its_command_lacks() {
        let mut root = Cli::command().term_width(0).max_term_width(0);
        root.build();
        assert_eq!(unknown_flags("`aas pin --fetch`", &root, None).len(), 1);

        let mut unknown = Vec::new();
        for (_, mut command) in leaves(&root, "") {
            let help = command.render_long_help().to_string();
            unknown.extend(unknown_flags(&help, &root, Some(&command)));
        }

        // The help of a finding is known only as a string in the source.
        let sources = walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/src"));
        for path in sources.into_iter().map(|entry| entry.unwrap().into_path()) {
            if let Ok(text) = std::fs::read_to_string(&path) {
                let product = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
                unknown.extend(unknown_flags(product, &root, None));
            }
        }
        assert_eq!(unknown, [""; 0]);
    }

    #[test]
    fn every_command_is_in_the_reference() {
        for (name, _) in leaves(&built(), "") {
            // The steps of `preview` share one row.
            let name = name.trim_start_matches("aas ");
            let row = if name.starts_with("preview ") {
                "preview"
            } else {
                name
            };

            assert!(
                REFERENCE.contains(&format!("`{row}")),
                "`{name}` is not in the reference"
            );
        }
    }

    #[test]
    fn help_lists_every_command_once_under_its_group() {
        let help = help::grouped(Cli::command(), help::HelpScope::All, None)
            .render_help()
            .to_string();

        for command in built()
            .get_subcommands()
            .filter(|command| !command.is_hide_set())
        {
            let row = format!("\n  {} ", command.get_name());
            assert_eq!(help.matches(&row).count(), 1, "{row} in {help}");
        }

        let section = |heading: &str| {
            help.split("\n\n")
                .find(|section| section.starts_with(heading))
                .unwrap()
        };
        assert!(section("Writing").contains("\n  draft "));
        assert!(section("CI").contains("\n  verify "));
    }
}
