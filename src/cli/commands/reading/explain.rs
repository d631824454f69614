use clap::Args;
use serde::Serialize;

use crate::check::settings::Settings;
use crate::check::types::vocabulary::{Axis, Term, VOCABULARY, Vocabulary, names};
use crate::cli::context::Context;
use crate::cli::render::grid::paragraph;
use crate::cli::render::table::table;
use crate::cli::report::{Answer, Report};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::severity::Severity;
use crate::diagnostic::wording::{near_miss, quote_for_message};

/// The topic that stands for the whole vocabulary.
const ALL_AXES: &str = "axes";

/// Explain a finding's code, or an axis of the memory comparison
#[derive(Args)]
#[command(after_help = "Examples:
  aas explain quote-not-found
  aas explain trace_learning
  aas explain axes")]
pub struct Explain {
    /// The code in a finding's brackets, an axis, or `axes` for all of those [default: list the codes]
    #[arg(value_name = "CODE|AXIS")]
    topic: Option<String>,
}

impl Explain {
    pub fn execute(&self, context: &Context) -> Outcome<Report> {
        // A code is explained anywhere, and whatever is wrong with the settings.
        let is_code = self.topic.as_deref().and_then(Code::parse).is_some();
        let vocabulary = match context.base() {
            Ok(base) if !is_code => Settings::vocabulary(&base.view())?,
            _ => Vocabulary::default(),
        };

        let Some(topic) = self.topic.as_deref() else {
            return Ok(Report::of(&Topics {
                codes: Code::ALL,
                axes: vocabulary.axis_names(),
            }));
        };

        if let Some(code) = Code::parse(topic) {
            Ok(Report::of(&ExplainedCode {
                code,
                severity: code.severity(),
                explanation: code.explanation(),
            }))
        } else if let Some(axis) = vocabulary.axis(topic) {
            Ok(Report::of(&ExplainedAxis { axis }))
        } else if topic == ALL_AXES {
            Ok(Report::of(&vocabulary))
        } else {
            Err(unknown(topic, &vocabulary).into())
        }
    }
}

fn unknown(topic: &str, vocabulary: &Vocabulary) -> Finding {
    let mut topics: Vec<&str> = Code::ALL.iter().map(|code| code.name()).collect();
    topics.extend(vocabulary.axis_names());
    topics.push(ALL_AXES);

    let mut axes = vocabulary.axes.iter();
    let help = if let Some(axis) = axes.find(|axis| names(&axis.values).contains(&topic)) {
        format!("it is a value; see `aas explain {}`", axis.name)
    } else if let Some(meant) = near_miss(topic, &topics) {
        format!("did you mean `{meant}`?")
    } else {
        "`aas explain` lists the codes, and `aas explain axes` the words of the comparison"
            .to_owned()
    };

    let topic = quote_for_message(topic);
    let message = format!("{topic} is neither the code of a finding nor an axis");
    Finding::new(Code::Usage, message, help)
}

#[derive(Serialize)]
struct Topics<'a> {
    codes: &'static [Code],
    axes: Vec<&'a str>,
}

impl Answer for Topics<'_> {
    fn text(&self) -> String {
        let row = |code: &Code| [code.name(), code.summary()].map(str::to_owned);
        table(self.codes.iter().map(row))
    }

    fn aside(&self) -> String {
        "\nFor the words of the memory comparison: aas explain axes\n".to_owned()
    }
}

#[derive(Serialize)]
struct ExplainedCode {
    code: Code,
    severity: Severity,
    explanation: &'static str,
}

impl Answer for ExplainedCode {
    fn text(&self) -> String {
        let severity = self.severity.name();
        format!("{severity}[{}]\n\n{}\n", self.code.name(), self.explanation)
    }
}

#[derive(Serialize)]
struct ExplainedAxis<'a> {
    axis: &'a Axis,
}

impl Answer for ExplainedAxis<'_> {
    fn text(&self) -> String {
        [axis_text(self.axis), shared_words()].join("\n")
    }
}

impl Answer for Vocabulary {
    fn text(&self) -> String {
        let mut parts = vec![paragraph("Memory: ", &self.memory), shared_words()];
        parts.extend(self.axes.iter().map(axis_text));
        parts.join("\n")
    }
}

fn axis_text(axis: &Axis) -> String {
    let mut text = format!("{}: {}\n", axis.name, axis.question);
    text += &definitions(&axis.values);
    if let Some(remark) = &axis.remark {
        text += &paragraph("  ", remark);
    }
    text
}

/// The words that mean the same on every axis.
fn shared_words() -> String {
    format!(
        "assessment: How far did the analysis get?\n{}{}\nbasis: How well are the values supported?\n{}",
        definitions(&VOCABULARY.assessments),
        paragraph("  ", &VOCABULARY.requirements),
        definitions(&VOCABULARY.bases)
    )
}

fn definitions(words: &[Term]) -> String {
    let line = |word: &Term| paragraph(&format!("  {:<20}", word.name), &word.meaning);
    words.iter().map(line).collect()
}
