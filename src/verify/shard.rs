//! One job's share of the work, when several jobs verify one knowledge base.

use std::str::FromStr;

/// Job `index` of `count`, from 1.
#[derive(Clone, Copy)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    /// `name`, made to differ between the jobs.
    pub fn label(self, name: &str) -> String {
        if self.count == 1 {
            name.to_owned()
        } else {
            format!("{name} (shard {}/{})", self.index, self.count)
        }
    }

    /// Whether this job does the work that cannot be shared out.
    pub(super) fn is_first(self) -> bool {
        self.index == 1
    }

    /// This job's items. Every job must be given the same list, in the same order.
    pub(super) fn share_of<T>(self, items: Vec<T>) -> Vec<T> {
        items
            .into_iter()
            .skip(self.index - 1)
            .step_by(self.count)
            .collect()
    }
}

impl Default for Shard {
    fn default() -> Self {
        Self { index: 1, count: 1 }
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FORM: &str = "write I/N, with I from 1 to N";

        let (index, count) = text.split_once('/').ok_or(FORM)?;
        let index = index.parse().map_err(|_| FORM)?;
        let count = count.parse().map_err(|_| FORM)?;

        if !(1..=count).contains(&index) {
            return Err(FORM);
        }
        Ok(Self { index, count })
    }
}
