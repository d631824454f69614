//! A notebook is searched and quoted as Jupyter shows it.

use serde_json::{Value, json};

use crate::support::{Kb, Run, swap};

/// A run whose `run.ipynb` has a heading, and then two cells with these outputs. Also its commit.
fn run_with(outputs: &Value) -> (Run, String) {
    let heading = json!({"cell_type": "markdown", "source": "# Trials"});
    let cell = json!({"cell_type": "code", "source": "save(mode=\"append\")", "outputs": outputs});
    let notebook = json!({"cells": [heading, cell, cell]});

    let kb = Kb::new();
    let commit = kb.add_to_source("run.ipynb", notebook.to_string());
    (kb.start(), commit)
}

#[test]
fn a_search_names_the_cell_and_counts_its_lines() {
    let (run, _) = run_with(&json!([{"data": {"image/png": "AAragAA"}}]));
    let grep = |arguments: &[&str]| run.aas("source grep", arguments).ok().stdout.clone();

    assert_eq!(
        grep(&["-F", "mode=\"append\""]),
        "run.ipynb#cell=2:1:save(mode=\"append\")\nrun.ipynb#cell=3:1:save(mode=\"append\")\n"
    );
    assert_eq!(grep(&["-l", "mode="]), "run.ipynb\n");
    assert_eq!(grep(&["AArag"]), "");

    let first = run.aas("source grep", &["-m1", "mode=", "--json"]).json();
    let line = json!({"path": "run.ipynb", "cell": 2, "line": 1, "text": "save(mode=\"append\")"});
    assert_eq!(first["lines"], json!([line]));
}

#[test]
fn output_that_is_only_html_is_not_searched_in_vain() {
    let (run, _) = run_with(&json!([{"data": {"text/html": "<b>Recall fell</b>"}}]));
    run.aas("source grep", &["Recall fell"])
        .says("run.ipynb:1:");
}

#[test]
fn lines_that_were_counted_by_pieces_of_output_can_still_be_cited() {
    let piece = |text| json!({"name": "stdout", "text": text});
    let (run, commit) = run_with(&json!([
        piece("Solved: 12"),
        piece("0\n"),
        piece("All done.\n")
    ]));

    let quote = format!("> All done.\n> --- `run.ipynb#cell=2:4` @ `{commit}`");
    let markdown = format!("{quote}\n\nSee `run.ipynb#cell=2:3-4`.");
    let run = run.written_with("result", |text| swap(text, "SLOT", &markdown));
    run.aas("prepare", &[]).ok();

    let run = run.written_with("result", |text| swap(text, "SLOT", "`run.ipynb#cell=2:5`"));
    run.aas("prepare", &[]).refused("cited-lines");
}
