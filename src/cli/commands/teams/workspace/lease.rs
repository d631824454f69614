use clap::Subcommand;

use super::answers::{Tabular, many, one};
use crate::cli::options::{EffectOptions, one_of};
use crate::cli::render::table::{headed, or_dash};
use crate::cli::report::Report;
use crate::diagnostic::finding::Outcome;
use crate::workspace::lease::{Lease, LeaseRequest, ResourceType};
use crate::workspace::registry::{Registry, stored_name};

#[derive(Subcommand)]
pub enum LeaseCommand {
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
        #[arg(long = "type", value_name = "TYPE", default_value = "custom", value_parser = one_of(&ResourceType::ALL, stored_name))]
        resource_type: ResourceType,

        /// When the lease expires [default: never]
        #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
        ttl: Option<u32>,

        #[command(flatten)]
        effect: EffectOptions,
    },

    /// Give a lease up. Safe to repeat
    ///
    /// Releasing a run's lease does not end the run. `aas batch release` and `aas fail` do both.
    #[command(after_help = "Example:\n  aas workspace lease release RL-000001")]
    Release {
        /// The lease's ID
        lease_id: String,
    },
}

impl LeaseCommand {
    pub fn execute(&self, registry: &Registry<'_>) -> Outcome<Report> {
        match self {
            Self::List => registry.leases().map(many),
            Self::Acquire {
                name,
                key,
                resource_type,
                ttl,
                effect,
            } => {
                let request = LeaseRequest {
                    resource_type: *resource_type,
                    key,
                    ttl_seconds: *ttl,
                    effect: effect.effect(),
                    run: None,
                };
                registry.acquire(name, &request).map(one)
            }
            Self::Release { lease_id } => registry.release(lease_id).map(one),
        }
    }
}

impl Tabular for Lease {
    fn table(leases: &[Self]) -> String {
        let headings = ["lease", "status", "workspace", "resource", "run", "expires"];
        headed(headings, leases.iter().map(row), "There are no leases.")
    }
}

fn row(lease: &Lease) -> [String; 6] {
    [
        lease.lease_id.clone(),
        stored_name(lease.status),
        lease.workspace_id.clone(),
        lease.scope(),
        or_dash(lease.owner.run_id.as_ref()),
        or_dash(lease.expires_at.map(|expiry| format!("{expiry:.0}"))),
    ]
}
