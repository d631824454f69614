use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use serde::Serialize;

use crate::audit::standing::Standing;
use crate::cli::context::Context;
use crate::cli::render::Format;
use crate::cli::report::{Answer, Report};
use crate::cli::terminal::Terminal;
use crate::demo::example::{self, Example, MISQUOTE};
use crate::demo::example_systems::{ALMANAC, DAYBOOK, ExampleSystem};
use crate::demo::reader::{self, MISTAKE};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::severity::Exit;
use crate::diagnostic::wording::shell_word;
use crate::io::disk;
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::layout::{DocumentKind, SITE};
use crate::model::run_id::RunId;
use crate::run::audits;

/// Build a small example, and watch a review be published, refused, audited, replaced and proved
#[derive(Args)]
#[command(after_help = "Example:\n  aas demo ./aas-demo")]
pub struct Demo {
    /// A new or empty folder to build it in [default: a temporary one, which is kept]
    dir: Option<PathBuf>,
}

impl Demo {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        let folder = self.dir.as_ref().map(|dir| context.cwd.join(dir));
        let example = Example::create(folder.as_deref())?;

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
        tour.second_review(&example)?;
        tour.second_system()?;
        tour.fresh_clone(&example)?;
        tour.site()?;

        Ok(Report::of(&Toured {
            root: example.root.display().to_string(),
            source: example.source.display().to_string(),
            site: example.root.join(SITE).display().to_string(),
        }))
    }
}

/// Where the demo has left its repositories and its site.
#[derive(Serialize)]
struct Toured {
    root: String,
    source: String,
    site: String,
}

impl Answer for Toured {
    fn text(&self) -> String {
        format!(
            "\n# The knowledge base is yours to explore:\n\
             #   cd {}\n\
             #   cat kb/agentic-systems/reviews/almanac.md\n\
             # To read its site, open this in a browser:\n\
             #   {}/index.html\n",
            shell_word(&self.root),
            self.site
        )
    }
}

/// Runs real commands in one knowledge base, with a remark before each.
struct Tour {
    base: KnowledgeBase,
    terminal: Arc<Terminal>,
    execute: fn(&[OsString], &Arc<Terminal>) -> Exit,
}

impl Tour {
    fn first_review(&self) -> Outcome<()> {
        self.say(
            "Almanac, in ../almanac, is a small agent. Here is a new knowledge base for reviews \
             of such agents.\n# Each publication will be sealed: it keeps the files that it cites.",
        );
        self.aas(&["init", "--seal"], Exit::Done)?;

        self.say("A run freezes the source at one commit.");
        let run = self.start(&ALMANAC)?;

        self.say("The analyst reads that commit, and takes quotes from it.");
        let quote = ["source", "quote", run.as_str(), "README.md:6"];
        self.aas(&quote, Exit::Done)?;

        self.say(
            "The analyst writes four documents, each from `aas draft`. One command checks and \
             publishes them.",
        );
        example::write_analysis(&self.base, &run, &ALMANAC)?;
        self.aas(&["publish", run.as_str()], Exit::Done)?;
        self.commit("Review Almanac")
    }

    fn second_review(&self, example: &Example) -> Outcome<()> {
        self.say("Almanac gains a commit, so its review falls behind.");
        self.aas(&["outdated"], Exit::Done)?;

        self.say("A revision carries the analysis over. Each citation follows its text.");
        self.aas(&["revise", ALMANAC.folder, "--latest"], Exit::Done)?;
        let run = self.newest_run(&ALMANAC)?;

        self.say("The analyst reads the change, and answers two placeholders.");
        let answers = [
            (
                DocumentKind::Report,
                "The one new line is a comment, so memory is as it was.",
            ),
            (
                DocumentKind::Review,
                "Follows the source by one commit, which changes no finding.",
            ),
        ];
        for (kind, answer) in answers {
            example::edit(&self.base, &run, kind, |text| {
                example::answered(text, answer)
            })?;
        }
        self.aas(&["pin", run.as_str(), "result"], Exit::Done)?;
        self.aas(&["pin", run.as_str(), "review"], Exit::Done)?;

        self.say(
            "But a slip changes one word of a quote. The run is refused, and the public review \
             stays as it is.",
        );
        let (right, wrong) = MISQUOTE;
        example::edit(&self.base, &run, DocumentKind::Review, |text| {
            text.replace(right, wrong)
        })?;
        self.aas(&["publish", run.as_str()], Exit::Refused)?;

        self.say(
            "The analyst mends that, but miscounts the lessons. No citation is false, so only a \
             second reader can tell.\n# A script plays it here. Its packets hold planted errors too.",
        );
        let (true_claim, false_claim) = MISTAKE;
        example::edit(&self.base, &run, DocumentKind::Review, |text| {
            text.replace(wrong, right).replace(true_claim, false_claim)
        })?;
        self.audit(example, &run)?;
        self.aas(&["publish", run.as_str()], Exit::Refused)?;

        self.say("The mended passage is judged again. Then the new review replaces the old one, which is kept.");
        example::edit(&self.base, &run, DocumentKind::Review, |text| {
            text.replace(false_claim, true_claim)
        })?;
        self.audit(example, &run)?;
        self.aas(&["publish", run.as_str()], Exit::Done)?;
        self.commit("Revise the review of Almanac")?;

        self.say("CI proves that every review still rests on its exact result.");
        self.aas(&["verify"], Exit::Done)?;
        self.aas(&["status"], Exit::Done)
    }

    /// Hands packets to the reader until none is left.
    fn audit(&self, example: &Example, run: &RunId) -> Outcome<()> {
        let documents = audits::documents(&self.base.view(), run)?;
        let passages = Standing::of(&documents, Vec::new()).passages;
        let real = Vec::from_iter(passages.into_iter().map(|it| it.passage.id));

        let next = ["audit", "next", run.as_str(), "--by", "script", "--json"];
        let record = [
            "audit",
            "record",
            run.as_str(),
            "--by",
            "script",
            "../verdicts.json",
        ];
        loop {
            let packet = fs::File::create(example.folder().join("packet.json"))
                .map_err(|error| disk::failure("write the file", "packet.json", &error))?;
            self.run(
                &next,
                &Arc::new(Terminal::writing_to(packet, std::io::sink())),
                Exit::Done,
            )?;
            if !reader::answer(example.folder(), &real)? {
                return Ok(());
            }

            self.show_command(&format!("aas {} > ../packet.json", next.join(" ")));
            self.aas(&record, Exit::Done)?;
        }
    }

    fn second_system(&self) -> Outcome<()> {
        self.say("Daybook, in ../daybook, remembers in another way. It gets a review too.");
        let run = self.start(&DAYBOOK)?;
        example::write_analysis(&self.base, &run, &DAYBOOK)?;
        self.aas(&["publish", run.as_str()], Exit::Done)?;
        self.commit("Review Daybook")?;

        self.say("Every analysis answers the same questions, so the two can be compared.");
        self.aas(&["compare"], Exit::Done)
    }

    fn site(&self) -> Outcome<()> {
        self.say("Readers get a site, where each citation opens to the lines in its seal.");
        self.aas(&["site"], Exit::Done)
    }

    fn fresh_clone(&self, example: &Example) -> Outcome<()> {
        self.say(
            "A fresh clone has no run state, and now Almanac is gone too. The seal proves every \
             quote.",
        );
        self.show_command("mv ../almanac ../away && git clone . ../clone && cd ../clone");

        example.in_clone_without_source(|clone| {
            let tour = Self {
                base: KnowledgeBase::at(clone, &self.base.progress),
                terminal: Arc::clone(&self.terminal),
                execute: self.execute,
            };
            tour.aas(&["verify", "--strict", "--require-sources"], Exit::Done)
        })?;

        self.show_command("cd ../base && rm -rf ../clone && mv ../away ../almanac");
        Ok(())
    }

    fn say(&self, remark: &str) {
        self.terminal.out(&format!("\n# {remark}\n"));
    }

    fn show_command(&self, command: &str) {
        self.terminal.out(&format!("$ {command}\n"));
    }

    fn start(&self, system: &ExampleSystem) -> Outcome<RunId> {
        let source = format!("../{}", system.folder);
        self.aas(&["start", system.name, "--git", &source], Exit::Done)?;
        self.newest_run(system)
    }

    fn newest_run(&self, system: &ExampleSystem) -> Outcome<RunId> {
        let mut runs = self.base.view().runs()?.into_iter();
        let newest = runs.rfind(|run| run.slug() == system.folder);
        newest.ok_or_else(|| went_wrong("start").into())
    }

    fn commit(&self, message: &str) -> Outcome<()> {
        self.show_command(&format!(
            "git add --all && git commit --message '{message}'"
        ));
        example::commit(&self.base.root, message)
    }

    /// Runs the real command, and stops the tour unless it ends as the tour says.
    fn aas(&self, arguments: &[&str], expected: Exit) -> Outcome<()> {
        self.show_command(&format!("aas {}", arguments.join(" ")));
        self.run(arguments, &self.terminal, expected)
    }

    fn run(&self, arguments: &[&str], terminal: &Arc<Terminal>, expected: Exit) -> Outcome<()> {
        let mut line: Vec<OsString> = vec!["aas".into(), "-C".into()];
        line.push(self.base.root.clone().into());
        line.extend(arguments.iter().map(OsString::from));

        if (self.execute)(&line, terminal) != expected {
            return Err(went_wrong(arguments[0]).into());
        }
        Ok(())
    }
}

fn went_wrong(command: &str) -> Finding {
    Finding::new(
        Code::Io,
        format!("the demo's `aas {command}` did not end as it should"),
        "its own output says why; run the demo without `--json` to see it",
    )
}
