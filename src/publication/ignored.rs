//! Public files that Git ignores. They verify here, but no commit takes them, so no clone has them.

use std::collections::HashSet;

use super::attachments;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings};
use crate::diagnostic::severity::Severity;
use crate::io::view::View;
use crate::model::layout::{RETAINED, REVIEWS, ReviewPath};
use crate::model::path::BasePath;
use crate::model::run_id::RunId;

/// A warning for each rule that ignores the review, its result or what lies beside that.
pub fn in_publication(view: &View<'_>, review: &ReviewPath, run: &RunId) -> Findings {
    let mut public = vec![review.path(), run.retained()];

    public.extend(attachments::files(view, run).unwrap_or_default());
    public.retain(|path| !path.file_name().starts_with('.'));
    // Hardly any is ignored, and Git's index says so without a look at the disk.
    public.retain(|path| matches!(view.ignored_by(path), Ok(Some(_))) && view.exists(path));
    check(view, &public, "this public file")
}

/// A note for each rule that will ignore what is published here later.
pub fn in_layout(view: &View<'_>) -> Findings {
    let examples = [REVIEWS.join("NAME.md"), RETAINED.join("RUN/result.md")];
    check(view, &examples, "what is published here").at_most(Severity::Note)
}

fn check(view: &View<'_>, public: &[BasePath], what: &str) -> Findings {
    let mut findings = Findings::default();
    let mut rules = HashSet::new();

    for path in public {
        // This is only advice, so a repository that cannot be read is not reported here.
        let Ok(Some(rule)) = view.ignored_by(path) else {
            continue;
        };
        if !rules.insert(rule.to_string()) {
            continue;
        }

        let finding = Finding::new(
            Code::PublicFileIgnored,
            format!("Git ignores {what} because of {rule}, so no clone will have it"),
            "narrow that rule, or add the file with `git add --force`",
        );
        findings.push(finding.at(path));
    }
    findings
}
