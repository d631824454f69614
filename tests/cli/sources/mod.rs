//! Sources as people have them: papers, pages, several in one run, and repositories that change.

mod addresses;
mod beside_code;
mod cache;
mod further;
mod layouts;
mod notebooks;
mod pages;
mod papers;
mod pdf_file;
mod steps;
