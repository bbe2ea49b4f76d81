//! The messages of `jdk.jfr`, under the tags that HotSpot gives them.

use std::collections::BTreeMap;

use parking_lot::Mutex;
use vm_runtime::library::recorder_control::{ENUM_NAME, LOG_LEVEL};
use vm_runtime::log::{Level, TagSet};
use vm_runtime::memory::strings;
use vm_runtime::{Handle, JavaResult, Root, Thread, exception, log};

/// The library numbers the same levels from this.
const TRACE: i32 = 1;

/// The library's `LogTag`s by their ids, which differ among releases.
static TAGS: Mutex<BTreeMap<u32, (TagSet, Root)>> = Mutex::new(BTreeMap::new());

fn level_of(number: i32) -> Level {
    Level::ALL[(number - TRACE).clamp(0, Level::Error as i32) as usize]
}

/// The library makes no message below this level.
fn set_threshold(tag: Handle, tags: TagSet) {
    tag.set(&LOG_LEVEL, log::config().threshold(tags) as i32 + TRACE);
}

/// Call once the log's configuration has changed.
pub fn update_recorder_log_levels(thread: &Thread) {
    for (tags, tag) in TAGS.lock().values() {
        set_threshold(tag.get(thread).expect("the root holds the tag"), *tags);
    }
}

pub(super) fn subscribe(thread: &Thread, _: usize, tag: Handle, id: u32) -> JavaResult<()> {
    let name = strings::to_text(thread, thread.non_null(tag.get_reference(thread, &ENUM_NAME))?);
    let name = name.to_lowercase().replace("_start", "_startup").replace('_', ",");
    let tags = TagSet::named(&name).unwrap_or(TagSet::Jfr);
    TAGS.lock().insert(id, (tags, Root::new(tag)));
    set_threshold(tag, tags);
    Ok(())
}

pub(super) fn log(thread: &Thread, _: usize, tag: u32, level: i32, message: Option<Handle>) -> JavaResult<()> {
    if let Some(message) = message {
        let tags = TAGS.lock().get(&tag).map_or(TagSet::Jfr, |(tags, _)| *tags);
        log::write(tags, level_of(level), strings::to_text(thread, message));
    }
    Ok(())
}

pub(super) fn log_event(thread: &Thread, _: usize, level: i32, lines: Handle, is_jdks: bool) -> JavaResult<()> {
    let lines: Vec<String> =
        lines.references(thread).into_iter().flatten().map(|line| strings::to_text(thread, line)).collect();
    log::write(if is_jdks { TagSet::JfrSystemEvent } else { TagSet::JfrEvent }, level_of(level), lines.join("\n"));
    Ok(())
}

pub(super) fn report_uncaught(thread: &Thread, _: usize, _failed: usize, exception: Handle) -> JavaResult<()> {
    let _ = thread.throw_object(exception);
    log::write(TagSet::JfrSystem, Level::Error, exception::describe_pending(thread));
    Ok(())
}
