//! Turns a PDF or a web page into the text that is frozen in its place.
//!
//! [`text_of`] is the one way in. The text is frozen, so what lies behind it may change, provided
//! that the version in `extracted.rs` changes with it.

mod extracted;
mod format;
mod html;
mod pdf;
mod worker;

pub use self::extracted::{Extracted, is_current};
pub use self::format::CaptureFormat;
pub use self::worker::{serve, text_of};
