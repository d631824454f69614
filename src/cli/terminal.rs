//! Standard output and standard error, and what they can show.

use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use crate::diagnostic::wording::printable;
use crate::io::progress::Progress;

/// Work that is over sooner than this gets no progress bar.
const PATIENCE: Duration = Duration::from_millis(500);

pub struct Terminal {
    out: Mutex<Stream>,
    err: Mutex<Stream>,
    began: Instant,
    bar: OnceLock<ProgressBar>,
}

struct Stream {
    writer: Box<dyn Write + Send>,
    is_terminal: bool,
    failure: Option<io::Error>,
}

impl Stream {
    fn new(writer: impl Write + Send + 'static, is_terminal: bool) -> Mutex<Self> {
        Mutex::new(Self {
            writer: Box::new(writer),
            is_terminal,
            failure: None,
        })
    }

    fn attempt(&mut self, action: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
        if self.failure.is_none() {
            self.failure = action(&mut self.writer).err();
        }
    }

    fn has_colour(&self) -> bool {
        let is_dumb = std::env::var_os("TERM").is_some_and(|term| term == "dumb");
        self.is_terminal
            && !is_dumb
            && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
    }
}

fn locked(stream: &Mutex<Stream>) -> MutexGuard<'_, Stream> {
    stream.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Terminal {
    pub fn standard() -> Self {
        let (out, err) = (io::stdout(), io::stderr());
        let (out_is_terminal, err_is_terminal) = (out.is_terminal(), err.is_terminal());
        Self::of(
            Stream::new(BufWriter::new(out), out_is_terminal),
            Stream::new(err, err_is_terminal),
        )
    }

    /// Streams that are no terminal.
    pub fn writing_to(out: impl Write + Send + 'static, err: impl Write + Send + 'static) -> Self {
        Self::of(Stream::new(out, false), Stream::new(err, false))
    }

    fn of(out: Mutex<Stream>, err: Mutex<Stream>) -> Self {
        Self {
            out,
            err,
            began: Instant::now(),
            bar: OnceLock::new(),
        }
    }

    fn clear_bar(&self) {
        self.bar
            .get()
            .into_iter()
            .for_each(ProgressBar::finish_and_clear);
    }

    pub fn out(&self, text: &str) {
        self.clear_bar();
        locked(&self.out).attempt(|writer| writer.write_all(text.as_bytes()));
    }

    pub fn err(&self, text: &str) {
        self.clear_bar();
        self.aside(text);
    }

    /// Writes to standard error, after all that was written to standard output before.
    fn aside(&self, text: &str) {
        locked(&self.out).attempt(|writer| writer.flush());
        locked(&self.err).attempt(|writer| writer.write_all(text.as_bytes()));
    }

    pub fn colours_output(&self) -> bool {
        locked(&self.out).has_colour()
    }

    pub fn colours_diagnostics(&self) -> bool {
        locked(&self.err).has_colour()
    }

    /// The width at which to wrap diagnostics. Only a terminal has one.
    pub fn width(&self) -> Option<usize> {
        let size = self
            .is_watched()
            .then(|| terminal_size::terminal_size_of(io::stderr()))
            .flatten();
        size.map(|(terminal_size::Width(width), _)| usize::from(width))
    }

    /// Flushes, and says whether the output was delivered or was no longer wanted.
    pub fn finish(&self) -> bool {
        locked(&self.out).attempt(|writer| writer.flush());
        let failure = locked(&self.out)
            .failure
            .as_ref()
            .filter(|error| error.kind() != ErrorKind::BrokenPipe)
            .map(ToString::to_string);
        failure
            .inspect(|error| {
                self.err(&format!(
                    "error[io-error]: cannot write to standard output: {error}\n"
                ))
            })
            .is_none()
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
        match self.bar.get() {
            Some(bar) => bar.suspend(|| self.aside(line)),
            None => self.aside(line),
        }
    }

    fn count(&self, done: usize, total: usize) {
        if self.began.elapsed() > PATIENCE && self.is_watched() {
            let style = || {
                ProgressStyle::with_template("verifying {wide_bar} {pos}/{len}")
                    .unwrap_or_else(|_| ProgressStyle::default_bar())
            };
            self.bar
                .get_or_init(|| ProgressBar::new(total as u64).with_style(style()))
                .set_position(done as u64);
        }
    }
}
