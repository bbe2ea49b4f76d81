//! The WhiteBox API, with which a test looks into the VM and steers it.
//!
//! As on HotSpot it takes `-XX:+WhiteBoxAPI`, and the binding must be on the boot class path.

mod code;
mod compilation;
mod declare;
pub(crate) mod directives;
mod options;
mod platform;

use vm_runtime::library::error;
use vm_runtime::native::{Function, thunk};
use vm_runtime::{JavaResult, Method, Thread, flags, stack};

/// The last is the superclass in which our own binding declares what JDK 17 lacks.
const CLASSES: [&str; 3] = ["jdk/test/whitebox/WhiteBox", "sun/hotspot/WhiteBox", "jdk/test/whitebox/OtherReleases"];

/// Every native method of a binding gets a function.
pub(crate) fn find(method: &Method) -> Option<Function> {
    let holder = method.holder;
    if !(flags::WHITE_BOX_API.get() && holder.loader.is_boot() && CLASSES.contains(&holder.name.as_str())) {
        return None;
    }
    let mut natives = [code::NATIVES, compilation::NATIVES, directives::NATIVES, options::NATIVES, platform::NATIVES]
        .into_iter()
        .flatten();
    Some(natives.find(|(name, _)| method.name() == *name).map_or(thunk(not_implemented), |(_, function)| *function))
}

fn not_implemented(thread: &Thread) -> JavaResult<usize> {
    let method = stack::frames(thread).next().expect("a native method has a frame").method;
    Err(thread.throw(&error::UNSUPPORTED_OPERATION, format!("vm-worker does not implement WhiteBox.{}", method.name())))
}
