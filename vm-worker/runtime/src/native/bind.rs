//! Finds the C function of a native method, by JNI's naming rules.

use std::ffi::CString;
use std::fmt::Write;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;

use vm_classfile::{descriptor, text};

use super::natives;
use crate::kernels::math;
use crate::library::{error, method};
use crate::memory::strings;
use crate::shared_object::SharedObject;
use crate::{JavaResult, Method, MethodRef, Thread, events, shared_object};

static JAVA_LIBRARY: OnceLock<SharedObject> = OnceLock::new();

pub(crate) fn open_java_library() -> Result<(), String> {
    let library = SharedObject::of_jdk("java")?;
    JAVA_LIBRARY.get_or_init(|| library);
    Ok(())
}

/// JNI's `RegisterNatives`. The VM's own implementation of a method stays in place.
pub fn register(method: &Method, function: usize) {
    method.native_function.store((natives().find)(method).map_or(function, |own| own.0 as usize), Relaxed);
}

pub fn unregister(method: &Method) {
    method.native_function.store(0, Relaxed);
}

#[inline]
pub(super) fn function_of(thread: &Thread, method: &Method) -> JavaResult<usize> {
    match method.native_function.load(Relaxed) {
        0 => bind(thread, method),
        function => Ok(function),
    }
}

#[cold]
fn bind(thread: &Thread, method: &Method) -> JavaResult<usize> {
    let own = (natives().find)(method).map(|own| own.0 as usize);
    let function = match own.or_else(|| math::function(&method.holder.name, method.name())) {
        Some(own) => own,
        None => thread.scope(|| search_libraries(thread, method))?,
    };
    method.native_function.store(function, Relaxed);
    Ok(function)
}

fn prefixes() -> impl DoubleEndedIterator<Item = String> {
    Vec::from_iter(events::NATIVE_PREFIXES.listeners().flat_map(|prefixes| prefixes())).into_iter()
}

/// The native method that agents have renamed and wrapped in this one.
pub fn prefixed_native(wrapper: MethodRef) -> Option<MethodRef> {
    let wrapped = |method: MethodRef, prefix: String| {
        method.holder.declared_method(&(prefix + method.name()), method.descriptor()).unwrap_or(method)
    };
    Some(prefixes().fold(wrapper, wrapped)).filter(|method| method.flags().is_native())
}

/// The name that a native method had before agents wrapped it, if they have.
fn unprefixed_name(method: &Method) -> Option<&str> {
    let name = prefixes().rfold(method.name().as_str(), |name, prefix| name.strip_prefix(&prefix).unwrap_or(name));
    let wrapper = method.holder.declared_method(name, method.descriptor())?;
    (!wrapper.flags().is_native()).then_some(name)
}

fn search_libraries(thread: &Thread, method: &Method) -> JavaResult<usize> {
    for name in std::iter::once(method.name().as_str()).chain(unprefixed_name(method)) {
        if let Some(function) = search_by_name(thread, method, name)? {
            return Ok(function);
        }
    }
    Err(thread.throw(&error::UNSATISFIED_LINK, format!("'{method}'")))
}

fn search_by_name(thread: &Thread, method: &Method, name: &str) -> JavaResult<Option<usize>> {
    let short = format!("Java_{}_{}", mangle(&method.holder.name), mangle(name));
    let long = format!("{short}__{}", mangle(&descriptor::parameters(method.descriptor()).collect::<String>()));
    let names = [short, long];
    let built_in = if method.holder.loader.is_boot() { JAVA_LIBRARY.get() } else { None };
    if let Some(function) = names.iter().find_map(|name| built_in?.symbol(&CString::new(name.as_str()).ok()?)) {
        return Ok(Some(function));
    }
    for name in &names {
        let (loader, name) = (method.holder.loader.object(thread).into(), strings::new(thread, name)?.into());
        let found = if method::FIND_RESTRICTED_NATIVE.is_present() {
            let (class, java_name) = (method.holder.java_class(thread), strings::new(thread, method.name())?);
            method::FIND_RESTRICTED_NATIVE.call(thread, &[loader, class.into(), name, java_name.into()])?
        } else {
            method::FIND_NATIVE.call(thread, &[loader, name])?
        };
        match found.long() {
            0 => {}
            function => return Ok(Some(function as usize)),
        }
    }
    let in_agents = |name: &String| {
        let name = CString::new(name.as_str()).ok()?;
        shared_object::AGENTS.lock().iter().find_map(|agent| agent.symbol(&name))
    };
    Ok(names.iter().find_map(in_agents))
}

fn mangle(name: &str) -> String {
    let mut mangled = String::new();
    for unit in text::to_utf16(name) {
        match u8::try_from(unit) {
            Ok(b'/') => mangled.push('_'),
            Ok(b'_') => mangled.push_str("_1"),
            Ok(b';') => mangled.push_str("_2"),
            Ok(b'[') => mangled.push_str("_3"),
            Ok(byte) if byte.is_ascii_alphanumeric() => mangled.push(byte.into()),
            _ => write!(mangled, "_0{unit:04x}").expect("a string takes any text"),
        }
    }
    mangled
}

#[cfg(test)]
mod tests {
    #[test]
    fn mangles_as_jni_specifies() {
        assert_eq!(super::mangle("p/Outer$In_ner"), "p_Outer_00024In_1ner");
        assert_eq!(super::mangle("[Ljava/lang/String;é"), "_3Ljava_lang_String_2_000e9");
    }
}
