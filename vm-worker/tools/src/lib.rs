//! What the JDK's tools talk to: the attach listener, the diagnostic commands, heap dumps, the counters that `jps` reads,
//! and the topics of `-Xlog`.
//!
//! This is the top of the VM. Nothing below knows of it: it subscribes to `vm_runtime::events`, and brings its own
//! native methods.

mod attach;
mod commands;
mod heap;
mod out_of_memory;
mod perf;
mod temporary_files;
mod topics;

use vm_runtime::native::{Function, Natives};
use vm_runtime::thread::lifecycle;
use vm_runtime::{JavaResult, Method, Thread, flags, process};

/// Call once, before the VM boots. Returns the natives to boot it with.
pub fn install() -> Natives {
    topics::subscribe();
    out_of_memory::subscribe();
    process::at_end(temporary_files::remove_all);
    Natives { find: find_native, ..vm_natives::natives() }
}

fn find_native(method: &Method) -> Option<Function> {
    let tables = [commands::bean::NATIVES, heap::NATIVES, perf::NATIVES];
    vm_natives::find_in_library(&tables, method).or_else(|| vm_natives::find(method))
}

/// Makes the process visible to `jps` at once. A forked child leaves that to its signal dispatcher, which most small
/// tests never start.
pub fn announce(thread: &Thread) {
    thread.blocking(|| {
        attach::remove_stale_socket();
        perf::publish();
    });
}

/// Call once, before user code runs. From here on the VM answers signals, and so tools can attach.
pub fn listen(thread: &Thread) -> JavaResult<()> {
    topics::log_heap_configuration();
    vm_natives::catch_signals();
    lifecycle::start_daemon(thread, "Signal Dispatcher", |thread| {
        announce(thread);
        vm_natives::dispatch_signals(thread, on_quit)
    })?;
    // Under `-Xrs` no signal can ask for the listener.
    if flags::START_ATTACH_LISTENER.get() || flags::REDUCE_SIGNAL_USAGE.get() {
        attach::start_listener(thread);
    }
    Ok(())
}

fn on_quit(thread: &Thread) {
    if attach::is_requested() {
        attach::start_listener(thread);
    } else {
        commands::threads::print_dump(thread);
        for listener in vm_runtime::events::DUMP_REQUESTED.listeners() {
            listener(thread);
        }
    }
}
