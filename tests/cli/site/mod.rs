//! `aas site`. What needs a browser is in `tests/browser/`.

mod citations;
mod folder;
mod pages;
mod support;
mod untrusted;
