mod counts;
mod matrix;

use clap::Args;

use self::counts::Statistics;
use self::matrix::Matrix;
use super::tables::{TableFormat, TableOptions};
use crate::cli::context::Context;
use crate::cli::render::{Format, grid};
use crate::cli::report::{Answer, Report};
use crate::compare::{selection, spreadsheet};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::publication::catalogue::Catalogue;
use crate::publication::{self, Ledger};
use crate::run::arguments;

/// Set systems side by side on the memory axes
///
/// This reads only the reviews and their retained results, so it works in a fresh clone. `aas explain axes` defines
/// the words.
#[derive(Args)]
#[command(after_help = "Examples:
  aas compare reflexion.md wikiskill.md
  aas compare --axis storage_substrate --field evidence-tier --where trace_learning=yes
  aas compare --stats
  aas compare --format csv > systems.csv")]
pub struct Compare {
    /// The reviews to compare, in this order [default: all]
    #[arg(value_name = "REVIEW")]
    reviews: Vec<String>,

    /// Show this axis. Repeatable [default: all]
    #[arg(long = "axis", value_name = "AXIS", value_delimiter = ',')]
    axes: Vec<String>,

    /// Also show this key of the results' front matter. Repeatable
    #[arg(long = "field", value_name = "KEY")]
    fields: Vec<String>,

    /// Count each value among the systems that were assessed
    #[arg(long)]
    stats: bool,

    #[command(flatten)]
    pub options: TableOptions,
}

impl Compare {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let catalogue = self.catalogue(context)?;
        let fields = selection::fields(&self.fields, &catalogue)?;
        let chosen = self.options.choose(catalogue)?;
        let axes = selection::axes(&self.axes, &chosen.catalogue.vocabulary)?;

        let publications = &chosen.catalogue.publications;
        let matrix = Matrix {
            publications,
            axes: &axes,
            fields: &fields,
        };
        let format = if context.format == Format::Json {
            TableFormat::Json
        } else {
            self.options.format
        };

        let is_for_people = matches!(format, TableFormat::Table | TableFormat::Markdown);
        let report = if publications.is_empty() && is_for_people {
            Report::saying(grid::paragraph("", &chosen.when_empty))
        } else if self.stats {
            statistics_report(&Statistics::of(&matrix), format)
        } else {
            matrix_report(&matrix, format)
        };
        Ok(chosen.judge(report))
    }

    fn catalogue(&self, context: &Context) -> Outcome<Catalogue> {
        let base = context.base()?;
        if self.reviews.is_empty() {
            return Ledger::of(&base).current();
        }

        let view = base.view();
        let mut reviews = Vec::new();
        for argument in &self.reviews {
            let review = arguments::existing_review(&base, &context.cwd, argument)?;
            if publication::generated(&view, &review).is_ok_and(|file| file.is_none()) {
                let message = "this is a person's review, and has no result to compare";
                let help = "name one of those that `aas list` shows";
                return Err(Finding::new(Code::NotFound, message, help)
                    .at(review)
                    .into());
            }
            reviews.push(review);
        }
        Ok(Catalogue::of_reviews(&base, &selection::distinct(&reviews)))
    }
}

fn matrix_report(matrix: &Matrix<'_>, format: TableFormat) -> Report {
    match format {
        TableFormat::Json => Report::of(matrix),
        TableFormat::Table => Report::saying(matrix.text()),
        TableFormat::Markdown => Report::saying(matrix.markdown()),
        TableFormat::Csv => Report::saying(spreadsheet::comparison(
            matrix.publications,
            matrix.axes,
            matrix.fields,
        )),
    }
}

fn statistics_report(statistics: &Statistics, format: TableFormat) -> Report {
    match format {
        TableFormat::Json | TableFormat::Table => Report::of(statistics),
        TableFormat::Markdown => Report::saying(statistics.markdown()),
        TableFormat::Csv => Report::saying(statistics.csv()),
    }
}
