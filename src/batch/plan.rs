//! The list of analyses that a batch is to run.

use std::collections::HashSet;

use serde::Serialize;

use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::wording::{quote_for_message, without_credentials};
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::file::File;
use crate::model::name::{NAME_RULE, is_name};
use crate::run::arguments;
use crate::run::start::Opening;
use crate::source::request::SourceRequest;
use crate::syntax::identity::{is_url, public_url};
use crate::syntax::yaml::fields::Fields;
use crate::syntax::yaml::{self, Node};

const KEYS: [&str; 10] = [
    "id", "system", "slug", "review", "engine", "git", "rev", "capture", "label", "identity",
];

#[derive(Serialize)]
pub struct PlanFile {
    pub units: Vec<PlannedUnit>,
}

/// The arguments of one `aas start`.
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
}

impl PlanFile {
    pub fn read(file: &File, base: &KnowledgeBase) -> Outcome<Self> {
        let text = file.text()?;
        let root = yaml::parse_file(&text)?;
        let mut fields = Fields::new(&text, Code::PlanInvalid);
        fields.mapping(&root, "the plan", &["units"]);
        fields.required(&root, "the plan", "units");
        let (mut units, mut ids) = (Vec::new(), HashSet::new());
        for (index, node) in fields.list(&root, "the plan", "units").iter().enumerate() {
            let id = node.get("id").and_then(Node::text);
            let name = id.map_or_else(
                || format!("unit {}", index + 1),
                |id| format!("the unit {}", quote_for_message(id)),
            );
            if id.is_some_and(|id| !ids.insert(id.to_lowercase())) {
                fields.refuse(
                    &node.span_of(["id"]).unwrap_or_default(),
                    format!("{name} has the `id` of an earlier unit"),
                    "give each unit its own",
                );
            }
            units.extend(PlannedUnit::read(&mut fields, node, &name, base));
        }
        fields.findings.finish_with(Some(Self { units }))
    }

    pub fn to_yaml(&self) -> Outcome<String> {
        serde_saphyr::to_string(self).map_err(|error| {
            Finding::new(
                Code::PlanInvalid,
                format!("cannot write the plan: {error}"),
                "write it by hand",
            )
            .into()
        })
    }
}

impl PlannedUnit {
    fn read(
        fields: &mut Fields<'_>,
        node: &Node,
        name: &str,
        base: &KnowledgeBase,
    ) -> Option<Self> {
        fields.mapping(node, name, &KEYS)?;
        let [id, system] =
            ["id", "system"].map(|key| fields.text(node, name, key).map(str::to_owned));
        let [
            _,
            _,
            slug,
            review,
            engine,
            git,
            rev,
            capture,
            label,
            identity,
        ] = KEYS.map(|key| fields.optional_text(node, name, key).map(str::to_owned));
        let unit = Self {
            id: id?,
            system: system?,
            slug,
            review,
            engine,
            git,
            rev,
            capture,
            label,
            identity,
        };
        let has = |key: &str| node.get(key).is_some_and(|value| !value.is_null());
        let mut refuse = |key: &str, problem: &str, help: &str| {
            fields.refuse(
                &node.span_of([key]).unwrap_or(node.span.clone()),
                format!("`{key}` of {name} {problem}"),
                help,
            );
        };
        if !is_name(&unit.id) {
            refuse("id", "is not a usable name", NAME_RULE);
        }
        for (key, needed) in [
            ("rev", "git"),
            ("label", "capture"),
            ("capture", "label"),
            ("capture", "identity"),
        ] {
            if has(key) && !has(needed) {
                refuse(
                    key,
                    &format!("needs `{needed}` beside it"),
                    &format!("add `{needed}`"),
                );
            }
        }
        if has("git") && has("capture") {
            refuse("capture", "stands beside `git`", "a run has one source");
        } else if has("identity") && !has("git") && !has("capture") {
            refuse("identity", "names no source", "add `git` or `capture`");
        }
        let secret_git = unit
            .git
            .as_deref()
            .is_some_and(|git| is_url(git) && public_url(git) != git);
        let secret_identity = unit
            .identity
            .as_deref()
            .is_some_and(|identity| without_credentials(identity) != identity);
        for (key, _) in [("git", secret_git), ("identity", secret_identity)]
            .into_iter()
            .filter(|(_, is_secret)| *is_secret)
        {
            refuse(
                key,
                "holds credentials, and the plan is kept for good",
                "let a Git credential helper supply them",
            );
        }
        for finding in unit.opening(base).err().into_iter().flatten() {
            let key = if finding.code == Code::DestinationInvalid {
                "review"
            } else {
                "slug"
            };
            refuse(
                key,
                &format!("is not usable: {}", finding.message),
                &finding.help.replace("--slug", "slug"),
            );
        }
        Some(unit)
    }

    pub fn opening(&self, base: &KnowledgeBase) -> Outcome<Opening> {
        let review = self
            .review
            .as_deref()
            .map(|review| arguments::review(base, &base.root, review))
            .transpose()?;
        Opening::new(&self.system, self.slug.as_deref(), None, review)
    }

    pub fn source(&self) -> Option<SourceRequest> {
        SourceRequest::of(
            self.git.clone(),
            self.rev.clone(),
            self.capture.as_ref().map(Into::into),
            self.label.clone(),
            self.identity.clone(),
        )
    }
}
