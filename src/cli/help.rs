//! The text of `aas -h`, which lists the weekly commands, and of `aas --help`, which lists them all.

use clap::builder::StyledStr;
use clap::builder::styling::Styles;

use super::commands::{GROUPS, WEEKLY};

/// The widest that help gets, on any terminal.
pub const MAX_WIDTH: usize = 110;
/// The width of help that goes to no terminal, as clap has it.
const DEFAULT_WIDTH: usize = 100;

const FIRST_STEPS: &str = "\
Any Markdown file, with no setup:
  aas check NOTES.md

A whole run, by agents:
  aas init --seal --audit
  aas analyse Notekeeper --git ../notekeeper --agent claude";

const MORE: &str = "`aas --help` lists every command, and `aas demo` shows the main ones at work.";

const DETAILS: &str = "\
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

/// How many of the commands a help lists.
#[derive(Clone, Copy)]
pub enum HelpScope {
    Weekly,
    All,
}

/// The same command line, with headings of its own in its help. clap has only one for all commands.
pub fn grouped(
    command_line: clap::Command,
    scope: HelpScope,
    terminal_width: Option<usize>,
) -> clap::Command {
    // A deferred command has no description until it is built.
    let mut built = command_line.clone();
    built.build();
    let visible = || built.get_subcommands().filter(|it| !it.is_hide_set());

    let mut sections = Vec::new();
    let epilogue = match scope {
        HelpScope::Weekly => {
            let commands = WEEKLY.iter().filter_map(|name| built.find_subcommand(name));
            sections.push(("Every week", Vec::from_iter(commands)));
            format!("{FIRST_STEPS}\n\n{MORE}")
        }
        HelpScope::All => {
            for group in GROUPS {
                let commands = visible().filter(|it| (group.has_command)(it.get_name()));
                sections.push((group.heading, commands.collect()));
            }
            format!("{FIRST_STEPS}\n\n{DETAILS}")
        }
    };

    // The names of all groups share one column.
    let listed = sections.iter().flat_map(|(_, commands)| commands);
    let column = listed.map(|it| it.get_name().len()).max().unwrap_or(0) + 2;
    let width = terminal_width.unwrap_or(DEFAULT_WIDTH).min(MAX_WIDTH);
    let styles = command_line.get_styles();
    let header = styles.get_header();

    let mut template = "{about}\n\n{usage-heading} {usage}\n\n".to_owned();
    for (heading, commands) in sections {
        template += &format!("{header}{heading}:{header:#}\n");
        template.extend(commands.iter().map(|it| row(it, styles, column, width)));
        template += "\n";
    }
    template += &format!("{header}Global options:{header:#}\n{{options}}{{after-help}}");

    command_line
        .help_template(StyledStr::from(template))
        .after_help(epilogue)
}

/// A command's name, and from `column` on what it does.
fn row(command: &clap::Command, styles: &Styles, column: usize, width: usize) -> String {
    let literal = styles.get_literal();
    let name = command.get_name();
    let padding = " ".repeat(column - name.len());
    let indent = format!("\n  {:column$}", "");

    let about = command.get_about().map(ToString::to_string);
    let about = about.unwrap_or_default();
    let about = textwrap::wrap(&about, width.saturating_sub(column + 2).max(20)).join(&indent);

    format!("  {literal}{name}{literal:#}{padding}{about}\n")
}
