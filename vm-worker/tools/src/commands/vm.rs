//! The commands about the VM as a whole: its version, flags, properties and logs.

use vm_options::log::{LogError, LogRequest};
use vm_runtime::flags::{Origin, SetError, Type};
use vm_runtime::library::error;
use vm_runtime::library::tools::SERIALIZE_PROPERTIES;
use vm_runtime::{JavaResult, flags, log, process};

use super::arguments::{Kind, Parameter};
use super::command::{Call, Command, text_from};

pub(super) const COMMANDS: &[Command] = &[
    Command::new("VM.command_line", "Print the command line that started the VM.", command_line),
    Command::new("VM.dynlibs", "Print the mapped files and the other mappings.", mappings),
    Command::new("VM.flags", "Print the flags that have been set.", print_flags).taking(&[Parameter::option(
        "-all",
        Kind::Boolean,
        "Print every flag",
    )]),
    Command::new("VM.log", "List, change or rotate the logs of -Xlog.", configure_log).changing_state().taking(&[
        Parameter::option("output", Kind::Text, "stdout, stderr, a file, or #N for an output of the list"),
        Parameter::option("output_options", Kind::Text, "filecount and filesize, for a new file"),
        Parameter::option("what", Kind::Text, "The tags and levels to log"),
        Parameter::option("decorators", Kind::Text, "What stands before each line, or none"),
        Parameter::option("disable", Kind::Boolean, "Turn all logging off"),
        Parameter::option("list", Kind::Boolean, "Print the choices and the configuration"),
        Parameter::option("rotate", Kind::Boolean, "Start a new file for each log"),
    ]),
    Command::new("VM.set_flag", "Set a manageable flag.", change_flag).changing_state().taking(&[
        Parameter::mandatory("flag name", Kind::Text, "The flag"),
        Parameter::optional("string value", Kind::Text, "Its new value"),
    ]),
    Command::new("VM.system_properties", "Print the system properties.", |call| {
        text_from(call.thread, &SERIALIZE_PROPERTIES, &[])
    }),
    Command::new("VM.uptime", "Print how long the VM has run.", uptime).taking(&[Parameter::option(
        "-date",
        Kind::Boolean,
        "Print the date first",
    )]),
    Command::new("VM.version", "Print the versions of the VM and the JDK.", |_| {
        Ok(format!("{} version {version}\nJDK {version}\n", process::VM_NAME, version = process::jdk().version))
    }),
];

#[derive(Debug, thiserror::Error)]
pub enum FlagError {
    #[error("flag {0} does not exist")]
    Unknown(String),
    #[error("only 'writeable' flags can be set")]
    NotWriteable,
    #[error("flag value must be a boolean (1/0 or true/false)")]
    NotBoolean,
    #[error("flag value must be of type {}", .0.hotspot_name())]
    Malformed(Type),
    #[error(transparent)]
    Refused(#[from] SetError),
}

pub fn set_flag(name: &str, text: &str) -> Result<(), FlagError> {
    let flag = flags::find(name).ok_or_else(|| FlagError::Unknown(name.into()))?;
    if !flag.is_manageable() {
        return Err(FlagError::NotWriteable);
    }
    let value = match (flag.declared, text) {
        (Type::Bool, "1" | "true") => flags::Value::Bool(true),
        (Type::Bool, "0" | "false") => flags::Value::Bool(false),
        (Type::Bool, _) => return Err(FlagError::NotBoolean),
        _ => flag.parse_value(text).ok_or(FlagError::Malformed(flag.declared))?,
    };
    Ok(flag.set(value, Origin::Attach)?)
}

/// As on HotSpot, a refusal is the command's output.
fn change_flag(call: &Call) -> JavaResult<String> {
    let Some(value) = call.arguments.text("string value") else { return Ok("flag value is missing\n".into()) };
    match set_flag(call.arguments.text_or_empty("flag name"), value) {
        Ok(()) => Ok(String::new()),
        Err(refusal) => Ok(format!("{refusal}\n")),
    }
}

fn print_flags(call: &Call) -> JavaResult<String> {
    if call.arguments.is_on("-all") {
        return Ok(flags::print_final());
    }
    let mut set: Vec<_> = flags::all().filter(|flag| flag.origin() != Origin::Default).collect();
    set.sort_by_key(|flag| flag.name);
    Ok(set.into_iter().map(|flag| flag.as_option() + " ").collect::<String>() + "\n")
}

fn command_line(_: &Call) -> JavaResult<String> {
    let options = process::options();
    let mut text = "VM Arguments:\n".to_owned();
    if !options.vm_arguments.is_empty() {
        text += &format!("jvm_args: {} \n", options.vm_arguments.join(" "));
    }
    text += &format!("java_command: {}\n", options.property("sun.java.command").unwrap_or("<unknown>"));
    let class_path = options.property("java.class.path").filter(|path| !path.is_empty());
    text += &format!("java_class_path (initial): {}\n", class_path.unwrap_or("<not set>"));
    Ok(text + "Launcher Type: SUN_STANDARD\n")
}

fn mappings(call: &Call) -> JavaResult<String> {
    let unreadable = |cause| call.thread.throw(&error::INTERNAL, format!("Cannot read /proc/self/maps: {cause}"));
    Ok(String::from_utf8_lossy(&std::fs::read("/proc/self/maps").map_err(unreadable)?).into_owned())
}

fn uptime(call: &Call) -> JavaResult<String> {
    let date = if call.arguments.is_on("-date") { format!("{}: ", log::clock::local_time()) } else { String::new() };
    Ok(format!("{date}{:.3} s\n", process::uptime().as_secs_f64()))
}

fn configure_log(call: &Call) -> JavaResult<String> {
    let (arguments, mut text) = (&call.arguments, String::new());
    let parts = ["what", "output", "decorators", "output_options"].map(|name| arguments.text(name));
    let is_configured = parts.iter().any(Option::is_some);
    if !is_configured && !["disable", "list", "rotate"].into_iter().any(|name| arguments.is_on(name)) {
        return Ok(call.command.manual());
    }
    if arguments.is_on("disable") {
        let disable = || {
            log::change(|config| {
                config.disable();
                Ok(())
            })
        };
        call.thread.blocking(disable).map_err(|cause: LogError| call.refuse(cause))?;
    }
    if is_configured {
        let [selections, output, decorators, output_options] = parts.map(Option::unwrap_or_default);
        let request = LogRequest { selections, output, decorators, output_options };
        let warnings = call.thread.blocking(|| log::change(|config| config.apply(&request)));
        text.extend(warnings.map_err(|cause| call.refuse(cause))?.into_iter().map(|warning| warning + "\n"));
    }
    vm_natives::update_recorder_log_levels(call.thread);
    if arguments.is_on("list") {
        text += &format!("{}\n{}", vm_options::log::choices(), log::config());
    }
    if arguments.is_on("rotate") {
        call.thread.blocking(log::rotate).map_err(|cause| call.refuse(cause))?;
    }
    Ok(text)
}
