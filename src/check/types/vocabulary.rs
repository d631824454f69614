//! The words of `memory-comparison` and their meanings, from `types/vocabulary.yaml`.

use std::sync::LazyLock;

use serde::Serialize;

use crate::diagnostic::text::Text;
use crate::syntax::yaml::{self, Entry, Node};

/// The words that ship with `aas`. Tables and legends take theirs from the settings, which may add axes.
pub static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
    Vocabulary::parse(include_str!("../../../types/vocabulary.yaml"))
        .expect("the tests read the vocabulary")
});

/// Every word that a comparison may use.
#[derive(Clone, Debug, Serialize)]
pub struct Vocabulary {
    /// What counts as memory.
    pub memory: String,
    pub assessments: Vec<Term>,
    /// What an analyst has to give with each assessment.
    pub requirements: String,
    /// From the weakest to the strongest.
    pub bases: Vec<Term>,
    pub axes: Vec<Axis>,
}

/// One question that is put to every system.
#[derive(Clone, Default, Debug, Serialize)]
pub struct Axis {
    pub name: String,
    pub question: String,
    /// What holds for the axis as a whole.
    pub remark: Option<String>,
    pub values: Vec<Term>,
    /// Another axis, and the value without which that leaves this one nothing to describe.
    #[serde(skip)]
    pub needs: Option<(String, String)>,
    /// The values that only some bases can support, each with those.
    #[serde(skip)]
    pub bases: Vec<(String, Vec<String>)>,
}

/// A value, an assessment or a basis.
#[derive(Clone, Debug, Serialize)]
pub struct Term {
    pub name: String,
    pub meaning: String,
}

/// The names of `words`, in order.
pub fn names(words: &[Term]) -> Vec<&str> {
    words.iter().map(|word| word.name.as_str()).collect()
}

impl Default for Vocabulary {
    fn default() -> Self {
        VOCABULARY.clone()
    }
}

impl Vocabulary {
    /// The axis of this name.
    pub fn axis(&self, name: &str) -> Option<&Axis> {
        self.axes.iter().find(|axis| axis.name == name)
    }

    /// Whether `word` is one of its axes, values, assessments or bases.
    pub fn has(&self, word: &str) -> bool {
        let values = self.axes.iter().flat_map(|axis| &axis.values);
        let mut terms = values.chain(&self.assessments).chain(&self.bases);
        self.axis(word).is_some() || terms.any(|term| term.name == word)
    }

    /// The names of the axes, in order.
    pub fn axis_names(&self) -> Vec<&str> {
        self.axes.iter().map(|axis| axis.name.as_str()).collect()
    }

    fn parse(content: &str) -> Option<Self> {
        let root = yaml::parse_file(&Text::new("vocabulary.yaml", content)).ok()?;
        let axes = root.get("axes")?.entries()?;

        Some(Self {
            memory: text_at(&root, "memory")?,
            assessments: words(root.get("assessments")?)?,
            requirements: text_at(&root, "requirements")?,
            bases: words(root.get("bases")?)?,
            axes: axes.iter().map(Axis::parse).collect::<Option<_>>()?,
        })
    }
}

impl Axis {
    /// Whether its values are "yes" and "no", which exclude each other.
    pub fn is_yes_or_no(&self) -> bool {
        names(&self.values) == ["yes", "no"]
    }

    fn parse(entry: &Entry) -> Option<Self> {
        let needs = |node| text_at(node, "axis").zip(text_at(node, "value"));
        let bases_of = |value: &Entry| {
            let bases = value.value.items()?.iter().filter_map(Node::text);
            Some((value.key.clone(), bases.map(str::to_owned).collect()))
        };
        let bases = entry
            .value
            .get("bases")
            .and_then(Node::entries)
            .unwrap_or_default();

        Some(Self {
            needs: entry.value.get("needs").and_then(needs),
            bases: bases.iter().filter_map(bases_of).collect(),
            name: entry.key.clone(),
            question: text_at(&entry.value, "question")?,
            remark: text_at(&entry.value, "remark"),
            values: words(entry.value.get("values")?)?,
        })
    }
}

fn text_at(node: &Node, key: &str) -> Option<String> {
    Some(node.get(key)?.text()?.to_owned())
}

fn words(mapping: &Node) -> Option<Vec<Term>> {
    let word = |entry: &Entry| {
        Some(Term {
            name: entry.key.clone(),
            meaning: entry.value.text()?.to_owned(),
        })
    };
    mapping.entries()?.iter().map(word).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_skill_uses_the_same_words() {
        let words: Vec<&str> = crate::model::skill::SKILL.split_whitespace().collect();
        let skill = words.join(" ");

        assert!(skill.contains(&VOCABULARY.memory));
        assert!(skill.contains("`aas explain axes`"));
        for Term { name, meaning } in VOCABULARY.assessments.iter().chain(&VOCABULARY.bases) {
            assert!(
                skill.contains(&format!("| `{name}` | {meaning} |")),
                "{name}"
            );
        }
    }

    #[test]
    fn every_word_has_a_whole_sentence() {
        assert_eq!(VOCABULARY.axes.len(), 14);

        let values = VOCABULARY.axes.iter().flat_map(|axis| &axis.values);
        for word in values
            .chain(&VOCABULARY.assessments)
            .chain(&VOCABULARY.bases)
        {
            assert!(word.meaning.ends_with('.'), "{}", word.name);
        }
    }
}
