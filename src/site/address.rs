//! Where each page lives, and which of a document's links may stay links.

use std::collections::{HashMap, HashSet};

use percent_encoding::{percent_decode_str, utf8_percent_encode};
use serde::Serialize;

use super::landmarks::Landmarks;
use crate::diagnostic::wording::NOT_IN_URI_PATH;
use crate::io::view::View;
use crate::model::layout::{DocumentKind, ReviewPath};
use crate::model::path::BasePath;
use crate::model::run_id::RunId;
use crate::publication::images::{self, Image};
use crate::publication::{Lineage, Publication};
use crate::syntax::paths;

/// The way from a review's or a result's page to the top of the site.
pub const TO_ROOT: &str = "../";

/// The path of a review's page in the site.
pub fn review_page(review: &ReviewPath) -> String {
    format!("reviews/{}.html", review.stem())
}

/// The path of a result's page in the site.
pub fn result_page(run: &RunId) -> String {
    format!("results/{run}.html")
}

/// The path of the script that holds a publication's text for the search.
pub fn search_script(run: &RunId) -> String {
    format!("search/{run}.js")
}

/// The URL of a file of the site, from its top.
pub fn from_root(path: &str) -> String {
    utf8_percent_encode(path, NOT_IN_URI_PATH).to_string()
}

/// The URL of a file of the site, from a review's or a result's page.
pub fn from_document(path: &str) -> String {
    format!("{TO_ROOT}{}", from_root(path))
}

/// A result in a list. Its `url` starts at the top of the site.
#[derive(Serialize)]
pub struct AnalysisLink<'a> {
    system: &'a str,
    run: &'a RunId,
    revision: &'a str,
    url: String,
}

impl<'a> AnalysisLink<'a> {
    pub fn of(publication: &'a Publication) -> Self {
        Self {
            system: &publication.system,
            run: &publication.run,
            revision: &publication.revision,
            url: from_root(&result_page(&publication.run)),
        }
    }
}

/// Whether `url` leads to the web. Any other scheme could run code or open a local file.
pub fn is_web(url: &str) -> bool {
    has_prefix(url, "https://") || has_prefix(url, "http://")
}

fn has_prefix(url: &str, prefix: &str) -> bool {
    let start = url.get(..prefix.len());
    start.is_some_and(|start| start.eq_ignore_ascii_case(prefix))
}

/// The page of each document that the site has, by the document's path in the knowledge base.
#[derive(Default)]
pub struct SiteMap(HashMap<BasePath, (DocumentKind, String)>);

impl SiteMap {
    pub fn of(lineage: &Lineage) -> Self {
        let mut pages = HashMap::new();
        for Publication { review, .. } in &lineage.current {
            pages.insert(review.path(), (DocumentKind::Review, review_page(review)));
        }
        for Publication { run, .. } in lineage.current.iter().chain(&lineage.superseded) {
            pages.insert(run.retained(), (DocumentKind::Result, result_page(run)));
        }
        Self(pages)
    }

    /// The URL of a run's result from another document's page, if the site has it.
    pub fn result_url(&self, run: &RunId) -> Option<String> {
        let (_, page) = self.0.get(&run.retained())?;
        Some(from_document(page))
    }
}

/// Turns the links of one document into links of its page.
pub struct LinkResolver<'a> {
    map: &'a SiteMap,
    view: &'a View<'a>,
    document_path: &'a str,
    /// The IDs on each page that a link with a fragment has led to.
    ids: HashMap<BasePath, HashSet<String>>,
    /// The images that the page shows, by their paths in the site.
    pub images: HashMap<String, Image>,
}

impl<'a> LinkResolver<'a> {
    pub fn new(map: &'a SiteMap, view: &'a View<'a>, document_path: &'a str) -> Self {
        Self {
            map,
            view,
            document_path,
            ids: HashMap::new(),
            images: HashMap::new(),
        }
    }

    /// The URL of the site's copy of an image. `None` for one that it may not show.
    pub fn image(&mut self, url: &str) -> Option<String> {
        let image = images::read(self.view, &images::path_of(url, self.document_path)?)?;
        let path = format!("images/{}.{}", image.file.digest(), image.extension);
        let url = from_document(&path);
        self.images.insert(path, image);
        Some(url)
    }

    /// `None` if `url` is not safe to follow, or leads to a file that the site lacks.
    pub fn resolve(&mut self, url: &str) -> Option<String> {
        if is_web(url) || has_prefix(url, "mailto:") {
            return Some(url.to_owned());
        }

        let (relative, fragment) = url.split_once('#').unwrap_or((url, ""));
        let relative = relative.split('?').next().unwrap_or(relative);
        let relative = percent_decode_str(relative).decode_utf8_lossy();
        let path = match relative.strip_prefix('/') {
            Some(from_top) => paths::join("", from_top),
            None if relative.is_empty() => self.document_path.to_owned(),
            None => paths::join(paths::parent(self.document_path), &relative),
        };
        let path = BasePath::new(path);

        let (kind, page) = self.map.0.get(&path)?;
        let page = from_document(page);
        match self.id_named(fragment, &path, *kind) {
            Some(id) => Some(format!("{page}#{id}")),
            None => Some(page),
        }
    }

    fn id_named(&mut self, fragment: &str, path: &BasePath, kind: DocumentKind) -> Option<String> {
        if fragment.is_empty() {
            return None;
        }

        if !self.ids.contains_key(path) {
            let document = self.view.read(path).ok()??.document().ok()?;
            let ids = Landmarks::of(&document, kind).ids();
            self.ids.insert(path.clone(), ids);
        }

        // A forge ignores the case of a fragment.
        let ids = &self.ids[path];
        let fragment = percent_decode_str(fragment).decode_utf8_lossy();
        [
            fragment.to_string(),
            fragment.to_lowercase(),
            fragment.to_uppercase(),
        ]
        .into_iter()
        .find(|id| ids.contains(id))
    }
}
