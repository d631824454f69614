//! What a slow step says while it works. Only `cli` knows where that goes.

use std::sync::atomic::{AtomicUsize, Ordering};

/// Whoever is waiting for a command.
pub trait Progress: Send + Sync {
    /// Worth saying anywhere, such as waiting for the lock.
    fn say(&self, message: &str);

    /// Whether a person is watching, so that a running commentary is welcome.
    fn is_watched(&self) -> bool;

    /// One line of Git's commentary, with its own ending.
    fn relay(&self, line: &str);

    /// `done` of `total` things have been dealt with, in the work that `label` names.
    fn count(&self, label: &str, done: usize, total: usize);

    /// Shows `label` and a running time to whoever watches, until the answer is dropped.
    fn clock(&self, _label: &str) -> Box<dyn Send> {
        Box::new(())
    }
}

/// Counts the things that one piece of work has dealt with, on any number of threads.
pub struct Counter<'a> {
    progress: &'a dyn Progress,
    label: &'a str,
    done: AtomicUsize,
    total: usize,
}

impl<'a> Counter<'a> {
    /// `label` stands before the bar, such as "verifying reviews".
    pub fn new(progress: &'a dyn Progress, label: &'a str, total: usize) -> Self {
        Self {
            progress,
            label,
            done: AtomicUsize::new(0),
            total,
        }
    }

    /// One more thing is done.
    pub fn tick(&self) {
        let done = self.done.fetch_add(1, Ordering::Relaxed) + 1;
        self.progress.count(self.label, done, self.total);
    }
}
