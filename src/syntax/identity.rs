//! The stable name of a source, which has several spellings.

use std::fmt;

use serde::Serialize;

use crate::diagnostic::wording::without_credentials;

/// Hosts on which letter case does not tell repositories apart.
pub const FORGES: [&str; 4] = ["github.com", "gitlab.com", "codeberg.org", "bitbucket.org"];

/// Equal when two spellings name one source. Never holds credentials.
#[derive(Clone, Debug, Serialize)]
#[serde(into = "String")]
pub struct Identity {
    written: String,
    key: String,
}

impl Identity {
    pub fn new(text: &str) -> Self {
        let written = without_credentials(text.trim()).into_owned();
        let key = match Address::parse(&written) {
            Some(address) if address.scheme == "http" => format!("http://{}", address.key()),
            Some(address) => format!("https://{}", address.key()),
            None => without_suffixes(&written).to_owned(),
        };
        Self { written, key }
    }

    /// The HTTPS form of a Git remote's URL. A local path names nothing stable, and has none.
    pub fn of_remote(url: &str) -> Option<Self> {
        let url = public_url(url);
        let address = Address::parse(&url)?;
        Some(Self::new(&format!(
            "https://{}/{}",
            address.host, address.path
        )))
    }

    pub fn as_str(&self) -> &str {
        &self.written
    }

    /// The same for every spelling.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// The host and the path of the key.
    pub fn location(&self) -> Option<(&str, &str)> {
        let address = self
            .key
            .strip_prefix("https://")
            .or_else(|| self.key.strip_prefix("http://"))?;
        address.split_once('/')
    }
}

impl PartialEq for Identity {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.written)
    }
}

impl From<Identity> for String {
    fn from(identity: Identity) -> Self {
        identity.written
    }
}

/// A remote's URL as it may be stored and shown: without a user, a password, or a query, which may hold a token.
pub fn public_url(url: &str) -> String {
    without_credentials(url.trim())
        .split('?')
        .next()
        .unwrap_or_default()
        .to_owned()
}

/// Whether Git would take `text` for a URL rather than a path.
pub fn is_url(text: &str) -> bool {
    text.contains("://")
        || text
            .split_once(':')
            .is_some_and(|(host, _)| !host.is_empty() && !host.contains('/'))
}

fn without_suffixes(path: &str) -> &str {
    let path = path.trim_end_matches('/');
    path.strip_suffix(".git")
        .unwrap_or(path)
        .trim_end_matches('/')
}

struct Address<'a> {
    scheme: String,
    host: String,
    path: &'a str,
}

impl<'a> Address<'a> {
    fn parse(url: &'a str) -> Option<Self> {
        let (scheme, authority, path) = match url.split_once("://") {
            Some((scheme, rest)) => {
                let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
                (scheme.to_ascii_lowercase(), authority, path)
            }
            None => {
                // `doi:10.1/x` has the shape of `host:path` too, so a host must look like one.
                let (authority, path) = url
                    .split_once(':')
                    .filter(|(host, _)| host.contains(['@', '.']) && !host.contains('/'))?;
                ("ssh".to_owned(), authority, path)
            }
        };
        let host = authority.rsplit('@').next().unwrap_or(authority);
        let host = match scheme.as_str() {
            "https" => host.strip_suffix(":443").unwrap_or(host),
            "http" => host,
            "ssh" | "git" | "git+ssh" | "ssh+git" => {
                host.rsplit_once(':').map_or(host, |(name, _port)| name)
            }
            _ => return None,
        };
        let path = without_suffixes(path.trim_start_matches('/'));
        (!host.is_empty()).then(|| Self {
            scheme,
            host: host.to_ascii_lowercase(),
            path,
        })
    }

    fn key(&self) -> String {
        let key = format!("{}/{}", self.host, self.path);
        if FORGES.contains(&self.host.as_str()) {
            without_suffixes(&key.to_lowercase()).to_owned()
        } else {
            key
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_source_are_equal() {
        let plain = Identity::new("https://github.com/owner/repo");
        for text in [
            "https://github.com/Owner/Repo.git/",
            "git@github.com:owner/repo.git",
            "ssh://git@GitHub.com:22/owner/repo",
            "https://u:p@github.com/owner/repo",
        ] {
            assert_eq!(Identity::new(text), plain, "{text}");
        }
    }

    #[test]
    fn other_sources_are_not() {
        for (a, b) in [
            ("https://h.org/Repo", "https://h.org/repo"),
            ("https://h.org/a", "https://h.org/a-fork"),
            ("https://h.org:8443/a", "https://h.org/a"),
            ("doi:10.1/A", "doi:10.1/a"),
        ] {
            assert_ne!(Identity::new(a), Identity::new(b));
        }
    }

    #[test]
    fn a_remote_becomes_https_without_credentials() {
        assert_eq!(
            Identity::of_remote("https://me:p/w@h.org/A/b.git?token=pw")
                .unwrap()
                .as_str(),
            "https://h.org/A/b"
        );
        assert!(
            Identity::of_remote("/srv/repo").is_none()
                && Identity::of_remote("file:///srv/repo").is_none()
        );
    }
}
