//! The system properties that the VM defines, and its arguments.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use vm_runtime::flags::Mode;
use vm_runtime::library::system::PROPERTIES_PUT;
use vm_runtime::memory::strings;
use vm_runtime::process::VM_NAME;
use vm_runtime::{Handle, JavaResult, Thread, export, log, process};

use super::string_array;
use crate::arch::LIBRARY_PATH;

/// It is not under `TMPDIR`, which a program may empty while it runs.
static JAVA_HOME: LazyLock<PathBuf> = LazyLock::new(|| {
    // SAFETY: `geteuid` has no preconditions.
    let (jdk, user) = (process::jdk(), unsafe { libc::geteuid() });
    let parent = format!("/tmp/vm-worker-{user}");
    let made = std::env::current_exe().and_then(|launcher| jdk.make_java_home(&launcher, Path::new(&parent), user));
    made.unwrap_or_else(|cause| {
        log::err(format_args!("vm-worker warning: cannot use {parent} ({cause}), so java.home/bin/java is another VM"));
        jdk.home.clone()
    })
});

export! {
    JVM_GetProperties => properties,
    JVM_GetTemporaryDirectory => |thread: &Thread| strings::new(thread, "/tmp"),
    JVM_GetVmArguments => |thread: &Thread| string_array(thread, &process::options().vm_arguments),
    JVM_InitAgentProperties => fill_agent_properties,
}

/// Names and values in turn. Of two with one name, the library keeps the later.
fn properties(thread: &Thread) -> JavaResult<Handle> {
    string_array(thread, &all().flat_map(<[String; 2]>::from).collect::<Vec<_>>())
}

pub fn all() -> impl Iterator<Item = (String, String)> {
    let own = own_properties().into_iter().map(|(name, value)| (name.to_owned(), value));
    own.chain(process::options().properties.clone())
}

fn own_properties() -> Vec<(&'static str, String)> {
    let (jdk, mode) = (process::jdk(), Mode::current());
    let users_path = std::env::var_os("LD_LIBRARY_PATH").map(|path| format!("{}:", path.display()));
    let mut properties = vec![
        ("java.home", JAVA_HOME.display().to_string()),
        ("java.library.path", users_path.unwrap_or_default() + LIBRARY_PATH),
        ("java.vm.info", mode.vm_info().into()),
        ("java.vm.name", VM_NAME.into()),
        ("java.vm.specification.name", "Java Virtual Machine Specification".into()),
        ("java.vm.specification.vendor", "Oracle Corporation".into()),
        ("java.vm.specification.version", jdk.release().to_string()),
        ("java.vm.vendor", "stressctl".into()),
        ("java.vm.version", jdk.version.clone()),
        ("jdk.debug", "release".into()),
        ("sun.boot.library.path", jdk.home.join("lib").display().to_string()),
    ];
    if mode != Mode::Interpreted {
        properties.push(("sun.management.compiler", "vm-worker 64-Bit Tiered Compilers".into()));
    }
    if vm_heap::compressed_references() {
        properties.push(("java.vm.compressedOopsMode", "Zero based".into()));
    }
    properties
}

fn fill_agent_properties(thread: &Thread, properties: Handle) -> JavaResult<Handle> {
    let options = process::options();
    for (name, value) in [
        ("sun.java.command", options.property("sun.java.command").unwrap_or_default()),
        ("sun.jvm.args", &options.vm_arguments.join(" ")),
        ("sun.jvm.flags", ""),
    ] {
        let arguments = [properties.into(), strings::new(thread, name)?.into(), strings::new(thread, value)?.into()];
        PROPERTIES_PUT.call_virtual(thread, &arguments)?;
    }
    Ok(properties)
}
