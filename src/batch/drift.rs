//! Holds claims to one method, or notes in the history who accepted a change of it.

use super::handle::Batch;
use super::history::PLAN;
use super::method::Method;
use super::snapshot::{AcceptedDrift, Snapshot};
use crate::diagnostic::code::Code;
use crate::diagnostic::finding::{Finding, Outcome};
use crate::diagnostic::wording::listed;
use crate::model::clock::now;

impl Batch<'_> {
    /// Refuses a method other than the one that `snapshot` holds claims to.
    pub(super) fn expect_same_method(&self, snapshot: &Snapshot, method: &Method) -> Outcome<()> {
        let baseline = &snapshot.recovery.method_sha256;
        if *baseline == method.digest.to_string() {
            return Ok(());
        }

        let message = "files outside the folders that `aas` writes have changed, so later units would be analysed by another method";
        let suspects = match &method.uncommitted_paths[..] {
            [] => "`git log --stat` shows what changed".to_owned(),
            paths => format!(
                "among the uncommitted files are {}",
                listed(paths.iter().take(5), "and")
            ),
        };
        let help = format!("{suspects}; undo the change, or claim with `--accept-drift`");

        let finding =
            Finding::new(Code::MethodDrifted, message, help).comparing(baseline, method.digest);
        Err(finding.at(self.history().path(PLAN)).into())
    }
}

/// Makes `method` the one that later claims are held to.
pub fn accept(snapshot: &mut Snapshot, method: &Method, agent: &str) {
    let baseline = &mut snapshot.recovery;
    let digest = method.digest.to_string();
    if baseline.method_sha256 == digest {
        return;
    }

    baseline.accepted_drift.push(AcceptedDrift {
        agent: agent.to_owned(),
        accepted_at: now(),
        from_method_sha256: baseline.method_sha256.clone(),
        to_method_sha256: digest.clone(),
        commit: method.head.clone(),
    });
    baseline.method_sha256 = digest;
}
