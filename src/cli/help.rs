//! The text of `aas --help`, which lists the commands by who uses them.

use clap::builder::StyledStr;
use clap::builder::styling::Styles;

use super::commands::GROUPS;

/// The widest that help gets, on any terminal.
pub const MAX_WIDTH: usize = 110;
/// The width of help that goes to no terminal, as clap has it.
const DEFAULT_WIDTH: usize = 100;

/// What follows the commands and the options.
pub const EPILOGUE: &str = "\
Any Markdown file, with no setup:
  aas check NOTES.md

A whole run, by agents:
  aas analyse Notekeeper --git ../notekeeper --agent claude

Step by step:
  aas start Notekeeper --git ../notekeeper    prints the run's ID
  aas status <run>                            says what to do next, at any point
  aas draft <run> memory-input                then memory-report, result and review
  aas check <run>
  aas publish <run>

Exit codes:
  0  done, or valid
  1  refused, and nothing public changed; correct it and repeat
  2  could not run
  3  a publication is half done; the message says what to do

`aas help <command>` describes a command, with examples.";

/// The same command line, with a heading in its help for each group of commands. clap has only one
/// heading for all of them.
pub fn grouped(command_line: clap::Command, terminal_width: Option<usize>) -> clap::Command {
    let width = terminal_width.unwrap_or(DEFAULT_WIDTH).min(MAX_WIDTH);
    let styles = command_line.get_styles();
    let header = styles.get_header();

    let mut template = "{about}\n\n{usage-heading} {usage}\n\n".to_owned();
    for group in GROUPS {
        template += &format!("{header}{}:{header:#}\n", group.heading);
        template += &rows(&command_line, group.has_command, styles, width);
        template += "\n";
    }
    template += &format!("{header}Global options:{header:#}\n{{options}}{{after-help}}");

    command_line.help_template(StyledStr::from(template))
}

/// A line for each command of one group: its name, and what it does.
fn rows(
    command_line: &clap::Command,
    is_in_group: fn(&str) -> bool,
    styles: &Styles,
    width: usize,
) -> String {
    let literal = styles.get_literal();
    let listed = || {
        command_line
            .get_subcommands()
            .filter(|command| !command.is_hide_set())
    };

    // The names of all groups share one column.
    let column = listed()
        .map(|command| command.get_name().len())
        .max()
        .unwrap_or(0)
        + 2;
    let indent = format!("\n  {:column$}", "");

    let mut rows = String::new();
    for command in listed().filter(|command| is_in_group(command.get_name())) {
        let name = command.get_name();
        let padding = " ".repeat(column - name.len());
        let about = command
            .get_about()
            .map(ToString::to_string)
            .unwrap_or_default();
        let about = textwrap::wrap(&about, width.saturating_sub(column + 2).max(20)).join(&indent);

        rows += &format!("  {literal}{name}{literal:#}{padding}{about}\n");
    }
    rows
}
