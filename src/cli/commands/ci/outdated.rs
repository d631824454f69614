//! `aas outdated`.

use clap::Args;
use serde::Serialize;

use crate::batch::plan::BatchPlan;
use crate::batch::refresh;
use crate::cli::context::Context;
use crate::cli::options::SupplyOptions;
use crate::cli::render::inert::inert;
use crate::cli::render::table::{headed, or_dash};
use crate::cli::report::{Answer, Report};
use crate::diagnostic::credentials::masked;
use crate::diagnostic::finding::Outcome;
use crate::diagnostic::severity::Severity;
use crate::diagnostic::wording::{counted, shell_word};
use crate::revise::follow::{DiffLine, State};
use crate::revise::outdated::{self, FollowedCitation, Lag, Reason, SourceLag};
use crate::run::arguments;

/// Say how far each review's sources have moved, and whether what it cites has changed
///
/// Given reviews, it also follows each of their citations. The cited text is the `same`, has
/// `moved` to other lines or a renamed file, has `changed`, or is `gone` with its file.
#[derive(Args)]
#[command(after_help = "Examples:
  aas outdated --fetch
  aas outdated notekeeper --fetch
  aas outdated --fetch --check
  aas outdated --fetch --plan --revise > ../plan.yaml")]
pub struct Outdated {
    /// Reviews whose citations to list, by name or path
    #[arg(value_name = "REVIEW")]
    reviews: Vec<String>,

    #[command(flatten)]
    supply: SupplyOptions,

    /// Print a batch plan of the reviews that are behind
    #[arg(long)]
    plan: bool,

    /// Plan to revise them, rather than to analyse them afresh
    #[arg(long, requires = "plan")]
    revise: bool,

    /// Exit 1 if a citation is changed or gone, or a repository cannot be compared
    #[arg(long)]
    check: bool,
}

impl Outdated {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let base = context.base()?;
        let supply = self.supply.sources(context, &base)?;

        let mut named = Vec::new();
        for argument in &self.reviews {
            let path = arguments::publication(&base.view(), &context.cwd, argument)?.review;
            if !named.contains(&path) {
                named.push(path);
            }
        }
        let (reviews, mut warnings) = outdated::survey(&base, &supply, &named)?;
        warnings.add(supply.unused());

        let plan = match (self.plan, self.revise) {
            (false, _) => None,
            (true, false) => Some(refresh::plan(&reviews)),
            (true, true) => Some(refresh::plan_of_revisions(
                &base.view(),
                &reviews,
                &mut warnings,
            )?),
        };
        let plan_text = plan.as_ref().map(BatchPlan::to_yaml).transpose()?;
        let answer = OutdatedAnswer {
            plan,
            reviews,
            plan_text,
        };
        let report = Report::of(&answer);
        if !self.check {
            return Ok(report.remarking(warnings));
        }

        // A review that cannot be read has only a warning, and is not known to be up to date.
        for lag in &answer.reviews {
            warnings.add(lag.objections());
        }
        Ok(report.judged(warnings, Severity::Warning))
    }
}

#[derive(Serialize)]
struct OutdatedAnswer {
    #[serde(skip_serializing_if = "Option::is_none")]
    plan: Option<BatchPlan>,
    reviews: Vec<Lag>,
    #[serde(skip)]
    plan_text: Option<String>,
}

impl Answer for OutdatedAnswer {
    fn text(&self) -> String {
        if let Some(plan) = &self.plan_text {
            return plan.clone();
        }

        let headings = [
            "review",
            "commits behind",
            "cited files changed",
            "quotes lost",
            "note",
        ];
        let rows = self.reviews.iter().flat_map(rows_of);
        let mut text = headed(headings, rows, "There are no generated reviews.");

        for lag in &self.reviews {
            text += &citations_of(lag);
        }
        text
    }

    fn aside(&self) -> String {
        let mut text = String::new();

        let mut sources = self.reviews.iter().flat_map(Lag::sources);
        if sources.any(|source| source.reason == Some(Reason::OutOfReach)) {
            text +=
                "Reach a source with `--fetch`, `--source IDENTITY=PATH` or `aas source bind`.\n";
        }

        let mut behind = self.reviews.iter();
        if let Some(lag) = behind.find(|lag| lag.sources().any(SourceLag::is_behind))
            && self.plan.is_none()
        {
            let name = inert(&shell_word(lag.review.stem()));
            let has_fetched = lag.sources().any(|source| source.fetched);
            let fetch = if has_fetched { " --fetch" } else { "" };
            text += &match lag.citations {
                None => format!("See which citations: aas outdated {name}{fetch}\n"),
                Some(_) => format!("Bring it up to date: aas revise {name} --latest{fetch}\n"),
            };
        }
        text
    }
}

/// A row for the review, and one for each further source.
fn rows_of(lag: &Lag) -> Vec<[String; 5]> {
    let mut rows = vec![[
        lag.review.file_name().to_owned(),
        or_dash(lag.first.commits_behind),
        or_dash(lag.cited_files_changed),
        or_dash(lag.quotes_lost),
        note(&lag.first).to_owned(),
    ]];

    for source in &lag.further_sources {
        rows.push([
            format!("+ {}", source.name.as_deref().unwrap_or_default()),
            or_dash(source.commits_behind),
            String::new(),
            String::new(),
            note(source).to_owned(),
        ]);
    }
    rows
}

fn note(source: &SourceLag) -> &'static str {
    match source.reason {
        Some(reason) => reason.words(),
        None if source.fetched => "",
        None => "counted in a clone that was not fetched now",
    }
}

fn citations_of(lag: &Lag) -> String {
    let citations = lag.citations.as_deref().unwrap_or_default();
    if citations.is_empty() {
        return String::new();
    }

    let states = Vec::from_iter(citations.iter().map(|it| it.course.state));
    let mut text = format!(
        "\n{} has {}: {}\n",
        inert(lag.review.file_name()),
        counted(citations.len(), "citation"),
        State::counted(&states),
    );

    for citation in citations {
        text += &describe(citation);
    }
    text
}

fn describe(citation: &FollowedCitation) -> String {
    let course = &citation.course;
    let state = course.state.name();
    let kind = citation.kind.name();

    let mut place = match &citation.search {
        Some(search) => search.to_string(),
        None => course.earlier.to_string(),
    };
    if let Some(later) = &course.later
        && *later != course.earlier
        && (later.is_partial() || later.path != course.earlier.path)
    {
        place += &format!(" -> {later}");
    }

    let FollowedCitation { document, line, .. } = citation;
    let mut text = format!(
        "  {state:7}  {kind:6}  {}  ({document}, line {line})\n",
        inert(&masked(&place))
    );
    if course.is_displaced {
        text += "      The same lines now stand in another function, call or comment.\n";
    }
    if let (Some(hits), Some(lines)) = (&course.hits, &citation.new_hits) {
        text += &format!("      It now finds {}.\n", hits.search.counts());
        text.extend(lines.iter().map(|line| format!("      {}\n", inert(line))));
    }
    for line in &course.diff {
        text += diff_line(line).trim_end();
        text.push('\n');
    }
    text
}

fn diff_line(line: &DiffLine) -> String {
    let (sign, line) = match line {
        DiffLine::Kept(line) => (' ', line),
        DiffLine::Removed(line) => ('-', line),
        DiffLine::Added(line) => ('+', line),
        DiffLine::Gap => return format!("{:>12}", '…'),
    };
    format!("      {sign} {:>4}  {}", line.number, inert(line.text()))
}
