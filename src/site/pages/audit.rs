//! What second readers have said: a sentence at the top of a page, and a panel for each passage.

use serde::Serialize;

use crate::audit::standing::{JudgedPassage, PassageState, Standing};
use crate::audit::verdict::PassageVerdict;
use crate::check::passage::Passage;
use crate::site::evidence::ShownPlace;
use crate::site::passages::label;
use crate::source::tree::SourceTree;
use crate::syntax::place::Place;

/// The audit, as one page tells of it.
#[derive(Serialize)]
pub struct PageAudit<'a> {
    /// Of the whole publication, such as `14 passages: 1 wrong, 13 supported`.
    summary: String,
    readers: Vec<PageReader<'a>>,
    /// Those of the passages on this page.
    judgements: Vec<Judgement<'a>>,
    /// Where each passage stands that was judged wrong, on this page or the other.
    contested: Vec<String>,
}

#[derive(Serialize)]
struct PageReader<'a> {
    by: &'a str,
    record: String,
}

/// All that stands of one passage.
#[derive(Serialize)]
struct Judgement<'a> {
    passage: &'a str,
    state: PassageState,
    label: &'static str,
    verdicts: Vec<PageVerdict<'a>>,
}

#[derive(Serialize)]
struct PageVerdict<'a> {
    by: &'a str,
    said: &'a PassageVerdict,
    places: Vec<ShownPlace>,
}

impl<'a> PageAudit<'a> {
    /// For the page with the passages that `is_here`. The others are at `other_url`.
    pub fn of(
        standing: &'a Standing,
        tree: &SourceTree,
        is_here: impl Fn(&Passage) -> bool,
        other_url: &str,
    ) -> Self {
        let mut judgements = Vec::new();
        let mut contested = Vec::new();
        for judged in &standing.passages {
            let mut page = other_url;
            if is_here(&judged.passage) {
                page = "";
                judgements.extend(Judgement::of(judged, tree));
            }
            if judged.state() <= PassageState::Disputed {
                contested.push(format!("{page}#{}", judged.passage.id));
            }
        }

        let readers = standing.audits.iter().map(|audit| PageReader {
            by: &audit.by,
            record: audit.record_in_words().replace('`', ""),
        });
        Self {
            summary: standing.summary().in_words(),
            readers: readers.collect(),
            judgements,
            contested,
        }
    }
}

impl<'a> Judgement<'a> {
    fn of(judged: &'a JudgedPassage, tree: &SourceTree) -> Option<Self> {
        let label = label(judged.state())?;

        let mut verdicts = Vec::new();
        for (by, said) in &judged.verdicts {
            // Only lines that refute are worth their room on the page.
            let shown = |at: &String| ShownPlace::of(tree, &Place::parse(at), said.is_wrong());
            let places = said.at.iter().map(shown).collect();
            verdicts.push(PageVerdict { by, said, places });
        }
        verdicts.sort_by_key(|shown| std::cmp::Reverse(shown.said.verdict));

        Some(Self {
            passage: &judged.passage.id,
            state: judged.state(),
            label,
            verdicts,
        })
    }
}
