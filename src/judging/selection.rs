//! Which passages and controls go into a packet.
//!
//! A control is only a test while its reader has not seen the original. So until it is answered, the
//! original is held back, and so is every passage that would bring it along as part of a record.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};

use super::controls::Forger;
use super::page;
use crate::audit::grounds::Grounds;
use crate::audit::sitting::{Control, Sitting};
use crate::browse::evidence::Claim;
use crate::check::passage::{Block, id_of};

const FEWEST_CONTROLS: usize = 3;

/// A passage as a reader is shown it: real, or a control in the place of its original.
#[derive(Clone)]
pub struct Question {
    pub position: usize,
    pub id: String,
    pub text: String,
}

pub struct Selector<'a, 'tree> {
    grounds: &'a Grounds<'tree>,
    claims: &'a [Claim],
    /// The positions of the passages that are still to be judged.
    unjudged: BTreeSet<usize>,
    /// The bytes that a packet has for passages and records.
    room: usize,
    /// The bytes of each question that has been measured, by its ID.
    sizes: RefCell<HashMap<String, usize>>,
    /// The bytes of each record.
    record_sizes: HashMap<&'a str, usize>,
    /// For each passage, how many unjudged ones would bring it along.
    demand: Vec<u64>,
}

impl<'a, 'tree> Selector<'a, 'tree> {
    pub fn new(
        grounds: &'a Grounds<'tree>,
        claims: &'a [Claim],
        unjudged: BTreeSet<usize>,
        room: usize,
    ) -> Self {
        let mut record_sizes = HashMap::new();
        for (id, positions) in &grounds.records {
            let own = &claims[positions.clone()];
            let texts = Vec::from_iter(own.iter().map(|it| it.passage.block.text.as_str()));
            let shown = page::record(id, &texts.join("\n"), &page::places(own));
            record_sizes.insert(id.as_str(), shown.len());
        }

        let mut selector = Self {
            sizes: RefCell::default(),
            demand: vec![0; claims.len()],
            grounds,
            claims,
            unjudged,
            room,
            record_sizes,
        };
        let shown = selector
            .unjudged
            .iter()
            .flat_map(|it| selector.shown_with(*it));
        for position in Vec::from_iter(shown) {
            selector.demand[position] += 1;
        }
        selector
    }

    /// How many questions are left.
    pub fn count(&self, sitting: &Sitting) -> usize {
        self.unjudged.len() + sitting.pending().count()
    }

    /// Makes controls for this packet and all that follow, since each packet leaves fewer passages unseen.
    pub fn plant(&self, sitting: &mut Sitting) {
        let answered = sitting.planted.len() - sitting.pending().count();
        let one_each = self
            .packets_with_controls(sitting)
            .min(self.unjudged.len() / 2);
        let wanted = FEWEST_CONTROLS.max(answered + one_each);
        if sitting.planted.len() >= wanted {
            return;
        }

        // An original that many passages name would keep them all waiting.
        let is_unseen = |at: &usize| !sitting.seen.contains(&self.claims[*at].passage.id);
        let mut candidates = Vec::from_iter(self.unjudged.iter().copied().filter(is_unseen));
        candidates.sort_by_cached_key(|at| {
            let lot = sitting.lot(&format!("original {}", self.claims[*at].passage.id));
            lot.saturating_mul(self.demand[*at])
        });

        // A control that the reader has met in an earlier attempt is the last resort.
        let forger = Forger::new(self.claims);
        let mut originals = Vec::from_iter(self.controls(sitting).iter().map(|it| it.position));
        for may_be_spent in [false, true] {
            for &position in &candidates {
                if sitting.planted.len() >= wanted {
                    return;
                }

                let shows = |one: usize, other: usize| self.shown_with(one).any(|it| it == other);
                let clashes = |other: &usize| shows(position, *other) || shows(*other, position);
                if !originals.iter().any(clashes)
                    && let Some(control) = self.control_of(position, sitting, &forger)
                    && may_be_spent == sitting.spent.contains(&control.id)
                    && !is_repeated(&control, &sitting.planted)
                {
                    originals.push(position);
                    sitting.planted.push(control);
                }
            }
            if sitting.spent.is_empty() {
                return;
            }
        }
    }

    fn control_of(
        &self,
        position: usize,
        sitting: &Sitting,
        forger: &Forger<'_>,
    ) -> Option<Control> {
        let ground = &self.grounds.passages[position];
        let text = forger.falsify(&self.claims[position], |name| sitting.lot(name))?;

        // Anybody can work out an ID from a packet, so a control's is made like any other.
        let words = words_of(&text, &ground.passage.block)?;
        let id = id_of(ground.passage.document, &words);
        if self.grounds.get(&id).is_some() {
            return None;
        }

        Some(Control {
            id,
            original: ground.passage.id.clone(),
            cited: ground.cited,
            answer: None,
            text,
        })
    }

    /// The next packet, in the order of the documents. It is drawn by lot, since a control would
    /// stand out in an unbroken run of passages.
    pub fn choose(&self, sitting: &Sitting) -> Vec<Question> {
        let mut controls = self.controls(sitting);
        let held: HashSet<usize> = controls.iter().map(|control| control.position).collect();
        let mut real = self.in_drawn_order(sitting);
        real.retain(|question| {
            !self
                .shown_with(question.position)
                .any(|it| held.contains(&it))
        });

        let share = controls.len().div_ceil(self.packets_with_controls(sitting));
        controls.truncate(share);
        let mut chosen = self.filled(&mut controls.iter().chain(&real).peekable());

        // Where there is room for one only, the controls must not all come first.
        if let ([control], Some(first)) = (&mut chosen[..], real.first())
            && sitting.lot(&first.id) < sitting.lot(&control.id)
        {
            control.clone_from(first);
        }

        chosen.sort_by_key(|question| question.position);
        chosen
    }

    /// Notes what the reader is about to be asked, and to see.
    pub fn mark_asked(&self, questions: &[Question], sitting: &mut Sitting) {
        for Question { position, id, .. } in questions {
            let ground = &self.grounds.passages[*position];
            sitting.asked.insert(id.clone(), ground.cited);

            let is_control = *id != ground.passage.id;
            let shown = self.shown_with(*position);
            let shown = shown.filter(|shown| shown != position || !is_control);
            let ids = shown.map(|shown| self.claims[shown].passage.id.clone());
            sitting.seen.extend(ids);
        }
    }

    /// The unanswered controls, those that keep the most passages waiting first.
    fn controls(&self, sitting: &Sitting) -> Vec<Question> {
        let mut controls = Vec::new();
        for control in sitting.pending() {
            if let Some(position) = self.grounds.position(&control.original) {
                controls.push(Question {
                    position,
                    id: control.id.clone(),
                    text: control.text.clone(),
                });
            }
        }
        controls.sort_by_key(|control| Reverse(self.demand[control.position]));
        controls
    }

    fn in_drawn_order(&self, sitting: &Sitting) -> Vec<Question> {
        let mut questions = Vec::new();
        for &position in &self.unjudged {
            let passage = &self.claims[position].passage;
            questions.push(Question {
                position,
                id: passage.id.clone(),
                text: passage.block.text.clone(),
            });
        }
        questions.sort_by_cached_key(|question| sitting.lot(&question.id));
        questions
    }

    /// About how many packets are to come. The last is not among them, for an original has to follow.
    fn packets_with_controls(&self, sitting: &Sitting) -> usize {
        let questions = self.in_drawn_order(sitting);
        let mut rest = questions.iter().peekable();

        let mut packets = 0;
        while !self.filled(&mut rest).is_empty() {
            packets += 1;
        }
        packets.max(2) - 1
    }

    /// Takes one packet's worth from `questions`.
    fn filled<'q>(
        &self,
        questions: &mut std::iter::Peekable<impl Iterator<Item = &'q Question>>,
    ) -> Vec<Question> {
        let mut chosen = Vec::new();
        let mut records = HashSet::new();
        let mut size = 0;

        while let Some(question) = questions.peek() {
            let claim = &self.claims[question.position];
            let measure = || page::passage(&question.id, &question.text, claim).len();
            size += *self
                .sizes
                .borrow_mut()
                .entry(question.id.clone())
                .or_insert_with(measure);

            for id in claim
                .passage
                .records
                .iter()
                .filter(|id| records.insert(*id))
            {
                let only_itself = question.position..question.position + 1;
                if self.grounds.records.get(id) != Some(&only_itself) {
                    let grown = question
                        .text
                        .len()
                        .saturating_sub(claim.passage.block.text.len());
                    size += self.record_sizes.get(id.as_str()).unwrap_or(&0) + grown;
                }
            }

            if size > self.room && !chosen.is_empty() {
                break;
            }
            chosen.extend(questions.next().cloned());
        }
        chosen
    }

    /// The passage at `position`, and those of the records that it names.
    fn shown_with(&self, position: usize) -> impl Iterator<Item = usize> {
        let named = self.claims[position].passage.records.iter();
        let records = named.filter_map(|id| self.grounds.records.get(id)).cloned();
        records.flatten().chain([position])
    }
}

/// Whether one of the `planted` has the same words, or was made from the same passage.
fn is_repeated(control: &Control, planted: &[Control]) -> bool {
    planted
        .iter()
        .any(|it| it.id == control.id || it.original == control.original)
}

/// The [words](Block::words) of `text`, which is that of `original` with one stretch changed.
fn words_of(text: &str, original: &Block) -> Option<String> {
    let start = common_length(original.text.chars(), text.chars());
    let (before, old) = original.text.split_at(start);
    let new = &text[start..];
    let kept = common_length(old.chars().rev(), new.chars().rev());
    let (removed, after) = old.split_at(old.len() - kept);
    let inserted = &new[..new.len() - kept];

    // Words lack the places of citations, so the stretch is found by what stands round it.
    const CONTEXT: usize = 200;
    let words = &original.words;
    let parts = |at: usize| (&words[..at], &words[at + removed.len()..]);
    let candidates = words.match_indices(removed).map(|(at, _)| parts(at));
    let (head, tail) = candidates.max_by_key(|(head, tail)| {
        common_length(head.chars().rev(), before.chars().rev().take(CONTEXT))
            + common_length(tail.chars(), after.chars().take(CONTEXT))
    })?;
    Some([head, inserted, tail].concat())
}

/// The bytes of the characters with which both start.
fn common_length(one: impl Iterator<Item = char>, other: impl Iterator<Item = char>) -> usize {
    let common = one.zip(other).take_while(|(a, b)| a == b);
    common.map(|(same, _)| same.len_utf8()).sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::passage::passages;
    use crate::model::file::File;

    fn block(body: &str) -> Block {
        let content = format!("---\na: 1\n---\n{body}\n\n[^3]: A note.\n");
        let document = File::new("result.md", content).document().unwrap();
        passages(&document, None).remove(0).block
    }

    #[test]
    fn a_control_has_the_words_that_its_markdown_would_have() {
        for (form, old, new) in [
            ("See `a3.py:3`: it keeps @ (`b.py`, lines 3-4).", "3", "5"),
            ("It keeps 3[^3] (`a.py:3`), and é @[^3] more.", "3", "30"),
            ("It is (a.py:1) read, and is @kept (`a.py:2`).", "", "not "),
            (
                "`a.py:1` @ `a.py:2` does not clear.",
                "does not add",
                "adds",
            ),
            ("It is @.", "1000", "10"),
        ] {
            let original = block(&form.replace('@', old));
            let control = block(&form.replace('@', new));
            assert_eq!(words_of(&control.text, &original), Some(control.words));
        }
    }
}
