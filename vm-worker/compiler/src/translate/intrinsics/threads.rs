//! What the library does to the carrier at each switch of a virtual thread.

use vm_classfile::BasicType;
use vm_classfile::bytecode::BinaryOp;

use crate::abi::RuntimeCall;
use crate::graph::{Access, Barrier, Op, Place, Relation, Value};
use crate::translate::calls::Call;
use crate::translate::{Flow, Translator};

impl Translator<'_> {
    pub(super) fn set_current_thread(&mut self, call: Call) -> Flow<Option<Value>> {
        self.emit(Op::Runtime(RuntimeCall::SetCurrentThread), None, &call.args[1..]);
        self.forget_thread_identity()
    }

    pub(super) fn set_scoped_value_cache(&mut self, call: Call) -> Flow<Option<Value>> {
        let access = Access::plain(Place::Thread, BasicType::Reference, self.vm.abi().thread.scoped_value_cache);
        self.emit(Op::Store(access), None, call.args);
        self.forget_thread_identity()
    }

    /// No load of a [`Place::ThreadIdentity`] moves across a fence, and this one needs no instruction.
    fn forget_thread_identity(&mut self) -> Flow<Option<Value>> {
        self.effect(Op::Fence(Barrier::Acquire), &[])
    }

    /// `Continuation.pin` adds one, and `unpin` takes one off. The native method has the counts that would wrap.
    pub(super) fn count_critical_sections(&mut self, call: Call, change: i32) -> Flow<Option<Value>> {
        let offset = self.vm.abi().thread.critical_sections;
        let count = self.load(Place::Thread, BasicType::Int, offset, &[]);
        let limit = self.editor.int(if change > 0 { -1 } else { 0 });
        let would_wrap = self.editor.test(Relation::Equal, count, limit);
        let store = |this: &mut Self| {
            let changed = this.editor.binary_with(BinaryOp::Add, count, change.into());
            this.effect(Op::Store(Access::plain(Place::Thread, BasicType::Int, offset)), &[changed])
        };
        self.either(would_wrap, 0.0, |this| this.call_directly(call), store)
    }
}
