//! Formulas, line breaks, images, and the links to each forge.

use super::support::*;
use crate::support::{Kb, append, commit, put, tree};

const GIF: &str = "GIF89a";

#[test]
fn a_formula_stays_as_written_and_a_cell_may_break_its_line() {
    let kb = Kb::new();
    let formula = r"$\hat{s}_{t} = a*r + b*\{q\}_{t}$";
    publish_review(
        &kb,
        &format!("{formula} costs $5 *or* $6.<br>\n\n| a |\n|-|\n| b<BR/>c |"),
    );

    let page = Site::build(&kb, &[]).page(REVIEW_PAGE);
    assert!(page.contains(&format!("{formula} costs $5 <em>or</em> $6.&lt;br&gt;")));
    assert!(page.contains("<td>b<br>c"));
}

#[test]
fn an_image_is_shown_only_if_every_clone_has_it_and_it_runs_nothing() {
    let kb = Kb::new();
    let run = kb.published();
    put(kb.path("kb/a flow.gif"), GIF);
    put(kb.path("kb/script.png"), "<svg onload='x'/>");
    put(kb.path(".gitignore"), "private/\n");
    for hidden in ["kb/private", "kb/reports/state", ".git", ".."] {
        put(kb.path(&format!("{hidden}/x.gif")), format!("{GIF} hidden"));
    }
    std::os::unix::fs::symlink(&kb.folder, kb.path("kb/linked")).unwrap();

    let urls = "kb/a%20flow.gif kb/script.png kb/private/x.gif kb/reports/state/x.gif .git/x.gif ../x.gif kb/linked/x.gif";
    let image = |url| format!("![A *flow*](../../../../../{url}) ");
    let old = add_superseded(&run, 1, &urls.split(' ').map(image).collect::<String>());

    let site = Site::build(&kb, &[]);
    assert_eq!(values(&site.page(&old), "alt"), ["A flow"]);
    let copies = tree(&site.0.join("images"));
    assert_eq!(copies.len(), 1);
    assert_eq!(
        site.page(&format!("images/{}", copies.keys().next().unwrap())),
        GIF
    );
}

#[test]
fn since_warns_of_an_image_that_changed_under_a_publication() {
    let kb = Kb::new();
    for name in ["kb/flow.gif", "kb/other.gif"] {
        put(kb.path(name), GIF);
    }
    publish_review(
        &kb,
        "![A flow](../../flow.gif), and [another](../../other.gif).",
    );
    commit(&kb.root);
    let since = || kb.aas(&["verify", "--published", "--since=HEAD", "--json"]);

    append(kb.path("kb/other.gif"), "more");
    assert!(!since().ok().text().contains("this image"));
    append(kb.path("kb/flow.gif"), "more");
    since().ok().says("this image changed").says("kb/flow.gif");
}

#[test]
fn each_forge_is_linked_in_its_own_way() {
    let kb = sealing_kb();
    let notebook = r#"{"nbformat": 4, "cells": [{"cell_type": "code", "source": ["x = 1\n"], "outputs": []}]}"#;
    kb.add_to_source("run.ipynb", notebook);
    kb.add_to_source("lib/b.py", "a\nb\n");
    let commit = kb.add_to_source("lib/a.py", "a\nb\nc\nd\n");

    // What precedes a file and a folder, the query for a notebook's own lines, and two ranges.
    let forges = [
        (
            "github.com/o/r",
            "blob/@",
            "tree/@",
            "?plain=1",
            "L1",
            "L3-L4",
        ),
        (
            "gitlab.com/o/r",
            "-/blob/@",
            "-/tree/@",
            "?plain=1",
            "L1",
            "L3-4",
        ),
        (
            "codeberg.org/o/r",
            "src/commit/@",
            "src/commit/@",
            "?display=source",
            "L1",
            "L3-L4",
        ),
        (
            "bitbucket.org/o/r",
            "src/@",
            "src/@",
            "",
            "lines-1",
            "lines-3:4",
        ),
        (
            "git.sr.ht/~o/r",
            "tree/@/item",
            "tree/@/item",
            "?view-source",
            "L1",
            "L3-4",
        ),
        (
            "huggingface.co/o/r",
            "blob/@",
            "tree/@",
            "?code=true",
            "L1",
            "L3-L4",
        ),
    ];

    let mut expected = Vec::new();
    for (number, (name, file, folder, query, line, range)) in forges.into_iter().enumerate() {
        let [file, folder] =
            [file, folder].map(|it| format!("https://{name}/{}", it.replace('@', &commit)));
        let markdown = format!(
            "`lib/a.py:1,3-4`, `run.ipynb:1`, `run.ipynb#cell=1`, [it]({folder}/lib), [all]({file}/lib/b.py)."
        );
        let identity = format!("--identity=https://{name}");
        let run = kb.start_with(&format!("s{number}"), &["--git=../source", &identity]);
        let run = run.written_with("review", |text| text.replace("SLOT", &markdown));
        run.aas("publish", &[]).ok();

        expected.push([
            format!("{file}/lib/a.py#{line}"),
            format!("{file}/lib/a.py#{range}"),
            format!("{file}/run.ipynb{query}#{line}"),
            format!("{file}/run.ipynb"),
            format!("{folder}/lib"),
            format!("{file}/lib/b.py"),
        ]);
    }

    let site = Site::build(&kb, &[]);
    for (number, expected) in expected.iter().enumerate() {
        let page = site.page(&format!("reviews/s{number}.html"));
        let panels = between(&page, r#"<div class="panel "#, "</main>");
        let mut links = values(panels, "href");
        links.retain(|url| !url.starts_with('#'));
        assert_eq!(links, expected);

        // A whole file opens to its start.
        let whole = text(panels.rsplit(r#"<div class="panel "#).next().unwrap());
        assert!(whole.contains("1 a\n2 b\n") && whole.contains("this is its start"));
    }
}
