//! JSON pointers, by which a schema's validator names places.

/// The keys and indices of a JSON pointer.
pub fn steps(pointer: &str) -> Vec<String> {
    pointer
        .split('/')
        .skip(1)
        .map(|step| step.replace("~1", "/").replace("~0", "~"))
        .collect()
}
