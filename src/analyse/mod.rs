//! Takes a run from its source to its publication, with a fresh agent for each job.
//!
//! Nothing here keeps a state: the next job follows from the run's documents and verdicts.

pub mod agent;
mod auditor;
mod author;
pub mod batch;
pub mod driver;
pub mod folder;
pub mod launch;
mod method;
pub mod process;
mod prompt;
pub mod work;
