//! JUnit XML, as Jenkins and GitLab read it: one test case for each review and run.

use std::io;

use quick_xml::Writer;
use quick_xml::escape::escape;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::inert::{inert, with_help};
use crate::cli::report::Report;
use crate::diagnostic::finding::Finding;
use crate::diagnostic::severity::{Exit, Severity};
use crate::verify::Subject;

type Xml = Writer<Vec<u8>>;

/// One subject, with its findings divided by whether they fail the command.
struct Case<'a> {
    name: &'a str,
    failing: Vec<&'a Finding>,
    remarks: Vec<&'a Finding>,
    /// `None` for a case that fails, which counts for more.
    skipped: Option<&'a str>,
}

impl<'a> Case<'a> {
    fn of(subject: &'a Subject, fails_from: Severity) -> Self {
        let (failing, remarks): (Vec<&Finding>, Vec<&Finding>) = subject
            .findings
            .iter()
            .partition(|finding| finding.severity >= fails_from);

        Self {
            name: &subject.name,
            skipped: if failing.is_empty() {
                subject.skipped.as_deref()
            } else {
                None
            },
            failing,
            remarks,
        }
    }
}

/// The report as one test suite.
pub fn render(report: &Report) -> String {
    let refusal = Subject {
        name: report.title.clone(),
        findings: report.findings.clone(),
        skipped: None,
    };
    let could_not_start = report.subjects.is_empty() && report.exit != Exit::Done;
    let subjects = if could_not_start {
        std::slice::from_ref(&refusal)
    } else {
        &report.subjects
    };
    let cases: Vec<Case<'_>> = subjects
        .iter()
        .map(|subject| Case::of(subject, report.fails_from))
        .collect();

    // Writing to memory cannot fail.
    let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
    let _ = write_document(&mut xml, report, &cases);

    // XML 1.0 cannot hold these two at all.
    let text =
        String::from_utf8_lossy(&xml.into_inner()).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text + "\n"
}

fn write_document(xml: &mut Xml, report: &Report, cases: &[Case<'_>]) -> io::Result<()> {
    let tests = cases.len().to_string();
    let failures = cases
        .iter()
        .filter(|case| !case.failing.is_empty())
        .count()
        .to_string();
    let skipped = cases
        .iter()
        .filter(|case| case.skipped.is_some())
        .count()
        .to_string();
    let counts = [
        ("tests", tests.as_str()),
        ("failures", failures.as_str()),
        ("errors", "0"),
    ];

    let write_suite = |xml: &mut Xml| {
        for case in cases {
            write_case(xml, case)?;
        }
        xml.create_element("system-out")
            .write_text_content(text(report.text.trim_end()))?;
        Ok(())
    };

    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("testsuites")
        .with_attributes(counts)
        .write_inner_content(|xml| {
            xml.create_element("testsuite")
                .with_attribute(("name", report.title.as_str()))
                .with_attributes(counts)
                .with_attribute(("skipped", skipped.as_str()))
                .write_inner_content(write_suite)?;
            Ok(())
        })?;
    Ok(())
}

fn write_case(xml: &mut Xml, case: &Case<'_>) -> io::Result<()> {
    xml.create_element("testcase")
        .with_attribute(("classname", "aas.verify"))
        .with_attribute(("name", inert(case.name).as_str()))
        .write_inner_content(|xml| write_outcome(xml, case))?;
    Ok(())
}

fn write_outcome(xml: &mut Xml, case: &Case<'_>) -> io::Result<()> {
    if let Some(first) = case.failing.first() {
        xml.create_element("failure")
            .with_attribute(("type", first.code.name()))
            .with_attribute(("message", inert(&first.message).as_str()))
            .write_text_content(listing(&case.failing))?;
    }
    if let Some(reason) = case.skipped {
        xml.create_element("skipped")
            .with_attribute(("message", inert(reason).as_str()))
            .write_empty()?;
    }
    if !case.remarks.is_empty() {
        xml.create_element("system-out")
            .write_text_content(listing(&case.remarks))?;
    }
    Ok(())
}

fn listing(findings: &[&Finding]) -> BytesText<'static> {
    let mut lines = String::new();

    for finding in findings {
        lines += &format!("{}[{}]: ", finding.severity.name(), finding.code.name());
        if let Some(place) = finding.place() {
            lines += &format!("{}: ", inert(&place));
        }
        lines += &format!("{}\n", with_help(finding));
    }
    text(&lines)
}

/// The XML may be printed to a log, where a line that starts with `::` is a runner's command.
fn text(lines: &str) -> BytesText<'static> {
    BytesText::from_escaped(escape(lines).replace("\n::", "\n&#58;:"))
}
