//! Thread groups. They are read without their locks, which a suspended thread may hold.

use vm_runtime::Handle;
use vm_runtime::library::agents::{GROUP_IS_DAEMON, GROUP_MAX_PRIORITY};
use vm_runtime::library::{agents, class, field, threads};
use vm_runtime::memory::strings;
use vm_runtime::thread::lifecycle;

use crate::abi::{self, Call, Out, Reference};
use crate::error::{Error, Result};
use crate::target;

#[repr(C)]
pub struct GroupInfo {
    parent: Reference,
    name: *mut u8,
    max_priority: i32,
    is_daemon: bool,
}

fn checked(group: Option<Handle>) -> Result<Handle> {
    group.filter(|group| group.is_instance_of(&class::THREAD_GROUP)).ok_or(Error::InvalidThreadGroup)
}

pub fn top(call: &Call, count: Out<i32>, out: Out<*mut Reference>) -> Result {
    call.export_all(count, out, vec![lifecycle::system_group(call.thread)])
}

pub fn info(call: &Call, group: Option<Handle>, out: Out<GroupInfo>) -> Result {
    let (thread, group) = (call.thread, checked(group)?);
    let name = group.get_reference(thread, &field::GROUP_NAME).map(|name| strings::to_text(thread, name));
    let info = out.write(GroupInfo {
        parent: 0,
        name: name.map_or(Ok(std::ptr::null_mut()), |name| abi::allocate_text(&name))?,
        max_priority: group.get(&GROUP_MAX_PRIORITY),
        is_daemon: group.get::<u8>(&GROUP_IS_DAEMON) != 0,
    });
    call.export(Out::to(&mut info.parent), group.get_reference(thread, &field::GROUP_PARENT))
}

pub fn children(
    call: &Call,
    group: Option<Handle>,
    thread_count: Out<i32>,
    members: Out<*mut Reference>,
    group_count: Out<i32>,
    groups: Out<*mut Reference>,
) -> Result {
    let (thread, group) = (call.thread, checked(group)?);
    let mut live = target::live_platform_threads(thread);
    live.retain(|&java_thread| threads::group(thread, java_thread) == Some(group));
    call.export_all(thread_count, members, live)?;
    call.export_all(group_count, groups, agents::subgroups(thread, group))
}
