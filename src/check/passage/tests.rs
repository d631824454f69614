use proptest::prelude::*;

use super::*;
use crate::model::file::File;
use crate::testing::seeded;

const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";

fn read(front_matter: &str, body: &str) -> (String, Vec<Passage>) {
    let content = format!("---\n{front_matter}\n---\n{body}").replace("COMMIT", COMMIT);
    let document = File::new("result.md", content.as_str()).document().unwrap();
    (content, passages(&document, Some(DocumentKind::Result)))
}

fn texts(body: &str) -> Vec<String> {
    let (_, passages) = read("a: 1", body);
    passages.into_iter().map(|it| it.block.text).collect()
}

fn id(body: &str) -> String {
    read("a: 1", body).1.remove(0).id
}

#[test]
fn each_kind_of_statement_is_one_passage() {
    for (body, expected) in [
        ("One\r\n*two*.\n\nThree.", &["One two.", "Three."][..]),
        ("- a\n\n  b\n  - c\n- d", &["a b", "c", "d"]),
        ("| H | I |\n|-|-|\n| a | b |", &["a | b"]),
        ("A[^n].\n\n[^n]: b\n\n    c", &["A[^n].", "b c"]),
        ("> [!NOTE]\n> a\n>\n> - b", &["[!NOTE] a b"]),
        ("> Nobody\n> said it.", &["Nobody said it."]),
        ("> x = 1\n> --- `a.py:1`\n>\n> So it is.", &["So it is."]),
        ("<p>Seen.</p>\n\n<!-- Unseen. -->", &["<p>Seen.</p>"]),
        ("# T\n\n```\ncode\n```\n\n> x\n> --- `a.py` @ `COMMIT`", &[]),
        ("## Run identity\n\n**Run:** x\n\n## Next\n\ny", &["y"]),
        (
            "## Shared records\n\n### OBJ-1 — notes\n\n### About OBJ-1",
            &["OBJ-1 — notes"],
        ),
    ] {
        assert_eq!(texts(body), expected, "{body}");
    }
}

#[test]
fn the_description_the_scope_and_assessed_axes_are_passages() {
    let (_, passages) = read(
        "description: A loop\nmemory-comparison:\n  scope: Its notes.\n  axes:
    lineage: {assessment: known, basis: wired, values: [authored], records: [OBJ-1], note: By RTE-2.}
    write_agency: {assessment: uninspected, note: Not read.}",
        "",
    );

    let seen: Vec<_> = passages
        .iter()
        .map(|it| (it.line, it.block.text.as_str()))
        .collect();
    let axis = "lineage: authored [wired] (OBJ-1). By RTE-2.";
    assert_eq!(seen, [(2, "A loop"), (4, "Its notes."), (6, axis)]);
    assert_eq!(passages[2].records, ["OBJ-1", "RTE-2"]);
}

#[test]
fn a_quote_belongs_to_the_passage_before_it() {
    let quote = "> x\n> --- `a.py:1`\n\n";
    let body = format!("# T\n\n{quote}First (SRC-1, SRC-1).\n\n{quote}Second.");
    let (content, passages) = read("description: A loop", &body);

    let reaches: Vec<&str> = passages
        .iter()
        .map(|it| &content[it.reach.clone()])
        .collect();
    let first = format!("First (SRC-1, SRC-1).\n\n{quote}");
    assert_eq!(reaches, [&format!("# T\n\n{quote}"), &first, "Second."]);
    assert_eq!(passages[1].records, ["SRC-1"]);
    assert_eq!(passages[1].block.heading, "T");
}

#[test]
fn a_heading_belongs_to_the_passage_below_it() {
    let (content, passages) = read("a: 1", "First.\n\n# T\n\n## Loop (`a.py:1`)\n\nSecond.");
    assert_eq!(&content[passages[0].reach.clone()], "First.\n\n");
    assert!(content[passages[1].reach.clone()].starts_with("# T"));
}

#[test]
fn the_recipe_of_an_id_stays() {
    // printf 'Slots are fixed (\xef\xbf\xbc).' | sha256sum
    assert_eq!(id("Slots are fixed (`a.py:1`)."), "result-38ae973d6f7f");

    let (_, twice) = read("a: 1", "Twice.\n\nTwice.");
    assert_eq!(twice[1].id, format!("{}-2", twice[0].id));
}

#[test]
fn the_place_of_a_citation_is_no_part_of_an_id() {
    let plain = id("It asks (`a.py:1`) twice.");
    for citation in [
        "`src/b.py:7-9,12`",
        "src/b.py:7",
        "`b.py`, lines 7-9",
        "`b.py:7` @ `COMMIT`",
        "`b.py` @ COMMIT",
        "`Makefile:3`",
        "`paper.pdf#page=2`",
        "https://github.com/o/r/blob/COMMIT/b.py#L7",
        "[`b.py:7`](https://github.com/o/r/blob/COMMIT/b.py#L7)",
        "[lines 7-9](https://git.example/o/r/blob/COMMIT/b.py#L7-L9)",
    ] {
        assert_eq!(id(&format!("It **asks**\n({citation}) twice.")), plain);
    }
}

#[test]
fn any_other_word_is() {
    let link = |text: &str| format!("[{text}](https://github.com/o/r/blob/COMMIT/b.py#L7)");
    for (one, other) in [
        ("On `node:18`.".into(), "On `node:20`.".into()),
        ("At `a.com:80`.".into(), "At `a.com:81`.".into()),
        ("`a.py:1: x = 1`".into(), "`a.py:1: x = 2`".into()),
        ("It is now here.".into(), "It is nowhere.".into()),
        (link("it asks"), link("it never asks")),
        (link("asks, b.py:7"), link("never asks, b.py:7")),
    ] {
        assert_ne!(id(&one), id(&other), "{one}");
    }
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn the_passages_share_out_the_whole_body(
        body in "(é|word |\n|\r\n\r\n|> |- |\\||`a.py:1`|--- |```|# |\\[\\^a\\]:? ){0,24}",
    ) {
        let (content, passages) = read("description: d", &body);
        let reaches: String = passages.iter().map(|it| &content[it.reach.clone()]).collect();
        prop_assert_eq!(reaches, body);
    }
}
