//! JNI's types, as the parameters and results of thunks.

use std::borrow::Cow;
use std::ffi::{CStr, c_char};

use vm_classfile::{BasicType, text};
use vm_heap::Primitive;
use vm_runtime::memory::strings;
use vm_runtime::native::{Argument, Outcome};
use vm_runtime::{Handle, JavaResult, Meta, Thread, Value, exception};

use super::loans;

pub(super) const OK: i32 = 0;
pub(super) const FAILED: i32 = -1;
/// The entries of the function table, the reserved ones too.
pub(super) const LENGTH: usize = 236;

/// What a typed family has a function for.
pub(super) trait JavaType: Argument + Outcome {
    /// C code often calls a method through the function for another type of result, so this takes any value.
    fn from_value(value: Value) -> Self;
    fn into_value(self) -> Value;
}

pub(super) trait Element {
    const TYPE: BasicType;
    type Stored: Primitive;
}

macro_rules! primitives {
    ($($type:ty: $basic_type:ident in $stored:ty, $variant:ident, $from_bits:expr;)*) => {$(
        impl JavaType for $type {
            fn from_value(value: Value) -> Self {
                $from_bits(value.bits())
            }

            fn into_value(self) -> Value {
                Value::$variant(self.into())
            }
        }

        impl Element for $type {
            const TYPE: BasicType = BasicType::$basic_type;
            type Stored = $stored;
        }
    )*};
}

primitives! {
    // A `jboolean` may hold any byte. A field keeps its lowest bit.
    u8: Boolean in u8, Int, |bits| bits as u8;
    i8: Byte in u8, Int, |bits| bits as i8;
    u16: Char in u16, Int, |bits| bits as u16;
    i16: Short in u16, Int, |bits| bits as i16;
    i32: Int in u32, Int, |bits| bits as i32;
    i64: Long in u64, Long, |bits| bits as i64;
    f32: Float in u32, Float, |bits| f32::from_bits(bits as u32);
    f64: Double in u64, Double, f64::from_bits;
}

impl JavaType for Option<Handle> {
    fn from_value(value: Value) -> Self {
        if let Value::Reference(reference) = value { reference } else { None }
    }

    fn into_value(self) -> Value {
        self.into()
    }
}

impl JavaType for () {
    fn from_value(_: Value) {}

    fn into_value(self) -> Value {
        Value::Void
    }
}

/// A `jmethodID` or a `jfieldID`.
pub(super) struct Id<T>(pub Meta<T>);

impl<T> Argument for Id<T> {
    type Raw = usize;

    unsafe fn from_raw(thread: &Thread, raw: usize) -> JavaResult<Self> {
        // SAFETY: an ID is good while its class is loaded.
        thread.non_null(unsafe { Meta::from_address(raw as u32) }.map(Id))
    }
}

impl<T> Outcome for Id<T> {
    type Raw = usize;
    const FAILURE: usize = 0;

    fn into_raw(self, thread: &Thread, release: impl FnOnce()) -> usize {
        (self.0.address() as usize).into_raw(thread, release)
    }
}

/// A `jint` that is negative along with an exception.
pub(super) struct Status(pub i32);

impl Outcome for Status {
    type Raw = i32;
    const FAILURE: i32 = FAILED;

    fn into_raw(self, thread: &Thread, release: impl FnOnce()) -> i32 {
        self.0.into_raw(thread, release)
    }
}

/// A `const char*` that is null or in modified UTF-8. Any other bytes are taken for standard UTF-8.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct CText(*const c_char);

impl CText {
    pub(crate) fn get(&self) -> Option<Cow<'_, str>> {
        let bytes = self.bytes()?;
        Some(text::from_modified_utf8(bytes).unwrap_or_else(|| String::from_utf8_lossy(bytes)))
    }

    fn bytes(&self) -> Option<&[u8]> {
        // SAFETY: a `CText` comes only from C code, which passes null or a C string.
        (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) }.to_bytes())
    }

    /// As a `java.lang.String`, which has the same characters as on HotSpot whatever the bytes are.
    pub(super) fn java_string(&self, thread: &Thread) -> JavaResult<Option<Handle>> {
        self.bytes().map(|bytes| strings::from_utf16(thread, &text::units_of_c_string(bytes))).transpose()
    }

    pub(crate) fn or_empty(&self) -> Cow<'_, str> {
        self.get().unwrap_or_default()
    }
}

impl Argument for CText {
    type Raw = CText;

    unsafe fn from_raw(_: &Thread, raw: CText) -> JavaResult<CText> {
        Ok(raw)
    }
}

/// The `jboolean* isCopy` of a function that lends C code the contents of an object.
pub(super) struct IsCopy(*mut u8);

impl Argument for IsCopy {
    type Raw = *mut u8;

    unsafe fn from_raw(_: &Thread, raw: *mut u8) -> JavaResult<IsCopy> {
        Ok(IsCopy(raw))
    }
}

impl IsCopy {
    pub(super) fn set(self, is_copy: bool) {
        if !self.0.is_null() {
            // SAFETY: C code passes null or a `jboolean`'s address.
            unsafe { self.0.write(is_copy.into()) };
        }
    }

    /// A string's units, followed by a zero.
    pub(super) fn lend_text<T: Primitive>(self, thread: &Thread, mut units: Vec<T>) -> JavaResult<*mut T> {
        units.push(T::default());
        self.lend_copy(thread, copy_for_c(&units))
    }

    /// Takes what [`copy_for_c`] gave.
    pub(super) fn lend_copy<T>(self, thread: &Thread, copy: *mut T) -> JavaResult<*mut T> {
        if copy.is_null() {
            return Err(exception::out_of_memory(thread, "C heap space"));
        }
        self.set(true);
        Ok(copy)
    }
}

/// Null if there is no memory.
pub(super) fn copy_for_c<T: Primitive>(values: &[T]) -> *mut T {
    let copy = loans::allocate(size_of_val(values)).cast::<T>();
    if !copy.is_null() {
        // SAFETY: the block is new, has room for the values, and is aligned for any type.
        unsafe { copy.copy_from_nonoverlapping(values.as_ptr(), values.len()) };
    }
    copy
}

/// The `length` indices from `start` on, if they are all below `limit`.
pub(super) fn region(start: i32, length: i32, limit: usize) -> Option<std::ops::Range<usize>> {
    let (start, length) = (usize::try_from(start).ok()?, usize::try_from(length).ok()?);
    (start + length <= limit).then_some(start..start + length)
}
