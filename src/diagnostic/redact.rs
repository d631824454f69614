//! Keeps credentials out of what a hook printed, and out of the labels that workspaces and batches
//! store. Here a telling name such as `password=` is enough to make a secret.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::code::Code;
use super::credentials::{MARK, masked};
use super::finding::{Finding, Outcome};

const SECRET_NAME: &str = r"(?:token|secret|passw(?:or)?d|passphrase|credentials?|authorization|cookie|signature|(?:api|access|private)key|(?:\b|_)(?:pass|pwd|key|auth|sig))";

/// In each pattern, the group `keep` is what says that a secret follows.
fn compiled(patterns: &[&str]) -> Vec<Regex> {
    patterns
        .iter()
        .map(|pattern| {
            Regex::new(&pattern.replace("NAME", SECRET_NAME)).expect("the tests use every pattern")
        })
        .collect()
}

/// What is a secret wherever it stands.
static CERTAIN: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    compiled(&[
        r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*-----|\z)",
        r#"(?i-u)(?<keep>NAME(?:[_-][\w-]*)?["']?[ \t]*=[ \t]*)(?u:[^\r\n]+)"#,
        r"(?i-u)(?<keep>--[\w-]*NAME[ \t]+)(?u:\S+)",
        r"(?-u)(?<keep>\s(?:-u|--user)[ =][\w.@-]+:)(?u:\S+)",
        r"(?-u)(?<keep>\b(?:[Bb]earer|Basic)[ \t]+)[\w+/=.~-]{12,}",
        r"(?-u)\b(?:gh[pousr]_|github_pat_|glpat-|sk-|[sr]k_(?:live|test)_|xox[a-z]-|hf_|npm_|pypi-|AIza)[\w-]{16,}",
        r"(?-u)\b(?:AKIA|ASIA)[A-Z0-9]{16}\b|\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
    ])
});

/// What is probably one in a program's output, though a name such as `secret:rotate` looks the same.
static LIKELY: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    compiled(&[
        r#"(?i-u)(?<keep>NAME(?:[_-][\w-]*)?["']?[ \t]*:\s*)(?u:[^\r\n]+)"#,
        r"(?i-u)(?<keep>\bpassword[ \t]+)(?u:\S+)",
    ])
});

fn without(patterns: &[Regex], text: &str) -> String {
    let mut text = masked(text).into_owned();
    for pattern in patterns {
        text = pattern.replace_all(&text, replacement).into_owned();
    }
    text
}

/// A count or a switch is no secret, whatever its name: `token_count=12`, `auth=false`.
fn replacement(found: &Captures<'_>) -> String {
    let kept = found.name("keep").map_or("", |kept| kept.as_str());
    let value = found[0][kept.len()..].trim();

    let is_count = value.len() <= 3 && value.bytes().all(|byte| byte.is_ascii_digit());
    if is_count || ["true", "false", "none", "null"].contains(&value.to_lowercase().as_str()) {
        found[0].to_owned()
    } else {
        format!("{kept}{MARK}")
    }
}

/// Removes what has the usual shape of a secret. One of no known shape, under no telling name, would stay.
pub fn redacted(text: &str) -> String {
    without(&LIKELY, &without(&CERTAIN, text))
}

/// Checks a value that a record will keep as it is. The finding does not repeat it.
pub fn expect_label(flag: &str, value: &str) -> Outcome<()> {
    if value.trim().is_empty() || value.contains(char::is_control) {
        return Err(Finding::new(
            Code::Usage,
            format!("`{flag}` is not one line of text"),
            "give it a name",
        )
        .into());
    }
    expect_no_credential(flag, value)
}

/// Like [`expect_label`], for text of any length.
pub fn expect_no_credential(flag: &str, value: &str) -> Outcome<()> {
    if without(&CERTAIN, value) != value {
        let help = "give a name that refers to it instead, such as that of a script or an environment variable";
        return Err(Finding::new(
            Code::Credential,
            format!("`{flag}` seems to hold a credential, and records are kept for good"),
            help,
        )
        .into());
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_go_and_the_rest_stays() {
        let secret = "a1B2".repeat(9);
        for shape in [
            "DB_PASSWORD='x SECRET'",
            "{\"api_key\": \"SECRET\"}",
            "STRIPE_KEY = SECRET",
            "MYSQL_PWD=SECRET",
            "password:\n  SECRET",
            "login me password SECRET",
            "curl -u me:SECRET",
            "curl -H 'Bearer SECRET'",
            "login --password SECRET",
            "pushed with ghp_SECRET",
            "postgres://me:SECRET@db/x",
            "eyJSECRET.SECRET.SECRET",
            "-----BEGIN RSA PRIVATE KEY-----\nSECRET\n-----END RSA PRIVATE KEY-----",
        ] {
            let output = redacted(&format!(
                "seeded 12 rows\n{}\n3 tokens used",
                shape.replace("SECRET", &secret)
            ));
            assert!(
                !output.contains(&secret)
                    && output.starts_with("seeded 12 rows\n")
                    && output.ends_with("\n3 tokens used"),
                "{output}"
            );
        }
    }

    #[test]
    fn a_count_or_a_switch_stays() {
        let output = "token_count=12\nauth: false";
        assert_eq!(redacted(output), output);
    }

    #[test]
    fn a_label_is_refused_without_being_repeated() {
        assert!(expect_label("--key", "secret:rotate").is_ok());
        let refusal = expect_label("--key", "https://me:hunter2@db").unwrap_err();
        assert!(!format!("{refusal:?}").contains("hunter2"));
    }
}
