//! From a page's bytes to its tree of elements.

use std::borrow::Cow;
use std::sync::LazyLock;

use encoding_rs::{Encoding, UTF_8};
use html5ever::tendril::TendrilSink;
use html5ever::{ParseOpts, Parser, TokenizerResult};
use regex::Regex;
use scraper::{Html, HtmlTreeSink};

use crate::source::extract::extracted::Unreadable;

/// Reads the page in the charset that it declares, and in UTF-8 if it declares none.
pub fn page(bytes: &[u8]) -> Result<Html, Unreadable> {
    let declared = declared_charset(&String::from_utf8_lossy(bytes));
    let (text, charset, is_malformed) = declared.unwrap_or(UTF_8).decode(bytes);

    // A page that was saved anew as UTF-8 often keeps its old declaration, and would be garbled.
    let is_saved_anew = charset != UTF_8 && !bytes.is_ascii() && str::from_utf8(bytes).is_ok();
    if is_malformed || is_saved_anew {
        return Err(Unreadable::because(match declared {
            Some(_) => format!(
                "declares the charset {}, but is written in another",
                charset.name()
            ),
            None => "is not UTF-8, and declares no charset".to_owned(),
        }));
    }
    Ok(parser().one(&*with_end_tags(&text)))
}

fn parser() -> Parser<HtmlTreeSink> {
    let mut options = ParseOpts::default();
    options.tree_builder.scripting_enabled = false;
    html5ever::parse_document(HtmlTreeSink::new(Html::new_document()), options)
}

fn declared_charset(page: &str) -> Option<&'static Encoding> {
    static XML_DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"^<\?xml[^>]*encoding=["']([^"']+)"#).expect("the pattern is valid")
    });
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    let named = |label: &str| Encoding::for_label(label.as_bytes()).map(Encoding::output_encoding);

    let parser = parser();
    parser.input_buffer.push_back(page.into());
    loop {
        match parser.tokenizer.feed(&parser.input_buffer) {
            TokenizerResult::EncodingIndicator(label) if named(&label).is_some() => {
                return named(&label);
            }
            TokenizerResult::Done => return named(&XML_DECLARATION.captures(page)?[1]),
            _ => {}
        }
    }
}

/// In XHTML `<script/>` is whole, but an HTML parser takes the rest of the page for its content.
fn with_end_tags(page: &str) -> Cow<'_, str> {
    static EMPTY_ELEMENT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"<([a-z][a-z0-9]*)(\s[^<>]*)?/>").expect("the pattern is valid")
    });

    if page.starts_with("<?xml") {
        EMPTY_ELEMENT.replace_all(page, "<$1$2></$1>")
    } else {
        page.into()
    }
}
