//! The IDs that links name, and what the marks say was checked.

use super::support::*;
use crate::reading::{known, with_axis};
use crate::support::{Kb, commit, git, put};

#[test]
fn each_passage_has_its_id_and_a_link_to_itself() {
    let kb = sealing_kb();
    let from = format!(
        "--- `src/agent.py` @ `{}`",
        git(&kb.source, &["rev-parse", "HEAD"])
    );
    let markdown = format!(
        "Same.\n\nSame.\n\n- One\n  - Two\n\n  Three\n- Four\n  ```\n  code\n  ```\n  Five\n\n\
         | a | b |\n|-|-|\n| Six | |\n\n> Seven\n>\n> - more\n\n> [!NOTE]\n> Eight[^n]\n\n\
         > ask(notes)\n> {from}\n> Nine\n\n[^n]: Ten\n"
    );
    let run = publish_review(&kb, &markdown);

    let site = Site::build(&kb, &[]);
    let pages = site.page(REVIEW_PAGE) + &site.page(&format!("results/{}.html", run.id));
    let evidence = kb.aas(&["evidence", "notekeeper.md", "--json"]).ok().json();
    let passages = evidence["passages"].as_array().unwrap();
    assert!(passages.len() > 14);
    for id in passages.iter().map(|it| it["id"].as_str().unwrap()) {
        assert!(
            pages.contains(&format!(r#" id="{id}" data-passage"#)),
            "{id}"
        );
        assert!(pages.contains(&format!(r##"href="#{id}""##)), "{id}");
    }
    assert!(!pages.contains("data-verdict") && pages.contains("Nobody has checked its claims."));
}

#[test]
fn a_citation_keeps_its_id_when_its_lines_move_and_never_hands_it_on() {
    let kb = sealing_kb();
    let ids = |markdown: &str| {
        publish_review(&kb, markdown);
        let page = Site::build(&kb, &[]).page(REVIEW_PAGE);
        let buttons = page.split(r#"class="cite "#).skip(1);
        Vec::from_iter(buttons.map(|rest| values(rest, "id")[0].to_owned()))
    };

    kb.add_to_source("a.py", "first\nsecond\n");
    let before = ids("It asks (`a.py:1`, `a.py:2`).");
    kb.add_to_source("a.py", "new\nfirst\nsecond\n");
    let after = ids("It logs (`a.py:2`).\n\nIt asks (`a.py:3`, `a.py:1`).");

    assert_eq!(after[1], before[1]);
    assert!(!before.contains(&after[0]) && !before.contains(&after[2]));
}

#[test]
fn only_words_that_a_commit_has_are_found_in_the_source() {
    let kb = sealing_kb();
    publish_review(&kb, "It flies (`src/agent.py:1`).");
    let page = Site::build(&kb, &[]).page(REVIEW_PAGE);
    assert_eq!(values(&page, "data-proof"), ["proved", "proved"]);
    assert_eq!(page.matches("Found in the source").count(), 1);
    assert!(page.contains(r#"class="cite located""#) && page.contains("A Git repository"));
}

#[test]
fn a_capture_is_the_authors_own_copy_and_its_quotes_keep_their_lines() {
    let kb = Kb::new();
    put(kb.path("aas.yaml"), "seal: all\n");
    put(kb.folder.join("paper.txt"), "Roses are red\nand so on.\n");
    let run = kb.start();
    let paper = [
        "paper",
        "--capture=../paper.txt",
        "--label=v2",
        "--identity=https://example.org/p",
    ];
    run.aas("source add", &paper).ok();
    let quote = "Then:\n\n> Roses are red\n> and so on.\n> --- `paper` @ `v2`";
    let run = run.written_with("review", |text| text.replace("SLOT", quote));
    run.aas("publish", &[]).ok();

    let page = Site::build(&kb, &[]).page(REVIEW_PAGE);
    let figure = between(page.rsplit("<figure").next().unwrap(), ">", "</figure>");
    assert!(figure.contains("Found in the author's copy") && !figure.contains("in the source"));
    assert!(figure.contains(r#"<blockquote class="of-prose"><pre><code>Roses are red"#));
    assert!(page.contains("A capture: its text is the author's own copy"));
}

#[test]
fn an_objection_is_marked_and_opens_to_its_words_its_reason_and_its_lines() {
    let kb = sealing_kb();
    let run = publish_review(&kb, "It never asks.");
    let evidence = kb.aas(&["evidence", "notekeeper.md", "--json"]).ok().json();
    let mut passages = evidence["passages"].as_array().unwrap().iter();
    let id = &passages.find(|it| it["text"] == "It never asks.").unwrap()["id"];

    let verdict = format!(
        "[{{passage: {id}, verdict: wrong, words: never, reason: It <does>., at: ['src/agent.py:3']}}]"
    );
    put(kb.folder.join("verdicts.yaml"), verdict);
    kb.aas(&[
        "audit",
        "record",
        "notekeeper.md",
        "--by=<me>",
        "--finish",
        "../verdicts.yaml",
    ])
    .ok();

    let site = Site::build(&kb, &[]);
    let page = site.page(REVIEW_PAGE);
    assert!(page.contains(r#"data-verdict="wrong">It never asks."#));
    assert_eq!(
        values(&page, "data-verdict").len(),
        page.matches(" data-passage").count()
    );
    assert!(page.contains("Judged by <b>&lt;me&gt;</b>") && page.contains("1 wrong"));

    let panel = text(between(&page, "panel judgement wrong", "</main>"));
    for words in [
        "judged never wrong",
        "It <does>.",
        "3     return ask(notes)",
    ] {
        assert!(panel.contains(words), "{words} in {panel}");
    }

    let objection = format!("../{REVIEW_PAGE}#{}", id.as_str().unwrap());
    assert!(
        site.page(&format!("results/{}.html", run.id))
            .contains(&objection)
    );
    assert_eq!(
        values(&site.page("index.html"), "data-audit"),
        ["contested"]
    );
    assert!(site.page("compare.html").contains(">contested<"));
}

#[test]
fn the_comparison_marks_the_cell_that_was_judged_wrong() {
    let kb = sealing_kb();
    let assess = |text: &str| with_axis(text, "storage_substrate", &known("files"));
    let run = kb.start().written_with("result", assess);
    run.aas("publish", &[]).ok();
    let evidence = kb.aas(&["evidence", "notekeeper.md", "--json"]).ok().json();
    let mut passages = evidence["passages"].as_array().unwrap().iter();
    let is_axis = |text: &str| text.starts_with("storage_substrate:");
    let axis = passages.find(|it| is_axis(it["text"].as_str().unwrap()));
    let id = axis.unwrap()["id"].as_str().unwrap();

    let verdict = format!(
        "[{{passage: {id}, verdict: wrong, words: files, reason: A list., at: ['src/agent.py:2']}}]"
    );
    put(kb.folder.join("v.yaml"), verdict);
    let record = ["audit", "record", "notekeeper.md", "--by=me", "--finish"];
    kb.aas(&[&record[..], &["../v.yaml"]].concat()).ok();

    let page = Site::build(&kb, &[]).page("compare.html");
    let cells = page.split("<td").skip(1);
    let marked = Vec::from_iter(cells.filter(|cell| cell.contains(">contested<")));
    assert_eq!(marked.len(), 1);
    assert!(marked[0].contains(&format!("{REVIEW_PAGE}#{id}")) && marked[0].contains(">files<"));
}

#[test]
fn an_audit_that_sees_no_claim_supports_nothing() {
    let run = Kb::with_limits("");
    loop {
        let mut verdicts = run.careful(&run.packet("ada", &[]));
        if verdicts.is_empty() {
            break;
        }
        for verdict in verdicts
            .iter_mut()
            .filter(|it| it["verdict"] == "supported")
        {
            verdict["verdict"] = "no-claim".into();
        }
        run.record("ada", &verdicts, &[]).ok();
    }
    run.aas("publish", &[]).ok();

    let index = Site::build(&run.kb, &[]).page("index.html");
    assert_eq!(values(&index, "data-audit"), ["none supported"]);
}

#[test]
fn a_draft_is_shown_only_when_asked_for_and_is_marked() {
    let kb = Kb::new();
    kb.published();
    commit(&kb.root);
    let add = |text: &str| text.replace("SLOT", "Not yet public (`src/agent.py:9`).");
    let run = kb.start().written_with("review", add);
    let public = kb.public();

    let site = Site::build(&kb, &["--run", &run.id]);
    let page = site.page(REVIEW_PAGE);
    assert!(page.contains("<strong>Draft.</strong>") && page.contains("<ins>Not yet public"));
    assert_eq!(values(&page, "data-proof"), ["proved", "false"]);
    for overview in ["index.html", "compare.html"] {
        assert!(
            site.page(overview)
                .contains(r#"<span class="tag">draft</span>"#)
        );
    }

    // The run's checkout serves its own pages only.
    assert!(
        !site
            .page("results/AAS-2026-03-14-notekeeper-01.html")
            .contains("def step")
    );
    assert_eq!(kb.public(), public);
    assert!(!Site::build(&kb, &[]).page(REVIEW_PAGE).contains("Not yet"));

    kb.aas(&["site", "--run", &run.id]).exits(2).says("--out");
    let unwritten = kb.start_with("Other", &["--git=../source"]);
    kb.aas(&["site", "--out=../site", "--run", &unwritten.id])
        .refused("document-missing");
}
