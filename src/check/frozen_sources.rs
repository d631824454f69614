//! `frozen-sources`: the list by which a result tells every clone what its sources are.

use serde::Serialize;
use serde_json::Value as Json;

use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::{counted, quote_for_message};
use crate::model::declared_source::{
    DeclaredCapture, DeclaredKind, DeclaredOriginal, DeclaredSource,
};
use crate::model::digest::Digest;
use crate::model::keys;
use crate::model::run_state::{RunState, Status};
use crate::source::name::{SOURCE_NAME_RULE, is_source_name};
use crate::source::resolved::citable;
use crate::syntax::document::DocumentHead;
use crate::syntax::identity::Identity;
use crate::syntax::revision::is_commit_id;
use crate::syntax::yaml::Node;
use crate::syntax::yaml::fields::Fields;

const FROM_GIT: &str = "published files are never edited: take the original from Git";
/// What a message calls one entry.
const ENTRY: &str = "a source in `frozen-sources`";
const GIT_KEYS: [&str; 4] = ["name", "kind", "identity", "revision"];
const CAPTURE_KEYS: [&str; 4] = ["file", "sha256", "original-sha256", "extractor"];

/// One entry, as it is written.
#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
struct SourceRow<'a> {
    name: Option<&'a str>,
    kind: &'static str,
    identity: &'a Identity,
    revision: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sha256: Option<Digest>,
    #[serde(skip_serializing_if = "Option::is_none")]
    original_sha256: Option<Digest>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extractor: Option<&'a str>,
}

impl<'a> From<&'a DeclaredSource> for SourceRow<'a> {
    fn from(source: &'a DeclaredSource) -> Self {
        let capture = source.capture();
        let original = capture.and_then(|capture| capture.original.as_ref());

        Self {
            name: source.name.as_deref(),
            kind: if source.is_git() { "git" } else { "capture" },
            identity: &source.identity,
            revision: &source.revision,
            file: capture.and_then(|capture| capture.file.as_deref()),
            sha256: capture.and_then(|capture| capture.sha256),
            original_sha256: original.map(|original| original.sha256),
            extractor: original.map(|original| original.extractor.as_str()),
        }
    }
}

/// The value of the key for a result of `run`.
pub fn value_for(run: &RunState) -> Json {
    run.declared_sources().iter().map(row_of).collect()
}

/// One entry of that value.
pub fn row_of(source: &DeclaredSource) -> Json {
    serde_json::to_value(SourceRow::from(source)).unwrap_or_default()
}

/// Holds a result's list, if it has one, to the sources that its run has frozen.
pub fn check(result: &DocumentHead, run: &RunState) -> Findings {
    let findings = match read(result) {
        Ok(Some(listed)) => compare(result, &listed, &run.declared_sources()),
        Ok(None) => Findings::default(),
        Err(malformed) => malformed,
    };
    with_help(findings, &repair_in(run))
}

/// The finding for a result that lacks the list, where a clone could not do without it.
pub fn require(result: &DocumentHead, run: &RunState) -> Option<Finding> {
    if result.front_matter.entry(keys::FROZEN_SOURCES).is_some() {
        return None;
    }

    let message =
        "the result lacks `frozen-sources`, from which a clone learns what its sources are";
    let finding = Finding::new(Code::FrozenSources, message, repair_in(run));
    Some(result.at_key(keys::FROZEN_SOURCES, finding))
}

fn repair_in(run: &RunState) -> String {
    let id = &run.id;
    match run.status {
        Status::Running => format!("this writes it: aas pin {id} result && aas pin {id} review"),
        _ => FROM_GIT.to_owned(),
    }
}

/// Puts `finding` where a result lists the source at `position`, or on its first line if it has no
/// list.
pub fn at_entry(result: &DocumentHead, position: usize, finding: Finding) -> Finding {
    let path = [keys::FROZEN_SOURCES, &position.to_string(), "identity"];
    let span = result.front_matter.span_of(path).unwrap_or(0..0);
    result.text.locate(span, finding)
}

/// Gives findings on a published list the only repair that it has.
pub fn unmendable(findings: Findings) -> Findings {
    with_help(findings, FROM_GIT)
}

fn with_help(findings: Findings, help: &str) -> Findings {
    findings.map(|finding| Finding {
        help: help.to_owned(),
        ..finding
    })
}

fn compare(
    result: &DocumentHead,
    listed: &[DeclaredSource],
    frozen: &[DeclaredSource],
) -> Findings {
    if listed.len() != frozen.len() {
        let message = format!(
            "`frozen-sources` lists {}, but the run has frozen {}",
            counted(listed.len(), "source"),
            frozen.len()
        );
        let finding = Finding::new(Code::FrozenSources, message, "");
        return result.at_key(keys::FROZEN_SOURCES, finding).into();
    }

    let pairs = listed.iter().zip(frozen).enumerate();
    pairs
        .filter_map(|(position, (listed, frozen))| {
            difference(result, position, listed, frozen, "the run")
        })
        .collect()
}

/// The first key in which the entry at `position` is not as `authority` has it.
fn difference(
    result: &DocumentHead,
    position: usize,
    listed: &DeclaredSource,
    expected: &DeclaredSource,
    authority: &str,
) -> Option<Finding> {
    // An identity has several spellings.
    let mut listed = listed.clone();
    if listed.identity == expected.identity {
        listed.identity = expected.identity.clone();
    }

    let actual = row_of(&listed);
    let expected = row_of(expected);
    let mut keys = GIT_KEYS.into_iter().chain(CAPTURE_KEYS);
    let key = keys.find(|key| actual[key] != expected[key])?;

    let actual = actual[key].as_str().unwrap_or("null");
    let expected = expected[key].as_str().unwrap_or("null");
    let message = format!(
        "`frozen-sources` gives this source the `{key}` {}, but {authority} has {}",
        quote_for_message(actual),
        quote_for_message(expected)
    );

    let finding = Finding::new(Code::FrozenSources, message, "").comparing(expected, actual);
    let path = [keys::FROZEN_SOURCES, &position.to_string(), key];
    Some(
        result
            .text
            .locate(result.front_matter.span_of(path)?, finding),
    )
}

/// Like [`read`], but the first source must have the identity and the revision that the review
/// names.
pub fn read_starting_with(
    result: &DocumentHead,
    reviewed: &DeclaredSource,
) -> Outcome<Option<Vec<DeclaredSource>>> {
    let sources = read(result)?;

    if let Some([first, ..]) = sources.as_deref() {
        let expected = DeclaredSource {
            kind: first.kind.clone(),
            ..reviewed.clone()
        };
        if let Some(finding) = difference(result, 0, first, &expected, "the review") {
            return Err(finding.into());
        }
    }
    Ok(sources)
}

/// The sources that a result lists, the first one first. `None` if it has no such key.
pub fn read(result: &DocumentHead) -> Outcome<Option<Vec<DeclaredSource>>> {
    let Some(entry) = result.front_matter.entry(keys::FROZEN_SOURCES) else {
        return Ok(None);
    };
    let mut fields = Fields::new(&result.text, Code::FrozenSources);

    let nodes = entry.value.items().unwrap_or_default();
    if nodes.is_empty() {
        let message = "`frozen-sources` is not a list of sources";
        fields.refuse(&entry.span(), message, "write one `- ` entry for each");
    }

    let mut sources: Vec<DeclaredSource> = Vec::new();
    for (position, node) in nodes.iter().enumerate() {
        let Some(source) = read_source(&mut fields, node) else {
            continue;
        };

        let is_taken = sources.iter().any(|other| other.name == source.name);
        if is_taken || source.name.is_none() != (position == 0) {
            let message = "the first source has no `name`, and each further one has its own";
            fields.refuse(&node.span, message, "correct this source's `name`");
        }
        if let Some((key, help)) = odd_key(&source) {
            let message = format!("no run could give a source this `{key}`");
            fields.refuse(
                &node.span_of([key]).unwrap_or(node.span.clone()),
                message,
                help,
            );
        }
        sources.push(source);
    }
    fields.findings.finish_with(Some(Some(sources)))
}

/// A key whose value could let a citation mean another source's file, with its repair.
fn odd_key(source: &DeclaredSource) -> Option<(&'static str, &'static str)> {
    let file = source.capture().and_then(|capture| capture.file.as_deref());

    if source
        .name
        .as_deref()
        .is_some_and(|name| !is_source_name(name))
    {
        Some(("name", SOURCE_NAME_RULE))
    } else if file.is_some_and(|file| file.contains('/')) {
        Some(("file", "give the file's name, without a folder"))
    } else if citable(&source.revision, "--label").is_err() {
        Some(("revision", "give one line of text, without backticks"))
    } else {
        None
    }
}

fn read_source(fields: &mut Fields<'_>, node: &Node) -> Option<DeclaredSource> {
    fields.mapping(node, ENTRY, &[GIT_KEYS, CAPTURE_KEYS].concat())?;

    let name = fields.optional_text(node, ENTRY, "name");
    let identity = fields.text(node, ENTRY, "identity")?;
    let revision = fields.text(node, ENTRY, "revision")?;

    let written_kind = fields.required(node, ENTRY, "kind")?;
    let kind = if fields.choice(written_kind, "`kind`", &["git", "capture"])? == "capture" {
        DeclaredKind::Capture(read_capture(fields, node)?)
    } else if is_commit_id(revision) {
        DeclaredKind::Git
    } else {
        let message = "the `revision` of a Git source is not a commit ID";
        fields.refuse(&node.span_of(["revision"])?, message, "give it in full");
        return None;
    };

    Some(DeclaredSource {
        name: name.map(str::to_owned),
        identity: Identity::new(identity),
        revision: revision.to_owned(),
        kind,
    })
}

fn read_capture(fields: &mut Fields<'_>, node: &Node) -> Option<DeclaredCapture> {
    let file = fields.text(node, ENTRY, "file")?;
    let sha256 = read_digest(fields, node, "sha256")?;

    let mut original = None;
    if fields
        .optional_text(node, ENTRY, "original-sha256")
        .is_some()
    {
        original = Some(DeclaredOriginal {
            sha256: read_digest(fields, node, "original-sha256")?,
            extractor: fields.text(node, ENTRY, "extractor")?.to_owned(),
        });
    }

    Some(DeclaredCapture {
        file: Some(file.to_owned()),
        sha256: Some(sha256),
        original,
    })
}

fn read_digest(fields: &mut Fields<'_>, node: &Node, key: &str) -> Option<Digest> {
    let digest = Digest::parse(fields.text(node, ENTRY, key)?);
    if digest.is_none() {
        let message = format!("`{key}` of {ENTRY} is not a digest");
        let help = "give 64 lower-case hex digits";
        fields.refuse(&node.span_of([key])?, message, help);
    }
    digest
}
