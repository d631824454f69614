//! Asks a second reader about each passage, and records what it answers.

mod answers;
mod controls;
mod hearing;
mod packet;
mod page;
mod record;
mod selection;

pub use self::answers::without_fence;
pub use self::hearing::{Hearing, SecondReader, standing};
pub use self::packet::{DEFAULT_BYTES, Packet};
pub use self::record::{RecordOptions, Recorded};
