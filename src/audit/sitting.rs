//! One reader's work in progress. It holds the controls, so it never leaves the local state.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, RandomState};

use serde::{Deserialize, Serialize};

use super::file::{self, Audit, Score, VERSION};
use super::verdict::VerdictKind;
use crate::diagnostic::finding::Outcome;
use crate::io::view::View;
use crate::model::digest::Digest;
use crate::model::path::BasePath;
use crate::model::plan::{Phase, Plan};

#[derive(Clone, Default, Debug, Serialize, Deserialize)]
pub struct Sitting {
    /// With every verdict that the reader has given, so that undoing an edit brings one back.
    #[serde(flatten)]
    pub audit: Audit,
    /// Decides the order of the passages, and which become controls.
    seed: String,
    pub planted: Vec<Control>,
    /// The IDs of the controls of failed attempts.
    pub spent: BTreeSet<String>,
    /// The passages and controls that it was asked about, each with the digest of what it then cited.
    pub asked: BTreeMap<String, Digest>,
    /// The passages whose true text it has been shown, if only as part of a record.
    pub seen: BTreeSet<String>,
    /// The IDs of the published audits that it has taken over.
    pub resumed: BTreeSet<String>,
}

/// A real passage that has been made false.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Control {
    pub id: String,
    pub original: String,
    /// Of the lines that refute it.
    pub cited: Digest,
    pub text: String,
    /// The first answer, which is final.
    pub answer: Option<VerdictKind>,
}

impl Sitting {
    pub fn new(by: &str) -> Self {
        let random = || Digest::of(RandomState::new().hash_one(by).to_le_bytes()).short();
        Self {
            audit: Audit {
                version: VERSION,
                id: random(),
                by: by.to_owned(),
                ..Audit::default()
            },
            seed: random(),
            ..Self::default()
        }
    }

    /// A number for `name` that no reader can foresee, and that stays until it begins again.
    pub fn lot(&self, name: &str) -> u64 {
        let digits = Digest::of(format!("{}{name}", self.seed)).short();
        u64::from_str_radix(&digits, 16).unwrap_or_default()
    }

    /// The controls that are still to be answered.
    pub fn pending(&self) -> impl Iterator<Item = &Control> {
        self.planted.iter().filter(|it| it.answer.is_none())
    }

    /// Gives the reader its score, once it has been asked and has answered every control.
    pub fn score(&mut self) {
        let is_undecided = self.audit.controls.is_none();
        if is_undecided && !self.asked.is_empty() && self.pending().next().is_none() {
            let is_caught = |control: &&Control| control.answer >= Some(VerdictKind::Unshown);
            self.audit.controls = Some(Score {
                planted: self.planted.len(),
                caught: self.planted.iter().filter(is_caught).count(),
            });
        }
    }

    /// Its score, if that is too low to count.
    pub fn failure(&self) -> Option<Score> {
        self.audit.controls.filter(|score| !score.passes())
    }

    /// Starts afresh, with only the verdicts that have an effect.
    pub fn begin_again(&mut self) {
        let mut fresh = Self::new(&self.audit.by);
        fresh.resumed = std::mem::take(&mut self.resumed);
        fresh.spent = std::mem::take(&mut self.spent);
        fresh.spent.extend(self.planted.drain(..).map(|it| it.id));

        fresh.audit = Audit {
            controls: None,
            restarts: self.audit.restarts.saturating_add(1),
            verdicts: self.audit.effective().cloned().collect(),
            ..self.audit.clone()
        };
        *self = fresh;
    }

    /// Adds a published audit to its reader's sitting, with its count unless that has one.
    pub fn resume(sittings: &mut Vec<Self>, published: Audit) {
        let known = sittings.iter().position(|it| it.audit.by == published.by);
        let position = known.unwrap_or(sittings.len());
        if known.is_none() {
            sittings.push(Self::new(&published.by));
        }

        sittings[position].resumed.insert(published.id.clone());
        let own = &mut sittings[position].audit;
        own.verdicts.extend(published.effective().cloned());
        own.seal_only |= published.seal_only;
        own.same_agent = own.same_agent.max(published.same_agent);
        own.restarts = own.restarts.max(published.restarts);

        if !own.counts() {
            own.controls = published.controls;
        }
        if own.date < published.date {
            own.date = published.date;
        }
    }

    /// Every sitting in `folder`, by its reader's label.
    pub fn all_in(view: &View<'_>, folder: &BasePath) -> Outcome<Vec<Self>> {
        let mut sittings: Vec<Self> = Vec::new();
        for path in json_files(view, folder)? {
            if let Some(file) = view.read(&path)? {
                sittings.push(file::parse(&file)?);
            }
        }
        sittings.sort_by(|a, b| a.audit.by.cmp(&b.audit.by));
        Ok(sittings)
    }

    /// Its file in `folder`. Two labels may have one slug, so the name is a digest.
    pub fn path_in(&self, folder: &BasePath) -> BasePath {
        folder.join(&format!("{}.json", Digest::of(&self.audit.by).short()))
    }

    /// Plans to write it to `folder`.
    pub fn save(
        &self,
        view: &View<'_>,
        folder: &BasePath,
        phase: Phase,
        plan: &mut Plan,
    ) -> Outcome<()> {
        let path = self.path_in(folder);
        let after = file::to_file(&path, self)?;
        plan.change(phase, &path, view.read(&path)?, Some(after));
        Ok(())
    }
}

/// The audits or sittings in `folder`. What an editor or a file manager leaves there is neither.
pub fn json_files(view: &View<'_>, folder: &BasePath) -> Outcome<Vec<BasePath>> {
    let is_own = |name: &&String| name.ends_with(".json") && !name.starts_with('.');
    let names = view.list(folder)?;
    Ok(Vec::from_iter(
        names.iter().filter(is_own).map(|name| folder.join(name)),
    ))
}
