//! Runs the shell commands of `-XX:OnError` and `-XX:OnOutOfMemoryError`.

use std::io::Write;
use std::process::Command;

use vm_runtime::flags::Flag;
use vm_runtime::process;

const SHELL: &str = "/bin/sh";

/// They are separated by semicolons, and each ends before the next starts. `%p` is the process ID.
pub fn run_commands(flag: &Flag<String>) {
    let (commands, mut stdout) = (flag.get(), process::unlocked_stdout());
    if commands.is_empty() {
        return;
    }
    // There is nobody to tell of a failure to write.
    _ = writeln!(stdout, "# -XX:{}=\"{commands}\"", flag.erased().name);
    for command in commands.split([';', '\n']).map(str::trim).filter(|command| !command.is_empty()) {
        let command = process::expand_pid(command);
        _ = writeln!(stdout, "#   Executing {SHELL} -c \"{command}\"...");
        if let Err(cause) = Command::new(SHELL).args(["-c", &command]).status() {
            _ = writeln!(stdout, "Could not run {SHELL}: {cause}");
        }
    }
}
