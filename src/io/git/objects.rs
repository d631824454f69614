//! Where a commit's objects come from. Each is hashed before anybody sees it.

use std::path::PathBuf;
use std::sync::Arc;

use gix::ObjectId;
use gix::objs::Kind as ObjectKind;

use super::failure::failure;
use super::pack::{MAX_BLOB, Pack};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::wording::quote_for_message;

/// A store of objects. Messages call the object that is asked for `what`.
#[derive(Clone)]
pub(super) enum Objects {
    Repository {
        repository: Box<gix::Repository>,
        location: PathBuf,
    },
    Sealed(Arc<Pack>),
}

impl Objects {
    /// The kind of an object, if it is here.
    pub(super) fn kind_of(&self, id: ObjectId) -> Outcome<Option<ObjectKind>> {
        match self {
            Self::Repository {
                repository,
                location,
            } => match repository.try_find_header(id) {
                Ok(header) => Ok(header.map(|header| header.kind())),
                Err(error) => Err(failure(location, "read an object", &error)),
            },
            Self::Sealed(pack) => Ok(pack.get(id).map(|object| object.kind)),
        }
    }

    /// Whether a commit's ID starts with these hex digits. `None` where its absence would prove
    /// nothing: in a seal, or in a shallow clone.
    pub(super) fn has_commit(&self, hex: &str) -> Option<bool> {
        let Self::Repository { repository, .. } = self else {
            return None;
        };

        let commit = repository.rev_parse_single(format!("{hex}^{{commit}}").as_str());
        if commit.is_ok() {
            return Some(true);
        }
        (!repository.is_shallow().ok()?).then_some(false)
    }

    /// The bytes that hash to `id`.
    pub(super) fn read(&self, id: ObjectId, what: &str) -> Outcome<Vec<u8>> {
        let (repository, location) = match self {
            Self::Repository {
                repository,
                location,
            } => (repository, location),
            // A pack knows each object only by the ID that its bytes gave.
            Self::Sealed(pack) => {
                let object = pack.get(id).ok_or_else(|| self.unavailable(what))?;
                return Ok(object.bytes.clone());
            }
        };

        let failed = |error: gix::Error| failure(location, "read an object", &error);
        let Some(header) = repository.try_find_header(id).map_err(failed)? else {
            return Err(self.unavailable(what));
        };
        if header.size() > MAX_BLOB {
            return Err(too_large(what));
        }

        let object = repository.find_object(id).map_err(failed)?.detach();
        let hashed = gix::objs::compute_hash(id.kind(), object.kind, &object.data);
        if hashed.is_ok_and(|hashed| hashed == id) {
            Ok(object.data)
        } else {
            Err(self.damaged(what))
        }
    }

    /// The finding for an object that is not here.
    pub(super) fn unavailable(&self, what: &str) -> Findings {
        let finding = match self {
            Self::Repository { location, .. } => {
                let location = quote_for_message(location.to_string_lossy());
                let message =
                    format!("{what} is unavailable: the clone at {location} lacks its object");
                let help =
                    "fetch what that shallow or partial clone lacks; `aas` itself never does";
                Finding::new(Code::ObjectUnavailable, message, help)
            }
            Self::Sealed(_) => {
                let message =
                    format!("{what} is not in the seal, which holds what was cited at publication");
                let help = "supply the whole source, as in `aas verify --source IDENTITY=PATH` or `aas verify --fetch`";
                Finding::new(Code::SealIncomplete, message, help)
            }
        };
        finding.into()
    }

    /// The finding for an object that is not what its ID, or whatever names it, says.
    pub(super) fn damaged(&self, what: &str) -> Findings {
        match self {
            Self::Repository { location, .. } => {
                let location = quote_for_message(location.to_string_lossy());
                let message = format!(
                    "{what} is unavailable: its object in {location} does not match its ID"
                );
                let help = "the repository is damaged; clone it again";
                Finding::new(Code::ObjectUnavailable, message, help).into()
            }
            Self::Sealed(pack) => pack.damaged(&format!("{what} in it is malformed")),
        }
    }
}

fn too_large(what: &str) -> Findings {
    let limit = MAX_BLOB >> 20;
    let message = format!("{what} is past the limit of {limit} MiB for a cited file");
    let help = "cite a smaller file, or analyse this one as a capture";
    Finding::new(Code::LimitExceeded, message, help).into()
}
