//! The list of analyses that a batch is to run.

use std::collections::HashSet;

use serde::Serialize;

use crate::diagnostic::code::Code;
use crate::diagnostic::credentials::without_credentials;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::file::File;
use crate::model::name::{NAME_RULE, is_name};
use crate::run::arguments;
use crate::run::start::Opening;
use crate::source::name::{SOURCE_NAME_RULE, is_source_name};
use crate::source::request::SourceRequest;
use crate::source::resolved::citable;
use crate::syntax::identity::{Identity, is_url, public_url, secret_parameter};
use crate::syntax::yaml::fields::Fields;
use crate::syntax::yaml::{self, Node};

const UNIT_KEYS: &[&str] = &[
    "id",
    "system",
    "slug",
    "review",
    "engine",
    "moved-from",
    "sources",
    "revise",
];
const SOURCE_KEYS: &[&str] = &["git", "rev", "capture", "label", "identity", "text"];

/// What a revision takes from the review that it revises.
const NOT_IN_A_REVISION: [&str; 4] = ["slug", "review", "moved-from", "sources"];

/// Each of the first keys makes sense only beside the second.
const COMPANIONS: &[(&str, &str)] = &[
    ("rev", "git"),
    ("moved-from", "git"),
    ("text", "capture"),
    ("label", "capture"),
    ("capture", "label"),
    ("capture", "identity"),
];

/// The units of a batch, in the order in which they are claimed.
#[derive(Serialize)]
pub struct BatchPlan {
    pub units: Vec<PlannedUnit>,
}

/// The arguments of one `aas start`, or of one `aas revise`.
#[derive(Default, Serialize)]
pub struct PlannedUnit {
    pub id: String,
    pub system: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slug: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub review: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub engine: Option<String>,
    /// The published review that its run revises.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revise: Option<String>,
    #[serde(flatten)]
    pub source: PlannedSource,
    #[serde(rename = "moved-from", skip_serializing_if = "Option::is_none")]
    pub moved_from: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<PlannedFurther>,
}

/// The arguments of one `aas source add`.
#[derive(Serialize)]
pub struct PlannedFurther {
    pub name: String,
    #[serde(flatten)]
    pub source: PlannedSource,
}

/// The flags that name a source.
#[derive(Default, Serialize)]
pub struct PlannedSource {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub git: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rev: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub capture: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub identity: Option<String>,
    /// Whether a captured web page is frozen as the text that it shows.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub text: bool,
}

impl BatchPlan {
    /// Reads a plan, and refuses it with everything that is wrong in any unit.
    pub fn read(file: &File, base: &KnowledgeBase) -> Outcome<Self> {
        let text = file.text()?;
        let root = yaml::parse_file(&text)?;

        let mut fields = Fields::new(&text, Code::PlanInvalid);
        fields.mapping(&root, "the plan", &["units"]);
        fields.required(&root, "the plan", "units");

        let mut units = Vec::new();
        let mut ids = HashSet::new();
        for (index, node) in fields.list(&root, "the plan", "units").iter().enumerate() {
            let id = node.get("id").and_then(Node::text);
            let name = match id {
                Some(id) => format!("the unit {}", quote_for_message(id)),
                None => format!("unit {}", index + 1),
            };

            if id.is_some_and(|id| !ids.insert(id.to_lowercase())) {
                let span = node.span_of(["id"]).unwrap_or_default();
                let message = format!("{name} has the `id` of an earlier unit");
                fields.refuse(&span, message, "give each unit its own");
            }

            let fields = &mut fields;
            units.extend(UnitReader { fields, node, name }.read(base));
        }

        fields.findings.finish_with(Some(Self { units }))
    }

    pub fn to_yaml(&self) -> Outcome<String> {
        serde_saphyr::to_string(self).map_err(|error| {
            let message = format!("cannot write the plan: {error}");
            Finding::new(Code::PlanInvalid, message, "write it by hand").into()
        })
    }
}

impl PlannedUnit {
    /// The name and the destination of its run.
    pub(super) fn opening(&self, base: &KnowledgeBase) -> Outcome<Opening> {
        let review = match &self.review {
            Some(review) => Some(arguments::review(base, &base.root, review)?),
            None => None,
        };
        let moved_from = match &self.moved_from {
            Some(old) => Some(Identity::new(citable(old, "moved-from")?)),
            None => None,
        };

        let mut opening = Opening::new(&self.system, self.slug.as_deref(), None, review)?;
        opening.moved_from = moved_from;
        Ok(opening)
    }
}

impl PlannedSource {
    /// `None` for a unit that leaves the choice of a source to its agent.
    pub(super) fn request(&self) -> Option<SourceRequest> {
        let request = SourceRequest::of(
            self.git.clone(),
            self.rev.clone(),
            self.capture.as_ref().map(Into::into),
            self.label.clone(),
            self.identity.clone(),
        )?;
        Some(request.with_text(self.text))
    }
}

/// Reads one unit or one of its further sources, and leaves its complaints in `fields`.
struct UnitReader<'a, 'text> {
    fields: &'a mut Fields<'text>,
    node: &'a Node,
    /// What a message calls the unit.
    name: String,
}

impl UnitReader<'_, '_> {
    fn read(mut self, base: &KnowledgeBase) -> Option<PlannedUnit> {
        let keys = [UNIT_KEYS, SOURCE_KEYS].concat();
        self.fields.mapping(self.node, &self.name, &keys)?;
        let id = self.fields.text(self.node, &self.name, "id");
        let revise = self.optional("revise");
        let system = match &revise {
            Some(review) => self.optional("system").or(Some(review.clone())),
            None => self
                .fields
                .text(self.node, &self.name, "system")
                .map(str::to_owned),
        };

        let unit = PlannedUnit {
            slug: self.optional("slug"),
            review: self.optional("review"),
            engine: self.optional("engine"),
            revise,
            source: self.source(),
            moved_from: self.address("moved-from", has_credentials),
            sources: self.further_sources(),
            id: id?.to_owned(),
            system: system?,
        };

        if !is_name(&unit.id) {
            self.refuse("id", "is not a usable name", NAME_RULE);
        }
        if unit.revise.is_some() {
            self.check_revision_keys();
        } else {
            self.check_opening(&unit, base);
        }
        Some(unit)
    }

    fn source(&mut self) -> PlannedSource {
        self.check_source_keys();
        PlannedSource {
            git: self.address("git", |git| is_url(git) && public_url(git) != git),
            rev: self.optional("rev"),
            capture: self.optional("capture"),
            label: self.optional("label"),
            identity: self.address("identity", has_credentials),
            text: self.flag("text"),
        }
    }

    fn further_sources(&mut self) -> Vec<PlannedFurther> {
        let nodes = self.fields.list(self.node, &self.name, "sources");
        if !nodes.is_empty() && !self.names_source() && !self.has("revise") {
            self.refuse(
                "sources",
                "follows no first source",
                "add `git` or `capture`",
            );
        }

        let mut sources = Vec::new();
        for (index, node) in nodes.iter().enumerate() {
            let name = format!("source {} of {}", index + 1, self.name);
            let fields = &mut *self.fields;
            sources.extend(UnitReader { fields, node, name }.read_further(&sources));
        }
        sources
    }

    fn read_further(mut self, earlier: &[PlannedFurther]) -> Option<PlannedFurther> {
        let keys = [&["name"], SOURCE_KEYS].concat();
        self.fields.mapping(self.node, &self.name, &keys)?;
        let source = self.source();
        let name = self.fields.text(self.node, &self.name, "name")?.to_owned();

        if !is_source_name(&name) {
            self.refuse("name", "cannot name a source", SOURCE_NAME_RULE);
        }
        if earlier.iter().any(|other| other.name == name) {
            self.refuse("name", "is that of an earlier source", "give each its own");
        }
        if !self.names_source() {
            self.refuse("name", "names no source", "add `git` or `capture`");
        }
        Some(PlannedFurther { name, source })
    }

    fn address(&mut self, key: &str, is_secret: fn(&str) -> bool) -> Option<String> {
        let address = self.optional(key)?;
        if is_secret(&address) {
            let problem = "holds credentials, and the plan is kept for good";
            self.refuse(key, problem, "let a Git credential helper supply them");
        }
        Some(address)
    }

    fn optional(&mut self, key: &str) -> Option<String> {
        let text = self.fields.optional_text(self.node, &self.name, key)?;
        Some(text.to_owned())
    }

    fn flag(&mut self, key: &str) -> bool {
        let Some(value) = self.node.get(key).filter(|value| !value.is_null()) else {
            return false;
        };

        let name = format!("`{key}` of {}", self.name);
        self.fields.choice(value, &name, &["true", "false"]) == Some("true")
    }

    fn has(&self, key: &str) -> bool {
        self.node.get(key).is_some_and(|value| !value.is_null())
    }

    fn refuse(&mut self, key: &str, problem: &str, help: &str) {
        let span = self.node.span_of([key]).unwrap_or(self.node.span.clone());
        self.fields
            .refuse(&span, format!("`{key}` of {} {problem}", self.name), help);
    }

    fn check_source_keys(&mut self) {
        for (key, needed) in COMPANIONS {
            // A revision knows its source from the review.
            let is_known = self.has("revise") && matches!(*needed, "git" | "identity");
            if self.has(key) && !self.has(needed) && !is_known {
                self.refuse(
                    key,
                    &format!("needs `{needed}` beside it"),
                    &format!("add `{needed}`"),
                );
            }
        }

        if self.has("git") && self.has("capture") {
            self.refuse(
                "capture",
                "stands beside `git`",
                "keep one, and list the other under `sources`",
            );
        }
        if self.has("identity") && !self.names_source() {
            self.refuse("identity", "names no source", "add `git` or `capture`");
        }
    }

    fn names_source(&self) -> bool {
        self.has("git") || self.has("capture")
    }

    fn check_revision_keys(&mut self) {
        for key in NOT_IN_A_REVISION {
            if self.has(key) {
                let help = "remove it: a revision keeps the place and the sources of its review";
                self.refuse(key, "stands beside `revise`", help);
            }
        }
    }

    fn check_opening(&mut self, unit: &PlannedUnit, base: &KnowledgeBase) {
        let Err(findings) = unit.opening(base) else {
            return;
        };

        for finding in findings {
            let key = match finding.code {
                Code::DestinationInvalid => "review",
                Code::SourceInvalid => "moved-from",
                _ => "slug",
            };
            let problem = format!("is not usable: {}", finding.message);
            self.refuse(key, &problem, &finding.help.replace("--slug", "slug"));
        }
    }
}

fn has_credentials(identity: &str) -> bool {
    without_credentials(identity) != identity || secret_parameter(identity).is_some()
}
