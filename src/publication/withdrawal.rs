//! `withdrawn.md`: the public record that a run's publication was taken back.

use serde::Serialize;

use super::attachments;
use crate::diagnostic::credentials::masked;
use crate::diagnostic::wording::code_block;
use crate::io::view::View;
use crate::model::file::File;
use crate::model::run_id::RunId;
use crate::syntax::yaml::edit::double_quoted;

/// What `withdrawn.md` says.
#[derive(Clone, PartialEq, Eq, Debug, Serialize)]
pub struct Withdrawal {
    #[serde(skip)]
    pub run: RunId,
    pub reason: String,
    /// The day, as `YYYY-MM-DD`.
    pub date: String,
    /// The review that was removed. `None` for a result that was already superseded.
    pub review: Option<String>,
    /// Whether the result and the seal were removed as well.
    pub purged: bool,
    /// Counts the withdrawals from one review's path, from 1, since several may share a day.
    #[serde(skip)]
    pub number: Option<u32>,
}

impl Withdrawal {
    /// Reads the record. One without front matter, as a person might write it, is all reason.
    pub fn read(run: &RunId, file: &File) -> Self {
        let Ok(document) = file.document() else {
            return Self {
                run: run.clone(),
                reason: masked(String::from_utf8_lossy(file.bytes()).trim()).into_owned(),
                date: String::new(),
                review: None,
                purged: false,
                number: None,
            };
        };

        let body = document.text.content[document.body.clone()].trim();
        Self {
            run: run.clone(),
            reason: masked(document.value("reason").unwrap_or(body)).into_owned(),
            date: document.value("withdrawn-on").unwrap_or("").to_owned(),
            review: document.value("review").map(str::to_owned),
            purged: document.value("purged") == Some("true"),
            number: document
                .value("number")
                .and_then(|number| number.parse().ok()),
        }
    }

    /// Orders the withdrawals from one path. Two that compare equal cannot be told apart.
    pub fn order(&self) -> (&str, Option<u32>) {
        (&self.date, self.number)
    }

    /// Whether it says that the result and all beside it are gone, while some of that is there.
    pub fn is_purge_unfinished(&self, view: &View<'_>) -> bool {
        let has_attachments = || {
            attachments::files(view, &self.run)
                .is_ok_and(|files| files.iter().any(|path| !path.file_name().starts_with('.')))
        };
        self.purged && (view.exists(&self.run.retained()) || has_attachments())
    }

    /// The text of the record.
    pub fn to_markdown(&self) -> String {
        let run = &self.run;
        let review = self.review.as_deref();
        let review = review.map_or("null".to_owned(), double_quoted);
        let consequence = if self.purged {
            "Its result was removed, with any seal."
        } else {
            "Its result is kept for the record only."
        };

        format!(
            "---\n\
             withdrawn-run: {run}\n\
             withdrawn-on: {date}\n\
             review: {review}\n\
             {number}\
             purged: {purged}\n\
             reason: {reason}\n\
             ---\n\n\
             # Withdrawn\n\n\
             The analysis {run} was withdrawn. {consequence} The reason given:\n\n\
             {shown_reason}\n",
            date = double_quoted(&self.date),
            number = self
                .number
                .map_or(String::new(), |number| format!("number: {number}\n")),
            purged = self.purged,
            reason = double_quoted(&self.reason),
            shown_reason = code_block(&self.reason),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_reason_is_read_back_as_it_was_given() {
        let run = RunId::parse("AAS-2026-03-14-x-01").unwrap();
        let withdrawal = Withdrawal {
            run: run.clone(),
            reason: "a: \"b\"\n---\npurged: true\n```\n<<<<<<< x".to_owned(),
            date: "2026-03-15".to_owned(),
            review: Some("kb/agentic-systems/reviews/x.md".to_owned()),
            purged: false,
            number: Some(2),
        };

        let file = File::new("withdrawn.md", withdrawal.to_markdown());
        assert_eq!(Withdrawal::read(&run, &file), withdrawal);
    }

    #[test]
    fn a_record_written_by_hand_is_all_reason() {
        let run = RunId::parse("AAS-2026-03-14-x-01").unwrap();
        let withdrawal = Withdrawal::read(&run, &File::new("withdrawn.md", "It was wrong.\n"));
        assert_eq!(withdrawal.reason, "It was wrong.");
        assert!(!withdrawal.purged);
    }
}
