//! The two agents in `kb-fixtures/`, each with a finished analysis.

/// A small agent that the demo reviews.
pub struct ExampleSystem {
    pub name: &'static str,
    /// The name of its repository.
    pub folder: &'static str,
    /// The message of its first commit.
    pub purpose: &'static str,
    pub readme: &'static str,
    /// Its other files, by path.
    pub code: [(&'static str, &'static str); 2],
    pub comparison: &'static str,
    /// Its four documents in the order of the chain, with the variables of a draft still in them.
    pub documents: [&'static str; 4],
}

macro_rules! fixture {
    ($path:literal) => {
        include_str!(concat!("../../kb-fixtures/", $path))
    };
}

/// Pushes lessons from a file into each prompt.
pub const ALMANAC: ExampleSystem = ExampleSystem {
    name: "Almanac",
    folder: "almanac",
    purpose: "Learn from failed commands",
    readme: fixture!("almanac/source/README.md"),
    code: [
        (
            "almanac/agent.py",
            fixture!("almanac/source/almanac/agent.py"),
        ),
        (
            "almanac/lessons.py",
            fixture!("almanac/source/almanac/lessons.py"),
        ),
    ],
    comparison: fixture!("almanac/analysis/memory-comparison.yaml"),
    documents: [
        fixture!("almanac/analysis/memory-input.md"),
        fixture!("almanac/analysis/memory-report.md"),
        fixture!("almanac/analysis/result.md"),
        fixture!("almanac/analysis/review-candidate.md"),
    ],
};

/// Lets its model pull facts from a database.
pub const DAYBOOK: ExampleSystem = ExampleSystem {
    name: "Daybook",
    folder: "daybook",
    purpose: "File facts from conversations",
    readme: fixture!("daybook/source/README.md"),
    code: [
        (
            "daybook/assistant.py",
            fixture!("daybook/source/daybook/assistant.py"),
        ),
        (
            "daybook/facts.py",
            fixture!("daybook/source/daybook/facts.py"),
        ),
    ],
    comparison: fixture!("daybook/analysis/memory-comparison.yaml"),
    documents: [
        fixture!("daybook/analysis/memory-input.md"),
        fixture!("daybook/analysis/memory-report.md"),
        fixture!("daybook/analysis/result.md"),
        fixture!("daybook/analysis/review-candidate.md"),
    ],
};
