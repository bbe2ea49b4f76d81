//! The constants for threads and their groups.

use vm_runtime::Handle;
use vm_runtime::library::{field, threads};
use vm_runtime::thread::registry;

use super::Encoder;
use crate::datum::Datum;
use crate::schema::SCHEMA;

/// A Java thread's key is its id. A thread of the VM's own has its OS thread's id above this.
const FIRST_OWN_THREAD_KEY: u64 = 1 << 40;
/// The group that the library reports for every virtual thread.
const VIRTUAL_THREADS: &str = "VirtualThreads";

impl Encoder<'_> {
    pub fn current_thread(&mut self) -> u64 {
        if let Some(java_thread) = self.reader.and_then(|thread| thread.current_thread(thread)) {
            return self.java_thread(java_thread);
        }
        // SAFETY: `gettid` has no preconditions.
        let os_id = unsafe { libc::gettid() };
        let key = FIRST_OWN_THREAD_KEY + os_id as u64;
        if self.pools.chunk.threads.insert(key) {
            let current = std::thread::current();
            let values = [("osName", current.name().into()), ("osThreadId", os_id.into())];
            self.define(SCHEMA.get("java.lang.Thread"), key, &values);
        }
        key
    }

    /// Zero for a thread that has not started, or that ended before the chunk named it.
    pub(super) fn java_thread(&mut self, java_thread: Handle) -> u64 {
        let key = java_thread.get::<i64>(&field::THREAD_ID) as u64;
        if self.pools.chunk.threads.contains(&key) {
            return key;
        }
        let is_virtual = threads::is_virtual(java_thread);
        let os_id = loop {
            if is_virtual {
                break 0;
            }
            // A thread that was just started notes its id before it can wait for anything.
            match registry::of(java_thread).map(|thread| thread.os_id()) {
                None => return 0,
                Some(0) => std::thread::yield_now(),
                Some(os_id) => break os_id,
            }
        };
        let name = threads::name(self.reader(), java_thread);
        let group = if is_virtual {
            self.named_group(0, Some(VIRTUAL_THREADS))
        } else {
            self.group(threads::group(self.reader(), java_thread))
        };
        let values = [
            ("osName", if is_virtual { Datum::Null } else { Datum::Text(&name) }),
            ("virtual", is_virtual.into()),
            ("osThreadId", os_id.into()),
            ("javaName", Datum::Text(&name)),
            ("javaThreadId", key.into()),
            ("group", group.into()),
        ];
        self.define(SCHEMA.get("java.lang.Thread"), key, &values);
        self.pools.chunk.threads.insert(key);
        key
    }

    fn group(&mut self, group: Option<Handle>) -> u64 {
        let parent_of = |group: &Handle| group.get_reference(self.reader(), &field::GROUP_PARENT);
        let lineage: Vec<_> = std::iter::successors(group, parent_of).collect();
        lineage.into_iter().rev().fold(0, |parent, group| {
            let name = self.text_in(group, &field::GROUP_NAME);
            self.named_group(parent, name.as_deref())
        })
    }

    fn named_group(&mut self, parent: u64, name: Option<&str>) -> u64 {
        let values = [("parent", parent.into()), ("name", name.into())];
        self.named(SCHEMA.get("jdk.types.ThreadGroup"), format!("{parent} {name:?}"), &values)
    }
}
