//! All that one document says, sorted so that like is compared with like.

use super::prose::Wording;
use crate::check::passage::{self, Block, BlockKind};
use crate::check::types::profile::{COMPARISON_KEY, MemoryProfile};
use crate::check::types::records::Records;
use crate::diagnostic::credentials::masked;
use crate::model::digest::Digest;
use crate::model::keys;
use crate::model::layout::DocumentKind;
use crate::syntax::document::{Document, value_of};
use crate::syntax::revision::abbreviates;

/// The keys that tie documents to their run and their sources, or that are told of elsewhere.
const TOLD_ELSEWHERE: [&str; 13] = [
    keys::RUN_ID,
    keys::ANALYSIS_RUN,
    keys::ANALYSIS_RESULT,
    keys::RESULT_PIN,
    keys::SOURCE_IDENTITY,
    keys::REVIEWED_REVISION,
    keys::REVIEWED_BOUNDARY,
    keys::FROZEN_SOURCES,
    keys::REVISES,
    keys::REVISION_NOTE,
    COMPARISON_KEY,
    keys::QUESTIONS,
    "description",
];

/// What differs between any two analyses, and so is no change that somebody made.
#[derive(Default)]
pub struct Succession<'a> {
    /// The earlier run's ID, and the later one's.
    pub runs: Option<(&'a str, &'a str)>,
    /// The same for each source that has moved.
    pub revisions: Vec<(&'a str, &'a str)>,
}

impl Succession<'_> {
    /// The text with the later names. An abbreviated commit ID stays as short as it is.
    fn apply(&self, text: &str) -> String {
        let is_in_id = |character: char| character.is_ascii_alphanumeric();

        let mut renamed = String::new();
        for piece in text.split_inclusive(|character| !is_in_id(character)) {
            let word = piece.trim_end_matches(|character| !is_in_id(character));
            let moved = self
                .revisions
                .iter()
                .find(|(old, _)| abbreviates(word, old));
            renamed += moved.map_or(word, |(_, new)| new.get(..word.len()).unwrap_or(new));
            renamed += &piece[word.len()..];
        }

        match self.runs {
            Some((old, new)) => renamed.replace(old, new),
            None => renamed,
        }
    }
}

/// The words of a document.
#[derive(Default)]
pub struct Wordings {
    /// Each under its key.
    pub front_matter: Vec<Wording>,
    /// The comparison's scope, and what is said for each axis.
    pub notes: Vec<Wording>,
    /// Each under its ID.
    pub records: Vec<Wording>,
    /// The description, and each other block of the body.
    pub prose: Vec<Wording>,
}

impl Wordings {
    pub fn of(document: &Document, kind: DocumentKind, succession: &Succession<'_>) -> Self {
        let reader = WordingReader {
            document,
            succession,
        };
        let mut wordings = Self {
            front_matter: reader.front_matter(kind),
            notes: reader.notes(),
            ..Self::default()
        };

        let mut records = Records::of(document, kind).declarations();
        records.retain(|_| kind == DocumentKind::Result);
        // Each line of a paragraph may declare a record.
        let mut cuts = Vec::new();
        for span in records.iter().map(|record| &record.span) {
            let ends_its_line = document.text.content[span.clone()].ends_with('\n');
            cuts.extend([span.start, span.end + usize::from(!ends_its_line)]);
        }
        let run_identity = document.section("Run identity").unwrap_or_default();

        for block in passage::blocks_cut_at(document, cuts) {
            if block.span.start < document.body.start && block.kind != BlockKind::Description {
                continue;
            }

            let mut wording = reader.block(&block);
            if run_identity.contains(&block.span.start) {
                wording.sense = without_digests(&wording.sense);
            }

            let last = block.span.end.saturating_sub(1);
            let record = records.get(records.partition_point(|it| it.span.end <= last));
            match record.filter(|record| record.span.contains(&last)) {
                Some(record) => wordings.add_to_record(record.id, wording),
                None => wordings.prose.push(wording),
            }
        }
        wordings
    }

    fn add_to_record(&mut self, id: &str, wording: Wording) {
        if let Some(record) = self.records.last_mut().filter(|it| it.place == id) {
            return record.append(&wording);
        }

        let after_id = |text: &str| {
            let text = text.trim_matches(['|', ' ']);
            let text = text.strip_prefix(id).unwrap_or(text);
            let marks = [' ', '|', ':', '.', '-', '–', '—'];
            text.trim_start_matches(marks).to_owned()
        };
        self.records.push(Wording {
            place: id.to_owned(),
            text: after_id(&wording.text),
            sense: after_id(&wording.sense),
            links: wording.links,
        });
    }
}

struct WordingReader<'a> {
    document: &'a Document,
    succession: &'a Succession<'a>,
}

impl WordingReader<'_> {
    fn front_matter(&self, kind: DocumentKind) -> Vec<Wording> {
        let mut wordings = Vec::new();
        for entry in self.document.front_matter.entries().unwrap_or_default() {
            if !TOLD_ELSEWHERE.contains(&entry.key.as_str()) {
                let value = value_of(entry);
                let text = value.as_str().map_or(value.to_string(), str::to_owned);
                wordings.push(self.plain(&format!("{} ({})", entry.key, kind.name()), &text));
            }
        }
        wordings
    }

    fn notes(&self) -> Vec<Wording> {
        let profile = MemoryProfile::read(&self.document.front_matter);

        let mut notes = vec![self.plain("scope", profile.scope.as_deref().unwrap_or_default())];
        for answer in &profile.cells {
            let support = passage::support_of(answer);
            let text = support.trim_start_matches(['.', ' ']);
            notes.push(self.plain(&answer.axis, text));
        }
        notes
    }

    fn plain(&self, place: &str, text: &str) -> Wording {
        let words: Vec<&str> = text.split_whitespace().collect();
        let text = self.shown(&words.join(" "));
        Wording {
            place: place.to_owned(),
            sense: text.clone(),
            text,
            links: Vec::new(),
        }
    }

    /// Citations move with their source. Where none has moved, another place is the author's doing.
    fn block(&self, block: &Block) -> Wording {
        let moved = &self.succession.revisions;
        let sense = if moved.is_empty() {
            &block.text
        } else {
            &block.words
        };

        let links = &self.document.outline.links;
        let before = |offset| links.partition_point(|link| link.span.start < offset);
        let links = links[before(block.span.start)..before(block.span.end)].iter();
        let moves = |url: &str| {
            let mut revisions = moved.iter().flat_map(|(old, new)| [old, new]);
            revisions.any(|revision| url.contains(revision))
        };

        let text = match (block.kind, block.text.strip_prefix(&block.words)) {
            (BlockKind::Quote, Some(attribution)) => {
                format!("\t{}\n\t\t{attribution}", block.words)
            }
            (BlockKind::Other, _) => format!("\t{}", block.text),
            _ => block.text.clone(),
        };

        Wording {
            place: block.heading.clone(),
            text: self.shown(&text),
            sense: self.succession.apply(sense),
            links: links
                .filter(|link| !moves(&link.url))
                .map(|link| self.shown(&link.url))
                .collect(),
        }
    }

    /// An earlier document may hold the secret that its successor was written to be rid of.
    fn shown(&self, text: &str) -> String {
        self.succession.apply(&masked(text))
    }
}

/// Each run pins a memory report of its own.
fn without_digests(text: &str) -> String {
    let words = text.split(' ');
    let words: Vec<&str> = words.filter(|word| Digest::parse(word).is_none()).collect();
    words.join(" ")
}
