//! A block of code after an anchor passes for a quote, so it is looked up in the cited files.

use std::collections::{BTreeSet, HashMap};

use crate::check::evidence::proof::{Proof, Verdict};
use crate::check::passage::Passage;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings};
use crate::diagnostic::wording::some_of;
use crate::source::notebook::is_notebook;
use crate::source::tree::SourceTree;
use crate::syntax::citation::CitationKind;
use crate::syntax::document::Document;
use crate::syntax::markdown::CodeBlock;
use crate::syntax::place::Place;
use crate::syntax::search;

/// No reader takes a search, a formula or a diagram for the source's code.
const NO_CODE: [&str; 3] = [search::LANGUAGE, "math", "mermaid"];
/// A cited file is held in memory, and a larger one is data.
const LARGEST: u64 = 16 << 20;

/// The cited files that have been read, without their white space. `None` is one that cannot be.
pub struct UnspacedFiles<'a> {
    tree: &'a SourceTree,
    read: HashMap<String, Option<String>>,
}

impl<'a> UnspacedFiles<'a> {
    pub fn new(tree: &'a SourceTree) -> Self {
        Self {
            tree,
            read: HashMap::new(),
        }
    }

    /// Flags the block that directly follows a passage, if no file of its anchors has that code.
    pub fn check(&mut self, document: &Document, passage: &Passage, proofs: &[Proof]) -> Findings {
        let Some(block) = block_after(document, passage) else {
            return Findings::default();
        };

        let anchors = proofs.iter().filter(|proof| {
            proof.verdict == Verdict::Proved
                && proof.citation.kind != CitationKind::Quote
                && proof.citation.span.start < block.span.start
        });
        let cited = anchors.filter_map(|proof| Some(proof.cited.as_ref()?.place.path.as_str()));
        let paths: BTreeSet<&str> = cited.collect();

        let pieces = pieces(&block.content);
        if paths.is_empty() || paths.iter().any(|path| self.may_have(path, &pieces)) {
            return Findings::default();
        }

        let message = format!("this code is not in {}", some_of(paths));
        let help = "copy it as the file has it, or say that it is a sketch in a paragraph that cites nothing";
        let flag = Finding::new(Code::BlockNotFound, message, help);
        document.text.locate(block.span.clone(), flag).into()
    }

    fn may_have(&mut self, path: &str, pieces: &[String]) -> bool {
        let text = self.read.entry(path.to_owned());
        let text = text.or_insert_with(|| read(self.tree, path));
        text.as_ref()
            .is_none_or(|text| pieces.iter().all(|piece| text.contains(piece)))
    }
}

fn block_after<'a>(document: &'a Document, passage: &Passage) -> Option<&'a CodeBlock> {
    let outline = &document.outline;
    let end = passage.block.span.end;
    let blocks = &outline.code;
    let block = blocks.get(blocks.partition_point(|block| block.span.start < end))?;

    let between = &document.text.content[end..block.span.start];
    let is_next = passage.reach.contains(&block.span.start)
        && !between.contains(char::is_alphanumeric)
        && !outline.quoted.contains(block.span.start);
    (is_next && !NO_CODE.contains(&block.language.as_str())).then_some(block)
}

/// The parts of some code between its ellipses. A line that is a comment with one is all gap.
fn pieces(code: &str) -> Vec<String> {
    let code = code.replace('…', "...");
    let lines = code.lines().map(|line| {
        let is_comment = line.trim_start().starts_with(['#', '/']);
        if is_comment && line.contains("...") {
            "..."
        } else {
            line
        }
    });

    let joined = unspaced(&lines.collect::<String>());
    joined.split("...").map(str::to_owned).collect()
}

fn read(tree: &SourceTree, path: &str) -> Option<String> {
    if is_notebook(path) {
        let cells = tree.cells(path).ok()?;
        return Some(cells.iter().map(|cell| unspaced(&cell.text)).collect());
    }

    let file = tree.text(&Place::whole(path)).ok()?;
    let bytes = (file.size() <= LARGEST).then(|| file.to_bytes())?.ok()?;
    Some(unspaced(&String::from_utf8_lossy(&bytes)))
}

fn unspaced(text: &str) -> String {
    text.split_whitespace().collect()
}
