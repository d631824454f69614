//! The argument that names a run or a published review, for the commands that read its sources.

use clap::Args;

use super::context::{Context, expect_not_elsewhere};
use super::options::SupplyOptions;
use crate::diagnostic::finding::{Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::io::knowledge_base::KnowledgeBase;
use crate::run::arguments;
use crate::source::tree::SourceTree;
use crate::supply::Reach;
use crate::supply::analysis::Analysis;

#[derive(Args)]
pub struct AnalysisArgument {
    /// A run's ID or folder, or a published review's name or path
    #[arg(value_name = "RUN|REVIEW")]
    pub analysis: String,

    #[command(flatten)]
    pub supply: SupplyOptions,
}

/// A run or a review, with its sources.
pub struct OpenedAnalysis {
    pub base: KnowledgeBase,
    pub analysis: Analysis,
    pub tree: SourceTree,
    /// Why some of the sources are out of reach.
    pub findings: Findings,
}

impl AnalysisArgument {
    /// Opens the analysis, with whichever of its sources can be had.
    pub fn open(&self, context: &Context, reach: Reach) -> Outcome<OpenedAnalysis> {
        let (base, analysis) = self.find(context)?;
        let mut supply = self.supply.sources(context, &base)?;
        supply.reach = reach;

        let mut findings = Findings::default();
        let tree = analysis.tree(&base, &supply, &mut findings)?;
        findings.add(supply.unused());
        Ok(OpenedAnalysis {
            base,
            analysis,
            tree,
            findings,
        })
    }

    /// Opens the analysis in order to read beyond what it cites. One source at hand is enough, and
    /// the lack of another is then only a warning.
    pub fn open_for_browsing(&self, context: &Context) -> Outcome<OpenedAnalysis> {
        let mut opened = self.open(context, Reach::WholeFirst)?;
        if let Analysis::Run(run) = &opened.analysis {
            run.required_source()?;
        }

        if opened
            .tree
            .sources()
            .iter()
            .any(|source| source.is_at_hand())
        {
            opened.findings = opened.findings.at_most(Severity::Warning);
            return Ok(opened);
        }

        if !opened.findings.reach(Severity::Error) {
            // This fails, and says how to supply the source.
            opened.findings.ok_or_record(opened.tree.kind_at(""));
        }
        Err(opened.findings)
    }

    fn find(&self, context: &Context) -> Outcome<(KnowledgeBase, Analysis)> {
        // A job reads what its driver reads, even if the run that published it has lost its source.
        let of_job = context.job.as_ref().and_then(|job| job.review.as_deref());
        if of_job.is_none() && arguments::names_run(&context.cwd, &self.analysis) {
            let (base, id) = arguments::run(&context.cwd, &self.analysis, &context.progress)?;
            // What a run has published can be read without the run's folder.
            if !base.view().exists(&id.retained()) {
                expect_not_elsewhere(&base, &id)?;
            }

            let analysis = Analysis::of_run(&base.view(), &id)?;
            return Ok((base, analysis));
        }

        let base = context.base()?;
        let name = of_job.unwrap_or(&self.analysis);
        let publication = arguments::publication(&base.view(), &context.cwd, name)?;
        Ok((base, Analysis::Published(Box::new(publication))))
    }
}
