//! Tables as CSV in which no cell can start a formula.

use crate::check::types::vocabulary::Axis;
use crate::diagnostic::wording::printable;
use crate::publication::Publication;

/// The comparison, with a row for each publication. `fields` are keys of the results' front matter.
pub fn comparison<'a>(
    publications: impl IntoIterator<Item = &'a Publication>,
    axes: &[&Axis],
    fields: &[String],
) -> String {
    let publications: Vec<&Publication> = publications.into_iter().collect();

    let mut header = vec!["review".to_owned(), "system".to_owned()];
    header.extend_from_slice(fields);
    for Axis { name, .. } in axes {
        header.extend(["", "_assessment", "_basis"].map(|suffix| format!("{name}{suffix}")));
    }

    // A revision must not pass for a fresh analysis here either.
    let has_revisions = publications.iter().any(|each| each.revises.is_some());
    if has_revisions {
        header.push("revises".to_owned());
    }

    let rows = publications.iter().map(|publication| {
        let mut row = comparison_row(publication, axes, fields);
        if has_revisions {
            row.push(publication.revises.clone().unwrap_or_default());
        }
        row
    });
    csv([header].into_iter().chain(rows))
}

fn comparison_row(publication: &Publication, axes: &[&Axis], fields: &[String]) -> Vec<String> {
    let mut row = vec![publication.review.to_string(), publication.system.clone()];
    row.extend(fields.iter().map(|key| publication.field(key).join(";")));

    let profile = &publication.profile;
    for cell in axes.iter().filter_map(|axis| profile.cell(&axis.name)) {
        row.push(cell.values.join(";"));
        row.push(cell.assessment.name().to_owned());
        row.push(cell.basis.clone().unwrap_or_default());
    }
    row
}

/// Any rows as CSV. The first is the header.
pub fn csv(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut writer = csv::WriterBuilder::new()
        .flexible(true)
        .from_writer(Vec::new());
    for row in rows {
        writer
            .write_record(row.iter().map(|cell| as_text(cell)))
            .expect("writing to memory cannot fail");
    }

    let bytes = writer.into_inner().expect("writing to memory cannot fail");
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Puts an apostrophe wherever a spreadsheet could begin a cell and find a formula.
///
/// That is also after a semicolon or a tab, at which the spreadsheets of many locales split a row.
fn as_text(cell: &str) -> String {
    const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

    let mut text = String::with_capacity(cell.len());
    for piece in printable(cell).split_inclusive([';', '\t']) {
        let bare = piece.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
        if bare.starts_with(FORMULA_STARTS) || (text.is_empty() && piece.starts_with('\t')) {
            text.push('\'');
        }
        text.push_str(piece);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_cell_starts_a_formula() {
        for (cell, expected) in [
            ("=1+1", "'=1+1"),
            (" @SUM(A1)", "' @SUM(A1)"),
            ("-2", "'-2"),
            ("\t+1", "'\t'+1"),
            ("\r=1", "\\r=1"),
            ("a;=1", "a;'=1"),
            ("in-memory;files", "in-memory;files"),
        ] {
            assert_eq!(as_text(cell), expected);
        }
    }

    #[test]
    fn commas_and_quotes_stay_in_their_cell() {
        let row = vec!["a, \"b\"".to_owned(), "c".to_owned()];
        assert_eq!(csv([row]), "\"a, \"\"b\"\"\",c\n");
    }
}
