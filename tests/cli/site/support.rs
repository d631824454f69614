//! Builds a site, and holds every page of it to the rules that all pages share.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::Regex;

use crate::support::{Kb, Run, put, read, swap, tree};

pub const REVIEW_PAGE: &str = "reviews/notekeeper.html";

static TAG: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"<(/?)([a-z0-9]+)([^<>]*)>").unwrap());

pub fn sealing_kb() -> Kb {
    let kb = Kb::new();
    put(kb.path("aas.yaml"), "seal: git\n");
    kb
}

/// Publishes a run whose review ends in `markdown`.
pub fn publish_review(kb: &Kb, markdown: &str) -> Run {
    let run = kb
        .start()
        .written_with("review", |text| swap(text, "SLOT", markdown));
    run.aas("publish", &[]).ok();
    run
}

/// Adds a result that no review pins, which the site shows whatever its body says.
pub fn add_superseded(like: &Run, number: usize, body: &str) -> String {
    let id = format!("AAS-2026-01-01-notekeeper-{number:02}");
    let path = format!("kb/reports/retained/agentic-system-analysis/{id}/result.md");
    let result = read(like.retained()).replace(&like.id, &id);
    put(like.kb.path(&path), swap(&result, "SLOT", body));
    format!("results/{id}.html")
}

pub struct Site(pub PathBuf);

impl Site {
    #[track_caller]
    pub fn build(kb: &Kb, options: &[&str]) -> Self {
        kb.aas(&[&["site", "--out=../site"], options].concat()).ok();
        let site = Self(kb.folder.join("site"));
        site.assert_sound();
        site
    }

    pub fn page(&self, name: &str) -> String {
        read(self.0.join(name))
    }

    /// Each page nests as HTML requires, and each link leads to a file and an ID that are there.
    fn assert_sound(&self) {
        let names = tree(&self.0).into_keys();
        let pages: HashMap<PathBuf, String> = names
            .filter(|name| name.ends_with(".html"))
            .map(|name| (self.0.join(&name), self.page(&name)))
            .collect();
        let ids: HashMap<&Path, HashSet<&str>> = pages
            .iter()
            .map(|(path, html)| (path.as_path(), unique_ids(html)))
            .collect();

        for (path, html) in &pages {
            assert_nests(html);
            assert!(html.contains("default-src 'none'"));
            for panel in values(html, "popovertarget") {
                assert!(ids[path.as_path()].contains(panel));
            }

            let urls = [values(html, "href"), values(html, "data-index")].concat();
            let is_relative = |url: &&str| !url.starts_with("http") && !url.starts_with("mailto:");
            for url in values(html, "src")
                .into_iter()
                .chain(urls.into_iter().filter(is_relative))
            {
                let (file, id) = url.split_once('#').unwrap_or((url, ""));
                let target = match percent_decode_str(file).decode_utf8().unwrap() {
                    file if file.is_empty() => path.clone(),
                    file => path.with_file_name(&*file).canonicalize().expect(url),
                };
                assert!(target.starts_with(&self.0), "{url} leaves the site");
                assert!(
                    id.is_empty() || ids[target.as_path()].contains(id),
                    "{url} in {path:?}"
                );
            }
        }
    }
}

/// Every value of an attribute.
pub fn values<'a>(html: &'a str, attribute: &str) -> Vec<&'a str> {
    let opening = format!(" {attribute}=\"");
    let rests = html.split(&opening).skip(1);
    rests.map(|rest| rest.split('"').next().unwrap()).collect()
}

/// What stands between the first `opening` and the next `closing`.
#[track_caller]
pub fn between<'a>(html: &'a str, opening: &str, closing: &str) -> &'a str {
    let (_, rest) = html.split_once(opening).expect(opening);
    rest.split_once(closing).expect(closing).0
}

/// The characters that a reader sees.
pub fn text(html: &str) -> String {
    TAG.replace_all(html, "")
        .replace("&lt;", "<")
        .replace("&gt;", ">")
        .replace("&quot;", "\"")
        .replace("&amp;", "&")
}

fn unique_ids(html: &str) -> HashSet<&str> {
    let mut ids = HashSet::new();
    for id in values(html, "id") {
        assert!(ids.insert(id), "the ID {id} occurs twice in {html}");
    }
    ids
}

fn assert_nests(html: &str) {
    const EMPTY: [&str; 7] = ["img", "meta", "link", "br", "hr", "input", "rect"];
    const BLOCKS: [&str; 9] = [
        "p",
        "div",
        "figure",
        "pre",
        "ul",
        "ol",
        "blockquote",
        "section",
        "details",
    ];
    const LIVE: [&str; 2] = ["a", "button"];

    let mut open: Vec<&str> = Vec::new();
    for tag in TAG.captures_iter(html) {
        let name = tag.get(2).unwrap().as_str();
        if &tag[1] == "/" {
            assert_eq!(open.pop(), Some(name), "{html}");
        } else if !EMPTY.contains(&name) {
            let is_in = |names: &[&str]| open.iter().any(|outer| names.contains(outer));
            assert!(
                !(BLOCKS.contains(&name) && is_in(&["p"])),
                "<{name}> in <p> in {html}"
            );
            assert!(
                !(LIVE.contains(&name) && is_in(&LIVE)),
                "<{name}> in a link in {html}"
            );
            open.push(name);
        }
    }
    assert!(open.is_empty(), "{html}");
}
