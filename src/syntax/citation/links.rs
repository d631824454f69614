//! Links into repositories, written as Markdown links or spelt out.

use std::collections::HashSet;

use super::link_text::LinkText;
use super::names::SourceNames;
use super::reference::{Citation, CitationKind, Reference};
use crate::diagnostic::text::{Span, Spans};
use crate::syntax::document::Document;
use crate::syntax::identity::Identity;
use crate::syntax::identity::forge::{Forge, GITHUB_RAW};
use crate::syntax::markdown::Link;
use crate::syntax::markdown::inline::{inlines, plain_text, url_at};
use crate::syntax::permalink::{self, Permalink};

/// The links that cite a repository, and the span of every URL that the text spells out.
pub fn find(
    document: &Document,
    names: &dyn SourceNames,
    is_prose: impl Fn(usize) -> bool,
) -> (Vec<Citation>, Vec<Span>) {
    let content = &document.text.content;
    let identities = names.identities();
    let links: Vec<_> = document
        .outline
        .links
        .iter()
        .filter(|link| is_prose(link.span.start))
        .collect();

    let mut citations = Vec::new();
    for link in &links {
        let text = || text_of_link(document, link);
        citations.extend(citation(&link.url, link.span.clone(), text, &identities));
    }

    // A definition spells out the URL of a link that is already counted.
    let linked: Spans = links.iter().map(|link| link.span.clone()).collect();
    let all_links = document.outline.links.iter();
    let targets: HashSet<&str> = all_links.map(|link| link.url.as_str()).collect();
    let spelt_out = spelt_out(document, &identities);
    for span in &spelt_out {
        let url = &content[span.clone()];
        let before =
            content[..span.start].trim_end_matches(|c: char| c.is_whitespace() || c == '<');
        let is_used_definition = before.ends_with("]:") && targets.contains(url);
        if is_prose(span.start) && !linked.contains(span.start) && !is_used_definition {
            citations.extend(citation(url, span.clone(), String::new, &identities));
        }
    }
    (citations, spelt_out)
}

/// The words of a link, as a reader sees them.
pub fn text_of_link(document: &Document, link: &Link) -> String {
    let written = &document.text.content[link.span.clone()];
    plain_text(&inlines(written, &document.outline.definitions))
}

fn citation(
    url: &str,
    span: Span,
    text: impl FnOnce() -> String,
    identities: &[&Identity],
) -> Option<Citation> {
    if url.starts_with(['.', '#']) {
        return None;
    }

    let Some(link) = Permalink::parse(url, identities) else {
        let is_own = identities
            .iter()
            .any(|identity| permalink::leads_into(url, identity) || identity.is_paper_at(url));
        return is_own
            .then(|| Citation::new(CitationKind::Link, span, Reference::Url(url.to_owned())));
    };

    let reference = Reference::Permalink {
        text: LinkText::parse(&text(), &link.place.path),
        link: Box::new(link),
    };
    Some(Citation::new(CitationKind::Link, span, reference))
}

/// Each URL with a scheme, and each without one that starts with the host of a source.
fn spelt_out(document: &Document, identities: &[&Identity]) -> Vec<Span> {
    let start = document.body.start;
    let body = &document.text.content[document.body.clone()];
    let with_scheme = &document.outline.urls;
    let mut urls = Vec::from_iter(with_scheme.iter());

    let own_hosts = identities.iter().filter_map(|identity| identity.location());
    let mut hosts = vec![GITHUB_RAW];
    for (host, _) in own_hosts {
        hosts.push(host);
        hosts.extend(Forge::at(host).map_or(&[][..], |forge| forge.aliases));
    }
    hosts.sort_unstable();
    hosts.dedup();

    for host in hosts {
        let mut done = 0;
        for at in memchr::memmem::find_iter(body.as_bytes(), host) {
            let before = body[..at].strip_suffix("www.").unwrap_or(&body[..at]);
            let is_within_word =
                before.ends_with(|c: char| c.is_alphanumeric() || ".-/@".contains(c));
            if at >= done && !is_within_word && !with_scheme.contains(start + at) {
                let (url, scanned) = url_at(&body[before.len()..]);
                let begin = start + before.len();
                urls.push(begin..begin + url.len());
                done = before.len() + scanned;
            }
        }
    }
    urls
}
