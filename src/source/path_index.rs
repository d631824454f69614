//! Every path of a source by its file's name, to say which one a mistaken citation meant.

use std::collections::{HashMap, HashSet};

use unicode_normalization::UnicodeNormalization;

use crate::syntax::paths;

#[derive(Clone, Default)]
pub struct PathIndex {
    by_folded_name: HashMap<String, Vec<String>>,
}

/// The same for spellings that differ by letter case or Unicode normal form.
fn folded(path: &str) -> String {
    path.nfc().flat_map(char::to_lowercase).collect()
}

impl PathIndex {
    pub fn of(all_paths: impl IntoIterator<Item = String>) -> Self {
        let mut index = Self::default();
        for path in all_paths {
            let name = folded(paths::file_name(&path));
            index.by_folded_name.entry(name).or_default().push(path);
        }
        index
    }

    /// The real paths that end in `written`, letter case and normal form aside. Failing that, those
    /// that it ends in, as when it starts with the name of the checkout.
    pub fn resembling(&self, written: &str, at_most: usize) -> Vec<&str> {
        let written = folded(written.replace('\\', "/").trim_start_matches('/'));
        let namesakes = self.by_folded_name.get(paths::file_name(&written));
        let matching = |test: &dyn Fn(&str) -> bool| -> Vec<&str> {
            let paths = namesakes.into_iter().flatten().map(String::as_str);
            paths
                .filter(|path| test(&folded(path)))
                .take(at_most)
                .collect()
        };

        let longer = matching(&|path| paths::ends_in(path, &written));
        if longer.is_empty() {
            matching(&|path| paths::ends_in(&written, path))
        } else {
            longer
        }
    }
}

/// The names and extensions of a source's files.
#[derive(Clone)]
pub struct FileNames {
    pub names: HashSet<String>,
    pub extensions: HashSet<String>,
}

impl From<HashSet<String>> for FileNames {
    fn from(names: HashSet<String>) -> Self {
        let extensions = names.iter().filter_map(|name| paths::extension(name));
        Self {
            extensions: extensions.map(str::to_owned).collect(),
            names,
        }
    }
}
