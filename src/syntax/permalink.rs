//! File URLs of GitHub, GitLab, Forgejo and Bitbucket.

use percent_encoding::percent_decode_str;

use super::identity::{FORGES, Identity};
use super::place::{LineRange, Place, line_number};

#[derive(Clone, PartialEq, Debug)]
pub struct Permalink {
    pub repository: Identity,
    pub revision: String,
    pub place: Place,
    /// Forgejo and Bitbucket show folders under the same kind of URL as files.
    pub may_be_folder: bool,
}

impl Permalink {
    /// Reads a file URL on a public forge or on the host of `source`.
    pub fn parse(url: &str, source: Option<&Identity>) -> Option<Self> {
        let (_, rest) = url.split_once("://").filter(|(scheme, _)| {
            ["https", "http"].contains(&scheme.to_ascii_lowercase().as_str())
        })?;
        let (rest, fragment) = rest.split_once('#').unwrap_or((rest, ""));
        let (authority, path) = rest.split('?').next()?.split_once('/')?;
        let host = authority.rsplit('@').next()?.to_ascii_lowercase();
        let host = host.strip_suffix(":443").unwrap_or(&host);
        let host = host
            .strip_prefix("www.")
            .filter(|bare| FORGES.contains(bare))
            .unwrap_or(host);
        let own = source
            .and_then(Identity::location)
            .filter(|(own_host, _)| *own_host == host)
            .map(|(_, path)| path);
        if own.is_none() && !FORGES.contains(&host) {
            return None;
        }
        let segments: Vec<&str> = path.trim_end_matches('/').split('/').collect();
        let own_length = own.map(|own| own.split('/').count());
        let lengths = segments
            .iter()
            .position(|segment| *segment == "-")
            .into_iter()
            .chain(own_length)
            .chain([2]);
        let (length, (revision, file, may_be_folder)) = lengths
            .filter_map(|length| Some((length, file_view(host, segments.get(length..)?)?)))
            .next()?;
        let plain_http =
            source.is_some_and(|source| own.is_some() && source.key().starts_with("http://"));
        let scheme = if plain_http { "http" } else { "https" };
        let path = percent_decode_str(&file.join("/"))
            .decode_utf8_lossy()
            .into_owned();
        Some(Self {
            repository: Identity::new(&format!(
                "{scheme}://{host}/{}",
                segments[..length].join("/")
            )),
            revision: revision.to_owned(),
            place: Place {
                path,
                lines: lines(fragment).unwrap_or_default(),
            },
            may_be_folder,
        })
    }
}

/// The revision and the file that follow the repository in a URL, and whether the file may be a folder.
fn file_view<'a>(host: &str, segments: &'a [&'a str]) -> Option<(&'a str, &'a [&'a str], bool)> {
    let has_src = !["github.com", "gitlab.com"].contains(&host);
    let view = match segments {
        ["-", "blob", revision, file @ ..] | ["blob", revision, file @ ..] => {
            (*revision, file, false)
        }
        ["src", "commit" | "branch" | "tag", revision, file @ ..]
            if has_src && host != "bitbucket.org" =>
        {
            (*revision, file, true)
        }
        ["src", revision, file @ ..] if has_src => (*revision, file, true),
        _ => return None,
    };
    (!view.1.is_empty()).then_some(view)
}

/// `L3`, `L3-L7`, `L3-7`, `L3C2-L7C9`, `lines-3:7,9`. Any other fragment is a heading.
fn lines(fragment: &str) -> Option<Vec<LineRange>> {
    if let Some(ranges) = fragment.strip_prefix("lines-") {
        return ranges
            .split(',')
            .map(|range| LineRange::parse(&range.replace(':', "-")))
            .collect();
    }
    let range = fragment.strip_prefix('L')?;
    let (first, last) = range.split_once('-').unwrap_or((range, range));
    let line = |end: &str| line_number(end.trim_start_matches('L').split('C').next()?);
    Some(vec![LineRange {
        first: line(first)?,
        last: line(last)?,
    }])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_forge_has_its_form() {
        let own = Identity::new("git@git.example.org:team/sub/repo.git");
        for (repository, rest) in [
            (
                "https://github.com/o/r",
                "/blob/REV/a%20b/c.py?plain=1#L3C2-L7C9",
            ),
            ("https://gitlab.com/g/sub/r", "/-/blob/REV/a%20b/c.py#L3-7"),
            (
                "https://codeberg.org/o/r",
                "/src/commit/REV/a%20b/c.py#L3-L7",
            ),
            ("https://bitbucket.org/o/r", "/src/REV/a%20b/c.py#lines-3:7"),
            (
                "https://git.example.org/team/sub/repo",
                "/src/commit/REV/a%20b/c.py#L3-L7",
            ),
        ] {
            let link = Permalink::parse(&format!("{repository}{rest}"), Some(&own)).unwrap();
            assert_eq!(
                (link.repository, link.revision, link.place),
                (
                    Identity::new(repository),
                    "REV".into(),
                    Place::parse("a b/c.py:3-7")
                )
            );
        }
    }

    #[test]
    fn other_urls_are_not_permalinks() {
        for url in [
            "https://github.com/o/r/tree/REV/src",
            "https://github.com/o/r",
            "https://example.org/o/r/blob/REV/a.py",
            "https://codeberg.org/o/r/src/commit/REV",
        ] {
            assert_eq!(Permalink::parse(url, None), None, "{url}");
        }
    }
}
