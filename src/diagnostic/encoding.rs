//! The one place where bytes become text. All that `aas` reads is UTF-8, with or without a
//! byte-order mark.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

pub const BYTE_ORDER_MARK: &str = "\u{feff}";

pub fn without_mark(bytes: &[u8]) -> &[u8] {
    let mark = BYTE_ORDER_MARK.as_bytes();
    bytes.strip_prefix(mark).unwrap_or(bytes)
}

/// Whether a file starts as UTF-16 does: with its mark, or with two ASCII characters.
pub fn is_utf16(head: &[u8]) -> bool {
    let has_mark = Encoding::for_bom(head).is_some_and(|(encoding, _)| encoding != UTF_8);
    has_mark
        || matches!(
            head,
            [1..128, 0, 1..128, 0, ..] | [0, 1..128, 0, 1..128, ..]
        )
}

/// Where `bytes` stop being UTF-8, if they do, and how a message says so.
pub fn flaw(bytes: &[u8]) -> Option<(usize, String)> {
    let offset = Encoding::utf8_valid_up_to(bytes);
    let byte = bytes.get(offset)?;
    let cause =
        format!("byte {byte:#04x} is not UTF-8; the file is probably Latin-1 or Windows-1252");
    Some((offset, cause))
}

/// As much as can be made out of a file that is only looked at, and never proved or rewritten.
pub fn legible(bytes: &[u8]) -> Cow<'_, str> {
    let (text, ..) = UTF_8.decode(bytes);
    text
}
