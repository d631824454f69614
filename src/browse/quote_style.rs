//! Whether a quote is set as prose, which wraps, or as code, which keeps its lines.

use crate::diagnostic::finding::Outcome;
use crate::source::lines::each_line;
use crate::source::tree::SourceTree;
use crate::syntax::paths;
use crate::syntax::place::Place;
use crate::syntax::rendering::renders_verbatim;

const PROSE_EXTENSIONS: [&str; 9] = [
    "adoc", "markdown", "md", "mdx", "org", "pdf", "rst", "tex", "txt",
];

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Style {
    Prose,
    /// An indented code block, in which Markdown gives no character a meaning.
    Code,
}

impl Style {
    /// The lines of a quote, ready for an attribution to follow.
    pub fn apply(self, lines: &[String]) -> String {
        let mut quoted = String::new();
        for line in lines {
            quoted += &match self {
                _ if line.is_empty() => ">\n".to_owned(),
                Self::Prose => format!("> {}\n", line.trim_start()),
                Self::Code => format!(">     {line}\n"),
            };
        }

        if self == Self::Code {
            quoted += ">\n";
        }
        quoted
    }
}

/// Prose, if the `lines` at `place` are prose and Markdown would leave them as they are.
pub fn choose(tree: &SourceTree, place: &Place, lines: &[String]) -> Outcome<Style> {
    let is_prose = match lines {
        _ if !is_safe(lines) => false,
        [line] if is_sentence(line) => true,
        _ if !is_prose_file(tree, &place.path) => false,
        _ => reads_as_paragraphs(lines) && !is_in_fence(tree, place)?,
    };
    Ok(if is_prose { Style::Prose } else { Style::Code })
}

fn is_safe(lines: &[String]) -> bool {
    let unindented: Vec<&str> = lines.iter().map(|line| line.trim_start()).collect();
    let text = unindented.join("\n");

    // The attribution could close what the text leaves open, and the document define a footnote.
    let depends_on_others = ["`", "<!", "<?", "[^"]
        .iter()
        .any(|mark| text.contains(mark));
    !depends_on_others && renders_verbatim(&format!("{text}\n--- attribution"))
}

/// A line that is prose wherever it stands, as in a prompt or a comment.
fn is_sentence(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with(char::is_uppercase) && line.ends_with(['.', '?', '!']) && is_mostly_words(line)
}

fn is_mostly_words(text: &str) -> bool {
    let is_word = |token: &&str| {
        let core = token.trim_matches(|c: char| !c.is_alphanumeric());
        let is_in_word = |c: char| c.is_alphanumeric() || !c.is_ascii() || "'-,".contains(c);
        !core.is_empty() && core.chars().all(is_in_word)
    };

    let tokens = text.split_whitespace();
    tokens.clone().filter(is_word).count() * 4 >= tokens.count() * 3
}

/// A capture is a paper or a page unless its name says otherwise, and so is a `README`.
fn is_prose_file(tree: &SourceTree, path: &str) -> bool {
    let capture = tree
        .locate(path)
        .and_then(|located| located.source.only_file());
    let name = capture.unwrap_or(paths::file_name(path));

    match paths::extension(name)
        .map(str::to_ascii_lowercase)
        .as_deref()
    {
        Some("htm" | "html") => capture.is_some(),
        Some(extension) if extension.starts_with(char::is_alphabetic) => {
            PROSE_EXTENSIONS.contains(&extension)
        }
        _ => capture.is_some() || !name.contains(char::is_lowercase),
    }
}

/// Whether nothing is lost if the lines run together.
fn reads_as_paragraphs(lines: &[String]) -> bool {
    let is_laid_out = |line: &String| line.starts_with("    ") || line.contains('\t');
    if lines.iter().any(is_laid_out) {
        return false;
    }
    lines.len() == 1 || is_mostly_words(&lines.join("\n"))
}

/// Whether the first line of `place` stands in a fenced code block of a Markdown file.
fn is_in_fence(tree: &SourceTree, place: &Place) -> Outcome<bool> {
    let first_line = place.lines.first().map_or(1, |range| range.first);
    let mut is_open = false;

    each_line(&tree.text(place)?, |line| {
        let text = line.bytes.trim_ascii_start();
        if line.number < first_line && (text.starts_with(b"```") || text.starts_with(b"~~~")) {
            is_open = !is_open;
        }
    })?;
    Ok(is_open)
}
