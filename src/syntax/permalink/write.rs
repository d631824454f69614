//! Makes links into repositories on a forge, and moves those that somebody has written.

use percent_encoding::utf8_percent_encode;

use super::read::Permalink;
use crate::diagnostic::wording::NOT_IN_URI_PATH;
use crate::syntax::identity::Identity;
use crate::syntax::identity::forge::{self, BITBUCKET, Forge, GITHUB, GITLAB, SOURCEHUT};
use crate::syntax::paths;
use crate::syntax::place::{LineRange, Place};
use crate::syntax::revision::is_commit_id;

/// The link to a file or its lines at a commit, where the repository is on a known forge. No forge
/// links to a page or a cell, so a place with one gets its file.
pub fn to_place(repository: &Identity, commit: &str, place: &Place) -> Option<String> {
    let forge = forge_of(repository)?;
    let file = filled(forge.file, repository, commit, &place.path)?;
    let Some(range) = place.lines.first().filter(|_| place.section.is_none()) else {
        return Some(file);
    };

    let is_rendered = paths::extension(&place.path).is_some_and(forge::is_rendered);
    let query = if is_rendered { forge.plain } else { "" };
    Some(format!("{file}{query}#{}", fragment(forge, *range)))
}

/// The link to a folder at a commit. The top folder has an empty path.
pub fn to_folder(repository: &Identity, commit: &str, path: &str) -> Option<String> {
    filled(forge_of(repository)?.folder, repository, commit, path)
}

pub fn to_commit(repository: &Identity, commit: &str) -> Option<String> {
    filled(forge_of(repository)?.commit, repository, commit, "")
}

impl Permalink {
    /// `url`, which is this link as it was written, for another place at another commit.
    pub fn moved(&self, url: &str, commit: &str, place: &Place) -> Option<String> {
        let (repository, rest) = url.split_once(&format!("/{}/", self.revision))?;
        let (page, old_fragment) = rest.split_once('#').unwrap_or((rest, ""));
        let query = page.find('?').map_or("", |start| &page[start..]);

        let path = utf8_percent_encode(&place.path, NOT_IN_URI_PATH);
        let has_item = page.starts_with("item/") && repository.contains("/~");
        let item = if has_item { "item/" } else { "" };
        let file = format!("{repository}/{commit}/{item}{path}{query}");

        // A forge on a host of its own is known by the way that it writes a link.
        let style = if old_fragment.starts_with(BITBUCKET.lines[0]) {
            &BITBUCKET
        } else if repository.contains("/-/") {
            &GITLAB
        } else if has_item {
            &SOURCEHUT
        } else {
            &GITHUB
        };
        Some(match (place.section, place.lines.first()) {
            (_, Some(range)) if !self.place.lines.is_empty() => {
                format!("{file}#{}", fragment(style, *range))
            }
            (Some(section), _) if self.place.section.is_some() => format!("{file}{section}"),
            _ if old_fragment.is_empty() => file,
            _ => format!("{file}#{old_fragment}"),
        })
    }
}

fn forge_of(repository: &Identity) -> Option<&'static Forge> {
    let (host, _) = repository.location()?;
    Forge::at(host)
}

/// The address of one of a forge's pages.
fn filled(page: &str, repository: &Identity, commit: &str, path: &str) -> Option<String> {
    let (host, name) = repository.location()?;
    if !is_commit_id(commit) {
        return None;
    }

    // The key may be in lower case, which works too, but the owner's own spelling reads better.
    let key = format!("https://{host}/{name}");
    let written = repository.as_str().get(..key.len());
    let front_page = written.filter(|written| written.eq_ignore_ascii_case(&key));

    let (before, after) = page.split_once("{commit}")?;
    let path = utf8_percent_encode(path, NOT_IN_URI_PATH).to_string();
    let after = if path.is_empty() {
        String::new()
    } else {
        after.replace("{path}", &path)
    };
    Some(format!(
        "{}/{before}{commit}{after}",
        front_page.unwrap_or(&key)
    ))
}

fn fragment(forge: &Forge, range: LineRange) -> String {
    let LineRange { first, last } = range.closed(range.first);
    let [start, between] = forge.lines;
    if first == last {
        format!("{start}{first}")
    } else {
        format!("{start}{first}{between}{last}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::permalink::{ForgePage, leads_into};

    #[test]
    fn a_link_that_is_made_reads_back_and_moves() {
        let commit = "a1".repeat(20);
        let later = "b2".repeat(20);
        let place = Place::parse("item/[id]/é (1).ipynb:3-7");
        let moved = Place::parse("b.md:5-9");
        for forge in &forge::FORGES {
            let owner = if forge.host == "git.sr.ht" {
                "~Owner"
            } else {
                "Owner"
            };
            let front_page = format!("https://{}/{owner}/Name", forge.host);
            let repository = Identity::new(&format!("{front_page}.git"));
            let read = |url: &str| Permalink::parse(url, &[&repository]).unwrap();

            let url = to_place(&repository, &commit, &place).unwrap();
            assert!(url.starts_with(&front_page) && leads_into(&url, &repository));
            assert!(url.contains(&format!(".ipynb{}#", forge.plain)), "{url}");
            assert_eq!(read(&url).place, place);
            assert_eq!(
                read(&url).moved(&url, &later, &moved),
                to_place(&repository, &later, &moved)
            );

            for folder in ["", "src"] {
                let link = read(&to_folder(&repository, &commit, folder).unwrap());
                assert!(link.may_be_folder() && link.place == Place::whole(folder));
            }
            let link = read(&to_commit(&repository, &commit).unwrap());
            assert_eq!(link.view, ForgePage::Commit);
        }
        assert_eq!(
            to_place(&Identity::new("https://example.org/o/r"), &commit, &place),
            None
        );
    }
}
