//! A type's JSON Schema, which sees `{frontmatter, headings, links, body}`.

use std::collections::HashMap;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use jsonschema::{Draft, PatternOptions, Retrieve, Uri, ValidationError, Validator};
use percent_encoding::{percent_decode_str, utf8_percent_encode};
use serde_json::{Map, Value as Json};

use super::{pointer, sentences};
use crate::check::engine_keys;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::text::Text;
use crate::diagnostic::wording::{NOT_IN_URI_PATH, clipped, printable};
use crate::io::disk;
use crate::model::digest::Digest;
use crate::model::file::File;
use crate::syntax::document::Document;
use crate::syntax::markdown::Heading;
use crate::syntax::yaml::{self, Node};

/// A pattern with a look-around takes a step for each byte, and a body may have millions.
const MOST_PATTERN_STEPS: usize = 100_000_000;

/// A compiled schema, with its text for the wording of findings.
pub struct Schema {
    validator: Validator,
    root: Json,
    /// What `$ref` brought in, by URI, so that a finding can say what a keyword wanted.
    referenced: HashMap<String, Json>,
}

impl Schema {
    /// `file` is YAML or JSON, and lies at its path below `root`.
    pub fn compile(file: &File, root: &Path) -> Outcome<Self> {
        let text = file.text()?;
        let node = yaml::parse_file(&text)?;
        let schema = node.to_json();

        let path = root.join(&file.path);
        let files = LocalFiles::beside(path.parent().unwrap_or(root), &schema);
        let path = path.to_string_lossy();
        let base_uri = format!("file://{}", utf8_percent_encode(&path, NOT_IN_URI_PATH));

        let validator = jsonschema::options()
            .with_draft(Draft::Draft202012)
            .should_validate_formats(true)
            .with_pattern_options(PatternOptions::fancy_regex().backtrack_limit(MOST_PATTERN_STEPS))
            .with_format("sha256", |text: &str| Digest::parse(text).is_some())
            .with_base_uri(base_uri)
            .with_retriever(files.clone())
            .build(&schema)
            .map_err(|error| unusable(&text, &node, &error))?;

        let referenced = std::mem::take(&mut *files.retrieved());
        Ok(Self {
            validator,
            root: schema,
            referenced,
        })
    }

    /// A finding for each way in which the document fails the schema.
    pub fn check(&self, document: &Document) -> Findings {
        let instance = instance(document);
        let mut findings = Findings::default();
        if self.validator.is_valid(&instance) {
            return findings;
        }

        for error in self.validator.iter_errors(&instance) {
            for finding in sentences::explain(document, &error, self.holder(&error)) {
                findings.push(finding);
            }
        }
        findings
    }

    /// The schema object whose keyword failed.
    fn holder(&self, error: &ValidationError<'_>) -> &Json {
        let uri = error
            .absolute_keyword_location()
            .and_then(|uri| uri.as_str().split('#').next());
        let file = uri
            .and_then(|uri| self.referenced.get(uri))
            .unwrap_or(&self.root);

        let keyword_path = error.schema_path().as_str();
        keyword_path
            .rsplit_once('/')
            .and_then(|(holder, _)| file.pointer(holder))
            .unwrap_or(&Json::Null)
    }
}

fn unusable(text: &Text, schema: &Node, error: &ValidationError<'_>) -> Finding {
    let cause = error.to_string();
    let cause = clipped(&cause, 400);
    let finding = Finding::new(
        Code::SettingsInvalid,
        format!("this is not a usable JSON Schema: {}", printable(&cause)),
        "write it in draft 2020-12, with `$ref` to local files only",
    );

    let steps = pointer::steps(error.instance_path().as_str());
    let span = schema.span_of(steps.iter().map(String::as_str));
    text.locate(span.unwrap_or_default(), finding)
}

/// The document as a schema sees it.
fn instance(document: &Document) -> Json {
    let headings = document.outline.headings.iter().map(Heading::written);
    let links = document.own_links().map(|link| link.url.as_str());

    // Sections and links mean the same under either line ending, so the schema sees only one.
    let body = &document.text.content[document.body.clone()];
    let body = if body.contains('\r') {
        body.replace("\r\n", "\n")
    } else {
        body.to_owned()
    };

    let mut front_matter = document.values();
    if let Some(keys) = front_matter.as_object_mut() {
        keys.retain(|key, _| !engine_keys::ALL.contains(&key.as_str()));
    }

    let mut instance = Map::new();
    instance.insert("headings".to_owned(), headings.collect());
    instance.insert("links".to_owned(), links.collect());
    instance.insert("body".to_owned(), body.into());
    instance.insert("frontmatter".to_owned(), front_matter);
    instance.into()
}

/// Resolves `$ref` to files on disk, and never to the network.
#[derive(Clone)]
struct LocalFiles {
    folder: PathBuf,
    /// A schema with an `$id` refers to its neighbours by URLs under this one.
    published_at: Option<String>,
    retrieved: Arc<Mutex<HashMap<String, Json>>>,
}

impl LocalFiles {
    /// For the references of `schema`, which lies in `folder`.
    fn beside(folder: &Path, schema: &Json) -> Self {
        let id = schema["$id"].as_str();
        let published_at = id.and_then(|id| Some(id[..=id.rfind('/')?].to_owned()));

        Self {
            folder: folder.to_owned(),
            published_at,
            retrieved: Arc::default(),
        }
    }

    fn retrieved(&self) -> MutexGuard<'_, HashMap<String, Json>> {
        let lock = self.retrieved.lock();
        lock.unwrap_or_else(PoisonError::into_inner)
    }

    fn path_of(&self, uri: &str) -> Option<PathBuf> {
        let published_at = self.published_at.as_deref();
        let neighbour = published_at.and_then(|prefix| uri.strip_prefix(prefix));
        let encoded = neighbour.or(uri.strip_prefix("file://"))?;

        let decoded = percent_decode_str(encoded).decode_utf8_lossy();
        Some(self.folder.join(decoded.as_ref()))
    }
}

impl Retrieve for LocalFiles {
    fn retrieve(&self, uri: &Uri<String>) -> Result<Json, Box<dyn Error + Send + Sync>> {
        let cause = |findings: Findings| findings.worst_message().to_owned();

        let path = self.path_of(uri.as_str()).ok_or("it is not a local file")?;
        let file = disk::read(&path, "").map_err(cause)?;
        let text = file.ok_or("there is no such file")?.text().map_err(cause)?;
        let schema = yaml::parse_file(&text).map_err(cause)?.to_json();

        self.retrieved().insert(uri.to_string(), schema.clone());
        Ok(schema)
    }
}
