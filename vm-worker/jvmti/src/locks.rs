//! Who holds and who waits for the monitors of objects.

use vm_runtime::Handle;
use vm_runtime::stack::locks;
use vm_runtime::thread::monitor::Owner;
use vm_runtime::thread::{monitor, safepoint};

use crate::abi::{Call, Out, Reference};
use crate::error::Result;
use crate::target::Target;

/// The depth of a monitor that C code has entered.
const NO_FRAME: i32 = -1;

#[repr(C)]
pub struct MonitorDepth {
    monitor: Reference,
    depth: i32,
}

#[repr(C)]
pub struct MonitorUsage {
    owner: Reference,
    entries: i32,
    entering_count: i32,
    entering: *mut Reference,
    waiting_count: i32,
    waiting: *mut Reference,
}

/// Each once, with the newest frame that has entered it. One that the thread waits in is not its own.
fn held(call: &Call, target: Target) -> Result<Vec<(Handle, i32)>> {
    let thread = call.thread;
    let mut held = target.inspect(thread, |found| {
        let in_frames =
            locks::held(found.frames).into_iter().map(|(depth, object)| (thread.handle(object), depth as i32));
        in_frames.filter(|&(object, _)| Some(object) != found.contended).collect::<Vec<_>>()
    })?;
    let entered_by_c = target.on_carrier(thread, |carrier| {
        Ok(Vec::from_iter(carrier.stack.jni_monitors.borrow().iter().filter_map(|root| root.get(thread))))
    });
    held.extend(entered_by_c.unwrap_or_default().into_iter().map(|object| (object, NO_FRAME)));
    let mut distinct: Vec<(Handle, i32)> = Vec::new();
    for (object, depth) in held {
        if distinct.iter().all(|&(other, _)| other != object) {
            distinct.push((object, depth));
        }
    }
    Ok(distinct)
}

pub fn owned(call: &Call, target: Target, count: Out<i32>, out: Out<*mut Reference>) -> Result {
    call.export_all(count, out, held(call, target)?.into_iter().map(|(object, _)| object).collect())
}

pub fn owned_with_depths(call: &Call, target: Target, count: Out<i32>, out: Out<*mut MonitorDepth>) -> Result {
    let held = held(call, target)?;
    let entries = out.set_array(count, held.iter().map(|&(_, depth)| MonitorDepth { monitor: 0, depth }).collect())?;
    entries.iter_mut().zip(held).try_for_each(|(entry, (object, _))| call.export(Out::to(&mut entry.monitor), object))
}

pub fn contended(call: &Call, target: Target, out: Out<Reference>) -> Result {
    call.export(out, target.inspect(call.thread, |found| found.contended)?)
}

pub fn usage(call: &Call, object: Handle, out: Out<MonitorUsage>) -> Result {
    let thread = call.thread;
    let (owner, usage) = safepoint::stop_the_world(thread, |_| {
        (
            Owner::of(object.object()).and_then(|owner| owner.java_thread(thread)),
            monitor::usage(thread, object.object()),
        )
    });
    let none = std::ptr::null_mut();
    let info = out.write(MonitorUsage {
        owner: 0,
        entries: usage.entries as i32,
        entering_count: 0,
        entering: none,
        waiting_count: 0,
        waiting: none,
    });
    call.export(Out::to(&mut info.owner), owner)?;
    call.export_all(Out::to(&mut info.entering_count), Out::to(&mut info.entering), usage.entering)?;
    call.export_all(Out::to(&mut info.waiting_count), Out::to(&mut info.waiting), usage.waiting)
}
