//! Reads links into repositories on a forge.

use crate::syntax::identity::Identity;
use crate::syntax::identity::forge::{Forge, GITHUB, GITHUB_RAW};
use crate::syntax::place::{LineRange, Place, Section};

/// A link to something at a revision of a repository.
#[derive(Clone, PartialEq, Debug)]
pub struct Permalink {
    pub repository: Identity,
    pub revision: String,
    pub view: ForgePage,
    /// Its path is empty for the top folder, and for a commit.
    pub place: Place,
}

/// Which of a forge's pages a link opens.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ForgePage {
    /// `blob`: a file.
    Blob,
    /// `src` of Forgejo and Bitbucket: a file or a folder.
    Src,
    /// `raw`, `blame` and the like: a file.
    Raw,
    /// `tree`: a folder, or a file to which it redirects.
    Tree,
    Commit,
}

/// The parts of a web address that say what it shows.
struct Address {
    host: String,
    segments: Vec<String>,
    has_query: bool,
    fragment: String,
}

impl Address {
    /// Reads an HTTP or HTTPS URL, and one that starts with its host.
    fn parse(url: &str) -> Option<Self> {
        let rest = match url.split_once("://") {
            Some((scheme, rest))
                if ["https", "http"].contains(&scheme.to_ascii_lowercase().as_str()) =>
            {
                rest
            }
            Some(_) => return None,
            None => url.strip_prefix("//").unwrap_or(url),
        };

        // A browser follows a link with a raw space or a stray percent sign, so it is checked too.
        let url = format!("https://{}", rest.replace(char::is_whitespace, "%20"));
        let parsed = gix::url::parse(url.as_str())
            .or_else(|_| gix::url::parse(url.replace('%', "%25").as_str()));
        let parsed = parsed.ok()?;

        let name = parsed.host()?.trim_end_matches('.');
        let host = match parsed.port {
            None | Some(443) => name.to_owned(),
            Some(port) => format!("{name}:{port}"),
        };
        let parts = parsed.path_query_fragment();
        let path = parts.path.to_string();
        Some(Self {
            host,
            segments: path
                .split('/')
                .filter(|segment| !segment.is_empty())
                .map(str::to_owned)
                .collect(),
            has_query: parts.query.is_some(),
            fragment: parts.fragment.map(ToString::to_string).unwrap_or_default(),
        })
    }

    fn is_on(&self, host: &str) -> bool {
        main_name(&self.host) == main_name(host)
    }

    /// The repository that the first `length` segments name, spelt as one of `sources` if it is one.
    fn repository(&self, host: &str, length: usize, sources: &[&Identity]) -> Option<Identity> {
        let path = self.segments.get(..length)?.join("/");
        let with_scheme = |scheme| {
            let url = format!("{scheme}://{host}/{path}");
            let known = sources.iter().find(|source| source.as_str() == url);
            known.map_or_else(|| Identity::new(&url), |source| Identity::clone(source))
        };

        let may_be_plain = sources
            .iter()
            .any(|source| source.key().starts_with("http://"));
        let plain = may_be_plain
            .then(|| with_scheme("http"))
            .filter(|plain| sources.contains(&plain));
        Some(plain.unwrap_or_else(|| with_scheme("https")))
    }
}

fn main_name(host: &str) -> &str {
    match Forge::at(host) {
        Some(forge) => forge.host,
        None => host.strip_prefix("www.").unwrap_or(host),
    }
}

impl Permalink {
    /// Reads a link on a public forge, or on the host of one of `sources`.
    pub fn parse(url: &str, sources: &[&Identity]) -> Option<Self> {
        let address = Address::parse(url)?;
        let segments: Vec<&str> = address.segments.iter().map(String::as_str).collect();
        if address.is_on(GITHUB_RAW) {
            let (revision, path) = split_revision(segments.get(2..)?)?;
            let repository = address.repository(GITHUB.host, 2, sources)?;
            return Some(Self::new(
                repository,
                ForgePage::Raw,
                revision,
                path,
                &address,
            ));
        }

        let own = sources.iter().filter_map(|source| source.location());
        let own: Vec<(&str, &str)> = own.filter(|(host, _)| address.is_on(host)).collect();
        let host = match own.first() {
            Some((host, _)) => *host,
            None => {
                Forge::at(&address.host)
                    .filter(|forge| forge.is_always_evidence)?
                    .host
            }
        };

        // The repository's name ends at GitLab's `-`, where a source's does, or after two segments.
        let separator = segments.iter().position(|segment| *segment == "-");
        let own_lengths = own.iter().map(|(_, path)| path.split('/').count());
        separator
            .into_iter()
            .chain(own_lengths)
            .chain([2])
            .find_map(|length| {
                let (view, rest) = split_view(host, segments.get(length..)?)?;
                let (revision, mut path) = split_revision(rest)?;
                // sourcehut marks where the revision ends, on whichever host it runs.
                if view == ForgePage::Tree && is_sourcehut(&segments) {
                    path = path.strip_prefix(&["item"]).unwrap_or(path);
                }
                let repository = address.repository(host, length, sources)?;
                Some(Self::new(repository, view, revision, path, &address))
            })
    }

    fn new(
        repository: Identity,
        view: ForgePage,
        revision: &str,
        path: &[&str],
        address: &Address,
    ) -> Self {
        let (view, place) = match view {
            ForgePage::Commit => (ForgePage::Commit, Place::whole("")),
            _ if path.is_empty() => (ForgePage::Tree, Place::whole("")),
            view => {
                let place = Place {
                    path: path.join("/"),
                    section: Section::parse(&address.fragment),
                    lines: lines(&address.fragment).unwrap_or_default(),
                };
                (view, place)
            }
        };

        let revision = match view {
            ForgePage::Commit => revision
                .trim_end_matches(".patch")
                .trim_end_matches(".diff"),
            _ => revision,
        };
        Self {
            repository,
            revision: revision.to_owned(),
            view,
            place,
        }
    }

    pub fn may_be_folder(&self) -> bool {
        matches!(self.view, ForgePage::Src | ForgePage::Tree)
    }
}

/// The page that follows a repository's name in a URL, and the segments after it.
fn split_view<'a>(host: &str, segments: &'a [&'a str]) -> Option<(ForgePage, &'a [&'a str])> {
    let (name, rest) = match segments {
        ["-", name, rest @ ..] | [name, rest @ ..] => (*name, rest),
        [] => return None,
    };

    // A host of its own may run any forge.
    let forge = Forge::at(host);
    let has_src = forge.is_none_or(|forge| forge.file.starts_with("src/"));
    let names_kind = forge.is_none_or(|forge| forge.file.starts_with("src/commit/"));
    let view = match name {
        "blob" => ForgePage::Blob,
        "src" if has_src => ForgePage::Src,
        "raw" | "blame" | "annotate" | "media" | "resolve" => ForgePage::Raw,
        "tree" => ForgePage::Tree,
        "commit" => ForgePage::Commit,
        "commits" if forge.is_some_and(|forge| forge.commit.starts_with("commits/")) => {
            ForgePage::Commit
        }
        _ => return None,
    };

    // Forgejo says what kind of revision follows.
    match rest {
        ["commit" | "branch" | "tag", rest @ ..] if names_kind => Some((view, rest)),
        _ => Some((view, rest)),
    }
}

/// Only sourcehut starts an owner's name with a tilde.
fn is_sourcehut(segments: &[&str]) -> bool {
    segments.first().is_some_and(|owner| owner.starts_with('~'))
}

fn split_revision<'a>(segments: &'a [&'a str]) -> Option<(&'a str, &'a [&'a str])> {
    match segments {
        ["refs", "heads" | "tags", revision, path @ ..] | [revision, path @ ..] => {
            Some((revision, path))
        }
        [] => None,
    }
}

/// `L3`, `L3-L7`, `L3-7`, `L3C2-L7C9`, `lines-3:7,9`. Any other fragment is a heading.
fn lines(fragment: &str) -> Option<Vec<LineRange>> {
    match fragment.strip_prefix("lines-") {
        Some(ranges) => LineRange::parse_list(&ranges.replace(':', "-")),
        None if fragment.starts_with('L') => LineRange::parse_list(fragment),
        None => None,
    }
}

/// Whether `url` leads to something within the repository: anything but its bare front page.
pub fn leads_into(url: &str, repository: &Identity) -> bool {
    let (Some(address), Some((host, path))) = (Address::parse(url), repository.location()) else {
        return false;
    };

    let length = path.split('/').count();
    // Some forges name a file in the query, and a fragment names a part of the README.
    let is_within =
        address.segments.len() > length || address.has_query || !address.fragment.is_empty();
    address.is_on(host)
        && is_within
        && address.repository(host, length, &[repository]).as_ref() == Some(repository)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(url: &str) -> Option<(String, ForgePage, String)> {
        let own = Identity::new("git@git.example.org:team/sub/repo.git");
        let link = Permalink::parse(url, &[&own])?;
        assert_eq!(link.revision, "REV", "{url}");
        Some((
            link.repository.key().to_owned(),
            link.view,
            link.place.to_string(),
        ))
    }

    #[test]
    fn each_forge_has_its_forms() {
        let file = "a b/c.py:3-7";
        for (repository, rest, view, place) in [
            (
                "github.com/o/r",
                "blob/REV/a%20b/c.py?plain=1#L3C2-L7C9",
                ForgePage::Blob,
                file,
            ),
            (
                "github.com/o/r",
                "blame/REV/a b/c.py#L3-L7",
                ForgePage::Raw,
                file,
            ),
            (
                "github.com/o/r",
                "raw/refs/heads/REV/100%.py",
                ForgePage::Raw,
                "100%.py",
            ),
            ("github.com/o/r", "tree/REV/src/", ForgePage::Tree, "src"),
            ("github.com/o/r", "commit/REV.patch", ForgePage::Commit, ""),
            (
                "gitlab.com/g/sub/r",
                "-/blob/REV/a%20b/c.py#L3-7",
                ForgePage::Blob,
                file,
            ),
            (
                "gitlab.com/g/sub/r",
                "-/raw/REV/c.py",
                ForgePage::Raw,
                "c.py",
            ),
            (
                "codeberg.org/o/r",
                "src/commit/REV/a%20b/c.py#L3-L7",
                ForgePage::Src,
                file,
            ),
            ("codeberg.org/o/r", "src/commit/REV", ForgePage::Tree, ""),
            (
                "codeberg.org/o/r",
                "blame/commit/REV/c.py",
                ForgePage::Raw,
                "c.py",
            ),
            (
                "bitbucket.org/o/r",
                "src/REV/a%20b/c.py#lines-3:7",
                ForgePage::Src,
                file,
            ),
            ("bitbucket.org/o/r", "commits/REV", ForgePage::Commit, ""),
            (
                "git.example.org/team/sub/repo",
                "src/commit/REV/a%20b/c.py#L3-L7",
                ForgePage::Src,
                file,
            ),
        ] {
            let expected = Some((format!("https://{repository}"), view, place.to_owned()));
            for start in ["https://", "HTTP://www.", "www.", ""] {
                assert_eq!(
                    read(&format!("{start}{repository}/{rest}")),
                    expected,
                    "{start}"
                );
            }
        }

        let raw = read("https://raw.githubusercontent.com/o/r/REV/c.py");
        assert_eq!(
            raw,
            Some((
                "https://github.com/o/r".into(),
                ForgePage::Raw,
                "c.py".into()
            ))
        );
    }

    #[test]
    fn other_urls_are_not_permalinks() {
        for url in [
            "https://github.com/o/r",
            "https://github.com/o/r/issues/7",
            "https://example.org/o/r/blob/REV/a.py",
        ] {
            assert_eq!(read(url), None, "{url}");
        }
    }

    #[test]
    fn a_link_into_a_source_is_told_from_its_front_page() {
        let source = Identity::new("git@ssh.dev.azure.com:v3/o/p/r");
        let front_page = "https://dev.azure.com/o/p/_git/r";
        assert!(!leads_into(front_page, &source));
        for rest in ["?path=/a.py&line=3", "/pullrequest/7", "#install"] {
            assert!(
                leads_into(&format!("{front_page}{rest}"), &source),
                "{rest}"
            );
        }

        let hub = Identity::new("https://huggingface.co/spaces/o/r");
        let link = Permalink::parse("hf.co/spaces/o/r/resolve/REV/a.py", &[&hub]).unwrap();
        assert_eq!((link.repository, link.place), (hub, Place::whole("a.py")));
    }
}
