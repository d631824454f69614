//! Secrets of an unmistakable shape: private keys, and the tokens of forges and cloud services.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

/// A secret in some bytes.
#[derive(Clone, PartialEq, Debug)]
pub struct Secret {
    pub span: Range<usize>,
    /// What a message calls it, such as "a GitHub token".
    pub kind: &'static str,
}

/// How a kind of secret starts, and what has to follow.
struct Shape {
    prefix: &'static str,
    rest: Rest,
    kind: &'static str,
}

enum Rest {
    /// At least this many letters and digits.
    Alphanumeric(usize),
    /// The same, with `-` and `_` among them.
    UrlSafe(usize),
    /// Exactly this many capitals and digits.
    Capitals(usize),
    /// The end of a PEM header, and then the key itself.
    KeyMaterial,
}

const fn shape(prefix: &'static str, rest: Rest, kind: &'static str) -> Shape {
    Shape { prefix, rest, kind }
}

const SHAPES: [Shape; 21] = [
    shape("PRIVATE KEY-----", Rest::KeyMaterial, "a private key"),
    shape("PRIVATE KEY BLOCK-----", Rest::KeyMaterial, "a private key"),
    shape("ghp_", Rest::Alphanumeric(36), "a GitHub token"),
    shape("gho_", Rest::Alphanumeric(36), "a GitHub token"),
    shape("ghu_", Rest::Alphanumeric(36), "a GitHub token"),
    shape("ghs_", Rest::Alphanumeric(36), "a GitHub token"),
    shape("ghr_", Rest::Alphanumeric(36), "a GitHub token"),
    shape("github_pat_", Rest::UrlSafe(50), "a GitHub token"),
    shape("glpat-", Rest::UrlSafe(20), "a GitLab token"),
    shape("AKIA", Rest::Capitals(16), "an AWS access key"),
    shape("ASIA", Rest::Capitals(16), "an AWS access key"),
    shape("AIza", Rest::UrlSafe(35), "a Google API key"),
    shape("xoxb-", Rest::UrlSafe(40), "a Slack token"),
    shape("xoxp-", Rest::UrlSafe(40), "a Slack token"),
    shape("sk_live_", Rest::Alphanumeric(24), "a Stripe key"),
    shape("sk-ant-", Rest::UrlSafe(60), "an Anthropic key"),
    shape("sk-proj-", Rest::UrlSafe(48), "an OpenAI key"),
    shape("sk-", Rest::Alphanumeric(48), "an OpenAI key"),
    shape("hf_", Rest::Alphanumeric(34), "a Hugging Face token"),
    shape("npm_", Rest::Alphanumeric(36), "an npm token"),
    shape("pypi-AgE", Rest::UrlSafe(50), "a PyPI token"),
];

/// No token is longer, and looking no further keeps the search linear.
const LONGEST_TOKEN: usize = 512;
const LONGEST_KEY: usize = 16 << 10;
/// A key's material starts within this many bytes of its header, in lines at least this long.
const KEY_PREAMBLE: usize = 300;
const KEY_LINE: usize = 40;

static PREFIXES: LazyLock<AhoCorasick> = LazyLock::new(|| {
    AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostLongest)
        .build(SHAPES.iter().map(|shape| shape.prefix))
        .expect("a few short prefixes always compile")
});

/// Each secret in `bytes`, in order. What documentation shows in place of one is none.
pub fn find(bytes: &[u8]) -> impl Iterator<Item = Secret> {
    let mut done = 0;
    PREFIXES.find_iter(bytes).filter_map(move |prefix| {
        if prefix.start() < done || continues_word(&bytes[..prefix.start()]) {
            return None;
        }

        let shape = &SHAPES[prefix.pattern()];
        done = prefix.end() + shape.rest.length(&bytes[prefix.end()..])?;
        Some(Secret {
            span: prefix.start()..done,
            kind: shape.kind,
        })
    })
}

/// Whether what follows `before` is the middle of a word, or of encoded data.
fn continues_word(before: &[u8]) -> bool {
    match before {
        [.., b'\\', b'n' | b'r' | b't'] => false,
        [.., last] => last.is_ascii_alphanumeric() || *last == b'+',
        [] => false,
    }
}

impl Rest {
    /// How much of `bytes` is the rest of a secret, if they start with one.
    fn length(&self, bytes: &[u8]) -> Option<usize> {
        let run = |belongs: fn(&u8) -> bool| {
            let bytes = bytes.iter().take(LONGEST_TOKEN);
            bytes.take_while(|byte| belongs(byte)).count()
        };

        let (length, has_shape) = match *self {
            Self::KeyMaterial => return key_length(bytes),
            Self::Alphanumeric(least) => {
                let length = run(u8::is_ascii_alphanumeric);
                (length, length >= least)
            }
            Self::UrlSafe(least) => {
                let length = run(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte));
                (length, length >= least)
            }
            Self::Capitals(exactly) => {
                let length = run(u8::is_ascii_alphanumeric);
                let has_lower_case = bytes[..length].iter().any(u8::is_ascii_lowercase);
                (length, length == exactly && !has_lower_case)
            }
        };
        (has_shape && !is_stand_in(&bytes[..length])).then_some(length)
    }
}

/// A header alone is only talk of a key, as in the code that reads one.
fn key_length(after_header: &[u8]) -> Option<usize> {
    let is_base64 = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/".contains(byte);
    let key = &after_header[..after_header.len().min(LONGEST_KEY)];
    let preamble = &key[..key.len().min(KEY_PREAMBLE)];
    let preamble = &preamble[..memchr::memmem::find(preamble, b"-----").unwrap_or(preamble.len())];

    // A commit ID or a digest after a mention of the header is no key.
    let is_material = |run: &[u8]| {
        run.len() >= KEY_LINE && run.iter().any(u8::is_ascii_uppercase) && !is_stand_in(run)
    };
    let material = preamble
        .split(|byte| !is_base64(byte))
        .find(|run| run.len() >= KEY_LINE)?;
    let lead_in = &preamble[..memchr::memmem::find(preamble, material)?];
    if !is_material(material) || lead_in.contains(&b'`') {
        return None;
    }
    Some(memchr::memmem::find(key, b"-----END").unwrap_or(key.len()))
}

fn is_stand_in(token: &[u8]) -> bool {
    let token = token.to_ascii_lowercase();
    let marks: [&[u8]; 5] = [
        b"xxxxxxxx",
        b"example",
        b"your",
        b"00000000",
        b"placeholder",
    ];
    marks
        .iter()
        .any(|mark| memchr::memmem::find(&token, mark).is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kinds(text: &str) -> Vec<&'static str> {
        find(text.as_bytes()).map(|secret| secret.kind).collect()
    }

    #[test]
    fn tokens_and_keys_are_found() {
        let noise = "Zq8".repeat(24);
        let key =
            format!("-----BEGIN RSA PRIVATE KEY-----\n> {noise}\n> -----END RSA PRIVATE KEY-----");

        assert_eq!(kinds(&format!("TOKEN=ghp_{noise}")), ["a GitHub token"]);
        assert_eq!(kinds(&format!("\"a\\nglpat-{noise}\"")), ["a GitLab token"]);
        assert_eq!(
            kinds(&format!("AKIA{}", "Q7".repeat(8))),
            ["an AWS access key"]
        );
        assert_eq!(kinds(&key), ["a private key"]);
    }

    #[test]
    fn talk_of_secrets_is_none() {
        for text in [
            format!("ghp_{}", "x".repeat(36)),
            format!("AKIA{}EXAMPLE", "Q".repeat(9)),
            format!("task-{}", "Zq8".repeat(16)),
            format!(
                "-----BEGIN PRIVATE KEY-----\n--- a.py @ {}",
                "0a1b".repeat(10)
            ),
            "if line == '-----BEGIN PRIVATE KEY-----':".to_owned(),
            "ghp_short, sk-learn and hf_hub_download".to_owned(),
        ] {
            assert_eq!(kinds(&text), [""; 0], "{text}");
        }
    }
}
