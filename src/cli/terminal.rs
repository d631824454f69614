//! Standard output and standard error, and what they can show.

use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

use crate::diagnostic::wording::printable;
use crate::io::progress::Progress;

/// Work that is over sooner than this gets no progress bar.
const PATIENCE: Duration = Duration::from_millis(500);

/// The two streams that a command writes to, and its progress bar.
pub struct Terminal {
    out: Mutex<Channel>,
    err: Mutex<Channel>,
    began: Instant,
    bar: OnceLock<ProgressBar>,
    clocks: OnceLock<MultiProgress>,
}

struct Channel {
    writer: Box<dyn Write + Send>,
    is_terminal: bool,
    failure: Option<io::Error>,
}

impl Channel {
    fn new(writer: impl Write + Send + 'static, is_terminal: bool) -> Mutex<Self> {
        Mutex::new(Self {
            writer: Box::new(writer),
            is_terminal,
            failure: None,
        })
    }

    /// Does nothing once a write has failed, so that the first failure is the one that is kept.
    fn attempt(&mut self, action: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
        if self.failure.is_none() {
            self.failure = action(&mut self.writer).err();
        }
    }

    fn has_colour(&self) -> bool {
        let is_dumb = std::env::var_os("TERM").is_some_and(|term| term == "dumb");
        let is_declined = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());

        self.is_terminal && !is_dumb && !is_declined
    }
}

fn locked(stream: &Mutex<Channel>) -> MutexGuard<'_, Channel> {
    stream.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Terminal {
    /// This process's standard streams.
    pub fn standard() -> Self {
        let out = Channel::new(BufWriter::new(io::stdout()), io::stdout().is_terminal());
        let err = Channel::new(io::stderr(), io::stderr().is_terminal());
        Self::of(out, err)
    }

    /// Streams that are no terminal.
    pub fn writing_to(out: impl Write + Send + 'static, err: impl Write + Send + 'static) -> Self {
        Self::of(Channel::new(out, false), Channel::new(err, false))
    }

    fn of(out: Mutex<Channel>, err: Mutex<Channel>) -> Self {
        Self {
            out,
            err,
            began: Instant::now(),
            bar: OnceLock::new(),
            clocks: OnceLock::new(),
        }
    }

    fn clear_bar(&self) {
        if let Some(bar) = self.bar.get() {
            bar.finish_and_clear();
        }
    }

    /// Writes to standard output.
    pub fn out(&self, text: &str) {
        self.clear_bar();
        locked(&self.out).attempt(|writer| writer.write_all(text.as_bytes()));
    }

    /// Writes to standard error.
    pub fn err(&self, text: &str) {
        self.clear_bar();
        self.aside(text);
    }

    /// Writes to standard error, after all that was written to standard output before.
    fn aside(&self, text: &str) {
        locked(&self.out).attempt(|writer| writer.flush());
        locked(&self.err).attempt(|writer| writer.write_all(text.as_bytes()));
    }

    /// Whether standard output may have colour.
    pub fn colours_output(&self) -> bool {
        locked(&self.out).has_colour()
    }

    /// Whether standard error may have colour.
    pub fn colours_diagnostics(&self) -> bool {
        locked(&self.err).has_colour()
    }

    /// The width at which to wrap diagnostics. Only a terminal has one.
    pub fn width(&self) -> Option<usize> {
        if !self.is_watched() {
            return None;
        }

        let (terminal_size::Width(width), _) = terminal_size::terminal_size_of(io::stderr())?;
        Some(usize::from(width))
    }

    /// Flushes, and says whether the output was delivered or was no longer wanted.
    pub fn finish(&self) -> bool {
        locked(&self.out).attempt(|writer| writer.flush());

        let cause = match &locked(&self.out).failure {
            Some(error) if error.kind() != ErrorKind::BrokenPipe => error.to_string(),
            _ => return true,
        };
        self.err(&format!(
            "error[io-error]: cannot write to standard output: {cause}\n"
        ));
        false
    }
}

impl Progress for Terminal {
    fn say(&self, message: &str) {
        self.relay(&format!("{}\n", printable(message)));
    }

    fn is_watched(&self) -> bool {
        locked(&self.err).is_terminal
    }

    fn relay(&self, line: &str) {
        match (self.clocks.get(), self.bar.get()) {
            (Some(clocks), _) => {
                // Their `suspend` panics once the terminal is closed. The next tick draws them again.
                let _ = clocks.clear();
                self.aside(line);
            }
            (None, Some(bar)) => bar.suspend(|| self.aside(line)),
            (None, None) => self.aside(line),
        }
    }

    fn clock(&self, label: &str) -> Box<dyn Send> {
        if !self.is_watched() {
            return Box::new(());
        }

        let style = ProgressStyle::with_template("{msg}: {elapsed_precise}")
            .unwrap_or_else(|_| ProgressStyle::default_spinner());
        let clock = ProgressBar::new_spinner()
            .with_style(style)
            .with_message(label.to_owned())
            .with_finish(ProgressFinish::AndClear);
        let clock = self.clocks.get_or_init(MultiProgress::new).add(clock);
        clock.enable_steady_tick(PATIENCE);
        Box::new(clock)
    }

    fn count(&self, label: &str, done: usize, total: usize) {
        if self.began.elapsed() <= PATIENCE || !self.is_watched() {
            return;
        }

        let bar = self.bar.get_or_init(new_bar);
        if bar.prefix() != label || bar.is_finished() {
            bar.reset();
            bar.set_prefix(label.to_owned());
        }
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    }
}

fn new_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix} {wide_bar} {pos}/{len}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::no_length().with_style(style)
}
