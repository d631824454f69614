//! Relative links, resolved from where the document will stand.

use percent_encoding::percent_decode_str;

use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings};
use crate::diagnostic::wording::quote_for_message;
use crate::io::view::View;
use crate::model::layout::{LOCAL_STATE, RETAINED, REVIEWS};
use crate::model::path::BasePath;
use crate::syntax::document::Document;
use crate::syntax::paths;

/// Each link must lead somewhere, and in a public document, somewhere that a clone has too.
pub fn check(view: &View<'_>, document: &Document, stands_at: &BasePath) -> Findings {
    let is_public = !paths::is_within(stands_at, LOCAL_STATE);

    let mut findings = Findings::default();
    for link in document.own_links() {
        let Some(target) = relative_target(&link.url, stands_at) else {
            continue;
        };
        let leads_to = || {
            format!(
                "the link {} leads to {}",
                quote_for_message(&link.url),
                quote_for_message(&target)
            )
        };

        let finding = if is_public && let Some(reason) = why_no_clone_has(view, &target) {
            let message = format!("{}, {reason}, so no clone could follow it", leads_to());
            let help = "link to a tracked file, or say in words what this one holds";
            Finding::new(Code::LinkUnfollowable, message, help)
        } else if !view.exists(&target) {
            let message = format!("{}, which does not exist", leads_to());
            let help = format!(
                "make it relative to {}, where this document is read",
                quote_for_message(stands_at)
            );
            Finding::new(Code::LinkBroken, message, help)
        } else {
            continue;
        };
        findings.push(document.text.locate(link.span.clone(), finding));
    }
    findings
}

/// Where a relative link leads, from the root.
fn relative_target(url: &str, stands_at: &BasePath) -> Option<BasePath> {
    let path = url.split(['#', '?']).next()?;
    let has_scheme = path.split('/').next()?.contains(':');
    if path.is_empty() || path.starts_with('/') || has_scheme {
        return None;
    }

    let path = percent_decode_str(path).decode_utf8_lossy();
    Some(stands_at.follow(&path))
}

fn why_no_clone_has(view: &View<'_>, target: &BasePath) -> Option<&'static str> {
    // If Git ignores these, that has a finding of its own.
    if paths::is_within(target, REVIEWS) || paths::is_within(target, RETAINED) {
        return None;
    }

    if paths::is_within(&view.base.tracked_as(target), "..") {
        Some("which is outside the repository")
    } else if paths::is_within(target, LOCAL_STATE)
        || view.ignored_by(target).is_ok_and(|rule| rule.is_some())
    {
        Some("which Git ignores")
    } else {
        None
    }
}
