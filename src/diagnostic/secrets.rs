//! Secrets of an unmistakable shape: private keys, and the tokens of forges and cloud services.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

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
    /// The same, in parts with a `.` between them.
    Dotted(usize),
    /// Exactly this many capitals and digits.
    Capitals(usize),
    /// An assignment of exactly this many characters of Base64, for a key that only its name shows.
    Assigned(usize),
    /// The end of a PEM header, and then the key itself.
    KeyMaterial,
}

const fn shape(prefix: &'static str, rest: Rest, kind: &'static str) -> Shape {
    Shape { prefix, rest, kind }
}

/// The prefixes are the providers' own, and the lengths the least that public scanners ask for.
const SHAPES: &[Shape] = &[
    shape("PRIVATE KEY-----", Rest::KeyMaterial, "a private key"),
    shape("PRIVATE KEY BLOCK-----", Rest::KeyMaterial, "a private key"),
    shape("ghp_", Rest::Alphanumeric(36), "a GitHub token"),
    shape("gho_", Rest::Alphanumeric(36), "a GitHub token"),
    shape("ghu_", Rest::Alphanumeric(36), "a GitHub token"),
    shape("ghr_", Rest::Alphanumeric(36), "a GitHub token"),
    shape("ghs_", Rest::Dotted(36), "a GitHub token"),
    shape("github_pat_", Rest::UrlSafe(50), "a GitHub token"),
    shape("glpat-", Rest::Dotted(20), "a GitLab token"),
    shape("gldt-", Rest::Dotted(20), "a GitLab token"),
    shape("glrt-", Rest::Dotted(20), "a GitLab token"),
    shape("glptt-", Rest::Dotted(20), "a GitLab token"),
    shape("glagent-", Rest::Dotted(20), "a GitLab token"),
    shape("AKIA", Rest::Capitals(16), "an AWS access key"),
    shape("ASIA", Rest::Capitals(16), "an AWS access key"),
    shape("SECRET_ACCESS_KEY", Rest::Assigned(40), "an AWS secret key"),
    shape("secret_access_key", Rest::Assigned(40), "an AWS secret key"),
    shape("SecretAccessKey", Rest::Assigned(40), "an AWS secret key"),
    shape("secretAccessKey", Rest::Assigned(40), "an AWS secret key"),
    shape("?access_token=", Rest::Dotted(32), "a token in a URL"),
    shape("&access_token=", Rest::Dotted(32), "a token in a URL"),
    shape("AIza", Rest::UrlSafe(35), "a Google API key"),
    shape("AQ.", Rest::Dotted(40), "a Google API key"),
    shape("xoxb-", Rest::UrlSafe(40), "a Slack token"),
    shape("xoxp-", Rest::UrlSafe(40), "a Slack token"),
    shape("sk_live_", Rest::Alphanumeric(24), "a Stripe key"),
    shape("rk_live_", Rest::Alphanumeric(24), "a Stripe key"),
    shape("sk-ant-", Rest::UrlSafe(60), "an Anthropic key"),
    shape("sk-proj-", Rest::UrlSafe(48), "an OpenAI key"),
    shape("sk-svcacct-", Rest::UrlSafe(48), "an OpenAI key"),
    shape("sk-admin-", Rest::UrlSafe(48), "an OpenAI key"),
    shape("sk-", Rest::Alphanumeric(48), "an OpenAI key"),
    shape("sk-or-v1-", Rest::Alphanumeric(64), "an OpenRouter key"),
    shape("gsk_", Rest::Alphanumeric(40), "a Groq key"),
    shape("xai-", Rest::Alphanumeric(40), "an xAI key"),
    shape("pplx-", Rest::Alphanumeric(40), "a Perplexity key"),
    shape("hf_", Rest::Alphanumeric(34), "a Hugging Face token"),
    shape("npm_", Rest::Alphanumeric(36), "an npm token"),
    shape("pypi-AgE", Rest::UrlSafe(50), "a PyPI token"),
];

/// No token is longer, and looking no further keeps the search linear.
const LONGEST_TOKEN: usize = 2048;
pub const LONGEST_KEY: usize = 64 << 10;
/// A key's material starts within this many bytes of its header, in lines at least this long.
const KEY_PREAMBLE: usize = 300;
const KEY_LINE: usize = 40;
/// The most bytes of a colour code, or of a key's trailer before the words `PRIVATE KEY`.
const LOOK_BEHIND: usize = 24;

static PREFIXES: LazyLock<AhoCorasick> = LazyLock::new(|| {
    AhoCorasick::builder()
        // A vectorised search does the work, so a faster automaton would only take longer to build.
        .kind(Some(AhoCorasickKind::NoncontiguousNFA))
        .match_kind(MatchKind::LeftmostLongest)
        .build(SHAPES.iter().map(|shape| shape.prefix))
        .expect("a few short prefixes always compile")
});

/// Each secret in `bytes`, in order. What documentation shows in place of one is none.
pub fn find(bytes: &[u8]) -> impl Iterator<Item = Secret> {
    let mut done = 0;
    PREFIXES.find_iter(bytes).filter_map(move |prefix| {
        let shape = &SHAPES[prefix.pattern()];
        let before = &bytes[prefix.start().saturating_sub(LOOK_BEHIND)..prefix.start()];
        if prefix.start() < done || !shape.may_follow(before) {
            return None;
        }

        done = prefix.end() + shape.rest.length(&bytes[prefix.end()..])?;
        Some(Secret {
            span: prefix.start()..done,
            kind: shape.kind,
        })
    })
}

impl Shape {
    /// False in the middle of a word or of encoded data, and in the line that ends a key.
    fn may_follow(&self, before: &[u8]) -> bool {
        match before {
            _ if matches!(self.rest, Rest::KeyMaterial) => !ends_in_trailer(before),
            _ if self.prefix.starts_with(['?', '&']) => true,
            [.., b'\\', b'n' | b'r' | b't'] | [.., b'\\', b'n', b'+'] => true,
            [.., b'%', high, low] if high.is_ascii_digit() && low.is_ascii_hexdigit() => true,
            [.., b'\\', b'u', _, _, _, _]
            | [.., b'\\', b'x', _, _]
            | [.., b'%', b'2', b'5', _, _] => true,
            // Base64 has `+` among its letters, but a prefix such as `ghp_` cannot be part of it.
            [.., letter, b'+'] if letter.is_ascii_alphanumeric() => {
                self.prefix.contains(['_', '-', '.']) || ends_in_colour(&before[..before.len() - 1])
            }
            [.., last] => !last.is_ascii_alphanumeric() || ends_in_colour(before),
            [] => true,
        }
    }
}

fn ends_in_trailer(before: &[u8]) -> bool {
    let last_dashes = memchr::memmem::rfind(before, b"-----");
    last_dashes.is_some_and(|at| before[at..].starts_with(b"-----END"))
}

/// As in `[1;31m`. The escape before it is spelt in too many ways to ask for.
fn ends_in_colour(before: &[u8]) -> bool {
    let [code @ .., b'm' | b'K'] = before else {
        return false;
    };
    let is_parameter = |byte: &&u8| byte.is_ascii_digit() || b";:".contains(byte);
    code.iter().rfind(|byte| !is_parameter(byte)) == Some(&b'[')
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
            Self::Dotted(least) => {
                let length = run(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(byte));
                let full_stops = bytes[..length]
                    .iter()
                    .rev()
                    .take_while(|byte| **byte == b'.');
                let length = length - full_stops.count();
                (length, length >= least)
            }
            Self::Assigned(exactly) => {
                let start = run(|byte| b" =:\"'\\]".contains(byte));
                let value = bytes[start..].iter().take(exactly + 1);
                let length = value.take_while(|byte| is_base64(byte)).count();
                let has_digit = bytes[start..start + length].iter().any(u8::is_ascii_digit);
                (start + length, length == exactly && has_digit)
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

fn is_base64(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+/".contains(byte)
}

/// A header alone is only talk of a key, as in the code that reads one.
fn key_length(after_header: &[u8]) -> Option<usize> {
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

    // Prose names the header in backticks, but code joins several lines of a key with them.
    let runs = preamble.split(|byte| !is_base64(byte));
    let is_prose = lead_in.contains(&b'`') && runs.filter(|run| is_material(run)).count() < 2;
    if !is_material(material) || is_prose {
        return None;
    }

    let key = &key[..memchr::memmem::find(key, b"-----").unwrap_or(key.len())];
    if after_header[key.len()..].starts_with(b"-----END") {
        return Some(key.len());
    }

    // A key that was cut short ends with its last encoded line, and hides nothing after it.
    let is_encoded = |line: &&[u8]| {
        let mut runs = line.split(|byte| !is_base64(byte));
        runs.any(|run| run.len() >= KEY_LINE / 2)
    };
    let lines = key[lead_in.len()..].split_inclusive(|byte| *byte == b'\n');
    let length: usize = lines.take_while(is_encoded).map(<[u8]>::len).sum();
    Some(key[..lead_in.len() + length].trim_ascii_end().len())
}

/// Four letters turn up by chance in a long token, so `your` counts only near the start.
pub fn is_stand_in(token: &[u8]) -> bool {
    let token = String::from_utf8_lossy(token).to_ascii_lowercase();
    let marks = ["xxxxxxxx", "example", "00000000", "placeholder"];
    marks.iter().any(|mark| token.contains(mark)) || token.find("your").is_some_and(|at| at < 32)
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
    fn each_token_is_found_whole_after_whatever_a_log_or_a_diff_puts_before_it() {
        let noise = |length: usize| "Zq8".repeat(length)[..length].to_owned();
        let tokens = [
            format!("sk-svcacct-{}_{}", noise(74), noise(80)),
            format!("sk-admin-{}", noise(124)),
            format!("sk-or-v1-{}", "a1b2".repeat(16)),
            format!("gsk_{}", noise(52)),
            format!("gldt-{}", noise(20)),
            format!("glrt-t1_{}.01.{}", noise(30), noise(9)),
            format!("AQ.{}", noise(50)),
            format!("ghs_123456_{}.{}YouR.{}", noise(36), noise(380), noise(86)),
            format!("AIza{}", noise(35)),
        ];

        for token in tokens {
            for before in [
                "",
                "+",
                " ++",
                r"a\n+",
                "\x1b[1;31m",
                r"\033[32m+",
                "key%3D",
            ] {
                let text = format!("{before}{token}. Next");
                let found: Vec<_> = find(text.as_bytes()).map(|it| &text[it.span]).collect();
                assert_eq!(found, [&token], "{text}");
            }
        }
    }

    #[test]
    fn a_secret_without_a_prefix_is_known_by_its_name() {
        let key = "Zq8/".repeat(10);
        let token = "Zq8-".repeat(10);
        for (text, secret) in [
            (format!("AWS_SECRET_ACCESS_KEY={key}"), &key),
            (format!("aws_secret_access_key = {key}\n"), &key),
            (format!(r#"{{"SecretAccessKey": "{key}"}}"#), &key),
            (
                format!("https://a.example/me?access_token={token}&a=1"),
                &token,
            ),
        ] {
            let found: Vec<_> = find(text.as_bytes()).map(|it| &text[it.span]).collect();
            assert!(found.len() == 1 && found[0].ends_with(secret), "{text}");
        }
    }

    #[test]
    fn a_key_is_found_in_joined_template_strings() {
        let line = format!("`{}` +\n", "Zq8".repeat(21));
        let text =
            format!("`-----BEGIN PRIVATE KEY-----` +\n{line}{line}`-----END PRIVATE KEY-----`");

        let found: Vec<_> = find(text.as_bytes()).map(|it| &text[it.span]).collect();
        assert!(found.len() == 1 && found[0].matches("Zq8").count() == 42);
    }

    #[test]
    fn a_key_hides_no_code_that_follows_it() {
        let material = "Zq8".repeat(20);
        for end in ["...", "-----END PRIVATE KEY-----"] {
            let text = format!("-----BEGIN PRIVATE KEY-----\n{material}\n{end}\nid = '{material}'");
            let found: Vec<_> = find(text.as_bytes()).collect();
            assert!(found.len() == 1 && text[found[0].span.end..].trim_start().starts_with(end));
        }
    }

    #[test]
    fn talk_of_secrets_is_none() {
        for text in [
            format!("ghp_{}", "x".repeat(36)),
            format!("AKIA{}EXAMPLE", "Q".repeat(9)),
            format!("b3Jk+AIza{}", "Zq8".repeat(16)),
            format!("task-{}", "Zq8".repeat(16)),
            format!(
                "-----BEGIN PRIVATE KEY-----\n--- a.py @ {}",
                "0a1b".repeat(10)
            ),
            "if line == '-----BEGIN PRIVATE KEY-----':".to_owned(),
            format!("AWS_SECRET_ACCESS_KEY={}EXAMPLEKEY", "Zq8".repeat(10)),
            "aws_secret_access_key=os.environ['AWS_SECRET_ACCESS_KEY']".to_owned(),
            "https://a.example/me?access_token={settings.the_access_token_of_this_user}".to_owned(),
            "ghp_short, sk-learn and hf_hub_download".to_owned(),
        ] {
            assert_eq!(kinds(&text), [""; 0], "{text}");
        }
    }
}
