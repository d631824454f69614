//! One run: its state, and the steps that move it on.

pub mod arguments;
pub mod authoring;
pub mod damage;
pub mod fail;
pub mod fate;
pub mod freeze;
pub mod further;
pub mod handoff;
pub mod incumbent;
pub mod inspect;
pub mod leases;
pub mod moved;
pub mod namesakes;
pub mod numbering;
pub mod preview;
pub mod publication_progress;
pub mod publish;
pub mod renumber;
pub mod request;
pub mod restore;
pub mod start;
pub mod state;
pub mod status;
pub mod step;
pub mod taken;
pub mod verify;
