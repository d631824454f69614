//! `aas check FILE…`: which files, against which default source.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::files::Selection;
use super::pins::DefaultSource;
use super::report::{CheckedFile, FileProofs, PlainReport};
use super::set::Set;
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::diagnostic::wording::{listed, quote_for_message, shell_word};
use crate::io::git::{Filters, Repository};
use crate::io::knowledge_base::KnowledgeBase;
use crate::model::declared_source::DeclaredSource;
use crate::model::path::BasePath;
use crate::run::arguments::absolute;
use crate::source::frozen::FrozenSource;
use crate::source::{cache, open};
use crate::supply::SourceSupply;
use crate::syntax::identity::{Identity, is_url};

/// What to check, and against what.
pub struct PlainRequest<'a> {
    pub cwd: &'a Path,
    /// Files and folders.
    pub arguments: &'a [String],
    /// The default source's repository, by path or URL. `None` for the one that holds each file.
    pub git: Option<&'a str>,
    /// `None` for `HEAD`.
    pub revision: Option<&'a str>,
    /// The files and the default source are read from Git's index.
    pub is_staged: bool,
    pub requires_sources: bool,
    pub supply: &'a SourceSupply,
    /// Whose cache takes the clones.
    pub cache: &'a KnowledgeBase,
}

impl PlainRequest<'_> {
    /// Its findings name files from the working folder.
    pub fn check(&self) -> Outcome<PlainReport> {
        let named = self.git.map(|git| self.named_source(git)).transpose()?;

        let mut report = PlainReport::default();
        for (home, selection) in self.select()?.into_values() {
            let mut checked = self.check_files(&home, &selection, named.as_ref())?;
            checked.append(self.check_sets(&home, &selection, named.as_ref()));
            self.name_from_cwd(&home, &mut checked);

            report.append(checked);
            report.summary.left_out += selection.left_out.len();
        }

        report.findings.add(self.supply.unused());
        Ok(report)
    }

    /// What the arguments hold, by the top of each repository that they lie in.
    fn select(&self) -> Outcome<BTreeMap<PathBuf, (KnowledgeBase, Selection)>> {
        let mut selected = BTreeMap::new();
        for argument in self.arguments {
            let path = absolute(self.cwd, argument);
            let path = match path.canonicalize() {
                Ok(real) if real.is_dir() => real,
                _ => path,
            };

            let folder = match path.parent() {
                Some(parent) if !path.is_dir() => parent,
                _ => &path,
            };
            let top = KnowledgeBase::at(folder, &self.cache.progress).rooted_at("");
            if !selected.contains_key(&top.root) {
                let home = self.as_read(&top, argument)?;
                selected.insert(top.root.clone(), (home, Selection::default()));
            }

            if let Some((home, selection)) = selected.get_mut(&top.root) {
                let within = BasePath::new(home.name(&path));
                if !home.view().exists(&within) {
                    return Err(not_found(argument, path.exists()));
                }
                selection.add(&home.view(), &within)?;
            }
        }

        let is_empty = |(_, it): &(_, Selection)| {
            it.files.is_empty() && it.sets.is_empty() && it.of_sets.is_empty()
        };
        if selected.values().all(is_empty) {
            let has_others = selected.values().any(|(_, it)| !it.left_out.is_empty());
            return Err(no_markdown(self.arguments, has_others));
        }
        Ok(selected)
    }

    fn as_read(&self, top: &KnowledgeBase, argument: &str) -> Outcome<KnowledgeBase> {
        let needs_git = self.is_staged || (self.revision.is_some() && self.git.is_none());
        if needs_git && top.repository()?.is_none() {
            let flag = if self.is_staged { "--staged" } else { "--rev" };
            let argument = quote_for_message(argument);
            let message = format!("`{flag}` needs a Git repository, and {argument} lies in none");
            let help = "name the repository that it cites with `--git PATH`";
            return Err(Finding::new(Code::Usage, message, help).into());
        }

        if self.is_staged {
            top.staged()
        } else {
            Ok(top.clone())
        }
    }

    /// What `--git` names.
    fn named_source(&self, git: &str) -> Outcome<DefaultSource> {
        let path = absolute(self.cwd, git);
        if is_url(git) && !path.exists() {
            let clone = cache::fetch(self.cache, git, self.revision)?;
            return self.at_revision(clone, Identity::of_remote(git));
        }

        let Ok(repository) = Repository::open(&path) else {
            let git = quote_for_message(git);
            let message = format!("`--git` {git} is not the top of a Git repository");
            let help = "name the folder that holds `.git`, a bare repository or a URL";
            return Err(Finding::new(Code::Usage, message, help).into());
        };
        self.at_revision(repository, None)
    }

    fn at_revision(&self, repository: Repository, url: Option<Identity>) -> Outcome<DefaultSource> {
        let identity = url.unwrap_or_else(|| identity_of(&repository));
        let revision = self.revision.unwrap_or("HEAD");
        let Some(commit) = repository.resolve(revision)? else {
            let place = quote_for_message(repository.path.to_string_lossy());
            let message = format!("{} names no commit in {place}", quote_for_message(revision));
            let help = "give `--rev` a branch, a tag or a commit that is there";
            return Err(Finding::new(Code::Usage, message, help).into());
        };

        Ok(DefaultSource {
            source: open::commit(&repository, &identity, &commit)?,
            repository: Some(repository),
        })
    }

    /// The repository that holds the files.
    fn own_source(&self, home: &KnowledgeBase) -> Outcome<DefaultSource> {
        let repository = home.repository()?.cloned();
        let source = match (&repository, home.snapshot()) {
            (Some(own), Some(index)) if self.revision.is_none() => {
                FrozenSource::of_commit(index.as_commit()?, &identity_of(own), "Git's index")
            }
            (Some(own), _) if self.revision.is_some() || own.resolve("HEAD")?.is_some() => {
                return self.at_revision(own.clone(), None);
            }
            // Git's null ID keeps it from being taken for a captured file.
            _ => FrozenSource::out_of_reach(&Identity::new(""), &"0".repeat(40), None),
        };
        Ok(DefaultSource { source, repository })
    }

    fn check_files(
        &self,
        home: &KnowledgeBase,
        selection: &Selection,
        named: Option<&DefaultSource>,
    ) -> Outcome<PlainReport> {
        if selection.files.is_empty() {
            return Ok(PlainReport::default());
        }
        let default = match named {
            Some(named) => named,
            None => &self.own_source(home)?,
        };

        let repository = default.repository.as_ref();
        let proofs = FileProofs {
            default: &default.source,
            are_within: repository.is_some_and(|it| it.path == home.root),
            given: &self.supply.given_identities(),
            look_up: &|identity, revision, findings| {
                default.look_up(self.supply, self.cache, identity, revision, findings)
            },
        };
        let paths: Vec<BasePath> = selection.files.iter().cloned().collect();
        let mut report = proofs.prove(&home.view(), &paths);

        // A folder also holds changelogs and guides, which cite nothing, and rightly name what is
        // gone or belongs to others.
        report.add_flags(Severity::Error, |file| {
            let is_named = selection.named.contains(&BasePath::new(&file.name));
            (is_named || file.cites_source()) && !file.is_about_another_repository()
        });

        for file in &mut report.files {
            if file.is_about_another_repository() {
                file.fold_absences();
            }
            if self.requires_sources {
                require_sources(file);
            }
        }
        if let Some(repository) = repository
            && default.source.is_at_hand()
            && self.revision.is_none()
            && !self.is_staged
        {
            note_uncommitted(repository, &mut report.files);
        }
        Ok(report)
    }

    fn check_sets(
        &self,
        home: &KnowledgeBase,
        selection: &Selection,
        named: Option<&DefaultSource>,
    ) -> PlainReport {
        let given = self.supply.given_identities();
        let open = |source: &DeclaredSource, findings: &mut Findings| {
            // A set names its own commit, so `--git` only says where that is.
            if let Some(repository) = named.and_then(|named| named.repository.as_ref())
                && let Ok(found) = open::commit(repository, &source.identity, &source.revision)
            {
                return found;
            }
            (self.supply).single(self.cache, source, self.requires_sources, false, findings)
        };

        let mut folders = selection.sets.clone();
        folders.extend(selection.of_sets.iter().map(BasePath::parent));

        let mut report = PlainReport::default();
        for folder in folders {
            let view = home.view();
            let mut set = Set::read(&view, &folder);
            if !selection.sets.contains(&folder) {
                set.documents
                    .retain(|path| selection.of_sets.contains(path));
            }
            report.append(set.check(&view, &given, &open));
        }

        // A set is published already, so a phrase that no source has only flags it.
        report.add_flags(Severity::Warning, |_| true);
        report
    }

    fn name_from_cwd(&self, home: &KnowledgeBase, report: &mut PlainReport) {
        let name = |path: &str| from_cwd(self.cwd, &home.root, path);
        let rename = |findings: &mut Findings| {
            *findings = std::mem::take(findings).map(|finding| Finding {
                path: finding.path.as_deref().map(name),
                ..finding
            });
        };

        rename(&mut report.findings);
        for file in &mut report.files {
            rename(&mut file.findings);
            file.name = name(&file.name);
        }
    }
}

/// `path`, which starts at `top`, as a shell in `cwd` finds it. It climbs no higher than `top`.
fn from_cwd(cwd: &Path, top: &Path, path: &str) -> String {
    let path = top.join(path);
    let mut way_up = PathBuf::new();
    for folder in cwd.ancestors() {
        if let Ok(below) = path.strip_prefix(folder) {
            return way_up.join(below).to_string_lossy().into_owned();
        }
        if !folder.starts_with(top) {
            break;
        }
        way_up.push("..");
    }
    path.to_string_lossy().into_owned()
}

/// A repository with no `origin` on a host is known by its folder, to which no permalink leads.
fn identity_of(repository: &Repository) -> Identity {
    let origin = repository.origin();
    let remote = origin.as_deref().and_then(Identity::of_remote);
    remote.unwrap_or_else(|| Identity::new(&repository.path.to_string_lossy()))
}

fn require_sources(file: &mut CheckedFile) {
    let mut refusals = Findings::default();
    for (identity, proof) in file.missing_sources() {
        let identity = identity.as_str();
        let finding = if identity.is_empty() {
            let message = "this citation was skipped: no commit holds the files that it cites";
            let help = "name their repository with `--git PATH`, or commit them";
            Finding::new(Code::SourceSkipped, message, help)
        } else {
            let message = format!(
                "the citations of {} were skipped",
                quote_for_message(identity)
            );
            let argument = shell_word(identity);
            let help = format!("give `--fetch`, or a clone of it with `--source {argument}=PATH`");
            Finding::new(Code::SourceSkipped, message, help)
        };

        let span = proof.citation.reference_span.clone();
        let refusal = finding.with_severity(Severity::Error);
        refusals.push(file.document.text.locate(span, refusal));
    }
    file.findings.add(refusals);
}

/// One note for each cited file that is not on the disk as it was read. This is only a courtesy, so
/// a worktree whose status cannot be read gets none.
fn note_uncommitted(repository: &Repository, files: &mut [CheckedFile]) {
    let mut changed: Option<BTreeSet<String>> = None;
    let status = || repository.uncommitted(Filters::Skip).unwrap_or_default();

    for file in files {
        for proof in &file.proofs {
            let Some(cited) = proof.cited.as_ref().filter(|cited| cited.source == 0) else {
                continue;
            };
            if !changed.get_or_insert_with(status).remove(&cited.place.path) {
                continue;
            }

            let path = quote_for_message(&cited.place.path);
            let message = format!("{path} has uncommitted changes, and was read as `HEAD` has it");
            let help = "to check against those changes, `git add` them and give `--staged`";
            let note = Finding::new(Code::SourceUncommitted, message, help);
            let span = proof.citation.reference_span.clone();
            file.findings.push(file.document.text.locate(span, note));
        }
    }
}

fn not_found(argument: &str, is_on_disk: bool) -> Findings {
    let name = quote_for_message(argument);
    let finding = if is_on_disk {
        let message = format!("`--staged` reads Git's index, and that lacks {name}");
        let help = format!("stage it: git add -- {}", shell_word(argument));
        Finding::new(Code::NotFound, message, help)
    } else {
        let message = format!("there is no file or folder {name}");
        let help = "name Markdown files or their folders, or a run's ID as `aas status` lists it";
        Finding::new(Code::NotFound, message, help)
    };
    finding.into()
}

fn no_markdown(arguments: &[String], has_others: bool) -> Findings {
    let named = listed(arguments, "or");
    let finding = if has_others {
        let message = format!("all the Markdown in {named} belongs to runs and their publications");
        let help = "check those with `aas verify`, or one run with `aas check RUN`";
        Finding::new(Code::NotFound, message, help)
    } else {
        let message = format!("there is no Markdown file in {named}");
        let help = "name a `.md` file, or a folder with one that Git does not ignore";
        Finding::new(Code::NotFound, message, help)
    };
    finding.into()
}
