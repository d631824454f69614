//! Proves a search by running it again.

use std::collections::HashMap;
use std::rc::Rc;

use super::proof::{Proof, Verdict};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::wording::{clipped, counted, printable};
use crate::source::hits::Hits;
use crate::source::tree::SourceTree;
use crate::syntax::search::{CitedSearch, SearchTerms};

/// Each may read the whole source.
const MOST_IN_A_DOCUMENT: usize = 200;
const MOST_SHOWN: usize = 10;

/// Judges the searches among the proofs of each document. Equal ones are run once. Hits in the
/// file `own` do not count.
pub fn judge(tree: &SourceTree, documents: &mut [Vec<Proof>], own: Option<&str>) {
    let mut outcomes: HashMap<SearchTerms, Outcome<Option<Rc<Hits>>>> = HashMap::new();
    for proofs in documents {
        let searches = proofs.iter_mut().filter_map(|proof| {
            let search = proof.citation.search()?.clone();
            Some((proof, search))
        });

        for (index, (proof, search)) in searches.enumerate() {
            if index >= MOST_IN_A_DOCUMENT {
                let message = format!("this search is past the limit of {MOST_IN_A_DOCUMENT}");
                let finding = Finding::new(Code::LimitExceeded, message, "cite fewer");
                proof.conclude(Verdict::False, finding);
                continue;
            }

            let run = |terms: &SearchTerms| Ok(Hits::outside(own, terms, tree)?.map(Rc::new));
            match outcomes.entry(search.terms.clone()).or_insert_with_key(run) {
                Ok(None) => {}
                Ok(Some(hits)) => compare(proof, &search, hits),
                Err(findings) => findings.iter().for_each(|it| blame(proof, it.clone())),
            }
        }
    }
}

fn compare(proof: &mut Proof, cited: &CitedSearch, hits: &Rc<Hits>) {
    proof.hits = Some(Rc::clone(hits));
    let real = &hits.search;
    if real == cited {
        return proof.bear_out();
    }

    let (message, advice) = if real.matches == cited.matches {
        let files = counted(real.not_searched, "file");
        (
            format!("{files} could not be searched, not {}", cited.not_searched),
            format!("write `not-searched: {}`", real.not_searched),
        )
    } else {
        let lines = counted(real.matches, "line");
        (
            format!("this search finds {lines}, not {}", cited.matches),
            "see whether the claim still holds, and only then mend the count".to_owned(),
        )
    };

    let mut help = vec![advice];
    for hit in hits.lines(MOST_SHOWN) {
        help.push(printable(&clipped(&hit, 200)).into_owned());
    }
    let finding = Finding::new(Code::SearchDiffers, message, help.join("\n"));
    proof.conclude(Verdict::False, finding);
}

/// A bad pattern or path makes the search false. What cannot be read leaves it open.
fn blame(proof: &mut Proof, mut finding: Finding) {
    let verdict = match finding.code {
        Code::Usage => {
            finding.code = Code::SearchInvalid;
            Verdict::False
        }
        Code::CitedFile => Verdict::False,
        _ => Verdict::Skipped,
    };
    proof.conclude(verdict, finding);
}
