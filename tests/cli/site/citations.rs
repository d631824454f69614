//! What a citation opens to, and where the source's text may come from.

use super::support::*;
use crate::support::{IDENTITY, Kb, LINE, REVIEW, git, put, read, tree};

fn article(site: &Site, page: &str) -> String {
    between(&site.page(page), "<article", "</article>").to_owned()
}

#[test]
fn a_quote_opens_to_its_numbered_lines_with_the_words_marked() {
    let kb = sealing_kb();
    let commit = git(&kb.source, &["rev-parse", "HEAD"]);
    publish_review(
        &kb,
        &format!("> ask(notes)\n> --- `src/agent.py` @ `{commit}`, the last step"),
    );

    // The seal is all that is left of the source.
    std::fs::remove_dir_all(&kb.source).unwrap();
    let page = Site::build(&kb, &[]).page(REVIEW_PAGE);

    let quote = between(page.rsplit("<figure").next().unwrap(), ">", "</figure>");
    assert!(quote.contains(r#"<span class="line"><b>1 </b>def step(turn, notes):"#));
    assert!(
        quote.contains(r#"<span class="line cited"><b>3 </b>    return <mark>ask(notes)</mark>"#)
    );
    assert!(quote.contains(&format!("{IDENTITY}/blob/{commit}/src/agent.py#L3")));
    assert!(quote.contains("the last step"));
    assert!(page.contains("Read from the seal"));
}

#[test]
fn a_checkout_that_only_this_machine_knows_of_stays_out() {
    let kb = Kb::new();
    publish_review(&kb, "See `src/agent.py:1`.");
    kb.published();
    kb.aas(&["source", "bind", IDENTITY, "../source"]).ok();

    // Neither the runs nor the binding are used, for the current result or the superseded one.
    let site = Site::build(&kb, &[]);
    for name in tree(&site.0).keys() {
        let content = site.page(name);
        assert!(!content.contains("def step"), "{name}");
        assert!(!content.contains(kb.folder.to_str().unwrap()), "{name}");
        assert!(
            values(&content, "data-proof")
                .iter()
                .all(|proof| *proof == "skipped")
        );
    }
    assert!(site.page(REVIEW_PAGE).contains(LINE));
    kb.aas(&["site"]).ok().says("aas seal");

    // A source that the command is given is used for both.
    let site = Site::build(&kb, &[&format!("--source={IDENTITY}=../source")]);
    for number in ["01", "02"] {
        let page = site.page(&format!("results/AAS-2026-03-14-notekeeper-{number}.html"));
        assert!(page.contains("def step"));
    }
}

#[test]
fn each_verdict_has_its_own_words() {
    let kb = Kb::new();
    let run = kb.published();
    let commit = git(&kb.source, &["rev-parse", "HEAD"]);
    let body = format!("> never said\n> --- `src/agent.py` @ `{commit}`\n\nOr:\n\n> An *aside*.");
    let old = add_superseded(&run, 1, &body);

    let site = Site::build(&kb, &[&format!("--source={IDENTITY}=../source")]);
    let html = article(&site, &old);
    assert_eq!(
        values(&html, "data-proof"),
        ["proved", "false", "unchecked"]
    );
    for words in [
        "Found in the source",
        "Not found as cited",
        "Unchecked",
        "<em>aside</em>",
    ] {
        assert!(html.contains(words), "{words}");
    }

    assert!(article(&Site::build(&kb, &[]), &old).contains("Source not at hand"));
}

#[test]
fn an_anchor_opens_wherever_it_stands() {
    let kb = sealing_kb();
    let commit = git(&kb.source, &["rev-parse", "HEAD"]);
    let url = format!("{IDENTITY}/blob/{commit}/src/agent.py");
    let markdown = format!(
        "In `src/agent.py:1`, src/agent.py:2 and line 3 of `src/agent.py`.\n\n\
         | where |\n|---|\n| **`src/agent.py:1`** |\n\n\
         [`src/agent.py:3`]({url}#L3), {url}#L1 and [the file]({url})."
    );
    publish_review(&kb, &markdown);

    let site = Site::build(&kb, &[]);
    let html = article(&site, REVIEW_PAGE);
    let buttons = html.split("<button").skip(1);
    let labels: Vec<String> = buttons
        .map(|rest| text(between(rest, ">", "</button>")))
        .collect();
    let bare_url = format!("{url}#L1");
    assert_eq!(
        labels,
        [
            "src/agent.py:1",
            "src/agent.py:2",
            "line 3 of src/agent.py",
            "src/agent.py:1",
            "src/agent.py:3",
            &bare_url,
            ""
        ]
    );

    // A link to a whole file stays a link.
    assert!(html.contains(&format!(r#"<a href="{url}">the file</a>"#)));
    let panels = values(&html, "popovertarget");

    let page = site.page(REVIEW_PAGE);
    let panel = between(&page, &format!(r#" id="{}""#, panels[1]), "</pre>");
    assert!(panel.contains(&format!(r#"<span class="line cited"><b>2 </b>    {LINE}"#)));
}

#[test]
fn a_quote_is_shown_as_its_own_characters_in_any_layout() {
    let kb = sealing_kb();
    let code = "def __init__(*a, **b):\n\n    # x &amp; <y>";
    let commit = kb.add_to_source("odd.py", code);
    let from = format!("--- `odd.py` @ `{commit}`");
    let markdown = format!(
        "- In a list:\n\n  > def __init__(*a, **b):\n  >\n  >     # x &amp; <y>\n  > {from}\n\n\
         > ```\n> **b\n> ```\n> {from}\n> *a\n> {from}\n> And *my* words.\n\nThe end."
    );
    publish_review(&kb, &markdown);

    let html = article(&Site::build(&kb, &[]), REVIEW_PAGE);
    let quotes = html.split("<blockquote").skip(2);
    let shown: Vec<String> = quotes
        .map(|rest| text(between(rest, ">", "</blockquote>")))
        .collect();
    let shown: Vec<&str> = shown.iter().map(|quote| quote.trim()).collect();
    assert_eq!(shown, [code, "**b", "*a", "And my words."]);
    assert_eq!(
        values(&html, "data-proof")[1..],
        ["proved", "proved", "proved", "unchecked"]
    );
    assert!(html.contains(">The end.<a"));
}

#[test]
fn line_endings_and_a_byte_order_mark_change_no_page() {
    let kb = Kb::new();
    publish_review(&kb, "See `src/agent.py:1`\nand OBJ-1.\n\n> An aside.");
    let clean = Site::build(&kb, &[]).page(REVIEW_PAGE);

    let review = read(kb.path(REVIEW)).replace('\n', "\r\n");
    put(kb.path(REVIEW), format!("\u{feff}{}", review.trim_end()));
    assert_eq!(Site::build(&kb, &[]).page(REVIEW_PAGE), clean);
}

#[test]
fn a_long_range_is_cut_and_says_so() {
    let kb = sealing_kb();
    let lines: String = (1..=400).map(|number| format!("v{number}\n")).collect();
    kb.add_to_source("long.py", lines);
    publish_review(&kb, "See `long.py:1,101-300`.");

    let page = Site::build(&kb, &[]).page(REVIEW_PAGE);
    assert!(page.contains("93 lines not shown") && page.contains("81 more cited lines not shown"));
    assert!(page.contains("v219\n") && !page.contains("v220\n"));
}

#[test]
fn a_further_source_and_a_notebook_open_like_any_other() {
    let kb = sealing_kb();
    let notebook = r#"{"nbformat": 4, "cells": [{"cell_type": "code", "source": ["x = \"decoded\"\n"], "outputs": []}]}"#;
    kb.add_to_source("run.ipynb", notebook);
    put(
        kb.folder.join("paper.txt"),
        "First page.\n\u{c}Second page.\n",
    );

    let run = kb.start();
    let paper = [
        "paper",
        "--capture=../paper.txt",
        "--label=v2",
        "--identity=https://example.org/p",
    ];
    run.aas("source add", &paper).ok();
    let markdown = "See `run.ipynb#cell=1` and `paper#page=2`.";
    let run = run.written_with("review", |text| text.replace("SLOT", markdown));
    run.aas("publish", &[]).ok();

    // A seal of Git alone leaves the paper out.
    let page = Site::build(&kb, &[]).page(REVIEW_PAGE);
    assert_eq!(values(&page, "data-proof"), ["proved", "proved", "skipped"]);
    assert!(text(&page).contains("1 x = \"decoded\""));
    assert!(page.contains("example.org/p") && !page.contains("Second page."));

    let site = Site::build(&kb, &["--source=https://example.org/p=../paper.txt"]);
    assert!(site.page(REVIEW_PAGE).contains("Second page."));
}

#[test]
fn a_folder_and_the_commit_are_linked_as_what_they_are() {
    let kb = sealing_kb();
    let commit = git(&kb.source, &["rev-parse", "HEAD"]);
    publish_review(
        &kb,
        &format!("See [its code]({IDENTITY}/tree/{commit}/src)."),
    );

    let page = Site::build(&kb, &[]).page(REVIEW_PAGE);
    let links = values(&page, "href");
    let has = |rest: String| links.contains(&format!("{IDENTITY}/{rest}").as_str());
    assert!(has(format!("tree/{commit}/src")) && !has(format!("blob/{commit}/src")));
    assert!(has(format!("commit/{commit}")));
}
