use clap::Args;
use serde_json::json;

use crate::cli::render::table::table;
use crate::cli::report::Report;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::wording::{near_miss, quote_for_message};

/// Give the reason for a finding, and its repair
#[derive(Args)]
#[command(after_help = "Example:\n  aas explain quote-not-found")]
pub struct Explain {
    /// The code in a finding's brackets [default: list them all]
    code: Option<String>,
}

impl Explain {
    pub fn execute(&self) -> Outcome<Report> {
        let names: Vec<&str> = Code::ALL.iter().map(|code| code.name()).collect();
        let Some(name) = &self.code else {
            return Ok(Report::done(
                table(
                    Code::ALL
                        .iter()
                        .map(|code| [code.name(), code.summary()].map(str::to_owned)),
                ),
                json!({"codes": names}),
            ));
        };
        let help = near_miss(name, &names).map_or("`aas explain` lists them".to_owned(), |meant| {
            format!("did you mean `{meant}`?")
        });
        let unknown = || {
            Finding::new(
                Code::Usage,
                format!("no finding has the code {}", quote_for_message(name)),
                help,
            )
        };
        let code = Code::parse(name).ok_or_else(unknown)?;
        let text = format!(
            "{}[{name}]\n\n{}\n",
            code.severity().name(),
            code.explanation()
        );
        Ok(Report::done(
            text,
            json!({"code": code, "severity": code.severity(), "explanation": code.explanation()}),
        ))
    }
}
