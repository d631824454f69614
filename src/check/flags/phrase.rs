//! Words in quotation marks, and the form in which they are compared with a source's.

use std::sync::LazyLock;

use regex::Regex;

use crate::syntax::lookalike::each_plain_char;

/// What a phrase may start with.
pub const MARKS: [char; 4] = ['"', '“', '„', '«'];

/// Fewer words in quotation marks are mostly a term or an aside, and no quotation.
const FEWEST_WORDS: usize = 5;

/// A straight mark opens a phrase only before a word, so that `5"` opens none.
static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
    let forms = r#"(?:^|[ (\[—–/:])"([^" ][^"“”]*)["”]|“([^“”"]+)[”"]|„([^„“”]+)[“”]|«([^«»]+)»"#;
    Regex::new(forms).expect("a valid expression")
});
/// What an author leaves out of a phrase, or puts into it.
static GAP: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"…|\. ?\. ?\.|\[[^\]]*\]").expect("a valid expression"));
/// What a source holds and its reader does not see: the target of a link, a tag, an escaped break.
static UNSEEN: LazyLock<Regex> = LazyLock::new(|| {
    let forms = r"\]\([^() \n]*\)|</?(?:a|b|i|em|strong|code|span)(?: [^<>\n]*)?>|(\\[nt]|\\\r?\n)";
    Regex::new(forms).expect("a valid expression")
});

/// Each phrase of `prose` that is long enough to be a quotation.
pub fn quoted_in(prose: &str) -> impl Iterator<Item = &str> {
    let has_marks = prose.contains(MARKS);
    let found = has_marks.then(|| QUOTED.captures_iter(prose));
    let phrases = found.into_iter().flatten().map(|found| {
        let (_, [phrase]) = found.extract();
        phrase
    });
    phrases.filter(|phrase| {
        let words = phrase.split_whitespace();
        let words = words.filter(|word| word.contains(char::is_alphanumeric));
        words.count() >= FEWEST_WORDS
    })
}

/// The folded parts of a phrase between its gaps, less the stops at their ends.
pub fn pieces(phrase: &str) -> impl Iterator<Item = String> {
    let pieces = GAP.split(phrase).map(|piece| {
        let is_stop = |c: char| " .,;:!?".contains(c);
        folded(piece).trim_matches(is_stop).to_owned()
    });
    pieces.filter(|piece| !piece.is_empty())
}

/// `text` as it would be read aloud: in lower case on one line, and without the marks that make it
/// a string, a comment or Markdown.
pub fn folded(text: &str) -> String {
    let seen = UNSEEN.replace_all(
        text,
        |found: &regex::Captures<'_>| {
            if found.get(1).is_some() { "\n" } else { "" }
        },
    );

    let mut folded = String::with_capacity(seen.len());
    let mut push = |c: char| match c {
        '"' | '\'' | '`' | '*' | '[' | ']' | '\\' => {}
        ' ' | '_' if folded.ends_with(' ') => {}
        '_' => folded.push(' '),
        _ if c.is_ascii() => folded.push(c.to_ascii_lowercase()),
        _ => folded.extend(c.to_lowercase()),
    };
    for line in seen.lines() {
        let is_margin = |c: char| c.is_whitespace() || "#/!>;%-+".contains(c);
        let words = line
            .trim_start_matches(is_margin)
            .trim_end_matches([' ', '+']);
        words.chars().for_each(|c| each_plain_char(c, &mut push));
        push(' ');
    }
    folded
}
