//! Fills the `{{variables}}` of a template.

use crate::check::placeholders::OPENING;
use crate::diagnostic::wording::{code_span, printable};
use crate::model::run_id::RunId;
use crate::model::run_state::{FurtherSource, SourceRecord};
use crate::syntax::rendering::as_prose;
use crate::syntax::yaml::edit::{double_quoted, scalar};

/// The values that a template may name.
pub struct Variables {
    values: Vec<(&'static str, String)>,
    /// Whole lines of YAML for `{{memory-comparison}}`.
    pub comparison: String,
    further: Vec<FurtherSource>,
}

impl Variables {
    /// What every template may say of its run.
    pub fn new(id: &RunId, system: &str, source: Option<&SourceRecord>) -> Self {
        let identity = source.map_or("none", |source| source.identity.as_str());
        let revision = source.map_or("none", |source| &source.revision);
        let values = [
            ("run-id", id.as_str()),
            ("date", id.date()),
            ("system", system),
            ("source", identity),
            ("revision", revision),
        ];

        Self {
            values: values.map(|(name, value)| (name, value.to_owned())).into(),
            comparison: String::new(),
            further: Vec::new(),
        }
    }

    /// With the sources for `{{further-sources}}`, `{{further-source-rows}}` and
    /// `{{and-further-sources}}`.
    pub fn with_further(self, further: &[FurtherSource]) -> Self {
        let clauses: String = further.iter().map(source_clause).collect();
        let further = further.to_vec();
        Self { further, ..self }.with("and-further-sources", clauses)
    }

    /// With one more variable.
    pub fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        self.values.push((name, value.to_string()));
        self
    }

    /// A value stays text wherever it lands. A line or value in `<angle brackets>` becomes a
    /// placeholder.
    pub fn fill(&self, template: &str) -> String {
        let mut filled = String::new();
        let mut in_front_matter = false;

        for (index, line) in template.lines().enumerate() {
            if line.trim_end() == "---" {
                in_front_matter = index == 0;
            }

            if let Some(lines) = self.whole_lines(line.trim()) {
                filled += &lines;
                continue;
            }
            if in_front_matter {
                filled += &self.yaml_line(line);
            } else {
                filled += &self.prose_line(line);
            }
            filled.push('\n');
        }
        filled
    }

    /// What a variable that stands alone on its line gives, which may be no line at all.
    fn whole_lines(&self, line: &str) -> Option<String> {
        let further = (2..).zip(&self.further);
        match line {
            "{{memory-comparison}}" => Some(self.comparison.clone()),
            "{{further-sources}}" => Some(self.further.iter().map(source_paragraph).collect()),
            "{{further-source-rows}}" => Some(
                further
                    .map(|(number, source)| source_row(number, source))
                    .collect(),
            ),
            _ => None,
        }
    }

    fn prose_line(&self, line: &str) -> String {
        let placeholder = guidance(line.trim());
        let line = placeholder.as_deref().unwrap_or(line);

        // The other values are IDs, or stand in code spans.
        self.substitute(line, |name, value| match name {
            "system" => as_prose(&printable(value)),
            _ => printable(value).into_owned(),
        })
    }

    fn yaml_line(&self, line: &str) -> String {
        if let Some((key, written)) = line.split_once(": ")
            && let Some(value) = self.whole_value(written.trim())
        {
            return format!("{key}: {}", scalar(&value));
        }

        // A variable within a longer value stands between the template's own double quotes.
        self.substitute(line, |_, value| {
            let quoted = double_quoted(value);
            quoted[1..quoted.len() - 1].to_owned()
        })
    }

    /// The text of a YAML value that is nothing but one variable, or guidance.
    fn whole_value(&self, written: &str) -> Option<String> {
        let Some(name) = variable_name(written) else {
            return guidance(written.trim_matches('"'));
        };

        Some(match self.get(name) {
            Some(value) => value.to_owned(),
            // Braces would be read as a mapping, so an unknown variable becomes a placeholder.
            None => placeholder(name.trim_start_matches("TODO:").trim()),
        })
    }

    fn get(&self, name: &str) -> Option<&str> {
        let (_, value) = self.values.iter().find(|(known, _)| *known == name)?;
        Some(value)
    }

    /// One pass, so that a value which looks like a variable is left as it is.
    fn substitute(&self, line: &str, escape: impl Fn(&str, &str) -> String) -> String {
        let mut pieces = line.split("{{");
        let mut filled = pieces.next().unwrap_or_default().to_owned();

        for piece in pieces {
            if let Some((name, rest)) = piece.split_once("}}")
                && let Some(value) = self.get(name)
            {
                filled.extend([&escape(name, value), rest]);
            } else {
                filled.extend(["{{", piece]);
            }
        }
        filled
    }
}

fn code_spans(FurtherSource { name, record }: &FurtherSource) -> [String; 3] {
    [record.identity.as_str(), &record.revision, name].map(code_span)
}

fn source_paragraph(source: &FurtherSource) -> String {
    let [identity, revision, name] = code_spans(source);
    format!("\nFurther source: {identity} at {revision}, read and cited as {name}.\n")
}

/// Continues a sentence that has named the first source.
fn source_clause(source: &FurtherSource) -> String {
    let [identity, revision, name] = code_spans(source);
    format!(", and {identity} at {revision}, cited as {name}")
}

/// A row of the result's Source register.
fn source_row(number: usize, source: &FurtherSource) -> String {
    let [identity, revision, name] = code_spans(source).map(|span| span.replace('|', "\\|"));

    let inspected = placeholder("the files or sections that you read");
    format!("| SRC-{number} | {identity}, cited as {name} | {revision} | {inspected} |\n")
}

/// The mark that blocks publication until somebody has done what it says.
pub fn placeholder(instruction: &str) -> String {
    format!("{OPENING}: {instruction}}}}}")
}

/// The `name` of `{{name}}`.
fn variable_name(text: &str) -> Option<&str> {
    let name = text.strip_prefix("{{")?.strip_suffix("}}")?;
    (!name.contains('}')).then_some(name)
}

/// `<Say what you found.>` as a placeholder. An HTML tag or comment is not one.
fn guidance(text: &str) -> Option<String> {
    let words = text.strip_prefix('<')?.strip_suffix('>')?;
    let has_no_markup =
        words.starts_with(char::is_alphabetic) && !words.contains(['<', '>', '=', '/']);
    let reads_as_sentence = words.contains(' ') || words.starts_with(char::is_uppercase);

    (has_no_markup && reads_as_sentence).then(|| placeholder(words))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_stays_text_wherever_it_lands() {
        let id = RunId::parse("AAS-2026-03-14-x-01").unwrap();
        let variables = Variables::new(&id, "a \"{{date}}\"\nb", None);

        let template = r#"---
a: {{system}}
b: "of {{system}}"
c: <Your verdict>
d: {{risk}}
---
# {{system}} {{other}}
<Say why.>
<details>
"#;
        let expected = r#"---
a: "a \"{{date}}\"\nb"
b: "of a \"{{date}}\"\nb"
c: "{{TODO: Your verdict}}"
d: "{{TODO: risk}}"
---
# a "{{date}}"\nb {{other}}
{{TODO: Say why.}}
<details>
"#;
        assert_eq!(variables.fill(template), expected);

        let variables = Variables::new(&id, "__a__ <T> [b](c)", None);
        assert_eq!(
            variables.fill("# {{system}}"),
            "# \\_\\_a\\_\\_ \\<T> \\[b](c)\n"
        );
    }
}
