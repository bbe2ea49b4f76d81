//! The natives of `Thread`, and parking.

use std::ffi::CString;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use vm_runtime::library::{class, error, field, threads};
use vm_runtime::memory::{allocate, strings};
use vm_runtime::thread::{lifecycle, monitor, registry, safepoint};
use vm_runtime::{Handle, JavaResult, Thread, export};

use super::Unused;
use crate::declare::native_methods;

export! {
    JVM_CurrentCarrierThread => |thread: &Thread| Ok(thread.java_thread(thread)),
    JVM_CurrentThread => |thread: &Thread| Ok(thread.current_thread(thread)),
    JVM_GetAllThreads => all_threads,
    JVM_GetNextThreadIdOffset => |_: &Thread| Ok(lifecycle::NEXT_JAVA_ID.as_ptr()),
    JVM_HoldsLock => |thread: &Thread, _: Unused, object: Handle| Ok(monitor::is_held(thread, object.object())),
    JVM_Interrupt => interrupt,
    JVM_IsThreadAlive => |_: &Thread, this: Handle| Ok(is_alive(this)),
    JVM_ResumeThread => resume,
    JVM_SetNativeThreadName => set_native_name,
    JVM_SetThreadPriority => set_priority,
    JVM_StartThread => lifecycle::start,
    JVM_StopThread => stop,
    JVM_SuspendThread => suspend,
    JVM_Yield => yield_now,
}

native_methods! {
    "java/lang/Thread" {
        "sleep" => |thread: &Thread, _: Unused, milliseconds: i64| sleep(thread, timeout_in_milliseconds(thread, milliseconds)?),
        "sleep0" => sleep_nanoseconds,
        "sleepNanos0" => sleep_nanoseconds,
    }
    "jdk/internal/misc/Unsafe" {
        "park" => park,
        "unpark" => unpark,
    }
}

pub(super) fn timeout_in_milliseconds(thread: &Thread, milliseconds: i64) -> JavaResult<Duration> {
    let negative = |_| thread.throw(&error::ILLEGAL_ARGUMENT, "timeout value is negative");
    u64::try_from(milliseconds).map(Duration::from_millis).map_err(negative)
}

fn is_alive(java_thread: Handle) -> bool {
    java_thread.get::<i64>(&field::THREAD_ID_IN_VM) != 0
}

fn all_threads(thread: &Thread) -> JavaResult<Handle> {
    loop {
        let (found, expected) = safepoint::stop_the_world(thread, |world| {
            let threads = world.threads().filter_map(|other| other.java_thread(thread));
            (threads.filter(|&other| is_alive(other)).collect::<Vec<_>>(), lifecycle::counts().live)
        });
        if found.len() >= expected {
            // Without continuations, a virtual thread has an OS thread of its own.
            let platform_threads: Vec<Handle> =
                found.into_iter().filter(|&other| !threads::is_virtual(other)).collect();
            return allocate::array_of(thread, &class::THREAD, platform_threads, |other| Ok(Some(other)));
        }
        // A thread that was just started is alive before it has taken up its object.
        yield_now(thread)?;
    }
}

/// The library has set the `interrupted` field.
fn interrupt(_: &Thread, this: Handle) -> JavaResult<()> {
    if let Some(target) = registry::of(this) {
        target.wake_for_interrupt();
    }
    Ok(())
}

/// As on HotSpot, a thread can give the kernel a name only for itself.
fn set_native_name(thread: &Thread, this: Handle, name: Handle) -> JavaResult<()> {
    if thread.java_thread(thread) == Some(this)
        && let Ok(name) = CString::new(strings::to_text(thread, name))
    {
        // SAFETY: the name is a C string, which the kernel cuts to its limit.
        unsafe { libc::prctl(libc::PR_SET_NAME, name.as_ptr()) };
    }
    Ok(())
}

/// As on HotSpot, the kernel's scheduler is not told.
fn set_priority(thread: &Thread, this: Handle, priority: i32) -> JavaResult<()> {
    threads::set_priority(thread, this, priority);
    Ok(())
}

fn sleep_nanoseconds(thread: &Thread, _: Unused, nanoseconds: i64) -> JavaResult<()> {
    let negative = |_| thread.throw(&error::ILLEGAL_ARGUMENT, "nanosecond timeout value out of range");
    sleep(thread, Duration::from_nanos(u64::try_from(nanoseconds).map_err(negative)?))
}

fn sleep(thread: &Thread, time: Duration) -> JavaResult<()> {
    thread.sleep(time)?;
    if time.is_zero() { yield_now(thread) } else { Ok(()) }
}

fn yield_now(thread: &Thread) -> JavaResult<()> {
    thread.blocking(std::thread::yield_now);
    Ok(())
}

fn stop(thread: &Thread, this: Handle, exception: Handle) -> JavaResult<()> {
    match registry::of(this) {
        Some(target) if target.id == thread.id => return Err(thread.throw_object(exception)),
        Some(target) => target.stop(this, exception),
        None => this.set(&threads::STILLBORN, 1_u8),
    }
    Ok(())
}

fn suspend(thread: &Thread, this: Handle) -> JavaResult<()> {
    if let Some(target) = registry::of(this) {
        target.suspend(thread);
    }
    Ok(())
}

fn resume(_: &Thread, this: Handle) -> JavaResult<()> {
    if let Some(target) = registry::of(this) {
        target.resume();
    }
    Ok(())
}

/// An absolute time is in milliseconds since the epoch. A relative one is in nanoseconds, and zero is for ever.
fn park(thread: &Thread, _: Unused, is_absolute: bool, time: i64) -> JavaResult<()> {
    let amount = time.max(0) as u64;
    thread.park(if is_absolute {
        Some((UNIX_EPOCH + Duration::from_millis(amount)).duration_since(SystemTime::now()).unwrap_or_default())
    } else {
        (time != 0).then(|| Duration::from_nanos(amount))
    });
    Ok(())
}

fn unpark(_: &Thread, _: Unused, java_thread: Option<Handle>) -> JavaResult<()> {
    if let Some(target) = java_thread.filter(|object| object.is_instance_of(&class::THREAD)).and_then(registry::of) {
        target.unpark();
    }
    Ok(())
}
