//! Calls whose target is found at run time: in the receiver's class, or in an inline cache.

use vm_classfile::bytecode::BinaryOp;
use vm_classfile::{BasicType, Kind};

use super::calls::{Call, Selection};
use super::{Flow, Translator};
use crate::abi::{INLINE_CACHE_EMPTY, INLINE_CACHE_MEGAMORPHIC, RuntimeCall};
use crate::graph::{Access, Op, Place, Relation, Value};
use crate::vm::Dispatch;

impl Translator<'_> {
    pub(super) fn call_dynamically(&mut self, call: Call, selection: Selection) -> Flow<Option<Value>> {
        self.log_inlining(call, "virtual call");
        let class = self.editor.class_of(call.args[0]);
        // A virtual call's look-up is one load, which no cache could beat.
        let method = match selection.dispatch {
            Dispatch::Interface { .. } if self.optimizes() => self.look_up_through_cache(call, selection, class)?,
            _ => self.look_up(call, selection, class)?,
        };
        if call.facts.info.name == "hashCode" && self.intrinsic_for(call.facts).is_some() {
            let named = self.editor.int(call.method.0 as i32);
            let is_inherited = self.editor.test(Relation::Equal, method, named);
            return self.either(
                is_inherited,
                0.3,
                |this| this.call_target(call),
                |this| this.call_address(method, call),
            );
        }
        self.call_address(method, call)
    }

    /// Each inlined copy of a call has its own cache, so it may see one class where the shared profile saw many.
    fn look_up_through_cache(&mut self, call: Call, selection: Selection, class: Value) -> Flow<Value> {
        let cache = self.editor.int(self.vm.new_inline_cache() as i32);
        let entry = self.load(Place::Native, BasicType::Long, 0, &[cache]);
        self.method_of_entry(entry, class, 0.5, |this| {
            let method = this.look_up(call, selection, class)?;
            this.note_miss(cache, entry, class, method)?;
            Ok(method)
        })
    }

    /// Stores the first class. A second makes the call megamorphic, so that threads do not keep writing one word.
    fn note_miss(&mut self, cache: Value, entry: Value, class: Value, method: Value) -> Flow<()> {
        let [empty, closed] = [INLINE_CACHE_EMPTY, INLINE_CACHE_MEGAMORPHIC].map(|state| self.editor.long(state));
        let is_closed = self.editor.test(Relation::Equal, entry, closed);
        let update = |this: &mut Self| {
            let [class, method] = [class, method].map(|address| this.editor.convert(address, BasicType::Long));
            let high_half = this.editor.binary_with(BinaryOp::Shl, method, 32);
            let filled = this.editor.binary(BinaryOp::Or, high_half, class);
            let is_empty = this.editor.test(Relation::Equal, entry, empty);
            let next = this.editor.select(is_empty, filled, closed);
            this.emit(Op::Store(Access::plain(Place::Native, BasicType::Long, 0)), None, &[cache, next]);
            Ok(None)
        };
        self.either(is_closed, 1.0, |_| Ok(None), update).map(drop)
    }

    fn look_up(&mut self, call: Call, selection: Selection, class: Value) -> Flow<Value> {
        self.check_receiver(call, selection.check)?;
        let named = self.editor.int(call.method.0 as i32);
        match selection.dispatch {
            Dispatch::Direct => Ok(named),
            Dispatch::Virtual { offset } => Ok(self.load(Place::Native, BasicType::Int, offset, &[class])),
            Dispatch::Interface { cache_offset } => {
                let entry = self.load(Place::Native, BasicType::Long, cache_offset, &[class]);
                let select = Op::Runtime(RuntimeCall::SelectInterfaceMethod);
                self.method_of_entry(entry, named, 1.0, |this| {
                    Ok(this.retryable(select, Some(Kind::Int), &[class, named]))
                })
            }
        }
    }

    /// The high half of a cache's entry, if its low half is `key`.
    fn method_of_entry(
        &mut self,
        entry: Value,
        key: Value,
        hit_rate: f32,
        on_miss: impl FnOnce(&mut Self) -> Flow<Value>,
    ) -> Flow<Value> {
        let low_half = self.editor.convert(entry, BasicType::Int);
        let is_hit = self.editor.test(Relation::Equal, low_half, key);
        let on_hit = |this: &mut Self| {
            let high_half = this.editor.binary_with(BinaryOp::Ushr, entry, 32);
            Ok(Some(this.editor.convert(high_half, BasicType::Int)))
        };
        let method = self.either(is_hit, hit_rate, on_hit, |this| on_miss(this).map(Some))?;
        Ok(method.expect("both ways give a method"))
    }
}
