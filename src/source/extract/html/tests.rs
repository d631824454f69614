use super::*;

fn read(page: &str) -> Extracted {
    extract(format!("<!doctype html>{page}").as_bytes()).unwrap()
}

/// The page's lines, with a `|` between them.
fn shown(page: &str) -> String {
    read(page).text.trim_end().replace('\n', "|")
}

#[test]
fn every_part_is_kept_and_no_two_words_become_one() {
    for (page, text) in [
        ("<table><tr><td>a<td>b<tfoot><tr><td>c</table>", "a|b|c"),
        ("<dl><div><dt>a<dd>b</div>c</dl>", "a|b|c"),
        ("<ol><li>a</li><ol><li>b</ol>c</ol>", "a|b|c"),
        ("<p>a<b>b</b> <i> c</i><br>d&nbsp;e", "ab c|d e"),
        ("<p style=display:flex><a>a</a><a>b</a>", "a|b"),
        ("<button>a</button><button>b</button>.", "a b."),
        ("<details><summary>a</summary>b</details>", "a|b"),
        (
            "<svg><title>x</title><text>a</text><text>b</text></svg>",
            "a|b",
        ),
        ("<input value=a><input type=hidden value=x>", "a"),
        (
            "<div><template shadowrootmode=open>a</template></div><template>x</template>",
            "a",
        ),
        ("<pre>a\n\n\tb  <b>c</b></pre>d", "a||\tb  c|d"),
        (
            "<style>b::before { content: 'Not' } b:after { content: '»' }</style><b>so</b>",
            "Not so",
        ),
        ("a <img alt=x> b", "a b"),
    ] {
        assert_eq!(shown(page), text, "{page}");
    }
}

#[test]
fn a_style_that_hides_words_leaves_them_out() {
    for style in [
        "display:none",
        "DISPLAY : /* ; */ None ! important; display: block",
        "visibility:hidden",
        "opacity:0.0",
        "font:0/0 a",
        "position:absolute;left:-9999px",
        "position:absolute;clip:rect(1px, 1px, 1px, 1px)",
        "display:block;height:0;overflow:hidden",
        "display:block;text-indent:-999em",
    ] {
        let inline = read(&format!("a <b style='{style}'><i>x</i></b> b"));
        assert_eq!(inline.text, "a b\n", "{style}");
        assert_eq!(inline.losses, ["1 hidden word was left out"]);
        assert_eq!(
            shown(&format!("<style>b {{ {style} }}</style>a <b>x</b> b")),
            "a b"
        );
    }
    assert_eq!(shown("a<p hidden>x</p><dialog>x</dialog>"), "a");
}

#[test]
fn the_cascade_decides_what_is_hidden() {
    for (sheet, is_shown) in [
        ("#i { display: block } .c { display: none }", true),
        (
            "#i { display: block } .c { display: none !important }",
            false,
        ),
        ("b { display: none } b { display: inline }", true),
        ("p { visibility: hidden } b { visibility: visible }", true),
        ("p { font-size: 0 } b { font-size: 12px }", true),
        ("p { font-size: 0 } b { font-size: 2em }", false),
        ("b { opacity: 0; animation: appear 1s forwards }", true),
        ("b { height: 0; overflow: hidden }", true),
        ("@media print { b { display: none } }", true),
        ("@media (max-width: 40em) { b { display: none } }", true),
        (
            "@media print, screen and (min-width:600px) { b { display: none } }",
            false,
        ),
        (
            "@media not all and (600px <= width < 900px) { b { display: none } }",
            false,
        ),
        (
            "@layer x, y; @layer y { b { display: none } } @layer x { #i { display: block } }",
            false,
        ),
        (
            "b { display: inline } @layer x { #i { display: none } }",
            true,
        ),
        (
            "p { color: red; > .c { @media (width >= 1px) { display: none } } }",
            false,
        ),
        ("b:hover, b::after, [title='a,b'] { display: none }", true),
        ("<!-- i:unknown, b:not(:focus) { display: none } -->", false),
        (r".md\:hover { display: none }", false),
        ("@media print { i { top: 0 } } b { display: none }", false),
        ("html, body { display: none }", true),
        ("b { position: fixed; left: -20em; width: 20em }", false),
        ("@keyframes b { b { opacity: 0 } }", true),
    ] {
        let page = format!("<style>{sheet}</style>a<p><b id=i class='c md:hover'>word</b>");
        assert_eq!(shown(&page).contains("word"), is_shown, "{sheet}");
    }
}

#[test]
fn position_and_strokes_are_written_out() {
    for (page, text) in [
        ("It is <del>not ever</del> so", "It is ~~not~~ ~~ever~~ so"),
        ("<s>30</s><ins>7</ins>", "~~30~~7"),
        (
            "<b style='text-decoration:line-through'><i>a</i></b>",
            "~~a~~",
        ),
        ("10<sup>-6</sup> H<sub>2</sub>O", "10⁻⁶ H₂O"),
        (
            "2<sup>n+1</sup> x<sub>i</sub>y 10<sup>1.5</sup>",
            "2^(n+1) x_i y 10^1.5",
        ),
        ("10<span style=vertical-align:super>6</span>", "10⁶"),
        ("in 2020<sup><a>[3]</a></sup>", "in 2020[3]"),
    ] {
        assert_eq!(shown(page), text);
    }
}

#[test]
fn a_formula_is_read_once_with_its_structure() {
    let half = "<mfrac><mn>1</mn><mn>2</mn></mfrac>";
    for (formula, text) in [
        (
            "<semantics><mn>5</mn><annotation>5</annotation></semantics>",
            "5",
        ),
        (&format!("<mn>3</mn><mo>&#x2064;</mo>{half}"), "3 1/2"),
        (&format!("<msup>{half}<mi>n</mi></msup>"), "(1/2)^n"),
        (
            "<mfrac><mrow><mi>a</mi><mo>+</mo><mi>b</mi></mrow><mn>2</mn></mfrac>",
            "(a+b)/2",
        ),
        ("<msubsup><mi>x</mi><mi>i</mi><mn>2</mn></msubsup>", "x_i²"),
        (
            "<msqrt><mn>2</mn><mi>x</mi></msqrt><mphantom><mn>0</mn></mphantom>",
            "√(2x)",
        ),
        (
            "<mmultiscripts><mi>C</mi><mprescripts/><mn>6</mn><mn>14</mn></mmultiscripts>",
            "₆¹⁴ C",
        ),
        (
            "<mtable><mtr><mtd>1</mtd><mtd>2</mtd></mtr><mtr><mtd>3</mtd></mtr></mtable>",
            "1 2; 3",
        ),
    ] {
        assert_eq!(shown(&format!("<math>{formula}</math>")), text);
    }

    let twice = format!("<b><i hidden><math>{half}</math></i><i aria-hidden=true>21</i></b>");
    assert_eq!(shown(&twice), "1/2");
}

#[test]
fn what_cannot_be_told_is_noted() {
    assert!(
        read("<style>p { color: red }</style><script>x</script><p>a")
            .losses
            .is_empty()
    );
    for (page, loss) in [
        (
            "<link rel=stylesheet href=a.css>",
            "1 style sheet was not read",
        ),
        (
            "<style>@import 'a.css';</style>",
            "1 style sheet was not read",
        ),
        (
            "<style>@container (width > 1px) { p { display: none } }</style>",
            "1 style rule",
        ),
        ("<iframe src=a.html>x</iframe>", "1 frame was not read"),
        ("<noscript>b c</noscript>", "2 words were kept that only"),
        ("<b style=color:#FFF>b</b>", "1 word was kept whose colour"),
    ] {
        let losses = read(&format!("<p>a</p>{page}")).losses;
        assert!(
            matches!(&losses[..], [only] if only.starts_with(loss)),
            "{losses:?}"
        );
    }
}

#[test]
fn a_page_is_read_in_the_charset_that_it_declares() {
    for (page, text) in [
        (
            &b"<!-- <meta charset=gbk> --><meta charset=latin1>caf\xe9"[..],
            "café\n",
        ),
        (
            b"<meta http-equiv=content-type content='text/html; charset=Shift_JIS'>\x93\xfa",
            "日\n",
        ),
        (
            b"<?xml version='1.0' encoding='latin1'?><script src='a'/>caf\xe9",
            "café\n",
        ),
        (b"\xef\xbb\xbf<meta charset=latin1>caf\xc3\xa9", "café\n"),
        (b"<meta charset=utf-16>caf\xc3\xa9", "café\n"),
    ] {
        assert_eq!(extract(page).unwrap().text, text);
    }
}

#[test]
fn a_page_that_is_not_in_its_charset_is_refused() {
    for page in [
        &b"<meta charset=latin1>caf\xc3\xa9"[..],
        b"<meta charset=gbk>\xff",
    ] {
        assert!(
            extract(page)
                .unwrap_err()
                .0
                .starts_with("declares the charset")
        );
    }
}

#[test]
fn unclosed_tags_may_nest_without_limit() {
    assert_eq!(shown(&format!("{}a", "<span>".repeat(10_000))), "a");
}

#[test]
fn a_shell_that_asks_for_scripts_is_refused() {
    assert!(extract(b"<body><noscript>Turn scripts on.</noscript><div id=root></div>").is_err());
}
