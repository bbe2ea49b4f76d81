//! The flight recorder's commands. The library implements them, and but for `JFR.configure` parses their options too.

use vm_classfile::BasicType;
use vm_runtime::library::KnownClass;
use vm_runtime::library::recorder_control::{EXECUTE, START_COMMAND};
use vm_runtime::library::tools::{
    self as known, CHECK_COMMAND, CONFIGURE_COMMAND, DUMP_COMMAND, STOP_COMMAND, VIEW_COMMAND,
};
use vm_runtime::memory::{boxing, strings};
use vm_runtime::{Handle, JavaResult, Thread, Value, exception};

use super::arguments::{Kind, Parameter};
use super::command::{Call, Command, Impact, Source};

const OPTIONS: &[Parameter] = &[Parameter::optional("options", Kind::Line, "The options, each as key=value")];
const CONFIGURE: &str = "JFR.configure";

pub(super) const COMMANDS: &[Command] = &[
    Command::new("JFR.check", "List the flight recordings.", |call| run(call, &CHECK_COMMAND))
        .needing(&CHECK_COMMAND)
        .taking(OPTIONS),
    Command::new(CONFIGURE, "Print or set the flight recorder's options.", configure)
        .needing(&CONFIGURE_COMMAND)
        .changing_state()
        .taking(&[
            Parameter::option("repositorypath", Kind::Text, "The folder in which chunks wait"),
            Parameter::option("dumppath", Kind::Text, "The folder for emergency dumps"),
            Parameter::option("stackdepth", Kind::Integer, "The most frames in a stack trace"),
            Parameter::option("globalbuffercount", Kind::Integer, "The number of global buffers"),
            Parameter::option("globalbuffersize", Kind::Size, "The size of a global buffer"),
            Parameter::option("thread_buffer_size", Kind::Size, "The size of a thread's buffer"),
            Parameter::option("memorysize", Kind::Size, "The size of all global buffers"),
            Parameter::option("maxchunksize", Kind::Size, "The size at which a chunk ends"),
            Parameter::option("samplethreads", Kind::Boolean, "On JDK 17: sample the threads' stacks"),
            Parameter::option("preserve-repository", Kind::Boolean, "From JDK 21: keep the chunks at exit"),
        ]),
    Command::new("JFR.dump", "Write a flight recording to a file.", |call| run(call, &DUMP_COMMAND))
        .needing(&DUMP_COMMAND)
        .changing_state()
        .taking(OPTIONS),
    Command::new("JFR.start", "Start a flight recording.", |call| run(call, &START_COMMAND))
        .needing(&START_COMMAND)
        .with_impact(Impact::Medium)
        .changing_state()
        .taking(OPTIONS),
    Command::new("JFR.stop", "Stop a flight recording.", |call| run(call, &STOP_COMMAND))
        .needing(&STOP_COMMAND)
        .changing_state()
        .taking(OPTIONS),
    Command::new("JFR.view", "Print a view of the recorded events.", |call| run(call, &VIEW_COMMAND))
        .needing(&VIEW_COMMAND)
        .with_impact(Impact::Medium)
        .taking(OPTIONS),
];

fn instantiate(thread: &Thread, class: &KnownClass) -> JavaResult<Handle> {
    exception::construct(thread, class, "()V", &[])
}

fn run(call: &Call, class: &KnownClass) -> JavaResult<String> {
    let thread = call.thread;
    let source = strings::new(thread, if call.source == Source::Attach { "attach" } else { "mbean" })?;
    let options = strings::new(thread, call.arguments.text_or_empty("options"))?;
    let arguments = [instantiate(thread, class)?.into(), source.into(), options.into(), i32::from(b' ').into()];
    output(thread, EXECUTE.call(thread, &arguments))
}

/// The lines that a command returns or, as on HotSpot, the message with which it refuses.
fn output(thread: &Thread, outcome: JavaResult<Value>) -> JavaResult<String> {
    match outcome {
        Ok(lines) => {
            let lines = thread.non_null(lines.reference())?.references(thread);
            Ok(lines.into_iter().flatten().map(|line| strings::to_text(thread, line) + "\n").collect())
        }
        Err(thrown) => {
            let refusal = thread.catch(&known::COMMAND_EXCEPTION).ok_or(thrown)?;
            Ok(exception::message(thread, refusal).unwrap_or_default() + "\n")
        }
    }
}

/// The library's own description of a command that it parses. The bean asks for every command's help as the platform's
/// MBean server starts, which must not have to read the recorder's configurations.
pub(super) fn manual(call: &Call, command: &Command) -> JavaResult<Option<String>> {
    let is_parsed_by_library = matches!(command.parameters, [Parameter { kind: Kind::Line, .. }]);
    if !is_parsed_by_library || call.source != Source::Attach {
        return Ok(None);
    }
    let Some(class) = command.class else { return Ok(None) };
    let lines = known::command_help(call.thread, instantiate(call.thread, class)?);
    let Command { name, description, impact, .. } = command;
    Ok(Some(format!("{name}\n{description}\n\nImpact: {impact:?}\n\n{}", output(call.thread, lines)?)))
}

fn configure(call: &Call) -> JavaResult<String> {
    let (thread, arguments) = (call.thread, &call.arguments);
    let command = instantiate(thread, &CONFIGURE_COMMAND)?;
    let mut switches = ["samplethreads", "preserve-repository"];
    if known::can_preserve_repository() {
        switches.reverse();
    }
    let [own_switch, other_switch] = switches;
    if arguments.text(other_switch).is_some() {
        return Err(call.refuse(format_args!("This JDK's {CONFIGURE} has no option '{other_switch}'")));
    }
    let boxed = |basic_type, value: Option<Value>| match value {
        Some(value) => boxing::wrap(thread, basic_type, value).map(Value::from),
        None => Ok(Value::NULL),
    };
    let is_verbose = true;
    let mut values = vec![command.into(), is_verbose.into()];
    for name in ["repositorypath", "dumppath"] {
        values.push(arguments.text(name).map(|path| strings::new(thread, path)).transpose()?.into());
    }
    let depth = arguments.number("stackdepth").map(i32::try_from).transpose();
    let depth = depth.map_err(|_| call.refuse("The stackdepth is out of range"))?;
    values.push(boxed(BasicType::Int, depth.map(Value::from))?);
    for name in ["globalbuffercount", "globalbuffersize", "thread_buffer_size", "memorysize", "maxchunksize"] {
        values.push(boxed(BasicType::Long, arguments.number(name).map(Value::from))?);
    }
    values.push(boxed(BasicType::Boolean, arguments.switch(own_switch).map(Value::from))?);
    output(thread, known::CONFIGURE.call(thread, &values))
}
