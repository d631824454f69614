//! The templates, styles and scripts, which are compiled in.

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, Error, Output, State, Value};
use serde::Serialize;

use super::html;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::model::run_id::RunId;
use crate::syntax::revision::short_revision;

/// The files that every site has, by their paths in it.
pub const ASSETS: [(&str, &str); 7] = [
    (
        "assets/site.css",
        concat!(
            include_str!("assets/page.css"),
            include_str!("assets/document.css"),
            include_str!("assets/compare.css"),
            include_str!("assets/print.css"),
        ),
    ),
    ("assets/common.js", include_str!("assets/common.js")),
    ("assets/document.js", include_str!("assets/document.js")),
    ("assets/list.js", include_str!("assets/list.js")),
    ("assets/search.js", include_str!("assets/search.js")),
    ("assets/compare.js", include_str!("assets/compare.js")),
    ("assets/icon.svg", include_str!("assets/icon.svg")),
];

const TEMPLATES: [(&str, &str); 9] = [
    ("base.html", include_str!("templates/base.html")),
    ("parts.html", include_str!("templates/parts.html")),
    ("quote.html", include_str!("templates/quote.html")),
    ("panels.html", include_str!("templates/panels.html")),
    ("changes.html", include_str!("templates/changes.html")),
    ("index.html", include_str!("templates/index.html")),
    ("compare.html", include_str!("templates/compare.html")),
    ("review.html", include_str!("templates/review.html")),
    ("result.html", include_str!("templates/result.html")),
];

/// The compiled templates, which all threads share.
pub struct Templates(Environment<'static>);

impl Templates {
    /// Every page knows the site's `title`, and which run is a `draft`.
    pub fn compile(title: &str, draft: Option<&RunId>) -> Outcome<Self> {
        let syntax = SyntaxConfig::builder()
            .trim_blocks(true)
            .lstrip_blocks(true)
            .build();

        let mut environment = Environment::new();
        environment.set_syntax(syntax.map_err(broken)?);
        environment.set_formatter(write_value);
        environment.add_filter("short", |it: &str| short_revision(it).to_owned());
        environment.add_global("site_title", title.to_owned());
        environment.add_global("draft", draft.map(RunId::to_string).unwrap_or_default());
        for (name, source) in TEMPLATES {
            environment.add_template(name, source).map_err(broken)?;
        }
        Ok(Self(environment))
    }

    /// Fills the template `name` with the fields of `context`.
    pub fn render(&self, name: &str, context: &impl Serialize) -> Outcome<String> {
        let template = self.0.get_template(name).map_err(broken)?;
        let page = template.render(Serde(context)).map_err(broken)?;
        Ok(html::screened_page(&page))
    }
}

/// Every value is escaped, unless the template marks it as safe.
fn write_value(out: &mut Output<'_>, _: &mut State<'_, '_>, value: &Value) -> Result<(), Error> {
    match value.as_str() {
        Some(text) if value.is_safe() => out.write_str(text)?,
        Some(text) => out.write_str(&html::escaped(text))?,
        None if value.is_none() => {}
        None => out.write_str(&html::escaped(&value.to_string()))?,
    }
    Ok(())
}

fn broken(error: Error) -> Findings {
    let message = format!("cannot fill a template of the site: {error}");
    let help = "this is a fault in `aas`; please report it";
    Finding::new(Code::Io, message, help).into()
}
