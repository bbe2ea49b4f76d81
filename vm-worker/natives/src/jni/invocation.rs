//! The `JavaVM`: how a thread that C code has made joins the VM and leaves it.

use std::ptr;

use vm_runtime::native::Function;
use vm_runtime::thread::{Role, lifecycle};
use vm_runtime::{JavaResult, Thread, stack};

use super::locks;
use super::types::{CText, FAILED, OK};
use super::versions::is_supported;

const DETACHED: i32 = -2;
const BAD_VERSION: i32 = -3;
const NO_MEMORY: i32 = -4;
const ALREADY_CREATED: i32 = -5;
const RESERVED: Function = Function(std::ptr::null());
static FUNCTIONS: [Function; 8] = [
    RESERVED,
    RESERVED,
    RESERVED,
    Function(destroy as *const ()),
    Function(attach::<false> as *const ()),
    Function(detach as *const ()),
    Function(get_env as *const ()),
    Function(attach::<true> as *const ()),
];
static JAVA_VM: &[Function; 8] = &FUNCTIONS;

/// The `JavaVM*`.
pub(super) fn java_vm() -> usize {
    &raw const JAVA_VM as usize
}

pub(super) fn get_java_vm(_: &Thread, result: *mut usize) -> JavaResult<i32> {
    // SAFETY: C code passes the address of a `JavaVM*`.
    unsafe { result.write(java_vm()) };
    Ok(OK)
}

#[unsafe(no_mangle)]
extern "C" fn JNI_GetCreatedJavaVMs(first: Option<&mut usize>, capacity: i32, count: Option<&mut i32>) -> i32 {
    if let Some(first) = first
        && capacity > 0
    {
        *first = java_vm();
    }
    if let Some(count) = count {
        *count = 1;
    }
    OK
}

/// C code runs only inside the one VM that a process can have.
#[unsafe(no_mangle)]
extern "C" fn JNI_CreateJavaVM() -> i32 {
    ALREADY_CREATED
}

/// Only the launcher may end the VM.
extern "C" fn destroy() -> i32 {
    FAILED
}

extern "C" fn get_env(_vm: usize, env: &mut *const Thread, version: i32) -> i32 {
    *env = ptr::null();
    if vm_jvmti::is_jvmti_version(version) {
        let Some(environment) = vm_jvmti::new_environment(version) else { return BAD_VERSION };
        *env = environment as *const _;
        return OK;
    }
    let Some(thread) = current_env() else { return DETACHED };
    if !is_supported(version) {
        return BAD_VERSION;
    }
    *env = thread;
    OK
}

fn current_env() -> Option<*const Thread> {
    Thread::with_current(ptr::from_ref)
}

/// `JavaVMAttachArgs`.
#[repr(C)]
struct Attachment {
    version: i32,
    name: CText,
    group: usize,
}

extern "C" fn attach<const IS_DAEMON: bool>(_vm: usize, env: &mut *const Thread, how: Option<&Attachment>) -> i32 {
    if current_env().is_none() {
        let Ok(thread) = lifecycle::attach(Role::Java) else { return NO_MEMORY };
        let how = how.filter(|how| is_supported(how.version));
        if thread.scope(|| give_identity(&thread, how, IS_DAEMON)).is_err() {
            thread.take_exception();
            lifecycle::detach(&thread);
            return FAILED;
        }
        thread.leave_vm();
    }
    *env = current_env().expect("the thread is attached");
    OK
}

/// The thread stays detached if that fails.
pub(crate) fn attach_as_daemon() {
    attach::<true>(java_vm(), &mut std::ptr::null(), None);
}

fn give_identity(thread: &Thread, how: Option<&Attachment>, is_daemon: bool) -> JavaResult<()> {
    let name = how.and_then(|how| how.name.get());
    // SAFETY: C code passes null or a global reference.
    let group = how.and_then(|how| unsafe { thread.resolve_reference(how.group) });
    lifecycle::adopt(thread, group.unwrap_or_else(|| lifecycle::main_group(thread)), name.as_deref(), is_daemon)
        .map(drop)
}

pub(crate) extern "C" fn detach() -> i32 {
    let Some(thread) = lifecycle::attached() else { return OK };
    thread.enter_vm();
    if stack::frames(&*thread).next().is_some() {
        thread.leave_vm();
        return FAILED;
    }
    locks::exit_all(&thread);
    lifecycle::detach(&thread);
    OK
}
