//! The process: memory for agents, properties, search paths, clocks and flags.

use std::ffi::c_char;
use std::path::Path;
use std::sync::atomic::Ordering::{Relaxed, Release};

use vm_options::log::{Level, LogConfig, TagSet};
use vm_runtime::library::agents::APPEND_TO_CLASS_PATH;
use vm_runtime::library::jni::SYSTEM_LOADER;
use vm_runtime::memory::strings;
use vm_runtime::{Thread, loader, log, process};

use crate::abi::{self, Call, Items, Out};
use crate::agents;
use crate::environment::{self, Environment, Phase};
use crate::error::{self, Error, Result, from_java, require};

const TOTAL_CPU: i32 = 31;
const ELAPSED: i32 = 32;

#[repr(C)]
pub struct TimerInfo {
    max_value: i64,
    may_skip_forward: bool,
    may_skip_backward: bool,
    kind: i32,
    reserved: [i64; 2],
}

pub fn allocate(_: &'static Environment, size: i64, out: Out<*mut u8>) -> Result {
    out.set(match usize::try_from(size).map_err(|_| Error::IllegalArgument)? {
        0 => std::ptr::null_mut(),
        size => abi::allocate(size)?.as_ptr(),
    })
}

pub fn deallocate(_: &'static Environment, memory: usize) -> Result {
    // SAFETY: the agent gives back null, or what it was given.
    unsafe { libc::free(memory as *mut libc::c_void) };
    Ok(())
}

pub fn error_name(_: &'static Environment, code: i32, out: Out<*mut u8>) -> Result {
    out.set_text(&error::name(code).ok_or(Error::IllegalArgument)?)
}

fn find_property(name: &str) -> Option<String> {
    (agents::host().system_properties)().into_iter().rfind(|(other, _)| other == name).map(|(_, value)| value)
}

pub fn property_names(_: &'static Environment, count: Out<i32>, out: Out<*mut *mut u8>) -> Result {
    let mut names: Vec<String> = (agents::host().system_properties)().into_iter().map(|(name, _)| name).collect();
    names.sort();
    names.dedup();
    out.set_array(count, names.iter().map(|name| abi::allocate_text(name)).collect::<Result<_>>()?).map(drop)
}

pub fn property(_: &'static Environment, name: String, out: Out<*mut u8>) -> Result {
    out.set_text(&find_property(&name).ok_or(Error::NotAvailable)?)
}

/// Without a value, it only asks whether the property could be set.
pub fn set_property(_: &'static Environment, name: String, value: Option<String>) -> Result {
    find_property(&name).ok_or(Error::NotAvailable)?;
    if let Some(value) = value {
        process::change_options(|options| options.properties.push((name, value)));
    }
    Ok(())
}

fn append_to_property(name: &str, segment: &str) {
    let value =
        find_property(name).filter(|path| !path.is_empty()).map_or(segment.into(), |path| format!("{path}:{segment}"));
    process::change_options(|options| options.properties.push((name.into(), value)));
}

pub fn add_to_boot_path(_: &'static Environment, segment: String) -> Result {
    if environment::phase() == Phase::OnLoad {
        append_to_property("jdk.boot.class.path.append", &segment);
    } else {
        require(loader::is_jar(Path::new(&segment)), Error::IllegalArgument)?;
    }
    process::change_options(|options| options.boot_class_path.push(segment.into()));
    Ok(())
}

pub fn add_to_class_path(_: &'static Environment, segment: String) -> Result {
    if environment::phase() == Phase::OnLoad {
        append_to_property("java.class.path", &segment);
        return Ok(());
    }
    require(loader::is_jar(Path::new(&segment)), Error::IllegalArgument)?;
    let append = |thread: &Thread| {
        let loader = from_java(thread, SYSTEM_LOADER.call(thread, &[]), Error::Internal)?.reference();
        let loader = loader.ok_or(Error::Internal)?;
        let (name, descriptor) = APPEND_TO_CLASS_PATH;
        let method = loader.class().ancestry().find_map(|class| class.declared_method(name, descriptor));
        let method = method.filter(|method| !method.is_static()).ok_or(Error::ClassLoaderUnsupported)?;
        let appended =
            strings::new(thread, &segment).and_then(|path| method.invoke(thread, &[loader.into(), path.into()]));
        from_java(thread, appended, Error::Internal).map(drop)
    };
    Thread::with_current(|thread| abi::running(thread, || thread.scope(|| append(thread))))
        .unwrap_or(Err(Error::UnattachedThread))
}

pub fn set_native_prefix(environment: &'static Environment, prefix: Option<String>) -> Result {
    *environment.native_prefixes.lock() = Vec::from_iter(prefix);
    Ok(())
}

pub fn set_native_prefixes(environment: &'static Environment, count: i32, prefixes: Items<*const c_char>) -> Result {
    let prefixes = prefixes.take(count)?.iter().map(|&prefix| abi::convert(None, prefix));
    *environment.native_prefixes.lock() = prefixes.collect::<Result<_>>()?;
    Ok(())
}

pub fn timer_info<const IS_CPU: bool>(_: &'static Environment, out: Out<TimerInfo>) -> Result {
    let kind = if IS_CPU { TOTAL_CPU } else { ELAPSED };
    out.set(TimerInfo { max_value: -1, may_skip_forward: false, may_skip_backward: false, kind, reserved: [0; 2] })
}

/// For the extension functions, and the extension events.
pub fn no_extensions(_: &'static Environment, count: Out<i32>, out: Out<usize>) -> Result {
    count.set(0)?;
    out.set(0)
}

pub fn set_verbose(_: &'static Environment, flag: i32, is_on: bool) -> Result {
    let tags = match flag {
        1 => TagSet::Gc,
        2 => TagSet::ClassLoad,
        // Like `-verbose:jni`, the others have nothing to print.
        0 | 4 => return Ok(()),
        _ => return Err(Error::IllegalArgument),
    };
    let set = |config: &mut LogConfig| {
        config.set_on_stdout(tags, if is_on { Level::Info } else { Level::Off });
        Ok(())
    };
    log::change(set).map_err(|_| Error::Internal)
}

pub fn jni_functions(_: &Call, out: Out<*mut usize>) -> Result {
    let table = agents::host().jni_functions.iter().map(|function| function.load(Relaxed));
    out.set(abi::allocate_array(table.collect())?.as_mut_ptr())
}

pub fn set_jni_functions(_: &Call, replacement: Items<usize>) -> Result {
    let table = agents::host().jni_functions;
    for (function, &replacement) in table.iter().zip(replacement.take(table.len() as i32)?) {
        function.store(replacement, Release);
    }
    Ok(())
}
