//! Reads a frozen source, so that an analyst never needs a working tree.

pub mod evidence;
pub mod find;
pub mod list;
pub mod quote;
mod quote_style;
