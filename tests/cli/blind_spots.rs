//! What `verify` cannot vouch for is said aloud, in each format.

use std::fs;

use serde_json::json;

use crate::support::*;
use crate::verify::cloned;

#[test]
fn an_ignored_public_file_is_a_note_and_then_a_warning() {
    let kb = Kb::new();
    put(kb.path(".gitignore"), "# Build output\nreports/\n");
    kb.aas(&["init"])
        .ok()
        .says("note[public-file-ignored]")
        .says("`reports/` in `.gitignore:2`");

    // The `.gitattributes` that is tracked beside it does not save a new result.
    let run = kb.start().written();
    run.aas("publish", &[])
        .ok()
        .says("note[public-file-ignored]");
    kb.aas(&["verify"])
        .ok()
        .says("warning[public-file-ignored]");
    run.aas("verify", &["--strict"])
        .refused("public-file-ignored");

    // Git ignores nothing that it tracks.
    git(&kb.root, &["add", "--force", "kb/reports/retained"]);
    kb.aas(&["verify", "--strict"]).ok();
}

#[test]
fn every_source_of_ignore_rules_counts_and_so_do_exceptions() {
    let kb = Kb::new();
    kb.published();

    put(kb.path(".git/info/exclude"), "*.md\n");
    kb.aas(&["verify", "--strict"])
        .refused("public-file-ignored")
        .says(".git/info/exclude:1");

    put(kb.path("kb/.gitignore"), "!*.md\n");
    kb.aas(&["verify", "--strict"]).ok();
}

#[test]
fn an_ignored_pack_of_a_seal_is_reported() {
    let kb = Kb::new();
    kb.published();
    kb.aas(&["seal"]).ok();
    append(kb.path(".gitignore"), "*.pack\n");
    commit(&kb.root);

    kb.aas(&["verify", "--strict"])
        .refused("public-file-ignored")
        .says("source-1.pack");
}

#[test]
fn another_layout_is_named_and_not_called_damaged() {
    let run = cloned();
    let kb = &run.kb;

    // A folder that only the other layout has.
    put(
        kb.path("kb/agentic-system-analyses/retained/x/overview.md"),
        "# X\n",
    );
    kb.aas(&["verify"])
        .ok()
        .says("warning[layout-unknown]: kb/agentic-system-analyses");
    kb.aas(&["verify", "--strict"]).refused("layout-unknown");
    kb.aas(&["verify", "--strict", REVIEW]).ok();

    // A set beside a result excuses nothing.
    put(
        run.retained().with_file_name("ARTIFACT.yaml"),
        "members: {}\n",
    );
    append(run.retained(), "More.");
    kb.aas(&["verify"]).refused("pin-mismatch");

    // A set in place of the result makes its review one of that layout.
    fs::remove_file(run.retained()).unwrap();
    kb.aas(&["verify"])
        .ok()
        .says("0 errors, 3 warnings")
        .says("notekeeper.md: this review belongs to");
}

#[test]
fn a_review_that_names_a_set_elsewhere_is_not_called_damaged() {
    let kb = Kb::new();
    let set = "kb/agentic-systems/sets/x/ARTIFACT.yaml";
    put(kb.path(set), "members: {}\n");
    put(
        kb.path(REVIEW),
        format!("---\ngenerated-by: analyse-agentic-system\nrests-on: \"{set}\"\n---\n# X\n"),
    );

    kb.aas(&["verify"]).ok().says("0 errors, 2 warnings");
}

#[test]
fn junit_skips_a_review_whose_quotes_were_not_checked() {
    let kb = cloned().kb;
    kb.aas(&["verify", "--format=junit"])
        .ok()
        .says("skipped=\"1\"")
        .says("<skipped message=\"2 quotes not checked");

    let source = format!("--source={IDENTITY}=../source");
    let checked = kb.aas(&["verify", "--format=junit", &source]);
    checked.ok().says("skipped=\"0\"");
    assert!(!checked.stdout.contains("<skipped"));
}

#[test]
fn junit_names_the_shard_even_when_it_cannot_start() {
    let kb = cloned().kb;
    let junit =
        |since: &str| kb.aas(&["verify", "--format=junit", "--shard=2/3", "--since", since]);

    junit("HEAD")
        .ok()
        .says("<testsuite name=\"aas verify (shard 2/3)\"")
        .says("name=\"history since HEAD (shard 2/3)\"");
    junit("nowhere")
        .exits(2)
        .says("<testcase classname=\"aas.verify\" name=\"aas verify (shard 2/3)\"");
}

#[test]
fn sarif_gives_every_result_a_region_and_a_path_from_the_top() {
    let kb = Kb::new().at("base/sub");
    fs::create_dir_all(kb.path("kb")).unwrap();
    let location = |arguments: &[&str]| {
        let log = kb
            .aas(&[&["verify", "--format=sarif"], arguments].concat())
            .exits(2)
            .json();
        log["runs"][0]["results"][0]["locations"][0]["physicalLocation"].clone()
    };
    let first_line_of =
        |uri: &str| json!({"artifactLocation": {"uri": uri}, "region": {"startLine": 1}});

    // A finding about no file, and one about a whole file.
    assert_eq!(location(&["--since=nowhere"]), first_line_of("sub/kb"));
    put(kb.path("aas.yml"), "");
    assert_eq!(location(&[]), first_line_of("sub/aas.yml"));
}
