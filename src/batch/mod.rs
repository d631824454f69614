//! Many analyses shared out among agents. A run meets batches in `leases` alone.

pub mod claim;
mod create;
mod drift;
pub mod handle;
mod held;
pub mod history;
mod intent;
pub mod leases;
pub mod list;
mod method;
mod passed_over;
mod places;
pub mod plan;
mod preparation;
pub mod refresh;
pub mod retry;
pub mod snapshot;
mod sync;
pub mod unit;
