//! Links a release at a fixed address. `docs/performance.md` says what that gains and costs.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");

    let is = |key: &str, value: &str| env::var(key).is_ok_and(|actual| actual == value);
    if is("TARGET", "x86_64-unknown-linux-gnu") && is("PROFILE", "release") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
