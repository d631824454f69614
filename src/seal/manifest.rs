//! `seal/manifest.json`: whose seal it is, and the digest of each file in it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::{clipped, printable};
use crate::io::git::pack::SEAL_FROM_GIT;
use crate::model::declared_source::DeclaredSource;
use crate::model::digest::Digest;
use crate::model::file::File;

const VERSION: u32 = 1;
/// Far more than the sources of any run take.
const MAX_BYTES: usize = 1 << 20;

/// What a seal says of itself. It guards against accidents, and proves nothing: evidence is held
/// to the commit IDs and digests that the publication gives.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    version: u32,
    pub run_id: String,
    pub review_sha256: Digest,
    pub result_sha256: Digest,
    /// One for each sealed source, by its name in the seal's folder.
    pub files: BTreeMap<String, SealedFile>,
}

/// A pack, or the text of a capture.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SealedFile {
    pub identity: String,
    pub revision: String,
    pub sha256: Digest,
}

/// What every version of a manifest has.
#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

impl Manifest {
    /// The manifest of a seal that holds no source yet.
    pub fn new(run_id: &str, review_sha256: Digest, result_sha256: Digest) -> Self {
        Self {
            version: VERSION,
            run_id: run_id.to_owned(),
            review_sha256,
            result_sha256,
            files: BTreeMap::new(),
        }
    }

    pub fn parse(file: &File) -> Outcome<Self> {
        if file.bytes().len() > MAX_BYTES {
            let message = "the seal's manifest is past the limit of 1 MiB";
            let finding = Finding::new(Code::SealDamaged, message, SEAL_FROM_GIT);
            return Err(finding.at(&file.path).into());
        }
        let text = file.text()?;
        let json = &text.content[text.start()..];
        let malformed = |error| malformed(file, &error);

        let Versioned { version } = serde_json::from_str(json).map_err(malformed)?;
        if version != VERSION {
            let message =
                format!("the seal has version {version}, and this `aas` reads version {VERSION}");
            let help = "use the `aas` that wrote it, or a later one";
            let finding = Finding::new(Code::SealDamaged, message, help);
            return Err(finding.at(&file.path).into());
        }
        serde_json::from_str(json).map_err(malformed)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        // Nothing in it can fail to serialise: every key is text.
        let mut bytes = serde_json::to_vec_pretty(self).unwrap_or_default();
        bytes.push(b'\n');
        bytes
    }

    /// Whether it says all that `older` does, and at most lists further files.
    pub fn extends(&self, older: &Self) -> bool {
        let mut without_additions = self.clone();
        without_additions
            .files
            .retain(|name, _| older.files.contains_key(name));
        without_additions == *older
    }
}

/// What a seal calls the file of the source at `position` among a publication's sources.
pub fn sealed_name(position: usize, source: &DeclaredSource) -> String {
    let extension = if source.is_git() { "pack" } else { "txt" };
    format!("source-{}.{extension}", position + 1)
}

fn malformed(file: &File, error: &serde_json::Error) -> Findings {
    let cause = error.to_string();
    let cause = clipped(&cause, 200);
    let message = format!("the seal's manifest is malformed: {}", printable(&cause));

    let finding = Finding::new(Code::SealDamaged, message, SEAL_FROM_GIT).at(&file.path);
    let line = Some(error.line().max(1));
    Finding { line, ..finding }.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listing(files: &[(&str, &str)]) -> Manifest {
        let mut manifest = Manifest::new("run", Digest::of("review"), Digest::of("result"));
        for (name, content) in files {
            let file = SealedFile {
                identity: "paper".to_owned(),
                revision: "v1".to_owned(),
                sha256: Digest::of(content),
            };
            manifest.files.insert((*name).to_owned(), file);
        }
        manifest
    }

    #[test]
    fn a_manifest_extends_another_only_by_further_files() {
        let older = listing(&[("a", "1")]);
        assert!(older.extends(&older));
        assert!(listing(&[("a", "1"), ("b", "2")]).extends(&older));

        assert!(!listing(&[("a", "2")]).extends(&older));
        assert!(!listing(&[("b", "2")]).extends(&older));

        let mut other_review = older.clone();
        other_review.review_sha256 = Digest::of("another");
        assert!(!other_review.extends(&older));
    }

    #[test]
    fn a_later_version_is_named_as_such() {
        let file = File::new("m", r#"{"version": 2, "anything": []}"#);
        let findings = Manifest::parse(&file).unwrap_err();
        assert!(findings.worst_message().contains("has version 2"));
    }
}
