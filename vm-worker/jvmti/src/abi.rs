//! Turns a plain Rust function into one that an agent calls with its `jvmtiEnv*` first, and carries values across.
//!
//! The function is `fn(&Call, arguments...) -> Result`, or `fn(&Environment, arguments...)` if it needs no thread. Its
//! thunk checks the environment, the phase and the capability, enters the VM and converts the arguments.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ffi::{CStr, c_char};
use std::ptr::{self, NonNull};

use vm_classfile::text;
use vm_runtime::native::Function;
use vm_runtime::{Class, ClassRef, FieldRef, Handle, Meta, MethodRef, Thread};

use crate::capabilities::Capabilities;
use crate::environment::{self, Environment};
use crate::error::{self, Error, Result, require};

/// A JNI reference as C has it.
pub type Reference = usize;

/// In a method's ID: it stands for that very method, which is obsolete. JNI looks only at the lower half.
const OBSOLETE: usize = 1 << 32;

/// A call on a thread of the VM. The handles that it makes are freed, but for those that it exports.
pub struct Call<'a> {
    pub environment: &'static Environment,
    pub thread: &'a Thread,
    exports: RefCell<Vec<(*mut Reference, Handle)>>,
}

impl Call<'_> {
    /// The agent gets a local reference there.
    pub fn export(&self, out: Out<Reference>, object: impl Into<Option<Handle>>) -> Result {
        if let Some(object) = object.into() {
            self.exports.borrow_mut().push((out.0.as_ptr(), object));
        }
        out.set(0)
    }

    pub fn export_all(&self, count: Out<i32>, array: Out<*mut Reference>, objects: Vec<Handle>) -> Result {
        let slots = array.set_array(count, vec![0; objects.len()])?;
        slots.iter_mut().zip(objects).try_for_each(|(slot, object)| self.export(Out::to(slot), object))
    }

    pub fn export_classes(&self, count: Out<i32>, array: Out<*mut Reference>, classes: &[ClassRef]) -> Result {
        self.export_all(count, array, classes.iter().map(|class| class.java_class(self.thread)).collect())
    }
}

/// Where a result goes.
pub struct Out<T>(NonNull<T>);

impl<T> Out<T> {
    /// A part of what the agent has passed or will be given, which outlives the call.
    pub fn to(place: &mut T) -> Out<T> {
        Out(place.into())
    }

    pub fn set(self, value: T) -> Result {
        self.write(value);
        Ok(())
    }

    pub fn write<'a>(self, value: T) -> &'a mut T {
        // SAFETY: the agent has passed the address of a `T`.
        unsafe {
            self.0.write(value);
            &mut *self.0.as_ptr()
        }
    }
}

impl<T> Out<*mut T> {
    /// The agent frees the array.
    pub fn set_array<'a>(self, count: Out<i32>, items: Vec<T>) -> Result<&'a mut [T]> {
        count.set(items.len() as i32)?;
        let array = allocate_array(items)?;
        self.set(array.as_mut_ptr()).map(|()| array)
    }
}

impl Out<*mut u8> {
    pub fn set_text(self, text: &str) -> Result {
        self.set(allocate_text(text)?)
    }
}

/// For a result that the agent may not want, and that may be null.
pub fn set_optional_text(out: Option<Out<*mut u8>>, text: Option<&str>) -> Result {
    out.map_or(Ok(()), |out| out.set(text.map_or(Ok(ptr::null_mut()), allocate_text)?))
}

/// What `Deallocate` frees.
pub fn allocate(size: usize) -> Result<NonNull<u8>> {
    // SAFETY: `malloc` has no preconditions.
    NonNull::new(unsafe { libc::malloc(size.max(1)) }.cast()).ok_or(Error::OutOfMemory)
}

pub fn allocate_array<'a, T>(items: Vec<T>) -> Result<&'a mut [T]> {
    let (start, count) = (allocate(size_of_val(&*items))?.cast::<T>(), items.len());
    // SAFETY: the block has room for the items, and `malloc` aligns it for any of them.
    unsafe {
        items.into_iter().enumerate().for_each(|(index, item)| start.add(index).write(item));
        Ok(std::slice::from_raw_parts_mut(start.as_ptr(), count))
    }
}

pub fn allocate_text(text: &str) -> Result<*mut u8> {
    Ok(allocate_array(c_text(text))?.as_mut_ptr())
}

/// In modified UTF-8, with its terminator.
pub fn c_text(text: &str) -> Vec<u8> {
    [&*text::to_modified_utf8(text), &[0]].concat()
}

/// An array that the agent passes.
pub struct Items<T>(NonNull<T>);

impl<T> Items<T> {
    pub fn take<'a>(self, count: i32) -> Result<&'a [T]> {
        let count = usize::try_from(count).map_err(|_| Error::IllegalArgument)?;
        // SAFETY: the agent passes as many items as it says.
        Ok(unsafe { std::slice::from_raw_parts(self.0.as_ptr(), count) })
    }

    /// For a buffer to fill.
    pub fn fill(self, items: impl IntoIterator<Item = T>) {
        // SAFETY: the caller gives no more items than the agent has made room for.
        items.into_iter().enumerate().for_each(|(index, item)| unsafe { self.0.add(index).write(item) });
    }
}

/// An ID stays the same when its method is redefined. Only a method whose code has changed under a frame gets its own.
pub fn method_id(method: MethodRef) -> usize {
    if method.is_obsolete() { method.address() as usize | OBSOLETE } else { method.first_version().address() as usize }
}

pub trait Parameter: Sized {
    type Raw;

    /// # Safety
    /// `raw` is what the specification allows an agent to pass for this type. A thread is running.
    unsafe fn from_raw(thread: Option<&Thread>, raw: Self::Raw) -> Result<Self>;
}

/// Converts an item of an array, or a field of a structure, that the agent has passed.
pub fn convert<T: Parameter>(thread: Option<&Thread>, raw: T::Raw) -> Result<T> {
    // SAFETY: agents are trusted, and a `Call`'s thread is running.
    unsafe { T::from_raw(thread, raw) }
}

macro_rules! parameters {
    ($($(<$generic:ident>)? [$type:ty] from $raw:ty => |$thread:pat_param, $value:ident| $converted:expr;)*) => {$(
        impl$(<$generic>)? Parameter for $type {
            type Raw = $raw;

            unsafe fn from_raw($thread: Option<&Thread>, $value: $raw) -> Result<Self> {
                // SAFETY: the agent has passed what JVMTI's specification asks for this type.
                #[allow(unused_unsafe)]
                unsafe { $converted }
            }
        }
    )*};
}

parameters! {
    [i32] from i32 => |_, raw| Ok(raw);
    [i64] from i64 => |_, raw| Ok(raw);
    [usize] from usize => |_, raw| Ok(raw);
    [f32] from f32 => |_, raw| Ok(raw);
    [f64] from f64 => |_, raw| Ok(raw);
    [bool] from u8 => |_, raw| Ok(raw != 0);
    <T> [Option<Out<T>>] from *mut T => |_, raw| Ok(NonNull::new(raw).map(Out));
    <T> [Out<T>] from *mut T => |_, raw| NonNull::new(raw).map(Out).ok_or(Error::NullPointer);
    <T> [Option<Items<T>>] from *mut T => |_, raw| Ok(NonNull::new(raw).map(Items));
    <T> [Items<T>] from *mut T => |_, raw| NonNull::new(raw).map(Items).ok_or(Error::NullPointer);
    [Option<String>] from *const c_char => |_, raw| Ok((!raw.is_null()).then(|| decode(CStr::from_ptr(raw)).into()));
    [String] from *const c_char => |thread, raw| Option::from_raw(thread, raw)?.ok_or(Error::NullPointer);
    [Option<Handle>] from Reference => |thread, raw| Ok(thread.and_then(|thread| thread.resolve_reference(raw)));
    [Handle] from Reference => |thread, raw| Option::from_raw(thread, raw)?.ok_or(Error::InvalidObject);
    [Option<ClassRef>] from Reference => |thread, raw| {
        let mirror: Option<Handle> = Option::from_raw(thread, raw)?;
        mirror.map(|mirror| Class::mirrored_by(mirror.object()).ok_or(Error::InvalidClass)).transpose()
    };
    [ClassRef] from Reference => |thread, raw| Option::from_raw(thread, raw)?.ok_or(Error::InvalidClass);
    [FieldRef] from usize => |_, raw| Meta::from_address(raw as u32).ok_or(Error::InvalidFieldid);
    [MethodRef] from usize => |_, raw| {
        let method: MethodRef = Meta::from_address(raw as u32).ok_or(Error::InvalidMethodid)?;
        Ok(if raw & OBSOLETE == 0 { method.newest() } else { method })
    };
}

fn decode(bytes: &CStr) -> Cow<'_, str> {
    text::from_modified_utf8(bytes.to_bytes()).unwrap_or_else(|| bytes.to_string_lossy())
}

fn admit(environment: Option<&'static Environment>, phases: u32, needed: u64) -> Result<&'static Environment> {
    let environment = environment.filter(|it| it.is_valid()).ok_or(Error::InvalidEnvironment)?;
    require(environment::phase().is_among(phases), Error::WrongPhase)?;
    environment.require(Capabilities::from_bits_retain(needed)).map(|()| environment)
}

/// Runs `body` in the VM, whether the thread comes from an agent's code or from the VM's own.
pub fn running<R>(thread: &Thread, body: impl FnOnce() -> R) -> R {
    let was_foreign = thread.enter_vm();
    let result = body();
    if was_foreign {
        thread.leave_vm();
    }
    result
}

/// An exception that was pending in the agent's JNI code is pending again afterwards.
fn in_vm(environment: &'static Environment, body: impl FnOnce(&Call) -> Result) -> Result {
    let run = |thread: &Thread| {
        let perform = || {
            let (pending, call) = (thread.take_exception(), Call { environment, thread, exports: RefCell::default() });
            let result = body(&call);
            if let Some(exception) = pending {
                let _ = thread.throw_object(exception);
            }
            let exports = call.exports.into_inner().into_iter();
            (result, exports.map(|(place, object)| (place as usize, object.object())).collect::<Vec<_>>())
        };
        // SAFETY: `body` hands out handles only through the exports, which have become objects by the end.
        let (result, exports) = unsafe { thread.unchecked_scope(perform) };
        for (place, object) in exports {
            // SAFETY: the place was an `Out`, and no safepoint has passed since the object was read.
            unsafe { (place as *mut Reference).write(thread.handle(object).address()) };
        }
        result
    };
    Thread::with_current(|thread| running(thread, || run(thread))).unwrap_or(Err(Error::UnattachedThread))
}

/// A function that can be given a thunk. `Signature` only tells the implementations apart.
pub trait Entry<Signature, const PHASES: u32, const NEEDED: u64> {
    const THUNK: Function;
}

/// The function must be a plain `fn` item, or a closure that captures nothing.
pub const fn thunk<const PHASES: u32, const NEEDED: u64, S, F: Entry<S, PHASES, NEEDED> + Copy>(_: F) -> Function {
    F::THUNK
}

macro_rules! entries {
    ($(($($Type:ident $argument:ident),*))*) => {$(
        entries!(@one Call<'static>, &Call, ($($Type $argument),*), |environment, function| {
            in_vm(environment, |call| function(call, $(convert(Some(call.thread), $argument)?),*))
        });
        entries!(@one Environment, &'static Environment, ($($Type $argument),*), |environment, function| {
            function(environment, $(convert(None, $argument)?),*)
        });
    )*};
    (@one $Marker:ty, $Context:ty, ($($Type:ident $argument:ident),*), |$environment:ident, $function:ident| $body:block) => {
        impl<F, $($Type: Parameter,)* const PHASES: u32, const NEEDED: u64> Entry<($Marker, $($Type),*), PHASES, NEEDED> for F
        where
            F: Fn($Context, $($Type),*) -> Result,
        {
            const THUNK: Function = {
                extern "C" fn enter<F, $($Type: Parameter,)* const PHASES: u32, const NEEDED: u64>(
                    environment: Option<&'static Environment>,
                    $($argument: $Type::Raw),*
                ) -> i32
                where
                    F: Fn($Context, $($Type),*) -> Result,
                {
                    const { assert!(size_of::<F>() == 0, "a thunk has no room for captured state") };
                    // SAFETY: `F` has no bytes.
                    let $function = unsafe { std::mem::zeroed::<F>() };
                    error::code(admit(environment, PHASES, NEEDED).and_then(|$environment| $body))
                }
                Function(enter::<F, $($Type,)* PHASES, NEEDED> as *const ())
            };
        }
    };
}

entries! {
    ()
    (A a)
    (A a, B b)
    (A a, B b, C c)
    (A a, B b, C c, D d)
    (A a, B b, C c, D d, E e)
}
