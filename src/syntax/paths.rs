//! Paths with `/` between their segments, taken apart by name alone.

/// The last segment.
pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The last segment, less `.md`.
pub fn stem(path: &str) -> &str {
    let name = file_name(path);
    name.strip_suffix(".md").unwrap_or(name)
}

/// What follows the last dot of the last segment.
pub fn extension(path: &str) -> Option<&str> {
    let (_, extension) = file_name(path).rsplit_once('.')?;
    (!extension.is_empty()).then_some(extension)
}

/// The path of `name` in `folder`, which is empty for the top.
pub fn below(folder: &str, name: &str) -> String {
    if folder.is_empty() {
        name.to_owned()
    } else {
        format!("{folder}/{name}")
    }
}

/// All but the last segment.
pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub fn is_markdown(path: &str) -> bool {
    let extension = extension(path).unwrap_or_default().to_ascii_lowercase();
    matches!(extension.as_str(), "md" | "markdown" | "mdx")
}

/// Follows `relative` from `folder` by name alone. The result may start with `..`.
pub fn join(folder: &str, relative: &str) -> String {
    let mut segments: Vec<&str> = Vec::new();
    for segment in folder.split('/').chain(relative.split('/')) {
        match segment {
            "" | "." => {}
            ".." if segments.last().is_some_and(|last| *last != "..") => drop(segments.pop()),
            _ => segments.push(segment),
        }
    }
    segments.join("/")
}

/// Whether `path` is `folder` or lies below it.
pub fn is_within(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Whether `tail` is `path`, or its last segments.
pub fn ends_in(path: &str, tail: &str) -> bool {
    path.strip_suffix(tail)
        .is_some_and(|start| start.is_empty() || start.ends_with('/'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joining_follows_dots() {
        assert_eq!(join("kb/a/b", "../c/./d.md"), "kb/a/c/d.md");
        assert_eq!(join("kb", "../../../x"), "../../x");
    }
}
