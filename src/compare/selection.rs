//! Chooses publications and columns by what a user typed, and refuses what is misspelt.

use std::collections::BTreeSet;

use crate::check::types::profile::Assessment;
use crate::check::types::vocabulary::{Axis, VOCABULARY, Vocabulary, names};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::{near_miss, quote_for_message, suggestion};
use crate::publication::Publication;
use crate::publication::catalogue::Catalogue;

/// One `--where KEY=VALUE`.
pub struct Filter {
    key: String,
    value: String,
}

impl Filter {
    /// A key is an axis, or one that some of `publications` have in their result's front matter.
    pub fn parse(argument: &str, catalogue: &Catalogue) -> Outcome<Self> {
        let Some((key, value)) = argument.split_once('=') else {
            let message = format!("`--where` {} has no `=`", quote_for_message(argument));
            let help = "write KEY=VALUE, such as `storage_substrate=sqlite`";
            return Err(usage(message, help));
        };
        let condition = Self {
            key: key.trim().to_owned(),
            value: value.trim().to_owned(),
        };

        match catalogue.vocabulary.axis(&condition.key) {
            Some(axis) => expect_value(axis, &condition.value, catalogue)?,
            None => expect_field(&condition.key, catalogue)?,
        }
        Ok(condition)
    }

    /// Whether the publication has the value, among any others, or the assessment.
    pub fn holds_for(&self, publication: &Publication) -> bool {
        match publication.profile.cell(&self.key) {
            Some(cell) => cell.values.contains(&self.value) || cell.assessment.name() == self.value,
            None => publication.field(&self.key).contains(&self.value),
        }
    }

    /// A value that results do have, if this one is in none and is nearly the same.
    ///
    /// Front matter has no list of values, so this is a hint and no error.
    pub fn probably_meant(&self, publications: &[Publication]) -> Option<String> {
        let all = publications.iter();
        let values: Vec<String> = all.flat_map(|each| each.field(&self.key)).collect();
        let values: Vec<&str> = values.iter().map(String::as_str).collect();

        let meant = near_miss(&self.value, &values)?;
        (meant != self.value).then(|| format!("{}={meant}", self.key))
    }
}

/// The axes of these names, each once. With no names, all of them.
pub fn axes<'a>(names: &[String], vocabulary: &'a Vocabulary) -> Outcome<Vec<&'a Axis>> {
    if names.is_empty() {
        return Ok(vocabulary.axes.iter().collect());
    }

    let axis = |name: &String| {
        vocabulary.axis(name).ok_or_else(|| {
            let message = format!("{} is not an axis", quote_for_message(name));
            usage(message, suggestion(name, &vocabulary.axis_names()))
        })
    };
    distinct(names).iter().map(axis).collect()
}

/// These keys of the results' front matter, each once.
pub fn fields(keys: &[String], catalogue: &Catalogue) -> Outcome<Vec<String>> {
    for key in keys {
        if catalogue.vocabulary.axis(key).is_some() {
            let message = format!("`{key}` is an axis, not a key of the front matter");
            return Err(usage(message, format!("write `--axis {key}`")));
        }
        expect_field(key, catalogue)?;
    }
    Ok(distinct(keys))
}

/// `items` in their order, without repetitions.
pub fn distinct<T: Clone + Ord>(items: &[T]) -> Vec<T> {
    let mut seen = BTreeSet::new();
    let first_times = items.iter().filter(|item| seen.insert(*item));
    first_times.cloned().collect()
}

fn expect_value(axis: &Axis, value: &str, catalogue: &Catalogue) -> Outcome<()> {
    // An answer outlives a change of its question.
    let publications = catalogue.publications.iter();
    let mut answers = publications.filter_map(|it| it.profile.cell(&axis.name));
    if answers.any(|answer| answer.values.iter().any(|it| it == value)) {
        return Ok(());
    }

    let mut allowed = names(&axis.values);
    allowed.extend(names(&VOCABULARY.assessments));
    if allowed.contains(&value) || value == Assessment::Unstated.name() {
        return Ok(());
    }

    let value_name = quote_for_message(value);
    let message = format!("{value_name} is not a value of `{}`", axis.name);
    Err(usage(message, suggestion(value, &allowed)))
}

fn expect_field(key: &str, catalogue: &Catalogue) -> Outcome<()> {
    let Catalogue {
        publications,
        vocabulary,
        ..
    } = catalogue;
    let keys: BTreeSet<&str> = publications
        .iter()
        .flat_map(Publication::field_names)
        .collect();
    if keys.contains(key) {
        return Ok(());
    }

    let mut known = vocabulary.axis_names();
    known.extend(keys);
    // With nothing published, any key may yet be a real one.
    if publications.is_empty() && near_miss(key, &known).is_none() {
        return Ok(());
    }

    let key_name = quote_for_message(key);
    let message = format!("{key_name} is neither an axis nor a key of these results");
    Err(usage(message, suggestion(key, &known)))
}

fn usage(message: impl AsRef<str>, help: impl AsRef<str>) -> Findings {
    Finding::new(Code::Usage, message, help).into()
}
