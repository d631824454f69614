//! The keys of front matter that `aas` itself reads or writes.

// Of a review.
pub const GENERATED_BY: &str = "generated-by";
pub const ANALYSIS_RUN: &str = "analysis-run";
pub const ANALYSIS_RESULT: &str = "analysis-result";
pub const RESULT_PIN: &str = "analysis-result-sha256";
pub const SOURCE_IDENTITY: &str = "source-identity";
pub const REVIEWED_REVISION: &str = "reviewed-revision";
/// The run whose analysis a revised review was carried over from.
pub const REVISES: &str = "revises";
/// What the analyst changed in a revised review.
pub const REVISION_NOTE: &str = "revision-note";

// Of a result. A memory report has some of these, and of a review's.
pub const RUN_ID: &str = "run-id";
pub const RUN_DATE: &str = "run-date";
pub const REVIEWED_BOUNDARY: &str = "reviewed-boundary";
pub const RESULT_DISPOSITION: &str = "result-disposition";
pub const FROZEN_SOURCES: &str = "frozen-sources";
/// The answers to the knowledge base's own questions.
pub const QUESTIONS: &str = "questions";

/// With this a memory report pins the memory input.
pub const INPUT_PIN: &str = "canonical-register-sha256";

/// No schema sees these, so a knowledge base's own never has to allow them.
pub const HIDDEN_FROM_SCHEMAS: [&str; 3] = [FROZEN_SOURCES, REVISES, REVISION_NOTE];
