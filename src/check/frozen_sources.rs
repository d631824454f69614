//! `frozen-sources`: the list by which a result tells every clone what its sources are.

use serde::Serialize;

use super::engine_keys::FROZEN_SOURCES;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::Outcome;
use crate::model::declared_source::{
    DeclaredCapture, DeclaredKind, DeclaredOriginal, DeclaredSource,
};
use crate::model::digest::Digest;
use crate::syntax::document::Document;
use crate::syntax::identity::Identity;
use crate::syntax::revision::is_commit_id;
use crate::syntax::yaml::Node;
use crate::syntax::yaml::fields::Fields;

/// What a message calls one entry.
const ENTRY: &str = "a source in `frozen-sources`";
const GIT_KEYS: [&str; 4] = ["name", "kind", "identity", "revision"];
const CAPTURE_KEYS: [&str; 4] = ["file", "sha256", "original-sha256", "extractor"];

/// One entry, as it is written.
#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct Row<'a> {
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

impl<'a> From<&'a DeclaredSource> for Row<'a> {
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

/// The sources that a result lists, the first one first. `None` if it has no such key.
pub fn read(result: &Document) -> Outcome<Option<Vec<DeclaredSource>>> {
    let Some(entry) = result.front_matter.entry(FROZEN_SOURCES) else {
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
        sources.push(source);
    }
    fields.findings.finish_with(Some(Some(sources)))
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
