//! Direct references to objects, which the compiler keeps from crossing a safepoint.
//!
//! Objects move at safepoints, and everything that can reach one takes a `&Thread`. [`Thread::no_safepoint`] runs a
//! closure that cannot capture the thread, and gives it a token whose lifetime ends with the closure. An [`Oop`] borrows
//! that lifetime, so it is never stale.
//!
//! ```
//! # use vm_runtime::{Handle, Thread};
//! fn sum(thread: &Thread, bytes: Handle) -> u32 {
//!     thread.no_safepoint(|token| bytes.oop(token).elements::<u8>().iter().map(|&byte| u32::from(byte)).sum())
//! }
//! ```
//!
//! A reference cannot be returned from the region:
//!
//! ```compile_fail
//! # use vm_runtime::{Handle, Thread};
//! fn stale(thread: &Thread, bytes: Handle) -> usize {
//!     thread.no_safepoint(|token| bytes.oop(token)).length()
//! }
//! ```
//!
//! Nor can it, or what it lends, be stored outside:
//!
//! ```compile_fail,E0521
//! # use vm_runtime::{Handle, Thread};
//! fn stale(thread: &Thread, bytes: Handle) -> usize {
//!     let mut kept: &[u8] = &[];
//!     thread.no_safepoint(|token| kept = bytes.oop(token).elements());
//!     kept.len()
//! }
//! ```
//!
//! And nothing in the region can allocate, throw, block or call Java code:
//!
//! ```compile_fail,E0277
//! # use vm_runtime::{Handle, Thread, memory::strings};
//! fn stale(thread: &Thread, bytes: Handle) -> usize {
//!     thread.no_safepoint(|token| {
//!         let bytes = bytes.oop(token);
//!         _ = strings::new(thread, "this may collect");
//!         bytes.length()
//!     })
//! }
//! ```

use std::cell::Cell;
use std::marker::PhantomData;
use std::panic::RefUnwindSafe;

use vm_classfile::BasicType;
use vm_heap::{Object, Primitive, Scan, layout};

use super::bits::load_bits;
use crate::memory::handle::assert_holds;
use crate::{Class, ClassRef, Field, Handle, Meta, Thread};

thread_local! {
    /// Catches, in debug builds, what gets around the bound by asking for the current thread.
    static IS_IN_REGION: Cell<bool> = const { Cell::new(false) };
}

/// A closure that has not captured a [`Thread`].
///
/// Stable Rust has no auto traits of our own, so this borrows one that follows captures and references: a `Thread` is
/// not `RefUnwindSafe`, because of its cells. Metadata has cells too, and is declared to be.
#[diagnostic::on_unimplemented(message = "this closure could reach a safepoint, since it captures a `Thread`")]
pub trait Threadless: RefUnwindSafe {}

impl<T: RefUnwindSafe> Threadless for T {}
impl<T> RefUnwindSafe for Meta<T> {}
impl RefUnwindSafe for Class {}
impl RefUnwindSafe for Field {}

/// Proves that this thread reaches no safepoint during `'a`.
#[derive(Clone, Copy)]
pub struct NoSafepoint<'a>(&'a Thread);

impl Thread {
    /// Runs `body`, in which objects stay where they are.
    #[inline]
    pub fn no_safepoint<R>(&self, body: impl for<'a> FnOnce(NoSafepoint<'a>) -> R + Threadless) -> R {
        let was_in_region = cfg!(debug_assertions) && IS_IN_REGION.replace(true);
        let result = body(NoSafepoint(self));
        if cfg!(debug_assertions) {
            IS_IN_REGION.set(was_in_region);
        }
        result
    }
}

/// Call where a safepoint may come.
#[inline]
pub(crate) fn assert_safepoint_allowed() {
    debug_assert!(!IS_IN_REGION.get(), "a safepoint may come inside `no_safepoint`");
}

impl<'a> NoSafepoint<'a> {
    /// # Safety
    /// `object` has been read since the thread's last safepoint.
    #[inline]
    pub(crate) unsafe fn adopt(self, object: Object) -> Oop<'a> {
        Oop(object, PhantomData)
    }

    /// The way to keep an object beyond the region.
    #[inline]
    pub fn handle(self, object: Oop<'a>) -> Handle {
        self.0.handle(object.0)
    }
}

impl Handle {
    #[inline]
    pub fn oop(self, token: NoSafepoint<'_>) -> Oop<'_> {
        // SAFETY: the handle's slot is read now.
        unsafe { token.adopt(self.object()) }
    }
}

/// An object that does not move during `'a`. Equality is identity.
///
/// The accessors panic if the object lacks the field or element: that is a VM bug.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Oop<'a>(Object, PhantomData<*const &'a ()>);

impl<'a> Oop<'a> {
    /// For the tables that the collector itself updates.
    pub(super) fn object(self) -> Object {
        self.0
    }

    /// For printing, and as an identity within the region.
    pub fn address(self) -> usize {
        self.0.address()
    }

    #[inline]
    pub fn class(self) -> ClassRef {
        Class::of(self.0)
    }

    /// The class that a `java.lang.Class` stands for; `None` for any other object.
    pub fn mirrored_class(self) -> Option<ClassRef> {
        Class::mirrored_by(self.0)
    }

    /// In bytes, with the header.
    pub fn size(self) -> usize {
        self.0.size()
    }

    #[inline]
    pub fn length(self) -> usize {
        assert!(self.class().is_array(), "a {} is not an array", self.class());
        self.0.array_length()
    }

    /// A field of any type, in the low bits. A reference is its address. For a static field, this is the holder's mirror.
    #[inline]
    pub fn bits(self, field: &Field) -> u64 {
        assert!(field.is_in(self.0), "a {} has no field {field}", self.class());
        // SAFETY: the object has the field.
        unsafe { load_bits(self.0, field.offset as usize, field.basic_type()) }
    }

    #[inline]
    pub fn reference(self, field: &Field) -> Option<Oop<'a>> {
        assert!(field.basic_type() == BasicType::Reference, "{field} is not a reference");
        // SAFETY: a reference field holds null or an object, which stays in place as this one does.
        unsafe { Object::from_bits(self.bits(field) as usize) }.map(|object| Oop(object, PhantomData))
    }

    /// An element of any type, as [`Oop::bits`] gives a field.
    #[inline]
    pub fn element_bits(self, index: usize) -> u64 {
        assert!(index < self.length(), "element {index} is outside the array");
        let class = self.class();
        let offset = layout::ARRAY_BASE + (index << class.shape.element_shift);
        // SAFETY: the index is inside the array, whose class gives the type.
        unsafe { load_bits(self.0, offset, class.element_type().expect("it is an array")) }
    }

    pub fn element(self, index: usize) -> Option<Oop<'a>> {
        assert!(self.class().element_type() == Some(BasicType::Reference), "a {} holds no references", self.class());
        // SAFETY: as for a field.
        unsafe { Object::from_bits(self.element_bits(index) as usize) }.map(|object| Oop(object, PhantomData))
    }

    /// A primitive array's elements.
    pub fn elements<T: Primitive>(self) -> &'a [T] {
        assert_holds::<T>(&self.class());
        // SAFETY: the array has this many elements of this size, any bits are a `T`, and it stays in place during `'a`.
        unsafe { std::slice::from_raw_parts((self.address() + layout::ARRAY_BASE) as *const T, self.length()) }
    }

    /// Every object that this one refers to, a `Reference`'s referent too.
    pub fn for_each_referenced(self, mut visit: impl FnMut(Oop<'a>)) {
        self.0.for_each_strong_slot(|slot| {
            if let Some(object) = slot.get() {
                visit(Oop(object, PhantomData));
            }
        });
        if let Scan::Reference(_) = self.class().shape.scan
            && let Some(referent) = self.reference(&crate::library::field::REFERENT)
        {
            visit(referent);
        }
    }
}
