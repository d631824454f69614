//! `aas site`. What needs a browser is in `tests/browser/`.

mod citations;
mod folder;
mod pages;
mod passages;
mod prose;
mod support;
mod untrusted;
