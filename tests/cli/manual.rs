//! Two clones, and the accidents of Git.
