//! Does what the command line asks in a VM that has started, and then shuts the VM down, as `java` does.

use vm_options::flags::{self, Flag, Origin};
use vm_options::{Action, Main, Options};
use vm_runtime::library::launcher;
use vm_runtime::library::launcher::{
    CHECK_AND_LOAD_MAIN, DESCRIBE_MODULE, IO_EXCEPTION, LIST_MODULES, OPEN_ZIP_FILE, PRINT_VERSION, RUN_SHUTDOWN_HOOKS,
    SHOW_SETTINGS,
};
use vm_runtime::link::members;
use vm_runtime::memory::{allocate, strings};
use vm_runtime::thread::{Role, lifecycle};
use vm_runtime::{ClassRef, JavaResult, Thread, Value, exception, log, process};

/// The first thread's stack has whatever size the shell gave it, so `-Xss` needs another thread.
pub fn on_main_thread<R: Send>(body: impl FnOnce() -> R + Send) -> R {
    beside_main_thread(body, || ())
}

/// The calling thread runs `meanwhile`, and then waits for the main thread.
pub fn beside_main_thread<R: Send>(body: impl FnOnce() -> R + Send, meanwhile: impl FnOnce()) -> R {
    let builder = std::thread::Builder::new().name("main".into()).stack_size(lifecycle::os_stack_size());
    match std::thread::scope(|scope| {
        builder.spawn_scoped(scope, body).inspect(|_| meanwhile()).map(|thread| thread.join())
    }) {
        Ok(result) => result.unwrap_or_else(|_| process::fail("The VM's main thread has failed")),
        Err(cause) => process::fail(&format!("Could not make the main thread: {cause}")),
    }
}

pub fn listen_for_signals(thread: &Thread) {
    if thread.scope(|| vm_tools::listen(thread)).is_err() {
        process::fail(&exception::describe_pending(thread));
    }
}

/// Returns the exit status once the program has ended. The thread is detached by then.
pub fn run(thread: &Thread) -> i32 {
    let outcome = thread.scope(|| {
        for listener in vm_runtime::events::PROGRAM_STARTING.listeners() {
            listener(thread);
        }
        vm_natives::start_recordings(thread);
        act(thread, &process::options())
    });
    shut_down(thread);
    i32::from(outcome.is_err())
}

fn act(thread: &Thread, options: &Options) -> JavaResult<()> {
    if flags::PRINT_FLAGS_FINAL.get() {
        log::out(flags::print_final().trim_end());
    }
    if let Some(option) = &options.show_settings {
        show_settings(thread, option)?;
    }
    if options.show_version || options.action == Action::Version {
        PRINT_VERSION.call(thread, &[(!options.print_to_stdout).into()])?;
    }
    match &options.action {
        Action::Run { main, arguments } => run_main(thread, main, arguments),
        Action::DryRun(main) => load_main(thread, main).map(drop),
        Action::ListModules => LIST_MODULES.call(thread, &[]).map(drop),
        Action::DescribeModule(name) => DESCRIBE_MODULE.call(thread, &[strings::new(thread, name)?.into()]).map(drop),
        Action::Version | Action::ValidateModules | Action::Help | Action::LogHelp | Action::Usage => Ok(()),
    }
}

pub fn run_main(thread: &Thread, main: &Main, arguments: &[String]) -> JavaResult<()> {
    call_main(thread, load_main(thread, main)?, &main.main_arguments(arguments))
}

fn show_settings(thread: &Thread, option: &str) -> JavaResult<()> {
    let given = |flag: &Flag<i64>| if flag.erased().origin() == Origin::CommandLine { flag.get() } else { 0 };
    let arguments = [
        true.into(),
        strings::new(thread, option)?.into(),
        given(&flags::INITIAL_HEAP_SIZE).into(),
        given(&flags::MAX_HEAP_SIZE).into(),
        (given(&flags::THREAD_STACK_SIZE) * 1024).into(),
    ];
    SHOW_SETTINGS.call(thread, &arguments).map(drop)
}

/// If the class is missing or has no `main`, the library says so on stderr and exits.
fn load_main(thread: &Thread, main: &Main) -> JavaResult<ClassRef> {
    if let Main::Jar(file) = main {
        check_jar(thread, file)?;
    }
    let (mode, name) = main.launcher_arguments(process::jdk());
    let class = CHECK_AND_LOAD_MAIN.call(thread, &[true.into(), mode.into(), strings::new(thread, name)?.into()])?;
    Ok(thread.non_null(class.reference())?.mirrored_class())
}

/// The library's own message for a jar that it cannot open gives no cause. It reuses what is read here.
fn check_jar(thread: &Thread, file: &str) -> JavaResult<()> {
    let Err(thrown) = OPEN_ZIP_FILE.construct(thread, &[strings::new(thread, file)?.into()]) else { return Ok(()) };
    thread.catch(&IO_EXCEPTION).ok_or(thrown)?;
    let cause = if std::fs::File::open(file).is_ok() { "Invalid or corrupt" } else { "Unable to access" };
    log::err(format_args!("Error: {cause} jarfile {file}"));
    process::halt(1)
}

fn call_main(thread: &Thread, class: ClassRef, arguments: &[String]) -> JavaResult<()> {
    class.initialize(thread)?;
    let form = launcher::main_method(thread);
    let descriptor = if form.takes_arguments { "([Ljava/lang/String;)V" } else { "()V" };
    let main = members::find_method(&class, "main", descriptor).expect("the library has found the main method");
    let mut values: Vec<Value> = Vec::new();
    if !form.is_static {
        let constructor = class.declared_method("<init>", "()V").expect("the library has found the constructor");
        values.push(allocate::instantiate(thread, &class)?.into());
        constructor.invoke(thread, &values)?;
    }
    if form.takes_arguments {
        values.push(vm_natives::string_array(thread, arguments)?.into());
    }
    let result = if form.is_static { main.invoke(thread, &values) } else { main.invoke_virtual(thread, &values) };
    result.map(drop)
}

/// `main` ends like any thread, so that others can join it. A new Java thread takes its place for the rest.
fn shut_down(main: &Thread) {
    lifecycle::detach(main);
    let thread = lifecycle::attach(Role::Java).unwrap_or_else(|cause| {
        log::err(format_args!("Error: could not wait for the program's threads: {cause}"));
        process::halt(1)
    });
    let group = lifecycle::main_group(&thread);
    // With a full heap there may be no room for the thread's object, and then the hooks cannot run either.
    let is_adopted = lifecycle::adopt(&thread, group, "DestroyJavaVM", false).is_ok();
    lifecycle::wait_for_other_threads(&thread);
    if is_adopted {
        // The library ignores what a hook throws.
        _ = RUN_SHUTDOWN_HOOKS.call(&thread, &[]);
    }
}
