//! `list` and `compare`, on what a fresh clone holds.

use serde_json::json;

use crate::support::{Kb, Output, REVIEW, Run, commit, digest, edit, git, put, read, swap, tree};

const HOSTILE: &str = "=HYPERLINK(\"x\") <script>a|b</script> @everyone";

/// Gives `axis` of a drafted comparison these keys, in YAML's flow style.
pub fn with_axis(text: &str, axis: &str, keys: &str) -> String {
    let start = text.find(&format!("    {axis}:\n")).unwrap();
    let note = start + text[start..].find("      note:").unwrap();
    let end = note + text[note..].find('\n').unwrap();
    format!("{}    {axis}: {{{keys}}}{}", &text[..start], &text[end..])
}

pub fn known(values: &str) -> String {
    format!("assessment: known, basis: wired, values: [{values}], records: [OBJ-1], note: Seen.")
}

/// Publishes `system` with these keys on `storage_substrate`.
fn publish(kb: &Kb, system: &str, storage: &str) -> Run {
    let run = kb
        .start_with(system, &["--git=../source"])
        .written_with("result", |text| {
            with_axis(text, "storage_substrate", storage)
        });
    run.aas("publish", &[]).ok();
    run
}

/// A clone with a known axis in each shape, one that was not determined, and a person's file.
fn three_systems() -> Kb {
    let kb = Kb::new();
    publish(&kb, "Notekeeper", &known("sqlite, files"));
    publish(
        &kb,
        "Later",
        "assessment: partial, values: [files], records: [OBJ-1], note: Some.,
          evidence: {files: {basis: afforded, records: [OBJ-1], note: One.}}",
    );
    publish(
        &kb,
        "Opaque",
        "assessment: not-determinable, basis: null, values: [], records: [], note: Hidden.",
    );
    put(kb.path("kb/agentic-systems/reviews/mine.md"), "# Mine\n");
    commit(&kb.root);

    git(&kb.folder, &["clone", "--quiet", "base", "clone"]);
    kb.at("clone")
}

fn systems(output: &Output, key: &str) -> Vec<String> {
    let json = output.json();
    let rows = json[key].as_array().unwrap().iter();
    rows.map(|row| row["system"].as_str().unwrap().to_owned())
        .collect()
}

fn assert_fits(output: &Output) {
    for line in output.ok().stdout.lines() {
        assert!(line.chars().count() <= 100, "{line}");
    }
}

#[test]
fn a_fresh_clone_is_listed_and_filtered_and_nothing_is_written() {
    let kb = three_systems();
    let before = tree(&kb.root);
    let listed = |conditions: &[&str]| {
        let output = kb.aas(&[&["list", "--format=json"], conditions].concat());
        systems(output.ok(), "reviews")
    };

    // Every generated review, and no person's.
    assert_eq!(listed(&[]), ["Later", "Notekeeper", "Opaque"]);
    let row = &kb.aas(&["list", "--json"]).json()["reviews"][1];
    assert_eq!(row["review"], REVIEW);
    assert_eq!(row["run_id"], "AAS-2026-03-14-notekeeper-01");
    assert_eq!(row["revision"], git(&kb.source, &["rev-parse", "HEAD"]));
    assert_eq!(row["sealed"], false);

    // A condition is on a value, an assessment or the front matter, and all must hold.
    let files = "--where=storage_substrate=files";
    assert_eq!(listed(&[files]), ["Later", "Notekeeper"]);
    assert_eq!(listed(&[files, "--where=system=Later"]), ["Later"]);
    assert_eq!(
        listed(&["--where=storage_substrate=not-determinable"]),
        ["Opaque"]
    );
    assert!(listed(&["--where=trace_learning=no"]).is_empty());

    kb.aas(&["compare"]).ok();
    assert_eq!(tree(&kb.root), before);

    // What is misspelt gets the nearest word.
    for (argument, meant) in [
        ("--where=storage_substrate=sqllite", "`sqlite`"),
        ("--where=storage-substrate=files", "`storage_substrate`"),
        ("--where=evidence-teir=x", "`evidence-tier`"),
        ("--where=files", "KEY=VALUE"),
        ("--axis=linage", "`lineage`"),
        ("--field=sytem", "`system`"),
        ("--field=lineage", "--axis lineage"),
        ("mine.md", "a person's"),
        ("none.md", "no such review"),
        ("none", "no such review"),
    ] {
        kb.aas(&["compare", argument]).exits(2).says(meant);
    }
    let hint = kb.aas(&["list", "--where=evidence-tier=code-gronded"]);
    hint.ok()
        .says("Did you mean `evidence-tier=code-grounded`?");
}

#[test]
fn both_shapes_are_compared_and_what_is_unknown_stays_unknown() {
    let kb = three_systems();
    let compare =
        |more: &[&str]| kb.aas(&[&["compare", "--axis=storage_substrate"], more].concat());

    // Named reviews keep their order.
    let named = compare(&["opaque.md", "later.md", "--field=evidence-tier", "--json"]);
    assert_eq!(systems(named.ok(), "systems"), ["Opaque", "Later"]);
    let later = &named.json()["systems"][1];
    assert_eq!(later["fields"], json!({"evidence-tier": "code-grounded"}));
    assert_eq!(later["axes"]["storage_substrate"]["basis"], "afforded");

    let forms = ["--axis=trace_learning", "--format=csv", "--stats"];
    let printed = forms.map(|form| compare(&[form]).ok().stdout.clone());
    insta::assert_snapshot!("compare", printed.join("\n"));

    // The system that could not be determined counts neither way.
    let stats = &compare(&["--stats", "--json"]).ok().json()["stats"]["storage_substrate"];
    assert_eq!([&stats["assessed"], &stats["unassessed"]], [2, 1]);
    assert_eq!([&stats["values"]["files"], &stats["values"]["kv"]], [2, 0]);
}

#[test]
fn a_broken_pin_or_a_copy_is_left_out_and_reported() {
    let kb = three_systems();
    let result = "kb/reports/retained/agentic-system-analysis/AAS-2026-03-14-later-01/result.md";
    edit(kb.path(result), "[files]", "[graph]");
    put(
        kb.path("kb/agentic-systems/reviews/copy.md"),
        read(kb.path(REVIEW)),
    );

    for (command, key) in [("list", "reviews"), ("compare", "systems")] {
        let output = kb.aas(&[command, "--json"]);
        output.refused("pin-mismatch").refused("review-duplicate");
        assert_eq!(systems(&output, key), ["Notekeeper", "Opaque"]);
        assert_eq!(output.json()[key][0]["review"], REVIEW);
    }

    // A review that was not asked for does not matter.
    kb.aas(&["compare", "opaque.md"]).ok();
}

#[test]
fn fifty_systems_with_long_names_fit_a_terminal() {
    let kb = Kb::new();
    let run = publish(&kb, "Notekeeper", &known("files"));

    // Forty-nine more, made from the first with their pins moved.
    for number in 1..50 {
        let renamed = |text: String| text.replace("notekeeper-01", &format!("copy-{number}-01"));
        let name = format!("system: S{}{number}", "rather long".repeat(number % 12));
        let result = kb.path(&renamed(run.retained().display().to_string()));
        put(
            &result,
            swap(&renamed(read(run.retained())), "system: Notekeeper", &name),
        );

        let review = renamed(read(kb.path(REVIEW)));
        let review = swap(&review, &digest(run.retained()), &digest(&result));
        put(
            kb.path(&format!("kb/agentic-systems/reviews/{number}.md")),
            review,
        );
    }

    assert_fits(&kb.aas(&["list"]));
    assert_fits(kb.aas(&["compare"]).says("uninspected"));
    assert_fits(&kb.aas(&["compare", "11.md", "23.md"]));
    assert_fits(&kb.aas(&["compare", "--axis=lineage", "--field=description"]));
    assert_fits(kb.aas(&["compare", "--stats"]).says("0 assessed, 50 not"));
}

#[test]
fn a_name_stays_text_in_a_spreadsheet_and_on_a_forge() {
    let kb = Kb::new();
    publish(&kb, HOSTILE, &known("files"));

    for command in ["list", "compare"] {
        let csv = kb.aas(&[command, "--format=csv"]);
        let mut rows = csv::Reader::from_reader(csv.ok().stdout.as_bytes());
        assert_eq!(
            rows.records().next().unwrap().unwrap()[1],
            format!("'{HOSTILE}")
        );

        let markdown = kb.aas(&[command, "--format=markdown"]);
        markdown
            .ok()
            .says("&lt;script&gt;a\\|b&lt;/script&gt; `@everyone`");
    }
}

#[test]
fn a_revision_never_passes_for_a_fresh_analysis() {
    let kb = Kb::new();
    kb.published();
    let keys =
        "revises: AAS-2026-03-01-notekeeper-01\nrevision-note: Mended a typo.\ngenerated-by:";
    edit(kb.path(REVIEW), "generated-by:", keys);

    for command in [&["list"][..], &["compare"], &["changes", "--since=HEAD"]] {
        for format in ["--format=human", "--format=markdown", "--json"] {
            let output = kb.aas(&[command, &[format]].concat());
            output
                .ok()
                .says("AAS-2026-03-01-notekeeper-01")
                .says("Mended");
        }
    }
    kb.aas(&["compare", "--format=csv"]).ok().says(",revises\n");
    kb.aas(&["compare", "--stats"])
        .ok()
        .says("include 1 revision");
}

#[test]
fn a_review_saved_on_windows_reads_the_same_and_an_empty_base_says_so() {
    let kb = Kb::new();
    kb.aas(&["list"]).ok().says("No review is published");
    assert_eq!(
        kb.aas(&["compare", "--json"]).ok().json()["systems"],
        json!([])
    );

    kb.published();
    let clean = kb.aas(&["list", "--json"]).ok().json();
    let saved = format!("\u{feff}{}", read(kb.path(REVIEW)).replace('\n', "\r\n"));
    put(kb.path(REVIEW), saved);
    assert_eq!(kb.aas(&["list", "--json"]).ok().json(), clean);
}
