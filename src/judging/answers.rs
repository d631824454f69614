//! Reads verdicts as models and people write them. What they are verdicts on is not known here.

use crate::audit::verdict::{LONGEST_REASON, MOST_PLACES, PassageVerdict, VerdictKind, unfit_text};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::text::Text;
use crate::syntax::place::Place;
use crate::syntax::yaml::fields::Fields;
use crate::syntax::yaml::{self, Node};

const KEYS: [&str; 5] = ["passage", "verdict", "reason", "words", "at"];
const ENTRY: &str = "this entry";
const FORM: &str = r#"write one list, as in [{"passage": "ID", "verdict": "no-claim"}]"#;

/// The entries of the list in `text`, and the text that their spans are in.
pub fn entries(text: &Text) -> Outcome<(Text, Vec<Node>)> {
    let list = Text::new(&text.path, without_fence(text)?);
    let root = yaml::parse_file(&list).map_err(|findings| {
        findings.map(|finding| match finding.code {
            Code::LimitExceeded => finding,
            _ => Finding {
                code: Code::VerdictInvalid,
                ..finding
            },
        })
    })?;

    let Some(entries) = root.items() else {
        let message = format!("the verdicts are {}, not a list", root.kind());
        let finding = Finding::new(Code::VerdictInvalid, message, FORM);
        return Err(list.locate(root.span, finding).into());
    };
    Ok((list, entries.to_vec()))
}

/// If there are code fences, only the one that holds a list, on the lines where it stood.
pub fn without_fence(text: &Text) -> Outcome<String> {
    let content = text.content[text.start()..].trim_start_matches(' ');
    let lines = Vec::from_iter(content.split_inclusive('\n'));
    let is_fence = |at: &usize| lines[*at].starts_with("```") || lines[*at].starts_with("~~~");
    let fences = Vec::from_iter((0..lines.len()).filter(is_fence));

    let mut lists = Vec::new();
    for pair in fences.chunks(2) {
        let end = pair.get(1).copied().unwrap_or(lines.len());
        let inside = lines[pair[0] + 1..end].concat();
        if fences.len() <= 2 || inside.trim_start().starts_with(['[', '-']) {
            lists.push("\n".repeat(pair[0] + 1) + &inside);
        }
    }

    // Of two lists, the second might be a correction or the rest.
    if lists.len() > 1 {
        let message = "several code fences hold a list";
        return Err(Finding::new(Code::VerdictInvalid, message, FORM)
            .at(&text.path)
            .into());
    }
    Ok(lists.pop().unwrap_or_else(|| text.content.clone()))
}

/// One entry, not yet bound to what it judges.
pub fn verdict(text: &Text, entry: &Node) -> Outcome<PassageVerdict> {
    let mut fields = Fields::new(text, Code::VerdictInvalid);
    if fields.mapping(entry, ENTRY, &KEYS).is_none() {
        return Err(fields.findings);
    }

    let passage = fields.text(entry, ENTRY, "passage");
    let names = VerdictKind::ALL.map(VerdictKind::name);
    let kind = fields.required(entry, ENTRY, "verdict");
    let name = kind.and_then(|kind| fields.choice(kind, "`verdict`", &names));
    let kind = VerdictKind::ALL
        .into_iter()
        .find(|it| Some(it.name()) == name);

    let reason = optional(&mut fields, entry, "reason");
    let words = optional(&mut fields, entry, "words");
    let at = places(&mut fields, entry);

    let mut findings = fields.findings;
    let keyed = reason.iter().map(|it| ("`reason`", it));
    let keyed = keyed.chain(words.iter().map(|it| ("`words`", it)));
    for (key, said) in keyed.chain(at.iter().map(|it| ("`at`", it))) {
        if let Some(mut unfit) = unfit_text(key, said, LONGEST_REASON, Code::VerdictInvalid) {
            // Without an excerpt, which might repeat a secret.
            unfit.line = Some(text.line_of(entry.span.start));
            findings.push(unfit.at(&text.path));
        }
    }

    let verdict = passage.zip(kind).map(|(passage, verdict)| PassageVerdict {
        passage: passage.trim().to_owned(),
        verdict,
        reason,
        words,
        at,
        ..PassageVerdict::default()
    });
    findings.finish_with(verdict)
}

/// A model often fills a key that it has no use for with `""`.
fn optional(fields: &mut Fields<'_>, entry: &Node, key: &str) -> Option<String> {
    let written = entry.get(key)?.text();
    if written.is_some_and(|it| it.trim().is_empty()) {
        return None;
    }
    let text = fields.optional_text(entry, ENTRY, key)?;
    Some(text.trim().to_owned())
}

fn places(fields: &mut Fields<'_>, entry: &Node) -> Vec<String> {
    let Some(at) = entry.get("at").filter(|at| !at.is_null()) else {
        return Vec::new();
    };
    let items = at.items().unwrap_or(std::slice::from_ref(at));
    if items.len() > MOST_PLACES {
        let message = format!("`at` has more than {MOST_PLACES} places");
        fields.refuse(&at.span, message, "keep those that matter most");
    }

    let mut places = Vec::new();
    for item in items {
        match item.text().map(|text| text.trim().trim_matches('`')) {
            Some("") => {}
            Some(place) => places.push(Place::parse(place).to_string()),
            None => {
                let message = format!("a place is {}, not text", item.kind());
                fields.refuse(&item.span, message, r#"write it as "PATH:FIRST-LAST""#);
            }
        }
    }
    places
}
