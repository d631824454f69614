//! What the reader of citations is told of a source tree.

use std::net::Ipv4Addr;

use super::frozen::FrozenSource;
use super::tree::{Located, SourceTree};
use crate::io::git::Kind;
use crate::syntax::citation::SourceNames;
use crate::syntax::identity::Identity;
use crate::syntax::paths;
use crate::syntax::revision::abbreviates;

impl SourceNames for SourceTree {
    fn identities(&self) -> Vec<&Identity> {
        self.sources()
            .iter()
            .map(|source| &source.identity)
            .collect()
    }

    fn is_revision(&self, word: &str) -> bool {
        // A label such as `v1` or `final` is too common a word to count.
        const SHORTEST_LABEL: usize = 7;

        self.sources().iter().any(|source| {
            abbreviates(word, &source.revision)
                || (word == source.revision && word.len() >= SHORTEST_LABEL)
        })
    }

    fn is_capture(&self, path: &str) -> bool {
        self.locate(path)
            .is_some_and(|Located { source, path, .. }| match source.only_file() {
                Some(file) => paths::file_name(path) == file,
                None => source.is_unnamed_file() && paths::extension(path).is_some(),
            })
    }

    fn is_capture_identity(&self, url: &str) -> bool {
        let is_single_file =
            |source: &&FrozenSource| source.only_file().is_some() || source.is_unnamed_file();
        self.first()
            .filter(is_single_file)
            .is_some_and(|first| first.identity.is_at(url, &first.revision))
    }

    fn has_file(&self, path: &str) -> bool {
        self.locate(path)
            .is_some_and(|Located { source, path, .. }| match source.only_file() {
                Some(file) => paths::file_name(path) == file,
                None => source.is_at_hand() && matches!(source.kind_at(path), Ok(Some(Kind::File))),
            })
    }

    fn resembles_path(&self, path: &str) -> bool {
        let Some(Located {
            source,
            path: inner,
            ..
        }) = self.locate(path)
        else {
            return false;
        };
        if source.only_file().is_some() {
            return self.has_file(path);
        }
        if source.name.is_some() || !source.is_at_hand() {
            return source.name.is_some();
        }

        // What cannot be looked up counts, so that the reason gets reported.
        let exists = || !inner.is_empty() && !matches!(source.kind_at(inner), Ok(None));
        let starts_in_folder = || match inner.split_once('/') {
            Some(("", _)) | None => false,
            Some((first, _)) => !matches!(source.kind_at(first), Ok(None | Some(Kind::File))),
        };
        let has_known_extension = || {
            let is_address = inner.parse::<Ipv4Addr>().is_ok();
            !is_address
                && paths::extension(inner)
                    .is_some_and(|extension| source.may_have_extension(extension))
        };
        exists() || starts_in_folder() || has_known_extension()
    }
}
