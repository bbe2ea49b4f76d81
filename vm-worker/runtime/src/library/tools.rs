//! What the diagnostic commands and the attach listener use of the class library.

use super::class::SYSTEM;
use super::recorder_control::COMMAND;
use crate::memory::strings;
use crate::{Handle, JavaResult, Thread, Value, known_classes, known_fields, known_methods};

pub const MANAGEMENT_AGENT_MODULE: &str = "jdk.management.agent";
const PERMISSION_CLASS: &str = "java.lang.management.ManagementPermission";

known_classes! {
    FINALIZER_COUNTS = "java/lang/ref/FinalizerHistogram";
    FINALIZER_ENTRY = "java/lang/ref/FinalizerHistogram$Entry";
    MODULES = "jdk/internal/module/Modules";
    THREAD_DUMPER = "jdk/internal/vm/ThreadDumper" in 21..;
    VM_SUPPORT = "jdk/internal/vm/VMSupport";

    ARGUMENT_INFO = "com/sun/management/internal/DiagnosticCommandArgumentInfo";
    COMMAND_INFO = "com/sun/management/internal/DiagnosticCommandInfo";
    MANAGEMENT_AGENT = "jdk/internal/agent/Agent";

    CHECK_COMMAND = "jdk/jfr/internal/dcmd/DCmdCheck";
    COMMAND_EXCEPTION = "jdk/jfr/internal/dcmd/DCmdException";
    CONFIGURE_COMMAND = "jdk/jfr/internal/dcmd/DCmdConfigure";
    DUMP_COMMAND = "jdk/jfr/internal/dcmd/DCmdDump";
    STOP_COMMAND = "jdk/jfr/internal/dcmd/DCmdStop";
    VIEW_COMMAND = "jdk/jfr/internal/dcmd/DCmdView" in 21..;
}

known_fields! {
    FINALIZER_ENTRY_COUNT = FINALIZER_ENTRY, "instanceCount";
    FINALIZER_ENTRY_NAME = FINALIZER_ENTRY, "className";
}

known_methods! {
    DUMP_THREADS = THREAD_DUMPER, "dumpThreads", "(Ljava/lang/String;Z)[B" in 21..;
    DUMP_THREADS_AS_JSON = THREAD_DUMPER, "dumpThreadsToJson", "(Ljava/lang/String;Z)[B" in 21..;
    FINALIZER_HISTOGRAM = FINALIZER_COUNTS, "getFinalizerHistogram", "()[Ljava/lang/ref/FinalizerHistogram$Entry;";
    LOAD_MODULE = MODULES, "loadModule", "(Ljava/lang/String;)Ljava/lang/Module;";
    RUN_FINALIZATION = SYSTEM, "runFinalization", "()V";
    SERIALIZE_AGENT_PROPERTIES = VM_SUPPORT, "serializeAgentPropertiesToByteArray", "()[B";
    SERIALIZE_PROPERTIES = VM_SUPPORT, "serializePropertiesToByteArray", "()[B";

    ARGUMENT_INFO_INIT = ARGUMENT_INFO, "<init>",
        "(Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;ZZZI)V";
    COMMAND_INFO_INIT = COMMAND_INFO, "<init>",
        "(Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;ZLjava/util/List;)V" in 25..;
    GUARDED_COMMAND_INFO_INIT = COMMAND_INFO, "<init>",
        "(Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;\
         Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;ZLjava/util/List;)V" in ..=21;
    START_LOCAL_MANAGEMENT_AGENT = MANAGEMENT_AGENT, "startLocalManagementAgent", "()V";

    CONFIGURE = CONFIGURE_COMMAND, "execute",
        "(ZLjava/lang/String;Ljava/lang/String;Ljava/lang/Integer;Ljava/lang/Long;Ljava/lang/Long;Ljava/lang/Long;\
         Ljava/lang/Long;Ljava/lang/Long;Ljava/lang/Boolean;)[Ljava/lang/String;";
    GET_HELP = COMMAND, "getHelp", "()[Ljava/lang/String;" in 25..;
    PRINT_HELP = COMMAND, "printHelp", "()[Ljava/lang/String;" in ..=21;
    PRINT_PRESERVE_REPOSITORY = CONFIGURE_COMMAND, "printPreserveRepository", "()V" in 21..;
}

/// The lines of help of one of the recorder's commands.
pub fn command_help(thread: &Thread, command: Handle) -> JavaResult<Value> {
    let method = if GET_HELP.is_present() { &GET_HELP } else { &PRINT_HELP };
    method.call_virtual(thread, &[command.into()])
}

/// Whether the last parameter of [`CONFIGURE`] is `preserve-repository`, and not `samplethreads`.
pub fn can_preserve_repository() -> bool {
    PRINT_PRESERVE_REPOSITORY.is_present()
}

pub struct CommandInfo<'a> {
    pub name: &'a str,
    pub description: &'a str,
    pub impact: &'a str,
    /// The name of the `ManagementPermission` that it needs, where there can be a security manager.
    pub permission: &'a str,
    /// A list of `DiagnosticCommandArgumentInfo`.
    pub parameters: Value,
}

pub fn new_command_info(thread: &Thread, info: &CommandInfo) -> JavaResult<Handle> {
    let text = |text| strings::new(thread, text).map(Value::from);
    let mut arguments = vec![text(info.name)?, text(info.description)?, text(info.impact)?];
    let is_guarded = GUARDED_COMMAND_INFO_INIT.is_present();
    if is_guarded {
        arguments.extend([text(PERMISSION_CLASS)?, text(info.permission)?, Value::NULL]);
    }
    let is_enabled = true;
    arguments.extend([is_enabled.into(), info.parameters]);
    if is_guarded { &GUARDED_COMMAND_INFO_INIT } else { &COMMAND_INFO_INIT }.construct(thread, &arguments)
}
