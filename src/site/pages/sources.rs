//! What an analysis rests on.

use serde::Serialize;

use crate::site::address::is_web;
use crate::site::evidence::is_capture;
use crate::source::frozen::FrozenSource;
use crate::source::tree::SourceTree;
use crate::syntax::permalink;

/// One source, and where this site's copy of it came from.
#[derive(Serialize)]
pub struct SourceLine<'a> {
    name: Option<&'a str>,
    label: &'a str,
    is_capture: bool,
    url: Option<String>,
    commit_url: Option<String>,
    revision: &'a str,
    standing: &'static str,
}

/// A line for each source of `tree`.
pub fn lines(tree: &SourceTree) -> Vec<SourceLine<'_>> {
    tree.sources().iter().map(line).collect()
}

fn line(source: &FrozenSource) -> SourceLine<'_> {
    let identity = source.identity.as_str();
    let label = match identity.strip_prefix("https://") {
        Some(rest) => rest,
        None if identity.is_empty() => "Its source",
        None => identity,
    };

    let standing = if source.is_sealed() {
        "Read from the seal that is kept with the analysis."
    } else if source.is_at_hand() {
        "Read from what was supplied when this site was built."
    } else {
        "Not at hand when this site was built."
    };

    let address = source.identity.address_of(&source.revision);
    SourceLine {
        name: source.name.as_deref(),
        label,
        is_capture: is_capture(source),
        url: is_web(&address).then_some(address),
        commit_url: permalink::to_commit(&source.identity, &source.revision),
        revision: &source.revision,
        standing,
    }
}
