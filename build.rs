//! Links a release at a fixed address on Linux. `docs/performance.md` says what that gains and costs.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");

    let is = |key: &str, value: &str| env::var(key).is_ok_and(|actual| actual == value);
    let is_glibc = is("CARGO_CFG_TARGET_OS", "linux") && is("CARGO_CFG_TARGET_ENV", "gnu");
    if is_glibc && is("PROFILE", "release") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
