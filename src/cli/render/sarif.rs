//! SARIF 2.1.0. Each rule is a finding code with its explanation.

use percent_encoding::utf8_percent_encode;
use serde::Serialize;
use serde_json::{Map, Value as Json};

use super::json;
use crate::cli::report::Report;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::Finding;
use crate::diagnostic::severity::{Exit, Severity};
use crate::diagnostic::wording::NOT_IN_URI_PATH;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// Where a finding about no file in particular is said to be.
const WHOLE_BASE: &str = "kb";

#[derive(Serialize)]
struct Log<'a> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [SarifRun<'a>; 1],
}

#[derive(Serialize)]
struct SarifRun<'a> {
    tool: Tool,
    invocations: [Invocation; 1],
    results: Vec<RuleResult>,
    properties: &'a Map<String, Json>,
}

#[derive(Serialize)]
struct Tool {
    driver: Driver,
}

#[derive(Serialize)]
struct Driver {
    name: &'static str,
    version: &'static str,
    rules: Vec<Rule>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Rule {
    id: Code,
    short_description: Message,
    full_description: Message,
    help: Message,
    default_configuration: RuleConfiguration,
}

#[derive(Serialize)]
struct RuleConfiguration {
    level: Severity,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Invocation {
    execution_successful: bool,
    exit_code: u8,
    tool_execution_notifications: Vec<Notification>,
}

#[derive(Serialize)]
struct Notification {
    level: Severity,
    message: Message,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct RuleResult {
    rule_id: Code,
    rule_index: usize,
    level: Severity,
    message: Message,
    locations: [Location; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Location {
    physical_location: PhysicalLocation,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PhysicalLocation {
    artifact_location: ArtifactLocation,
    region: Region,
}

#[derive(Serialize)]
struct ArtifactLocation {
    uri: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Region {
    start_line: usize,
}

#[derive(Serialize)]
struct Message {
    text: String,
}

/// The report as a log of one run.
pub fn render(report: &Report) -> String {
    let mut codes: Vec<Code> = report.findings.iter().map(|finding| finding.code).collect();
    codes.sort();
    codes.dedup();

    let driver = Driver {
        name: "aas",
        version: env!("CARGO_PKG_VERSION"),
        rules: codes.iter().copied().map(Rule::of).collect(),
    };
    let results = report
        .findings
        .iter()
        .map(|finding| RuleResult::of(finding, &codes, report));
    let run = SarifRun {
        tool: Tool { driver },
        invocations: [Invocation::of(report)],
        results: results.collect(),
        properties: &report.data,
    };

    json::inert(&Log {
        schema: SCHEMA,
        version: "2.1.0",
        runs: [run],
    })
}

impl Rule {
    fn of(code: Code) -> Self {
        let explanation = code.explanation();
        let reason = explanation.split("\n\n").next().unwrap_or(explanation);

        Self {
            id: code,
            short_description: Message::literal(code.summary()),
            full_description: Message::literal(reason),
            help: Message::literal(explanation),
            default_configuration: RuleConfiguration {
                level: code.severity(),
            },
        }
    }
}

impl Invocation {
    fn of(report: &Report) -> Self {
        let summary = report.text.lines().map(|line| Notification {
            level: Severity::Note,
            message: Message::literal(line),
        });

        Self {
            execution_successful: report.exit != Exit::CouldNotRun,
            exit_code: report.exit as u8,
            tool_execution_notifications: summary.collect(),
        }
    }
}

impl RuleResult {
    /// `codes` are those of the rules, in order.
    fn of(finding: &Finding, codes: &[Code], report: &Report) -> Self {
        // GitHub refuses a whole log if one result lacks a location, and needs a region to show it.
        let path = report.path_in_repository(finding.path.as_deref().unwrap_or(WHOLE_BASE));
        let line = finding.line.unwrap_or(1);

        Self {
            rule_id: finding.code,
            rule_index: codes.partition_point(|code| *code < finding.code),
            level: finding.severity,
            message: Message::literal(&format!("{}\nhelp: {}", finding.message, finding.help)),
            locations: [Location::of(&path, line)],
        }
    }
}

impl Location {
    fn of(path: &str, line: usize) -> Self {
        let scheme = if path.starts_with('/') { "file://" } else { "" };
        let uri = format!("{scheme}{}", utf8_percent_encode(path, NOT_IN_URI_PATH));

        Self {
            physical_location: PhysicalLocation {
                artifact_location: ArtifactLocation { uri },
                region: Region { start_line: line },
            },
        }
    }
}

impl Message {
    /// Even in a plain message, SARIF reads `{0}` as a placeholder (§3.11.5) and `[a](b)` as a link
    /// (§3.11.6).
    fn literal(text: &str) -> Self {
        let text = text
            .replace('{', "{{")
            .replace('}', "}}")
            .replace("](", "] (")
            .replace('[', "\\[")
            .replace(']', "\\]");
        Self { text }
    }
}
