//! Arguments that several commands share.

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, Args};

use super::context::Context;
use crate::diagnostic::finding::Outcome;
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::layout::{DocumentKind, ReviewPath};
use crate::model::run_id::RunId;
use crate::model::run_state::Expected;
use crate::run::{arguments, publish};
use crate::source::request::SourceRequest;
use crate::supply::SourceSupply;
use crate::workspace::decision::Effect;

/// A parser for one of `values`, by the names that `name` gives them.
pub fn one_of<T, N>(values: &'static [T], name: fn(T) -> N) -> impl TypedValueParser<Value = T>
where
    T: Copy + Send + Sync + 'static,
    N: Into<String> + 'static,
{
    let names: Vec<String> = values.iter().map(|value| name(*value).into()).collect();

    PossibleValuesParser::new(names).try_map(move |chosen| {
        let mut values = values.iter().copied();
        values
            .find(|value| name(*value).into() == chosen)
            .ok_or("unknown")
    })
}

/// A parser for a kind of document, by its name or its file's name.
pub fn document() -> impl TypedValueParser<Value = DocumentKind> {
    let names =
        DocumentKind::ALL.map(|kind| PossibleValue::new(kind.name()).alias(kind.file_name()));

    PossibleValuesParser::new(names).try_map(|chosen| DocumentKind::parse(&chosen).ok_or("unknown"))
}

#[derive(Args)]
pub struct RunArgument {
    /// A run's ID, its folder or its run-state.md
    run: String,
}

impl RunArgument {
    /// The run, and the knowledge base that holds it.
    pub fn open(&self, context: &Context) -> Outcome<(KnowledgeBase, RunId)> {
        context.run(&self.run)
    }
}

#[derive(Args)]
pub struct ReviewOption {
    /// Where the review goes: its path, or just <name>.md
    #[arg(long, value_name = "PATH")]
    review: Option<String>,
}

impl ReviewOption {
    /// The destination, if one was given.
    pub fn path(&self, context: &Context, base: &KnowledgeBase) -> Outcome<Option<ReviewPath>> {
        destination(context, base, self.review.as_deref())
    }
}

fn destination(
    context: &Context,
    base: &KnowledgeBase,
    argument: Option<&str>,
) -> Outcome<Option<ReviewPath>> {
    match argument {
        Some(review) => arguments::review(base, &context.cwd, review).map(Some),
        None => Ok(None),
    }
}

#[derive(Args)]
#[command(next_help_heading = "Source", group(ArgGroup::new("source").args(["git", "capture"])))]
pub struct SourceOptions {
    /// A Git repository, by path or URL
    #[arg(long, value_name = "PATH|URL")]
    git: Option<String>,

    /// The commit to freeze [default: HEAD]
    #[arg(long, requires = "git", conflicts_with = "capture")]
    rev: Option<String>,

    /// A PDF, a saved web page or a text file
    #[arg(long, value_name = "FILE", requires_all = ["label", "identity"])]
    capture: Option<PathBuf>,

    /// The capture's version, such as v2
    #[arg(long, requires = "capture", conflicts_with = "git")]
    label: Option<String>,

    /// Freeze the text that a captured web page shows, without its markup
    #[arg(long, requires = "capture", conflicts_with = "git")]
    text: bool,

    /// The source's stable name [default for Git: its origin, as an HTTPS URL]
    #[arg(long, value_name = "ID", requires = "source")]
    identity: Option<String>,
}

impl SourceOptions {
    /// The source to freeze, if one was named.
    pub fn wanted(&self) -> Option<SourceRequest> {
        let request = SourceRequest::of(
            self.git.clone(),
            self.rev.clone(),
            self.capture.clone(),
            self.label.clone(),
            self.identity.clone(),
        )?;
        Some(request.with_text(self.text))
    }
}

#[derive(Args)]
pub struct PublishOptions {
    /// The review to publish, in the run's folder [default: review-candidate.md]
    #[arg(long, alias = "generated-candidate", value_name = "FILE")]
    candidate: Option<String>,

    /// The destination, if the run has recorded none
    #[arg(long, alias = "generated-destination", value_name = "PATH")]
    review: Option<String>,

    /// The incumbent's digest or `absent`, if the run has recorded neither
    #[arg(long, alias = "expected-incumbent-sha256", value_name = "SHA256")]
    #[arg(value_parser = parse_expected)]
    expect: Option<Expected>,

    /// Write a complete run's publication again, after Git took it away before its commit
    #[arg(long, conflicts_with = "candidate")]
    again: bool,

    #[command(flatten)]
    secrets: SecretOptions,
}

#[derive(Args)]
pub struct SecretOptions {
    /// Seal this file or commit of the source although it holds what looks like a secret. Repeatable
    #[arg(long = "allow-secret", value_name = "PATH|COMMIT")]
    pub allowed: Vec<String>,
}

fn parse_expected(text: &str) -> Result<Expected, &'static str> {
    Expected::parse(text).ok_or("give 64 lower-case hex digits, or `absent`")
}

impl PublishOptions {
    /// The options, with their paths taken from the root of the knowledge base.
    pub fn resolve(
        &self,
        context: &Context,
        base: &KnowledgeBase,
        run: &RunId,
    ) -> Outcome<publish::PublishRequest> {
        let candidate = match &self.candidate {
            Some(candidate) => Some(arguments::candidate(base, &context.cwd, run, candidate)?),
            None => None,
        };

        Ok(publish::PublishRequest {
            candidate,
            review: destination(context, base, self.review.as_deref())?,
            expect: self.expect,
            again: self.again,
            allowed_secrets: self.secrets.allowed.clone(),
            presumes_audit: false,
        })
    }
}

#[derive(Args, Clone, Default)]
pub struct SupplyOptions {
    /// Where a source is: a folder for Git, a file for a capture. Repeatable
    #[arg(long = "source", value_name = "IDENTITY=PATH")]
    pub sources: Vec<String>,

    /// Clone or fetch sources whose identity is an https:// URL
    #[arg(long)]
    fetch: bool,
}

impl SupplyOptions {
    /// Whether any of these options was given.
    pub fn is_used(&self) -> bool {
        self.fetch || !self.sources.is_empty()
    }

    /// Where the sources of published reviews are to be looked for.
    pub fn sources(&self, context: &Context, base: &KnowledgeBase) -> Outcome<SourceSupply> {
        if let Some((given, cwd)) = context
            .job
            .as_ref()
            .and_then(|job| job.given_sources.as_ref())
        {
            return SourceSupply::new(base, cwd, given);
        }

        let mut sources = SourceSupply::new(base, &context.cwd, &self.sources)?;
        sources.fetch = self.fetch;
        Ok(sources)
    }
}

/// An effect beyond this machine, and the decision that allows it.
#[derive(Args)]
pub struct EffectOptions {
    /// This has an effect outside this machine
    #[arg(long, requires = "decision")]
    external: bool,

    /// The decision that allows it
    #[arg(long, value_name = "ID")]
    decision: Option<String>,
}

impl EffectOptions {
    pub fn effect(&self) -> Effect<'_> {
        Effect {
            is_external: self.external,
            decision: self.decision.as_deref(),
        }
    }
}
