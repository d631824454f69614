//! Makes the store's system calls fail on demand, on this thread.

use std::cell::{Cell, RefCell};
use std::io;

use rustix::io::Errno;

/// What happens at one of the store's calls.
pub enum Fault {
    /// One call fails, and the store may clean up.
    Error,
    /// One call and all after it fail, which leaves the disk as a kill would.
    Kill,
    /// Something else acts just before one call.
    Meanwhile(Box<dyn Fn()>),
}

struct Armed {
    calls_left: usize,
    fault: Fault,
    has_struck: bool,
}

thread_local! {
    static ARMED: RefCell<Option<Armed>> = const { RefCell::new(None) };
    static UNSUPPORTED: Cell<Option<Errno>> = const { Cell::new(None) };
}

/// Runs `action` with `fault` at the store's call number `nth`, from 0. Also says whether that call
/// was reached.
pub fn with<T>(fault: Fault, nth: usize, action: impl FnOnce() -> T) -> (T, bool) {
    ARMED.set(Some(Armed {
        calls_left: nth,
        fault,
        has_struck: false,
    }));
    let value = action();

    let has_struck = ARMED.take().is_some_and(|armed| armed.has_struck);
    (value, has_struck)
}

/// Runs `action` as if on a file system that answers every optional call with `error`, as network
/// and FUSE file systems do.
pub fn on_basic_file_system<T>(error: Errno, action: impl FnOnce() -> T) -> T {
    UNSUPPORTED.set(Some(error));
    let value = action();

    UNSUPPORTED.set(None);
    value
}

pub(super) fn refuse_optional_call() -> io::Result<()> {
    match UNSUPPORTED.get() {
        Some(error) => Err(error.into()),
        None => Ok(()),
    }
}

pub(super) fn strike() -> io::Result<()> {
    ARMED.with_borrow_mut(|armed| {
        let Some(armed) = armed else {
            return Ok(());
        };
        if armed.calls_left > 0 {
            armed.calls_left -= 1;
            return Ok(());
        }

        let is_first_strike = !armed.has_struck;
        armed.has_struck = true;
        match &armed.fault {
            Fault::Kill => Err(io::ErrorKind::StorageFull.into()),
            Fault::Error if is_first_strike => Err(io::ErrorKind::StorageFull.into()),
            Fault::Meanwhile(act) if is_first_strike => {
                act();
                Ok(())
            }
            Fault::Error | Fault::Meanwhile(_) => Ok(()),
        }
    })
}
