//! A run's documents under another ID.

use std::rc::Rc;

use crate::diagnostic::finding::Outcome;
use crate::model::file::File;
use crate::model::layout::DocumentKind;
use crate::model::run_id::{RunId, continues_a_name};

/// A name that the documents use, with the one that takes its place.
pub struct Renaming {
    pub old: String,
    pub new: String,
}

/// The files of the run `new` for `documents`, which are in the order of the chain.
///
/// A pin is carried over by its digest. So one that held still holds, and one that was stale is
/// still stale.
pub fn carried(
    documents: &[(DocumentKind, Rc<File>)],
    new: &RunId,
    mut renamings: Vec<Renaming>,
) -> Outcome<Vec<Rc<File>>> {
    let mut files = Vec::new();

    for (kind, original) in documents {
        let mut text = original.text()?.content.clone();
        for renaming in &renamings {
            text = renamed(&text, renaming);
        }
        let file = File::new(new.document_path(*kind), text);

        renamings.push(Renaming {
            old: original.digest().to_string(),
            new: file.digest().to_string(),
        });
        files.push(file);
    }
    Ok(files)
}

/// Replaces the name wherever it stands whole. A quotation is the source's own text, and stays.
fn renamed(text: &str, renaming: &Renaming) -> String {
    let mut output = String::with_capacity(text.len());

    for line in text.split_inclusive('\n') {
        let mut copied_to = 0;
        if !line.trim_start().starts_with('>') {
            for (start, name) in line.match_indices(&renaming.old) {
                let end = start + name.len();
                if !continues_a_name(&line[end..]) {
                    output += &line[copied_to..start];
                    output += &renaming.new;
                    copied_to = end;
                }
            }
        }
        output += &line[copied_to..];
    }
    output
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_names_outside_quotations_change() {
        let renaming = Renaming {
            old: "AAS-2026-03-14-x-01".to_owned(),
            new: "AAS-2026-03-14-x-02".to_owned(),
        };

        let text = "a/AAS-2026-03-14-x-01/b AAS-2026-03-14-x-01-07\r\n\
                    > AAS-2026-03-14-x-01\r\nAAS-2026-03-14-x-01";
        let expected = "a/AAS-2026-03-14-x-02/b AAS-2026-03-14-x-01-07\r\n\
                        > AAS-2026-03-14-x-01\r\nAAS-2026-03-14-x-02";
        assert_eq!(renamed(text, &renaming), expected);
    }
}
