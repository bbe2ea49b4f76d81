//! Records what the bytecode verifier has shown about references whose classes the graph does not know, such as the
//! locals at an OSR entry.
//!
//! An instruction's operand has the type that the instruction needs (JVMS 4.10.1). A value's verification type only
//! widens as it flows from its definition, but for three places: a `checkcast`, the start of a handler, and the start of
//! a method that a receiver or a method handle has selected. So a value that has passed none of these has that type by
//! its definition, and no guard is needed to show it.

use super::Translator;
use crate::graph::{Op, Shape, Value};
use crate::vm::ClassId;

impl Translator<'_> {
    /// The value's verification type becomes narrower here.
    pub(super) fn note_narrowing(&mut self, value: Value) {
        self.narrowed.insert(value);
    }

    /// The object is null or of this class, by a promise that no check repeats. The node lets its loads leave a loop.
    pub(super) fn assume_class(&mut self, object: Value, class: Option<ClassId>) {
        self.note_narrowing(object);
        let promised = self.editor.declared_type(class);
        if let Some(class) = promised.class
            && self.optimizes()
            && !self.editor.is_known_instance(object, class)
        {
            self.emit(Op::Assume(class), None, &[object]);
        }
        self.editor.refine(object, promised);
    }

    /// The current instruction would not have been verified unless its operand had this shape.
    pub(super) fn note_verified(&mut self, operand: Value, shape: Shape) {
        if !self.optimizes() {
            return;
        }
        // What enters a loop flows on into it, and takes the parameter's place if the loop turns out not to change it.
        let mut next = Some(operand);
        while let Some(value) = next.filter(|&value| !self.narrowed.contains(value)) {
            let shapes = self.editor.graph.verified_shapes.entry(value).or_default();
            if !shapes.contains(&shape) {
                shapes.push(shape);
            }
            next = self.loop_entry_values.get(&value).copied();
        }
    }
}
