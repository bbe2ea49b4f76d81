//! HotSpot's performance counters (`hsperfdata`), by which `jps` and `jcmd -l` find VMs, and `jdk.internal.perf.Perf`.
//!
//! The counters start in private memory, so that a template's are its children's too. Publishing moves them into a
//! file, at the same addresses.

mod buffer;
mod file;

use std::sync::Once;

use vm_natives::native_methods;
use vm_runtime::library::error;
use vm_runtime::library::launcher::IO_EXCEPTION;
use vm_runtime::library::system::direct_buffer;
use vm_runtime::memory::strings;
use vm_runtime::{Handle, JavaResult, Thread, flags, process};

use self::buffer::{Counter, Region, Units, Value, Variability};

const TICKS_PER_SECOND: i64 = 1_000_000_000;
/// As on HotSpot, a longer command line is cut.
const LONGEST_TEXT: usize = 1024;
/// Tools read these from the counters, before they attach.
const PUBLISHED_PROPERTIES: [&str; 7] = [
    "java.class.path",
    "java.home",
    "java.vm.info",
    "java.vm.name",
    "java.vm.specification.version",
    "java.vm.vendor",
    "java.vm.version",
];

native_methods! {
    "jdk/internal/perf/Perf" {
        "registerNatives" => |_: &Thread| Ok(()),
        "attach" => |thread: &Thread, _: Handle, _user: Option<Handle>, pid: i32, _mode: i32| attach(thread, pid),
        "attach0" => |thread: &Thread, _: Handle, pid: i32| attach(thread, pid),
        "detach" => detach,
        "createLong" => create_long,
        "createByteArray" => create_bytes,
        "highResCounter" => |_: &Thread| Ok(process::uptime().as_nanos() as i64),
        "highResFrequency" => |_: &Thread| Ok(TICKS_PER_SECOND),
    }
}

/// Only the first call does anything. Without a usable `/tmp` the program runs unlisted, as on HotSpot.
pub fn publish() {
    static PUBLISHED: Once = Once::new();
    PUBLISHED.call_once(|| {
        if !flags::USE_PERF_DATA.get() {
            return;
        }
        describe_vm();
        if !flags::PERF_DISABLE_SHARED_MEM.get() {
            _ = file::publish();
        }
    });
}

fn describe_vm() {
    let add = |name: &str, units, value: Value| {
        // A program cannot have taken these names, short of using the JDK's internals.
        _ = buffer::add(&Counter { name, units: units as u8, variability: Variability::Constant as u8, value });
    };
    let add_text = |name: &str, text: &str| {
        let bytes = &text.as_bytes()[..text.floor_char_boundary(LONGEST_TEXT)];
        add(name, Units::Text, Value::Bytes { bytes, capacity: bytes.len() + 1 });
    };
    let options = process::options();
    add_text("sun.rt.javaCommand", options.property("sun.java.command").unwrap_or_default());
    add_text("java.rt.vmArgs", &options.vm_arguments.join(" "));
    add_text("java.rt.vmFlags", "");
    // Of 64 digits, the first says whether tools can attach.
    add_text("sun.rt.jvmCapabilities", &format!("{:0<64}", u8::from(!flags::DISABLE_ATTACH_MECHANISM.get())));
    add("sun.os.hrt.frequency", Units::Hertz, Value::Long(TICKS_PER_SECOND));
    add("sun.rt.createVmBeginTime", Units::None, Value::Long(process::start_time().as_millis() as i64));
    let properties: Vec<_> = vm_natives::system_properties().collect();
    for wanted in PUBLISHED_PROPERTIES {
        if let Some((name, value)) = properties.iter().rfind(|(name, _)| name == wanted) {
            add_text(&format!("java.property.{name}"), value);
        }
    }
}

/// Zero is this process.
fn attach(thread: &Thread, pid: i32) -> JavaResult<Handle> {
    if pid == 0 || pid as u32 == std::process::id() {
        thread.blocking(publish);
        return byte_buffer(thread, buffer::region());
    }
    match thread.blocking(|| file::map_other(pid)) {
        Ok(Some(region)) => byte_buffer(thread, region),
        Ok(None) => Err(thread.throw(&error::ILLEGAL_ARGUMENT, "Process not found")),
        Err(cause) => Err(thread.throw(&IO_EXCEPTION, format!("Could not read the counters of {pid}: {cause}"))),
    }
}

fn detach(_: &Thread, _perf: Handle, buffer: Handle) -> JavaResult<()> {
    file::unmap_other(buffer.get::<i64>(&vm_runtime::library::jni::BUFFER_ADDRESS) as usize);
    Ok(())
}

fn create_long(
    thread: &Thread,
    _: Handle,
    name: Handle,
    variability: i32,
    units: i32,
    value: i64,
) -> JavaResult<Handle> {
    create(thread, name, variability, units, Value::Long(value))
}

fn create_bytes(
    thread: &Thread,
    _perf: Handle,
    name: Handle,
    variability: i32,
    units: i32,
    value: Handle,
    longest: i32,
) -> JavaResult<Handle> {
    // There is room for a zero at the end.
    create(
        thread,
        name,
        variability,
        units,
        Value::Bytes { bytes: &value.to_vec(), capacity: longest.max(0) as usize + 1 },
    )
}

fn create(thread: &Thread, name: Handle, variability: i32, units: i32, value: Value) -> JavaResult<Handle> {
    let name = strings::to_text(thread, name);
    let code = |number: i32| u8::try_from(number).unwrap_or(u8::MAX);
    let added = buffer::add(&Counter { name: &name, units: code(units), variability: code(variability), value });
    byte_buffer(thread, added.map_err(|cause| thread.throw(&error::ILLEGAL_ARGUMENT, cause.to_string()))?)
}

fn byte_buffer(thread: &Thread, region: Region) -> JavaResult<Handle> {
    direct_buffer(thread, region.start as i64, region.size as i32)
}
