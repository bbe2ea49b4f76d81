//! Calls of C functions, and native memory.

use vm_classfile::{BasicType, Kind};

use crate::abi::RuntimeCall;
use crate::arch::{FLOAT_ARGUMENT_REGISTERS, INTEGER_ARGUMENT_REGISTERS};
use crate::foreign::{Signature, Storage};
use crate::graph::{Args, Op, Value};
use crate::translate::calls::Call;
use crate::translate::{Flow, Translator};

impl Translator<'_> {
    /// `linkToNative`, whose last argument is the entry point. For any but a constant one, the runtime places the rest.
    pub(super) fn link_to_native(&mut self, call: Call) -> Flow<Option<Value>> {
        let Some((&entry_point, args)) = call.args.split_last() else { return self.call_directly(call) };
        let Some(signature) = self.editor.graph.as_object(entry_point).and_then(|it| self.vm.foreign_signature(it))
        else {
            return self.call_directly(call);
        };
        let args = self.place_arguments(&signature, args);
        if !signature.is_critical {
            return self.throwing(Op::Runtime(RuntimeCall::Downcall), call.result_kind(), &args);
        }
        let result = self.emit(Op::Runtime(RuntimeCall::CriticalDowncall), call.result_kind(), &args);
        Ok(call.result_kind().and(Some(result)))
    }

    /// In the order that [`crate::foreign`] describes.
    fn place_arguments(&mut self, signature: &Signature, args: &[Value]) -> Args {
        assert_eq!(signature.arguments.len(), args.len(), "an entry point has a storage for each argument");
        let zero = self.editor.long(0);
        let mut integers = [zero; INTEGER_ARGUMENT_REGISTERS];
        let mut floats = [None; FLOAT_ARGUMENT_REGISTERS];
        let mut stack = vec![zero; signature.stack_words()];
        let [mut target, mut return_buffer, mut captured_state] = [zero; 3];
        for (position, &storage) in signature.arguments.iter().enumerate() {
            let mut word = || self.as_word(&args[position..]);
            match storage {
                Storage::Integer(index) => integers[usize::from(index)] = word(),
                Storage::Float(index) => floats[usize::from(index)] = Some(args[position]),
                Storage::Stack(index) => stack[usize::from(index)] = word(),
                Storage::Target => target = word(),
                Storage::ReturnBuffer => return_buffer = word(),
                Storage::CapturedState => captured_state = word(),
                Storage::Offset | Storage::Unused => {}
            }
        }
        debug_assert!(floats.is_sorted_by_key(Option::is_none), "float registers are taken in order");
        let [float_results, count] =
            [signature.float_results.into(), stack.len() as i64].map(|it| self.editor.long(it));
        let header = [target, return_buffer, captured_state, float_results, count];
        floats.into_iter().flatten().chain(integers).chain(header).chain(stack).collect()
    }

    /// The first of these arguments as 64 bits. An array takes its offset with it.
    fn as_word(&mut self, args: &[Value]) -> Value {
        let bits = match self.editor.graph.kind(args[0]) {
            Kind::Reference => return self.emit(Op::Address, Some(Kind::Long), &args[..2]),
            Kind::Float => self.editor.pure(Op::Reinterpret, Kind::Int, &args[..1]),
            Kind::Double => self.editor.pure(Op::Reinterpret, Kind::Long, &args[..1]),
            Kind::Int | Kind::Long => args[0],
        };
        self.editor.convert(bits, BasicType::Long)
    }

    /// `Unsafe.allocateMemory0` and `freeMemory0`, whose callers have checked the argument.
    pub(super) fn call_allocator(&mut self, call: Call, function: RuntimeCall) -> Flow<Option<Value>> {
        let result = self.emit(Op::Runtime(function), call.result_kind(), &call.args[1..]);
        Ok(call.result_kind().and(Some(result)))
    }
}
