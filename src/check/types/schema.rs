//! A type's JSON Schema, which sees `{frontmatter, headings, links, body}`.

use std::collections::HashMap;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use jsonschema::{Draft, PatternOptions, Retrieve, Uri, ValidationError, Validator};
use percent_encoding::{percent_decode_str, utf8_percent_encode};
use serde_json::{Value as Json, json};

use super::sentences;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::{NOT_IN_URI_PATH, clipped, printable};
use crate::io::disk;
use crate::model::digest::Digest;
use crate::model::file::File;
use crate::syntax::document::Document;
use crate::syntax::yaml;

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
        let (schema, path) = (node.to_json(), root.join(&file.path));
        let files = LocalFiles {
            folder: path.parent().unwrap_or(root).to_owned(),
            published_at: schema["$id"]
                .as_str()
                .and_then(|id| Some(id[..=id.rfind('/')?].to_owned())),
            read: Arc::default(),
        };
        let options = jsonschema::options()
            .with_draft(Draft::Draft202012)
            .should_validate_formats(true);
        // A pattern with a look-around takes a step for each byte, and a body may have millions.
        let options = options
            .with_pattern_options(PatternOptions::fancy_regex().backtrack_limit(100_000_000));
        let options = options.with_format("sha256", |text: &str| Digest::parse(text).is_some());
        let options = options.with_base_uri(format!(
            "file://{}",
            utf8_percent_encode(&path.to_string_lossy(), NOT_IN_URI_PATH)
        ));
        let validator = options
            .with_retriever(files.clone())
            .build(&schema)
            .map_err(|error| {
                let message = format!(
                    "this is not a usable JSON Schema: {}",
                    printable(&clipped(&error.to_string(), 400))
                );
                let finding = Finding::new(
                    Code::SettingsInvalid,
                    message,
                    "write it in draft 2020-12, with `$ref` to local files only",
                );
                let steps = steps(error.instance_path().as_str());
                text.locate(
                    node.span_of(steps.iter().map(String::as_str))
                        .unwrap_or_default(),
                    finding,
                )
            })?;
        let referenced =
            std::mem::take(&mut *files.read.lock().unwrap_or_else(PoisonError::into_inner));
        Ok(Self {
            validator,
            root: schema,
            referenced,
        })
    }

    pub fn check(&self, document: &Document) -> Findings {
        let outline = &document.outline;
        let mut instance = json!({
            "headings": outline.headings.iter().map(|heading| heading.written()).collect::<Json>(),
            "links": document.own_links().map(|link| link.url.as_str()).collect::<Json>(),
        });
        // Sections and links mean the same under either line ending, so the schema sees only one.
        let body = &document.text.content[document.body.clone()];
        instance["body"] = if body.contains('\r') {
            body.replace("\r\n", "\n").into()
        } else {
            body.into()
        };
        instance["frontmatter"] = document.values();
        let mut findings = Findings::default();
        if !self.validator.is_valid(&instance) {
            for error in self.validator.iter_errors(&instance) {
                sentences::explain(document, &error, self.holder(&error))
                    .into_iter()
                    .for_each(|finding| findings.push(finding));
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
        let holder = error
            .schema_path()
            .as_str()
            .rsplit_once('/')
            .and_then(|(holder, _)| file.pointer(holder));
        holder.unwrap_or(&Json::Null)
    }
}

/// The keys and indices of a JSON pointer.
pub fn steps(pointer: &str) -> Vec<String> {
    pointer
        .split('/')
        .skip(1)
        .map(|step| step.replace("~1", "/").replace("~0", "~"))
        .collect()
}

#[derive(Clone)]
struct LocalFiles {
    folder: PathBuf,
    /// A schema with an `$id` refers to its neighbours by URLs under this one.
    published_at: Option<String>,
    read: Arc<Mutex<HashMap<String, Json>>>,
}

impl Retrieve for LocalFiles {
    fn retrieve(&self, uri: &Uri<String>) -> Result<Json, Box<dyn Error + Send + Sync>> {
        let neighbour = self
            .published_at
            .as_deref()
            .and_then(|prefix| uri.as_str().strip_prefix(prefix));
        let path = neighbour
            .or_else(|| uri.as_str().strip_prefix("file://"))
            .ok_or("it is not a local file")?;
        let path = self
            .folder
            .join(percent_decode_str(path).decode_utf8_lossy().as_ref());
        let cause = |findings: Findings| findings.worst_message().to_owned();
        let file = disk::read(&path, "")
            .map_err(cause)?
            .ok_or("there is no such file")?;
        let schema = file
            .text()
            .and_then(|text| yaml::parse_file(&text))
            .map_err(cause)?
            .to_json();
        self.read
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(uri.to_string(), schema.clone());
        Ok(schema)
    }
}
