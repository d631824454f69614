//! A saved web page is frozen as it reads, or as it is.

use super::steps::*;
use crate::support::{Kb, digest};

const PAGE: &str = "<!doctype html><style>p { color: red }</style><script>secret()</script>
<h1>Memory</h1>
<p>It <b>never</b> for&shy;gets &amp;
   <a href=https://example.org>never lies</a>: Vec&lt;Note&gt;.</p>
<ul><li>One<li>Two</ul><section>Three</section><NAV class=a>Four</NAV>
<noscript><img src=tracker></noscript>
<table><caption>Settings</caption><tr><td>Time to live<td>24 hours</table>
<pre>def step():
    pass</pre>
";

#[test]
fn with_text_it_is_frozen_as_it_reads() {
    let kb = Kb::new();
    let clean = frozen_text(&start_on(&kb, &saved(&kb, "a.html", PAGE), &["--text"]));
    let lines: Vec<&str> = clean.lines().filter(|line| !line.is_empty()).collect();
    assert_eq!(
        lines,
        [
            "Memory",
            "It never forgets & never lies: Vec<Note>.",
            "One",
            "Two",
            "Three",
            "Four",
            "Settings",
            "Time to live",
            "24 hours",
            "def step():",
            "    pass"
        ]
    );

    // How it was saved makes no difference.
    let windows = format!("\u{feff}{}", PAGE.replace('\n', "\r\n"));
    let started = start_on(&kb, &saved(&kb, "page", windows), &["--text"]);
    assert_eq!(frozen_text(&started), clean);
}

#[test]
fn without_text_its_bytes_are_frozen_with_a_note() {
    let kb = Kb::new();
    let file = saved(&kb, "a.html", PAGE);
    let started = start_on(&kb, &file, &[]);

    assert_eq!(started.ok().json()["source"]["sha256"], digest(&file));
    assert_eq!(codes(&started), ["capture-markup"]);
}

#[test]
fn plain_text_is_not_read_as_a_page() {
    let kb = Kb::new();
    for name in ["a.md", "a.log", "notes"] {
        let started = start_on(&kb, &saved(&kb, name, "Vec<Note>\n"), &["--text"]);
        assert_eq!(frozen_text(&started), "Vec<Note>\n");
    }
}

#[test]
fn a_page_that_cannot_be_read_is_refused() {
    let kb = Kb::new();
    for (content, cause) in [
        (&b"<html><script>draw()</script>"[..], "shows no text"),
        (b"<html><p>caf\xe9", "is not UTF-8"),
        (
            b"<html><meta charset=latin1>caf\xc3\xa9",
            "declares the charset",
        ),
    ] {
        let output = start_on(&kb, &saved(&kb, "a.html", content), &["--text"]);
        output.refused("capture-unreadable").says(cause);
    }
}

/// The allocator must neither take the extractor's memory for itself, nor lend it more.
#[test]
#[cfg(target_os = "linux")]
fn the_extractor_has_the_memory_that_the_manual_says() {
    let kb = Kb::new();
    let start_with = |comments: usize| {
        let page = format!("<!doctype html><p>Hello</p>{}", "<!>".repeat(comments));
        start_on(&kb, &saved(&kb, "a.html", page), &["--text"])
    };

    // Each takes about 150 bytes.
    start_with(4_300_000).exits(1).says("400 MiB");
    assert_eq!(frozen_text(start_with(1_100_000).ok()), "Hello\n");
}
