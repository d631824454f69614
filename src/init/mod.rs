//! Sets a knowledge base up. It loses nothing that is there, so it is safe to repeat.

mod switch;

use std::rc::Rc;
use std::slice;

use serde::Serialize;

use crate::diagnostic::code::Code;
use crate::diagnostic::encoding::legible;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::store::{self, Store};
use crate::io::view::View;
use crate::model::file::File;
use crate::model::layout::{self, GENERATOR, LOCAL_STATE, RETAINED, REVIEWS, RUNS};
use crate::model::path::BasePath;
use crate::model::plan::Plan;
use crate::model::skill::SKILL;
use crate::publication::ignored;
use crate::syntax::paths;

const ATTRIBUTES: &BasePath = &BasePath::fixed(".gitattributes");
const PINNED: &str = "# Digests pin these files, so Git must neither convert nor blend them.";

/// What to do beyond adding what is missing.
pub struct InitOptions {
    /// Replaces a skill that is not this version's, and keeps the old one beside it.
    pub update_skill: bool,
    pub seal: bool,
    pub audit: bool,
}

/// What `init` did.
#[derive(Default, Serialize)]
pub struct Initialization {
    pub root: String,
    /// The files that it made or changed, and that Git is to track.
    pub written: Vec<String>,
    #[serde(skip)]
    pub notes: Findings,
}

/// Adds whatever the knowledge base lacks.
pub fn init(base: &KnowledgeBase, options: &InitOptions) -> Outcome<Initialization> {
    let store = Store::lock(base)?;
    store.apply(&base.root, &plan_temp_cleanup(&base.view())?)?;

    let mut installer = Installer {
        store: &store,
        view: base.view(),
        done: Initialization::default(),
    };
    installer.add_git_rules()?;
    installer.make_runs_folder()?;
    installer.install_skill(options.update_skill)?;
    let seals = options.seal && switch::SEAL.turn_on(&store, base)?;
    let audits = options.audit && switch::AUDIT.turn_on(&store, base)?;

    let mut done = installer.done;
    done.root = base.root.to_string_lossy().into_owned();
    if seals || audits {
        done.written.push(layout::SETTINGS.to_string());
    }
    done.notes.add(ignored::in_layout(&base.view()));
    Ok(done)
}

/// Removes the temporary files that a killed `init` left, which Git would otherwise commit.
fn plan_temp_cleanup(view: &View<'_>) -> Outcome<Plan> {
    let entries = skill_entry_paths();
    let mut folders = vec![ATTRIBUTES.parent(), layout::SKILL.parent()];
    folders.extend([REVIEWS, RETAINED, RUNS].map(BasePath::clone));
    folders.extend(entries.iter().map(BasePath::parent));

    let mut plan = Plan::default();
    for folder in folders {
        store::sweep(view, &folder, &mut plan)?;
    }
    Ok(plan)
}

struct Installer<'a> {
    store: &'a Store,
    view: View<'a>,
    done: Initialization,
}

impl Installer<'_> {
    fn add_git_rules(&mut self) -> Outcome<()> {
        self.add_lines(
            &BasePath::fixed(".gitignore"),
            "# Run state is local to a checkout.",
            &[format!("/{LOCAL_STATE}/")],
        )?;

        let attributes = ["-text", "-merge"]
            .map(|attribute| [REVIEWS, RETAINED].map(|folder| format!("/{folder}/** {attribute}")));
        self.add_lines(ATTRIBUTES, PINNED, attributes.as_flattened())?;

        // A later line at the root, as `git lfs track` writes, outranks those above. None outranks
        // a file in the folder itself.
        let rule = "* -text -merge -filter -ident !working-tree-encoding".to_owned();
        for folder in [REVIEWS, RETAINED] {
            self.add_lines(&folder.join(ATTRIBUTES), PINNED, slice::from_ref(&rule))?;
        }
        Ok(())
    }

    fn make_runs_folder(&mut self) -> Outcome<()> {
        if self.view.list(RUNS)?.is_empty() {
            self.create(&format!("{RUNS}/.gitkeep"), "")?;
        }
        Ok(())
    }

    fn install_skill(&mut self, update: bool) -> Outcome<()> {
        self.create(layout::SKILL, SKILL)?;
        if let Some(other) = self.differing(layout::SKILL, SKILL) {
            if update {
                self.replace(&other, SKILL)?;
            } else {
                self.done.notes.push(skill_differs());
            }
        }

        let entry = skill_entry();
        for path in skill_entry_paths() {
            self.create(&path, &entry)?;

            // An entry that does not lead to the skill is somebody's own.
            if update
                && let Some(other) = self.differing(&path, &entry)
                && legible(other.bytes()).contains(&skill_link())
            {
                self.replace(&other, &entry)?;
            }
        }
        Ok(())
    }

    /// The file at `path`, if it says anything but `content`. Git may have changed its line endings.
    fn differing(&self, path: &BasePath, content: &str) -> Option<Rc<File>> {
        let file = self.view.read(path).ok()??;
        let is_same = legible(file.bytes()).lines().eq(content.lines());
        if is_same { None } else { Some(file) }
    }

    /// Writes `content` over a Markdown file, once that has a copy beside it.
    fn replace(&mut self, old: &File, content: &str) -> Outcome<()> {
        let stem = old.path.trim_end_matches(".md");
        let kept = format!("{stem}-{}.md", old.digest().short());

        self.write(&kept, old.bytes())?;
        self.write(&old.path, content)
    }

    /// Appends those of `lines` that the file lacks, under `comment`.
    fn add_lines(&mut self, path: &BasePath, comment: &str, lines: &[String]) -> Outcome<()> {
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
            self.done.written.push(path.to_owned());
        }
        Ok(())
    }
}

/// What an agent finds where it looks for skills: the skill's own front matter, and the way to the
/// rest.
fn skill_entry() -> String {
    let front_matter = SKILL.split_inclusive("\n---\n").next().unwrap_or_default();
    format!("{front_matter}\nRead {}, and follow it.\n", skill_link())
}

fn skill_link() -> String {
    let path = layout::SKILL;
    format!("[`{path}`](../../../{path})")
}

fn skill_entry_paths() -> [BasePath; 2] {
    [".claude", ".agents"]
        .map(|agent| BasePath::new(format!("{agent}/skills/{GENERATOR}/SKILL.md")))
}

fn skill_differs() -> Finding {
    let message = "this is not the skill of this version of `aas`";
    let help = "`aas init --update-skill` installs that one, and keeps this one beside it";
    Finding::new(Code::SkillDiffers, message, help).at(layout::SKILL)
}

/// The file with those of `lines` that it lacks appended, in its own line endings. `None` if it
/// lacks none.
fn with_lines(bytes: &[u8], comment: &str, lines: &[String]) -> Option<Vec<u8>> {
    let text = legible(bytes);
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
    line.trim_matches(|c: char| c.is_whitespace() || c == '/')
}
