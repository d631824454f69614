//! What each template is filled with.

mod audit;
mod changes;
pub mod compare;
pub mod counts;
mod files;
pub mod index;
mod memory;
pub mod result;
pub mod review;
mod sources;
pub mod subject;
