//! Sets a knowledge base up. It only adds, so it is safe to repeat.

use crate::diagnostic::finding::Outcome;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::store::Store;
use crate::model::layout::{self, GENERATOR, LOCAL_STATE, RETAINED, REVIEWS, RUNS};
use crate::model::skill::SKILL;
use crate::syntax::paths;

/// Returns the files that it made or added to, and that Git is to track.
pub fn init(base: &KnowledgeBase) -> Outcome<Vec<String>> {
    let (store, view, mut written) = (Store::lock(base)?, base.view(), Vec::new());
    let rules = [
        (
            ".gitignore",
            "# Run state is local to a checkout.",
            vec![format!("/{LOCAL_STATE}/")],
        ),
        (
            ".gitattributes",
            "# Digests pin these files, so Git must not convert their line endings.",
            [REVIEWS, RETAINED]
                .map(|folder| format!("/{folder}/** -text"))
                .into(),
        ),
    ];
    for (path, comment, lines) in rules {
        let existing = view
            .read(path)?
            .map(|file| file.bytes().to_vec())
            .unwrap_or_default();
        if let Some(extended) = with_lines(existing, comment, &lines) {
            store.put(&base.root, path, extended)?;
            written.push(path.to_owned());
        }
    }
    let keepers =
        [REVIEWS, RETAINED, RUNS].map(|folder| (format!("{folder}/.gitkeep"), String::new()));
    let entries = [".claude", ".agents"]
        .map(|agent| (format!("{agent}/skills/{GENERATOR}/SKILL.md"), entry()));
    for (path, content) in keepers
        .into_iter()
        .chain([(layout::SKILL.to_owned(), SKILL.to_owned())])
        .chain(entries)
    {
        let is_needless = content.is_empty() && !view.list(paths::parent(&path))?.is_empty();
        if !is_needless && base.root.join(&path).symlink_metadata().is_err() {
            store.put(&base.root, &path, content)?;
            written.extend((!paths::is_within(&path, LOCAL_STATE)).then_some(path));
        }
    }
    Ok(written)
}

/// What an agent finds where it looks for skills: the skill's own front matter, and the way to the rest.
fn entry() -> String {
    let front_matter = SKILL.split_inclusive("\n---\n").next().unwrap_or_default();
    format!(
        "{front_matter}\nRead [`{0}`](../../../{0}), and follow it.\n",
        layout::SKILL
    )
}

/// The file with those of `lines` that it lacks appended, in its own line endings.
fn with_lines(mut bytes: Vec<u8>, comment: &str, lines: &[String]) -> Option<Vec<u8>> {
    let text = String::from_utf8_lossy(&bytes);
    let bare = |line: &str| {
        line.trim_matches(|c: char| c.is_whitespace() || c == '/' || c == '\u{feff}')
            .to_owned()
    };
    let missing: Vec<&str> = lines
        .iter()
        .map(String::as_str)
        .filter(|line| !text.lines().any(|has| bare(has) == bare(line)))
        .collect();
    let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let gap = ending.repeat(
        usize::from(!text.is_empty()) + usize::from(!text.is_empty() && !text.ends_with('\n')),
    );
    bytes.extend(format!("{gap}{comment}{ending}{}{ending}", missing.join(ending)).bytes());
    (!missing.is_empty()).then_some(bytes)
}
