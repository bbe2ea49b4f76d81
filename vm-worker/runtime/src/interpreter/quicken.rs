//! Links an instruction the first time that it runs, and rewrites its word.

use vm_classfile::bytecode::{Instruction, InvokeKind};
use vm_classfile::{BasicType, Bci};
use vm_compiler::vm::Dispatch;

use crate::library::class;
use crate::link::constants::Loaded;
use crate::link::{call, constants, pool};
use crate::metadata::body::instruction_at;
use crate::metadata::word::{Op, Word};
use crate::stack::frame::Frame;
use crate::{ClassRef, FieldRef, JavaResult, MethodRef, Thread};

struct Linked {
    word: Word,
    /// While this class is being initialized the word is good for this thread alone, so it is not stored.
    initialized: Option<ClassRef>,
}

impl From<Word> for Linked {
    fn from(word: Word) -> Linked {
        Linked { word, initialized: None }
    }
}

/// Returns the word to execute in place of the frame's present one.
///
/// # Safety
/// The thread's newest frame is up to date, and at a `Link` word.
#[cold]
pub(super) unsafe fn link(thread: &Thread) -> JavaResult<Word> {
    let frame: *const Frame = thread.stack.frame.get();
    // SAFETY: the frame is up to date. With no operand, the word below its top is the frame's own last field.
    let (method, bci, pc, is_top_null) =
        unsafe { ((*frame).method(), (*frame).bci(), (*frame).pc, *(*frame).top.sub(1) == 0) };
    let instruction = instruction_at(&method, bci);
    // A test of null does not resolve the class (JVMS 6.5).
    match instruction {
        Instruction::CheckCast(_) if is_top_null => return Ok(Word::of(Op::Nop)),
        Instruction::InstanceOf(_) if is_top_null => return Ok(Word::new(Op::InstanceOf, 0, class::OBJECT.address())),
        _ => {}
    }
    let Linked { word, initialized } = thread.scope(|| resolve(thread, method, bci, instruction))?;
    if initialized.is_some_and(|class| !class.is_initialized()) {
        return Ok(word);
    }
    // SAFETY: `pc` is in the method's words, and a `getfield` is never the first.
    unsafe {
        (*frame).body().linked_cell(pc).set(word);
        let fused = [(Op::GetInt, Op::LoadGetInt), (Op::GetReference, Op::LoadGetReference)];
        if let Some((_, op)) = fused.into_iter().find(|&(get, _)| word.is(get))
            && let previous = &*pc.sub(1)
            && let load = previous.get()
            && load.is(Op::Load)
        {
            previous.set(Word::new(op, load.a() as u16, word.b()));
        }
    }
    Ok(word)
}

fn resolve(thread: &Thread, method: MethodRef, bci: Bci, instruction: Instruction) -> JavaResult<Linked> {
    let version = method.version;
    let with_class = |op: Op, class: ClassRef| Ok(Word::new(op, 0, class.address()).into());
    let field = |index, is_static, is_put| {
        let field = pool::link_field(thread, &method, index, is_static, is_put)?;
        let word = if is_put { put_word(field) } else { get_word(field) };
        if is_static { initializing(thread, field.holder, word) } else { Ok(word.into()) }
    };
    match instruction {
        Instruction::LoadConstant(index) => Ok(Linked::from(match constants::resolve(thread, &version, index)? {
            Loaded::Slot(slot) => Word::new(Op::PushRoot, 0, slot),
            Loaded::Bits(bits, kind) if kind.slots() == 1 => Word::new(Op::Push, 0, bits as u32),
            Loaded::Bits(..) => Word::of(Op::Rare),
        })),
        Instruction::GetField(index) => field(index, false, false),
        Instruction::PutField(index) => field(index, false, true),
        Instruction::GetStatic(index) => field(index, true, false),
        Instruction::PutStatic(index) => field(index, true, true),
        Instruction::Invoke(kind, index) => invoke(thread, method, bci, kind, index),
        Instruction::New(index) => {
            let class = version.resolve_class(thread, index)?;
            class.check_new(thread)?;
            initializing(thread, class, Word::new(Op::New, 0, class.address()))
        }
        Instruction::NewReferenceArray(index) => {
            with_class(Op::NewArray, version.resolve_class(thread, index)?.array_class(thread)?)
        }
        Instruction::CheckCast(index) => with_class(Op::CheckCast, version.resolve_class(thread, index)?),
        Instruction::InstanceOf(index) => with_class(Op::InstanceOf, version.resolve_class(thread, index)?),
        other => unreachable!("{other:?} needs no linking"),
    }
}

fn initializing(thread: &Thread, class: ClassRef, word: Word) -> JavaResult<Linked> {
    class.initialize(thread).map(|()| Linked { word, initialized: Some(class) })
}

fn get_word(field: FieldRef) -> Word {
    use Op::*;
    let ops = [GetByte, GetByte, GetChar, GetShort, GetInt, GetLong, GetInt, GetLong, GetReference];
    let static_op = match field.basic_type() {
        _ if !field.is_static() => return Word::new(ops[field.basic_type() as usize], 0, field.offset),
        BasicType::Int | BasicType::Float => Some(GetStaticInt),
        BasicType::Long | BasicType::Double => Some(GetStaticLong),
        BasicType::Reference => Some(GetStaticReference),
        _ => None,
    };
    match (static_op, u16::try_from(field.offset)) {
        (Some(op), Ok(offset)) => Word::new(op, offset, field.holder.mirror_slot),
        _ => Word::new(GetAny, 0, field.address()),
    }
}

fn put_word(field: FieldRef) -> Word {
    use Op::*;
    if field.is_static() || field.flags().is_volatile() {
        return Word::new(PutAny, 0, field.address());
    }
    let ops = [PutBoolean, PutByte, PutShort, PutShort, PutInt, PutLong, PutInt, PutLong, PutReference];
    Word::new(ops[field.basic_type() as usize], 0, field.offset)
}

fn invoke(thread: &Thread, caller: MethodRef, bci: Bci, kind: InvokeKind, index: u16) -> JavaResult<Linked> {
    let call = call::link(thread, caller, bci, kind, index)?;
    let (method, slots) = (call.method, call.method.argument_slots);
    let word = match call.dispatch {
        _ if call.appendix.is_some() || call.receiver_check.is_some() => Word::new(
            Op::InvokeLinked,
            slots - u16::from(call.appendix.is_some()),
            caller.holder.owner.allocate(call).address(),
        ),
        Dispatch::Virtual { offset } => Word::new(Op::InvokeVirtual, slots, offset as u32),
        Dispatch::Interface { .. } => Word::new(Op::InvokeInterface, slots, method.address()),
        Dispatch::Direct if !call.has_receiver => Word::new(Op::InvokeStatic, slots, method.address()),
        Dispatch::Direct if method.is_constructor() && class::OBJECT.is(&method.holder) => {
            Word::new(Op::InitObject, slots, method.address())
        }
        Dispatch::Direct => Word::new(Op::InvokeDirect, slots, method.address()),
    };
    if kind == InvokeKind::Static { initializing(thread, method.holder, word) } else { Ok(word.into()) }
}
