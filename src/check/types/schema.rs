//! A type's JSON Schema, which sees `{frontmatter, headings, links, body}`.

use std::collections::HashMap;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use jsonschema::error::ValidationErrorKind;
use jsonschema::{Draft, PatternOptions, Retrieve, Uri, ValidationError, Validator};
use percent_encoding::{percent_decode_str, utf8_percent_encode};
use serde_json::{Map, Value as Json};

use super::questions;
use super::schema_size::{self, MAX_NESTING, MAX_SUBSCHEMAS};
use super::{pointer, sentences};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::text::Text;
use crate::diagnostic::wording::{NOT_IN_URI_PATH, clipped, printable};
use crate::io::disk;
use crate::model::digest::Digest;
use crate::model::file::File;
use crate::model::keys;
use crate::syntax::document::Document;
use crate::syntax::markdown::Heading;
use crate::syntax::yaml::{self, Node};

/// The most steps for which a pattern may backtrack on one value.
const MOST_PATTERN_STEPS: usize = 2_000_000;
/// A pattern with a look-around takes a step for each byte, so a body past this size gets more.
const LARGE_BODY: usize = 256 << 10;
const MOST_PATTERN_STEPS_IF_LARGE: usize = 100_000_000;

/// A compiled schema, with its text for the wording of findings.
pub struct Schema {
    validator: Validator,
    /// The same with more steps for its patterns, compiled when the first large document comes.
    for_large: OnceLock<Option<Validator>>,
    source: SchemaSource,
    /// What `$ref` brought in, by URI, so that a finding can say what a keyword wanted.
    referenced: HashMap<String, Json>,
}

/// What a validator is compiled from.
struct SchemaSource {
    root: Json,
    draft: Draft,
    uri: String,
    files: LocalFiles,
}

impl SchemaSource {
    fn compile(&self, pattern_steps: usize) -> Result<Validator, ValidationError<'static>> {
        jsonschema::options()
            .with_draft(self.draft)
            .should_validate_formats(true)
            .with_pattern_options(PatternOptions::fancy_regex().backtrack_limit(pattern_steps))
            .with_format("sha256", |text: &str| Digest::parse(text).is_some())
            .with_base_uri(self.uri.clone())
            .with_retriever(self.files.clone())
            .build(&self.root)
    }
}

impl Schema {
    /// `file` is YAML or JSON, and lies at its path below `root`.
    pub fn compile(file: &File, root: &Path) -> Outcome<Self> {
        Self::in_draft(Draft::Draft202012, file, root)
    }

    /// The built-in schemas mean the same in draft 7, whose own schema compiles in half the time.
    pub fn built_in(file: &File) -> Outcome<Self> {
        Self::in_draft(Draft::Draft7, file, Path::new("/"))
    }

    fn in_draft(draft: Draft, file: &File, root: &Path) -> Outcome<Self> {
        let text = file.text()?;
        let node = yaml::parse_file(&text)?;
        let schema = node.to_json();

        let path = root.join(&file.path);
        let encoded_path =
            utf8_percent_encode(&path.to_string_lossy(), NOT_IN_URI_PATH).to_string();
        let source = SchemaSource {
            files: LocalFiles::beside(path.parent().unwrap_or(root), &schema),
            uri: format!("file://{encoded_path}"),
            root: schema,
            draft,
        };
        if !schema_size::is_within_limits(&source.root, &source.uri, source.files.clone()) {
            return Err(text.locate(0..0, too_large()).into());
        }

        let validator = source
            .compile(MOST_PATTERN_STEPS)
            .map_err(|error| unusable(&text, &node, &error))?;
        let referenced = std::mem::take(&mut *source.files.retrieved());
        Ok(Self {
            validator,
            for_large: OnceLock::new(),
            source,
            referenced,
        })
    }

    /// A finding for each way in which the document fails the schema.
    pub fn check(&self, document: &Document) -> Findings {
        let instance = instance(document, self.sees_only_front_matter());
        let validator = self.validator_for(document);
        let mut findings = Findings::default();
        if validator.is_valid(&instance) {
            return findings;
        }

        // A pattern that runs out of steps on one value would do so on each, so the first is enough.
        let errors = match validator.validate(&instance) {
            Err(first) if is_out_of_steps(&first) => vec![first],
            _ => validator.iter_errors(&instance).collect(),
        };
        for error in errors {
            for finding in sentences::explain(document, &error, self.holder(&error)) {
                findings.push(finding);
            }
        }
        findings
    }

    /// Most schemas do, which spares each document a copy of its body.
    fn sees_only_front_matter(&self) -> bool {
        let has_only =
            |json: &Json, key: &str| json.as_object().is_some_and(|keys| keys.keys().eq([key]));
        let root = &self.source.root;
        has_only(root, "properties") && has_only(&root["properties"], "frontmatter")
    }

    fn validator_for(&self, document: &Document) -> &Validator {
        if document.body.len() <= LARGE_BODY {
            return &self.validator;
        }

        let compile = || self.source.compile(MOST_PATTERN_STEPS_IF_LARGE).ok();
        let for_large = self.for_large.get_or_init(compile);
        for_large.as_ref().unwrap_or(&self.validator)
    }

    /// The schema object whose keyword failed.
    fn holder(&self, error: &ValidationError<'_>) -> &Json {
        let uri = error
            .absolute_keyword_location()
            .and_then(|uri| uri.as_str().split('#').next());
        let file = uri
            .and_then(|uri| self.referenced.get(uri))
            .unwrap_or(&self.source.root);

        let keyword_path = error.schema_path().as_str();
        keyword_path
            .rsplit_once('/')
            .and_then(|(holder, _)| file.pointer(holder))
            .unwrap_or(&Json::Null)
    }
}

fn is_out_of_steps(error: &ValidationError<'_>) -> bool {
    matches!(
        error.kind(),
        ValidationErrorKind::BacktrackLimitExceeded { .. }
    )
}

fn too_large() -> Finding {
    let message = format!(
        "with its `$ref`s written out, this schema is past the limit of {MAX_SUBSCHEMAS} \
         subschemas or {MAX_NESTING} levels"
    );
    let help = "look for definitions that each refer to the next more than once, and flatten them";
    Finding::new(Code::SettingsInvalid, message, help)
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
fn instance(document: &Document, only_front_matter: bool) -> Json {
    let mut instance = Map::new();
    if !only_front_matter {
        let headings = document.outline.headings.iter().map(Heading::written);
        let links = document.own_links().map(|link| link.url.as_str());
        // Sections and links mean the same under either line ending, so the schema sees only one.
        let mut body = document.text.content[document.body.clone()].to_owned();
        if body.contains('\r') {
            body = body.replace("\r\n", "\n");
        }

        instance.insert("headings".to_owned(), headings.collect());
        instance.insert("links".to_owned(), links.collect());
        instance.insert("body".to_owned(), body.into());
    }

    let mut front_matter = document.values();
    if let Some(keys) = front_matter.as_object_mut() {
        keys.retain(|key, _| !keys::HIDDEN_FROM_SCHEMAS.contains(&key.as_str()));
        if !questions::answers(&document.front_matter).is_empty() {
            keys.shift_remove(keys::QUESTIONS);
        }
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    /// Draft 7 would pass over a later keyword in silence.
    #[test]
    fn a_built_in_schema_has_only_keywords_of_both_drafts() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("types");
        let mut pending = Vec::new();
        for name in disk::list(&folder, "").unwrap() {
            if name.ends_with(".schema.yaml") {
                let file = disk::read(&folder.join(&name), &name).unwrap().unwrap();
                pending.push(Schema::compile(&file, &folder).unwrap().source.root);
            }
        }
        assert_eq!(pending.len(), 4);

        while let Some(schema) = pending.pop() {
            for keyword in schema.as_object().into_iter().flat_map(Map::keys) {
                assert!(Draft::Draft7.is_known_keyword(keyword), "{keyword}");
                assert!(Draft::Draft202012.is_known_keyword(keyword), "{keyword}");
                assert_ne!(keyword, "$ref", "draft 7 ignores what stands beside it");
            }
            pending.extend(Draft::Draft202012.subresources_of(&schema).cloned());
        }
    }
}
