//! The formats in which a report can be printed.

/// How a report is printed. The comments on the variants are their help.
#[derive(Clone, Copy, PartialEq, Default, clap::ValueEnum)]
pub enum Format {
    #[default]
    Human,
    Json,
    /// Workflow commands, which GitHub Actions shows as annotations
    Github,
    /// SARIF 2.1.0
    Sarif,
    /// JUnit XML, with one test case for each review and run
    Junit,
    Markdown,
}
