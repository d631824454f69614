use clap::Subcommand;
use serde_json::json;

use super::Decision;
use crate::cli::render::table::{headed, or_dash};
use crate::cli::report::Report;
use crate::diagnostic::finding::Outcome;
use crate::workspace::lease::{Lease, LeaseRequest, RESOURCE_TYPES};
use crate::workspace::{Registry, name_of};

#[derive(Subcommand)]
pub(super) enum Action {
    /// List the leases. An expired one shows as stale
    #[command(after_help = "Example:\n  aas workspace lease list")]
    List,
    /// Take a lease, or renew one that the workspace holds
    #[command(
        after_help = "Example:\n  aas workspace lease acquire one --type port --key 8080 --ttl 3600"
    )]
    Acquire {
        /// The workspace's name
        name: String,
        /// What is claimed
        #[arg(long)]
        key: String,
        /// What kind of thing that is
        #[arg(long = "type", value_name = "TYPE", default_value = "custom", value_parser = RESOURCE_TYPES)]
        resource_type: String,
        /// When the lease expires [default: never]
        #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
        ttl: Option<u32>,
        #[command(flatten)]
        decision: Decision,
    },
    /// Give a lease up. Safe to repeat
    #[command(after_help = "Example:\n  aas workspace lease release RL-000001")]
    Release {
        /// The lease's ID
        lease_id: String,
    },
}

impl Action {
    pub fn execute(&self, registry: &Registry<'_>) -> Outcome<Report> {
        let one = |lease: Lease| {
            Report::done(
                listing(std::slice::from_ref(&lease)),
                json!({"record": lease}),
            )
        };
        match self {
            Self::List => registry
                .leases()
                .map(|leases| Report::done(listing(&leases), json!({"records": leases}))),
            Self::Acquire {
                name,
                key,
                resource_type,
                ttl,
                decision: Decision { external, decision },
            } => registry
                .acquire(
                    name,
                    &LeaseRequest {
                        resource_type,
                        key,
                        ttl_seconds: *ttl,
                        external: *external,
                        decision: decision.as_deref(),
                        run: None,
                    },
                )
                .map(one),
            Self::Release { lease_id } => registry.release(lease_id).map(one),
        }
    }
}

fn listing(leases: &[Lease]) -> String {
    let row = |lease: &Lease| {
        let expiry = or_dash(lease.expires_at.map(|expiry| format!("{expiry:.0}")));
        [
            lease.lease_id.clone(),
            name_of(lease.status),
            lease.workspace_id.clone(),
            lease.scope(),
            or_dash(lease.owner.run_id.as_ref()),
            expiry,
        ]
    };
    headed(
        ["lease", "status", "workspace", "resource", "run", "expires"],
        leases.iter().map(row),
        "There are no leases.",
    )
}
