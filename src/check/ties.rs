//! Compares what a document says of itself with what it has to say.

use crate::diagnostic::code::Code;
use crate::diagnostic::credentials::without_credentials;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::model::digest::Digest;
use crate::model::file::File;
use crate::model::keys;
use crate::syntax::document::{Document, DocumentHead, Labelled};
use crate::syntax::identity::Identity;
use crate::syntax::paths;
use crate::syntax::revision::is_same_revision;

// The labels of the lines under a result's Run identity.
pub const STATE_LABEL: &str = "Run state";
pub const REVIEW_LABEL: &str = "Generated review";
pub const REPORT_LABEL: &str = "Memory analysis report";
pub const REPORT_PIN_LABEL: &str = "Memory analysis report SHA-256";
/// What such a line says where there is nothing to name.
pub const NOT_APPLICABLE: &str = "not applicable";

/// A finding unless `key` has the `expected` value. `whose` completes "but … is": "this run", say.
pub fn key(document: &DocumentHead, key: &str, expected: &str, whose: &str) -> Option<Finding> {
    let Some(actual) = document.value(key) else {
        return Some(document.at_key(key, mismatch(key, None, expected, whose)));
    };

    if without_credentials(actual) != actual {
        let message = format!("`{key}` holds credentials");
        let help = format!("set it to {}", quote_for_message(expected));
        return Some(document.at_key(key, Finding::new(Code::Credential, message, help)));
    }

    let agrees = match key {
        keys::SOURCE_IDENTITY => Identity::new(actual) == Identity::new(expected),
        _ => is_same_revision(actual, expected),
    };
    if agrees {
        return None;
    }
    Some(document.at_key(key, mismatch(key, Some(actual), expected, whose)))
}

/// The one line of a result's Run identity that has this label.
pub fn line<'a>(result: &'a Document, label: &str) -> Outcome<Labelled<'a>> {
    let section = result
        .section("Run identity")
        .unwrap_or(result.body.clone());
    let refuse = |span, problem: &str, help: &str| {
        let message = format!("Run identity {problem} `{label}` line");
        let finding = Finding::new(Code::IdentityMismatch, message, help);
        Err(result.text.locate(span, finding).into())
    };

    match &result.labelled(section.clone(), label)[..] {
        [line] => Ok(line.clone()),
        [] => {
            let heading_end = section.start.saturating_sub(1)..section.start;
            let help = format!("add a line `**{label}:** <value>` under `## Run identity`");
            refuse(heading_end, "has no", &help)
        }
        [_, second, ..] => refuse(second.span.clone(), "has more than one", "keep one"),
    }
}

/// Whether the line says that there is nothing to name, however it is spelt.
pub fn is_not_applicable(line: &Labelled<'_>) -> bool {
    line.value
        .trim_end_matches('.')
        .eq_ignore_ascii_case(NOT_APPLICABLE)
}

/// Like [`key`], for a line of a result's Run identity.
pub fn expect_line(result: &Document, label: &str, expected: &str, whose: &str) -> Outcome<()> {
    let line = line(result, label)?;
    if line.value == expected || (expected == NOT_APPLICABLE && is_not_applicable(&line)) {
        return Ok(());
    }

    let finding = mismatch(label, Some(line.value), expected, whose);
    Err(result.text.locate(line.span, finding).into())
}

/// Compares a pin with the file that it pins. The caller gives the finding its place.
pub fn pin(holder: &str, pinned: Option<&str>, file: &File, help: &str) -> Option<Finding> {
    let actual = file.digest();
    let digest = pinned.and_then(Digest::parse);
    if digest == Some(actual) {
        return None;
    }

    let pinned = pinned.unwrap_or("nothing");
    let mut message = format!(
        "{holder} pins {} as {}, but its digest is `{actual}`",
        paths::file_name(&file.path),
        quote_for_message(pinned)
    );
    if let Some(drift) = digest.and_then(|digest| file.drift_from(digest)) {
        message += &format!("; {drift}");
    }
    Some(Finding::new(Code::PinMismatch, message, help).comparing(pinned, actual))
}

fn mismatch(name: &str, actual: Option<&str>, expected: &str, whose: &str) -> Finding {
    let shown_expected = quote_for_message(expected);
    let shown_actual = actual.map_or("missing".to_owned(), quote_for_message);

    let message = format!("`{name}` is {shown_actual}, but {whose} is {shown_expected}");
    let help = format!("set it to {shown_expected}, if the document is really about that");
    Finding::new(Code::IdentityMismatch, message, help)
        .comparing(expected, actual.unwrap_or("missing"))
}
