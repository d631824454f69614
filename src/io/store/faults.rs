//! Makes the store's system calls fail on demand, on this thread.

use std::cell::RefCell;
use std::io;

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
    struck: bool,
}

thread_local! {
    static ARMED: RefCell<Option<Armed>> = const { RefCell::new(None) };
}

/// Runs `action` with `fault` at the store's call number `nth`, from 0. Also says whether that call was reached.
pub fn with<T>(fault: Fault, nth: usize, action: impl FnOnce() -> T) -> (T, bool) {
    ARMED.set(Some(Armed {
        calls_left: nth,
        fault,
        struck: false,
    }));
    let value = action();
    (value, ARMED.take().is_some_and(|armed| armed.struck))
}

pub(super) fn strike() -> io::Result<()> {
    ARMED.with_borrow_mut(|armed| {
        let Some(armed) = armed else { return Ok(()) };
        if armed.calls_left > 0 {
            armed.calls_left -= 1;
            return Ok(());
        }
        match (&armed.fault, std::mem::replace(&mut armed.struck, true)) {
            (Fault::Kill, _) | (Fault::Error, false) => {
                return Err(io::ErrorKind::StorageFull.into());
            }
            (Fault::Meanwhile(act), false) => act(),
            _ => {}
        }
        Ok(())
    })
}
