//! Runs an agent so that nothing it starts outlives it, and nothing it prints fills the disk.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, PipeReader, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::thread;
use std::time::{Duration, Instant};

use rustix::fs::{OFlags, fcntl_setfl};
use rustix::process::{Pid, Signal, kill_process_group};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::flag;

use crate::diagnostic::finding::Outcome;
use crate::io::disk;

/// A log has this many bytes of the start of the output, and as many of its end.
const HALF_OF_LOG: usize = 512 << 10;

/// How long an agent has to end what it has started in other groups, before it is killed.
const GRACE: Duration = Duration::from_secs(2);

const SHORTEST_PAUSE: Duration = Duration::from_micros(200);
const LONGEST_PAUSE: Duration = Duration::from_millis(10);

/// Waits for the end of its input, and ends its group. Only `aas` holds the other end of that
/// pipe, so even a `SIGKILL` of `aas` leaves no agent spending money unwatched.
const KEEPER: &str = "trap '' HUP TERM; read -r _; kill -s TERM 0; sleep 2; kill -s KILL 0";

static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// From now on the first interrupt or `SIGTERM` only ends the jobs, and a second ends `aas`. A
/// terminal that closes may hang up twice, so `SIGHUP` never does more than the first.
pub fn catch_signals() -> Outcome<()> {
    register().map_err(|error| disk::failure("catch signals", "aas", &error))
}

fn register() -> io::Result<()> {
    for signal in [SIGINT, SIGTERM] {
        flag::register_conditional_default(signal, Arc::clone(&INTERRUPTED))?;
        flag::register(signal, Arc::clone(&INTERRUPTED))?;
    }

    // A handler would undo `nohup`. Without `unsafe`, only a child can tell that it is in force.
    let mut probe = Command::new("/bin/sh");
    let is_ignored = probe.args(["-c", "kill -s HUP $$"]).status()?.success();
    if !is_ignored {
        flag::register(SIGHUP, Arc::clone(&INTERRUPTED))?;
    }
    Ok(())
}

pub fn is_interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

/// How an agent's process ended.
pub enum AgentExit {
    Exited(ExitStatus),
    TimedOut,
    Interrupted,
}

/// Runs `command` in a process group of its own, with both its outputs going to `log`.
pub fn run(mut command: Command, timeout: Duration, log: File) -> io::Result<AgentExit> {
    let group = ProcessGroup::new()?;
    let (pipe, writer) = io::pipe()?;
    fcntl_setfl(&pipe, OFlags::NONBLOCK)?;
    let mut output = AgentOutput {
        pipe,
        log,
        length: 0,
        tail: VecDeque::new(),
    };

    command.stdout(writer.try_clone()?).stderr(writer);
    let mut child = command.process_group(group.id().as_raw_pid()).spawn()?;

    let began = Instant::now();
    let is_over = || is_interrupted() || began.elapsed() >= timeout;
    let exit = match output.follow(&mut child, is_over)? {
        Some(status) => AgentExit::Exited(status),
        None if is_interrupted() => AgentExit::Interrupted,
        None => AgentExit::TimedOut,
    };

    group.signal(Signal::TERM);
    let asked = Instant::now();
    output.follow(&mut child, || asked.elapsed() >= GRACE)?;
    drop(group);
    // It may have left the group.
    child.kill()?;
    child.wait()?;

    output.finish()?;
    Ok(exit)
}

/// Killed when it is dropped. Its leader is reaped only then, so its ID is never another's.
struct ProcessGroup(Child);

impl ProcessGroup {
    fn new() -> io::Result<Self> {
        let mut keeper = Command::new("/bin/sh");
        keeper.args(["-c", KEEPER]).process_group(0);
        keeper
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        keeper.spawn().map(Self)
    }

    fn id(&self) -> Pid {
        Pid::from_child(&self.0)
    }

    fn signal(&self, signal: Signal) {
        // This fails only if nobody is left in it.
        let _ = kill_process_group(self.id(), signal);
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        self.signal(Signal::KILL);
        let _ = self.0.wait();
    }
}

/// The start of the output is written as it comes, and its end once that is known.
struct AgentOutput {
    pipe: PipeReader,
    log: File,
    length: usize,
    tail: VecDeque<u8>,
}

impl AgentOutput {
    /// Keeps what the child prints until it exits, or until it is time to stop waiting.
    fn follow(
        &mut self,
        child: &mut Child,
        is_over: impl Fn() -> bool,
    ) -> io::Result<Option<ExitStatus>> {
        let mut pause = SHORTEST_PAUSE;
        loop {
            let status = child.try_wait()?;
            let has_read = self.read()?;
            if status.is_some() || is_over() {
                return Ok(status);
            }

            if has_read {
                pause = SHORTEST_PAUSE;
            } else {
                thread::sleep(pause);
                pause = LONGEST_PAUSE.min(2 * pause);
            }
        }
    }

    /// Takes what the pipe holds. It never waits: a process that has left the group may keep it open.
    fn read(&mut self) -> io::Result<bool> {
        let mut bytes = Vec::new();
        if let Err(error) = (&self.pipe)
            .take(HALF_OF_LOG as u64)
            .read_to_end(&mut bytes)
            && error.kind() != io::ErrorKind::WouldBlock
        {
            return Err(error);
        }

        let room = HALF_OF_LOG.saturating_sub(self.length);
        let (head, rest) = bytes.split_at(room.min(bytes.len()));
        self.log.write_all(head)?;
        self.tail.extend(rest);
        self.tail
            .drain(..self.tail.len().saturating_sub(HALF_OF_LOG));
        self.length += bytes.len();
        Ok(!bytes.is_empty())
    }

    fn finish(mut self) -> io::Result<()> {
        let left_out = self.length.saturating_sub(2 * HALF_OF_LOG);
        if left_out > 0 {
            write!(self.log, "\n[{left_out} bytes are left out]\n")?;
        }
        self.log.write_all(self.tail.make_contiguous())
    }
}
