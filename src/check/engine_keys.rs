//! The keys of front matter that `aas` writes and checks itself, whatever a document's type is.

/// A result's list of its sources.
pub const FROZEN_SOURCES: &str = "frozen-sources";
/// The run whose analysis a revised review was carried over from.
pub const REVISES: &str = "revises";
/// What the analyst changed in a revised review.
pub const REVISION_NOTE: &str = "revision-note";

/// No schema sees these, so a knowledge base's own never has to allow them.
pub const ALL: [&str; 3] = [FROZEN_SOURCES, REVISES, REVISION_NOTE];
