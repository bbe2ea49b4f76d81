//! The commands that start agents.

use vm_runtime::library::tools::{LOAD_MODULE, MANAGEMENT_AGENT_MODULE, START_LOCAL_MANAGEMENT_AGENT};
use vm_runtime::memory::strings;
use vm_runtime::{JavaResult, Thread};

use super::arguments::{Kind, Parameter};
use super::command::{Call, Command};

pub(super) const COMMANDS: &[Command] = &[
    Command::new("JVMTI.agent_load", "Load a native agent, or a Java agent if the path ends in .jar.", load_by_command)
        .changing_state()
        .taking(&[
            Parameter::mandatory("library path", Kind::Text, "The absolute path of the library or the jar"),
            Parameter::optional("agent option", Kind::Text, "The text that the agent is given"),
        ]),
    Command::new("ManagementAgent.start_local", "Let JMX tools of this machine connect.", start_management_agent)
        .changing_state(),
];

pub fn load(thread: &Thread, library: &str, is_absolute_path: bool, options: &str) -> JavaResult<String> {
    // Tools show any other reply to the user, as the reason of the failure.
    Ok(match vm_jvmti::load_by_attach(thread, library, is_absolute_path, options) {
        Ok(status) => format!("return code: {status}\n"),
        Err(cause) => format!("{library} was not loaded. {cause}\n"),
    })
}

fn load_by_command(call: &Call) -> JavaResult<String> {
    let (path, options) = (call.arguments.text_or_empty("library path"), call.arguments.text("agent option"));
    if !path.ends_with(".jar") {
        return load(call.thread, path, true, options.unwrap_or_default());
    }
    let jar_and_options = options.map_or_else(|| path.to_owned(), |options| format!("{path}={options}"));
    load(call.thread, "instrument", false, &jar_and_options)
}

fn start_management_agent(call: &Call) -> JavaResult<String> {
    LOAD_MODULE.call(call.thread, &[strings::new(call.thread, MANAGEMENT_AGENT_MODULE)?.into()])?;
    START_LOCAL_MANAGEMENT_AGENT.call(call.thread, &[])?;
    Ok(String::new())
}
