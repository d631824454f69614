//! Git packs without deltas, as a seal keeps them.
//!
//! A seal arrives in a pull request, so the reader believes nothing that a pack says. It checks
//! each size before it inflates, and knows an object only by the hash of its bytes.

use std::collections::{HashMap, HashSet};
use std::io::{self, Write as _};

use gix::ObjectId;
use gix::hash::Kind as HashKind;
use gix::objs::Kind as ObjectKind;
use gix::odb::pack::data::entry::Header;
use gix::odb::pack::data::{Entry, Version, header};
use gix::zlib::stream::deflate;
use gix::zlib::{Compression, Inflate, Status};

use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};

/// How to mend a seal.
pub const SEAL_FROM_GIT: &str = "take the seal's folder from Git; if Git never had it whole, move \
    the folder away and run `aas seal` with the source at hand";

/// The limit for a cited file, and for all the objects of a seal together.
pub(super) const MAX_BLOB: u64 = 256 << 20;
const MAX_OBJECTS: u64 = 1_000_000;
/// Deflate cannot shrink anything by more than this factor.
const BEST_RATIO: u64 = 1032;

/// What the packs of one seal may still hold once inflated. They share it, or else a seal could
/// have as much again with each source that it names.
#[derive(Clone, Copy)]
pub struct PackRoom {
    bytes: u64,
    objects: u64,
}

impl Default for PackRoom {
    fn default() -> Self {
        Self {
            bytes: MAX_BLOB,
            objects: MAX_OBJECTS,
        }
    }
}

impl PackRoom {
    /// `None` if there is not that much left.
    fn take(&mut self, bytes: u64, objects: u64) -> Option<()> {
        self.bytes = self.bytes.checked_sub(bytes)?;
        self.objects = self.objects.checked_sub(objects)?;
        Some(())
    }
}

/// The objects of a pack, inflated and hashed.
pub(super) struct Pack {
    /// What findings call it.
    path: String,
    objects: HashMap<ObjectId, Object>,
}

pub(super) struct Object {
    pub kind: ObjectKind,
    pub bytes: Vec<u8>,
}

impl Pack {
    /// Reads the whole of a pack whose objects are named by `hash`.
    pub(super) fn read(
        path: &str,
        bytes: &[u8],
        hash: HashKind,
        room: &mut PackRoom,
    ) -> Outcome<Self> {
        let mut pack = Self {
            path: path.to_owned(),
            objects: HashMap::new(),
        };
        let (count, mut rest) = pack.unwrap_frame(bytes, hash)?;
        room.take(0, count).ok_or_else(|| past_limit().at(path))?;

        let mut inflate = Inflate::default();
        for _ in 0..count {
            let object = pack.next_object(&mut rest, hash, &mut inflate, room)?;
            let id = gix::objs::compute_hash(hash, object.kind, &object.bytes)
                .map_err(|_| pack.damaged("an object in it was made to collide with another"))?;
            if pack.objects.insert(id, object).is_some() {
                return Err(pack.damaged("it holds an object twice"));
            }
        }

        if rest.is_empty() {
            Ok(pack)
        } else {
            Err(pack.damaged("it goes on after its last object"))
        }
    }

    pub(super) fn get(&self, id: ObjectId) -> Option<&Object> {
        self.objects.get(&id)
    }

    pub(super) fn object_count(&self) -> usize {
        self.objects.len()
    }

    pub(super) fn damaged(&self, problem: &str) -> Findings {
        let message = format!("the seal's pack is damaged: {problem}");
        let finding = Finding::new(Code::SealDamaged, message, SEAL_FROM_GIT);
        finding.at(&self.path).into()
    }

    /// The number of objects, and the bytes between the header and the checksum.
    fn unwrap_frame<'a>(&self, bytes: &'a [u8], hash: HashKind) -> Outcome<(u64, &'a [u8])> {
        let length = bytes.len().saturating_sub(hash.len_in_bytes());
        let (content, stated_checksum) = bytes.split_at(length);
        let Some((head, objects)) = content.split_first_chunk() else {
            return Err(self.damaged("it is too short to be a pack"));
        };
        let (_, count) = header::decode(head).map_err(|_| self.damaged("it is no Git pack"))?;

        if !checksum(content, hash).is_ok_and(|sum| sum.as_bytes() == stated_checksum) {
            return Err(self.damaged("its checksum is wrong"));
        }
        Ok((count.into(), objects))
    }

    /// Takes one object off the front of `rest`.
    fn next_object(
        &self,
        rest: &mut &[u8],
        hash: HashKind,
        inflate: &mut Inflate,
        room: &mut PackRoom,
    ) -> Outcome<Object> {
        let entry = Entry::from_bytes(rest, 0, hash)
            .map_err(|_| self.damaged("an object has no valid header"))?;
        let Some(kind) = entry.header.as_kind() else {
            return Err(self.damaged("it holds a delta, which no seal does"));
        };
        let deflated = &rest[entry.header_size()..];

        let size = entry.decompressed_size;
        room.take(size, 0)
            .ok_or_else(|| past_limit().at(&self.path))?;
        if size > deflated.len() as u64 * BEST_RATIO {
            return Err(self.damaged("an object says that it is larger than it can be"));
        }

        // The spare byte shows an object that is longer than it says.
        let mut bytes = vec![0; size as usize + 1];
        inflate.reset();
        match inflate.once(deflated, &mut bytes) {
            Ok((Status::StreamEnd, consumed, written)) if written as u64 == size => {
                bytes.truncate(written);
                *rest = &deflated[consumed..];
                Ok(Object { kind, bytes })
            }
            _ => Err(self.damaged("an object does not inflate to the size that it states")),
        }
    }
}

/// A pack in the making. The same objects in the same order give the same bytes.
pub struct PackWriter<'a> {
    hash: HashKind,
    added: HashSet<ObjectId>,
    room: &'a mut PackRoom,
    entries: Vec<u8>,
}

impl<'a> PackWriter<'a> {
    pub(super) fn new(hash: HashKind, room: &'a mut PackRoom) -> Self {
        Self {
            hash,
            added: HashSet::new(),
            room,
            entries: Vec::new(),
        }
    }

    /// Adds a file's bytes, which hash to `id`. Returns how much the pack grew.
    pub fn add_blob(&mut self, id: ObjectId, bytes: &[u8]) -> Outcome<usize> {
        let before = self.entries.len();
        self.add(Header::Blob, id, bytes)?;
        Ok(self.entries.len() - before)
    }

    pub(super) fn holds(&self, id: ObjectId) -> bool {
        self.added.contains(&id)
    }

    /// Refuses what the reader would refuse.
    pub(super) fn add(&mut self, kind: Header, id: ObjectId, bytes: &[u8]) -> Outcome<()> {
        if !self.added.insert(id) {
            return Ok(());
        }
        self.room
            .take(bytes.len() as u64, 1)
            .ok_or_else(past_limit)?;
        write_entry(&mut self.entries, kind, bytes).map_err(unwritable)
    }

    /// The bytes of the pack.
    pub fn finish(self) -> Outcome<Vec<u8>> {
        let mut bytes = header::encode(Version::V2, self.added.len() as u32).to_vec();
        bytes.extend(self.entries);

        let sum = checksum(&bytes, self.hash).map_err(unwritable)?;
        bytes.extend(sum.as_bytes());
        Ok(bytes)
    }
}

fn write_entry(out: &mut Vec<u8>, kind: Header, bytes: &[u8]) -> io::Result<()> {
    kind.write_to(bytes.len() as u64, out)?;

    let mut deflater = deflate::Write::new(out, Compression::DEFAULT);
    deflater.write_all(bytes)?;
    deflater.flush()
}

fn checksum(bytes: &[u8], hash: HashKind) -> gix::Result<ObjectId> {
    let mut hasher = gix::hash::hasher(hash);
    hasher.update(bytes);
    hasher.try_finalize()
}

fn past_limit() -> Finding {
    let message = format!(
        "the seal is past the limit of {} MiB or {MAX_OBJECTS} objects, once inflated",
        MAX_BLOB >> 20
    );
    let help = "a publication that cites so much cannot be sealed; cite smaller files";
    Finding::new(Code::LimitExceeded, message, help)
}

fn unwritable(error: impl std::fmt::Display) -> Findings {
    let message = format!("cannot write a pack: {error}");
    Finding::new(Code::Io, message, "repeat the command").into()
}
