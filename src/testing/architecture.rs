//! Holds the source to its shape: layers import downwards only, and no files import each other in a circle.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::Path;

use regex::Regex;

use super::imports::{Imports, imports};

/// From the bottom to the top.
const LAYERS: &[&str] = &[
    "diagnostic",
    "syntax",
    "model",
    "io",
    "source",
    "check",
    "seal",
    "publication",
    "audit",
    "run",
    "supply",
    "browse",
    "judging",
    "plain",
    "verify",
    "compare",
    "revise",
    "withdraw",
    "init",
    "demo",
    "workspace",
    "batch",
    "analyse",
    "site",
    "cli",
];

/// The place of a file's layer. `lib.rs` stands above them all.
fn height(file: &str) -> usize {
    if file == "lib.rs" {
        return LAYERS.len();
    }

    let layer = file.split(['/', '.']).next().unwrap();
    let height = LAYERS.iter().position(|known| *known == layer);
    height.unwrap_or_else(|| panic!("{file} is in no layer"))
}

/// Each import from a higher layer, as `a -> b`.
fn upward(imports: &Imports) -> Vec<String> {
    let mut found = Vec::new();
    for (file, targets) in imports {
        for target in targets {
            if height(target) > height(file) {
                found.push(format!("{file} -> {target}"));
            }
        }
    }
    found
}

/// The shortest circle through each file that lies on one, as `a -> b -> a`.
fn circles(imports: &Imports) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for file in imports.keys() {
        let Some(mut circle) = shortest_circle(imports, file) else {
            continue;
        };

        // A circle is written from its first file by name, so that it is listed once.
        let first = (0..circle.len()).min_by_key(|at| circle[*at]).unwrap();
        circle.rotate_left(first);
        circle.push(circle[0]);
        found.insert(circle.join(" -> "));
    }
    found
}

fn shortest_circle<'a>(imports: &'a Imports, start: &'a str) -> Option<Vec<&'a str>> {
    let mut seen = BTreeSet::new();
    let mut ways = VecDeque::from([vec![start]]);

    while let Some(way) = ways.pop_front() {
        for target in &imports[way[way.len() - 1]] {
            if target == start {
                return Some(way);
            }
            if seen.insert(target) {
                ways.push_back([&way[..], &[target.as_str()]].concat());
            }
        }
    }
    None
}

fn imports_of_this_crate() -> Imports {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let imports = imports(&|file| std::fs::read_to_string(source.join(file)).ok());

    assert!(imports["run/step.rs"].contains("model/plan.rs"));
    imports
}

#[test]
fn layers_import_downwards_only() {
    let upward = upward(&imports_of_this_crate());
    assert!(upward.is_empty(), "{upward:#?}");
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let circles = circles(&imports_of_this_crate());
    assert!(circles.is_empty(), "{circles:#?}");
}

/// A crate in which `cli/mod.rs` imports `io/disk.rs`, which holds `code`.
fn made_up(code: &str) -> Imports {
    let files = BTreeMap::from([
        ("lib.rs", "mod cli; mod io; #[cfg(test)] mod testing;"),
        ("cli/mod.rs", "use crate::io::disk::read;"),
        ("io/mod.rs", "mod disk; mod view; pub use view::View;"),
        ("io/view.rs", "use super::disk;"),
        ("io/disk.rs", code),
    ]);
    imports(&|file| files.get(file).map(ToString::to_string))
}

#[test]
fn an_import_is_seen_however_it_is_written() {
    for code in [
        "use crate::cli::Report;",
        "use crate::{cli::{self, Report}, io::disk};",
        "use crate::cli as top;",
        "use crate::cli::*;",
        "use super::super::cli;",
        "mod inner { use super::super::super::cli; }",
        "use crate as root; fn f() { root::cli::main() }",
        "fn f(_: Vec<crate::cli::Report>) {}",
        "fn f() { use crate::cli; }",
        "fn f() { println!(\"{}\", vec![(crate::cli::NAME)].len()) }",
        "#[cfg(not(test))] use crate::cli;",
    ] {
        let imports = made_up(code);
        assert_eq!(upward(&imports), ["io/disk.rs -> cli/mod.rs"], "{code}");
        assert!(
            circles(&imports).contains("cli/mod.rs -> io/disk.rs -> cli/mod.rs"),
            "{code}"
        );
    }
}

#[test]
fn tests_comments_strings_and_visibility_are_no_imports() {
    for code in [
        "#[cfg(test)] mod tests { use crate::cli; }",
        "#[cfg(test)] use crate::cli;",
        "impl A { #[cfg(test)] fn f() { crate::cli::main() } }",
        "fn f() { #[cfg(test)] crate::cli::main(); }",
        "/// See [`crate::cli`].\nfn f() { println!(\"crate::cli\") }",
        "pub(super) fn f() { self::g() } pub(crate) fn g() {}",
        "use other::cli::Report;",
    ] {
        assert!(made_up(code)["io/disk.rs"].is_empty(), "{code}");
    }
}

#[test]
fn a_circle_through_a_mod_rs_is_seen() {
    let imports = made_up("use super::View;");

    assert!(upward(&imports).is_empty());
    assert_eq!(
        Vec::from_iter(circles(&imports)),
        ["io/disk.rs -> io/mod.rs -> io/view.rs -> io/disk.rs"]
    );
}

#[test]
fn a_type_name_has_one_meaning() {
    let declaration = Regex::new(r"(?m)^(?:pub\S* )?(?:struct|enum|trait|type) (\w+)").unwrap();
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");

    let mut homes: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for file in imports_of_this_crate().into_keys() {
        let text = std::fs::read_to_string(source.join(&file)).unwrap();
        for name in declaration.captures_iter(&text) {
            homes
                .entry(name[1].to_owned())
                .or_default()
                .push(file.clone());
        }
    }

    assert_eq!(homes["Plan"], ["model/plan.rs"]);
    homes.retain(|_, files| files.len() > 1);
    assert!(homes.is_empty(), "{homes:#?}");
}
