//! Sets a knowledge base up. It only adds, so it is safe to repeat.

use crate::diagnostic::finding::Outcome;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::store::Store;
use crate::io::view::View;
use crate::model::layout::{self, GENERATOR, LOCAL_STATE, RETAINED, REVIEWS, RUNS};
use crate::model::skill::SKILL;
use crate::syntax::paths;

/// Returns the files that it made or added to, and that Git is to track.
pub fn init(base: &KnowledgeBase) -> Outcome<Vec<String>> {
    let store = Store::lock(base)?;
    let mut installer = Installer {
        store: &store,
        view: base.view(),
        written: Vec::new(),
    };

    installer.add_git_rules()?;
    installer.make_folders()?;
    installer.install_skill()?;
    Ok(installer.written)
}

struct Installer<'a> {
    store: &'a Store,
    view: View<'a>,
    written: Vec<String>,
}

impl Installer<'_> {
    fn add_git_rules(&mut self) -> Outcome<()> {
        self.add_lines(
            ".gitignore",
            "# Run state is local to a checkout.",
            &[format!("/{LOCAL_STATE}/")],
        )?;
        self.add_lines(
            ".gitattributes",
            "# Digests pin these files, so Git must not convert their line endings.",
            &[REVIEWS, RETAINED].map(|folder| format!("/{folder}/** -text")),
        )
    }

    fn make_folders(&mut self) -> Outcome<()> {
        for folder in [REVIEWS, RETAINED, RUNS] {
            if self.view.list(folder)?.is_empty() {
                self.create(&format!("{folder}/.gitkeep"), "")?;
            }
        }
        Ok(())
    }

    fn install_skill(&mut self) -> Outcome<()> {
        self.create(layout::SKILL, SKILL)?;

        for agent in [".claude", ".agents"] {
            let path = format!("{agent}/skills/{GENERATOR}/SKILL.md");
            self.create(&path, &skill_entry())?;
        }
        Ok(())
    }

    /// Appends those of `lines` that the file lacks, under `comment`.
    fn add_lines(&mut self, path: &str, comment: &str, lines: &[String]) -> Outcome<()> {
        let existing = self.view.read(path)?;
        let bytes = existing.as_ref().map_or(&[][..], |file| file.bytes());

        match with_lines(bytes, comment, lines) {
            Some(extended) => self.write(path, extended),
            None => Ok(()),
        }
    }

    /// Writes a file unless something is there, be it only a dangling symlink.
    fn create(&mut self, path: &str, content: &str) -> Outcome<()> {
        if self.view.base.root.join(path).symlink_metadata().is_ok() {
            return Ok(());
        }
        self.write(path, content)
    }

    fn write(&mut self, path: &str, bytes: impl Into<Vec<u8>>) -> Outcome<()> {
        self.store.put(&self.view.base.root, path, bytes)?;

        if !paths::is_within(path, LOCAL_STATE) {
            self.written.push(path.to_owned());
        }
        Ok(())
    }
}

/// What an agent finds where it looks for skills: the skill's own front matter, and the way to the
/// rest.
fn skill_entry() -> String {
    let front_matter = SKILL.split_inclusive("\n---\n").next().unwrap_or_default();
    let path = layout::SKILL;
    format!("{front_matter}\nRead [`{path}`](../../../{path}), and follow it.\n")
}

/// The file with those of `lines` that it lacks appended, in its own line endings. `None` if it
/// lacks none.
fn with_lines(bytes: &[u8], comment: &str, lines: &[String]) -> Option<Vec<u8>> {
    let text = String::from_utf8_lossy(bytes);
    let is_present = |line: &str| text.lines().any(|has| bare_rule(has) == bare_rule(line));
    let missing: Vec<&String> = lines.iter().filter(|line| !is_present(line)).collect();
    if missing.is_empty() {
        return None;
    }

    let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let mut addition = String::new();
    if !text.is_empty() {
        if !text.ends_with('\n') {
            addition += ending;
        }
        addition += ending;
    }

    addition += &format!("{comment}{ending}");
    for line in missing {
        addition += &format!("{line}{ending}");
    }
    Some([bytes, addition.as_bytes()].concat())
}

/// A rule without the slashes and spaces that people write or leave out as they like.
fn bare_rule(line: &str) -> &str {
    line.trim_matches(|c: char| c.is_whitespace() || c == '/' || c == '\u{feff}')
}
