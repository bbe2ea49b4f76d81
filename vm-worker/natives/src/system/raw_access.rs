//! `Unsafe`'s loads, stores and atomic operations.
//!
//! A place is a base and an offset: in that object or, with a null base, at that address. That the place is valid for
//! the access is the Java caller's promise, which is the safety argument of every block here and in `raw_memory`.

use std::sync::atomic::Ordering::{Acquire, Release, SeqCst};
use std::sync::atomic::{AtomicU32, AtomicU64, fence};

use vm_heap::{Object, Primitive, Slot};
use vm_runtime::{Handle, JavaResult, Thread};

use super::Unused;
use crate::declare::native_methods;

pub(super) type Base = Option<Handle>;

macro_rules! with_typed_accesses {
    ($($name:literal $number:ty,)* ; $($others:tt)*) => {
        native_methods! {
            "jdk/internal/misc/Unsafe" {
                $(
                    concat!("get", $name) => get::<$number>,
                    concat!("put", $name) => put::<$number>,
                    concat!("get", $name, "Volatile") => get_volatile::<$number>,
                    concat!("put", $name, "Volatile") => put_volatile::<$number>,
                )*
                $($others)*
            }
        }
    };
}

with_typed_accesses! {
    "Boolean" u8, "Byte" i8, "Char" u16, "Short" i16, "Int" i32, "Long" i64, "Float" f32, "Double" f64,;
    "getReference" => get_reference,
    "putReference" => put_reference,
    "getReferenceVolatile" => get_reference,
    "putReferenceVolatile" => put_reference_volatile,
    "getUncompressedObject" => get_uncompressed_object,
    "compareAndExchangeInt" => exchange::<u32>,
    "compareAndExchangeLong" => exchange::<u64>,
    "compareAndExchangeReference" => exchange_reference,
    "compareAndSetInt" => compare_and_set::<u32>,
    "compareAndSetLong" => compare_and_set::<u64>,
    "compareAndSetReference" => compare_and_set_reference,
    "loadFence" => |_: &Thread| order(Acquire),
    "storeFence" => |_: &Thread| order(Release),
    "fullFence" => |_: &Thread| order(SeqCst),
}

/// Good until the next safepoint.
#[inline]
pub(super) fn address(base: Base, offset: usize) -> usize {
    Object::bits(base.map(Handle::object)).wrapping_add(offset)
}

fn order(ordering: std::sync::atomic::Ordering) -> JavaResult<()> {
    fence(ordering);
    Ok(())
}

/// Accessed as volatile, which alone may be given any address: null has to fault as the machine makes it.
#[derive(Clone, Copy)]
#[repr(C, packed)]
struct Unaligned<T>(T);

fn get<T: Copy>(_: &Thread, _: Unused, base: Base, offset: usize) -> JavaResult<T> {
    // SAFETY: see the module.
    Ok(unsafe { (address(base, offset) as *const Unaligned<T>).read_volatile() }.0)
}

fn put<T>(_: &Thread, _: Unused, base: Base, offset: usize, value: T) -> JavaResult<()> {
    // SAFETY: see the module.
    unsafe { (address(base, offset) as *mut Unaligned<T>).write_volatile(Unaligned(value)) };
    Ok(())
}

fn get_volatile<T: Primitive>(_: &Thread, _: Unused, base: Base, offset: usize) -> JavaResult<T> {
    // SAFETY: see the module.
    Ok(unsafe { T::load(address(base, offset)) })
}

fn put_volatile<T: Primitive>(_: &Thread, _: Unused, base: Base, offset: usize, value: T) -> JavaResult<()> {
    // SAFETY: see the module.
    unsafe { value.store(address(base, offset)) };
    order(SeqCst)
}

trait Exchange: Copy + PartialEq {
    /// Returns what was there.
    ///
    /// # Safety
    /// `address` is writable and aligned.
    unsafe fn exchange(address: usize, expected: Self, value: Self) -> Self;
}

macro_rules! exchanged_through {
    ($($number:ty: $atomic:ty),*) => {$(
        impl Exchange for $number {
            unsafe fn exchange(address: usize, expected: Self, value: Self) -> Self {
                // SAFETY: `Unsafe` demands an aligned, valid address for an atomic access.
                let cell = unsafe { <$atomic>::from_ptr(address as _) };
                cell.compare_exchange(expected, value, SeqCst, SeqCst).unwrap_or_else(|found| found)
            }
        }
    )*};
}

exchanged_through!(u32: AtomicU32, u64: AtomicU64);

fn exchange<T: Exchange>(_: &Thread, _: Unused, base: Base, offset: usize, expected: T, value: T) -> JavaResult<T> {
    // SAFETY: see the module.
    Ok(unsafe { T::exchange(address(base, offset), expected, value) })
}

fn compare_and_set<T: Exchange>(
    thread: &Thread,
    this: Unused,
    base: Base,
    offset: usize,
    expected: T,
    value: T,
) -> JavaResult<bool> {
    Ok(exchange(thread, this, base, offset, expected, value)? == expected)
}

fn get_reference(thread: &Thread, _: Unused, base: Handle, offset: usize) -> JavaResult<Option<Handle>> {
    // SAFETY: see the module.
    Ok(unsafe { base.object().slot(offset) }.get().map(|object| thread.handle(object)))
}

fn put_reference(thread: &Thread, _: Unused, base: Handle, offset: usize, value: Option<Handle>) -> JavaResult<()> {
    // SAFETY: see the module.
    unsafe { thread.store_reference(base.object(), offset, value.map(Handle::object)) };
    Ok(())
}

fn put_reference_volatile(
    thread: &Thread,
    this: Unused,
    base: Handle,
    offset: usize,
    value: Option<Handle>,
) -> JavaResult<()> {
    put_reference(thread, this, base, offset, value)?;
    order(SeqCst)
}

fn get_uncompressed_object(thread: &Thread, _: Unused, address: *const usize) -> JavaResult<Option<Handle>> {
    // SAFETY: see the module.
    Ok(unsafe { Slot::root(address) }.get().map(|object| thread.handle(object)))
}

fn exchange_reference(
    thread: &Thread,
    _: Unused,
    base: Handle,
    offset: usize,
    expected: Option<Handle>,
    value: Option<Handle>,
) -> JavaResult<Option<Handle>> {
    // SAFETY: see the module.
    let slot = unsafe { base.object().slot(offset) };
    let found = slot.compare_and_exchange(expected.map(Handle::object), value.map(Handle::object));
    thread.mutator.write_barrier(base.object(), offset);
    Ok(found.map(|object| thread.handle(object)))
}

fn compare_and_set_reference(
    thread: &Thread,
    this: Unused,
    base: Handle,
    offset: usize,
    expected: Option<Handle>,
    value: Option<Handle>,
) -> JavaResult<bool> {
    Ok(exchange_reference(thread, this, base, offset, expected, value)? == expected)
}
