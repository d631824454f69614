//! The four documents of a revision, each pinned by the next.

use std::rc::Rc;

use serde_json::Value as Json;

use super::carry::Carrier;
use super::follow::{Course, Follower, State};
use super::sources::Sources;
use super::{input, report};
use crate::check::evidence;
use crate::check::settings::Settings;
use crate::diagnostic::finding::Outcome;
use crate::io::view::View;
use crate::model::file::File;
use crate::model::keys;
use crate::model::layout::DocumentKind;
use crate::model::run_state::RunState;
use crate::publication::Publication;
use crate::run::authoring::tie::tie;
use crate::syntax::document::Document;
use crate::syntax::yaml::edit;

/// The new run's documents.
pub struct Carried {
    /// In the order of the chain.
    pub files: [Rc<File>; 4],
    pub citations: Vec<State>,
}

/// Carries `earlier` over into `run`.
pub fn carry(
    view: &View<'_>,
    run: &RunState,
    earlier: &Publication,
    sources: &Sources,
    follower: &Follower<'_>,
) -> Outcome<Carried> {
    let earlier_run = &earlier.run;
    let result_file = earlier.result_file(view)?;
    let old_result = result_file.document()?;
    let old_review = earlier.review_file(view)?.document()?;
    let settings = Settings::read(view)?;
    let finish = |kind: DocumentKind, text: String, keys: &[(&str, Json)], pinned: &File| {
        let draft = File::new(run.id.document_path(kind), text);
        let Some(document_type) = settings.types.of(kind) else {
            return Ok(draft);
        };

        let document = edit::set(&*draft.document()?, keys)?;
        let tied = tie(&document, run, document_type, kind, Some(pinned.digest()))?;
        Outcome::Ok(File::new(&draft.path, tied))
    };

    let published = [&*old_result, &*old_review];
    let proofs = evidence::prove(&published, &sources.reviewed, earlier_run);
    let in_result = follower.follow(&proofs[0])?;
    let in_review = follower.follow(&proofs[1])?;

    let mut carrier = Carrier::new(follower)?;
    carrier.rename(earlier_run.as_str(), run.id.as_str());
    let has_moved = follower
        .sources()
        .any(|(old, new)| old.revision != new.revision);

    let input = input::text(run, earlier_run, follower)?;
    let input = File::new(run.id.document_path(DocumentKind::Input), input);

    let basis = report::Basis {
        run: earlier_run,
        result: &old_result,
        quote: report::first_quote(&sources.frozen, &run.id, &proofs[0], &in_result),
        has_moved,
    };
    let report = report::text(view, run, &settings.types, &basis)?;
    let report = finish(DocumentKind::Report, report, &[], &input)?;

    let result = carrier.carry(&old_result, &proofs[0], &in_result);
    let dates = dates(&old_result, run, has_moved);
    let result = finish(DocumentKind::Result, result, &dates, &report)?;

    carrier.rename(
        &result_file.digest().to_string(),
        &result.digest().to_string(),
    );
    let review = carrier.carry(&old_review, &proofs[1], &in_review);
    let review = finish(DocumentKind::Review, review, &[], &result)?;

    let courses = in_result.iter().chain(&in_review).flatten();
    Ok(Carried {
        files: [input, report, result, review],
        citations: courses.map(|course: &Course| course.state).collect(),
    })
}

/// Those of the result's dates that become today's. Its cutoff moves only with its sources.
fn dates(result: &Document, run: &RunState, has_moved: bool) -> Vec<(&'static str, Json)> {
    let mut keys = vec![keys::RUN_DATE];
    if has_moved {
        keys.push("analysis-cutoff");
    }

    keys.retain(|key| result.value(key).is_some());
    let dated = keys.into_iter().map(|key| (key, run.id.date().into()));
    dated.collect()
}
