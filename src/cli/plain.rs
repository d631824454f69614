//! The options and the summary of the commands that take any Markdown file.

use std::collections::BTreeSet;

use clap::Args;

use super::context::Context;
use super::options::SupplyOptions;
use super::render::inert::inert;
use crate::diagnostic::credentials::masked;
use crate::diagnostic::finding::Outcome;
use crate::diagnostic::wording::{code_span, counted};
use crate::io::knowledge_base::KnowledgeBase;
use crate::plain::{PlainReport, PlainRequest, belongs_to_run};
use crate::run::arguments;

/// More missing repositories than this are only counted. `--require-sources` reports each of them.
const MOST_NAMED: usize = 3;

#[derive(Args)]
pub struct PlainOptions {
    /// The repository that the files cite, by path or URL [default: the one that holds them]
    #[arg(long, value_name = "PATH|URL")]
    git: Option<String>,

    /// Its commit, branch or tag [default: HEAD]
    #[arg(long)]
    rev: Option<String>,

    /// Read the files, and what they cite, from Git's index
    #[arg(long)]
    pub staged: bool,

    /// Fail if a citation has to be skipped, because its repository is not at hand
    #[arg(long)]
    pub require_sources: bool,
}

impl PlainOptions {
    /// Whether the default source was chosen.
    pub fn names_source(&self) -> bool {
        self.git.is_some() || self.rev.is_some()
    }

    /// Whether any of these options was given.
    pub fn is_used(&self) -> bool {
        self.names_source() || self.staged || self.require_sources
    }

    /// Checks the Markdown in these files and folders.
    pub fn check(
        &self,
        context: &Context,
        arguments: &[String],
        supply: &SupplyOptions,
    ) -> Outcome<PlainReport> {
        let cache = context
            .base()
            .or_else(|_| KnowledgeBase::in_user_cache(&context.progress))?;

        let request = PlainRequest {
            cwd: &context.cwd,
            arguments,
            git: self.git.as_deref(),
            revision: self.rev.as_deref(),
            is_staged: self.staged,
            requires_sources: self.require_sources,
            supply: &supply.sources(context, &cache)?,
            cache: &cache,
        };
        request.check()
    }
}

/// Whether `argument` means a published review of the knowledge base here, and no plain file.
pub fn names_review(context: &Context, argument: &str) -> bool {
    let Ok(base) = context.base() else {
        return false;
    };
    let Ok(review) = arguments::existing_review(&base, &context.cwd, argument) else {
        return false;
    };

    // A review may go by its name alone, unless something else here has that name.
    let path = arguments::absolute(&context.cwd, argument);
    !path.exists() || (path == base.root.join(&*review) && belongs_to_run(&base.view(), &review))
}

/// Whether `argument` is meant as plain Markdown, by a command that also takes a run, or a review by
/// its bare name.
pub fn names_file(context: &Context, argument: &str) -> bool {
    let is_run = arguments::names_run(&context.cwd, argument);
    if is_run || names_review(context, argument) {
        return false;
    }
    if context.base().is_err() {
        return true;
    }

    let path = context.cwd.join(argument);
    let is_spelt_as_folder = argument.contains('/') || argument == ".";
    path.is_file() || (path.is_dir() && is_spelt_as_folder)
}

/// What was not checked and how to have it checked, in a line for each reason.
pub fn omissions(report: &PlainReport) -> String {
    let mut text = String::new();

    let mut missing: BTreeSet<String> = report.missing_sources();
    if missing.remove("") {
        text += "Skipped: paths, since no commit holds these files. Name the repository that they cite with `--git PATH`.\n";
    }
    if !missing.is_empty() {
        // An identity comes from a file, and this text ends up in logs and job summaries.
        let shown = |identity: &String| code_span(&inert(&masked(identity)));
        let mut named: Vec<String> = missing.iter().take(MOST_NAMED).map(shown).collect();
        if missing.len() > MOST_NAMED {
            named.push(format!("and {} more", missing.len() - MOST_NAMED));
        }
        text += &format!(
            "Not at hand: {}. Give `--fetch`, or a clone with `--source URL=PATH`.\n",
            named.join(", ")
        );
    }

    if report.summary.left_out > 0 {
        let files = counted(report.summary.left_out, "file");
        text +=
            &format!("Left out: {files} of runs and publications, which `aas verify` checks.\n");
    }
    text
}
