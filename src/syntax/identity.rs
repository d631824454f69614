//! The stable name of a source, which has several spellings.

use std::fmt;

use gix::url::Scheme;
use serde::Serialize;

use crate::diagnostic::credentials::without_credentials;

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
        let key = match IdentityParts::parse(&written) {
            Some(address) => address.key(),
            None => without_suffixes(&written).to_owned(),
        };
        Self { written, key }
    }

    /// The HTTPS form of a Git remote's URL. A local path names nothing stable, and has none.
    pub fn of_remote(url: &str) -> Option<Self> {
        let IdentityParts { host, path, .. } = IdentityParts::parse(&public_url(url))?;
        Some(Self::new(&format!("https://{host}/{path}")))
    }

    /// As it was written.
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

/// A remote's URL as it may be stored and shown: without a user, a password, or a query, which may
/// hold a token.
pub fn public_url(url: &str) -> String {
    without_credentials(url.trim())
        .split('?')
        .next()
        .unwrap_or_default()
        .to_owned()
}

/// Whether Git would take `text` for a URL rather than a path.
pub fn is_url(text: &str) -> bool {
    // This cannot wait for the parser, since a URL that it rejects is still no path.
    text.split_once(':')
        .is_some_and(|(start, _)| !start.is_empty() && !start.contains('/'))
}

fn without_suffixes(path: &str) -> &str {
    let path = path.trim_end_matches('/');
    path.strip_suffix(".git")
        .unwrap_or(path)
        .trim_end_matches('/')
}

/// Whether `url` reaches its host over SSH by a name that only the user's own configuration knows,
/// such as `github.com-work`.
pub fn has_private_host(url: &str) -> bool {
    let Some(address) = IdentityParts::parse(&public_url(url)) else {
        return false;
    };
    if address.scheme != Scheme::Ssh || FORGES.contains(&address.host.as_str()) {
        return false;
    }

    let host = address.host.as_str();
    let has_top_level_domain = host
        .rsplit_once('.')
        .is_some_and(|(_, last)| !last.contains(['-', '_']));
    !has_top_level_domain || FORGES.iter().any(|forge| host.contains(forge))
}

/// The parts of a URL that tell sources apart.
struct IdentityParts {
    scheme: Scheme,
    /// In lower case, with its port if that matters.
    host: String,
    /// Without a slash at either end, and without `.git`.
    path: String,
}

impl IdentityParts {
    fn parse(text: &str) -> Option<Self> {
        // Git takes a scheme in capitals for a helper's name, but in an identity it is a spelling.
        let text = match text.split_once("://") {
            Some((scheme, rest)) => format!("{}://{rest}", scheme.to_ascii_lowercase()),
            None => text.to_owned(),
        };
        let url = gix::url::parse(text.as_str()).ok()?;
        let host = url.host()?.to_ascii_lowercase();

        // `doi:10.1/x` has the shape of `host:path` too, so such a host must look like one.
        if url.serialize_alternative_form && url.user().is_none() && !host.contains('.') {
            return None;
        }

        let host = match (&url.scheme, url.port) {
            (Scheme::Https, Some(443)) | (Scheme::Ssh | Scheme::Git, _) => main_host(host),
            (Scheme::Https | Scheme::Http, None) => main_host(host),
            (Scheme::Https | Scheme::Http, Some(port)) => format!("{host}:{port}"),
            _ => return None,
        };
        let path = url.original_path().to_string();
        let path = without_suffixes(path.trim_start_matches('/')).to_owned();

        Some(Self {
            scheme: url.scheme,
            host,
            path,
        })
    }

    fn key(&self) -> String {
        let scheme = match self.scheme {
            Scheme::Http => "http",
            _ => "https",
        };

        let key = format!("{scheme}://{}/{}", self.host, self.path);
        if FORGES.contains(&self.host.as_str()) {
            without_suffixes(&key.to_lowercase()).to_owned()
        } else {
            key
        }
    }
}

/// The forge that `host` is another name of, or else `host`.
fn main_host(host: String) -> String {
    match host.split_once('.') {
        Some(("www" | "ssh" | "altssh", forge)) if FORGES.contains(&forge) => forge.to_owned(),
        _ => host,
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
            "HTTPS://www.github.com:443/owner/repo",
            "ssh://git@ssh.github.com:443/owner/repo.git",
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
            ("https://www.h.org/a", "https://h.org/a"),
            ("https://h.org/a?id=1", "https://h.org/a?id=2"),
        ] {
            assert_ne!(Identity::new(a), Identity::new(b));
        }
    }

    #[test]
    fn a_remote_becomes_https_without_credentials() {
        for (remote, identity) in [
            ("https://me:p/w@h.org/A/b.git?token=pw", "https://h.org/A/b"),
            ("https://h.org/My%20Team/b", "https://h.org/My%20Team/b"),
            ("git@altssh.gitlab.com:A/b.git", "https://gitlab.com/A/b"),
        ] {
            assert_eq!(Identity::of_remote(remote).unwrap().as_str(), identity);
        }
        assert_eq!(Identity::of_remote("/srv/repo"), None);
        assert_eq!(Identity::of_remote("file:///srv/repo"), None);
    }

    #[test]
    fn an_ssh_alias_is_told_from_a_public_host() {
        for host in ["github.com-work", "work", "github.com.me", "me.github.com"] {
            assert!(has_private_host(&format!("git@{host}:a/b")), "{host}");
        }
        for host in ["github.com", "ssh.github.com", "git.my-firm.org"] {
            assert!(!has_private_host(&format!("git@{host}:a/b")), "{host}");
        }
        assert!(!has_private_host("https://intranet/a/b"));
    }
}
