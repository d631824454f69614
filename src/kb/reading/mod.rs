//! What a reader can learn from the public files alone, with no run state and no source.
