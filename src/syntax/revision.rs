//! A revision as documents write it: a commit ID, or a capture's label.

/// Whether `text` is a whole SHA-1 or SHA-256 commit ID.
pub fn is_commit_id(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// A commit ID is the same in either letter case, and a label is not.
pub fn is_same_revision(a: &str, b: &str) -> bool {
    a == b || (is_commit_id(a) && a.eq_ignore_ascii_case(b))
}

/// Whether `text` could be a commit ID, or enough of one for Git to take it.
pub fn is_abbreviated_commit_id(text: &str) -> bool {
    (7..=64).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Whether `short` is the commit ID `full`, or the start of it.
pub fn abbreviates(short: &str, full: &str) -> bool {
    let start = full.get(..short.len());
    is_abbreviated_commit_id(short)
        && is_commit_id(full)
        && start.is_some_and(|start| start.eq_ignore_ascii_case(short))
}

/// A commit ID or a digest, cut to the seven digits that Git and the forges show. A label stays
/// whole.
pub fn short_revision(revision: &str) -> &str {
    let digits = revision.strip_prefix("sha256:").unwrap_or(revision);
    if is_commit_id(digits) {
        &revision[..revision.len() - digits.len() + 7]
    } else {
        revision
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_digests_are_shortened() {
        let digits = "0123456789abcdef".repeat(4);
        assert_eq!(short_revision(&digits[..40]), "0123456");
        assert_eq!(
            short_revision(&format!("sha256:{digits}")),
            "sha256:0123456"
        );
        assert_eq!(short_revision("v2, as of 2026"), "v2, as of 2026");
    }
}
