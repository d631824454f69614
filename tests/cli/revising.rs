//! What the tests of `revise` share. The library's own tests use it too.

use regex::Regex;

use super::support::{Kb, REVIEW, Run, put, read};

impl Kb {
    pub fn revise(&self, arguments: &[&str]) -> Run {
        self.run_of(&self.aas(&[&["revise", REVIEW, "--json"], arguments].concat()))
    }
}

impl Run {
    pub fn text_of(&self, name: &str) -> String {
        read(self.file(name))
    }

    /// Answers every placeholder of a revision, and moves the pins.
    pub fn looked_over(self) -> Self {
        let placeholder = Regex::new(r"\{\{TODO[^}]*\}\}").unwrap();
        for name in ["memory-report.md", "result.md", "review-candidate.md"] {
            let text = self.text_of(name);
            put(
                self.file(name),
                &*placeholder.replace_all(&text, "Looked at"),
            );
        }

        self.aas("pin", &["result"]).ok();
        self.aas("pin", &["review"]).ok();
        self
    }
}
