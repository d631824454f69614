//! Seals reviews that are already published, whoever published them.

use std::rc::Rc;

use super::published::Examination;
use super::{Shared, local_run};
use crate::check::settings::{Sealing, Settings};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Findings, Outcome};
use crate::diagnostic::severity::Severity;
use crate::diagnostic::wording::quote_for_message;
use crate::io::knowledge_base::KnowledgeBase;
use crate::io::progress::Counter;
use crate::io::store::{self, Store};
use crate::io::view::View;
use crate::model::declared_source::DeclaredSource;
use crate::model::file::File;
use crate::model::layout::ReviewPath;
use crate::model::path::BasePath;
use crate::model::plan::{Phase, Plan};
use crate::model::run_id::RunId;
use crate::publication::Publication;
use crate::seal::manifest::Manifest;
use crate::seal::sealer::{Sealer, capture_left_out};
use crate::supply::{SourceSupply, Supplied, how_to_supply};
use crate::syntax::paths;

/// What to seal.
pub struct SealRequest<'a> {
    /// All the generated ones, if none is named.
    pub reviews: Vec<ReviewPath>,
    /// The text of captures too, whatever the settings say.
    pub captures: bool,
    /// Paths in a source whose secrets have been declared harmless.
    pub allowed_secrets: &'a [String],
}

/// Seals each review that can be. Returns those whose seal was made or gained a source, and the
/// findings: an error for each that could not be sealed.
pub fn seal_reviews(
    base: &KnowledgeBase,
    options: &SealRequest<'_>,
    sources: &SourceSupply,
) -> Outcome<(Vec<ReviewPath>, Findings)> {
    let view = base.view();
    let shared = Shared::new(base, sources)?;
    let sealing = if options.captures || Settings::read(&view)?.seal == Sealing::All {
        Sealing::All
    } else {
        Sealing::Git
    };

    let mut reviews = options.reviews.clone();
    if reviews.is_empty() {
        reviews = view.reviews()?;
    }

    let counter = Counter::new(&*base.progress, "sealing reviews", reviews.len());
    let mut sealed = Vec::new();
    let mut findings = Findings::default();
    for path in reviews {
        let mut job = Job {
            view: base.view(),
            path: &path,
            options,
            sealing,
            findings: Findings::default(),
        };
        let outcome = job.seal(&shared);

        let has_gained = job.findings.ok_or_record(outcome);
        findings.add(job.findings.map(|finding| placed(finding, &path)));
        if has_gained == Some(true) {
            sealed.push(path);
        }
        counter.tick();
    }

    findings.add(sources.unused());
    Ok((sealed, findings))
}

/// Among many reviews, a finding has to say whose it is.
fn placed(finding: Finding, review: &ReviewPath) -> Finding {
    match finding.path {
        Some(_) => finding,
        None => finding.at(review),
    }
}

/// The sealing of one review.
struct Job<'a> {
    view: View<'a>,
    path: &'a ReviewPath,
    options: &'a SealRequest<'a>,
    sealing: Sealing,
    findings: Findings,
}

impl Job<'_> {
    /// Returns whether anything was written.
    fn seal(&mut self, shared: &Shared<'_>) -> Outcome<bool> {
        let review = match Publication::at(&self.view, self.path)? {
            Some(publication) => publication,
            None if self.options.reviews.is_empty() => return Ok(false),
            None => Publication::named(&self.view, self.path)?,
        };

        let Examination {
            supplied, proofs, ..
        } = local_run::examine_with_run(&self.view, shared, &review)?;
        let file = review.review_file(&self.view)?;
        let result = review.result_file(&self.view)?;

        // A seal of nothing still pins the review, unless it is empty for want of a source.
        let additions = self.additions(&review, &supplied);
        let is_lacking = self.findings.reach(Severity::Error);
        if additions.is_empty() && (supplied.seal.is_some() || is_lacking) {
            return Ok(false);
        }

        let manifest = match &supplied.seal {
            Some(seal) => seal.manifest.clone(),
            None => Manifest::new(review.run.as_str(), file.digest(), result.digest()),
        };
        let sealer = Sealer {
            run: &review.run,
            tree: &supplied.tree,
            proofs: &proofs,
            allowed_secrets: self.options.allowed_secrets,
            room: supplied
                .seal
                .as_ref()
                .map(|seal| seal.room)
                .unwrap_or_default(),
        };
        let seal = sealer.add(manifest, &additions)?;

        self.write(&review.run, &result, &seal.files)?;
        self.findings.add(seal.notes);
        Ok(true)
    }

    /// The sources that the seal lacks and can gain, each with its position. Any other that it
    /// lacks gets a finding.
    fn additions<'e>(
        &mut self,
        review: &Publication,
        supplied: &'e Supplied,
    ) -> Vec<(usize, &'e DeclaredSource)> {
        let mut additions = Vec::new();
        for (position, source) in supplied.declared.iter().enumerate() {
            let seal = supplied.seal.as_ref();
            if seal.is_some_and(|seal| seal.source(source.name.as_deref()).is_some()) {
                continue;
            }

            let obstacle = if let Some(left_out) = self.left_out(source) {
                left_out
            } else if !supplied.tree.sources()[position].is_exactly(source) {
                not_at_hand(source, &supplied.remarks[position])
            } else {
                additions.push((position, source));
                continue;
            };
            let obstacle = review.at_source(&self.view, position, obstacle);
            self.findings.push(obstacle);
        }
        additions
    }

    /// Says why a capture is not to be sealed, if it is not.
    fn left_out(&self, source: &DeclaredSource) -> Option<Finding> {
        let capture = source.capture()?;
        let identity = quote_for_message(source.identity.as_str());

        if capture.sha256.is_none() {
            let message = format!("the publication gives no digest of the capture {identity}");
            let help =
                "text that nothing vouches for is not sealed; a new run publishes the digest";
            let mut finding = Finding::new(Code::CaptureNotSealed, message, help);
            if self.options.captures {
                finding.severity = Severity::Error;
            }
            return Some(finding);
        }

        if self.sealing.covers(source) {
            return None;
        }
        Some(capture_left_out(source, self.path))
    }

    /// A new seal appears by one rename. A seal gains a source when its manifest is replaced.
    fn write(&self, run: &RunId, result: &File, files: &[Rc<File>]) -> Outcome<()> {
        let base = self.view.base;
        let folder = run.seal_folder();
        self.view.refuse_symlinks(&folder)?;
        let manifest = self.view.read(&run.seal_manifest())?;

        // Verifying may have taken long, and has held no lock.
        let store = Store::lock(base)?;
        let view = base.view();
        if view.read(&result.path)?.map(|now| now.digest()) != Some(result.digest()) {
            let message = "this result was changed or withdrawn while it was being sealed";
            let finding = Finding::new(Code::FileChanged, message, "repeat the command");
            return Err(finding.at(&result.path).into());
        }

        if manifest.is_none() {
            refuse_leftovers(&view, &folder)?;
            return store.create_folder(&base.root, &folder, files);
        }

        let mut plan = Plan::default();
        store::sweep(&view, &folder, &mut plan)?;
        for file in files {
            let after = Some(Rc::clone(file));
            if file.path == run.seal_manifest() {
                plan.change(Phase::Commit, &file.path, manifest.clone(), after);
            } else {
                plan.change(Phase::Stage, &file.path, view.read(&file.path)?, after);
            }
        }
        store.apply(&base.root, &plan)?;
        Ok(())
    }
}

/// A hidden file, such as `.DS_Store`, can outlive a seal, and no folder is renamed over it.
fn refuse_leftovers(view: &View<'_>, folder: &BasePath) -> Outcome<()> {
    let names = view.list(folder)?;
    let Some(name) = names.first() else {
        return Ok(());
    };

    let message = "this file stands where the seal is to go";
    let help = "move it out of that folder, then repeat the command";
    let finding = Finding::new(Code::SealDamaged, message, help);
    Err(finding.at(paths::below(folder, name)).into())
}

/// `remarks` are those of the search for it, which may say why.
fn not_at_hand(source: &DeclaredSource, remarks: &Findings) -> Finding {
    const REASONS: [Code; 3] = [
        Code::SourceSkipped,
        Code::CommitNotUpstream,
        Code::ExtractorDiffers,
    ];

    let identity = quote_for_message(source.identity.as_str());
    let mut message = format!("{identity} cannot be sealed, because it is not at hand");
    if let Some(reason) = remarks.iter().find(|remark| REASONS.contains(&remark.code)) {
        message += &format!("; {}", reason.message);
    }

    Finding::new(Code::SourceSkipped, message, how_to_supply(source)).with_severity(Severity::Error)
}
