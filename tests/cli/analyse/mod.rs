//! `aas analyse` and `aas audit run`, with `agent.sh` as the agent.

mod audits;
mod batches;
mod desk;
mod jobs;
mod processes;
