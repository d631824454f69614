//! What `list` and `compare` share: their options, and how they choose and name systems.

use clap::{Args, ValueEnum};

use crate::cli::report::Report;
use crate::compare::selection::Filter;
use crate::diagnostic::finding::Outcome;
use crate::diagnostic::severity::Severity;
use crate::diagnostic::wording::quote_for_message;
use crate::publication::Publication;
use crate::publication::catalogue::Catalogue;

#[derive(Args)]
pub struct TableOptions {
    /// Keep the systems that have this value or assessment on an axis, or this value in their
    /// result's front matter. Repeatable; all must hold
    #[arg(long = "where", value_name = "KEY=VALUE")]
    conditions: Vec<String>,

    /// How to print it
    #[arg(long, value_enum, default_value_t)]
    pub format: TableFormat,
}

/// The forms that a table can take.
#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum TableFormat {
    #[default]
    #[value(alias = "human")]
    Table,
    Markdown,
    Csv,
    Json,
}

/// The publications that a command shows.
pub struct Chosen {
    pub catalogue: Catalogue,
    /// What to say in place of a table with no rows.
    pub when_empty: String,
}

impl TableOptions {
    /// Those of the catalogue for which every condition holds.
    pub fn choose(&self, mut catalogue: Catalogue) -> Outcome<Chosen> {
        let conditions: Vec<Filter> = (self.conditions.iter())
            .map(|argument| Filter::parse(argument, &catalogue))
            .collect::<Outcome<_>>()?;
        let all = &mut catalogue.publications;

        let meant = conditions.iter().find_map(|each| each.probably_meant(all));
        let when_empty = match meant {
            Some(meant) => format!(
                "No review matches. Did you mean {}?",
                quote_for_message(meant)
            ),
            None if !all.is_empty() => "No review matches.".to_owned(),
            None if catalogue.findings.is_empty() => "No review is published here.".to_owned(),
            None => "No review could be read.".to_owned(),
        };

        all.retain(|publication| conditions.iter().all(|each| each.holds_for(publication)));
        Ok(Chosen {
            catalogue,
            when_empty,
        })
    }
}

impl Chosen {
    /// `report`, which fails if a review had to be left out.
    pub fn judge(self, report: Report) -> Report {
        let findings = self.catalogue.findings;
        if findings.is_empty() {
            return report;
        }

        let aside = "Reviews that cannot be followed to their result are left out; see above.\n";
        report.with_aside(aside).judged(findings, Severity::Warning)
    }
}

/// The sentence that keeps a revision from passing for a fresh analysis.
pub fn revision_notice(publication: &Publication) -> Option<String> {
    let earlier = publication.revises.as_ref()?;
    let note = publication.revision_note.as_deref().unwrap_or_default();
    let day = publication.revised_on()?;

    let notice = format!("A revision of {earlier}, not a fresh analysis, made on {day}. {note}");
    Some(notice.trim_end().to_owned())
}
