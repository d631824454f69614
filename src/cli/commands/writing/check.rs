use std::collections::BTreeMap;

use clap::Args;
use serde::Serialize;

use crate::check::evidence::proof::Verdict;
use crate::cli::commands::ci::verify::Verify;
use crate::cli::context::Context;
use crate::cli::opened_run::checked_documents;
use crate::cli::options::SupplyOptions;
use crate::cli::plain::{self, PlainOptions};
use crate::cli::render::Format;
use crate::cli::render::inert::inert;
use crate::cli::report::{Answer, Report};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::severity::{Exit, Severity};
use crate::diagnostic::wording::{counted, listed};
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::layout::DocumentKind;
use crate::plain::{PlainReport, PlainSummary};
use crate::run::{arguments, authoring, status};
use crate::syntax::paths;
use crate::verify::Subject;

/// Check the quotes and line references of any Markdown, or a run's documents
///
/// A citation is a path with lines, such as `src/agent.py:12-20`, a permalink, or a blockquote
/// whose last line is --- `src/agent.py`. A path is looked up in the repository that holds the file,
/// and a permalink in its own. Nothing has to be set up. It exits 1 if a citation is false.
///
/// Of a run, these are the checks that `publish` makes of the documents, so run it after every edit.
#[derive(Args)]
#[command(after_help = "Examples:
  aas check NOTES.md docs/
  aas check post.md --git ../repo --rev v2
  aas check old-reviews/ --fetch
  aas check $RUN
  aas check $RUN memory-report")]
pub struct Check {
    /// Markdown files and folders. Or a run, and perhaps one of memory-input, memory-report, result
    /// and review
    #[arg(value_name = "FILE|RUN", required = true)]
    targets: Vec<String>,

    #[command(flatten)]
    plain: PlainOptions,

    #[command(flatten)]
    supply: SupplyOptions,

    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

impl Check {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let is_review = |target: &String| plain::names_review(context, target);
        if self.targets.iter().all(is_review) && !self.plain.names_source() {
            return Verify::of_reviews(&self.targets, &self.supply, &self.plain).execute(context);
        }

        // A forge reads a refusal too, and needs to know whose it is and where its paths start.
        let outcome = match self.run(context) {
            Some(run) => self.check_run(context, run),
            None => self.check_files(context),
        };
        Ok(Report {
            title: "aas check".to_owned(),
            ..outcome.unwrap_or_else(Report::refusal)
        })
    }

    /// The run that the first target names, or that it is a document of.
    fn run(&self, context: &Context) -> Option<&str> {
        let first = self.targets.first()?;
        let folder = Some(paths::parent(first)).filter(|_| self.targets.len() == 1);
        let mut candidates = [Some(first.as_str()), folder].into_iter().flatten();
        candidates.find(|candidate| arguments::names_run(&context.cwd, candidate))
    }

    fn check_run(&self, context: &Context, run: &str) -> Outcome<Report> {
        let document = self.document()?;
        let (base, id) = context.run(run)?;
        let (kinds, findings) = authoring::check::check(&base.view(), &id, document)?;

        let names = Vec::from_iter(kinds.iter().map(|kind| kind.file_name()));
        let mut report = checked_documents(&names, findings.clone());
        if report.exit == Exit::Done
            && let Ok(status) = status::one(&base, &id)
        {
            report.aside = format!("Next: {}\n", inert(&status.next));
        }

        let subject = Subject {
            name: id.to_string(),
            findings,
            skipped: None,
        };
        Ok(Report {
            subjects: vec![subject],
            root_in_repository: base.tracked_as(""),
            ..report
        })
    }

    /// The one document of a run that is to be checked, if one is named.
    fn document(&self) -> Outcome<Option<DocumentKind>> {
        let has_options = self.plain.is_used() || self.supply.is_used();

        match &self.targets[1..] {
            [] if !has_options => return Ok(None),
            [name] if !has_options && let Some(kind) = DocumentKind::parse(name) => {
                return Ok(Some(kind));
            }
            _ => {}
        }

        let message = "a run is checked by itself, against its own source";
        let names = listed(DocumentKind::ALL.map(DocumentKind::name), "or");
        let help = format!("name the run alone, or with one of {names}");
        Err(Finding::new(Code::Usage, message, help).into())
    }

    fn check_files(&self, context: &Context) -> Outcome<Report> {
        let checked = self.plain.check(context, &self.targets, &self.supply)?;
        let answer = FileTotals {
            summary: checked.summary,
            is_all_read: checked.findings.is_empty(),
            omissions: plain::omissions(&checked),
        };

        let here = KnowledgeBase::at(&context.cwd, &context.progress);
        Ok(Report {
            subjects: subjects(&checked),
            root_in_repository: here.tracked_as(""),
            ..Report::of(&answer).judged(checked.all_findings(), Severity::Error)
        })
    }
}

/// One for each file.
fn subjects(checked: &PlainReport) -> Vec<Subject> {
    let mut by_name: BTreeMap<String, (Findings, usize)> = BTreeMap::new();
    for file in &checked.files {
        let skipped = file
            .proofs
            .iter()
            .filter(|it| it.verdict == Verdict::Skipped);
        by_name.entry(file.name.clone()).or_default().1 = skipped.count();
    }
    for finding in checked.all_findings().sorted() {
        let name = finding.path.as_deref().unwrap_or("the sources given");
        by_name.entry(name.to_owned()).or_default().0.push(finding);
    }

    let subject = |(name, (findings, skipped)): (String, (Findings, usize))| Subject {
        name,
        findings,
        skipped: (skipped > 0).then(|| {
            format!(
                "{} not checked, for want of the source",
                counted(skipped, "citation")
            )
        }),
    };
    by_name.into_iter().map(subject).collect()
}

#[derive(Serialize)]
struct FileTotals {
    summary: PlainSummary,
    #[serde(skip)]
    is_all_read: bool,
    #[serde(skip)]
    omissions: String,
}

impl Answer for FileTotals {
    fn text(&self) -> String {
        let PlainSummary {
            files,
            proved,
            refuted,
            skipped,
            unchecked,
            flags,
            ..
        } = self.summary;
        let files = counted(files, "file");

        let mut text = format!(
            "Checked {files}: {} proved, {refuted} false",
            counted(proved, "citation")
        );
        if skipped > 0 {
            text += &format!(", {skipped} skipped");
        }
        text += ".\n";

        if self.is_all_read && proved + refuted + skipped == 0 {
            text = format!(
                "Checked {files}, and found no citation. One is a path with lines, such as `src/agent.py:12-20`,\n\
                 a permalink, or a blockquote whose last line is: > --- `src/agent.py`\n"
            );
        }
        if flags > 0 {
            text +=
                &format!("Not in the source: {flags} of the phrases, names and blocks of code.\n");
        }
        if unchecked > 0 {
            text += &format!("Unchecked: {unchecked} more, which name no file or no commit.\n");
        }
        text + &self.omissions
    }
}
