//! JUnit XML, as Jenkins and GitLab read it: one test case for each review and run.

use super::inert::{inert, with_help};
use crate::cli::report::Report;
use crate::diagnostic::finding::{Finding, Findings};
use crate::diagnostic::severity::Exit;

/// `text` has no control characters but newlines. XML 1.0 cannot hold the last two at all.
fn escaped(text: &str) -> String {
    let text = text
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;");
    text.replace("\n::", "\n&#58;:")
        .replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

fn listing<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> String {
    let entry = |finding: &Finding| {
        let place = finding
            .place()
            .map_or(String::new(), |place| format!("{}: ", inert(&place)));
        format!(
            "{}[{}]: {place}{}\n",
            finding.severity.name(),
            finding.code.name(),
            with_help(finding)
        )
    };
    escaped(&findings.into_iter().map(entry).collect::<String>())
}

pub fn render(report: &Report) -> String {
    let could_not_start = [("aas verify".to_owned(), report.findings.clone())];
    let subjects: &[(String, Findings)] = if report.subjects.is_empty() && report.exit != Exit::Done
    {
        &could_not_start
    } else {
        &report.subjects
    };
    let (mut cases, mut failures) = (String::new(), 0);
    for (name, findings) in subjects {
        let (failing, rest): (Vec<&Finding>, Vec<&Finding>) = findings
            .iter()
            .partition(|finding| finding.severity >= report.fails_from);
        cases += &format!(
            "    <testcase classname=\"aas.verify\" name=\"{}\">\n",
            escaped(&inert(name))
        );
        if let Some(first) = failing.first() {
            failures += 1;
            cases += &format!(
                "      <failure type=\"{}\" message=\"{}\">{}</failure>\n",
                first.code.name(),
                escaped(&inert(&first.message)),
                listing(failing.clone())
            );
        }
        if !rest.is_empty() {
            cases += &format!("      <system-out>{}</system-out>\n", listing(rest));
        }
        cases += "    </testcase>\n";
    }
    let counts = format!(
        "tests=\"{}\" failures=\"{failures}\" errors=\"0\"",
        subjects.len()
    );
    let summary = format!(
        "    <system-out>{}</system-out>\n",
        escaped(report.text.trim_end())
    );
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {counts}>\n  <testsuite name=\"aas verify\" {counts}>\n{cases}{summary}  </testsuite>\n</testsuites>\n"
    )
}
