//! `aas` publishes analyses of agentic systems, and proves that their quotes are in the source.
//!
//! The command line is the interface, so the library offers only [`run`]. `docs/architecture.md` describes what
//! lies behind it.

mod analyse;
mod audit;
mod batch;
mod browse;
mod check;
mod cli;
mod compare;
mod demo;
mod diagnostic;
mod init;
mod io;
mod judging;
mod model;
mod plain;
mod publication;
mod revise;
mod run;
mod seal;
mod site;
mod source;
mod supply;
mod syntax;
#[cfg(test)]
mod testing;
mod verify;
mod withdraw;
mod workspace;

use std::ffi::OsString;
use std::process::ExitCode;

/// Runs one `aas` command line, whose first item is the program's name, on this process's standard streams.
///
/// The text of a PDF or a web page is extracted in a child process. That is this program again if
/// `arguments` are its own, and otherwise the `aas` on the `PATH`.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    let arguments: Vec<OsString> = arguments.into_iter().map(Into::into).collect();
    if let Some(exit) = source::extract::serve(&arguments) {
        return exit;
    }

    ExitCode::from(cli::main(&arguments) as u8)
}
