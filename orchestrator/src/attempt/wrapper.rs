//! `--wrapper`: a tool that the VM under test is started under.

use std::path::Path;

use crate::process::CommandLine;

#[derive(Clone, Debug, PartialEq)]
pub struct Wrapper {
    pub program: String,
    pub args: Vec<String>,
    /// Whether a person drives it. Then it has the terminal, and its test has no limits.
    pub is_interactive: bool,
}

impl Wrapper {
    /// A debugger gets the words that make it run the rest of its command line, and is interactive unless it is told
    /// to run a batch.
    pub fn new(program: String, mut args: Vec<String>) -> Wrapper {
        let has = |args: &[String], words: &[&str]| args.iter().any(|arg| words.contains(&arg.as_str()));
        let name = Path::new(&program).file_name().unwrap_or_default().to_string_lossy();
        // With a pipe for its standard output, `perf record` would write its samples into the test's log.
        let names_output = args.iter().any(|arg| arg.starts_with("-o") || arg.starts_with("--output"));
        if name == "perf" && args.first().is_some_and(|command| command == "record") && !names_output {
            args.insert(1, "--output=perf.data".to_owned());
        }
        let is_interactive = if name.ends_with("gdb") || name == "gdb-multiarch" {
            // The VM's exit status is a part of the verdict.
            args.insert(0, "-return-child-result".to_owned());
            if !has(&args, &["--args", "-args"]) {
                args.push("--args".to_owned());
            }
            !has(&args, &["-batch", "--batch", "-batch-silent", "--batch-silent"])
        } else if name.starts_with("lldb") && !name.starts_with("lldb-server") {
            if !has(&args, &["--"]) {
                args.push("--".to_owned());
            }
            !has(&args, &["-b", "--batch"])
        } else {
            name == "gdbserver"
        };
        Wrapper { program, args, is_interactive }
    }

    pub fn wrap(&self, command: &mut CommandLine) {
        let vm = std::mem::replace(&mut command.program, self.program.clone().into());
        command.args.splice(..0, self.args.iter().cloned().chain([crate::process::text(vm)]));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_known_tool_gets_the_words_and_the_terminal_that_it_needs() {
        let table = [
            ("gdb", "-return-child-result --args", true),
            ("/opt/bin/cgdb -q --args", "-return-child-result -q --args", true),
            ("gdb -batch -ex run", "-return-child-result -batch -ex run --args", false),
            ("lldb-19", "--", true),
            ("gdbserver :1234", ":1234", true),
            ("rr record", "record", false),
            ("perf record -g", "record --output=perf.data -g", false),
            ("perf record -o mine", "record -o mine", false),
        ];
        for (line, args, is_interactive) in table {
            let mut words = shlex::split(line).unwrap();
            let wrapper = Wrapper::new(words.remove(0), words);
            assert_eq!((wrapper.args.join(" ").as_str(), wrapper.is_interactive), (args, is_interactive), "{line}");
        }
    }
}
