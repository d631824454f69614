use std::process::ExitCode;

fn main() -> ExitCode {
    aas::run(std::env::args_os())
}
