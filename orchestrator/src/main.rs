//! The `stressctl` binary.

fn main() -> std::process::ExitCode {
    stressctl::cli::main()
}
