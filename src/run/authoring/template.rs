//! Fills the `{{variables}}` of a template.

use crate::check::placeholders::OPENING;
use crate::diagnostic::wording::printable;
use crate::model::run_id::RunId;
use crate::model::run_state::SourceRecord;
use crate::syntax::yaml::edit::{double_quoted, scalar};

pub struct Variables {
    values: Vec<(&'static str, String)>,
    /// Whole lines of YAML for `{{memory-comparison}}`.
    pub comparison: String,
}

impl Variables {
    pub fn new(id: &RunId, system: &str, source: Option<&SourceRecord>) -> Self {
        let (identity, revision) = source.map_or(("none", "none"), |source| {
            (source.identity.as_str(), &source.revision)
        });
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
        }
    }

    pub fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        self.values.push((name, value.to_string()));
        self
    }

    /// A value stays text wherever it lands. A line or value in `<angle brackets>` becomes a placeholder.
    pub fn fill(&self, template: &str) -> String {
        let (mut filled, mut fences) = (
            String::new(),
            if template.starts_with("---") { 0 } else { 2 },
        );
        for line in template.lines() {
            fences += usize::from(fences < 2 && line.trim_end() == "---");
            match line.trim() {
                "{{memory-comparison}}" => filled.push_str(&self.comparison),
                _ if fences == 1 => filled.extend([&self.yaml_line(line), "\n"]),
                bare => {
                    let line = guidance(bare).unwrap_or_else(|| line.to_owned());
                    filled.extend([
                        &self.substitute(&line, |value| printable(value).into_owned()),
                        "\n",
                    ]);
                }
            }
        }
        filled
    }

    fn yaml_line(&self, line: &str) -> String {
        let whole_value = line.split_once(": ").and_then(|(key, value)| {
            let value = value.trim();
            let name = value
                .strip_prefix("{{")
                .and_then(|rest| rest.strip_suffix("}}"))
                .filter(|name| !name.contains('}'));
            // Braces would be read as a mapping, so an unknown variable becomes a placeholder.
            let unknown =
                |name: &str| format!("{OPENING}: {}}}}}", name.trim_start_matches("TODO:").trim());
            let variable =
                name.map(|name| self.get(name).map_or_else(|| unknown(name), str::to_owned));
            Some(format!(
                "{key}: {}",
                scalar(&variable.or_else(|| guidance(value.trim_matches('"')))?)
            ))
        });
        whole_value.unwrap_or_else(|| {
            self.substitute(line, |value| {
                let quoted = double_quoted(value);
                quoted[1..quoted.len() - 1].to_owned()
            })
        })
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.values
            .iter()
            .find(|(known, _)| *known == name)
            .map(|(_, value)| value.as_str())
    }

    /// One pass, so that a value which looks like a variable is left as it is.
    fn substitute(&self, line: &str, escape: impl Fn(&str) -> String) -> String {
        let mut pieces = line.split("{{");
        let first = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(first, |filled, piece| {
            match piece
                .split_once("}}")
                .and_then(|(name, rest)| Some((self.get(name)?, rest)))
            {
                Some((value, rest)) => filled + &escape(value) + rest,
                None => filled + "{{" + piece,
            }
        })
    }
}

/// `<Say what you found.>` as a placeholder. An HTML tag or comment is not one.
fn guidance(text: &str) -> Option<String> {
    let words = text.strip_prefix('<')?.strip_suffix('>')?;
    let is_prose = words.starts_with(char::is_alphabetic) && !words.contains(['<', '>', '=', '/']);
    (is_prose && (words.contains(' ') || words.starts_with(char::is_uppercase)))
        .then(|| format!("{OPENING}: {words}}}}}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_stays_text_wherever_it_lands() {
        let variables = Variables::new(
            &RunId::parse("AAS-2026-03-14-x-01").unwrap(),
            "a \"{{date}}\"\nb",
            None,
        );
        let filled = variables.fill("---\na: {{system}}\nb: \"of {{system}}\"\nc: <Your verdict>\nd: {{risk}}\n---\n# {{system}} {{other}}\n<Say why.>\n<details>\n");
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
        assert_eq!(filled, expected);
    }
}
