//! A source fixed to exact bytes, and the checks that both kinds share on the way there.

use std::path::{Path, PathBuf};

use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::quote_for_message;
use crate::model::run_state::{SourceKind, SourceRecord};
use crate::syntax::identity::{Identity, secret_parameter};

/// A source that is ready to be recorded.
pub struct ResolvedSource {
    pub source: SourceRecord,
    pub notes: Findings,
    /// The file that a capture's text was extracted from, and whether that took `--text`.
    pub(super) extracted_from: Option<(PathBuf, bool)>,
}

impl From<SourceRecord> for ResolvedSource {
    fn from(source: SourceRecord) -> Self {
        Self {
            source,
            notes: Findings::default(),
            extracted_from: None,
        }
    }
}

impl ResolvedSource {
    /// The flags that would freeze exactly this source.
    pub fn flags(&self) -> Vec<String> {
        let source = &self.source;
        let (path, needs_text_flag) = match &self.extracted_from {
            Some((original, needs_text_flag)) => (original, *needs_text_flag),
            None => (&source.path, false),
        };
        let [place, version] = match source.kind {
            SourceKind::Git => ["git", "rev"],
            SourceKind::Capture(_) => ["capture", "label"],
        };

        let mut flags = vec![
            format!("--{place}={}", path.display()),
            format!("--{version}={}", source.revision),
            format!("--identity={}", source.identity),
        ];
        if needs_text_flag {
            flags.push("--text".to_owned());
        }
        flags
    }
}

pub(super) fn invalid(message: String, help: &str) -> Findings {
    Finding::new(Code::SourceInvalid, message, help).into()
}

/// The path as a run state will hold it.
pub fn recordable(path: &Path) -> Outcome<PathBuf> {
    let name = quote_for_message(path.to_string_lossy());
    let real = path
        .canonicalize()
        .map_err(|error| invalid(format!("cannot find {name}: {error}"), "correct the path"))?;

    if real.to_str().is_none() {
        let help = "move the source, or rename its folder";
        return Err(invalid(format!("the path {name} is not UTF-8"), help));
    }
    Ok(real)
}

/// The value of `flag` as an identity.
pub fn publishable_identity(text: &str, flag: &str) -> Outcome<Identity> {
    match check_identity(text) {
        Some(refusal) => Err(refusal.into()),
        None => citable(text, flag).map(Identity::new),
    }
}

/// Refuses an identity that grants access, since it is published.
pub fn check_identity(identity: &str) -> Option<Finding> {
    let name = quote_for_message(secret_parameter(identity)?);
    let message = format!(
        "a source's identity is published, and this one holds a signature or a token in {name}"
    );
    let help = "give the source's lasting address, without the parameters that grant access";
    Some(Finding::new(Code::SourceInvalid, message, help))
}

/// The value of `flag`, trimmed. Identities and labels are cited in code spans, so they have to fit
/// in one.
pub fn citable<'a>(text: &'a str, flag: &str) -> Outcome<&'a str> {
    let text = text.trim();
    if text.is_empty() || text.contains(|c: char| c.is_control() || c == '`') {
        let message = format!("`{flag}` cannot be {}", quote_for_message(text));
        return Err(invalid(message, "give one line of text, without backticks"));
    }
    Ok(text)
}
