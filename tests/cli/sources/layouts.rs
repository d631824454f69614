//! A PDF's text is what its pages show, however they are drawn.

use super::pdf_file::{column, line, pdf, pdf_of_streams, pdf_with, stream};
use super::steps::*;
use crate::support::{Kb, Output};

const LEFT: [&str; 4] = [
    "Each turn starts with a search of",
    "all the notes that the agent has",
    "kept, and the best three of them",
    "go into its prompt.",
];
const RIGHT: [&str; 4] = [
    "No note is ever changed, since a",
    "newer one outranks it as soon as",
    "both of them match the same words",
    "of a question.",
];

fn started(file: Vec<u8>) -> (String, Output) {
    let kb = Kb::new();
    let started = start_on(&kb, &saved(&kb, "p.pdf", file), &[]);
    (frozen_text(started.ok()), started)
}

fn text_of(pages: &[String]) -> String {
    started(pdf(pages)).0
}

fn lines(lines: &[&str]) -> String {
    lines.join("\n") + "\n"
}

/// Draws a line at `y`, of pieces that each have a size and a rise.
fn pieces(y: i32, pieces: &[(i32, i32, &str)]) -> String {
    let draw =
        |(size, rise, text): &(i32, i32, &str)| format!("/F1 {size} Tf {rise} Ts ({text}) Tj ");
    format!(
        "BT 72 {y} Td {}0 Ts ET\n",
        pieces.iter().map(draw).collect::<String>()
    )
}

/// Draws cells row by row, each column at its `x`.
fn rows(columns: &[(i32, &[&str])]) -> String {
    let mut page = String::new();
    for (row, y) in (0..columns[0].1.len()).zip((0..=700).rev().step_by(12)) {
        page.extend(columns.iter().map(|(x, cells)| line(*x, y, 10, cells[row])));
    }
    page
}

#[test]
fn raised_and_lowered_text_never_joins_its_base() {
    let cases: [(&[_], &str); 10] = [
        (
            &[(10, 0, "up to 10"), (7, 4, "6"), (10, 0, " notes")],
            "up to 10⁶ notes",
        ),
        (
            &[(10, 0, "a rate of 10"), (7, 4, "-"), (7, 4, "3")],
            "a rate of 10⁻³",
        ),
        (
            &[(10, 0, "not smaller, 2"), (10, 4, "32")],
            "not smaller, 2³²",
        ),
        (
            &[(10, 0, "a tower, 2"), (7, 4, "2"), (5, 6, "5")],
            "a tower, 2^{2⁵}",
        ),
        (
            &[(10, 0, "about 2"), (7, 4, "n"), (10, 0, " steps")],
            "about 2^n steps",
        ),
        (
            &[(10, 0, "log"), (7, -2, "2"), (10, 0, "8 bits")],
            "log₂8 bits",
        ),
        (&[(10, 0, "x"), (7, -2, "i"), (10, 0, "y")], "x_{i}y"),
        (
            &[
                (10, 0, "the 4"),
                (7, 4, "th"),
                (10, 0, " of "),
                (8, 0, "MAY"),
            ],
            "the 4th of MAY",
        ),
        (&[(10, 0, "since 2019."), (7, 4, "3")], "since 2019.³"),
        (&[(6, 3, "3"), (8, 0, "40 runs failed")], "³40 runs failed"),
    ];

    let drawn = cases.iter().zip((0..700).rev().step_by(24));
    let page: String = drawn.map(|((case, _), y)| pieces(y, case)).collect();
    assert_eq!(text_of(&[page]), lines(&cases.map(|(_, text)| text)));
}

#[test]
fn an_exponent_is_known_by_its_place_and_not_by_when_it_is_drawn() {
    let page =
        column(72, 700, &["The store holds 10", "notes and no more."]) + &line(180, 704, 7, "6");
    let turned = format!("0 1 -1 0 750 0 cm {page}");

    for page in [page, turned] {
        assert_eq!(
            text_of(&[page]),
            "The store holds 10⁶\nnotes and no more.\n"
        );
    }
}

#[test]
fn what_a_page_does_not_show_is_left_out() {
    let secret = line(72, 300, 10, "Recall was perfect.");
    let figure = stream(
        "/Subtype /Form /BBox [0 0 200 100] /Matrix [1 0 0 1 0 50]",
        secret.as_bytes(),
    );

    for (hidden, is_noted) in [
        ("/X Do".to_owned(), false),
        (format!("0 0 50 50 re W n {secret}"), false),
        (format!("3 Tr {secret}"), true),
        (format!("/Clear gs {secret}"), true),
        (format!("1 g {secret}"), true),
        (format!("0.01 0 0 0.01 9 9 cm {secret}"), true),
    ] {
        let page = format!("q {hidden} Q {}", column(72, 700, &LEFT));
        let (text, started) = started(pdf_with(&[stream("", page.as_bytes())], "", &figure));

        assert_eq!(text, lines(&LEFT), "{hidden}");
        assert_eq!(
            started.text().contains("invisible text on page 1"),
            is_noted
        );
    }
}

#[test]
fn what_only_seems_hidden_is_kept() {
    let words = column(72, 700, &LEFT);
    let image = "q 600 0 0 790 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q";

    for (page, note) in [
        (format!("0 0 612 792 re f 1 g {words}"), None),
        (format!("1 g 2 Tr {words}"), None),
        (format!("/Ink cs 1 scn {words}"), None),
        (
            format!("{image} {} 3 Tr {words}", line(72, 760, 10, "Stamp")),
            Some("that of a scan"),
        ),
        (
            format!("0 0 150 792 re W n {words}"),
            Some("partly cut off"),
        ),
        (format!("{words} 90 698 40 10 re f"), Some("painted over")),
        (
            format!("{words} 1 g 0 0 612 792 re f"),
            Some("painted over"),
        ),
        (format!("1 1 0 rg 90 698 40 10 re f 0 g {words}"), None),
        (format!("{words} /Clear gs 90 698 40 10 re f"), None),
        (format!("{words} 0 0 m 612 792 l 612 791 l 1 0 l f"), None),
        (format!("{words} 72 703 m 270 703 l S"), Some("struck out")),
    ] {
        let (text, started) = started(pdf(std::slice::from_ref(&page)));

        assert!(text.ends_with(&lines(&LEFT)), "{page}");
        assert_eq!(codes(&started).len(), usize::from(note.is_some()), "{page}");
        started.says(note.unwrap_or_default());
    }
}

#[test]
fn columns_that_are_drawn_row_by_row_come_in_order_and_a_table_stays() {
    let title = "A title that is so long that it crosses the gutter of its page";
    let page = line(72, 720, 10, title) + &rows(&[(72, &LEFT), (320, &RIGHT)]);
    assert_eq!(
        text_of(&[page]),
        lines(&[&[title], &LEFT[..], &RIGHT].concat())
    );

    let page = rows(&[(2, &LEFT), (210, &RIGHT), (418, &LEFT)]);
    assert_eq!(text_of(&[page]), lines(&[LEFT, RIGHT, LEFT].concat()));

    let tasks = [
        "Find a note by its words",
        "Find a note by its date",
        "Forget the oldest note",
    ];
    let results = [
        "Solved in every run",
        "Solved in half the runs",
        "Never solved at all",
    ];
    let table = text_of(&[rows(&[(72, &tasks), (320, &results)])]);
    assert!(table.contains("by its date Solved in half"), "{table}");
}

#[test]
fn line_numbers_are_dropped_and_a_table_keeps_its_own() {
    let pages = [
        rows(&[(40, &["8", "9", "10", "11"]), (72, &LEFT)]),
        column(72, 700, &RIGHT) + &column(560, 700, &["012", "013", "014", "015"]),
        rows(&[(40, &["16"]), (72, &["That is all there is to it."])]),
    ];
    let expected = [
        lines(&LEFT),
        lines(&RIGHT),
        lines(&["That is all there is to it."]),
    ];
    assert_eq!(text_of(&pages), expected.join("\u{c}"));

    let fifths =
        column(72, 700, &[LEFT, RIGHT].concat()) + &line(40, 700, 6, "5") + &line(40, 640, 6, "10");
    assert_eq!(text_of(&[fifths]), lines(&[LEFT, RIGHT].concat()));

    let table = rows(&[(72, &["Step", "1", "2", "3"]), (120, &LEFT)]);
    assert!(text_of(&[table]).contains("2 kept, and"));
}

#[test]
fn a_heading_that_counts_or_comes_again_is_no_running_head() {
    for (heads, has_folios) in [
        (&["Prompt 1", "Prompt 2", "Prompt 3"][..], false),
        (&["Our prompt 1", "Our prompt 2", "Our prompt 3"], true),
        (
            &[
                "",
                "",
                "Our prompt 1",
                "Our prompt 2",
                "Our prompt 3",
                "",
                "",
            ],
            false,
        ),
        (&["", "", "Example", "Example", "Example", "", ""], true),
    ] {
        let page = |(head, number): (&&str, u8)| {
            let top = if head.is_empty() { 730 } else { 700 };
            let folio = if has_folios {
                number.to_string()
            } else {
                String::new()
            };
            line(72, 730, 10, head) + &column(72, top, &LEFT) + &line(300, 40, 10, &folio)
        };
        let pages: Vec<String> = heads.iter().zip(1..).map(page).collect();

        for (text, head) in text_of(&pages).split('\u{c}').zip(heads) {
            assert_eq!(text, format!("{head}\n{}", lines(&LEFT)).trim_start());
        }
    }
}

#[test]
fn japanese_in_a_standard_encoding_is_read_and_a_line_s_end_is_no_space() {
    let draw = |y: i32, text: &str| {
        let codes: String = text
            .encode_utf16()
            .map(|code| format!("{code:04x}"))
            .collect();
        format!("BT /F2 10 Tf 72 {y} Td <{codes}> Tj ET\n")
    };
    let pages = [
        draw(715, "概要")
            + &draw(700, "このエージェントは失敗の")
            + &draw(685, "たびに教訓を短く書いて保"),
        draw(700, "存する。古い教訓は決して") + &draw(685, "消されない。"),
    ];

    assert_eq!(
        text_of(&pages),
        "概要\nこのエージェントは失敗のたびに教訓を短く書いて保存する。\n\u{c}古い教訓は決して消されない。\n"
    );
}

#[test]
fn a_file_that_is_locked_only_for_editing_is_read() {
    // RC4 with 40 bits. The owner's password is "owner", and a reader needs none.
    let lock = "/ID [(a) (a)] /Encrypt << /Filter /Standard /V 1 /R 2 /P -44 \
        /O <c92422687facee686e373f10b5c7d04738053152f7e2ee30e11c69ec442576ab> \
        /U <2aef548eada323f2b36c0fa0df1722923602f7aaa1b9a78075e9d329ed1d92c0> >>";
    let content =
        b"\x1a\xfc\x37\x5c\xb7\x66\x0c\xc1\xf0\x8a\x6e\xfa\xed\x44\xcd\x4d\x95\xbe\xe1\x5a\
        \x10\x90\x04\x93\x25\x38\xab\x7e\xc1\xb6\x49\x81\x28\x30\x9e\xb4\xc1\x3c\x1f\xc2\
        \x81\x9d\xd5\x69\x8c\x77\xc7\xa9\xc7\xed\xc6\x39\x22\x5e\x9e";

    let (text, _) = started(pdf_of_streams(&[stream("", content)], lock));
    assert_eq!(text, "Anyone may read these words.\n");
}
