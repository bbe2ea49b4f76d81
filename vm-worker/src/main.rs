fn main() -> std::process::ExitCode {
    eprintln!("not implemented");
    std::process::ExitCode::FAILURE
}
