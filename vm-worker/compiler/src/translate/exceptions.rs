//! Throws, and the safepoints that may throw. A handler is found by testing the exception's class, frame by frame.

use vm_classfile::bytecode::{Instruction, decode};
use vm_classfile::{BasicType, Handler, Kind};

use super::frame::Activation;
use super::{Flow, Stop, Translator};
use crate::abi::RuntimeCall;
use crate::graph::{Access, Exit, Node, OnException, Op, Place, Type, Value};
use crate::output::{Reason, Resume};
use crate::vm::ClassId;

fn class_thrown_by(call: RuntimeCall) -> Option<&'static str> {
    Some(match call {
        RuntimeCall::ThrowNullPointer => "java/lang/NullPointerException",
        RuntimeCall::ThrowDivisionByZero => "java/lang/ArithmeticException",
        RuntimeCall::ThrowIndexOutOfBounds => "java/lang/ArrayIndexOutOfBoundsException",
        RuntimeCall::ThrowClassCast => "java/lang/ClassCastException",
        RuntimeCall::ThrowArrayStore => "java/lang/ArrayStoreException",
        _ => return None,
    })
}

/// Whether the handler begins by putting its exception where nothing reads it.
fn discards_exception(activation: &Activation, handler: &Handler) -> bool {
    matches!(
        decode(&activation.code().bytes, handler.handler),
        Ok((Instruction::Store(_, local), next)) if !activation.outline.liveness.is_live(next, local.into())
    )
}

impl Translator<'_> {
    /// Whether an exception here has anything to do in this compiled frame: a handler to try, a lock to release, or a
    /// debugger to tell.
    fn intercepts(&self) -> bool {
        self.request.is_debugged
            || self
                .activations
                .iter()
                .any(|it| it.lock.is_some() || it.code().handlers.iter().any(|h| h.covers(it.bci)))
    }

    /// A safepoint that may be run again and seldom throws. If it throws to a handler, the interpreter takes over.
    pub(super) fn retryable(&mut self, op: Op, kind: Option<Kind>, args: &[Value]) -> Value {
        let intercepts = self.intercepts();
        let exit =
            (intercepts || self.optimizes()).then(|| Exit::new(self.state_before(), Reason::Rare, Resume::Before));
        let on_exception = if intercepts { OnException::Exit } else { OnException::Unwind };
        self.safepoint(Node { exit: exit.map(Box::new), on_exception, ..Node::new(op, kind, args) })
    }

    pub(super) fn unlock(&mut self, object: Value) {
        self.retryable(Op::Unlock, None, &[object]);
    }

    /// A safepoint that completes the current instruction, and may well throw.
    pub(super) fn throwing(&mut self, op: Op, kind: Option<Kind>, args: &[Value]) -> Flow<Option<Value>> {
        let (on_exception, reason) = match self.intercepts() {
            false => (OnException::Unwind, Reason::Invalidated),
            true if self.request.is_debugged => (OnException::Exit, Reason::Rare),
            true if self.may_speculate(Reason::Exception) => (OnException::Exit, Reason::Exception),
            true => (OnException::Continue, Reason::Invalidated),
        };
        let node = self.safepoint(Node { on_exception, ..Node::new(op, kind, args) });
        let result = kind.map(|_| node);
        let exit = self.invalidation_exit(|this| this.state_after(result), Resume::After);
        self.editor.graph.nodes[node].exit = exit.map(|exit| Box::new(Exit { reason, ..*exit }));
        if on_exception == OnException::Continue {
            let exception = self.pending_exception();
            let is_absent = self.editor.is_zero(exception);
            self.either(is_absent, 1.0, |_| Ok(None), |this| this.catch(exception))?;
        }
        Ok(result)
    }

    pub(super) fn throw_from_runtime<T>(&mut self, call: RuntimeCall, args: &[Value]) -> Flow<T> {
        if self.request.is_debugged {
            return self.leave(Reason::Rare);
        }
        let (method, bci) = self.position();
        if self.optimizes()
            && let Some(name) = class_thrown_by(call)
            && let Some(class) = self.vm.boot_class(name)
            && (self.is_never_looked_at(class) || self.vm.throws_fast(method, bci, call))
        {
            let blank = self.new_instance(class)?;
            return self.throw(blank);
        }
        let node = Node::new(Op::Runtime(call), None, args);
        if !self.intercepts() {
            self.safepoint(node);
            return self.unwind();
        }
        let exit = self.invalidation_exit(Self::state_before, Resume::Before);
        self.safepoint(Node { exit, ..node });
        let exception = self.pending_exception();
        self.catch(exception)
    }

    /// Whether an exception of this class goes to a handler in this code that discards it. Then it needs no message
    /// and no stack trace, which are nearly all of its cost.
    fn is_never_looked_at(&self, class: ClassId) -> bool {
        for activation in self.activations.iter().rev() {
            for handler in activation.code().handlers.iter().filter(|handler| handler.covers(activation.bci)) {
                let caught = match handler.catch_type {
                    0 => Some(class),
                    index => self.vm.linked_class(activation.method, index),
                };
                if caught.is_none_or(|caught| self.vm.is_subtype(class, caught)) {
                    return caught.is_some() && discards_exception(activation, handler);
                }
            }
        }
        false
    }

    fn pending_exception(&mut self) -> Value {
        self.load(Place::Thread, BasicType::Reference, self.vm.abi().thread.pending_exception, &[])
    }

    fn set_pending_exception(&mut self, exception: Value) {
        let access = Access::plain(Place::Thread, BasicType::Reference, self.vm.abi().thread.pending_exception);
        self.emit(Op::Store(access), None, &[exception]);
    }

    fn unwind<T>(&mut self) -> Flow<T> {
        self.emit(Op::Unwind, None, &[]);
        Err(Stop::Unreachable)
    }

    /// Takes the pending exception, and throws it here.
    fn catch<T>(&mut self, exception: Value) -> Flow<T> {
        let null = self.editor.graph.zero(Kind::Reference);
        self.set_pending_exception(null);
        self.editor.refine(exception, Type::NON_NULL);
        self.throw(exception)
    }

    /// The exception is not null, and not pending.
    pub(super) fn throw<T>(&mut self, exception: Value) -> Flow<T> {
        if !self.intercepts() {
            self.set_pending_exception(exception);
            return self.unwind();
        }
        if self.request.is_debugged {
            return self.leave_with_exception(Reason::Rare, exception);
        }
        let top = self.top();
        let handlers: Vec<Handler> = top.code().handlers.iter().filter(|it| it.covers(top.bci)).copied().collect();
        for handler in handlers {
            self.try_handler(handler, exception)?;
        }
        if let Some(lock) = self.top().taken_lock() {
            // If this fails, its own exception is pending until the one being thrown replaces it.
            self.safepoint(Node::new(Op::Unlock, None, &[lock]));
        }
        if self.activations.len() == 1 {
            self.set_pending_exception(exception);
            return self.unwind();
        }
        let block = self.editor.block;
        self.top_mut().throws.push((block, Some(exception)));
        Err(Stop::Unreachable)
    }

    /// The interpreter looks for the handler.
    fn leave_with_exception<T>(&mut self, reason: Reason, exception: Value) -> Flow<T> {
        self.set_pending_exception(exception);
        let state = self.state_with(self.top().bci, &[]);
        self.leave_at(reason, state)
    }

    /// Goes on where the handler does not match.
    fn try_handler(&mut self, handler: Handler, exception: Value) -> Flow<()> {
        self.note_narrowing(exception);
        let enter = |this: &mut Self| {
            let stack = std::mem::replace(&mut this.top_mut().frame.stack, vec![Some(exception)]);
            let ended = this.go_to(handler.handler);
            this.top_mut().frame.stack = stack;
            ended
        };
        if handler.catch_type == 0 {
            return enter(self).map(drop);
        }
        let Some(class) = self.vm.linked_class(self.top().method, handler.catch_type) else {
            return self.leave_with_exception(Reason::Unlinked, exception);
        };
        let matches = self.editor.is_instance(exception, class, false);
        self.either(matches, 0.5, enter, |_| Ok(None)).map(drop)
    }
}
