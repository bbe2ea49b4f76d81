//! Throwing. An exception in flight is the thread's pending exception, and Rust code carries a [`Thrown`].

mod pending;

use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};

pub use pending::{JavaResult, Thrown};

use crate::class::describe;
use crate::events::Channel;
use crate::library::{KnownClass, class, error, field};
use crate::memory::{allocate, strings};
use crate::stack::trace;
use crate::{Class, Handle, Root, Thread, Value, process};

/// The VM has run out of room, and is about to throw. The thread may be a compiler's.
pub static OUT_OF_MEMORY: Channel<fn(&Thread, message: &str)> = Channel::new();

/// Thrown when there is no room even for an error. It has no stack trace.
static LAST_RESORT: OnceLock<Root> = OnceLock::new();
static CAN_THROW: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// Set while an error is made without running Java code, which must not recurse.
    static IS_FILLING_ERROR: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

impl Thread {
    pub fn throw(&self, class: &KnownClass, message: impl AsRef<str>) -> Thrown {
        self.throw_with_cause(class, message, None)
    }

    pub(crate) fn throw_with_cause(
        &self,
        class: &KnownClass,
        message: impl AsRef<str>,
        cause: Option<Handle>,
    ) -> Thrown {
        let Ok(()) = self.require_java() else { return Thrown(()) };
        check_can_throw(class, message.as_ref());
        self.scope(|| {
            self.throw_built(strings::new(self, message.as_ref()).and_then(|message| {
                let exception = construct(self, class, "(Ljava/lang/String;)V", &[message.into()])?;
                if cause.is_some() {
                    exception.set_reference(self, &field::THROWABLE_CAUSE, cause);
                }
                Ok(exception)
            }))
        })
    }

    pub fn throw_without_message(&self, class: &KnownClass) -> Thrown {
        let Ok(()) = self.require_java() else { return Thrown(()) };
        check_can_throw(class, "");
        self.scope(|| self.throw_built(construct(self, class, "()V", &[])))
    }

    /// Throws `NullPointerException` for `None`.
    #[inline]
    pub fn non_null<T>(&self, value: Option<T>) -> JavaResult<T> {
        value.ok_or_else(|| self.throw_without_message(&error::NULL_POINTER))
    }
}

/// Until `String` and `Throwable` work, an exception can only end the start-up.
fn check_can_throw(class: &KnownClass, message: &str) {
    if !CAN_THROW.load(Acquire) {
        process::fail(&format!("{}: {message}", class.name.replace('/', ".")));
    }
}

/// Makes an exception with the constructor that has this descriptor.
pub fn construct(thread: &Thread, class: &KnownClass, descriptor: &str, arguments: &[Value]) -> JavaResult<Handle> {
    thread.take_exception();
    let class = class.load(thread)?;
    let exception = allocate::instantiate(thread, &class)?;
    let constructor = class.declared_method("<init>", descriptor);
    let constructor = constructor.unwrap_or_else(|| panic!("{class} has no constructor {descriptor}"));
    constructor.invoke(thread, &[&[exception.into()], arguments].concat())?;
    Ok(exception)
}

pub fn message(thread: &Thread, exception: Handle) -> Option<String> {
    exception.get_reference(thread, &field::THROWABLE_MESSAGE).map(|message| strings::to_text(thread, message))
}

/// Its class and its message, as `Throwable.toString` has them unless overridden.
pub fn headline(thread: &Thread, exception: Handle) -> String {
    let class = exception.class();
    message(thread, exception).map_or_else(|| class.external_name(), |message| format!("{class}: {message}"))
}

/// Takes the pending exception, and gives its stack trace and causes without running Java code, which may not work yet.
pub fn describe_pending(thread: &Thread) -> String {
    let cause_of = |exception: &Handle| {
        exception.get_reference(thread, &field::THROWABLE_CAUSE).filter(|cause| cause != exception)
    };
    let describe = |exception: Handle| {
        let frames = trace::recorded(thread, exception).into_iter().map(|(method, bci)| {
            format!("\n\tat {}.{}(line {})", method.holder, method.name(), method.line_at(bci).unwrap_or(0))
        });
        headline(thread, exception) + &frames.collect::<String>()
    };
    let chain: Vec<String> = std::iter::successors(thread.take_exception(), cause_of).take(16).map(describe).collect();
    chain.join("\nCaused by: ")
}

/// Call once `String` and `Throwable` are initialized. Loads what throwing needs when there is no memory or no stack.
pub(crate) fn prepare(thread: &Thread) -> JavaResult<()> {
    CAN_THROW.store(true, Release);
    error::STACK_OVERFLOW.load(thread)?.initialize(thread)?;
    let error = allocate::instantiate(thread, &*error::OUT_OF_MEMORY.load(thread)?)?;
    error.set_reference(thread, &field::THROWABLE_MESSAGE, strings::new(thread, "Java heap space")?);
    LAST_RESORT.get_or_init(|| Root::new(error));
    Ok(())
}

pub fn out_of_memory(thread: &Thread, message: &str) -> Thrown {
    for listener in OUT_OF_MEMORY.listeners() {
        listener(thread, message);
    }
    thread.mutator.with_reserve(|| throw_unconstructed(thread, &error::OUT_OF_MEMORY, Some(message)))
}

pub(crate) fn stack_overflow(thread: &Thread) -> Thrown {
    throw_unconstructed(thread, &error::STACK_OVERFLOW, None)
}

/// Throws an error without running its constructor.
fn throw_unconstructed(thread: &Thread, class: &KnownClass, message: Option<&str>) -> Thrown {
    let Ok(()) = thread.require_java() else { return Thrown(()) };
    crate::library::threads::forget_scoped_values(thread);
    let last_resort = || match LAST_RESORT.get().and_then(|root| root.get(thread)) {
        Some(error) => thread.throw_object(error),
        None => process::fail(&format!("{} at start-up: the heap or the stack is too small", class.name)),
    };
    if LAST_RESORT.get().is_none() || IS_FILLING_ERROR.replace(true) {
        return last_resort();
    }
    let build = || {
        let error = allocate::instance(thread, class)?;
        let message = message.map(|message| strings::new(thread, message)).transpose()?;
        error.set_reference(thread, &field::THROWABLE_MESSAGE, message);
        let unassigned = class::THROWABLE.java_class(thread).get_value(thread, &field::THROWABLE_UNASSIGNED_STACK);
        error.set_value(thread, &field::THROWABLE_STACK_TRACE, unassigned);
        trace::fill_in(thread, error).map(|()| error)
    };
    let thrown = thread.scope(|| thread.throw_built(build()));
    IS_FILLING_ERROR.set(false);
    thrown
}

#[cold]
pub(crate) fn division_by_zero(thread: &Thread) -> Thrown {
    thread.throw(&error::ARITHMETIC, "/ by zero")
}

pub(crate) fn failed_cast(thread: &Thread, actual: &Class, wanted: &Class) -> Thrown {
    let homes = describe::homes(thread, actual, wanted);
    thread.throw(&error::CLASS_CAST, format!("class {actual} cannot be cast to class {wanted} ({homes})"))
}
