# Nothing needs `just`: each recipe is one plain command.

# List the recipes
default:
    @just --list

# Publish, refuse, replace and verify an example review
demo:
    cargo run --release -- demo

# Run the project's own tests
test:
    cargo test

# Check the formatting, and lint
lint:
    .ci/run lint

# Run everything that CI runs
ci:
    .ci/run

# Time the commands; `just bench batch 1000` times a batch instead
bench *arguments:
    cargo bench --bench speed -- {{ arguments }}
