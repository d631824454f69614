//! Holds every finding code to a test that names it.

use std::path::Path;

use walkdir::WalkDir;

use super::support::read;
use crate::diagnostic::code::Code;

/// The part of a Rust file that is tests.
fn tests_in(path: &Path) -> String {
    let text = read(path);
    let mut names = path.iter().filter_map(|name| name.to_str());
    if names.any(|name| ["tests", "tests.rs", "testing"].contains(&name)) {
        return text;
    }

    match text.split_once("#[cfg(test)]\nmod tests {") {
        Some((_, tests)) => tests.to_owned(),
        None => String::new(),
    }
}

/// Whether `tests` hold the code as a string, as a diagnostic prints it, or by its variant.
fn names(tests: &str, code: Code) -> bool {
    let name = code.name();
    let variant = format!("Code::{code:?}");
    let is_whole_variant = |(start, _): (usize, &str)| {
        !tests[start + variant.len()..].starts_with(char::is_alphanumeric)
    };

    tests.contains(&format!("\"{name}\""))
        || tests.contains(&format!("[{name}]"))
        || tests.match_indices(&variant).any(is_whole_variant)
}

#[test]
fn every_finding_code_is_named_by_a_test() {
    // Cargo runs tests from the top of the package.
    let mut tests = String::new();
    for entry in ["src", "tests/cli"].into_iter().flat_map(WalkDir::new) {
        let path = entry.unwrap().into_path();
        if path.extension().is_some_and(|extension| extension == "rs") {
            tests += &tests_in(&path);
        }
    }

    let mut unnamed = Code::ALL.to_vec();
    unnamed.retain(|code| !names(&tests, *code));
    assert_eq!(unnamed, []);
}
