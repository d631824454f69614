//! A static site, made from the publications and the proofs of their citations.
//!
//! It works from `file://` and asks the network for nothing. Documents and sources are untrusted:
//! all their text passes through `html`, and all their links through `address`.

mod address;
pub mod build;
mod draft;
mod evidence;
mod folder;
mod html;
mod landmarks;
mod markdown;
mod pages;
mod passages;
mod search;
mod templates;
