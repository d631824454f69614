//! Takes credentials out of URLs, and masks them and other secrets in text.

use std::borrow::Cow;
use std::ops::Range;

use super::secrets::{self, Secret};

/// What stands where a secret stood.
pub const MARK: &str = "[redacted]";

/// Looking no further for an `@` keeps the search linear.
const LONGEST_CREDENTIALS: usize = 4096;
/// A user without a password is a token if it is as long as this.
const SHORTEST_TOKEN: usize = 20;

/// A URL as it may be stored: without its user and password. An SSH user alone is no secret, and
/// stays.
pub fn without_credentials(text: &str) -> Cow<'_, str> {
    let with_at = user_parts(text).map(|user| user.start..user.end + 1);
    replaced(text, with_at.collect(), "")
}

/// Text as it may be shown or kept, with a mark in place of each secret, and no other change.
pub fn masked(text: &str) -> Cow<'_, str> {
    let on_boundaries = |span: Range<usize>| span.start..text.floor_char_boundary(span.end);
    let spans = secret_spans(text.as_bytes()).into_iter().map(on_boundaries);
    replaced(text, spans.collect(), MARK)
}

/// Where the tokens, the keys and the passwords of URLs are, by their starts. They may overlap.
pub fn secret_spans(bytes: &[u8]) -> Vec<Range<usize>> {
    let mut spans: Vec<_> = secrets::find(bytes).map(|secret| secret.span).collect();
    if memchr::memchr(b'@', bytes).is_some() {
        let text = of_same_length(bytes);
        spans.extend(user_parts(&text).filter(|user| is_secret(&text[user.clone()])));
        spans.sort_by_key(|span| span.start);
    }
    spans
}

/// A secret that keeps `bytes` from being passed on unmasked. A refusal costs more than a mask, so
/// what documentation writes for a password is none.
pub fn refusable(bytes: &[u8]) -> Option<Secret> {
    secrets::find(bytes).next().or_else(|| url_password(bytes))
}

/// The first password of a URL that could be real.
pub fn url_password(bytes: &[u8]) -> Option<Secret> {
    let text = of_same_length(bytes);
    let is_real = |user: &str| is_secret(user) && !is_made_up(user);
    let span = user_parts(&text).find(|user| is_real(&text[user.clone()]))?;
    let kind = "a URL with a password";
    Some(Secret { span, kind })
}

/// As `user:password`, `postgres:postgres`, `a:***` and the long name of an organisation are.
fn is_made_up(user: &str) -> bool {
    const WORDS: [&str; 9] = [
        "pass", "pwd", "secret", "token", "key", "your", "example", "changeme", "xxx",
    ];

    let user = user.to_ascii_lowercase();
    let has_digit = |text: &str| text.contains(|c: char| c.is_ascii_digit());
    let Some((name, password)) = user.split_once(':') else {
        return !has_digit(&user) || secrets::is_stand_in(user.as_bytes());
    };

    // A forge takes a token for the name, and then any password.
    let is_token = name.len() >= SHORTEST_TOKEN && !is_variable(name) && !is_made_up(name);
    let password = password.trim_end_matches("123");
    let is_word = !has_digit(password) && WORDS.iter().any(|word| password.contains(word));
    let is_short = password.bytes().filter(u8::is_ascii_alphanumeric).count() < 4;
    !is_token && (is_word || is_short || password == name)
}

/// Text in which each offset is that of `bytes`, which need not be UTF-8.
fn of_same_length(bytes: &[u8]) -> Cow<'_, str> {
    let ascii = |byte: &u8| {
        if byte.is_ascii() {
            char::from(*byte)
        } else {
            '_'
        }
    };
    str::from_utf8(bytes).map_or_else(|_| bytes.iter().map(ascii).collect(), Cow::Borrowed)
}

fn is_secret(user: &str) -> bool {
    // In `"https://a.org","mail":"me@a.org"` the URL has ended long before the `@`.
    if user.contains('"') || user.contains("&quot;") {
        return false;
    }
    match user.split_once(':') {
        Some((_, password)) => !password.is_empty() && !is_variable(password),
        None => user.len() >= SHORTEST_TOKEN && !is_variable(user),
    }
}

/// `${TOKEN}`, `{token}`, `<token>` and `%s` stand for a value, and are none.
fn is_variable(text: &str) -> bool {
    let is_name = |name: &str| name.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    let is_enclosed = |open: &str, close: char| text.starts_with(open) && text.contains(close);

    is_enclosed("${", '}')
        || is_enclosed("{", '}')
        || is_enclosed("<", '>')
        || is_enclosed("&lt;", ';')
        || is_enclosed("#{", '}')
        || is_enclosed("$(", ')')
        || is_enclosed("%(", ')')
        || text == "%s"
        || text.strip_prefix('$').is_some_and(is_name)
}

/// What stands between the `://` and the `@` of each URL.
fn user_parts(text: &str) -> impl Iterator<Item = Range<usize>> {
    let has_at = text.contains('@');
    let schemes = text.match_indices("://").take_while(move |_| has_at);

    schemes.filter_map(|(colon, _)| {
        let start = colon + "://".len();
        let user = user_part(&text[start..])?;
        let is_ssh_user = text[..colon].ends_with("ssh") && !user.contains(':');
        (!is_ssh_user).then(|| start..start + user.len())
    })
}

fn user_part(after_scheme: &str) -> Option<&str> {
    let near = &after_scheme[..after_scheme.floor_char_boundary(LONGEST_CREDENTIALS)];
    let url = near.split(|c: char| c == '`' || c.is_whitespace()).next()?;
    let authority = url.split(['/', '?', '#']).next()?;
    if let Some((user, _)) = authority.rsplit_once('@') {
        return Some(user);
    }

    // What follows a colon is a port, or else a password, and that may hold a slash.
    let (_, after_colon) = authority.split_once(':')?;
    let is_port = after_colon.bytes().all(|byte| byte.is_ascii_digit())
        || after_colon.eq_ignore_ascii_case("port")
        || is_variable(after_colon)
        || authority.contains(']');
    let (user, _) = url.split_once('@')?;
    (!is_port && !user.ends_with('/')).then_some(user)
}

/// `text` with `replacement` for each span. The spans are in order, and may overlap.
fn replaced<'a>(text: &'a str, spans: Vec<Range<usize>>, replacement: &str) -> Cow<'a, str> {
    if spans.is_empty() {
        return text.into();
    }

    let mut edited = String::with_capacity(text.len());
    let mut done = 0;
    for span in spans {
        if span.start >= done {
            edited.extend([&text[done..span.start], replacement]);
        }
        done = done.max(span.end);
    }
    (edited + &text[done..]).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_leave_urls_and_nothing_else_does() {
        for (url, bare) in [
            ("https://me:p@ss@host/a@b", "https://host/a@b"),
            ("https://token@host", "https://host"),
            ("ssh://git@host/x", "ssh://git@host/x"),
            ("ssh://u:p@host me@host", "ssh://host me@host"),
            ("https://u:a/b@host/x", "https://host/x"),
        ] {
            assert_eq!(without_credentials(url), bare);
        }
    }

    #[test]
    fn a_masked_secret_leaves_a_mark() {
        let token = format!("ghp_{}", "Zq8".repeat(12));

        assert_eq!(
            masked("at https://me:pw@host/x"),
            "at https://[redacted]@host/x"
        );
        assert_eq!(
            masked(&format!("https://{token}@host")),
            "https://[redacted]@host"
        );
        assert_eq!(masked(&format!("is {token}.")), "is [redacted].");
    }

    #[test]
    fn only_a_password_that_could_be_real_is_refused() {
        let is_refused = |user: &str| refusable(format!("db://{user}@host/x").as_bytes()).is_some();
        let token = "0a1b".repeat(10);

        for real in ["admin:hunter2", "me:correct-horse", "me:MyPassw0rd", &token] {
            assert!(is_refused(real), "{real}");
        }
        assert!(is_refused(&format!("{token}:x")));
        for made_up in [
            "user:password",
            "me:YOUR_PASSWORD",
            "me:password123",
            "postgres:postgres",
            "me:********",
            "me:${DB_PW1}",
            "the-name-of-an-organisation",
        ] {
            assert!(!is_refused(made_up), "{made_up}");
        }
    }

    #[test]
    fn what_is_no_secret_is_not_masked() {
        for text in [
            "http://localhost:${PORT}/@vite/client",
            "http://localhost:PORT/users/me@example.org",
            "https://host:8443/@scope/x",
            "https://example.org?by=a@b.c",
            "https://me@example.org",
            r#"{"site":"https://a.org","mail":"me@a.org"}"#,
            "postgres://%s:%s@%s/db",
            "https://x-access-token:${TOKEN}@github.com/o/r",
        ] {
            assert_eq!(masked(text), text);
        }
    }
}
