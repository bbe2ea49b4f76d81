//! Calls of methods and constructors.

use vm_classfile::{BasicType, Kind};
use vm_runtime::library::error;
use vm_runtime::link::members;
use vm_runtime::memory::allocate;
use vm_runtime::native::Argument;
use vm_runtime::{ClassRef, Handle, JavaResult, Method, Thread, Value, narrow};

use super::types::{CText, Id, JavaType};
use crate::arch::VaList;

/// Where a call's arguments come from.
pub(super) trait Arguments: Argument {
    /// The bits of a primitive value, or a JNI reference.
    ///
    /// # Safety
    /// There is one more argument, of this kind.
    unsafe fn next(&mut self, kind: Kind) -> u64;
}

/// A copy of a `va_list`.
pub(super) struct Listed(VaList);

impl Argument for Listed {
    type Raw = *const VaList;

    unsafe fn from_raw(_: &Thread, raw: *const VaList) -> JavaResult<Listed> {
        // SAFETY: C passes a `va_list` as a pointer to its state, which is copied here.
        Ok(Listed(unsafe { *raw }))
    }
}

impl Arguments for Listed {
    unsafe fn next(&mut self, kind: Kind) -> u64 {
        // SAFETY: the list has one argument for each of the method's parameters.
        unsafe {
            match kind {
                Kind::Float => (self.0.next_double() as f32).to_bits().into(),
                Kind::Double => self.0.next_double().to_bits(),
                _ => self.0.next_integer(),
            }
        }
    }
}

/// An array of `jvalue`.
pub(super) struct Packed(*const u64);

impl Argument for Packed {
    type Raw = *const u64;

    unsafe fn from_raw(_: &Thread, raw: *const u64) -> JavaResult<Packed> {
        Ok(Packed(raw))
    }
}

impl Arguments for Packed {
    unsafe fn next(&mut self, _: Kind) -> u64 {
        let next = self.0.wrapping_add(1);
        // SAFETY: the array has one `jvalue` for each of the method's parameters.
        unsafe { std::mem::replace(&mut self.0, next).read() }
    }
}

fn values(thread: &Thread, method: &Method, receiver: Option<Handle>, mut source: impl Arguments) -> Vec<Value> {
    let read = |&parameter: &BasicType| {
        // SAFETY: C code passes an argument for each parameter.
        unsafe {
            let bits = source.next(parameter.kind());
            match parameter {
                BasicType::Reference => {
                    if vm_runtime::flags::CHECK_JNI_CALLS.get() {
                        super::checks::check_reference(thread, bits as usize);
                    }
                    thread.resolve_reference(bits as usize).into()
                }
                BasicType::Boolean => (bits as u8 != 0).into(),
                _ => Value::from_bits(thread, Some(parameter.kind()), narrow(parameter, bits)),
            }
        }
    };
    receiver.map(Value::from).into_iter().chain(method.info.signature.parameters.iter().map(read)).collect()
}

pub(super) fn find<const IS_STATIC: bool>(
    thread: &Thread,
    class: ClassRef,
    name: CText,
    descriptor: CText,
) -> JavaResult<Id<Method>> {
    let (name, descriptor) = (name.get().unwrap_or("<init>".into()), descriptor.or_empty());
    class.initialize(thread)?;
    let method = if name.starts_with('<') {
        class.declared_method(&name, &descriptor)
    } else {
        members::find_method(&class, &name, &descriptor)
    };
    let method = method.filter(|method| method.is_static() == IS_STATIC);
    method.map(|method| Id(method.first_version())).ok_or_else(|| thread.throw(&error::NO_SUCH_METHOD, name))
}

pub(super) fn call_virtual<T: JavaType, A: Arguments>(
    thread: &Thread,
    receiver: Handle,
    Id(method): Id<Method>,
    arguments: A,
) -> JavaResult<T> {
    method.invoke_virtual(thread, &values(thread, &method, Some(receiver), arguments)).map(T::from_value)
}

pub(super) fn call_nonvirtual<T: JavaType, A: Arguments>(
    thread: &Thread,
    receiver: Handle,
    _class: usize,
    Id(method): Id<Method>,
    arguments: A,
) -> JavaResult<T> {
    method.invoke(thread, &values(thread, &method, Some(receiver), arguments)).map(T::from_value)
}

pub(super) fn call_static<T: JavaType, A: Arguments>(
    thread: &Thread,
    _class: usize,
    Id(method): Id<Method>,
    arguments: A,
) -> JavaResult<T> {
    method.holder.initialize(thread)?;
    method.invoke(thread, &values(thread, &method, None, arguments)).map(T::from_value)
}

pub(super) fn allocate(thread: &Thread, class: ClassRef) -> JavaResult<Handle> {
    class.check_allocation(thread)?;
    allocate::instantiate(thread, &class)
}

pub(super) fn construct<T: JavaType, A: Arguments>(
    thread: &Thread,
    class: ClassRef,
    Id(constructor): Id<Method>,
    arguments: A,
) -> JavaResult<T> {
    let object = allocate(thread, class)?;
    constructor.invoke(thread, &values(thread, &constructor, Some(object), arguments))?;
    Ok(T::from_value(object.into()))
}
