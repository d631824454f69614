//! Documents and sources stay text, whatever they hold.

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use super::support::*;
use crate::support::{IDENTITY, Kb, git, put, read, swap, tree};

const HOSTILE: &str = r#""><script>alert(1)</script><img src=x onerror=alert(1)>"#;

#[test]
fn markup_in_a_name_a_document_or_a_source_stays_text() {
    let kb = sealing_kb();
    let commit = kb.add_to_source("a\"<b>.py", HOSTILE);
    let body = format!(
        "{HOSTILE}\n\n<div>{HOSTILE}\n\n### {HOSTILE}\n\n> {HOSTILE}\n> --- `a\"<b>.py` @ `{commit}`"
    );

    let run = kb.start_with(HOSTILE, &["--git=../source", "--review=a #%\"b.md"]);
    let run = run.written_with("result review", |text| swap(text, "SLOT", &body));
    run.aas("publish", &[]).ok();

    let site = Site::build(&kb, &[]);
    for name in tree(&site.0).keys().filter(|name| name.ends_with(".html")) {
        let page = site.page(name);
        assert!(text(&page).contains(HOSTILE), "{name}");
        assert!(
            !page.contains("<script>") && !page.contains("<img"),
            "{name}"
        );
    }
}

#[test]
fn no_page_shows_a_secret_or_obeys_a_control_of_direction() {
    let kb = Kb::new();
    let material = "MadeUp42".repeat(8);
    let url = "postgres://admin:hun_ter*2@db/x";
    let config = format!(
        "-----BEGIN PRIVATE KEY-----\n\n\n\n\n{material}\n-----END PRIVATE KEY-----\n\
        MODEL = '\u{202e}m'\nTOKEN = 'ghp{}{material}'\nDB = '{url}'\n",
        "_"
    );
    let commit = kb.add_to_source("conf.py", config);
    let body = "See `conf.py:8`, \u{2067} or `conf.py:10`.";
    let run = kb
        .start()
        .written_with("result review", |text| swap(text, "SLOT", body));
    run.aas("publish", &[]).ok();

    // No run may hold these any more, but earlier ones could.
    let quote = |line: &str| format!("> {line}\n> --- `conf.py` @ `{commit}`\n\n");
    let quotes = quote(&material) + &quote(&format!("DB = '{url}'")) + &format!("It uses {url}.");
    let old = add_superseded(&kb.published(), 1, &quotes);
    let own = format!("results/{}.html", run.id);

    let site = Site::build(&kb, &[&format!("--source={IDENTITY}=../source")]);
    assert!(site.page(&old).contains("part of a key"));
    assert!(text(&site.page(&old)).contains("postgres://[redacted]@db/x"));
    let page = text(&site.page(&own));
    assert!(page.contains(r"MODEL = '\u{202e}m'") && page.contains("TOKEN = '[redacted]'"));
    for name in tree(&site.0).keys() {
        let file = read(site.0.join(name));
        for unwanted in ["MadeUp", "hun_ter", "\u{202e}", "\u{2067}"] {
            assert!(!file.contains(unwanted), "{unwanted:?} is in {name}");
        }
    }
}

#[test]
fn only_safe_links_to_what_exists_are_links() {
    let kb = Kb::new();
    put(kb.path("kb/notes.md"), "A person's notes.\n");
    let run = kb.published();
    let result = format!("../{}/result.md", run.id);
    let body = format!(
        "[1](javascript:alert(1)) [2](JaVa&#83;cript:x) [3](data:text/html,x) [4](file:///etc/hosts) [5](//example.org) \
         [6](../../../../notes.md) ![7](figure.png) <vbscript:x> \
         [a](https://example.org/a) <b@example.org> ![c](https://example.org/c.png) [d]({result}#Shared-Records) \
         [e]({result}#gone) [f](/kb/agentic-systems/reviews/notekeeper.md) [g](#obj-1) https://example.org/__h__/i"
    );
    let old = add_superseded(&run, 1, &format!("BEGIN {body} END"));

    let page = Site::build(&kb, &[]).page(&old);
    let result_page = format!("../results/{}.html", run.id);
    assert_eq!(
        values(between(&page, "BEGIN", "END"), "href"),
        [
            "https://example.org/a",
            "mailto:b@example.org",
            "https://example.org/c.png",
            &format!("{result_page}#shared-records"),
            &result_page,
            "../reviews/notekeeper.html",
            &format!("../{old}#OBJ-1"),
            "https://example.org/__h__/i",
        ]
    );
    assert!(!page.contains("<img"));
}

#[test]
fn any_markdown_gives_a_sound_page_that_shows_every_citation() {
    let kb = Kb::new();
    let run = kb.published();
    let commit = git(&kb.source, &["rev-parse", "HEAD"]);
    let attribution = format!("--- `src/agent.py` @ `{commit}`");
    let url = format!("{IDENTITY}/blob/{commit}/src/agent.py#L2");
    let link_end = format!("]({url})");
    let pieces = [
        "\n",
        "\n",
        "\n\n",
        "\n> ",
        "\n> ",
        "\n> > ",
        "\n- ",
        "\n  > ",
        "\n    ",
        "\n## ",
        "\n```\n",
        "\n|a|b|\n|-|-|\n|",
        "|",
        " ",
        "*",
        "__",
        "~~",
        "`",
        "[",
        "![",
        "](x)",
        "[^n]",
        "\n[^n]: ",
        "<b>",
        "<blockquote>",
        "&amp;",
        "\\",
        "é",
        "\r\n",
        "[!NOTE]",
        "OBJ-1",
        "ask(notes)",
        "`src/agent.py:1`",
        " src/agent.py:9 ",
        &format!("\n> {attribution}\n"),
        &format!("\n{attribution}\n"),
        &url,
        &link_end,
    ]
    .map(str::to_owned);

    let bodies = prop::collection::vec(prop::sample::select(pieces.to_vec()), 20..120);
    let mut runner = TestRunner::deterministic();
    let mut pages = Vec::new();
    for number in 1..=60 {
        let body = bodies.new_tree(&mut runner).unwrap().current().concat();
        pages.push(add_superseded(&run, number, &body));
    }

    // The margin counts the proofs, and each must have found its place in the text.
    let site = Site::build(&kb, &[&format!("--source={IDENTITY}=../source")]);
    for name in pages {
        let page = site.page(&name);
        let tally = text(between(&page, r#"<ul class="tally">"#, "</ul>"));
        let counts = tally
            .split_whitespace()
            .filter_map(|word| word.parse::<usize>().ok());
        let placed = page.matches(r#" id="Citation-"#).count();
        assert_eq!(placed, counts.sum::<usize>(), "{page}");
    }
}
