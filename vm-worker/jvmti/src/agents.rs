//! Loads agents' libraries, at start-up or into a running VM, and takes them through the VM's phases.

use std::ffi::{CStr, CString, c_char};
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use vm_options::Agent;
use vm_runtime::library::tools::LOAD_MODULE;
use vm_runtime::memory::strings;
use vm_runtime::shared_object::{AGENTS, SharedObject};
use vm_runtime::{Thread, exception, flags, log, process};

use crate::environment::{self, Phase};
use crate::{abi, events};

/// What JNI's side of the VM lends to agents.
pub struct Host {
    /// The `JavaVM*`.
    pub java_vm: usize,
    pub jni_functions: &'static [AtomicUsize],
    /// Of two with one name, the later holds.
    pub system_properties: fn() -> Vec<(String, String)>,
}

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("Could not find agent library {name} {place}, with error: {cause}")]
    NoLibrary { name: String, place: &'static str, cause: String },
    #[error("Could not find {function} function in the agent library: {name}")]
    NoFunction { name: String, function: String },
    #[error("The options of agent {0} have a zero byte")]
    BadOptions(String),
    #[error("Dynamic agent loading is not enabled. Use -XX:+EnableDynamicAgentLoading to launch target VM.")]
    Disabled,
    #[error("Could not load the module java.instrument: {0}")]
    NoInstrumentModule(String),
}

static HOST: OnceLock<Host> = OnceLock::new();

pub(crate) fn host() -> &'static Host {
    HOST.get().expect("the host is installed before the VM boots")
}

/// Call once, before the VM boots.
pub fn install(host: Host) {
    HOST.get_or_init(|| host);
    vm_runtime::events::BOOTING.subscribe(load_from_command_line);
    vm_runtime::events::MODULES_STARTED.subscribe(|thread| {
        environment::enter_phase(Phase::Start);
        events::lifecycle::vm_started(thread);
    });
    vm_runtime::events::BOOTED.subscribe(|_| environment::enter_phase(Phase::Live));
    vm_runtime::events::PROGRAM_STARTING.subscribe(events::lifecycle::vm_initialized);
    vm_runtime::events::EXITING.subscribe(unload_all);
}

fn load_from_command_line() {
    for agent in &process::options().agents {
        match start(agent, c"Agent_OnLoad", |entry| entry()) {
            Ok(0) => {}
            Ok(_) => process::fail(&format!("agent library failed to init: {}", agent.library)),
            Err(cause) => process::fail(&cause.to_string()),
        }
    }
    environment::enter_phase(Phase::Primordial);
}

/// Returns what the agent's `Agent_OnAttach` has returned.
pub fn load_by_attach(thread: &Thread, library: &str, is_path: bool, options: &str) -> Result<i32, LoadError> {
    if !flags::ENABLE_DYNAMIC_AGENT_LOADING.get() {
        return Err(LoadError::Disabled);
    }
    let agent = Agent { library: library.into(), is_path, options: Some(options.into()) };
    thread.scope(|| {
        if agent.is_for_java() {
            let name = strings::new(thread, "java.instrument");
            let loaded = name.and_then(|name| LOAD_MODULE.call(thread, &[name.into()]));
            loaded.map_err(|_| LoadError::NoInstrumentModule(exception::describe_pending(thread)))?;
        } else if warns_of_late_agents() && !process::options().agents.iter().any(|it| it.library == library) {
            log::err(format_args!(
                "WARNING: A JVM TI agent has been loaded dynamically ({library})\n\
                 WARNING: Run with -XX:+EnableDynamicAgentLoading if that is intended"
            ));
        }
        let status = start(&agent, c"Agent_OnAttach", |entry| thread.in_foreign_call(entry));
        thread.take_exception();
        status
    })
}

/// As on HotSpot, from 21 on.
pub fn warns_of_late_agents() -> bool {
    process::jdk().release() >= 21 && flags::ENABLE_DYNAMIC_AGENT_LOADING.is_default()
}

fn start(agent: &Agent, function: &CStr, call: impl FnOnce(&dyn Fn() -> i32) -> i32) -> Result<i32, LoadError> {
    let (library, name) = (open(agent)?, agent.library.clone());
    let options = agent.options.as_deref().map(CString::new).transpose();
    let options = options.map_err(|_| LoadError::BadOptions(name.clone()))?;
    // SAFETY: the specification gives both entry points this signature.
    let entry = unsafe { library.function::<extern "C" fn(usize, *mut c_char, usize) -> i32>(function) };
    let entry = entry.map_err(|_| LoadError::NoFunction { name, function: function.to_string_lossy().into() })?;
    // Agents keep this string, and write to it, though they should not.
    let options = options.map_or(std::ptr::null_mut(), CString::into_raw);
    let status = call(&|| entry(host().java_vm, options, 0));
    if status == 0 {
        AGENTS.lock().push(library);
    }
    Ok(status)
}

fn open(agent: &Agent) -> Result<SharedObject, LoadError> {
    let name = &agent.library;
    let (opened, place) = if agent.is_path {
        (SharedObject::open(Path::new(name)), "in absolute path")
    } else {
        let on_path = |_| SharedObject::open(Path::new(&format!("lib{name}.so")));
        (SharedObject::of_jdk(name).or_else(on_path), "on the library path")
    };
    opened.map_err(|cause| LoadError::NoLibrary { name: name.clone(), place, cause })
}

fn unload_all() {
    // Of threads that race to exit, the later ones wait here for the end of the process.
    static ENDING: parking_lot::ReentrantMutex<()> = parking_lot::ReentrantMutex::new(());
    static HAS_UNLOADED: AtomicBool = AtomicBool::new(false);
    if environment::all().next().is_none() && AGENTS.lock().is_empty() {
        return;
    }
    let unload = || {
        let libraries = if HAS_UNLOADED.swap(true, Relaxed) { Vec::new() } else { AGENTS.lock().clone() };
        for library in libraries {
            // SAFETY: the specification gives it this signature.
            if let Ok(entry) = unsafe { library.function::<extern "C" fn(usize)>(c"Agent_OnUnload") } {
                entry(host().java_vm);
            }
        }
    };
    let on_thread = Thread::with_current(|thread| {
        abi::running(thread, || {
            let _only_one = thread.blocking(|| ENDING.lock());
            events::lifecycle::vm_dying(thread);
            environment::enter_phase(Phase::Dead);
            thread.in_foreign_call(unload);
        });
    });
    on_thread.unwrap_or_else(unload);
}
