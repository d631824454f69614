//! The many addresses of one paper: arXiv's pages and versions, and the spellings of a DOI.

use std::sync::LazyLock;

use percent_encoding::{percent_decode_str, utf8_percent_encode};
use regex::Regex;

use crate::diagnostic::wording::NOT_IN_URI_PATH;

/// A paper, as an address names it.
#[derive(Clone, Debug, PartialEq)]
pub enum Paper {
    Arxiv {
        id: String,
        /// Such as `v2`.
        version: Option<String>,
    },
    /// In lower case, since case does not tell DOIs apart.
    Doi(String),
}

impl Paper {
    pub fn parse(address: &str) -> Option<Self> {
        static DOI: LazyLock<Regex> = LazyLock::new(|| {
            let start = r"(?:https?://)?(?:dx\.|www\.)?doi\.org/|(?:urn:)?doi:? ?|info:doi/";
            Regex::new(&format!(r"^(?:{start})?(10\.[0-9.]{{4,}}/\S+?)/?$"))
                .expect("the pattern is valid")
        });
        static ARXIV: LazyLock<Regex> = LazyLock::new(|| {
            let site = r"(?:https?://)?(?:www\.|export\.)?arxiv\.org/(?:abs|pdf|html)/";
            // An old ID may have a subject class, as in `math.GT/0309136`, which is no part of it.
            let id = r"(?:([a-z-]+)(?:\.[a-z-]+)?(/[0-9]{7})|([0-9]{4}\.[0-9]{4,5}))";
            let start = format!(r"{site}|arxiv: ?|10\.48550/arxiv\.");
            Regex::new(&format!(r"^(?:{start}){id}(v[0-9]+)?(?:\.pdf)?/?$"))
                .expect("the pattern is valid")
        });

        let mut address = address.to_lowercase();
        // Most addresses are no paper's, and this spares them the patterns.
        if !address.contains("arxiv") && !address.contains("10.") {
            return None;
        }
        if address.contains(".org/") {
            let page = address.split(['?', '#']).next().unwrap_or_default();
            address = percent_decode_str(page).decode_utf8_lossy().to_lowercase();
        }

        // arXiv gives each of its papers a DOI too.
        let doi = DOI.captures(&address).map(|parts| parts[1].to_owned());
        let Some(parts) = ARXIV.captures(doi.as_ref().unwrap_or(&address)) else {
            return doi.map(Self::Doi);
        };
        let id = (1..=3).filter_map(|group| parts.get(group));
        Some(Self::Arxiv {
            id: id.map(|part| part.as_str()).collect(),
            version: parts.get(4).map(|version| version.as_str().to_owned()),
        })
    }

    /// The paper at the version that was read: that of its address, or else a `label` such as `v2`.
    pub fn read_as(mut self, label: &str) -> Self {
        let is_version = label.strip_prefix('v').is_some_and(|number| {
            !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit())
        });
        if let Self::Arxiv { version, .. } = &mut self
            && is_version
        {
            version.get_or_insert_with(|| label.to_owned());
        }
        self
    }

    pub fn version(&self) -> Option<&str> {
        match self {
            Self::Arxiv { version, .. } => version.as_deref(),
            Self::Doi(_) => None,
        }
    }

    /// The address of the paper whatever its version, which is the same for every spelling.
    pub fn front_page(&self) -> String {
        match self {
            Self::Arxiv { id, .. } => format!("https://arxiv.org/abs/{id}"),
            Self::Doi(doi) => {
                format!(
                    "https://doi.org/{}",
                    utf8_percent_encode(doi, NOT_IN_URI_PATH)
                )
            }
        }
    }
}
