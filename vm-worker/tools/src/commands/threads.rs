//! The commands that dump threads.

use std::io::Write;

use vm_runtime::library::tools::{DUMP_THREADS, DUMP_THREADS_AS_JSON, THREAD_DUMPER};
use vm_runtime::memory::strings;
use vm_runtime::{JavaResult, Thread, flags, process};

use super::arguments::{Kind, Parameter};
use super::command::{Call, Command, Impact, text_from};

pub(super) const COMMANDS: &[Command] = &[
    Command::new("Thread.print", "Print every platform thread with its stack and locks, then any deadlock.", |call| {
        Ok(vm_natives::thread_dump(call.thread, call.arguments.is_on("-l"), call.arguments.is_on("-e")))
    })
    .with_impact(Impact::Medium)
    .taking(&[
        Parameter::option("-l", Kind::Boolean, "Print the locks of java.util.concurrent too"),
        Parameter::option("-e", Kind::Boolean, "Print how much each thread has allocated"),
    ]),
    Command::new(
        "Thread.dump_to_file",
        "Write every thread's stack to a file, virtual threads included.",
        dump_to_file,
    )
    .needing(&THREAD_DUMPER)
    .with_impact(Impact::Medium)
    .changing_state()
    .taking(&[
        Parameter::mandatory("filepath", Kind::Text, "The file; %p is the process ID"),
        Parameter::option("-overwrite", Kind::Boolean, "Replace the file if it exists"),
        Parameter::option("-format", Kind::Text, "plain, the default, or json"),
    ]),
];

/// On stdout, for SIGQUIT.
pub fn print_dump(thread: &Thread) {
    let dump = vm_natives::thread_dump(thread, flags::PRINT_CONCURRENT_LOCKS.get(), false);
    // A closed stream must not end the thread.
    _ = thread.blocking(|| std::io::stdout().write_all(dump.as_bytes()));
}

fn dump_to_file(call: &Call) -> JavaResult<String> {
    let method = match call.arguments.text("-format") {
        None | Some("plain") => &DUMP_THREADS,
        Some("json") => &DUMP_THREADS_AS_JSON,
        Some(other) => return Err(call.refuse(format_args!("Unknown format '{other}': it is plain or json"))),
    };
    let path = strings::new(call.thread, &process::expand_pid(call.arguments.text_or_empty("filepath")))?;
    text_from(call.thread, method, &[path.into(), call.arguments.is_on("-overwrite").into()])
}
