//! Copying, comparing and indexing arrays, and the strings that are made of them.

use vm_classfile::bytecode::BinaryOp;
use vm_classfile::{BasicType, Kind};

use super::kernels::Span;
use super::objects::{ARRAY, PRIMITIVE};
use crate::abi::{ARRAY_BASE_OFFSET, CLASS_OFFSET, RuntimeCall};
use crate::graph::{Access, Math, Op, Place, Relation, Type, Value};
use crate::output::Reason;
use crate::translate::calls::Call;
use crate::translate::{Flow, Translator};

/// The native method takes a longer one, since it gives up soon after a fault in a mapped file.
const LONGEST_DIRECT_COPY: i64 = 64 << 10;
/// A safepoint waits for the kernel, which takes about a millisecond for so many elements.
const LONGEST_DIRECT_SORT: i32 = 64 << 10;
const LONGEST_UNROLLED_COPY: i64 = 8;
const WORD_BYTES: i64 = 8;

impl Translator<'_> {
    pub(super) fn array_copy(&mut self, call: Call) -> Flow<Option<Value>> {
        if self.may_speculate(Reason::Intrinsic) {
            return self.speculate_on_copy(call.args).map(|()| None);
        }
        let copied = self.emit(Op::Runtime(RuntimeCall::ArrayCopy), Some(Kind::Int), call.args);
        let was_refused = self.editor.is_zero(copied);
        self.either(was_refused, 0.0, |this| this.call_directly(call), |_| Ok(None))
    }

    /// `System.arraycopy`, speculating that it throws nothing.
    fn speculate_on_copy(&mut self, args: &[Value]) -> Flow<()> {
        let [source, destination] = [0, 2].map(|at| self.element_of(args[at]).map(|(element, _)| element));
        if let Some(element) = source.filter(|&element| element != BasicType::Reference && source == destination) {
            let spans = [2, 0].map(|at| Span::of(element, args[at], args[at + 1], args[4]));
            if let Some(count @ 0..=LONGEST_UNROLLED_COPY) = self.editor.graph.as_integer(args[4]) {
                return self.copy_each(spans, count);
            }
            let bytes = self.size_in_bytes(args[4], element);
            return self.kernel(RuntimeCall::CopyBytes, None, &spans, &[bytes]).map(drop);
        }
        let copied = self.emit(Op::Runtime(RuntimeCall::ArrayCopy), Some(Kind::Int), args);
        let was_copied = self.editor.claim(copied);
        self.guard(was_copied, Reason::Intrinsic)
    }

    /// Escape analysis can see through this. The arrays may be one, so all loads come first.
    fn copy_each(&mut self, [to, from]: [Span; 2], count: i64) -> Flow<()> {
        for span in [from, to] {
            self.guard_inside(span)?;
        }
        let element = if from.holds == BasicType::Boolean { BasicType::Byte } else { from.holds };
        let access = Access::plain(Place::Element, element, ARRAY_BASE_OFFSET);
        let load = |position| {
            let index = self.editor.binary_with(BinaryOp::Add, from.start, position);
            self.emit(Op::Load(access), Some(element.kind()), &[from.array, index])
        };
        for (position, value) in (0..).zip((0..count).map(load).collect::<Vec<_>>()) {
            let index = self.editor.binary_with(BinaryOp::Add, to.start, position);
            self.emit(Op::Store(access), None, &[to.array, index, value]);
        }
        Ok(())
    }

    /// `Unsafe.copyMemory0`, whose caller has checked that each side is a primitive array or native memory.
    pub(super) fn copy_memory(&mut self, call: Call) -> Flow<Option<Value>> {
        let (bytes, limit) = (call.args[5], self.editor.long(LONGEST_DIRECT_COPY));
        let is_long = self.editor.test(Relation::Less, limit, bytes);
        let copy = |this: &mut Self| {
            let [to, from] = [3, 1].map(|at| this.emit(Op::Address, Some(Kind::Long), &call.args[at..at + 2]));
            this.effect(Op::Runtime(RuntimeCall::CopyBytes), &[to, from, bytes])
        };
        self.either(is_long, 0.0, |this| this.call_directly(call), copy)
    }

    /// `Unsafe.setMemory0`, whose caller has checked likewise.
    pub(super) fn fill_memory(&mut self, call: Call) -> Flow<Option<Value>> {
        let &[_, base, offset, bytes, value] = call.args else { return self.call_directly(call) };
        let limit = self.editor.long(LONGEST_DIRECT_COPY);
        let is_long = self.editor.test(Relation::Less, limit, bytes);
        let fill = |this: &mut Self| {
            let start = this.emit(Op::Address, Some(Kind::Long), &[base, offset]);
            this.effect(Op::Runtime(RuntimeCall::FillBytes), &[start, value, bytes])
        };
        self.either(is_long, 0.0, |this| this.call_directly(call), fill)
    }

    /// The `Arrays.copyOf` and `copyOfRange` that are given the new array's class.
    pub(super) fn copy_references(&mut self, call: Call) -> Flow<Option<Value>> {
        let (Some(objects), &[original, .., end, mirror]) = (self.vm.boot_class("[Ljava/lang/Object;"), call.args)
        else {
            return self.inline_or_call(call);
        };
        let zero = self.editor.int(0);
        let start = if call.args.len() == 4 { call.args[1] } else { zero };
        let length = self.editor.binary(BinaryOp::Sub, end, start);
        self.guard_not_null(original)?;
        self.guard_not_null(mirror)?;
        self.guard_not_less(length, zero)?;
        let (class, supertype) =
            (self.editor.pure(Op::MirroredClass, Kind::Int, &[mirror]), self.editor.class(objects));
        let holds_references = self.editor.is_subtype(class, supertype);
        self.guard(holds_references, Reason::Intrinsic)?;
        let copy = self.retryable(Op::NewArray(BasicType::Reference), Some(Kind::Reference), &[class, length]);
        let known = self.editor.graph.as_class(class);
        self.typed(copy, Type { class: known.or(Some(objects)), exact: known.is_some(), non_null: true });
        let available = self.editor.array_length(original);
        let available = self.editor.binary(BinaryOp::Sub, available, start);
        let count = self.editor.pure(Op::Math(Math::Min), Kind::Int, &[available, length]);
        let original_class = self.editor.class_of(original);
        let takes_all = self.editor.is_subtype(original_class, class);
        // The copy is young, so it needs no barrier.
        let unchecked = |this: &mut Self| {
            let spans = [(copy, zero), (original, start)].map(|it| Span::of(BasicType::Reference, it.0, it.1, count));
            let bytes = this.size_in_bytes(count, BasicType::Reference);
            this.kernel(RuntimeCall::CopyBytes, None, &spans, &[bytes]).map(|_| None)
        };
        let checked = |this: &mut Self| this.speculate_on_copy(&[original, start, copy, zero, count]).map(|()| None);
        self.either(takes_all, 0.8, unchecked, checked).map(|_| Some(copy))
    }

    pub(super) fn clone_array(&mut self, original: Value, element: BasicType) -> Value {
        let (class, length) = (self.editor.class_of(original), self.editor.array_length(original));
        let copy = self.retryable(Op::NewArray(element), Some(Kind::Reference), &[class, length]);
        // The copy is young, so it needs no barrier.
        let (bytes, base) = (self.size_in_bytes(length, element), self.editor.long(ARRAY_BASE_OFFSET.into()));
        let [to, from] = [copy, original].map(|array| self.emit(Op::Address, Some(Kind::Long), &[array, base]));
        self.emit(Op::Runtime(RuntimeCall::CopyBytes), None, &[to, from, bytes]);
        copy
    }

    pub(super) fn new_array_reflectively(&mut self, call: Call) -> Flow<Option<Value>> {
        match self.known_class(call.args[0]).and_then(|component| self.vm.array_class(component)) {
            Some(class) => Ok(Some(self.new_array(class, call.args[1]))),
            None if self.may_speculate(Reason::Intrinsic) => {
                self.speculate_on_references(call.args[0], call.args[1]).map(Some)
            }
            None => self.call_directly(call),
        }
    }

    /// An array of the mirror's class, speculating that it is no primitive type and has had an array before.
    fn speculate_on_references(&mut self, mirror: Value, length: Value) -> Flow<Value> {
        self.guard_not_null(mirror)?;
        let zero = self.editor.int(0);
        self.guard_not_less(length, zero)?;
        let component = self.mirrored_class(mirror);
        let class = self.load(Place::Native, BasicType::Int, self.vm.abi().class.array, &[component]);
        for claim in [!self.has_category(component, PRIMITIVE), !self.editor.is_zero(class)] {
            self.guard(claim, Reason::Intrinsic)?;
        }
        let array = self.retryable(Op::NewArray(BasicType::Reference), Some(Kind::Reference), &[class, length]);
        Ok(self.typed(array, Type { class: self.vm.boot_class("[Ljava/lang/Object;"), exact: false, non_null: true }))
    }

    pub(super) fn array_length_reflectively(&mut self, call: Call) -> Flow<Option<Value>> {
        self.guard_not_null(call.args[0])?;
        let class = self.editor.class_of(call.args[0]);
        let is_array = self.has_category(class, ARRAY);
        self.guard(is_array, Reason::Intrinsic)?;
        Ok(Some(self.editor.array_length(call.args[0])))
    }

    /// `StringUTF16.getChar` and `putChar`, whose callers have checked the index.
    pub(super) fn utf16_char(&mut self, call: Call) -> Flow<Option<Value>> {
        let index = self.editor.convert(call.args[1], BasicType::Long);
        let offset = self.editor.binary_with(BinaryOp::Shl, index, 1);
        let access = Access::plain(Place::Bytes, BasicType::Char, ARRAY_BASE_OFFSET);
        match call.args.get(2) {
            Some(&value) => self.effect(Op::Store(access), &[call.args[0], offset, value]),
            None => Ok(Some(self.emit(Op::Load(access), Some(Kind::Int), &[call.args[0], offset]))),
        }
    }

    /// The index of the first byte that differs, or −1. Each place is an object and an offset.
    pub(super) fn mismatch(&mut self, places: [&[Value]; 2], bytes: Value) -> Value {
        let [first, second] = places.map(|place| self.emit(Op::Address, Some(Kind::Long), place));
        self.emit(Op::Runtime(RuntimeCall::Mismatch), Some(Kind::Long), &[first, second, bytes])
    }

    /// `StringLatin1.equals`, on the contents of two strings.
    pub(super) fn bytes_equal(&mut self, call: Call) -> Flow<Option<Value>> {
        for &array in call.args {
            self.check_not_null(array)?;
        }
        self.contents_equal(call.args, BasicType::Byte)
    }

    /// `Arrays.equals`, speculating that neither is null.
    pub(super) fn arrays_equal(&mut self, call: Call, element: BasicType) -> Flow<Option<Value>> {
        for &array in call.args {
            self.guard_not_null(array)?;
        }
        self.contents_equal(call.args, element)
    }

    fn contents_equal(&mut self, arrays: &[Value], element: BasicType) -> Flow<Option<Value>> {
        let [length, other_length] = [0, 1].map(|index| self.editor.array_length(arrays[index]));
        let is_as_long = self.editor.test(Relation::Equal, length, other_length);
        let compare = |this: &mut Self| {
            let (bytes, two_words) = (this.size_in_bytes(length, element), this.editor.long(2 * WORD_BYTES));
            let is_long = this.editor.test(Relation::Less, two_words, bytes);
            let by_kernel = |this: &mut Self| {
                let (base, zero) = (this.editor.long(ARRAY_BASE_OFFSET.into()), this.editor.long(0));
                let position = this.mismatch([&[arrays[0], base], &[arrays[1], base]], bytes);
                let is_equal = this.editor.test(Relation::Less, position, zero);
                this.answer(is_equal)
            };
            this.either(is_long, 0.3, by_kernel, |this| this.short_contents_equal(arrays, bytes))
        };
        self.either(is_as_long, 0.5, compare, |this| Ok(Some(this.editor.boolean(false))))
    }

    /// Compares the word that ends with the eighth byte and the one that ends with the last. With fewer bytes, both
    /// begin in the header, at the class and the length, which the two arrays share.
    fn short_contents_equal(&mut self, arrays: &[Value], bytes: Value) -> Flow<Option<Value>> {
        const { assert!(ARRAY_BASE_OFFSET - CLASS_OFFSET == WORD_BYTES as i32) };
        let word = self.editor.long(WORD_BYTES);
        let first_end = self.editor.pure(Op::Math(Math::Min), Kind::Long, &[bytes, word]);
        let [first, last] = [first_end, bytes].map(|end| {
            let [left, right] =
                [0, 1].map(|at| self.load(Place::Bytes, BasicType::Long, CLASS_OFFSET, &[arrays[at], end]));
            self.editor.binary(BinaryOp::Xor, left, right)
        });
        let differences = self.editor.binary(BinaryOp::Or, first, last);
        let is_equal = self.editor.is_zero(differences);
        self.answer(is_equal)
    }

    /// The `DualPivotQuicksort.sort` that takes a sorter, an array, a depth and a range. A longer range is left to the
    /// library, which splits it and calls itself.
    pub(super) fn sort(&mut self, call: Call, element: BasicType, kernel: RuntimeCall) -> Flow<Option<Value>> {
        let &[_, array, _, start, end] = call.args else { return self.inline_or_call(call) };
        let (count, limit) = (self.editor.binary(BinaryOp::Sub, end, start), self.editor.int(LONGEST_DIRECT_SORT));
        let is_short = self.editor.test(Relation::Below, count, limit);
        let by_kernel = |this: &mut Self| {
            this.kernel(kernel, None, &[Span::of(element, array, start, count)], &[count]).map(|_| None)
        };
        self.either(is_short, 0.9, by_kernel, |this| this.call_directly(call))
    }

    /// A negative result is the complement of how many elements are left to compare, so −1 says that none is.
    pub(super) fn vectorized_mismatch(&mut self, call: Call) -> Flow<Option<Value>> {
        let (length, scale) = (self.editor.convert(call.args[4], BasicType::Long), call.args[5]);
        let bytes = self.editor.binary(BinaryOp::Shl, length, scale);
        let position = self.mismatch([&call.args[0..2], &call.args[2..4]], bytes);
        let index = self.editor.binary(BinaryOp::Shr, position, scale);
        Ok(Some(self.editor.convert(index, BasicType::Int)))
    }

    /// As a range check, it can be moved out of loops.
    pub(super) fn precondition_index(&mut self, call: Call) -> Flow<Option<Value>> {
        let (index, length) = (call.args[0], call.args[1]);
        let zero = self.editor.graph.zero(self.editor.graph.kind(length));
        self.guard_not_less(length, zero)?;
        let is_inside = self.editor.test(Relation::Below, index, length);
        self.guard(is_inside, Reason::Intrinsic).map(|()| Some(index))
    }
}
