//! Tests that need to reach inside: the source's shape, faults in the store, and seeded properties of whole commands.

mod architecture;
#[allow(dead_code, reason = "the end-to-end tests use the rest")]
#[path = "../../tests/cli/auditing.rs"]
mod auditing;
mod faults;
mod finding_codes;
mod imports;
mod model;
mod properties;
#[path = "../../tests/cli/revising.rs"]
mod revising;
mod revisions;
#[allow(dead_code, reason = "the end-to-end tests use the rest")]
#[path = "../../tests/cli/sealed.rs"]
mod sealed;
mod seals;
#[allow(dead_code, reason = "the end-to-end tests use the rest")]
#[path = "../../tests/cli/support.rs"]
pub mod support;
mod two_clones;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, Mutex};

use proptest::test_runner::{Config, RngSeed};

use crate::cli::{self, terminal::Terminal};

/// The same cases on every run, so that a failure is never luck.
pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(0xaa5),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..Config::default()
    }
}

#[derive(Clone, Default)]
struct Captured(Arc<Mutex<Vec<u8>>>);

impl Write for Captured {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Runs a command on this thread, where the store's faults are armed.
fn execute(cwd: &Path, arguments: &[&str]) -> support::Output {
    let out = Captured::default();
    let err = Captured::default();
    let line: Vec<OsString> = ["aas", "-C", cwd.to_str().unwrap()]
        .iter()
        .chain(arguments)
        .map(Into::into)
        .collect();
    let code = cli::execute(
        &line,
        &Arc::new(Terminal::writing_to(out.clone(), err.clone())),
    ) as i32;
    let text = |stream: Captured| String::from_utf8(stream.0.lock().unwrap().clone()).unwrap();
    support::Output {
        code,
        stdout: text(out),
        stderr: text(err),
    }
}
