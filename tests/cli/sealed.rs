//! What the tests of seals and of supplied sources share. The library's own tests use it too.

use std::path::PathBuf;

use super::support::{AGENT, Kb, REVIEW, Run, commit, digest, edit, git, put, read, swap};

pub const PAPER: &str = "https://example.org/paper";

impl Kb {
    /// A knowledge base with `seal: <setting>`, whose source has a licence and two more files.
    pub fn with_seal(setting: &str) -> Self {
        let kb = Self::new();
        put(kb.source.join("LICENSE"), "Anyone may copy this.\n");
        put(kb.source.join("private.txt"), "Nobody cites this.\n");
        kb.add_to_source("src/store.py", "def load():\n    pass\n");

        put(kb.path("aas.yaml"), format!("seal: {setting}\n"));
        commit(&kb.root);
        kb
    }

    /// A written run whose result also says `text`.
    pub fn with_claim(&self, text: &str) -> Run {
        let cite = |draft: &str| swap(draft, "SLOT", text);
        self.start().written_with("result", cite)
    }

    /// A written run of a capture, which lies beside the base as `agent.py`.
    pub fn of_capture(&self, label: &str) -> Run {
        put(self.folder.join("agent.py"), AGENT);
        let source = [
            "--capture=../agent.py",
            "--label",
            label,
            "--identity",
            PAPER,
        ];
        self.start_with("Notekeeper", &source).written()
    }

    /// Commits everything, and clones that.
    pub fn committed_clone(&self) -> Self {
        commit(&self.root);
        let clone = self.at("clone");
        let _ = std::fs::remove_dir_all(&clone.root);

        git(
            &self.folder,
            &["clone", "--quiet", self.root.to_str().unwrap(), "clone"],
        );
        clone
    }

    /// How many quotes a passing `verify` has checked, and how many it has skipped.
    #[track_caller]
    pub fn quote_counts(&self, arguments: &[&str]) -> [u64; 2] {
        let output = self.aas(&[&["verify", "--json"], arguments].concat());
        let summary = &output.ok().json()["summary"];
        ["quotes_checked", "quotes_skipped"].map(|key| summary[key].as_u64().unwrap())
    }
}

impl Run {
    /// Publishes the run, and goes on in a fresh clone.
    pub fn published_and_cloned(&self) -> Self {
        self.aas("publish", &[]).ok();
        self.within(&self.kb.committed_clone())
    }

    /// A file of its seal.
    pub fn in_seal(&self, name: &str) -> PathBuf {
        self.retained().with_file_name("seal").join(name)
    }

    /// Edits the published result, and moves every digest that follows from it.
    pub fn forge_result(&self, old: &str, new: &str) {
        let review = self.kb.path(REVIEW);
        let old_result = digest(self.retained());
        let old_review = digest(&review);

        edit(self.retained(), old, new);
        edit(&review, &old_result, &digest(self.retained()));

        let manifest = self.in_seal("manifest.json");
        if manifest.exists() {
            edit(&manifest, &old_result, &digest(self.retained()));
            edit(&manifest, &old_review, &digest(&review));
        }
    }

    /// Replaces a file of the seal, and moves its digest in the manifest.
    pub fn forge_sealed(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let old = digest(self.in_seal(name));
        put(self.in_seal(name), bytes);
        edit(
            self.in_seal("manifest.json"),
            &old,
            &digest(self.in_seal(name)),
        );
    }

    /// The lines of a result that are its `frozen-sources`.
    pub fn listed_sources(&self) -> String {
        let result = read(self.file("result.md"));
        let start = result.find("frozen-sources:").unwrap();
        let end = start + result[start..].find("---\n").unwrap();
        result[start..end].to_owned()
    }

    /// Makes the result one that has no `frozen-sources`, as older ones are.
    pub fn without_listed_sources(self) -> Self {
        edit(self.file("result.md"), &self.listed_sources(), "");
        self.aas("pin", &["review"]).ok();
        self
    }
}
