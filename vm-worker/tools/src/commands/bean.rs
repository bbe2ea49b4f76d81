//! The DiagnosticCommand bean.

use vm_natives::{native_methods, string_array};
use vm_runtime::library::class;
use vm_runtime::library::recorder_control::AS_LIST;
use vm_runtime::library::tools::{self as known, ARGUMENT_INFO_INIT, COMMAND_INFO, CommandInfo};
use vm_runtime::memory::{allocate, strings};
use vm_runtime::{Handle, JavaResult, Thread, Value};

use super::arguments::{Parameter, Role};
use super::command::{Command, Source};

native_methods! {
    "com/sun/management/internal/DiagnosticCommandImpl" {
        "getDiagnosticCommands" => names,
        "getDiagnosticCommandInfo" => describe_all,
        "executeDiagnosticCommand" => execute,
        // The set of commands never changes, so there is nothing to notify of.
        "setNotificationEnabled" => |_: &Thread| Ok(()),
    }
}

fn names(thread: &Thread) -> JavaResult<Handle> {
    string_array(thread, &super::available(thread)?.iter().map(|command| command.name).collect::<Vec<_>>())
}

fn execute(thread: &Thread, _bean: Handle, line: Handle) -> JavaResult<Handle> {
    strings::new(thread, &super::execute(thread, Source::Bean, &strings::to_text(thread, line))?)
}

fn describe_all(thread: &Thread, _bean: Handle, names: Handle) -> JavaResult<Handle> {
    allocate::array_of(thread, &*COMMAND_INFO.load(thread)?, 0..names.length(), |index| {
        let name = thread.non_null(names.element(thread, index).reference())?;
        describe(thread, super::require(thread, &strings::to_text(thread, name))?).map(Some)
    })
}

fn describe(thread: &Thread, command: &Command) -> JavaResult<Handle> {
    let parameters =
        allocate::array_of(thread, &class::OBJECT, command.parameters.iter().enumerate(), |(index, parameter)| {
            let is_positional = |parameter: &Parameter| parameter.role != Role::Option;
            let earlier = command.parameters[..index].iter().filter(|earlier| is_positional(earlier)).count();
            let position = is_positional(parameter).then_some(earlier as i32);
            describe_parameter(thread, parameter, position).map(Some)
        })?;
    let info = CommandInfo {
        name: command.name,
        description: command.description,
        impact: &format!("{:?}", command.impact),
        permission: if command.changes_state { "control" } else { "monitor" },
        parameters: AS_LIST.call(thread, &[parameters.into()])?,
    };
    known::new_command_info(thread, &info)
}

fn describe_parameter(thread: &Thread, parameter: &Parameter, position: Option<i32>) -> JavaResult<Handle> {
    let (default, is_repeatable) = (Value::NULL, false);
    let arguments = [
        strings::new(thread, parameter.name)?.into(),
        strings::new(thread, parameter.description)?.into(),
        strings::new(thread, parameter.kind.hotspot_name())?.into(),
        default,
        (parameter.role == Role::Mandatory).into(),
        (parameter.role == Role::Option).into(),
        is_repeatable.into(),
        position.unwrap_or(-1).into(),
    ];
    ARGUMENT_INFO_INIT.construct(thread, &arguments)
}
