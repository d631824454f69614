//! Many analyses shared out among agents. A run meets batches in `leases` alone.

pub mod claim;
mod create;
mod drift;
pub mod handle;
pub mod history;
mod intent;
pub mod leases;
mod method;
pub mod plan;
pub mod refresh;
mod retry;
pub mod snapshot;
mod sync;
pub mod unit;
