//! What a slow step says while it works. Only `cli` knows where that goes.

pub trait Progress: Send + Sync {
    /// Worth saying anywhere, such as waiting for the lock.
    fn say(&self, message: &str);

    /// Whether a person is watching, so that a running commentary is welcome.
    fn is_watched(&self) -> bool;

    /// One line of Git's commentary, with its own ending.
    fn relay(&self, line: &str);

    /// `done` of `total` things have been dealt with.
    fn count(&self, done: usize, total: usize);
}
