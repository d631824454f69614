//! The next passages for a reader to judge.

use std::collections::{BTreeSet, HashSet};

use serde::Serialize;

use super::hearing::{Hearing, SecondReader};
use super::page;
use super::selection::{Question, Selector};
use crate::audit::file::Audit;
use crate::audit::sitting::Sitting;
use crate::browse::evidence::Claim;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::Outcome;

pub const DEFAULT_BYTES: usize = 60_000;

/// Nothing in it tells a control from a real passage.
#[derive(Default, Serialize)]
pub struct Packet {
    /// None, once the reader has judged them all.
    pub passages: Vec<AskedPassage>,
    pub records: Vec<NamedRecord>,
    /// How many are left for later packets.
    pub remaining: usize,
    pub seal_only: bool,
    /// All of it for the reader, with how to answer.
    #[serde(skip)]
    pub markdown: String,
}

#[derive(Serialize)]
pub struct AskedPassage {
    pub id: String,
    document: String,
    heading: String,
    text: String,
    evidence: Vec<CitedText>,
    records: Vec<String>,
    flags: Vec<Code>,
}

#[derive(Serialize)]
struct CitedText {
    place: String,
    text: String,
}

#[derive(Serialize)]
pub struct NamedRecord {
    id: String,
    text: String,
    places: Vec<String>,
}

impl Hearing<'_> {
    /// The passages that `reader` is to judge next: at least one, and otherwise within `max_bytes` of
    /// Markdown. It gives the same packet until verdicts are recorded.
    pub fn next(&self, reader: &SecondReader, max_bytes: usize) -> Outcome<Packet> {
        // A reader's time would be wasted on documents that have to change anyway.
        self.flaws.clone().deny_errors()?;

        let mut now = self.proceedings()?;
        let mut sitting = now.take_sitting(reader);

        self.drop_stale_controls(&mut sitting);
        if sitting.failure().is_some() {
            sitting.begin_again();
        }

        let unjudged = self.unjudged(&sitting, &now.published);
        if unjudged.is_empty() && sitting.pending().next().is_none() {
            // An edit may have taken its last controls away.
            if !sitting.asked.is_empty() {
                sitting.score();
                self.save(&now, &[&sitting])?;
            }
            return Ok(Packet::default());
        }

        let preface = page::preface(&self.name(), &reader.by, self.seal_only);
        let room = max_bytes.saturating_sub(preface.len() + page::RECORDS.len());
        let selector = Selector::new(&self.grounds, &self.claims, unjudged, room);
        if sitting.audit.controls.is_none() {
            selector.plant(&mut sitting);
        }

        let questions = selector.choose(&sitting);
        let mut packet = self.packet(&questions, preface);
        packet.remaining = selector.count(&sitting) - questions.len();

        selector.mark_asked(&questions, &mut sitting);
        sitting.audit.seal_only |= self.seal_only;
        sitting.score();
        self.save(&now, &[&sitting])?;
        Ok(packet)
    }

    /// The positions of the passages on which the reader has no current verdict.
    pub(super) fn unjudged(&self, sitting: &Sitting, published: &[Audit]) -> BTreeSet<usize> {
        let own = published.iter().filter(|it| it.by == sitting.audit.by);
        let verdicts = own
            .flat_map(Audit::effective)
            .chain(&sitting.audit.verdicts);
        let current = verdicts.filter(|verdict| self.grounds.is_current(verdict));
        let judged: HashSet<&String> = current.map(|verdict| &verdict.passage).collect();

        let is_unjudged = |at: &usize| !judged.contains(&self.claims[*at].passage.id);
        (0..self.claims.len()).filter(is_unjudged).collect()
    }

    /// A control whose original has been edited may no longer be false, and one that the author has
    /// since written is a passage.
    pub(super) fn drop_stale_controls(&self, sitting: &mut Sitting) {
        sitting.planted.retain(|control| {
            let original = self.grounds.get(&control.original);
            let is_false = original.is_some_and(|it| it.cited == control.cited);
            control.answer.is_some() || (is_false && self.grounds.get(&control.id).is_none())
        });

        // With none left, it is given new ones, and does not pass for want of any.
        if !sitting.planted.is_empty() {
            sitting.score();
        }
    }

    fn packet(&self, questions: &[Question], mut markdown: String) -> Packet {
        let mut passages = Vec::new();
        let mut records: Vec<NamedRecord> = Vec::new();
        let mut named = HashSet::new();

        for question in questions {
            let claim = &self.claims[question.position];
            markdown += &page::passage(&question.id, &question.text, claim);
            passages.push(AskedPassage::of(
                question,
                claim,
                &self.paths[question.position],
            ));

            for id in &claim.passage.records {
                if named.insert(id) {
                    records.extend(self.named_record(id, questions));
                }
            }
        }

        // Most records are one paragraph, which need not stand in a packet twice.
        let is_above = |record: &NamedRecord| questions.iter().any(|it| it.text == record.text);
        let below = records.iter().filter(|record| !is_above(record));
        let below: String = below
            .map(|it| page::record(&it.id, &it.text, &it.places))
            .collect();
        if !below.is_empty() {
            markdown.extend([page::RECORDS, &below]);
        }

        Packet {
            passages,
            records,
            remaining: 0,
            seal_only: self.seal_only,
            markdown,
        }
    }

    /// A control that is part of a record stands there in place of its original.
    fn named_record(&self, id: &str, questions: &[Question]) -> Option<NamedRecord> {
        let positions = self.grounds.records.get(id)?.clone();
        let text_at = |position: usize| match questions.iter().find(|it| it.position == position) {
            Some(asked) => asked.text.as_str(),
            None => &self.claims[position].passage.block.text,
        };

        Some(NamedRecord {
            id: id.to_owned(),
            text: Vec::from_iter(positions.clone().map(text_at)).join("\n"),
            places: page::places(&self.claims[positions]),
        })
    }
}

impl AskedPassage {
    fn of(question: &Question, claim: &Claim, path: &str) -> Self {
        let evidence = claim.exhibits.iter().map(|exhibit| CitedText {
            place: exhibit.place(),
            text: exhibit.text(),
        });

        Self {
            id: question.id.clone(),
            document: path.to_owned(),
            heading: claim.passage.block.heading.clone(),
            text: question.text.clone(),
            evidence: evidence.filter(|it| !it.place.is_empty()).collect(),
            records: claim.passage.records.clone(),
            flags: claim.flag_codes(),
        }
    }
}
