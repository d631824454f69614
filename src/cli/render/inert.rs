//! Makes text from a file harmless to a terminal and to a CI runner.

use crate::diagnostic::finding::Finding;
use crate::diagnostic::wording::printable;

/// GitHub's runner obeys `##[` anywhere in a log, and any format may end up in one.
pub const RUNNER_COMMAND: &str = "##[";

/// One line that neither a terminal nor a runner will obey.
pub fn inert(line: &str) -> String {
    let line = printable(line).replace(RUNNER_COMMAND, "##\\[");
    if line.trim_start().starts_with("::") {
        line.replacen("::", "\\::", 1)
    } else {
        line
    }
}

/// The message and then the repair, as inert lines.
pub fn with_help(finding: &Finding) -> String {
    let help: Vec<String> = finding.help.lines().map(inert).collect();
    format!("{}\nhelp: {}", inert(&finding.message), help.join("\n"))
}
