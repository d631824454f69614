//! What concerns a whole knowledge base, or what is published in it.

pub mod analysis;
pub mod attest;
pub mod baseline;
pub mod browse;
pub mod evidence;
pub mod example;
pub mod example_systems;
pub mod follow;
pub mod ignored;
pub mod init;
pub mod outdated;
pub mod passage;
pub mod reading;
pub mod revise;
pub mod seal;
pub mod supply;
pub mod verify;
pub mod withdraw;
