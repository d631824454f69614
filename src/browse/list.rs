//! Lists the folders of a source, and the cells of a notebook.

use serde::Serialize;

use crate::diagnostic::finding::Outcome;
use crate::diagnostic::wording::clipped;
use crate::io::git::Kind;
use crate::source::notebook::{self, Cell, is_notebook};
use crate::source::scan::{files, tidied};
use crate::source::tree::SourceTree;
use crate::syntax::place::{Place, Section};

const LONGEST_FIRST_LINE: usize = 72;

/// What stands at a path.
#[derive(Default, Serialize)]
pub struct Listing {
    /// Each as `source show` takes it. A last `/` marks a folder or a submodule.
    pub paths: Vec<String>,
    /// For a notebook, more about each of `paths`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cells: Vec<CellSummary>,
}

/// Enough of a notebook's cell to find it by.
#[derive(Serialize)]
pub struct CellSummary {
    pub cell: u64,
    pub kind: String,
    pub first_line: String,
}

/// The entries of a folder, or every file below it, or the cells of a notebook.
pub fn list(tree: &SourceTree, path: &str, recursive: bool) -> Outcome<Listing> {
    let path = tidied(path);
    let entries = match tree.kind_at(path)? {
        Some(Kind::Folder) if !recursive => tree.children(path)?,
        Some(Kind::File) if is_notebook(path) => return cells(tree, path),
        _ => files(tree, path)?,
    };

    let marked = entries.into_iter().map(|entry| match entry.kind {
        Kind::File => entry.path,
        Kind::Folder | Kind::Submodule => entry.path + "/",
    });
    Ok(Listing {
        paths: marked.collect(),
        cells: Vec::new(),
    })
}

fn cells(tree: &SourceTree, path: &str) -> Outcome<Listing> {
    let mut place = Place::whole(path);
    let cells = notebook::cells(&tree.text(&place)?.to_bytes()?, path)?;

    let mut listing = Listing::default();
    for (number, Cell { kind, text, .. }) in (1..).zip(cells) {
        place.section = Some(Section::Cell(number));
        listing.paths.push(place.to_string());

        let first_line = text.trim_start().lines().next().unwrap_or_default();
        listing.cells.push(CellSummary {
            cell: number,
            kind,
            first_line: clipped(first_line, LONGEST_FIRST_LINE).into_owned(),
        });
    }
    Ok(listing)
}
