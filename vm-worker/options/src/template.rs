//! Divides a command line between a template of the fork server and a child of it.
//!
//! A child applies the options that are named here. Every other one, a new one too, belongs to the template, so a
//! command line that differs in it needs another template.

use crate::flags::{self, AnyFlag, Origin};
use crate::log::{Level, LogConfig, TagSet};
use crate::{Action, CompileCommands, Options, RecorderOptions};

/// The first words of the library's packages and properties. Start-up reads no property outside them.
const LIBRARY_NAMES: [&str; 11] =
    ["java", "javax", "jdk", "sun", "com.sun", "user", "file", "line", "path", "os", "native"];

/// The library's properties that a child can still set. One that ends in a dot is a prefix.
const CHILD_PROPERTIES: [&str; 8] = [
    "java.class.path",
    "java.io.tmpdir",
    "java.security.policy",
    "jdk.boot.class.path.append",
    "jdk.module.addexports.",
    "jdk.module.addopens.",
    "jdk.module.addreads.",
    "sun.java.command",
];

/// With these, start-up reads or writes the program's own files, or runs its code.
const COLD_PROPERTIES: [&str; 11] = [
    "java.home",
    "java.lang.invoke.MethodHandle.",
    "java.nio.file.spi.DefaultFileSystemProvider",
    "java.system.class.loader",
    "jdk.internal.lambda.dumpProxyClasses",
    "jdk.module.main",
    "jdk.module.patch.",
    "jdk.module.path",
    "jdk.module.upgrade.path",
    "sun.boot.library.path",
    "user.dir",
];

/// Beside the compiler's flags, since a template compiles nothing, and those without effect.
static CHILD_FLAGS: &[&AnyFlag] = &[
    flags::CRASH_ON_OUT_OF_MEMORY_ERROR.erased(),
    flags::DISABLE_ATTACH_MECHANISM.erased(),
    flags::DISABLE_EXPLICIT_GC.erased(),
    flags::ENABLE_DYNAMIC_AGENT_LOADING.erased(),
    flags::ERROR_FILE.erased(),
    flags::EXIT_ON_OUT_OF_MEMORY_ERROR.erased(),
    flags::FLIGHT_RECORDER.erased(),
    flags::FLIGHT_RECORDER_OPTIONS.erased(),
    flags::GC_A_LOT.erased(),
    flags::GC_A_LOT_INTERVAL.erased(),
    flags::HEAP_DUMP_GZIP_LEVEL.erased(),
    flags::HEAP_DUMP_ON_OUT_OF_MEMORY_ERROR.erased(),
    flags::HEAP_DUMP_PATH.erased(),
    flags::IGNORE_UNRECOGNIZED_VM_OPTIONS.erased(),
    flags::INITIAL_HEAP_SIZE.erased(),
    flags::MAX_HEAP_SIZE.erased(),
    flags::MAX_RAM.erased(),
    flags::MAX_RAM_PERCENTAGE.erased(),
    flags::ON_ERROR.erased(),
    flags::ON_OUT_OF_MEMORY_ERROR.erased(),
    flags::PERF_DISABLE_SHARED_MEM.erased(),
    flags::PRINT_CONCURRENT_LOCKS.erased(),
    flags::PRINT_FLAGS_FINAL.erased(),
    flags::PRINT_GC.erased(),
    flags::PRINT_GC_DETAILS.erased(),
    flags::PRINT_WARNINGS.erased(),
    flags::START_ATTACH_LISTENER.erased(),
    flags::START_FLIGHT_RECORDING.erased(),
    flags::UNLOCK_DIAGNOSTIC_VM_OPTIONS.erased(),
    flags::UNLOCK_EXPERIMENTAL_VM_OPTIONS.erased(),
    flags::USE_PERF_DATA.erased(),
    flags::WHITE_BOX_API.erased(),
];

fn is_listed(name: &str, list: &[&str]) -> bool {
    list.iter().any(|&entry| name == entry || entry.ends_with('.') && name.starts_with(entry))
}

fn is_librarys(name: &str) -> bool {
    let is_within = |stem: &&str| name.strip_prefix(stem).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    LIBRARY_NAMES.iter().any(is_within)
}

fn is_childs(flag: &AnyFlag) -> bool {
    !flag.is_implemented() || flags::of_compiler().iter().chain(CHILD_FLAGS).any(|&listed| std::ptr::eq(listed, flag))
}

impl Options {
    /// What a template for this program is booted with. `None` if the program has to start cold.
    pub fn for_template(&self) -> Option<Options> {
        let is_cold = !matches!(self.action, Action::Run { .. })
            || !self.agents.is_empty()
            || [TagSet::ClassLoad, TagSet::ClassInit].into_iter().any(|tags| self.log.threshold(tags) <= Level::Info)
            || self.properties.iter().any(|(name, _)| is_listed(name, &COLD_PROPERTIES))
            || !matches!(self.property("java.security.manager"), None | Some("allow" | "disallow"));
        if is_cold {
            return None;
        }
        let mut kept = Options {
            action: Action::default(),
            show_version: false,
            print_to_stdout: false,
            show_settings: None,
            boot_class_path: Vec::new(),
            vm_arguments: Vec::new(),
            without_effect: Vec::new(),
            compile_commands: CompileCommands::default(),
            recorder: RecorderOptions::default(),
            log: LogConfig::default(),
            notices: Vec::new(),
            ..self.clone()
        };
        kept.properties.retain(|(name, _)| is_librarys(name) && !is_listed(name, &CHILD_PROPERTIES));
        kept.assertions.user_default = false;
        kept.assertions.classes.retain(|(name, _)| is_librarys(name));
        kept.assertions.packages.retain(|(name, _)| is_librarys(name));
        Some(kept)
    }
}

/// The flags that have been set and belong to the template, as `Name=value`.
pub fn template_flags() -> Vec<String> {
    let set = flags::all().filter(|flag| flag.origin() != Origin::Default && !is_childs(flag));
    set.map(|flag| format!("{}={}", flag.name, flag.get())).collect()
}

/// Leaves only the template's flags set.
pub fn reset_child_flags() {
    flags::all().filter(|flag| is_childs(flag)).for_each(AnyFlag::reset);
}
