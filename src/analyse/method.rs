//! The part of the installed skill that a job needs.

use crate::diagnostic::finding::Outcome;
use crate::io::view::View;
use crate::model::layout;
use crate::model::run_id::RunId;
use crate::model::skill::SKILL;

pub const READING: &str = "Read the source";
pub const DOCUMENTS: &str = "The four documents";
pub const MEMORY: &str = "What counts as memory";
pub const COMPARISON: &str = "The comparison";
pub const RECORDS: &str = "Records";
pub const EVIDENCE: &str = "Evidence";
pub const REVISION: &str = "What a revision leaves to do";

/// The sections with these headings, for an author. Whatever the knowledge base has added to the
/// skill or reworded is kept too, wherever it stands, since nobody can tell which job it is for.
pub fn for_author(view: &View<'_>, run: &RunId, headings: &[&str]) -> Outcome<String> {
    extract(view, run, |heading, paragraph| {
        headings.contains(&heading) || !SKILL.contains(paragraph)
    })
}

/// How to read the source. What an author is told besides could only sway an auditor.
pub fn for_auditor(view: &View<'_>, run: &RunId) -> Outcome<String> {
    extract(view, run, |heading, _| heading == READING)
}

fn extract(
    view: &View<'_>,
    run: &RunId,
    is_wanted: impl Fn(&str, &str) -> bool,
) -> Outcome<String> {
    let skill = match view.read(layout::SKILL)? {
        Some(installed) => installed.text()?.content.replace("\r\n", "\n"),
        None => SKILL.to_owned(),
    };

    let mut text = String::new();
    let mut heading = "";
    let mut written = "";
    let paragraphs = skill.split("\n\n").map(str::trim_end);
    // The first is the front matter, which is for finding the skill.
    for paragraph in paragraphs.skip(usize::from(skill.contains("---\nname:"))) {
        if paragraph.starts_with('#') && !paragraph.contains('\n') {
            heading =
                paragraph.trim_start_matches(|c: char| c.is_ascii_digit() || "#. ".contains(c));
        } else if is_wanted(heading, paragraph) {
            if written != heading {
                text += &format!("\n## {heading}\n");
                written = heading;
            }
            text += &format!("\n{paragraph}\n");
        }
    }
    Ok(text.replace("$RUN", run.as_str()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_skill_has_every_section_that_a_job_needs() {
        for heading in [
            READING, DOCUMENTS, MEMORY, COMPARISON, RECORDS, EVIDENCE, REVISION,
        ] {
            assert!(SKILL.contains(&format!(" {heading}\n\n")), "{heading}");
        }
    }
}
