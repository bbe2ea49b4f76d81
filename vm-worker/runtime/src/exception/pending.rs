//! The thread's pending exception, and the [`Thrown`] by which Rust code carries it. Nothing here makes an exception.

use crate::library::KnownClass;
use crate::{Handle, Thread};

/// Says that an exception is pending, or on a service thread that the operation needs a Java thread.
#[derive(Debug)]
#[must_use]
pub struct Thrown(pub(super) ());

pub type JavaResult<T> = Result<T, Thrown>;

impl Thread {
    pub fn throw_object(&self, exception: Handle) -> Thrown {
        self.stack.pending_exception.set(Some(exception.object()));
        Thrown(())
    }

    /// Throws the exception, or what was thrown while it was made.
    pub fn throw_built(&self, exception: JavaResult<Handle>) -> Thrown {
        exception.map_or_else(|thrown| thrown, |exception| self.throw_object(exception))
    }

    /// Leaves the exception pending.
    pub fn exception(&self) -> Option<Handle> {
        self.stack.pending_exception.get().map(|exception| self.handle(exception))
    }

    pub fn take_exception(&self) -> Option<Handle> {
        self.stack.pending_exception.take().map(|exception| self.handle(exception))
    }

    /// Takes the pending exception if it is an instance of the class.
    pub fn catch(&self, class: &KnownClass) -> Option<Handle> {
        self.exception().filter(|exception| class.is_supertype_of(&exception.class()))?;
        self.take_exception()
    }

    /// For use after compiled or C code, which gives no other sign.
    #[inline]
    pub fn check_exception(&self) -> JavaResult<()> {
        if self.stack.pending_exception.get().is_none() { Ok(()) } else { Err(Thrown(())) }
    }

    /// Fails quietly on a service thread.
    pub(crate) fn require_java(&self) -> JavaResult<()> {
        if self.can_run_java() { Ok(()) } else { Err(Thrown(())) }
    }
}
