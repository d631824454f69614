use clap::Args;
use serde_json::json;

use crate::cli::context::Context;
use crate::cli::options::RunArgument;
use crate::cli::render::format::Format;
use crate::cli::render::inert::inert;
use crate::cli::report::Report;
use crate::diagnostic::finding::{Findings, Outcome};
use crate::diagnostic::wording::printable;
use crate::kb::browse::{Lines, SourceBrowser};
use crate::source::bind::bind;
use crate::syntax::identity::Identity;
use crate::syntax::place::Place;

/// Read a run's frozen source, or say where a source is
#[derive(Args)]
#[command(after_help = "Example:\n  aas source grep $RUN 'def step'")]
pub struct Source {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List a folder of the frozen source
    #[command(after_help = "Example:\n  aas source ls $RUN src")]
    Ls {
        #[command(flatten)]
        run: RunArgument,
        /// [default: the top]
        dir: Option<String>,
        /// List every file below it
        #[arg(short, long)]
        recursive: bool,
    },
    /// Print a file, or some of its lines, with line numbers
    #[command(after_help = "Example:\n  aas source show $RUN src/agent.py:10-40")]
    Show {
        #[command(flatten)]
        run: RunArgument,
        /// A file, and optionally its lines
        #[arg(value_name = "PATH[:A-B]")]
        place: String,
    },
    /// Search the text files, and print path:line:text
    #[command(after_help = "Example:\n  aas source grep $RUN -i 'memory|recall' src")]
    Grep {
        #[command(flatten)]
        run: RunArgument,
        /// A regular expression, matched against each line
        regex: String,
        /// Search only this folder or file
        path: Option<String>,
        /// Match either letter case
        #[arg(short, long)]
        ignore_case: bool,
    },
    /// Print a quote block that passes the checks, to paste into a document
    #[command(after_help = "Example:\n  aas source quote $RUN src/agent.py:4-6")]
    Quote {
        #[command(flatten)]
        run: RunArgument,
        /// A file and one range of its lines
        #[arg(value_name = "PATH:A-B")]
        place: String,
    },
    /// Say where this machine keeps a source
    ///
    /// It is used when a run's recorded path is gone, and for reviews that have no run state here. Git ignores it.
    #[command(
        after_help = "Example:\n  aas source bind https://github.com/example/notekeeper ~/src/notekeeper"
    )]
    Bind {
        /// The source's identity, as runs and reviews name it
        identity: String,
        /// A Git repository, or a captured file
        path: std::path::PathBuf,
    },
}

impl Source {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let reader = |run: &RunArgument| {
            run.open(context)
                .and_then(|(base, id)| SourceBrowser::open(&base, &id))
        };
        match &self.action {
            Action::Ls {
                run,
                dir,
                recursive,
            } => {
                let paths = reader(run)?.list(dir.as_deref().unwrap_or_default(), *recursive)?;
                Ok(Report::done(
                    paths
                        .iter()
                        .map(|path| inert(path) + "\n")
                        .collect::<String>(),
                    json!({"paths": paths}),
                ))
            }
            Action::Show { run, place } => {
                let show = |each: Lines<'_>| {
                    reader(run)?
                        .show(&Place::parse(place), each)
                        .map(|()| Findings::default())
                };
                streamed(
                    context,
                    |_, number, text| format!("{number:6}  {text}"),
                    show,
                    "The file is empty.\n",
                )
            }
            Action::Grep {
                run,
                regex,
                path,
                ignore_case,
            } => {
                let grep = |each: Lines<'_>| {
                    reader(run)?.grep(
                        regex,
                        path.as_deref().unwrap_or_default(),
                        *ignore_case,
                        each,
                    )
                };
                streamed(
                    context,
                    |path, number, text| format!("{}:{number}:{text}", inert(path)),
                    grep,
                    "No line matches.\n",
                )
            }
            Action::Quote { run, place } => {
                let block = reader(run)?.quote(&Place::parse(place))?;
                Ok(Report::done(&block, json!({"quote": block})))
            }
            Action::Bind { identity, path } => {
                let identity = Identity::new(identity);
                let path = bind(&context.base()?, &identity, &context.cwd.join(path))?;
                Ok(Report::done(
                    inert(&format!("{identity} is at {}", path.display())) + "\n",
                    json!({"identity": identity, "path": path.to_string_lossy()}),
                ))
            }
        }
    }
}

/// Prints lines as they come, because a capture may be larger than memory. JSON has to collect them.
fn streamed(
    context: &Context,
    format: fn(&str, u64, &str) -> String,
    read: impl FnOnce(Lines<'_>) -> Outcome<Findings>,
    when_none: &str,
) -> Outcome<Report> {
    let (mut lines, mut any) = (Vec::new(), false);
    let warnings = read(&mut |path, number, text| {
        any = true;
        match context.format {
            Format::Json => lines.push(json!({"path": path, "line": number, "text": text})),
            _ => context
                .terminal
                .out(&format!("{}\n", printable(&format(path, number, text)))),
        }
    })?;
    Ok(Report::done("", json!({"lines": lines}))
        .with_aside(if any { "" } else { when_none })
        .remarking(warnings))
}
