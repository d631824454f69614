//! `aas` publishes analyses of agentic systems, and proves that their quotes are in the source.
//!
//! The command line is the interface, so the library offers only [`run`]. `docs/architecture.md` describes what
//! lies behind it.

mod batch;
mod check;
mod cli;
mod diagnostic;
mod io;
mod kb;
mod model;
mod run;
mod source;
mod syntax;
#[cfg(test)]
mod testing;
mod workspace;

use std::ffi::OsString;
use std::process::ExitCode;

/// Runs one `aas` command line, whose first item is the program's name, on this process's standard streams.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    let arguments: Vec<OsString> = arguments.into_iter().map(Into::into).collect();
    ExitCode::from(cli::main(&arguments) as u8)
}
