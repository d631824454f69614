//! A child process with limits on its time and memory.

use std::io::{self, Read};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use rustix::process::{Resource, getrlimit, setrlimit};

/// What a child may use.
pub struct Limits {
    pub time: Duration,
    /// In bytes of address space.
    pub memory: u64,
}

/// How a child ended.
#[derive(PartialEq, Debug)]
pub enum Ended {
    /// With success, and with this output.
    Finished(Vec<u8>),
    OutOfTime,
    /// By a signal, a panic or any other failure.
    Crashed,
}

/// Runs `command`, and kills it once `time` has passed. What it says on standard error is dropped.
pub fn run(command: &mut Command, time: Duration) -> io::Result<Ended> {
    command
        // mimalloc would reserve a gibibyte before `main`, and so before the limit on memory is set.
        .env("MIMALLOC_ARENA_RESERVE", "0")
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut child = command.spawn()?;

    let stdout = child.stdout.take();
    let (sender, receiver) = mpsc::channel();
    let reader = thread::Builder::new().spawn(move || {
        let mut output = Vec::new();
        if let Some(mut stdout) = stdout {
            // Output that is cut short does not parse, which the caller reports.
            let _ = stdout.read_to_end(&mut output);
        }
        sender.send(output)
    });

    let output = match &reader {
        Ok(_) => receiver.recv_timeout(time).ok(),
        Err(_) => None,
    };
    if output.is_none() {
        child.kill()?;
    }
    let status = child.wait()?;
    reader?;

    Ok(match output {
        None => Ended::OutOfTime,
        Some(output) if status.success() => Ended::Finished(output),
        Some(_) => Ended::Crashed,
    })
}

/// Lowers this process's own limits, as the child does before it reads anything.
pub fn limit_this_process(limits: &Limits) {
    lower(Resource::As, limits.memory);
    lower(Resource::Core, 0);
    // The parent keeps the time. This only ends a child whose parent was killed.
    lower(Resource::Cpu, 2 * limits.time.as_secs());
}

/// macOS may refuse a limit on memory, and the work then goes ahead without one.
fn lower(resource: Resource, limit: u64) {
    let mut limits = getrlimit(resource);
    limits.current = Some(limits.current.unwrap_or(limit).min(limit));
    let _ = setrlimit(resource, limits);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ended(script: &str, time: Duration) -> Ended {
        run(Command::new("sh").args(["-c", script]), time).unwrap()
    }

    #[test]
    fn each_way_to_end_is_told_apart() {
        let ample = Duration::from_secs(600);
        assert_eq!(ended("printf a", ample), Ended::Finished(b"a".to_vec()));
        assert_eq!(ended("printf a; exit 101", ample), Ended::Crashed);
        assert_eq!(ended("exec sleep 600", Duration::ZERO), Ended::OutOfTime);
    }
}
