//! A seal's reader against hostile input: no edit of a seal proves a false quote, or panics.

use std::fs;
use std::io::Write as _;
use std::sync::Arc;

use gix::hash::Kind as HashKind;
use gix::odb::pack::data::entry::Header;
use gix::odb::pack::data::{Version, header};
use gix::zlib::Compression;
use gix::zlib::stream::deflate;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::TestRunner;

use super::seeded;
use super::support::{AGENT, IDENTITY, Kb, LINE, Run, git, put};
use crate::cli::terminal::Terminal;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::Outcome;
use crate::io::git::Commit;
use crate::io::git::pack::PackRoom;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::progress::Progress;
use crate::model::declared_source::DeclaredSource;
use crate::model::file::File;
use crate::model::run_id::RunId;
use crate::seal::unpack;
use crate::syntax::identity::Identity;

const PACK: &str = "source-1.pack";
const FALSE_LINE: &str = "notes.remove(turn.summary)";
const CHECKSUM_LENGTH: usize = 20;

#[derive(Clone, Debug)]
enum Mutation {
    Set(Index, u8),
    Insert(Index, Vec<u8>),
    Remove(Index, usize),
    Cut(Index),
}

fn mutations() -> impl Strategy<Value = Vec<Mutation>> {
    let at = any::<Index>;
    let one = prop_oneof![
        6 => (at(), any::<u8>()).prop_map(|(at, byte)| Mutation::Set(at, byte)),
        2 => (at(), prop::collection::vec(any::<u8>(), 1..12))
            .prop_map(|(at, bytes)| Mutation::Insert(at, bytes)),
        2 => (at(), 1..40usize).prop_map(|(at, length)| Mutation::Remove(at, length)),
        1 => at().prop_map(Mutation::Cut),
    ];
    prop::collection::vec(one, 1..3)
}

fn mutated(bytes: &[u8], mutations: &[Mutation]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for mutation in mutations {
        let length = bytes.len();
        match mutation {
            _ if length == 0 => break,
            Mutation::Set(at, byte) => bytes[at.index(length)] = *byte,
            Mutation::Insert(at, more) => {
                let at = at.index(length);
                bytes.splice(at..at, more.iter().copied());
            }
            Mutation::Remove(at, count) => {
                let at = at.index(length);
                bytes.drain(at..length.min(at + count));
            }
            Mutation::Cut(at) => bytes.truncate(at.index(length)),
        }
    }
    bytes
}

/// A forger gets the checksum right.
fn with_checksum(mut content: Vec<u8>) -> Vec<u8> {
    let mut hasher = gix::hash::hasher(HashKind::Sha1);
    hasher.update(&content);
    content.extend(hasher.try_finalize().unwrap().as_bytes());
    content
}

fn mutated_pack(pack: &[u8], mutations: &[Mutation]) -> Vec<u8> {
    with_checksum(mutated(&pack[..pack.len() - CHECKSUM_LENGTH], mutations))
}

fn unseal(pack: Vec<u8>, revision: &str) -> Outcome<Commit> {
    Commit::unseal(&File::new(PACK, pack), revision, &mut PackRoom::default())
}

/// A sealed publication in a fresh clone, and the commit that it reviews.
fn sealed() -> (Run, String) {
    let run = Kb::with_seal("git")
        .start()
        .written()
        .published_and_cloned();
    let revision = git(&run.kb.source, &["rev-parse", "HEAD"]);
    (run, revision)
}

#[test]
fn whatever_a_mutated_pack_still_yields_is_the_commits_own_text() {
    let (run, revision) = sealed();
    let pack = fs::read(run.in_seal(PACK)).unwrap();
    let read_agent = |bytes: Vec<u8>| {
        let commit = unseal(bytes, &revision)?;
        let entry = commit.entry("src/agent.py")?.unwrap();
        commit.read(&entry, "src/agent.py")
    };
    assert_eq!(read_agent(pack.clone()).unwrap(), AGENT.as_bytes());

    let outcome = TestRunner::new(seeded(3000)).run(&mutations(), |mutations| {
        match read_agent(mutated_pack(&pack, &mutations)) {
            Ok(text) => prop_assert_eq!(text, AGENT.as_bytes()),
            Err(findings) => {
                let codes = [Code::SealDamaged, Code::SealIncomplete, Code::LimitExceeded];
                prop_assert!(codes.into_iter().any(|code| findings.has(code)));
            }
        }
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn no_mutation_of_a_pack_or_a_manifest_proves_a_false_quote() {
    let (run, revision) = sealed();
    run.forge_result(LINE, FALSE_LINE);

    // The forger starts from a pack that holds the text which they want, under the true file's ID.
    let honest = fs::read(run.in_seal(PACK)).unwrap();
    let commit = unseal(honest, &revision).unwrap();
    let agent = commit.entry("src/agent.py").unwrap().unwrap();
    let mut room = PackRoom::default();
    let mut forged = commit.start_pack(&mut room).unwrap();
    let false_text = AGENT.replace(LINE, FALSE_LINE);
    forged.add_blob(agent.id, false_text.as_bytes()).unwrap();
    let forged = forged.finish().unwrap();

    run.forge_sealed(PACK, &forged);
    run.kb
        .aas(&["verify"])
        .refused("seal-damaged")
        .says("no part of the reviewed commit");
    let manifest = fs::read(run.in_seal("manifest.json")).unwrap();

    let cases = (any::<bool>(), mutations());
    let outcome = TestRunner::new(seeded(200)).run(&cases, |(in_pack, mutations)| {
        put(run.in_seal(PACK), &forged);
        put(run.in_seal("manifest.json"), &manifest);
        if in_pack {
            run.forge_sealed(PACK, mutated_pack(&forged, &mutations));
        } else {
            put(run.in_seal("manifest.json"), mutated(&manifest, &mutations));
        }

        run.kb.aas(&["verify"]).exits(1);
        Ok(())
    });
    outcome.unwrap();
}

/// A pack that says it has `count` objects, and has one blob that says it has `size` bytes.
fn pack_claiming(count: u32, size: u64, content: &[u8]) -> Vec<u8> {
    let mut pack = header::encode(Version::V2, count).to_vec();
    Header::Blob.write_to(size, &mut pack).unwrap();

    let mut deflater = deflate::Write::new(&mut pack, Compression::DEFAULT);
    deflater.write_all(content).unwrap();
    deflater.flush().unwrap();
    with_checksum(pack)
}

#[test]
fn what_a_pack_says_of_its_sizes_is_checked_before_it_is_believed() {
    let bomb = vec![0; 1 << 20];

    for (pack, words) in [
        (pack_claiming(1, (256 << 20) + 1, b"x"), "past the limit"),
        (pack_claiming(1, u64::MAX >> 8, b"x"), "past the limit"),
        (pack_claiming(u32::MAX, 1, b"x"), "past the limit"),
        (pack_claiming(1, 200 << 20, b"x"), "larger than it can be"),
        (pack_claiming(1, 10, &bomb), "does not inflate to the size"),
        (pack_claiming(1, 2, b"x"), "does not inflate to the size"),
        (pack_claiming(2, 1, b"x"), "no valid header"),
        (pack_claiming(0, 1, b"x"), "goes on after"),
        (pack_claiming(1, 1, b"x"), "lacks the reviewed commit"),
    ] {
        let Err(findings) = unseal(pack, &"ab".repeat(20)) else {
            panic!("a pack was read that should say {words:?}");
        };
        assert!(findings.worst_message().contains(words), "{findings:?}");
    }
}

#[test]
fn the_packs_of_a_seal_share_one_limit() {
    let pack = File::new(PACK, pack_claiming(1, 200 << 20, b"x"));
    let mut room = PackRoom::default();
    let mut refusal = || {
        Commit::unseal(&pack, &"ab".repeat(20), &mut room)
            .err()
            .unwrap()
    };

    assert!(!refusal().has(Code::LimitExceeded));
    assert!(refusal().has(Code::LimitExceeded));
}

#[test]
fn a_seal_unpacks_into_a_checkout_that_git_and_aas_can_read() {
    let (run, revision) = sealed();
    let terminal = Terminal::writing_to(std::io::sink(), std::io::sink());
    let progress: Arc<dyn Progress> = Arc::new(terminal);
    let base = KnowledgeBase::at(&run.kb.root, &progress);

    let id = RunId::parse(&run.id).unwrap();
    let source = DeclaredSource::inferred(&Identity::new(IDENTITY), &revision);
    let checkout = unpack::checkout(&base, &id, 0, &source).unwrap();
    assert_eq!(unpack::checkout(&base, &id, 0, &source).unwrap(), checkout);

    // It has the one commit, without the parent that the commit names.
    assert_eq!(git(&checkout, &["log", "--format=%H"]), revision);
    assert_eq!(git(&run.kb.root, &["status", "--porcelain"]), "");

    let from_checkout = ["--git", checkout.to_str().unwrap(), "--identity", IDENTITY];
    let next = run.kb.start_with("Notekeeper", &from_checkout).written();
    next.aas("publish", &[]).ok();
}
