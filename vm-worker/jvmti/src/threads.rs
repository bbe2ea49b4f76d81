//! Threads: lists, states, signals, storage, clocks, and the agents' own.

use vm_runtime::library::agents::{CONTEXT_LOADER, INTERRUPT, VIRTUAL_THREAD_GROUP};
use vm_runtime::library::{class, field, threads};
use vm_runtime::thread::{lifecycle, registry};
use vm_runtime::{Handle, Thread};

use crate::abi::{self, Call, Out, Reference};
use crate::error::{Error, Result, from_java, require};
use crate::target::{self, Target};

#[repr(C)]
pub struct ThreadInfo {
    name: *mut u8,
    priority: i32,
    is_daemon: bool,
    group: Reference,
    context_loader: Reference,
}

pub fn all(call: &Call, count: Out<i32>, out: Out<*mut Reference>) -> Result {
    call.export_all(count, out, target::live_platform_threads(call.thread))
}

pub fn current(call: &Call, out: Out<Reference>) -> Result {
    call.export(out, target::current(call.thread))
}

pub fn state(call: &Call, target: Target, out: Out<i32>) -> Result {
    out.set(target.state(call.thread))
}

pub fn info(call: &Call, target @ Target(java_thread): Target, out: Out<ThreadInfo>) -> Result {
    let thread = call.thread;
    let group = match target.state(thread) {
        state if state == vm_runtime::thread::Status::Terminated as i32 => None,
        _ if target.is_virtual() => {
            from_java(thread, VIRTUAL_THREAD_GROUP.call(thread, &[]), Error::Internal)?.reference()
        }
        _ => threads::group(thread, java_thread),
    };
    let info = out.write(ThreadInfo {
        name: abi::allocate_text(&threads::name(thread, java_thread))?,
        priority: threads::priority(thread, java_thread),
        is_daemon: threads::is_daemon(thread, java_thread),
        group: 0,
        context_loader: 0,
    });
    call.export(Out::to(&mut info.group), group)?;
    call.export(Out::to(&mut info.context_loader), java_thread.get_reference(thread, &CONTEXT_LOADER))
}

pub fn stop(call: &Call, target: Target, exception: Handle) -> Result {
    target.require_alive(call.thread)?;
    require(exception.is_instance_of(&class::THROWABLE), Error::InvalidObject)?;
    if target.is_virtual() {
        target.require_still(call.thread)?;
    }
    target.on_carrier(call.thread, |carrier| {
        carrier.stop(target.0, exception);
        Ok(())
    })
}

pub fn interrupt(call: &Call, target: Target) -> Result {
    target.require_alive(call.thread)?;
    if target.is_virtual() {
        return from_java(call.thread, INTERRUPT.call_virtual(call.thread, &[target.0.into()]), Error::Internal)
            .map(drop);
    }
    target.0.set(&field::THREAD_INTERRUPTED, 1_u8);
    registry::of(target.0).ok_or(Error::ThreadNotAlive)?.wake_for_interrupt();
    Ok(())
}

pub fn run_agent_thread(call: &Call, target: Target, function: usize, argument: usize, priority: i32) -> Result {
    let (thread, environment) = (call.thread, std::ptr::from_ref(call.environment) as usize);
    require(!target.is_virtual(), Error::UnsupportedOperation)?;
    require(function != 0, Error::NullPointer)?;
    require((1..=10).contains(&priority), Error::InvalidPriority)?;
    require(target.state(thread) == vm_runtime::thread::Status::New as i32, Error::InvalidThread)?;
    // SAFETY: the agent passes a `jvmtiStartFunction`.
    let function = unsafe { std::mem::transmute::<usize, extern "C" fn(usize, &Thread, usize)>(function) };
    threads::set_priority(thread, target.0, priority);
    threads::set_daemon(thread, target.0, true);
    let started = lifecycle::start_with(thread, target.0, move |thread, _| {
        thread.in_foreign_call(|| function(environment, thread, argument));
        thread.check_exception()
    });
    from_java(thread, started, Error::OutOfMemory)
}

pub fn storage(call: &Call, target: Target, out: Out<usize>) -> Result {
    target.require_alive(call.thread)?;
    out.set(call.environment.threads.lock().get(&target.id()).map_or(0, |state| state.storage))
}

pub fn set_storage(call: &Call, target: Target, data: usize) -> Result {
    target.require_alive(call.thread)?;
    call.environment.threads.lock().entry(target.id()).or_default().storage = data;
    Ok(())
}

pub fn cpu_time(_: &Call, target: Target, out: Out<i64>) -> Result {
    require(!target.is_virtual(), Error::UnsupportedOperation)?;
    let time = registry::of(target.0).and_then(|peer| peer.cpu_time(true));
    out.set(time.ok_or(Error::ThreadNotAlive)?.as_nanos() as i64)
}

pub fn own_cpu_time(call: &Call, out: Out<i64>) -> Result {
    cpu_time(call, Target(target::current(call.thread).ok_or(Error::UnattachedThread)?), out)
}
