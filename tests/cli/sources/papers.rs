//! A PDF is frozen as the text that a person would type from it.

use std::fs;
use std::path::Path;

use super::pdf_file::{FI, column, line, pdf, pdf_of_streams, stream};
use super::steps::*;
use crate::support::{IDENTITY, Kb, Run, commit, digest, edit, put, read, swap, tree};

/// Its sentences cross a column, a footnote, a page, a running head and a figure.
fn paper() -> Vec<u8> {
    let margins = |number: i32| {
        line(72, 760, 10, "Notes on Notekeeper") + &line(300, 40, 10, &number.to_string())
    };
    let ligature = format!("The agent's {FI}le is long-lived. It");

    let first = [
        margins(1),
        column(
            72,
            700,
            &[
                &ligature,
                "stays there.",
                "Each turn begins with an explicit re-",
            ],
        ),
        line(72, 660, 8, "1 A footnote on turns."),
        column(
            330,
            700,
            &[
                "trieval of every note, and so a long-",
                "lived note wins.",
                "Nothing is ever forgotten unless the",
            ],
        ),
    ];
    let second = [
        margins(2),
        line(100, 700, 8, "notes model"),
        column(72, 680, &["Figure 1: How the notes reach a model."]),
        column(
            72,
            650,
            &[
                "user deletes the file, which is rare",
                "in practice.",
                "We set the time to live to one whole",
            ],
        ),
    ];
    let third = [
        margins(3),
        column(72, 700, &["day in all of the runs that we report", "here."]),
    ];
    pdf(&[first.concat(), second.concat(), third.concat()])
}

fn quote(text: &str, place: &str) -> String {
    format!("> {text}\n> --- `{place}`")
}

/// A run of the usual repository and a paper, whose result quotes the paper.
fn citing(kb: &Kb, file: &Path) -> Run {
    let run = kb.start();
    add_paper(&run, "paper", file).ok();

    let block = quote("We set the time to live to one whole day", "paper#page=2");
    run.written_with("result", |text| swap(text, "SLOT", &block))
}

#[test]
fn the_text_reads_as_a_person_would_type_it() {
    let kb = Kb::new();
    let started = start_on(&kb, &saved(&kb, "paper.pdf", paper()), &[]);

    assert_eq!(codes(&started), [""; 0]);
    insta::assert_snapshot!(frozen_text(&started).replace('\u{c}', "<page>\n"), @r"
    Notes on Notekeeper
    The agent's file is long-lived. It
    stays there.
    Each turn begins with an explicit retrieval
    of every note, and so a long-lived
    note wins.
    1 A footnote on turns.
    Nothing is ever forgotten unless the
    <page>
    user deletes the file, which is rare
    in practice.
    notes model
    Figure 1: How the notes reach a model.
    We set the time to live to one whole
    <page>
    day in all of the runs that we report
    here.
    ");
}

#[test]
fn a_formula_stays_inside_its_sentence() {
    let kb = Kb::new();
    let first = column(
        72,
        700,
        &[
            "Notes decay, as they do in people.",
            "The score of a note is then taken as",
        ],
    );
    let second = line(140, 700, 10, "s = 1 / t")
        + &column(
            72,
            670,
            &[
                "where t is the age of the note in all",
                "of its hours, counted from its writing",
                "on.",
            ],
        );

    let text = frozen_text(&start_on(
        &kb,
        &saved(&kb, "p.pdf", pdf(&[first, second])),
        &[],
    ));
    assert!(text.contains("taken as\n\u{c}s = 1 / t\nwhere"), "{text}");
}

#[test]
fn the_text_is_kept_in_the_cache_and_the_original_may_go() {
    let kb = Kb::new();
    let file = saved(&kb, "2401.00001v2", paper());
    let original = digest(&file);

    // Whatever its name, it is known by its content.
    let started = start_on(&kb, &file, &[]);
    let (run, json) = (kb.run_of(&started), started.json());
    let text = json["source"]["path"].as_str().unwrap();
    assert!(Path::new(text).starts_with(kb.path("kb/reports/state/agentic-system-sources")));
    assert_eq!(json["source"]["sha256"], digest(text));
    assert_eq!(json["original"]["sha256"], original);

    // It is cited under the original's name, and by page.
    let moved = kb.folder.join("moved.pdf");
    fs::rename(&file, &moved).unwrap();
    run.aas("source quote", &["--text", "in practice."])
        .ok()
        .says("`2401.00001v2#page=2`");

    // If the cache is lost, the original stands in for the text.
    fs::remove_file(text).unwrap();
    run.aas("source grep", &["practice"])
        .refused("source-unreachable");
    kb.aas(&["source", "bind", PAPER, arg(&moved)]).ok();
    run.aas("source grep", &["practice"])
        .ok()
        .says("in practice.");
}

#[test]
fn a_file_without_usable_text_is_refused_and_opens_no_run() {
    let kb = Kb::new();
    let words = column(72, 700, &["Enough words to count as a page of text."]);
    let page = stream("", words.as_bytes());
    let lock = "/Encrypt << /Filter /Standard /V 1 /R 2 /O (a) /U (b) /P -1 >> /ID [(a) (a)]";
    let whole = paper();
    let before = tree(&kb.root);

    for (content, cause) in [
        (Vec::new(), "is empty"),
        (b"PK\x03\x04\0\0".to_vec(), "is binary"),
        (b"\xff\xfea\0".to_vec(), "is UTF-16"),
        (whole[..whole.len() - 400].to_vec(), "its end is missing"),
        (b"%PDF-1.4\n%%EOF".to_vec(), "is damaged"),
        (
            pdf_of_streams(std::slice::from_ref(&page), lock),
            "is encrypted",
        ),
        (
            pdf_of_streams(&[page, stream("/Filter /Odd", b"x")], ""),
            "is damaged: page 2",
        ),
        (
            pdf(&[line(300, 40, 10, "1"), String::new()]),
            "next to no text",
        ),
        (pdf(&vec![String::new(); 5001]), "limit of 5000 pages"),
    ] {
        let is_pdf = content.starts_with(b"%PDF");
        let output = start_on(&kb, &saved(&kb, "paper.pdf", content), &[]);

        output.refused("capture-unreadable").says(cause);
        assert_eq!(output.text().contains("pdftotext -raw"), is_pdf);
        assert_eq!(tree(&kb.root), before);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_pdf_that_exhausts_memory_is_a_finding() {
    let kb = Kb::new();

    // Each pair of bytes stands for 128 spaces, so twice over, 200 KB stand for 800 MB.
    let filters = "/Filter [/RunLengthDecode /RunLengthDecode]";
    let bomb = stream(filters, &[0x81; 200_000]);
    let file = saved(&kb, "paper.pdf", pdf_of_streams(&[bomb], ""));

    start_on(&kb, &file, &[])
        .refused("capture-unreadable")
        .says("pdftotext");
}

#[test]
fn what_was_lost_gets_a_note() {
    let kb = Kb::new();
    let words = column(
        72,
        700,
        &[
            "A page with one \\001 glyph that its font",
            "does not name at all.",
        ],
    );
    let started = start_on(&kb, &saved(&kb, "p.pdf", pdf(&[words, String::new()])), &[]);

    assert_eq!(codes(started.ok()), ["capture-incomplete"; 2]);
    started
        .says("glyphs on page 1")
        .says("no text was found on page 2");
}

#[test]
fn a_preview_extracts_but_keeps_nothing() {
    let kb = Kb::new();
    let file = saved(&kb, "paper.pdf", paper());
    let run = kb.start_with("Paper", &[]);
    let before = tree(&kb.root);

    let preview = run.aas(
        "preview",
        &[&["freeze"], &capture_flags(&file)[..]].concat(),
    );
    preview.ok().says(&format!("--capture={}", arg(&file)));
    assert_eq!(tree(&kb.root), before);
}

#[test]
fn a_clone_verifies_against_the_original_and_no_other() {
    let kb = Kb::new();
    let file = saved(&kb, "paper.pdf", paper());
    let run = citing(&kb, &file);
    run.aas("publish", &[]).ok();
    run.aas("handoff", &[]).ok().says(&digest(&file));

    let clone = fresh_clone(&kb);
    let given = format!("--source={PAPER}={}", arg(&file));
    let verified = clone.aas(&["verify", "--strict", "--json", &given]);
    assert_eq!(quote_counts(verified.ok())[0], 1);

    // The same text in other bytes is not what was published.
    put(&file, [paper(), b"\n".to_vec()].concat());
    clone.aas(&["verify", &given]).refused("capture-changed");
}

/// Publishes a run as if `extractor` had read "week" where this version reads "day".
fn published_with_other_text(kb: &Kb, file: &Path, extractor: &str) {
    let run = kb.start();
    let added = add_paper(&run, "paper", file);
    added.ok();
    let listed = run.aas("inspect", &["--json"]).json();
    let source = &listed["further_sources"][0];

    let text = source["path"].as_str().unwrap();
    put(text, swap(&read(text), "day", "week"));

    // The text's digest stands in the run state, and in the text's path.
    let (before, after) = (source["sha256"].as_str().unwrap(), digest(text));
    put(text.replace(before, &after), read(text));
    let state = run.file("run-state.md");
    put(&state, read(&state).replace(before, &after));
    let own = source["original"]["extractor"].as_str().unwrap();
    edit(&state, own, &extractor.replace("OWN", own));

    // Adding it again is no error, and the run keeps its text.
    add_paper(&run, "paper", file).ok();

    let blocks = [
        quote("in practice.", "paper#page=2"),
        quote("one whole week", "paper#page=2"),
    ];
    let run = run.written_with("result", |text| swap(text, "SLOT", &blocks.join("\n\n")));
    run.aas("publish", &[]).ok();
}

#[test]
fn what_another_extractor_found_is_skipped_and_not_called_false() {
    let kb = Kb::new();
    let file = saved(&kb, "paper.pdf", paper());
    published_with_other_text(&kb, &file, "pdfboss 1.0.0+1");

    let clone = fresh_clone(&kb);
    let given = format!("--source={PAPER}={}", arg(&file));
    let without = quote_counts(&clone.aas(&["verify", "--json"]));
    let verified = clone.aas(&["verify", "--json", &given]);

    // Of the paper's two quotes, the one that both texts have is proved.
    verified
        .ok()
        .says("extractor-differs")
        .says("pdfboss 1.0.0+1");
    assert_eq!(quote_counts(&verified), [without[0] + 1, without[1] - 1]);
    clone.aas(&["verify", "--strict", &given]).exits(1);
}

#[test]
fn a_skipped_quote_does_not_meet_the_demand_for_its_source() {
    let kb = Kb::new();
    let file = saved(&kb, "paper.pdf", paper());
    put(kb.path("README.md"), "Reviews\n");
    let before = commit(&kb.root);
    published_with_other_text(&kb, &file, "other 0.0");

    let clone = fresh_clone(&kb);
    let given = format!("--source={PAPER}={}", arg(&file));
    let repository = format!("--source={IDENTITY}={}", arg(&kb.source));
    let verify = |more: &[&str]| clone.aas(&[&["verify", &given, &repository], more].concat());

    verify(&["--require-sources"]).refused("extractor-differs");
    verify(&["--require-sources=changed", "--since", &before]).refused("extractor-differs");
    verify(&["--require-sources=changed", "--since", "HEAD"]).ok();
}

#[test]
fn a_seal_outranks_extracting_again_unless_it_is_new() {
    let kb = Kb::new();
    let file = saved(&kb, "paper.pdf", paper());
    put(kb.path("aas.yaml"), "seal: all\n");
    let before = commit(&kb.root);
    published_with_other_text(&kb, &file, "pdfboss 1.0.0+1");

    let clone = fresh_clone(&kb);
    let given = format!("--source={PAPER}={}", arg(&file));
    let verify = |more: &[&str]| clone.aas(&[&["verify", &given], more].concat());

    let verified = verify(&["--require-sources", "--strict", "--json"]);
    assert_eq!(quote_counts(verified.ok())[1], 0);
    verified.says("the seal's text was used");
    verify(&["--require-sources=changed", "--since", &before]).refused("extractor-differs");
}

#[test]
fn other_text_from_the_same_extractor_is_an_error() {
    let kb = Kb::new();
    let file = saved(&kb, "paper.pdf", paper());
    published_with_other_text(&kb, &file, "OWN");

    let given = format!("--source={PAPER}={}", arg(&file));
    fresh_clone(&kb)
        .aas(&["verify", &given])
        .refused("capture-changed");
}

#[test]
fn a_running_head_is_known_by_its_page_number_and_a_heading_stays() {
    let kb = Kb::new();
    let page =
        |head: &str, text: &str| line(72, 760, 10, head) + &column(72, 700, &[text, "and", "so"]);
    let pages = [
        page("Draft, not for print", "A thesis starts with a long line"),
        page("1.1 Aims 12", "then has one more line of words"),
        page("13 CHAPTER 1", "then yet another line of words"),
        page("1.2 A VERY LONG HEAD14", "then the last line of its words"),
        page("15 CHAPTER 1", "then the very last of its words"),
        page("2 Results", "that all follow from its methods"),
    ];

    let text = frozen_text(&start_on(&kb, &saved(&kb, "p.pdf", pdf(&pages)), &[]));
    let starts: Vec<&str> = text.split('\u{c}').map(|page| &page[..4]).collect();
    assert_eq!(starts, ["Draf", "then", "then", "then", "then", "2 Re"]);
}

#[test]
fn any_damage_gives_a_run_or_a_finding() {
    let kb = Kb::new();
    let whole = paper();

    // Sixteen bytes are overwritten at each of many places, from the header to the trailer.
    let mut opened = 0;
    for start in (8..whole.len() - 16).step_by(131) {
        let mut damaged = whole.clone();
        damaged[start..start + 16].copy_from_slice(b"<<[(9999999999 R");

        let output = start_on(&kb, &saved(&kb, "paper.pdf", damaged), &[]);
        if output.code == 0 {
            opened += 1;
        } else {
            output.refused("capture-unreadable");
        }
    }

    let status = kb.aas(&["status", "--json"]).json();
    assert_eq!(status["runs"].as_array().unwrap().len(), opened);
}
