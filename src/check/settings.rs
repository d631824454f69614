//! `aas.yaml`: what a knowledge base chooses for itself.

use super::gates::language::Gates;
use super::types::vocabulary::{Axis, Vocabulary};
use super::types::{Types, questions};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::io::view::View;
use crate::model::declared_source::DeclaredSource;
use crate::model::layout::{DocumentKind, SETTINGS};
use crate::model::path::BasePath;
use crate::syntax::yaml::Node;
use crate::syntax::yaml::fields::Fields;
use crate::syntax::{paths, yaml};

/// The top-level keys. Each has a field in [`Settings`], and a step in `parse`.
const KEYS: &[&str] = &[
    "types",
    "gates",
    "seal",
    "audit",
    "run-ids",
    "method",
    "questions",
    "site",
];

/// The documents whose type a knowledge base may replace.
const TYPED_DOCUMENTS: [DocumentKind; 3] = [
    DocumentKind::Result,
    DocumentKind::Report,
    DocumentKind::Review,
];

/// The settings of one knowledge base. The default is what it has without the file.
#[derive(Default)]
pub struct Settings {
    /// The knowledge base's own axes.
    pub questions: Vec<Axis>,
    pub types: Types,
    pub gates: Gates,
    pub seal: Sealing,
    /// Whether every passage needs a verdict before it is published.
    pub requires_audit: bool,
    pub run_ids: RunIds,
    pub site: SiteSettings,
    /// The files and folders, from the root, that a batch holds unchanged. `None` for all of them.
    pub method: Option<Vec<String>>,
}

/// What the site says of itself.
pub struct SiteSettings {
    pub title: String,
    /// Plain text, with a blank line between its paragraphs. It may be empty.
    pub introduction: String,
}

impl Default for SiteSettings {
    fn default() -> Self {
        Self {
            title: "Agentic systems".to_owned(),
            introduction: String::new(),
        }
    }
}

/// How the ID of a new run is chosen.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub enum RunIds {
    /// By the next free number.
    #[default]
    Numbered,
    /// With a random part as well, so that clones which cannot see each other never collide.
    Unique,
}

/// What a publication keeps of the sources that it cites.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub enum Sealing {
    /// Nothing.
    #[default]
    Off,
    /// A pack for each Git source.
    Git,
    /// The text of captures too.
    All,
}

impl Sealing {
    /// Whether a seal is to hold this source.
    pub fn covers(self, source: &DeclaredSource) -> bool {
        match self {
            Self::Off => false,
            Self::Git => source.is_git(),
            Self::All => true,
        }
    }
}

impl Settings {
    /// Whatever is wrong with the settings, or with a type that they name, stops the command.
    pub fn read(view: &View<'_>) -> Outcome<Self> {
        let as_invalid = |finding| Finding {
            code: Code::SettingsInvalid,
            ..finding
        };
        parse(view).map_err(|findings| findings.map(as_invalid))
    }

    /// That one setting, whatever is wrong with the others. It is asked of a commit, which nobody can mend.
    pub fn requires_audit(view: &View<'_>) -> bool {
        let file = view.read(SETTINGS).unwrap_or_default();
        let root = file.and_then(|file| yaml::parse_file(&*file.text().ok()?).ok());
        root.is_some_and(|root| root.get("audit").and_then(Node::text) == Some("required"))
    }

    /// The one setting that opening a run needs.
    pub fn run_ids(view: &View<'_>) -> Outcome<RunIds> {
        Ok(Self::read_for(view, "run-ids")?.run_ids)
    }

    /// The built-in words, with the knowledge base's own axes.
    pub fn vocabulary(view: &View<'_>) -> Outcome<Vocabulary> {
        let mut vocabulary = Vocabulary::default();
        vocabulary
            .axes
            .extend(Self::read_for(view, "questions")?.questions);
        Ok(vocabulary)
    }

    /// Settings that do not mention `key` are not read, so that a broken gate stops no command that
    /// has no use for it.
    fn read_for(view: &View<'_>, key: &str) -> Outcome<Self> {
        match view.read(SETTINGS) {
            Ok(Some(file)) if memchr::memmem::find(file.bytes(), key.as_bytes()).is_some() => {
                Self::read(view)
            }
            _ => Ok(Self::default()),
        }
    }
}

fn parse(view: &View<'_>) -> Outcome<Settings> {
    let Some(file) = view.read(SETTINGS)? else {
        refuse_misnamed_file(view)?;
        return Ok(Settings::default());
    };
    let text = file.text()?;
    let root = yaml::parse_file(&text)?;

    let mut settings = Settings::default();
    let mut fields = Fields::new(&text, Code::SettingsInvalid);
    fields.mapping(&root, "the settings file", KEYS);

    if let Some(gates) = root.get("gates") {
        settings.gates = Gates::read(&mut fields, gates, |node| text.line_of(node.span.start));
    }
    if let Some(types) = root.get("types") {
        settings.types = read_types(view, &mut fields, types)?;
    }
    if let Some(seal) = root.get("seal") {
        settings.seal = read_sealing(&mut fields, seal);
    }
    if let Some(audit) = root.get("audit") {
        let choice = fields.choice(audit, "`audit`", &["optional", "required"]);
        settings.requires_audit = choice == Some("required");
    }
    if let Some(run_ids) = root.get("run-ids")
        && fields.choice(run_ids, "`run-ids`", &["numbered", "unique"]) == Some("unique")
    {
        settings.run_ids = RunIds::Unique;
    }
    if let Some(node) = root.get("questions") {
        settings.questions = questions::read(&mut fields, node);
    }
    if let Some(site) = root.get("site") {
        fields.mapping(site, "`site`", &["title", "introduction"]);
        if let Some(title) = fields.optional_text(site, "`site`", "title") {
            settings.site.title = title.to_owned();
        }
        if let Some(introduction) = fields.optional_text(site, "`site`", "introduction") {
            settings.site.introduction = introduction.to_owned();
        }
    }
    if let Some(method) = root.get("method") {
        settings.method = Some(read_method(&mut fields, method));
    }

    fields.findings.finish_with(Some(settings))
}

fn read_method(fields: &mut Fields<'_>, node: &Node) -> Vec<String> {
    const HELP: &str = "list paths from the root, as in `method: [aas.yaml, kb/instructions]`";
    let items = node.items().unwrap_or_default();
    if items.is_empty() {
        fields.refuse(
            &node.span,
            "`method` is not a list of at least one path",
            HELP,
        );
    }

    let mut paths = Vec::new();
    for item in items {
        match item.text() {
            Some(path) if !path.is_empty() && !path.starts_with('/') => paths.push(path.to_owned()),
            _ => fields.refuse(
                &item.span,
                "this item of `method` is no path from the root",
                HELP,
            ),
        }
    }
    paths
}

/// Gates that are silently ignored would be worse than none.
fn refuse_misnamed_file(view: &View<'_>) -> Result<(), Findings> {
    const MISNAMED: &BasePath = &BasePath::fixed("aas.yml");
    if !view.exists(MISNAMED) {
        return Ok(());
    }

    let message = "settings are read from `aas.yaml` only";
    let finding = Finding::new(Code::SettingsInvalid, message, "rename this file");
    Err(finding.at(MISNAMED).into())
}

/// The built-in types, with those that `node` names in their place.
fn read_types(view: &View<'_>, fields: &mut Fields<'_>, node: &Node) -> Outcome<Types> {
    fields.mapping(node, "`types`", &TYPED_DOCUMENTS.map(DocumentKind::name));

    let mut types = Types::default();
    for kind in TYPED_DOCUMENTS {
        let Some(written_path) = fields.optional_text(node, "`types`", kind.name()) else {
            continue;
        };
        let path = BasePath::new(paths::join("", written_path));

        if let Some(file) = view.read(&path)? {
            fields
                .findings
                .ok_or_record(types.replace(kind, view, &file));
        } else {
            let span = node.span_of([kind.name()]).unwrap_or_default();
            let message = format!("there is no type file {}", quote_for_message(&path));
            fields.refuse(&span, message, "give its path from the root");
        }
    }
    Ok(types)
}

fn read_sealing(fields: &mut Fields<'_>, node: &Node) -> Sealing {
    match fields.choice(node, "`seal`", &["off", "git", "all"]) {
        Some("git") => Sealing::Git,
        Some("all") => Sealing::All,
        _ => Sealing::Off,
    }
}
