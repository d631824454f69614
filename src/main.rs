use std::process::ExitCode;

/// Checking is mostly parsing, which makes many small allocations. `docs/performance.md` has the gain.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    aas::run(std::env::args_os())
}
