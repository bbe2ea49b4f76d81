//! `-Xcheck:jni`: a second function table, whose entries check a call against JNI's rules and then make it.
//!
//! A misuse that the call survives is a warning, and any other ends the process. Both have HotSpot's words.

mod arguments;
mod rules;

use std::sync::LazyLock;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use vm_runtime::native::Function;
use vm_runtime::{Thread, log};

pub(super) use self::arguments::check_reference;
use self::rules::{Duty, RULES, Rule};
use super::table;
use super::types::LENGTH;
use crate::arch::intercept::{Registers, STUB_SIZE, intercepting_stubs};
use crate::diagnostics;

/// The reserved entries stay null.
static TABLE: LazyLock<[usize; LENGTH]> = LazyLock::new(|| {
    let first = intercepting_stubs!(LENGTH, inspect);
    std::array::from_fn(|index| if table::function(index).0.is_null() { 0 } else { first + index * STUB_SIZE })
});

/// Strings are lent as copies, so the runtime does not count their critical regions.
#[derive(Default)]
struct CriticalDepth(AtomicU32);

pub(super) fn function_table() -> usize {
    TABLE.as_ptr() as usize
}

extern "C" fn inspect(index: usize, registers: &Registers) -> Function {
    let [env, arguments @ ..] = registers;
    let is_attached = Thread::with_current(|thread| {
        let was_foreign = thread.enter_vm();
        if std::ptr::from_ref(thread) as usize != *env {
            diagnostics::fatal_native_error(thread, "Using JNIEnv in the wrong thread");
        }
        check_sequence(thread, &RULES[index]);
        if let Err(misuse) = arguments::check(thread, &RULES[index], arguments) {
            diagnostics::fatal_native_error(thread, misuse);
        }
        if was_foreign {
            thread.leave_vm();
        }
    });
    if is_attached.is_none() {
        log::out("FATAL ERROR in native method: Using JNIEnv in non-Java thread");
        diagnostics::abort();
    }
    table::function(index)
}

/// Whether the function may be called after what the native method has done so far.
fn check_sequence(thread: &Thread, rule: &'static Rule) {
    let CriticalDepth(depth) = thread.attachment();
    match rule.duty {
        Duty::EntersCritical => depth.store(depth.load(Relaxed) + 1, Relaxed),
        Duty::LeavesCritical => depth.store(depth.load(Relaxed).saturating_sub(1), Relaxed),
        _ if depth.load(Relaxed) > 0 => log::out(
            "Warning: Calling other JNI functions in the scope of Get/ReleasePrimitiveArrayCritical or \
             Get/ReleaseStringCritical",
        ),
        _ => {}
    }
    match rule.duty {
        Duty::CleansUp | Duty::LeavesCritical => {}
        Duty::HandlesException => _ = thread.handles.replace_unchecked_call(None),
        Duty::None | Duty::CallsJava | Duty::EntersCritical => {
            if thread.check_exception().is_err() {
                warn(thread, "JNI call made with exception pending");
            }
            let this_call = (rule.duty == Duty::CallsJava).then_some(rule.name.as_str());
            if let Some(earlier) = thread.handles.replace_unchecked_call(this_call) {
                warn(thread, &format!("JNI call made without checking exceptions when required to from {earlier}"));
            }
        }
    }
}

fn warn(thread: &Thread, warning: &str) {
    log::out(format_args!("WARNING in native method: {warning}"));
    diagnostics::print_stack(thread);
}
