//! The commands about compiled code. Nothing here reaches a safepoint, so no method is unloaded while it is listed.

use vm_classfile::Bci;
use vm_runtime::code::cache;
use vm_runtime::tier::{CompilerKind, Level, UnfinishedTask, directives};
use vm_runtime::{JavaResult, Method, tier};

use super::arguments::{Kind, Parameter};
use super::command::{Call, Command, Impact};

pub(super) const COMMANDS: &[Command] = &[
    Command::new("Compiler.codecache", "Print the code cache's use and bounds.", |_| Ok(cache::summary())),
    Command::new("Compiler.codelist", "List the compiled methods in the code cache.", code_list)
        .with_impact(Impact::Medium),
    Command::new("Compiler.directives_add", "Add compiler directives from a file.", add_directives)
        .changing_state()
        .taking(&[Parameter::mandatory("filename", Kind::Text, "The file")]),
    Command::new("Compiler.directives_clear", "Remove all compiler directives.", |_| remove_directives(usize::MAX))
        .changing_state(),
    Command::new("Compiler.directives_remove", "Remove the topmost compiler directive.", |_| remove_directives(1))
        .changing_state(),
    Command::new("Compiler.queue", "List the methods that wait to be compiled, and those being compiled.", queues),
];

/// In the columns of `-XX:+PrintCompilation`.
pub fn task_line(id: u32, method: &Method, level: Level, osr_bci: Option<Bci>) -> String {
    let (mark, position) = osr_bci.map_or((' ', String::new()), |bci| ('%', format!(" @ {bci}")));
    let size = method.code().map_or(0, |code| code.bytes.len());
    format!("{id:4} {mark}     {level}       {}::{}{position} ({size} bytes)", method.holder, method.name())
}

fn code_list(_: &Call) -> JavaResult<String> {
    let mut text = String::new();
    for code in cache::all() {
        // HotSpot's numbers for "in use" and "not entrant".
        let state = if code.is_in_use() { 0 } else { 2 };
        let (method, start, end) = (code.method, code.start, code.start + code.size);
        text += &format!("{} {} {state} ", code.id, code.level);
        text += &format!("{}.{}{} ", method.holder, method.name(), method.descriptor());
        text += &format!("[{start:#018x}, {start:#018x} - {end:#018x}]\n");
    }
    Ok(text)
}

fn queues(_: &Call) -> JavaResult<String> {
    let tasks = tier::unfinished_tasks();
    let lines = |is_listed: &dyn Fn(&UnfinishedTask) -> bool| -> String {
        let listed = tasks.iter().filter(|task| is_listed(task));
        listed.map(|task| task_line(task.id, &task.method, task.level, task.osr_bci) + "\n").collect()
    };
    let mut text = format!("Current compiles: \n{}\n", lines(&|task| task.has_started));
    for compiler in CompilerKind::ALL {
        let waiting = lines(&|task| !task.has_started && task.level.compiler() == compiler);
        text +=
            &format!("{} compile queue:\n{}\n", compiler.name(), if waiting.is_empty() { "Empty\n" } else { &waiting });
    }
    Ok(text)
}

fn add_directives(call: &Call) -> JavaResult<String> {
    let path = call.arguments.text_or_empty("filename");
    let text = call.thread.blocking(|| std::fs::read_to_string(path));
    let text = text.map_err(|cause| call.refuse(format_args!("Could not load file {path}: {cause}")))?;
    let parsed = vm_natives::parse_directives(text.trim_start_matches('\u{feff}'));
    let parsed = parsed.map_err(|cause| call.refuse(format_args!("Parsing of compiler directives failed: {cause}")))?;
    let count = parsed.len();
    directives::push(parsed);
    Ok(format!("{count} compiler directives added\n"))
}

fn remove_directives(count: usize) -> JavaResult<String> {
    directives::pop(count);
    Ok(String::new())
}
