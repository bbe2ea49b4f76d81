//! The thread dump.

use vm_runtime::library::threads;
use vm_runtime::process::VM_NAME;
use vm_runtime::stack::JavaFrame;
use vm_runtime::thread::Status;
use vm_runtime::{Class, Handle, Thread, flags, log, process};

use super::snapshot::{self, Request, Snapshot};

/// The VM's name, version and mode.
pub(super) fn vm_description() -> String {
    format!("{VM_NAME} ({} {})", process::jdk().version, flags::Mode::current().vm_info())
}

/// Every Java thread with its stack and locks, then the deadlocks. Finding the synchronizers walks the heap.
pub fn thread_dump(reader: &Thread, with_synchronizers: bool, with_allocation: bool) -> String {
    reader.scope(|| {
        let snapshots = snapshot::take(reader, Request { with_synchronizers, ..Request::ALL_STACKS });
        let mut text = format!("{}\nFull thread dump {}:\n\n", log::clock::date_and_time(), vm_description());
        for snapshot in &snapshots {
            text += &format!("{}{}\n", heading(reader, snapshot, with_allocation), stack(snapshot));
            if with_synchronizers {
                text += &synchronizers(snapshot);
            }
        }
        let deadlocks = snapshot::deadlocks(&snapshots, true);
        text.extend(deadlocks.iter().map(|cycle| deadlock(reader, cycle)));
        match deadlocks.len() {
            0 => text,
            1 => text + "Found 1 deadlock.\n\n",
            count => format!("{text}Found {count} deadlocks.\n\n"),
        }
    })
}

fn name(reader: &Thread, snapshot: &Snapshot) -> String {
    format!("\"{}\"", threads::name(reader, snapshot.java_thread))
}

fn heading(reader: &Thread, snapshot: &Snapshot, with_allocation: bool) -> String {
    let Snapshot { thread, java_thread, .. } = snapshot;
    let (activity, state) = match snapshot.running().status {
        Status::New => ("allocated", "NEW"),
        Status::Runnable => ("runnable", "RUNNABLE"),
        Status::Sleeping => ("waiting on condition", "TIMED_WAITING (sleeping)"),
        Status::Waiting => ("in Object.wait()", "WAITING (on object monitor)"),
        Status::TimedWaiting => ("in Object.wait()", "TIMED_WAITING (on object monitor)"),
        Status::Parked => ("waiting on condition", "WAITING (parking)"),
        Status::TimedParked => ("waiting on condition", "TIMED_WAITING (parking)"),
        Status::Blocked => ("waiting for monitor entry", "BLOCKED (on object monitor)"),
        Status::Terminated => ("exiting", "TERMINATED"),
    };
    let allocated = if with_allocation { format!("allocated={}B ", snapshot.allocated_bytes) } else { String::new() };
    let state = match &snapshot.mounted {
        Some(mounted) => format!("Carrying virtual thread #{}", snapshot::java_id(mounted.java_thread)),
        None => format!("java.lang.Thread.State: {state}"),
    };
    format!(
        "{} #{} {}prio={} cpu={:.2}ms {allocated}tid={:#018x} nid={:#x} {activity}\n   {state}\n",
        name(reader, snapshot),
        snapshot::java_id(*java_thread),
        if vm_runtime::library::threads::is_daemon(reader, *java_thread) { "daemon " } else { "" },
        vm_runtime::library::threads::priority(reader, *java_thread),
        thread.cpu_time(true).unwrap_or_default().as_secs_f64() * 1e3,
        std::ptr::from_ref::<vm_runtime::thread::Shared>(thread) as usize,
        thread.os_id(),
    )
}

fn stack(snapshot: &Snapshot) -> String {
    let mut text = String::new();
    for (depth, frame) in snapshot.frames.iter().enumerate() {
        text += &format!("\tat {}\n", source_position(frame));
        if let Some(blocker) = snapshot.blocker
            && depth == 0
            && snapshot.mounted.is_none()
        {
            let verb = match snapshot.status {
                Status::Blocked if frame.method.name() == "wait" => "waiting to re-lock in wait()",
                Status::Blocked => "waiting to lock",
                Status::Parked | Status::TimedParked => "parking to wait for ",
                _ => "waiting on",
            };
            text += &format!("\t- {verb} {}\n", lock(blocker));
        }
        let held = snapshot.monitors.iter().filter(|(holder, _)| *holder == depth);
        text.extend(held.map(|(_, object)| format!("\t- locked {}\n", lock(*object))));
        for (_, class) in snapshot.eliminated_monitors.iter().filter(|(holder, _)| *holder == depth) {
            text += &format!("\t- eliminated <owner is scalar replaced> (a {class})\n");
        }
    }
    if let Some(mounted) = &snapshot.mounted {
        text += &format!("   Mounted virtual thread #{}\n{}", snapshot::java_id(mounted.java_thread), stack(mounted));
    }
    text
}

fn synchronizers(snapshot: &Snapshot) -> String {
    let held: String = snapshot.synchronizers.iter().map(|&object| format!("\t- {}\n", lock(object))).collect();
    format!("   Locked ownable synchronizers:\n{}\n", if held.is_empty() { "\t- None\n" } else { &held })
}

/// As a thread dump has it: `java.lang.Thread.run(java.base@17/Thread.java:840)`.
pub(crate) fn source_position(frame: &JavaFrame) -> String {
    let (method, class) = (frame.method, frame.method.holder);
    let module = class.module();
    let version = module.version.get().map(|version| format!("@{version}")).unwrap_or_default();
    let module = module.name.as_ref().map(|name| format!("{name}{version}/")).unwrap_or_default();
    let source = match (&class.file.source_file, method.line_at(frame.bci)) {
        _ if method.flags().is_native() => "Native Method".into(),
        (Some(file), Some(line)) => format!("{file}:{line}"),
        (Some(file), None) => file.to_string(),
        (None, _) => "Unknown Source".into(),
    };
    format!("{class}.{}({module}{source})", method.name())
}

fn lock(object: Handle) -> String {
    let mirrored = Class::mirrored_by(object.object()).map(|class| format!(" for {class}")).unwrap_or_default();
    format!("<{:#018x}> (a {}{mirrored})", object.object().address(), object.class())
}

fn deadlock(reader: &Thread, cycle: &[&Snapshot]) -> String {
    let mut text = "Found one Java-level deadlock:\n=============================\n".to_owned();
    for (waiter, owner) in cycle.iter().zip(cycle.iter().cycle().skip(1)) {
        let verb =
            if waiter.running().status == Status::Blocked { "to lock monitor" } else { "for ownable synchronizer" };
        let (blocker, owner) = (waiter.running().blocker.map(lock).unwrap_or_default(), name(reader, owner));
        text += &format!("{}:\n  waiting {verb} {blocker},\n  which is held by {owner}\n\n", name(reader, waiter));
    }
    text +=
        "Java stack information for the threads listed above:\n===================================================\n";
    text.extend(cycle.iter().map(|waiter| format!("{}:\n{}", name(reader, waiter), stack(waiter))));
    text + "\n"
}
