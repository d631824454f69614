//! One reader's audit, as it is stored. `docs/audits.md` describes the format.

use std::collections::HashSet;
use std::rc::Rc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::verdict::PassageVerdict;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::wording::counted;
use crate::io::{disk, json_file};
use crate::model::digest::Digest;
use crate::model::file::File;
use crate::model::path::BasePath;
use crate::model::run_id::slug_of;

pub const VERSION: u32 = 1;
/// The most characters of a reader's label.
pub const LONGEST_LABEL: usize = 100;

#[derive(Clone, Default, PartialEq, Debug, Serialize, Deserialize)]
pub struct Audit {
    pub version: u32,
    /// Tells it from other audits under the same label.
    pub id: String,
    /// What the reader calls itself. Nothing proves that.
    pub by: String,
    /// The day of its last verdict, as `YYYY-MM-DD`.
    pub date: String,
    /// The documents that it was published for. `None` until then.
    pub result_sha256: Option<Digest>,
    pub review_sha256: Option<Digest>,
    /// `None` until the reader has answered every control.
    pub controls: Option<Score>,
    /// How often the reader failed its controls, and began again.
    pub restarts: u32,
    /// The reader had only a seal of some source, and so could not search it.
    pub seal_only: bool,
    /// Whether the author was the same agent, where that is known.
    pub same_agent: Option<bool>,
    pub verdicts: Vec<PassageVerdict>,
}

/// How a reader fared with its controls.
#[derive(Clone, Copy, PartialEq, Debug, Serialize, Deserialize)]
pub struct Score {
    pub planted: usize,
    pub caught: usize,
}

impl Score {
    pub fn passes(self) -> bool {
        self.planted == 0 || self.caught > self.planted / 2
    }

    pub fn in_words(self) -> String {
        if self.planted == 0 {
            return "was not tested, since no error could be planted".to_owned();
        }
        let planted = counted(self.planted, "planted error");
        format!("caught {} of {planted}", self.caught)
    }
}

impl Audit {
    /// Whether the reader has shown that it reads.
    pub fn counts(&self) -> bool {
        self.controls.is_some_and(Score::passes)
    }

    /// The verdicts that have an effect. A `wrong` names its lines, so it has one whoever gave it,
    /// and so has its retraction, or it could be taken back unseen.
    pub fn effective(&self) -> impl Iterator<Item = &PassageVerdict> {
        let verdicts = self.verdicts.iter();
        verdicts.filter(|it| self.counts() || it.is_wrong() || it.is_retraction())
    }

    /// What has been [settled](PassageVerdict::settles) of this reader's `wrong` verdicts: by itself,
    /// or by those of the `others` that count.
    pub fn ended<'a>(&'a self, others: impl Iterator<Item = &'a Self>) -> HashSet<&'a String> {
        let readers = others.filter(|it| it.counts()).chain([self]);
        let verdicts = readers.flat_map(Self::effective);
        verdicts.flat_map(|it| &it.settles).collect()
    }

    /// A reader that was asked and never answered has no date.
    pub fn is_publishable(&self) -> bool {
        !self.date.is_empty() && (self.counts() || self.effective().next().is_some())
    }

    /// As it is published for these documents.
    pub fn pinned(mut self, result: Digest, review: Option<Digest>) -> Self {
        self.result_sha256 = Some(result);
        self.review_sha256 = review;
        for verdict in &mut self.verdicts {
            verdict.settles.clear();
            verdict.was_put = false;
        }
        self
    }

    /// Its file in `folder`: the slug of its label, with a number if that is taken.
    pub fn path_in(&self, folder: &BasePath, is_taken: impl Fn(&BasePath) -> bool) -> BasePath {
        let mut slug = slug_of(&self.by).unwrap_or_else(|| "reader".to_owned());
        slug.truncate(LONGEST_LABEL);

        let mut path = folder.join(&format!("{slug}.json"));
        let mut number = 1;
        while is_taken(&path) {
            number += 1;
            path = folder.join(&format!("{slug}-{number}.json"));
        }
        path
    }

    /// What is known of the reader, as a phrase of Markdown to follow its label.
    pub fn record_in_words(&self) -> String {
        let score = self.controls.map(Score::in_words);
        let mut words = score.unwrap_or_else(|| "has not been tested".to_owned());

        if self.restarts > 0 {
            words += &format!(", after {}", counted(self.restarts, "failed attempt"));
        }
        if self.seal_only {
            words += ", and had only the seal to read";
        }
        if self.same_agent == Some(true) {
            words += ", and is the same agent as the author";
        }
        if !self.counts() {
            words += ", so only its `wrong` verdicts count";
        }
        words
    }
}

/// Reads an audit or a sitting. The version comes first, since another may have any shape.
pub fn parse<T: DeserializeOwned>(file: &File) -> Outcome<T> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }

    let Versioned { version } = json_file::parse(file.bytes(), &file.path)?;
    if version != VERSION {
        let message = format!("this audit has version {version}, and this `aas` reads {VERSION}");
        let finding = Finding::new(Code::AuditInvalid, message, "upgrade `aas`");
        return Err(finding.at(&file.path).into());
    }
    json_file::parse(file.bytes(), &file.path)
}

/// The file of an audit or a sitting, unless it could not be read back.
pub fn to_file(path: &BasePath, value: &impl Serialize) -> Outcome<Rc<File>> {
    let json = serde_json::to_string_pretty(value)
        .map_err(|error| disk::failure("write the audit", path, &error.into()))?;
    if json.len() as u64 >= disk::MAX_DOCUMENT {
        return Err(disk::too_large(path, disk::MAX_DOCUMENT));
    }
    Ok(File::new(path, json + "\n"))
}
