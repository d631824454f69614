//! How often each value occurs among the systems that were assessed.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};

use crate::check::types::profile::{Assessment, MemoryProfile};
use crate::check::types::vocabulary::Axis;
use crate::publication::Publication;

/// The counts on one axis, or on one key of the front matter.
#[derive(Debug, Serialize)]
pub struct AxisStatistics {
    /// Every value of the axis in the vocabulary's order, with the number of systems that have it.
    #[serde(serialize_with = "as_map")]
    pub values: Vec<(String, usize)>,
    /// The systems that are `known`, `partial` or `absent` on this axis.
    pub assessed: usize,
    /// All the others, which say nothing for or against any value.
    pub unassessed: usize,
    /// The number of systems with each assessment that occurs.
    #[serde(skip)]
    pub assessments: Vec<(Assessment, usize)>,
}

impl AxisStatistics {
    /// Counts `profiles` on `axis`.
    pub fn of<'a>(axis: &Axis, profiles: impl IntoIterator<Item = &'a MemoryProfile>) -> Self {
        let values = axis.values.iter().map(|word| (word.name.clone(), 0));
        let mut statistics = Self {
            values: values.collect(),
            assessed: 0,
            unassessed: 0,
            assessments: Vec::new(),
        };

        let profiles = profiles.into_iter();
        for cell in profiles.filter_map(|profile| profile.cell(&axis.name)) {
            if cell.assessment.is_assessed() {
                statistics.assessed += 1;
            } else {
                statistics.unassessed += 1;
            }
            count(&mut statistics.assessments, &cell.assessment);
            for value in &cell.values {
                count(&mut statistics.values, value);
            }
        }
        statistics
    }

    /// A system is assessed on a field if its result gives that a value.
    pub fn of_field(publications: &[Publication], key: &str) -> Self {
        let mut values: BTreeMap<String, usize> = BTreeMap::new();
        let mut assessed = 0;
        for publication in publications {
            let mut own = publication.field(key);
            own.sort_unstable();
            own.dedup();

            assessed += usize::from(!own.is_empty());
            for value in own {
                *values.entry(value).or_default() += 1;
            }
        }

        Self {
            values: values.into_iter().collect(),
            assessed,
            unassessed: publications.len() - assessed,
            assessments: Vec::new(),
        }
    }
}

fn count<T: Clone + PartialEq>(counts: &mut Vec<(T, usize)>, item: &T) {
    match counts.iter_mut().find(|(counted, _)| counted == item) {
        Some((_, count)) => *count += 1,
        None => counts.push((item.clone(), 1)),
    }
}

/// Writes pairs as a map that keeps their order.
pub fn as_map<K: Serialize, V: Serialize, S: Serializer>(
    pairs: &[(K, V)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(key, value)| (key, value)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::types::profile::tests::profile;
    use crate::check::types::vocabulary::VOCABULARY;

    #[test]
    fn only_the_known_the_partial_and_the_absent_are_assessed() {
        let profiles = [
            "known, values: [manual, automatic]",
            "partial, values: [manual]",
            "absent",
            "inapplicable",
            "uninspected, values: [manual]",
            "not-determinable",
            "misspelt",
        ]
        .map(|cell| profile(&format!("write_agency: {{assessment: {cell}}}")));

        let statistics = AxisStatistics::of(VOCABULARY.axis("write_agency").unwrap(), &profiles);
        assert_eq!(
            serde_json::to_string(&statistics).unwrap(),
            r#"{"values":{"automatic":1,"manual":2},"assessed":3,"unassessed":4}"#
        );
    }
}
