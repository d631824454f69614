//! The audits of a run: how they stand while it runs, and their part in its publication.

use std::collections::HashMap;
use std::rc::Rc;

use crate::audit::file::{self, Audit};
use crate::audit::grounds::{Grounds, proofs_of};
use crate::audit::sitting::{Sitting, json_files};
use crate::audit::standing::{AuditedDocuments, Standing};
use crate::check::chain::Chain;
use crate::check::evidence::proof::Proof;
use crate::check::passage;
use crate::diagnostic::finding::{Findings, Outcome};
use crate::io::view::View;
use crate::model::file::File;
use crate::model::layout::{DocumentKind, PUBLISHED_AUDIT};
use crate::model::path::BasePath;
use crate::model::plan::{Phase, Plan};
use crate::model::run_id::RunId;
use crate::model::run_state::RunState;
use crate::publication::Publication;
use crate::run::revised;
use crate::run::state::Run;
use crate::source::tree::SourceTree;

/// The documents that are audited, in the order in which a reader meets them.
pub const AUDITED: [DocumentKind; 2] = [DocumentKind::Review, DocumentKind::Result];

/// Those of the run's audited documents that are written.
pub fn documents(view: &View<'_>, id: &RunId) -> Outcome<AuditedDocuments> {
    let mut documents = Vec::new();
    for kind in AUDITED {
        if let Some(file) = view.read(&id.document_path(kind))? {
            documents.push((kind, file.document()?));
        }
    }
    Ok(documents)
}

/// How the audit of a run that has published nothing stands. `tree` holds its sources.
pub fn standing(view: &View<'_>, id: &RunId, tree: &SourceTree) -> Outcome<Standing> {
    let documents = documents(view, id)?;
    standing_of(view, id, &documents, &proofs_of(&documents, tree, id), tree)
}

/// The same, for documents that have been proved already.
pub fn standing_of(
    view: &View<'_>,
    id: &RunId,
    documents: &AuditedDocuments,
    proofs: &[impl AsRef<[Proof]>],
    tree: &SourceTree,
) -> Outcome<Standing> {
    let sittings = in_progress(view, id)?;
    let mut audits = Vec::new();
    if !sittings.is_empty() {
        let given = Vec::from_iter(sittings.iter().map(|sitting| &sitting.audit));
        audits = Grounds::of(documents, proofs, tree).settle(&given);
    }
    Ok(Standing::of(documents, audits))
}

/// The sittings of a run that has published nothing, with each `wrong` that the publication which it
/// revises has gained since it was opened.
pub fn in_progress(view: &View<'_>, id: &RunId) -> Outcome<Vec<Sitting>> {
    let mut sittings = Sitting::all_in(view, &id.sittings_folder())?;
    for audit in revised::objections(view, &Run::read(view, id)?.state)? {
        if sittings.iter().all(|it| !it.resumed.contains(&audit.id)) {
            Sitting::resume(&mut sittings, audit);
        }
    }
    Ok(sittings)
}

/// What a complete run has published: its review while that stands, and then its result alone.
pub fn publication_of(view: &View<'_>, run: &RunState) -> Outcome<Option<Publication>> {
    let Some((review, _)) = run.status.review() else {
        return Ok(None);
    };
    match Publication::at(view, review).unwrap_or_default() {
        Some(current) if current.run == run.id => Ok(Some(current)),
        _ => Publication::of_result(view, &run.id),
    }
}

/// What the audit holds against publishing.
pub fn refusals(standing: &Standing, id: &RunId, is_required: bool) -> Findings {
    let mut findings = standing.wrong_claims(|passage| {
        format!(
            "mend the passage; or, if the reader has erred: aas audit dispute {id} {passage} --reason TEXT"
        )
    });

    if is_required {
        let help = format!("have a second reader judge them: {}", next_command(id));
        findings.add(standing.incomplete(&help));
    }
    findings
}

pub fn next_command(id: &RunId) -> String {
    format!("aas audit next {id} --by READER")
}

/// Plans that the audits beside the run's result be `audits`, pinned to the documents of `chain`,
/// before the commit point. What an earlier attempt left there goes, unless Git tracks it.
pub fn plan(view: &View<'_>, id: &RunId, audits: &[Audit], chain: &Chain<'_>) -> Outcome<Plan> {
    let folder = id.audits_folder();
    let mut files: Vec<Rc<File>> = Vec::new();

    for audit in audits.iter().filter(|audit| audit.is_publishable()) {
        let path = audit.path_in(&folder, |path| files.iter().any(|it| it.path == *path));
        view.refuse_symlinks(&path)?;

        let result = chain.require(DocumentKind::Result)?.digest();
        let review = chain.require(DocumentKind::Review)?.digest();
        let pinned = audit.clone().pinned(result, Some(review));
        files.push(file::to_file(&path, &pinned)?);
    }

    let mut plan = plan_removal(view, id, &files)?;
    for file in files {
        plan_copy(view, id, &file, Phase::Prepare, &mut plan)?;
        let path = file.path.clone();
        plan.change(Phase::Stage, &path, view.read(&path)?, Some(file));
    }
    Ok(plan)
}

/// Plans to take back the audits of an attempt to publish, and their copies, but for those `kept`.
pub fn plan_removal(view: &View<'_>, id: &RunId, kept: &[Rc<File>]) -> Outcome<Plan> {
    let is_kept = |path: &BasePath| kept.iter().any(|file| file.path == *path);
    let mut plan = Plan::default();

    if view.refuse_symlinks(&id.audits_folder()).is_ok() {
        for path in json_files(view, &id.audits_folder())? {
            if !is_kept(&path) && !view.tracked(&path)?.anywhere() {
                plan.change(Phase::Stage, &path, view.read(&path)?, None);
            }
        }
    }
    for (path, copy) in copies(view, id)? {
        if !is_kept(&path) {
            plan.change(Phase::Stage, &copy.path.clone(), Some(copy), None);
        }
    }
    Ok(plan)
}

/// Keeps the bytes of a published audit in its run's folder, where Git does not reach.
pub fn plan_copy(
    view: &View<'_>,
    id: &RunId,
    audit: &Rc<File>,
    phase: Phase,
    plan: &mut Plan,
) -> Outcome<()> {
    let path = id.file(&format!("{PUBLISHED_AUDIT}{}", audit.path.file_name()));
    plan.change(phase, &path, view.read(&path)?, Some(Rc::clone(audit)));
    Ok(())
}

/// Each such copy, after the public path that it is a copy of.
fn copies(view: &View<'_>, id: &RunId) -> Outcome<Vec<(BasePath, Rc<File>)>> {
    let mut copies = Vec::new();
    for path in json_files(view, &id.folder())? {
        if let Some(name) = path.file_name().strip_prefix(PUBLISHED_AUDIT)
            && let Some(copy) = view.read(&path)?
        {
            copies.push((id.audits_folder().join(name), copy));
        }
    }
    Ok(copies)
}

/// Plans to put back each published audit that is missing.
pub fn plan_again(view: &View<'_>, id: &RunId, phase: Phase, plan: &mut Plan) -> Outcome<()> {
    for (path, copy) in copies(view, id)? {
        view.refuse_symlinks(&path)?;
        if !view.exists(&path) {
            plan.change(phase, &path, None, Some(copy));
        }
    }
    Ok(())
}

/// All that readers have said of a run, before its publication and since.
pub fn sittings(view: &View<'_>, id: &RunId) -> Outcome<Vec<Sitting>> {
    let mut sittings = Sitting::all_in(view, &id.sittings_folder())?;
    for (_, copy) in copies(view, id)? {
        let audit: Audit = file::parse(&copy)?;
        if sittings.iter().all(|sitting| sitting.audit.id != audit.id) {
            Sitting::resume(&mut sittings, audit);
        }
    }
    Ok(sittings)
}

/// Plans to give the new run `id` these sittings. A passage that names its run gets another ID there,
/// so `rewritten` pairs each document with one that differs from it in nothing else.
pub fn plan_carrying(
    view: &View<'_>,
    id: &RunId,
    mut sittings: Vec<Sitting>,
    rewritten: &[(DocumentKind, &File, &File)],
    plan: &mut Plan,
) -> Outcome<()> {
    if sittings.is_empty() {
        return Ok(());
    }

    let mut renamed = HashMap::new();
    for (kind, old, new) in rewritten {
        let [old, new] = [old, new].map(|file| {
            let document = file.document();
            let passages = document.map(|it| passage::passages(&it, Some(*kind)));
            Vec::from_iter(passages.into_iter().flatten().map(|it| it.id))
        });
        if old.len() == new.len() {
            renamed.extend(old.into_iter().zip(new));
        }
    }

    // A verdict's key is made from its passage's ID, and others name it by that.
    for verdict in sittings.iter_mut().flat_map(|it| &mut it.audit.verdicts) {
        if let Some(id) = renamed.get(&verdict.passage).cloned() {
            let old_key = verdict.key();
            verdict.passage = id;
            renamed.insert(old_key, verdict.key());
        }
    }

    for mut sitting in sittings {
        for verdict in &mut sitting.audit.verdicts {
            for name in verdict.also_in.iter_mut().chain(&mut verdict.settles) {
                let words = name
                    .split(' ')
                    .map(|word| renamed.get(word).map_or(word, String::as_str));
                *name = Vec::from_iter(words).join(" ");
            }
        }
        sitting.save(view, &id.sittings_folder(), Phase::Stage, plan)?;
    }
    Ok(())
}
