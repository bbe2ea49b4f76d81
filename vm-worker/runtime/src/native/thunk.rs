//! Turns a plain Rust function into one that C can call with a `JNIEnv*` first.
//!
//! The function is `fn(&Thread, arguments...) -> JavaResult<result>`. Its thunk enters the VM, converts the arguments,
//! frees the handles that the function made, and returns zero if it threw.

use vm_heap::Object;

use crate::native::Function;
use crate::{Class, ClassRef, Handle, JavaResult, Thread, library};

/// `Handle` and `ClassRef` throw `NullPointerException` for null. Take a `usize` to get a JNI reference as it is.
pub trait Argument: Sized {
    type Raw;

    /// # Safety
    /// `raw` is what JNI's rules allow C code to pass for this type.
    unsafe fn from_raw(thread: &Thread, raw: Self::Raw) -> JavaResult<Self>;
}

pub trait Outcome {
    type Raw;
    /// What is returned along with an exception.
    const FAILURE: Self::Raw;

    /// `release` frees the function's handles, and is called exactly once.
    fn into_raw(self, thread: &Thread, release: impl FnOnce()) -> Self::Raw;
}

macro_rules! passed_as_they_are {
    ($($(<$parameter:ident>)? [$plain:ty] = $zero:expr;)*) => {$(
        impl$(<$parameter>)? Argument for $plain {
            type Raw = $plain;

            #[inline]
            unsafe fn from_raw(_: &Thread, raw: $plain) -> JavaResult<$plain> {
                Ok(raw)
            }
        }

        impl$(<$parameter>)? Outcome for $plain {
            type Raw = $plain;
            const FAILURE: $plain = $zero;

            #[inline]
            fn into_raw(self, _: &Thread, release: impl FnOnce()) -> $plain {
                release();
                self
            }
        }
    )*};
}

passed_as_they_are! {
    [()] = ();
    [i8] = 0;
    [u8] = 0;
    [i16] = 0;
    [u16] = 0;
    [i32] = 0;
    [u32] = 0;
    [i64] = 0;
    [u64] = 0;
    [usize] = 0;
    [f32] = 0.0;
    [f64] = 0.0;
    <T> [*const T] = std::ptr::null();
    <T> [*mut T] = std::ptr::null_mut();
}

impl Argument for bool {
    type Raw = u8;

    #[inline]
    unsafe fn from_raw(_: &Thread, raw: u8) -> JavaResult<bool> {
        Ok(raw != 0)
    }
}

impl Outcome for bool {
    type Raw = u8;
    const FAILURE: u8 = 0;

    #[inline]
    fn into_raw(self, _: &Thread, release: impl FnOnce()) -> u8 {
        release();
        self.into()
    }
}

impl Argument for Option<Handle> {
    type Raw = usize;

    #[inline]
    unsafe fn from_raw(thread: &Thread, raw: usize) -> JavaResult<Self> {
        // SAFETY: JNI lets C code pass only null or a live reference for an object.
        Ok(unsafe { thread.resolve_reference(raw) })
    }
}

impl Argument for Handle {
    type Raw = usize;

    #[inline]
    unsafe fn from_raw(thread: &Thread, raw: usize) -> JavaResult<Self> {
        // SAFETY: JNI lets C code pass only null or a live reference for an object.
        thread.non_null(unsafe { thread.resolve_reference(raw) })
    }
}

impl Argument for Option<ClassRef> {
    type Raw = usize;

    #[inline]
    unsafe fn from_raw(thread: &Thread, raw: usize) -> JavaResult<Self> {
        // SAFETY: JNI lets C code pass only null or a live reference for an object.
        let Some(mirror) = (unsafe { thread.resolve_reference(raw) }) else { return Ok(None) };
        let not_a_class =
            || thread.throw(&library::error::ILLEGAL_ARGUMENT, format!("a {} is not a class", mirror.class()));
        Class::mirrored_by(mirror.object()).ok_or_else(not_a_class).map(Some)
    }
}

impl Argument for ClassRef {
    type Raw = usize;

    #[inline]
    unsafe fn from_raw(thread: &Thread, raw: usize) -> JavaResult<Self> {
        // SAFETY: JNI lets C code pass only null or a live reference for an object.
        thread.non_null(unsafe { Option::<ClassRef>::from_raw(thread, raw) }?)
    }
}

macro_rules! returned_as_references {
    ($($reference:ty => $object:expr;)*) => {$(
        impl Outcome for $reference {
            type Raw = usize;
            const FAILURE: usize = 0;

            #[inline]
            fn into_raw(self, thread: &Thread, release: impl FnOnce()) -> usize {
                let object: fn(Self) -> Option<Object> = $object;
                let object = object(self);
                release();
                object.map_or(0, |object| thread.handle(object).address())
            }
        }
    )*};
}

returned_as_references! {
    Handle => |handle| Some(handle.object());
    Option<Handle> => |handle| handle.map(Handle::object);
    ClassRef => |class| class.mirror.object();
    Option<ClassRef> => |class| class?.mirror.object();
}

/// A function that can be given a thunk. `Signature` only tells the implementations apart.
pub trait Entry<Signature> {
    const THUNK: Function;
}

/// The function must be a plain `fn` item, or a closure that captures nothing.
pub const fn thunk<Signature, F: Entry<Signature> + Copy>(_function: F) -> Function {
    F::THUNK
}

macro_rules! entries {
    ($(($($Type:ident $argument:ident),*))*) => {$(
        impl<F, R: Outcome, $($Type: Argument),*> Entry<(R, $($Type),*)> for F
        where
            F: Fn(&Thread, $($Type),*) -> JavaResult<R>,
        {
            const THUNK: Function = {
                unsafe extern "C" fn enter<F, R: Outcome, $($Type: Argument),*>(
                    thread: &Thread,
                    $($argument: $Type::Raw),*
                ) -> R::Raw
                where
                    F: Fn(&Thread, $($Type),*) -> JavaResult<R>,
                {
                    const { assert!(size_of::<F>() == 0, "a thunk has no room for captured state") };
                    let was_foreign = thread.enter_vm();
                    let mark = thread.handles.mark();
                    // SAFETY: `F` has no bytes, C keeps JNI's rules, and no handle outlives the release.
                    let raw = unsafe {
                        let call = || std::mem::zeroed::<F>()(thread, $($Type::from_raw(thread, $argument)?),*);
                        match call() {
                            Ok(result) => result.into_raw(thread, || thread.handles.release(mark)),
                            Err(_) => {
                                thread.handles.release(mark);
                                R::FAILURE
                            }
                        }
                    };
                    if was_foreign {
                        thread.leave_vm();
                    }
                    raw
                }
                Function(enter::<F, R, $($Type),*> as *const ())
            };
        }
    )*};
}

entries! {
    ()
    (A a)
    (A a, B b)
    (A a, B b, C c)
    (A a, B b, C c, D d)
    (A a, B b, C c, D d, E e)
    (A a, B b, C c, D d, E e, G g)
    (A a, B b, C c, D d, E e, G g, H h)
    (A a, B b, C c, D d, E e, G g, H h, I i)
    (A a, B b, C c, D d, E e, G g, H h, I i, J j)
    (A a, B b, C c, D d, E e, G g, H h, I i, J j, K k)
    (A a, B b, C c, D d, E e, G g, H h, I i, J j, K k, L l)
}

/// Exports functions from the executable under C names, each through its thunk: `JVM_Name => function,`.
#[macro_export]
macro_rules! export {
    ($($symbol:ident => $function:expr,)*) => {$(
        const _: () = {
            static THUNK: $crate::native::Function = $crate::native::thunk($function);
            $crate::exported_jump!($symbol, THUNK);
        };
    )*};
}
