//! Sources as people have them: papers, pages, several in one run, and repositories that change.
