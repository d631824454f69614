//! The stable name of a source, which has several spellings.

pub mod forge;
mod paper;

use std::fmt;

use gix::url::Scheme;
use serde::Serialize;

use self::forge::{FORGES, Forge};
use self::paper::Paper;
use crate::diagnostic::credentials::{masked, without_credentials};

const AZURE: &str = "dev.azure.com";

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
        let key = if let Some(paper) = Paper::parse(&written) {
            paper.front_page()
        } else if let Some(address) = IdentityParts::parse(&written) {
            address.key()
        } else {
            without_suffixes(&written).to_owned()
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

    /// Where a reader finds what was frozen as `label`. For a paper that is the version that was read.
    pub fn address_of(&self, label: &str) -> String {
        let Some(paper) = Paper::parse(&self.written) else {
            return self.written.clone();
        };

        let read = paper.clone().read_as(label);
        if read == paper && self.written.starts_with("http") {
            return self.written.clone();
        }
        read.front_page() + read.version().unwrap_or_default()
    }

    /// Whether `url` names this source, and no other version of it than was frozen as `label`.
    pub fn is_at(&self, url: &str, label: &str) -> bool {
        let read = Paper::parse(&self.written).map(|paper| paper.read_as(label));
        let linked = Paper::parse(url);
        let versions = [&read, &linked].map(|paper| paper.as_ref()?.version());

        let is_other_version = matches!(versions, [Some(read), Some(linked)] if read != linked);
        *self == Self::new(url) && !is_other_version
    }

    /// Whether this is a paper, and `url` one of its addresses.
    pub fn is_paper_at(&self, url: &str) -> bool {
        Paper::parse(url).is_some_and(|paper| paper.front_page() == self.key)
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

/// The name of a parameter in `url` that grants access, as those of a signed download link do.
pub fn secret_parameter(url: &str) -> Option<&str> {
    const ENDINGS: [&str; 11] = [
        "signature",
        "token",
        "secret",
        "password",
        "credential",
        "apikey",
        "accesskey",
        "authkey",
        "authorization",
        "jwt",
        "hmac",
    ];
    const WHOLE_NAMES: [&str; 4] = ["sig", "auth", "pwd", "rlkey"];

    let (_, parameters) = url.split_once(['?', '#'])?;
    let pairs = parameters.split(['?', '&', ';', '#']);
    let mut pairs = pairs.filter_map(|pair| pair.split_once('='));
    let secret = pairs.find(|(name, value)| {
        let name = name.replace(['-', '_'], "").to_ascii_lowercase();
        let is_named_so = WHOLE_NAMES.contains(&name.as_str())
            || ENDINGS.iter().any(|ending| name.ends_with(ending));
        // A JSON web token is a secret under any name.
        (is_named_so && !value.is_empty())
            || value.starts_with("eyJhbGci")
            || masked(value) != *value
    });
    secret.map(|(name, _)| name)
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
    if address.scheme != Scheme::Ssh || Forge::at(&address.host).is_some() || address.host == AZURE
    {
        return false;
    }

    let host = address.host.as_str();
    let has_top_level_domain = host
        .rsplit_once('.')
        .is_some_and(|(_, last)| !last.contains(['-', '_']));
    !has_top_level_domain || FORGES.iter().any(|forge| host.contains(forge.host))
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
        let (host, path) = azure_https(&host, &path).unwrap_or((host, path));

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
        if Forge::at(&self.host).is_some_and(|forge| forge.ignores_case) {
            without_suffixes(&key.to_lowercase()).to_owned()
        } else {
            key
        }
    }
}

/// The forge that `host` is another name of, or else `host`.
fn main_host(host: String) -> String {
    Forge::at(&host).map_or(host, |forge| forge.host.to_owned())
}

/// Over SSH, Azure DevOps has other hosts and another path than over HTTPS.
fn azure_https(host: &str, path: &str) -> Option<(String, String)> {
    if !["ssh.dev.azure.com", "vs-ssh.visualstudio.com"].contains(&host) {
        return None;
    }
    let (project, repository) = path.strip_prefix("v3/")?.rsplit_once('/')?;
    Some((AZURE.to_owned(), format!("{project}/_git/{repository}")))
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
    fn every_address_of_a_paper_or_a_hub_is_one_source() {
        for spellings in [
            &[
                "https://arxiv.org/abs/2303.11366",
                "http://export.arxiv.org/pdf/2303.11366v2.pdf#page=3",
                "arxiv.org/html/2303.11366v4/",
                "arXiv:2303.11366v1",
                "https://doi.org/10.48550/arXiv.2303.11366",
            ][..],
            &[
                "arXiv:math.GT/0309136",
                "https://arxiv.org/abs/math/0309136v2",
            ],
            &[
                "10.1000/AbC(1)<2>",
                "DOI: 10.1000/abc(1)<2>",
                "http://dx.doi.org/10.1000%2FABC%281%29%3C2%3E?via=x",
            ],
            &[
                "git@hf.co:datasets/a/b",
                "https://huggingface.co/datasets/a/b",
            ],
        ] {
            let first = Identity::new(spellings[0]);
            for text in spellings.iter().chain([&first.key()]) {
                assert_eq!(Identity::new(text), first, "{text}");
            }
        }
    }

    #[test]
    fn a_link_to_a_paper_leads_to_the_version_that_was_read() {
        for (identity, label, address) in [
            ("arXiv:2303.11366", "v2", "arxiv.org/abs/2303.11366v2"),
            ("arXiv:2303.11366", "final", "arxiv.org/abs/2303.11366"),
            (
                "https://arxiv.org/pdf/2303.11366v3",
                "v1",
                "arxiv.org/pdf/2303.11366v3",
            ),
            ("doi:10.1000/A", "v2", "doi.org/10.1000/a"),
        ] {
            let identity = Identity::new(identity);
            assert_eq!(identity.address_of(label), format!("https://{address}"));
            assert!(identity.is_at(address, label));
        }
        assert!(!Identity::new("arXiv:2303.11366").is_at("arxiv.org/abs/2303.11366v1", "v2"));
    }

    #[test]
    fn other_sources_are_not() {
        for (a, b) in [
            ("https://h.org/Repo", "https://h.org/repo"),
            ("https://h.org/a", "https://h.org/a-fork"),
            ("https://h.org:8443/a", "https://h.org/a"),
            ("doi:10.1000/a.v1", "doi:10.1000/a.v2"),
            ("arXiv:2303.1136", "arXiv:2303.11366"),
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
            (
                "git@ssh.dev.azure.com:v3/o/My%20Team/b",
                "https://dev.azure.com/o/My%20Team/_git/b",
            ),
        ] {
            assert_eq!(Identity::of_remote(remote).unwrap().as_str(), identity);
        }
        assert_eq!(Identity::of_remote("/srv/repo"), None);
        assert_eq!(Identity::of_remote("file:///srv/repo"), None);
    }

    #[test]
    fn a_signature_or_a_token_in_a_query_is_found() {
        for (query, name) in [
            (
                "?X-Amz-Expires=300&X-Amz-Signature=ab12",
                Some("X-Amz-Signature"),
            ),
            ("?sv=2024&sig=ab12", Some("sig")),
            ("?api_key=ab12", Some("api_key")),
            ("#access_token=ab12", Some("access_token")),
            ("?id=ab12&design=2&author=me&q=token", None),
            ("#token", None),
        ] {
            assert_eq!(secret_parameter(&format!("https://h.org/a{query}")), name);
        }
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
