//! The warnings and errors of `jdk.jfr`, under the tags that HotSpot gives them.

use std::collections::BTreeMap;

use parking_lot::Mutex;
use vm_runtime::library::recorder_control::{ENUM_NAME, LOG_LEVEL, WARNING};
use vm_runtime::memory::strings;
use vm_runtime::{Handle, JavaResult, Thread, exception, log};

/// By the ids of the library's `LogTag`, which differ among releases.
static TAGS: Mutex<BTreeMap<u32, String>> = Mutex::new(BTreeMap::new());

pub(super) fn subscribe(thread: &Thread, _: usize, tag: Handle, id: u32) -> JavaResult<()> {
    let name = strings::to_text(thread, thread.non_null(tag.get_reference(thread, &ENUM_NAME))?);
    TAGS.lock().insert(id, name.to_lowercase().replace("_start", "_startup").replace('_', ","));
    tag.set(&LOG_LEVEL, WARNING);
    Ok(())
}

pub(super) fn log(thread: &Thread, _: usize, tag: u32, level: i32, message: Option<Handle>) -> JavaResult<()> {
    if let Some(message) = message.filter(|_| level >= WARNING) {
        let level = if level == WARNING { "warning" } else { "error" };
        let tags = TAGS.lock().get(&tag).cloned().unwrap_or_else(|| "jfr".into());
        log::tagged(level, &tags, strings::to_text(thread, message));
    }
    Ok(())
}

pub(super) fn report_uncaught(thread: &Thread, _: usize, _failed: usize, exception: Handle) -> JavaResult<()> {
    let _ = thread.throw_object(exception);
    log::tagged("error", "jfr,system", exception::describe_pending(thread));
    Ok(())
}
