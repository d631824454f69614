//! What has become of one citation.

use serde::Serialize;

use super::diff::DiffLine;
use crate::check::evidence::proof::Proof;
use crate::source::hits::Hits;
use crate::syntax::place::Place;

/// Where the cited text is now.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    /// Where it was.
    Same,
    /// Unchanged, at other lines or in a renamed file.
    Moved,
    /// Edited, or in another function.
    Changed,
    /// In a file that was deleted.
    Gone,
}

impl State {
    pub fn name(self) -> &'static str {
        match self {
            Self::Same => "same",
            Self::Moved => "moved",
            Self::Changed => "changed",
            Self::Gone => "gone",
        }
    }

    /// Such as "3 same, 1 moved, 0 changed, 0 gone".
    pub fn counted(states: &[Self]) -> String {
        let counts = [Self::Same, Self::Moved, Self::Changed, Self::Gone].map(|state| {
            let count = states.iter().filter(|it| **it == state).count();
            format!("{count} {}", state.name())
        });
        counts.join(", ")
    }

    /// Whether a claim that rests on the text needs no other look.
    pub fn is_carried(self) -> bool {
        matches!(self, Self::Same | Self::Moved)
    }
}

/// One citation, then and now. Paths are those of the tree.
#[derive(Clone, Debug)]
pub struct Course {
    pub state: State,
    /// For a quote, this has the lines on which it was found if it cites none.
    pub earlier: Place,
    /// For changed text, this has the lines that took its place, if any did.
    pub later: Option<Place>,
    /// Whether its file has other bytes or none.
    pub is_file_changed: bool,
    /// It is a quote, and its file no longer has those words anywhere.
    pub is_quote_lost: bool,
    /// Its lines are as they were, but stand in another function, call or comment.
    pub is_displaced: bool,
    /// How the cited lines were edited.
    pub diff: Vec<DiffLine>,
    /// What a search finds now.
    pub hits: Option<Hits>,
}

impl Course {
    /// The course of text that stands unchanged at `later`.
    pub(super) fn carried(earlier: Place, later: Place) -> Self {
        let state = if later == earlier {
            State::Same
        } else {
            State::Moved
        };
        Self::new(state, earlier, Some(later))
    }

    pub(super) fn new(state: State, earlier: Place, later: Option<Place>) -> Self {
        Self {
            state,
            earlier,
            later,
            is_file_changed: false,
            is_quote_lost: false,
            is_displaced: false,
            diff: Vec::new(),
            hits: None,
        }
    }
}

/// The place that a proof rests on, which for a quote is as narrow as it is known.
pub(super) fn place_of(proof: &Proof, cited: &Place) -> Place {
    let mut place = cited.clone();
    if place.lines.is_empty() {
        place.lines.extend(proof.found);
    }
    place
}
