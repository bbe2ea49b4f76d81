//! What `Unsafe` says about layouts, and does with classes.

use vm_heap::layout;
use vm_runtime::library::error;
use vm_runtime::library::system::INVALID_CLASS;
use vm_runtime::loader::define::{Definition, define};
use vm_runtime::memory::{allocate, strings};
use vm_runtime::{ClassRef, FieldRef, Handle, JavaResult, Loader, Thread};

use super::Unused;
use crate::declare::native_methods;
use crate::reflect::members::field_of;

native_methods! {
    "jdk/internal/misc/Unsafe" {
        "registerNatives" => |_: &Thread| Ok(()),
        "objectFieldOffset0" => |thread: &Thread, _: Unused, field: Handle| {
            Ok(u64::from(reflected(thread, field, false)?.offset))
        },
        "objectFieldOffset1" => offset_by_name,
        "staticFieldOffset0" => |thread: &Thread, _: Unused, field: Handle| {
            Ok(u64::from(reflected(thread, field, true)?.offset))
        },
        "staticFieldBase0" => |thread: &Thread, _: Unused, field: Handle| Ok(reflected(thread, field, true)?.holder),
        "arrayBaseOffset0" => |thread: &Thread, _: Unused, class: ClassRef| {
            require_array(thread, class).map(|()| layout::ARRAY_BASE as i32)
        },
        "arrayIndexScale0" => |thread: &Thread, _: Unused, class: ClassRef| {
            require_array(thread, class).map(|()| 1_i32 << class.shape.element_shift)
        },
        "shouldBeInitialized0" => |_: &Thread, _: Unused, class: ClassRef| Ok(!class.is_initialized()),
        "ensureClassInitialized0" => |thread: &Thread, _: Unused, class: ClassRef| class.initialize(thread),
        "allocateInstance" => allocate_instance,
        "defineClass0" => define_class,
        "throwException" => |thread: &Thread, _: Unused, exception: Handle| Err::<(), _>(thread.throw_object(exception)),
    }
}

fn reflected(thread: &Thread, field: Handle, is_static: bool) -> JavaResult<FieldRef> {
    let field = field_of(thread, field);
    if field.is_static() == is_static { Ok(field) } else { Err(thread.throw_without_message(&error::ILLEGAL_ARGUMENT)) }
}

fn offset_by_name(thread: &Thread, _: Unused, class: ClassRef, name: Handle) -> JavaResult<u64> {
    let name = strings::to_text(thread, name);
    let field = class.fields.iter().find(|field| field.name() == name.as_str() && !field.is_injected());
    field.map(|field| field.offset.into()).ok_or_else(|| thread.throw(&error::INTERNAL, name))
}

fn require_array(thread: &Thread, class: ClassRef) -> JavaResult<()> {
    if class.is_array() { Ok(()) } else { Err(thread.throw(&INVALID_CLASS, format!("{class} is not an array class"))) }
}

fn allocate_instance(thread: &Thread, _: Unused, class: ClassRef) -> JavaResult<Handle> {
    class.check_allocation(thread)?;
    allocate::instantiate(thread, &class)
}

#[expect(clippy::too_many_arguments, reason = "they are the Java method's")]
fn define_class(
    thread: &Thread,
    _: Unused,
    name: Option<Handle>,
    bytes: Handle,
    start: i32,
    length: i32,
    loader: Option<Handle>,
    protection_domain: Option<Handle>,
) -> JavaResult<ClassRef> {
    let bytes = bytes.to_vec::<u8>();
    let bytes = bytes.get(start as usize..).and_then(|rest| rest.get(..length as usize));
    let bytes = bytes.ok_or_else(|| thread.throw_without_message(&error::ARRAY_INDEX_OUT_OF_BOUNDS))?;
    let name = name.map(|name| strings::to_text(thread, name).replace('.', "/"));
    let definition = Definition { name: name.as_deref(), protection_domain, ..Definition::default() };
    define(thread, Loader::of(thread, loader), bytes, &definition)
}
