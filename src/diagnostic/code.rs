//! The stable codes of findings. `docs/findings.md` explains each, and is the only place that does.

use serde::{Serialize, Serializer};

use super::severity::{Exit, Severity};

const MANUAL: &str = include_str!("../../docs/findings.md");

macro_rules! codes {
    ($($severity:ident, $exit:ident { $($variant:ident = $name:literal,)* })*) => {
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
        pub enum Code {
            $($($variant,)*)*
        }

        impl Code {
            pub const ALL: &[Self] = &[$($(Self::$variant,)*)*];

            pub fn name(self) -> &'static str {
                match self {
                    $($(Self::$variant => $name,)*)*
                }
            }

            /// The severity that a finding starts with.
            pub fn severity(self) -> Severity {
                match self {
                    $($(Self::$variant)|* => Severity::$severity,)*
                }
            }

            /// How a command ends when this finding stops it.
            pub fn exit(self) -> Exit {
                match self {
                    $($(Self::$variant)|* => Exit::$exit,)*
                }
            }
        }
    };
}

codes! {
    Error, CouldNotRun {
        Usage = "usage",
        NoKnowledgeBase = "no-knowledge-base",
        NotFound = "not-found",
        SettingsInvalid = "settings-invalid",
        Io = "io-error",
        GitFailed = "git-failed",
        RecordUnreadable = "record-unreadable",
        BatchOutage = "batch-outage",
        Interrupted = "interrupted",
    }
    Error, Uncertain {
        PublicationInterrupted = "publication-interrupted",
        PublicationUncertain = "publication-uncertain",
    }
    Error, Refused {
        DocumentMissing = "document-missing",
        NotAFile = "not-a-file",
        LimitExceeded = "limit-exceeded",
        Encoding = "encoding",
        FrontMatter = "front-matter",
        YamlSyntax = "yaml-syntax",
        DuplicateKey = "duplicate-key",
        MergeConflict = "merge-conflict",
        Placeholder = "placeholder",
        WrongType = "wrong-type",
        Schema = "schema",
        Section = "section",
        NameTooLong = "name-too-long",
        RecordUndeclared = "record-undeclared",
        RecordDuplicate = "record-duplicate",
        RecordShorthand = "record-shorthand",
        RecordProposal = "record-proposal",
        Comparison = "memory-comparison",
        IdentityMismatch = "identity-mismatch",
        PinMismatch = "pin-mismatch",
        ReportIncomplete = "report-incomplete",
        QuoteRequired = "quote-required",
        QuoteMalformed = "quote-malformed",
        QuoteNotFound = "quote-not-found",
        QuoteCut = "quote-cut",
        PhraseNotFound = "phrase-not-found",
        SearchInvalid = "search-invalid",
        SearchDiffers = "search-differs",
        Unquotable = "unquotable",
        TextAmbiguous = "text-ambiguous",
        CitedRevision = "cited-revision",
        CitedRepository = "cited-repository",
        CitedFile = "cited-file",
        CitedLines = "cited-lines",
        CitedCommit = "cited-commit",
        CitationOutdated = "citation-outdated",
        LinkText = "link-text",
        LinkUnfollowable = "link-unfollowable",
        Secret = "secret",
        SourceInvalid = "source-invalid",
        SourceNotFrozen = "source-not-frozen",
        SourceAlreadyFrozen = "source-already-frozen",
        SourceUnreachable = "source-unreachable",
        CaptureChanged = "capture-changed",
        CaptureUnreadable = "capture-unreadable",
        SourceNameTaken = "source-name-taken",
        MoveUnproved = "move-unproved",
        ObjectUnavailable = "object-unavailable",
        RunStateInvalid = "run-state-invalid",
        RunEnded = "run-ended",
        RunIncomplete = "run-incomplete",
        RunSuperseded = "run-superseded",
        DestinationInvalid = "destination-invalid",
        DestinationUnknown = "destination-unknown",
        FlagConflict = "flag-conflict",
        CandidateInvalid = "candidate-invalid",
        Symlink = "symlink",
        IncumbentForeign = "incumbent-foreign",
        IncumbentBroken = "incumbent-broken",
        IncumbentModified = "incumbent-modified",
        IncumbentInterrupted = "incumbent-interrupted",
        IncumbentChanged = "incumbent-changed",
        RetainedConflict = "retained-conflict",
        FileChanged = "file-changed",
        AlreadyExists = "already-exists",
        RenumberRefused = "renumber-refused",
        RestoreRefused = "restore-refused",
        WithdrawalRefused = "withdrawal-refused",
        WithdrawalUnfinished = "withdrawal-unfinished",
        ReviewDuplicate = "review-duplicate",
        HistoryRewritten = "history-rewritten",
        GateUnmet = "gate-unmet",
        GateNotEvaluated = "gate-not-evaluated",
        PreviewNeedsClone = "preview-needs-clone",
        TooManyFindings = "too-many-findings",
        JobFailed = "job-failed",
        RunBusy = "run-busy",
        ClaimDisputed = "claim-disputed",
        PlanInvalid = "plan-invalid",
        BatchBroken = "batch-broken",
        BatchMoved = "batch-moved",
        MethodDrifted = "method-drifted",
        IllegalTransition = "illegal-transition",
        LeaseHeld = "lease-held",
        WorkspaceBusy = "workspace-busy",
        WorkspaceDrifted = "workspace-drifted",
        Credential = "credential",
        FrozenSources = "frozen-sources",
        SealDamaged = "seal-damaged",
        SealMismatch = "seal-mismatch",
        SealIncomplete = "seal-incomplete",
        SealSecret = "seal-secret",
        VerdictInvalid = "verdict-invalid",
        ControlsMissed = "controls-missed",
        ClaimWrong = "claim-wrong",
        AuditRequired = "audit-required",
        AuditInvalid = "audit-invalid",
    }
    Warning, Refused {
        DescriptionLength = "description-length",
        LinkBroken = "link-broken",
        QuoteMisplaced = "quote-misplaced",
        ReviewRenamed = "review-renamed",
        PublicationLost = "publication-lost",
        RecoveryCopy = "recovery-copy",
        ReviewGone = "review-gone",
        ReviewDeleted = "review-deleted",
        PublicFileIgnored = "public-file-ignored",
        LayoutUnknown = "layout-unknown",
        Leftover = "leftover",
        ExtractorDiffers = "extractor-differs",
        CommitNotUpstream = "commit-not-upstream",
        CommitOffBranch = "commit-off-branch",
    }
    Note, Refused {
        ComparisonDiffers = "comparison-differs",
        SourceUncommitted = "source-uncommitted",
        QuotationUnchecked = "quotation-unchecked",
        NameNotFound = "name-not-found",
        BlockNotFound = "code-not-found",
        LinkUnchecked = "link-unchecked",
        QuoteRendering = "quote-rendering",
        SkillDiffers = "skill-differs",
        SourceSkipped = "source-skipped",
        SourceUnused = "source-unused",
        SourceUnpushed = "source-unpushed",
        SourceFromSeal = "source-from-seal",
        SourceAlias = "source-alias",
        SourceReviewed = "source-reviewed",
        CaptureMarkup = "capture-markup",
        CaptureIncomplete = "capture-incomplete",
        CommitUnconfirmed = "commit-unconfirmed",
        CaptureOnTrust = "capture-on-trust",
        CaptureNotSealed = "capture-not-sealed",
        SealLarge = "seal-large",
        PublicationWithdrawn = "publication-withdrawn",
        UnitPassedOver = "unit-passed-over",
        UnitHeld = "unit-held",
        ReviewUnmerged = "review-unmerged",
        IgnoredFilesRemoved = "ignored-files-removed",
    }
}

impl Code {
    pub fn parse(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|code| code.name() == name)
    }

    /// The code's section of the manual: one paragraph of reason, then the repair.
    pub fn explanation(self) -> &'static str {
        let section = MANUAL
            .split_once(&format!("\n### {}\n", self.name()))
            .map_or("", |(_, rest)| rest);
        section.split("\n#").next().unwrap_or(section).trim()
    }

    /// The first sentence of the explanation.
    pub fn summary(self) -> &'static str {
        let text = self.explanation();
        let end = text
            .match_indices('.')
            .map(|(at, _)| at + 1)
            .find(|end| text[*end..].starts_with([' ', '\n']));
        &text[..end.unwrap_or(text.len())]
    }
}

impl Serialize for Code {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_explains_exactly_the_codes_that_exist() {
        for code in Code::ALL {
            assert!(
                code.explanation().contains("\n\nRepair: "),
                "{} lacks a reason or a repair",
                code.name()
            );
            assert!(code.summary().len() < code.explanation().len());
        }
        assert_eq!(MANUAL.matches("\n### ").count(), Code::ALL.len());
    }
}
