//! What is printed in place of running a command: help, the version, or a usage error.

use std::ffi::OsString;

use super::commands::Command;
use super::help::HelpScope;
use super::render::Format;
use super::terminal::Terminal;
use super::{help, render};
use crate::diagnostic::code::Code;
use crate::diagnostic::credentials::masked;
use crate::diagnostic::finding::Finding;
use crate::diagnostic::severity::Exit;
use crate::diagnostic::wording::printable;

/// Prints why `arguments` did not parse. `error` is clap's reason.
pub fn print(
    command_line: clap::Command,
    error: clap::Error,
    arguments: &[OsString],
    terminal: &Terminal,
) -> Exit {
    // Only help needs the groups, so no other command pays for laying them out.
    let with_groups = help::grouped(command_line.clone(), scope(arguments), terminal.width());
    let error = with_groups
        .try_get_matches_from(arguments)
        .err()
        .unwrap_or(error);

    if !error.use_stderr() {
        let help = error.render();
        if terminal.colours_output() {
            terminal.out(&help.ansi().to_string());
        } else {
            terminal.out(&help.to_string());
        }
        return Exit::Done;
    }

    let text = harmless(&error.render().to_string());
    let command = attempted_command(command_line, arguments);
    if asks_for_json(arguments) || Command::ALWAYS_JSON.contains(&command.as_str()) {
        let report = Command::refusal(&command, as_finding(&text, &command).into());
        render::print(&report, Format::Json, terminal);
    } else {
        terminal.err(&text);
    }
    Exit::CouldNotRun
}

fn scope(arguments: &[OsString]) -> HelpScope {
    if arguments.iter().any(|it| it == "--help" || it == "help") {
        HelpScope::All
    } else {
        HelpScope::Weekly
    }
}

/// clap repeats the arguments, which may hold a password or a terminal's escapes.
fn harmless(text: &str) -> String {
    masked(text)
        .lines()
        .map(|line| format!("{}\n", printable(line)))
        .collect()
}

/// The name of the command that was meant, or the empty string if not even that is clear.
fn attempted_command(command_line: clap::Command, arguments: &[OsString]) -> String {
    match command_line
        .ignore_errors(true)
        .try_get_matches_from(arguments)
    {
        Ok(matches) => matches.subcommand_name().unwrap_or_default().to_owned(),
        Err(_) => String::new(),
    }
}

fn asks_for_json(arguments: &[OsString]) -> bool {
    let flags: Vec<&OsString> = arguments
        .iter()
        .take_while(|argument| *argument != "--")
        .collect();

    let in_one_word = flags
        .iter()
        .any(|flag| *flag == "--json" || *flag == "--format=json");
    let in_two_words = flags.windows(2).any(|pair| pair == ["--format", "json"]);
    in_one_word || in_two_words
}

/// The first paragraph of clap's text, on one line.
fn as_finding(text: &str, command: &str) -> Finding {
    let paragraph = text.split("\n\n").next().unwrap_or_default();
    let words: Vec<&str> = paragraph
        .trim_start_matches("error: ")
        .split_whitespace()
        .collect();

    let help = if command.is_empty() {
        "see `aas --help`".to_owned()
    } else {
        format!("see `aas {command} --help`")
    };
    Finding::new(Code::Usage, words.join(" "), help)
}
