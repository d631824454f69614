use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use serde_json::json;

use crate::cli::context::Context;
use crate::cli::render::format::Format;
use crate::cli::report::Report;
use crate::cli::terminal::Terminal;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::severity::Exit;
use crate::diagnostic::wording::shell_word;
use crate::io::knowledge_base::KnowledgeBase;
use crate::kb::example::{self, Example, MISQUOTE, SYSTEM};
use crate::model::layout::DocumentKind;
use crate::model::run_id::RunId;

/// Build a small example, and watch a review be published, refused and replaced
#[derive(Args)]
#[command(after_help = "Example:\n  aas demo ./aas-demo")]
pub struct Demo {
    /// A new or empty folder to build it in [default: a temporary one, which is kept]
    dir: Option<PathBuf>,
}

impl Demo {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let example = Example::create(
            self.dir
                .as_ref()
                .map(|dir| context.cwd.join(dir))
                .as_deref(),
        )?;
        let terminal = if context.format == Format::Json {
            Arc::new(Terminal::writing_to(std::io::sink(), std::io::sink()))
        } else {
            Arc::clone(&context.terminal)
        };
        let tour = Tour {
            base: KnowledgeBase::at(&example.root, &context.progress),
            terminal,
            execute: context.execute,
        };
        tour.first_review()?;
        example.move_source_on()?;
        tour.second_review()?;
        let root = example.root.to_string_lossy();
        let text = format!(
            "\n# The knowledge base is yours to explore:\n#   cd {}\n#   cat kb/agentic-systems/reviews/almanac.md\n",
            shell_word(&root)
        );
        Ok(Report::done(
            text,
            json!({"root": root, "source": example.source.to_string_lossy()}),
        ))
    }
}

struct Tour {
    base: KnowledgeBase,
    terminal: Arc<Terminal>,
    execute: fn(&[OsString], &Arc<Terminal>) -> Exit,
}

impl Tour {
    fn first_review(&self) -> Outcome<()> {
        self.say("Almanac, in ../almanac, is a small agent. Here is a new knowledge base for reviews of such agents.");
        self.aas(&["init"], Exit::Done)?;
        self.say("A run freezes the source at one commit.");
        let run = self.start()?;
        self.say("The analyst reads that commit, and takes quotes from it.");
        self.aas(
            &["source", "quote", run.as_str(), "README.md:6"],
            Exit::Done,
        )?;
        self.say("The analyst writes four documents, each from `aas draft`. One command checks and publishes them.");
        example::write_analysis(&self.base, &run, |_, text| text)?;
        self.aas(&["publish", run.as_str()], Exit::Done)?;
        self.commit("Review Almanac")
    }

    fn second_review(&self) -> Outcome<()> {
        self.say("Almanac gains a commit, so its review falls behind.");
        self.aas(&["outdated"], Exit::Done)?;
        let run = self.start()?;
        self.say("This time one word of a quote is wrong. The run is refused, and the public review stays as it is.");
        example::write_analysis(&self.base, &run, |kind, text| {
            if kind == DocumentKind::Review {
                text.replace(MISQUOTE.0, MISQUOTE.1)
            } else {
                text
            }
        })?;
        self.aas(&["publish", run.as_str()], Exit::Refused)?;
        self.say("With the word put right, the new review replaces the old one, which is kept.");
        example::write_analysis(&self.base, &run, |_, text| text)?;
        self.aas(&["publish", run.as_str()], Exit::Done)?;
        self.commit("Review Almanac again")?;
        self.say("CI proves that every review still rests on its exact result.");
        self.aas(&["verify"], Exit::Done)?;
        self.aas(&["status"], Exit::Done)
    }

    fn say(&self, remark: &str) {
        self.terminal.out(&format!("\n# {remark}\n"));
    }

    fn start(&self) -> Outcome<RunId> {
        self.aas(&["start", SYSTEM, "--git", "../almanac"], Exit::Done)?;
        self.base
            .view()
            .runs()?
            .pop()
            .ok_or_else(|| went_wrong("start").into())
    }

    fn commit(&self, message: &str) -> Outcome<()> {
        self.terminal.out(&format!(
            "$ git add --all && git commit --message '{message}'\n"
        ));
        example::commit(&self.base.root, message)
    }

    /// Runs the real command, and stops the tour unless it ends as the tour says.
    fn aas(&self, arguments: &[&str], expected: Exit) -> Outcome<()> {
        self.terminal
            .out(&format!("$ aas {}\n", arguments.join(" ")));
        let line: Vec<OsString> = ["aas".into(), "-C".into(), self.base.root.clone().into()]
            .into_iter()
            .chain(arguments.iter().map(Into::into))
            .collect();
        if (self.execute)(&line, &self.terminal) == expected {
            Ok(())
        } else {
            Err(went_wrong(arguments[0]).into())
        }
    }
}

fn went_wrong(command: &str) -> Finding {
    Finding::new(
        Code::Io,
        format!("the demo's `aas {command}` did not end as it should"),
        "its own output says why; run the demo without `--json` to see it",
    )
}
