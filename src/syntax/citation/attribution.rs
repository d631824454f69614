//! The line that says where a quote is from, in the forms that can be checked.

use std::collections::HashSet;
use std::iter::Peekable;
use std::vec;

use super::lines_in_words::lines_phrase;
use super::link_text::LinkText;
use super::names::SourceNames;
use super::reference::Reference;
use crate::syntax::markdown::alerts::ATTRIBUTION_DASHES;
use crate::syntax::markdown::inline::{Definitions, Inline, bare_urls, inlines, plain_text};
use crate::syntax::paths;
use crate::syntax::permalink::{ForgePage, Permalink};
use crate::syntax::place::Place;

/// Words straight after a reference, such as `, lines 4-6`, name lines of its file too.
fn take_lines(reference: &mut Reference, following: &str) {
    let place = match reference {
        Reference::Written { place, .. } => place,
        Reference::Permalink { link, .. } => &mut link.place,
        _ => return,
    };

    if let Some((lines, _)) = lines_phrase(following)
        && place.lines != lines
    {
        place.lines.extend(lines);
    }
}

/// A valid attribution line.
pub struct Attribution {
    /// What the quote is attributed to.
    pub source: Reference,
    /// Any other anchors on the line.
    pub others: Vec<Reference>,
}

/// Whether a quote could not hold this line, because it would end there.
pub fn is_attribution(line: &str, names: &dyn SourceNames) -> bool {
    Attribution::parse(line, &Definitions::new(), names).is_some()
}

impl Attribution {
    pub fn parse(line: &str, definitions: &Definitions, names: &dyn SourceNames) -> Option<Self> {
        let line = line.trim_start();
        if !ATTRIBUTION_DASHES.iter().any(|dash| line.starts_with(dash)) {
            return None;
        }

        let line = line.trim_end();
        if let Some(source) = as_printed(line) {
            let others = Vec::new();
            return Some(Self { source, others });
        }
        Self::in_any_form(line, definitions, names)
    }

    fn in_any_form(line: &str, definitions: &Definitions, names: &dyn SourceNames) -> Option<Self> {
        let mut others = named_on(line, definitions, names);
        let takes_any_source = line.starts_with("---");
        let ranks = others
            .iter()
            .map(|named| rank(named, takes_any_source, names));
        let (_, best) = ranks
            .zip(0..)
            .filter_map(|(rank, index)| Some((rank?, index)))
            .min()?;

        let source = others.remove(best);

        // A reader takes the quote for that of the first file on the line.
        let quoted_path = match &source {
            Reference::Written { place, .. } => place.path.as_str(),
            Reference::Permalink { link, .. } => &link.place.path,
            _ => "",
        };
        let is_another_file = |other: &Reference| {
            matches!(other, Reference::Written { place: Place { path, .. }, .. }
                if names.has_file(path) && !paths::ends_in(path, quoted_path) && !paths::ends_in(quoted_path, path))
        };
        if !quoted_path.is_empty() && others[..best].iter().any(is_another_file) {
            return None;
        }

        others.retain(|other| match other {
            Reference::Written { place, revision } => place.is_partial() || revision.is_some(),
            Reference::Url(_) => false,
            _ => true,
        });
        Some(Self { source, others })
    }
}

/// The form that `aas source quote` prints. Nearly every attribution has it, and it takes no Markdown
/// parser to read.
fn as_printed(line: &str) -> Option<Reference> {
    let (place, rest) = line.strip_prefix("--- `")?.split_once('`')?;
    let revision = rest.strip_prefix(" @ `")?.strip_suffix('`')?;

    let is_in_word = |byte: u8| byte.is_ascii_graphic() && byte != b'`';
    let is_word = |code: &str| !code.is_empty() && code.bytes().all(is_in_word);
    let is_plain = is_word(place) && is_word(revision) && !line.contains("://");
    is_plain.then(|| Reference::Written {
        place: Place::parse(place),
        revision: Some(revision.to_owned()),
    })
}

/// The quote is attributed to the reference of the lowest rank. One without a rank cannot be meant.
fn rank(reference: &Reference, takes_any_source: bool, names: &dyn SourceNames) -> Option<u8> {
    match reference {
        Reference::Written {
            revision: Some(_), ..
        } => Some(0),
        Reference::Permalink { link, .. } if !link.place.path.is_empty() => Some(1),
        Reference::Written { place, .. } if names.needs_no_revision(&place.path) => Some(2),
        Reference::Url(url) if names.is_capture_identity(url) => Some(2),
        Reference::Written { .. } | Reference::Url(_) | Reference::Permalink { .. }
            if takes_any_source =>
        {
            Some(3)
        }
        _ => None,
    }
}

type Pieces = Peekable<vec::IntoIter<Inline>>;

fn named_on(line: &str, definitions: &Definitions, names: &dyn SourceNames) -> Vec<Reference> {
    let mut named = Vec::new();
    let mut link_targets = HashSet::new();

    let pieces = inlines(line, definitions);
    let mut pieces = unwrap_links(pieces, &mut named, &mut link_targets, names)
        .into_iter()
        .peekable();
    while let Some(piece) = pieces.next() {
        match piece {
            Inline::Code(code) if !code.contains("://") => named.push(written(&code, &mut pieces)),
            Inline::Words(words) if words.trim_end().ends_with('@') => {
                if let Some(revision) = revision("", &mut pieces) {
                    named.push(Reference::Revision(revision));
                }
            }
            _ => {}
        }
    }

    // These are read from the raw line, because Markdown would take parts of a URL for markup.
    for span in bare_urls(line) {
        let before = &line[..span.start];
        let is_target = before.ends_with("](")
            || before.ends_with("](<")
            || link_targets.contains(&line[span.clone()]);
        if !is_target {
            let mut link = linked(&line[span.clone()], &[], names);
            take_lines(&mut link, &line[span.end..]);
            named.push(link);
        }
    }
    named
}

/// Takes the links out of `pieces`. The text of a link to a file belongs to that link, and any
/// other stays in the line, since it may be the path or the commit.
fn unwrap_links(
    pieces: Vec<Inline>,
    named: &mut Vec<Reference>,
    targets: &mut HashSet<String>,
    names: &dyn SourceNames,
) -> Vec<Inline> {
    let mut unwrapped = Vec::new();
    let mut pieces = pieces.into_iter().peekable();
    while let Some(piece) = pieces.next() {
        let Inline::Link { url, text } = piece else {
            unwrapped.push(piece);
            continue;
        };

        let mut link = linked(&url, &text, names);
        if let Some(Inline::Words(words)) = pieces.peek() {
            take_lines(&mut link, words);
        }
        let is_to_file =
            matches!(&link, Reference::Permalink { link, .. } if !link.place.path.is_empty());
        if !is_to_file {
            unwrapped.extend(
                text.into_iter()
                    .filter(|piece| matches!(piece, Inline::Code(_))),
            );
        }
        named.push(link);
        targets.insert(url);
    }
    unwrapped
}

fn linked(url: &str, text: &[Inline], names: &dyn SourceNames) -> Reference {
    let link =
        Permalink::parse(url, &names.identities()).filter(|link| link.view != ForgePage::Commit);
    let Some(link) = link else {
        return Reference::Url(url.to_owned());
    };

    Reference::Permalink {
        text: LinkText::parse(&plain_text(text), &link.place.path),
        link: Box::new(link),
    }
}

/// A code span, with the `@` and the revision that may follow it.
fn written(code: &str, pieces: &mut Pieces) -> Reference {
    let at = pieces.next_if(
        |next| matches!(next, Inline::Words(words) if words.trim_start().starts_with('@')),
    );
    let after_at = match &at {
        Some(Inline::Words(words)) => Some(&words.trim_start()[1..]),
        _ => None,
    };
    let revision = after_at.and_then(|words| revision(words, pieces));

    // A revision outside backticks shares its piece with what follows it.
    let after_revision = after_at.and_then(|words| words.trim_start().split_once(' '));
    let following = match (after_revision, pieces.peek()) {
        (Some((_, words)), _) => words,
        (None, Some(Inline::Words(words))) => words,
        (None, _) => "",
    };

    let place = Place::parse(code);
    let mut named = Reference::Written { place, revision };
    take_lines(&mut named, following);
    named
}

/// The revision after an `@`: the first of these `words`, or else the code that comes next.
fn revision(words: &str, pieces: &mut Pieces) -> Option<String> {
    if let Some(word) = words.split_whitespace().next() {
        return Some(word.trim_end_matches(['.', ',', ';', ')', '_']).to_owned());
    }
    match pieces.next_if(|next| matches!(next, Inline::Code(_))) {
        Some(Inline::Code(code)) => Some(code),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::source::tree::SourceTree;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(2000))]

        #[test]
        fn the_printed_form_is_read_as_markdown_reads_it(
            line in r"--- `[a-c1-3 `:/#@.,*_<&\[\]\\-]{0,9}` @ `[a-c1-3 `:/.*_<\\]{0,4}`",
        ) {
            if let Some(printed) = as_printed(&line) {
                let read = Attribution::in_any_form(&line, &Definitions::new(), &SourceTree::default());
                let Attribution { source, others } = read.unwrap();
                prop_assert_eq!((source, others), (printed, Vec::new()));
            }
        }
    }
}
