use clap::Args;
use rayon::prelude::*;
use serde::Serialize;

use super::tables::{TableFormat, TableOptions, revision_notice};
use crate::audit::published;
use crate::audit::standing::AuditSummary;
use crate::cli::context::Context;
use crate::cli::render::grid::{self, Grid};
use crate::cli::render::{Format, markdown_text};
use crate::cli::report::{Answer, Report};
use crate::compare::spreadsheet;
use crate::diagnostic::finding::{Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::plain::set;
use crate::publication::{Ledger, Publication};
use crate::syntax::revision::short_revision;

/// List the published reviews
///
/// This reads only the reviews and their retained results, so it works in a fresh clone.
#[derive(Args)]
#[command(after_help = "Examples:
  aas list
  aas list --where storage_substrate=sqlite --where evidence-tier=code-grounded")]
pub struct List {
    #[command(flatten)]
    pub options: TableOptions,
}

impl List {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let base = context.base()?;
        let chosen = self.options.choose(Ledger::of(&base).current()?)?;
        let publications = &chosen.catalogue.publications;
        let audit_of =
            |it| Outcome::Ok(published::standing(&base.view(), it)?.map(|it| it.summary()));
        let audits: Vec<_> = publications.par_iter().map(audit_of).collect();

        let mut unsound = Findings::default();
        let mut listing = ReviewList::default();
        for (publication, audit) in publications.iter().zip(audits) {
            let audit = unsound.ok_or_record(audit).flatten();
            listing.reviews.push(ListedReview::of(publication, audit));
        }

        let report = match self.options.format {
            _ if context.format == Format::Json => Report::of(&listing),
            TableFormat::Csv => Report::saying(listing.csv()),
            _ if publications.is_empty() => Report::saying(grid::paragraph("", &chosen.when_empty)),
            TableFormat::Markdown => Report::saying(listing.markdown()),
            TableFormat::Table | TableFormat::Json => Report::saying(listing.text()),
        };

        let mut report = chosen.judge(report);
        report.findings.add(unsound.at_most(Severity::Warning));
        report.aside += &set::left_out(&base.view());
        Ok(report)
    }
}

#[derive(Default, Serialize)]
struct ReviewList<'a> {
    reviews: Vec<ListedReview<'a>>,
}

#[derive(Serialize)]
struct ListedReview<'a> {
    review: &'a str,
    system: &'a str,
    run_id: &'a str,
    date: &'a str,
    source_identity: &'a str,
    revision: &'a str,
    description: &'a str,
    sealed: bool,
    revises: Option<&'a str>,
    revised_on: Option<&'a str>,
    revision_note: Option<&'a str>,
    audit: Option<AuditSummary>,
    #[serde(skip)]
    publication: &'a Publication,
}

impl<'a> ListedReview<'a> {
    const HEADINGS: [&'static str; 5] = ["Review", "System", "Analysed", "Source at", "Sealed"];
    const CSV_HEADER: [&'static str; 10] = [
        "review",
        "system",
        "run_id",
        "date",
        "source_identity",
        "revision",
        "description",
        "sealed",
        "revises",
        "revision_note",
    ];

    fn of(publication: &'a Publication, audit: Option<AuditSummary>) -> Self {
        Self {
            review: publication.review.as_str(),
            system: &publication.system,
            run_id: publication.run.as_str(),
            date: publication.date(),
            source_identity: publication.identity.as_str(),
            revision: &publication.revision,
            description: &publication.description,
            sealed: publication.sealed,
            revises: publication.revises.as_deref(),
            revised_on: publication.revised_on(),
            revision_note: publication.revision_note.as_deref(),
            audit,
            publication,
        }
    }

    fn row(&self) -> Vec<String> {
        owned([
            self.publication.review.file_name(),
            self.system,
            self.date,
            short_revision(self.revision),
            if self.sealed { "yes" } else { "no" },
        ])
    }

    fn csv_row(&self) -> Vec<String> {
        owned([
            self.review,
            self.system,
            self.run_id,
            self.date,
            self.source_identity,
            self.revision,
            self.description,
            &self.sealed.to_string(),
            self.revises.unwrap_or_default(),
            self.revision_note.unwrap_or_default(),
        ])
    }

    /// What is too long for a column.
    fn remarks(&self) -> Vec<String> {
        let mut remarks = vec![self.description.to_owned()];
        remarks.extend(revision_notice(self.publication));
        remarks.extend(self.audit.map(|it| format!("Audited, {}.", it.in_words())));
        remarks
    }
}

impl ReviewList<'_> {
    fn markdown(&self) -> String {
        let mut rows = vec![owned(ListedReview::HEADINGS)];
        rows[0].push("Description".to_owned());
        for listed in &self.reviews {
            let mut row = listed.row();
            row.push(listed.remarks().join(" — "));
            rows.push(row);
        }
        markdown_text::table(&rows)
    }

    fn csv(&self) -> String {
        let rows = self.reviews.iter().map(ListedReview::csv_row);
        spreadsheet::csv([owned(ListedReview::CSV_HEADER)].into_iter().chain(rows))
    }
}

impl Answer for ReviewList<'_> {
    fn text(&self) -> String {
        let mut rows = vec![owned(ListedReview::HEADINGS)];
        rows.extend(self.reviews.iter().map(ListedReview::row));
        let grid = Grid::fitting(0, &rows);

        let mut entries = Vec::new();
        for (listed, row) in self.reviews.iter().zip(&rows[1..]) {
            let mut entry = grid.row(row);
            for remark in listed.remarks() {
                entry += &grid::paragraph("  ", &remark);
            }
            entries.push(entry);
        }
        grid.row(&rows[0]) + &grid.rule() + &entries.join("\n")
    }
}

fn owned<const N: usize>(cells: [&str; N]) -> Vec<String> {
    cells.map(str::to_owned).into()
}
