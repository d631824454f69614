//! Proves plain files, and adds up what that came to.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use serde::Serialize;

use super::copies;
use super::pins::PinCache;
use crate::check::evidence::plain::{self, Pinned, PlainCitations, PlainReader};
use crate::check::evidence::proof::{self, Proof, Verdict};
use crate::check::{flags, passage};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::io::view::View;
use crate::model::path::BasePath;
use crate::source::frozen::FrozenSource;
use crate::source::tree::SourceTree;
use crate::syntax::citation::Reference;
use crate::syntax::document::Document;
use crate::syntax::identity::Identity;

/// What checking plain files and sets came to.
#[derive(Default)]
pub struct PlainReport {
    /// Those that could be read.
    pub files: Vec<CheckedFile>,
    /// What is wrong apart from their citations, such as a digest or an encoding.
    pub findings: Findings,
    pub summary: PlainSummary,
}

/// A plain file, with its proofs.
pub struct CheckedFile {
    /// What findings call it.
    pub name: String,
    pub document: Rc<Document>,
    /// The default source, and those that it names.
    pub tree: Rc<SourceTree>,
    pub proofs: Vec<Proof>,
    pub findings: Findings,
}

/// How much was checked. Every citation has one of the four verdicts.
#[derive(Clone, Copy, Default, Serialize)]
pub struct PlainSummary {
    pub files: usize,
    pub proved: usize,
    #[serde(rename = "false")]
    pub refuted: usize,
    pub skipped: usize,
    pub unchecked: usize,
    /// Phrases, names and blocks of code that no source has.
    pub flags: usize,
    pub sets: usize,
    /// Files of runs and publications, which have checks of their own.
    pub left_out: usize,
}

/// Some files that have one default source.
pub struct FileProofs<'a> {
    pub default: &'a FrozenSource,
    /// The files stand in the default source's repository, at these very paths.
    pub are_within: bool,
    /// The identities that `--source` names.
    pub given: &'a [Identity],
    pub look_up: &'a dyn Fn(&Identity, &str, &mut Findings) -> Pinned,
}

impl FileProofs<'_> {
    /// Files that name the same sources are proved together, so that a file of the source is read
    /// once however many of them cite it.
    pub fn prove(&self, view: &View<'_>, paths: &[BasePath]) -> PlainReport {
        let mut report = PlainReport::default();
        let mut pins = PinCache::new(self.default, self.look_up);
        let default = SourceTree::from(self.default.clone());
        let mut groups: BTreeMap<_, (Vec<_>, Vec<_>)> = BTreeMap::new();

        for path in paths {
            report.summary.files += 1;
            let Some(document) = report.findings.ok_or_record(read(view, path)) else {
                continue;
            };

            let folder = path.parent();
            let reader = PlainReader {
                document: &document,
                folder: self.are_within.then_some(folder.as_str()),
                tree: &default,
                default: self.default,
                given: self.given,
            };
            let mut remarks = Findings::default();
            let citations =
                reader.read(&mut |identity, name| pins.get(identity, name, &mut remarks));
            report.findings.add(remarks.map(|remark| remark.at(path)));

            let names: Vec<String> = citations.sources.keys().cloned().collect();
            let (documents, cited) = groups.entry((names, citations.cites_default)).or_default();
            documents.push(Rc::new(document));
            cited.push(citations);
        }

        let documents = groups.values().flat_map(|(documents, _)| documents);
        let documents = documents.filter(|_| self.default.is_at_hand());
        let mut own_paths = copies::own_paths(documents, view, &default, self.are_within);

        for (documents, citations) in groups.into_values() {
            let mut tree = self.tree_for(&citations[0]);
            let own = |document: &Rc<Document>| own_paths.remove_entry(document.path());
            tree.own_paths = documents.iter().filter_map(own).collect();

            let tree = Rc::new(tree);
            for (document, proofs) in documents.into_iter().zip(plain::prove(citations, &tree)) {
                report.push(CheckedFile {
                    name: document.path().to_owned(),
                    findings: proof::findings(&document, &proofs),
                    tree: Rc::clone(&tree),
                    document,
                    proofs,
                });
            }
        }
        report.files.sort_by(|a, b| a.name.cmp(&b.name));
        report
    }

    fn tree_for(&self, citations: &PlainCitations) -> SourceTree {
        let mut further = citations.sources.iter();

        // Names are looked up only where every source is at hand, so a default that is neither
        // here nor cited gives up its place.
        let is_idle = !self.default.is_at_hand() && !citations.cites_default;
        let mut tree = if is_idle && let Some((_, source)) = further.next() {
            let mut first = FrozenSource::clone(source);
            first.name = None;
            SourceTree::from(first)
        } else {
            SourceTree::from(self.default.clone())
        };

        for (name, source) in further {
            tree.add(name, FrozenSource::clone(source));
        }
        tree
    }
}

fn read(view: &View<'_>, path: &BasePath) -> Outcome<Document> {
    let file = view.require(path, || "check its name".to_owned())?;
    Document::plain(file.text()?)
}

fn is_absence(finding: &Finding) -> bool {
    matches!(finding.code, Code::CitedFile | Code::CitedCommit)
}

impl CheckedFile {
    /// Whether it rests on any file of a source, or on a search.
    pub(super) fn cites_source(&self) -> bool {
        let mut proofs = self.proofs.iter();
        proofs.any(|proof| proof.cited.is_some() || proof.citation.search().is_some())
    }

    /// Whether most of the paths or commits that it names are not there, and more than a few.
    pub(super) fn is_about_another_repository(&self) -> bool {
        const FEW: usize = 6;

        let missing = self.findings.iter().filter(|it| is_absence(it)).count();
        missing > FEW && 2 * missing > self.proofs.len()
    }

    /// Puts one error in the place of hundreds, for a file that is about another repository.
    pub(super) fn fold_absences(&mut self) {
        const SHOWN: usize = 3;

        let findings = std::mem::take(&mut self.findings).into_iter();
        let (mut shown, others): (Vec<_>, Vec<_>) = findings.partition(is_absence);
        let rest = shown.split_off(SHOWN.min(shown.len()));

        if let Some(first) = rest.first() {
            let message = format!(
                "{} more citations name what this repository lacks",
                rest.len()
            );
            let help = "if this is about another repository, name that with `--git PATH`; `aas evidence FILE` shows every citation";
            shown.push(Finding {
                line: first.line,
                ..Finding::new(first.code, message, help).at(&self.name)
            });
        }
        self.findings = shown.into_iter().chain(others).collect();
    }

    /// Each source for want of which a citation was skipped, with the first such citation. The
    /// default source has an empty identity outside Git.
    pub fn missing_sources(&self) -> Vec<(&Identity, &Proof)> {
        let mut missing = Vec::new();
        let mut seen = BTreeSet::new();

        for proof in self
            .proofs
            .iter()
            .filter(|it| it.verdict == Verdict::Skipped)
        {
            let position = proof.cited.as_ref().map_or(0, |cited| cited.source);
            let identity = match &proof.citation.reference {
                Reference::Permalink { link, .. } => &link.repository,
                _ => &self.tree.sources()[position].identity,
            };
            if seen.insert(identity.key()) {
                missing.push((identity, proof));
            }
        }
        missing
    }
}

impl PlainReport {
    fn push(&mut self, file: CheckedFile) {
        let summary = &mut self.summary;
        for proof in &file.proofs {
            *match proof.verdict {
                Verdict::Proved => &mut summary.proved,
                Verdict::False => &mut summary.refuted,
                Verdict::Skipped => &mut summary.skipped,
                Verdict::Unchecked => &mut summary.unchecked,
            } += 1;
        }
        self.files.push(file);
    }

    pub(super) fn append(&mut self, other: Self) {
        self.summary.files += other.summary.files;
        self.summary.flags += other.summary.flags;
        self.summary.sets += other.summary.sets;
        self.findings.add(other.findings);
        for file in other.files {
            self.push(file);
        }
    }

    /// Looks up the words beside the citations, in each file that `is_wanted`. No flag is graver
    /// than `most`.
    pub(super) fn add_flags(&mut self, most: Severity, is_wanted: impl Fn(&CheckedFile) -> bool) {
        let mut by_tree: HashMap<_, Vec<&mut CheckedFile>> = HashMap::new();
        for file in self.files.iter_mut().filter(|file| is_wanted(file)) {
            by_tree
                .entry(Rc::as_ptr(&file.tree))
                .or_default()
                .push(file);
        }

        for files in by_tree.into_values() {
            let passages_of = |file: &&mut CheckedFile| passage::passages(&file.document, None);
            let passages: Vec<_> = files.iter().map(passages_of).collect();
            let pairs = files.iter().zip(&passages);
            let writings =
                pairs.map(|(it, passages)| (&*it.document, &passages[..], &it.proofs[..]));
            let flags = flags::check(
                &Vec::from_iter(writings),
                &files[0].tree,
                flags::Scrutiny::All,
            );

            for (file, flags) in files.into_iter().zip(flags) {
                let flags: Findings = flags.into_iter().flatten().collect();
                self.summary.flags += flags.iter().len();
                file.findings.add(flags.at_most(most));
            }
        }
    }

    /// Those of the files too.
    pub fn all_findings(&self) -> Findings {
        let of_files = self.files.iter().flat_map(|file| file.findings.iter());
        self.findings.iter().chain(of_files).cloned().collect()
    }

    /// The sources for want of which a citation was skipped.
    pub fn missing_sources(&self) -> BTreeSet<String> {
        let missing = self.files.iter().flat_map(CheckedFile::missing_sources);
        missing.map(|(identity, _)| identity.to_string()).collect()
    }
}
