//! Relative links, resolved from where the document will stand.

use percent_encoding::percent_decode_str;

use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings};
use crate::diagnostic::wording::quote_for_message;
use crate::io::view::View;
use crate::syntax::document::Document;
use crate::syntax::paths;

pub fn check(view: &View<'_>, document: &Document, stands_at: &str) -> Findings {
    let mut findings = Findings::default();
    for link in document.own_links() {
        let path = link.url.split(['#', '?']).next().unwrap_or("");
        let has_scheme = path
            .split('/')
            .next()
            .is_some_and(|first| first.contains(':'));
        if path.is_empty() || path.starts_with('/') || has_scheme {
            continue;
        }
        let target = paths::join(
            paths::parent(stands_at),
            &percent_decode_str(path).decode_utf8_lossy(),
        );
        if !view.exists(&target) {
            let message = format!(
                "the link {} leads to {}, which does not exist",
                quote_for_message(&link.url),
                quote_for_message(&target)
            );
            let help = format!(
                "make it relative to {}, where this document is read",
                quote_for_message(stands_at)
            );
            findings.push(document.text.locate(
                link.span.clone(),
                Finding::new(Code::LinkBroken, message, help),
            ));
        }
    }
    findings
}
