//! `aas site`.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use clap::Args;
use serde::Serialize;

use crate::cli::context::Context;
use crate::cli::options::SupplyOptions;
use crate::cli::report::{Answer, Report};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::severity::Severity;
use crate::diagnostic::wording::{counted, printable};
use crate::io::disk;
use crate::model::layout::SITE;
use crate::plain::set;
use crate::site::build::{self, VerdictCounts};

/// The program that opens a file as a click on it would.
const OPENER: &str = if cfg!(target_os = "macos") {
    "open"
} else {
    "xdg-open"
};

/// Build a static site of the reviews, in which each citation opens to its lines
///
/// The site works from a folder or any web server, and asks the network for nothing. It shows lines of a source only from a seal, or from a source that you give here.
#[derive(Args)]
#[command(
    after_help = "Example:\n  aas site --open\n  aas site --out public --fetch\n  aas site --run $RUN --out ../draft"
)]
pub struct Site {
    /// A new or empty folder, or an earlier site [default: kb/reports/state/agentic-system-site]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    #[command(flatten)]
    supply: SupplyOptions,

    /// Also show this running run as it would be published, with the lines of its own sources
    #[arg(long, value_name = "RUN", requires = "out")]
    run: Option<String>,

    /// Open it in your browser
    #[arg(long)]
    open: bool,
}

impl Site {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let (base, draft) = match &self.run {
            Some(run) => context.run(run).map(|(base, id)| (base, Some(id)))?,
            None => (context.base()?, None),
        };
        let out = match &self.out {
            Some(out) => context.cwd.join(out),
            None => {
                base.view().refuse_symlinks(SITE)?;
                base.root.join(SITE)
            }
        };

        let sources = self.supply.sources(context, &base)?;
        let mut built = build::build(&base, &out, sources, draft.as_ref())?;
        let out = out
            .canonicalize()
            .map_err(|error| disk::failure("find the folder", out.display(), &error))?;

        if self.open {
            built.remarks.add(open_in_browser(&out.join("index.html")));
        }

        let answer = BuiltSite {
            out: out.to_string_lossy().into_owned(),
            reviews: built.reviews,
            results: built.results,
            citations: built.citations,
        };
        let mut report = Report::of(&answer).remarking(built.remarks);
        report.aside += &set::left_out(&base.view());
        Ok(report)
    }
}

/// The opener is not waited for, since some stay until the browser is closed.
fn open_in_browser(page: &Path) -> Option<Finding> {
    let started = Command::new(OPENER)
        .arg(page)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn();

    let message = format!("cannot start `{OPENER}`: {}", started.err()?);
    let finding = Finding::new(
        Code::Io,
        message,
        "the site is built; open this file yourself",
    );
    Some(finding.at(page.display()).with_severity(Severity::Warning))
}

#[derive(Serialize)]
struct BuiltSite {
    /// The site's folder, as an absolute path.
    out: String,
    reviews: usize,
    /// Superseded ones included.
    results: usize,
    citations: VerdictCounts,
}

impl Answer for BuiltSite {
    fn text(&self) -> String {
        format!(
            "Built a site of {} and {}. Open it in a browser:\n{}/index.html\n",
            counted(self.reviews, "review"),
            counted(self.results, "result"),
            printable(&self.out)
        )
    }

    fn aside(&self) -> String {
        if self.citations.skipped == 0 {
            return String::new();
        }
        if self.citations.skipped == self.citations.unsearched {
            return "Searches show their hits only with `--source` or `--fetch`.\n".to_owned();
        }
        format!(
            "{} cannot show the source's lines. Give `--source` or `--fetch`, or keep them with `aas seal`.\n\
             A capture is kept only by `aas seal --captures REVIEW`, if it is yours to republish.\n",
            counted(self.citations.skipped, "citation")
        )
    }
}
