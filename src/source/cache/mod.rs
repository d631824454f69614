//! What all worktrees share and Git ignores: bare clones of sources that were given as URLs, and
//! the texts that were extracted from PDFs and pages.

mod clones;
mod folder;
mod remote;
mod salvage;
mod texts;

pub use self::clones::{fetch, fetch_to_freeze, keep, location, refuse_tracked};
pub use self::folder::{create, holds};
pub use self::texts::{keep_text, text_location};
