//! The main loop.
//!
//! It keeps the frame's `pc` and `top` in registers. Before anything that may reach a safepoint it writes them back, and
//! afterwards it resumes whichever frame is then the thread's newest.

use std::hint::cold_path;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use vm_classfile::BasicType;
use vm_heap::{Object, layout};

use super::frame::Frame;
use super::word::{Cell, Op};
use super::{invoke, observe, quicken, slow, unwind};
use crate::class::describe;
use crate::link::call::Call;
use crate::link::select;
use crate::memory::value::load_bits;
use crate::thread::monitor;
use crate::{Class, ClassRef, FieldRef, Meta, MethodRef, Thread, flags, narrow, tier};

/// A type as slots hold it.
trait Operand: Copy {
    const SLOTS: usize;
    fn from_slot(bits: u64) -> Self;
    fn to_slot(self) -> u64;
}

macro_rules! operands {
    ($($type:ty: $slots:literal, $from:expr, $to:expr;)*) => {$(
        impl Operand for $type {
            const SLOTS: usize = $slots;

            #[inline(always)]
            fn from_slot(bits: u64) -> Self {
                let convert: fn(u64) -> Self = $from;
                convert(bits)
            }

            #[inline(always)]
            fn to_slot(self) -> u64 {
                let convert: fn(Self) -> u64 = $to;
                convert(self)
            }
        }
    )*};
}

operands! {
    u64: 1, |bits| bits, |bits| bits;
    i32: 1, |bits| bits as i32, |value| u64::from(value as u32);
    i64: 2, |bits| bits as i64, |value| value as u64;
    f32: 1, |bits| f32::from_bits(bits as u32), |value| value.to_bits().into();
    f64: 2, f64::from_bits, f64::to_bits;
}

/// Runs until a boundary is the newest frame.
///
/// # Safety
/// The thread's newest frame is ready to resume, or an exception is pending in it.
#[inline(never)]
pub(super) unsafe fn run(thread: &Thread) {
    // SAFETY: the code is verified or trusted, so each instruction finds operands of its types and stays in its frame.
    unsafe {
        if thread.check_exception().is_err() {
            unwind::unwind(thread);
        }
        'resume: loop {
            let mut frame = thread.stack.frame.get();
            let (mut pc, mut sp, mut locals) = ((*frame).pc, (*frame).top, (*frame).locals);
            let mut word = (*pc).get();
            'dispatch: loop {
                macro_rules! go {
                    ($distance:expr) => {{
                        pc = pc.offset($distance);
                        word = (*pc).get();
                        continue 'dispatch;
                    }};
                }
                macro_rules! push {
                    ($type:ty, $value:expr) => {{
                        *sp = <$type>::to_slot($value);
                        sp = sp.add(<$type>::SLOTS);
                    }};
                }
                macro_rules! pop {
                    ($type:ty) => {{
                        sp = sp.sub(<$type>::SLOTS);
                        <$type>::from_slot(*sp)
                    }};
                }
                macro_rules! object {
                    ($bits:expr) => {
                        Object::from_bits($bits as usize)
                    };
                }
                /// Hands the frame to a function that leaves the newest one ready to resume.
                macro_rules! delegate {
                    ($top:expr, $action:expr) => {{
                        ((*frame).pc, (*frame).top) = (pc, $top);
                        if $action.is_err() {
                            unwind::unwind(thread);
                        }
                        continue 'resume;
                    }};
                }
                macro_rules! throw {
                    ($thrown:expr) => {{
                        cold_path();
                        delegate!(Frame::operands(frame), thread.scope(|| Err::<(), _>($thrown)))
                    }};
                }
                macro_rules! non_null {
                    ($bits:expr) => {
                        match object!($bits) {
                            Some(object) => object,
                            None => throw!(slow::null_pointer(thread)),
                        }
                    };
                }
                macro_rules! unary {
                    ($from:ty => $to:ty, |$value:ident| $result:expr) => {{
                        let $value = pop!($from);
                        push!($to, $result)
                    }};
                }
                macro_rules! binary {
                    ($type:ty, |$left:ident, $right:ident| $result:expr) => {
                        binary!($type, $type => $type, |$left, $right| $result)
                    };
                    ($first:ty, $second:ty => $to:ty, |$left:ident, $right:ident| $result:expr) => {{
                        let $right = pop!($second);
                        let $left = pop!($first);
                        push!($to, $result)
                    }};
                }
                macro_rules! divide {
                    ($type:ty, $operation:ident) => {{
                        if <$type>::from_slot(*sp.sub(<$type>::SLOTS)) == 0 {
                            throw!(crate::exception::division_by_zero(thread));
                        }
                        binary!($type, |x, y| x.$operation(y))
                    }};
                }
                macro_rules! shuffle {
                    ($($popped:ident),* => $($pushed:ident),*) => {{
                        sp = sp.sub([$(stringify!($popped)),*].len());
                        let [$($popped),*] = *sp.cast();
                        $(push!(u64, $pushed);)*
                    }};
                }
                macro_rules! jump {
                    ($distance:expr) => {{
                        let distance = $distance;
                        if distance <= 0 {
                            let counter = &(*frame).method.as_ref().unwrap_unchecked().counters().back_edges;
                            let count = counter.load(Relaxed).wrapping_add(1);
                            counter.store(count, Relaxed);
                            let is_due = count & tier::back_edge_mask() == 0;
                            if is_due || thread.is_poll_requested() {
                                cold_path();
                                pc = pc.offset(distance);
                                delegate!(sp, invoke::back_edge(thread, is_due));
                            }
                        }
                        go!(distance)
                    }};
                }
                macro_rules! branch {
                    ($type:ty, |$value:ident| $condition:expr) => {{
                        let $value = pop!($type);
                        if $condition {
                            jump!(word.distance());
                        }
                    }};
                    ($type:ty, |$left:ident, $right:ident| $condition:expr) => {{
                        let $right = pop!($type);
                        branch!($type, |$left| $condition)
                    }};
                }
                /// Pops an array and an index, and gives the array and the element's offset.
                macro_rules! element {
                    ($size:expr) => {{
                        let index = pop!(i32);
                        match object!(pop!(u64)) {
                            Some(array) if (index as u32 as usize) < array.array_length() => {
                                (array, layout::ARRAY_BASE + index as u32 as usize * $size)
                            }
                            array => throw!(slow::bad_index(thread, array, index)),
                        }
                    }};
                }
                macro_rules! load_element {
                    ($stored:ty => $type:ty) => {{
                        let (array, offset) = element!(size_of::<$stored>());
                        push!($type, array.load::<$stored>(offset).into())
                    }};
                }
                macro_rules! store_element {
                    ($type:ty => $stored:ty) => {{
                        let value = pop!($type);
                        let (array, offset) = element!(size_of::<$stored>());
                        array.store(offset, value as $stored)
                    }};
                }
                macro_rules! get {
                    ($stored:ty => $type:ty) => {{
                        let object = non_null!(pop!(u64));
                        push!($type, object.load::<$stored>(word.b() as usize).into())
                    }};
                }
                macro_rules! put {
                    ($type:ty, |$value:ident| $stored:expr) => {{
                        let $value = pop!($type);
                        non_null!(pop!(u64)).store(word.b() as usize, $stored)
                    }};
                }
                macro_rules! root {
                    ($slot:expr) => {
                        *($slot as usize as *const u64)
                    };
                }
                macro_rules! mirror {
                    ($slot:expr) => {
                        object!(root!($slot)).unwrap_unchecked()
                    };
                }
                macro_rules! reference {
                    ($object:expr, $offset:expr) => {
                        Object::bits($object.slot($offset as usize).get()) as u64
                    };
                }
                macro_rules! call {
                    ($method:expr, $arguments:expr) => {{
                        let (method, arguments): (MethodRef, *mut u64) = ($method, $arguments);
                        let count = method.counters().invocations.load(Relaxed).wrapping_add(1);
                        if let Some(body) = method.body.get()
                            && body.has_plain_entry.load(Relaxed)
                            && !invoke::is_compiled(&method)
                            && count & tier::invocation_mask() != 0
                            && Frame::fits(thread, arguments, body.max_locals, body.max_stack)
                        {
                            method.counters().invocations.store(count, Relaxed);
                            ((*frame).pc, (*frame).top) = (pc, arguments);
                            frame = Frame::push(thread, method, arguments, body.max_locals);
                            (pc, sp, locals) = (body.words.as_ptr(), Frame::operands(frame), arguments);
                            go!(0);
                        }
                        delegate!(arguments, invoke::enter(thread, method, arguments))
                    }};
                }
                macro_rules! leave {
                    ($($type:ty, $result:expr)?) => {{
                        $(let result: $type = $result;)?
                        frame = (*frame).caller;
                        thread.stack.frame.set(frame);
                        (pc, sp, locals) = ((*frame).pc, (*frame).top, (*frame).locals);
                        $(push!($type, result);)?
                    }};
                }
                macro_rules! selected {
                    ($method:expr, $arguments:expr) => {{
                        let (class, method): (ClassRef, MethodRef) = (Class::of(non_null!(*$arguments)), $method);
                        match class.cached_selection(method).or_else(|| select::try_select(&class, method)) {
                            Some(selected) => selected,
                            None => delegate!($arguments, invoke::select_and_enter(thread, &class, method, $arguments)),
                        }
                    }};
                }

                match word.op() {
                    Op::Nop => {}
                    Op::Leave => return,
                    Op::Link => {
                        ((*frame).pc, (*frame).top) = (pc, sp);
                        let Ok(linked) = quicken::link(thread) else { delegate!(sp, Err::<(), ()>(())) };
                        word = linked;
                        continue 'dispatch;
                    }
                    Op::Observe => {
                        ((*frame).pc, (*frame).top) = (pc, sp);
                        match observe::before_instruction(thread) {
                            Ok(Some(linked)) => {
                                (pc, sp, word) = ((*frame).pc, (*frame).top, linked);
                                continue 'dispatch;
                            }
                            Ok(None) => {}
                            Err(_) => unwind::unwind(thread),
                        }
                        continue 'resume;
                    }
                    Op::Rare => delegate!(sp, slow::rare(thread)),

                    Op::Push => push!(u64, word.b().into()),
                    Op::PushWide => push!(i64, (*pc.offset(word.distance())).get().bits() as i64),
                    Op::PushRoot => push!(u64, root!(word.b())),
                    Op::Load => push!(u64, *locals.add(word.a())),
                    Op::LoadWide => push!(i64, *locals.add(word.a()) as i64),
                    Op::Store => *locals.add(word.a()) = pop!(u64),
                    Op::StoreWide => *locals.add(word.a()) = pop!(i64) as u64,
                    Op::Increment => {
                        *locals.add(word.a()) = (*locals.add(word.a()) as u32).wrapping_add(word.b()).into()
                    }
                    Op::Pop => sp = sp.sub(1),
                    Op::Pop2 => sp = sp.sub(2),
                    Op::Dup => push!(u64, *sp.sub(1)),
                    Op::DupX1 => shuffle!(a, b => b, a, b),
                    Op::DupX2 => shuffle!(a, b, c => c, a, b, c),
                    Op::Dup2 => shuffle!(a, b => a, b, a, b),
                    Op::Dup2X1 => shuffle!(a, b, c => b, c, a, b, c),
                    Op::Dup2X2 => shuffle!(a, b, c, d => c, d, a, b, c, d),
                    Op::Swap => shuffle!(a, b => b, a),

                    Op::IAdd => binary!(i32, |x, y| x.wrapping_add(y)),
                    Op::ISub => binary!(i32, |x, y| x.wrapping_sub(y)),
                    Op::IMul => binary!(i32, |x, y| x.wrapping_mul(y)),
                    Op::IDiv => divide!(i32, wrapping_div),
                    Op::IRem => divide!(i32, wrapping_rem),
                    Op::IShl => binary!(i32, |x, y| x.wrapping_shl(y as u32)),
                    Op::IShr => binary!(i32, |x, y| x.wrapping_shr(y as u32)),
                    Op::IUshr => binary!(i32, |x, y| (x as u32).wrapping_shr(y as u32) as i32),
                    Op::IAnd => binary!(i32, |x, y| x & y),
                    Op::IOr => binary!(i32, |x, y| x | y),
                    Op::IXor => binary!(i32, |x, y| x ^ y),
                    Op::INeg => unary!(i32 => i32, |x| x.wrapping_neg()),
                    Op::LAdd => binary!(i64, |x, y| x.wrapping_add(y)),
                    Op::LSub => binary!(i64, |x, y| x.wrapping_sub(y)),
                    Op::LMul => binary!(i64, |x, y| x.wrapping_mul(y)),
                    Op::LDiv => divide!(i64, wrapping_div),
                    Op::LRem => divide!(i64, wrapping_rem),
                    Op::LShl => binary!(i64, i32 => i64, |x, y| x.wrapping_shl(y as u32)),
                    Op::LShr => binary!(i64, i32 => i64, |x, y| x.wrapping_shr(y as u32)),
                    Op::LUshr => binary!(i64, i32 => i64, |x, y| (x as u64).wrapping_shr(y as u32) as i64),
                    Op::LAnd => binary!(i64, |x, y| x & y),
                    Op::LOr => binary!(i64, |x, y| x | y),
                    Op::LXor => binary!(i64, |x, y| x ^ y),
                    Op::LNeg => unary!(i64 => i64, |x| x.wrapping_neg()),
                    Op::FAdd => binary!(f32, |x, y| x + y),
                    Op::FSub => binary!(f32, |x, y| x - y),
                    Op::FMul => binary!(f32, |x, y| x * y),
                    Op::FDiv => binary!(f32, |x, y| x / y),
                    Op::FRem => binary!(f32, |x, y| x % y),
                    Op::FNeg => unary!(f32 => f32, |x| -x),
                    Op::DAdd => binary!(f64, |x, y| x + y),
                    Op::DSub => binary!(f64, |x, y| x - y),
                    Op::DMul => binary!(f64, |x, y| x * y),
                    Op::DDiv => binary!(f64, |x, y| x / y),
                    Op::DRem => binary!(f64, |x, y| x % y),
                    Op::DNeg => unary!(f64 => f64, |x| -x),
                    // Rust's casts saturate and turn NaN into zero, as Java's do.
                    Op::I2L => unary!(i32 => i64, |x| x.into()),
                    Op::I2F => unary!(i32 => f32, |x| x as f32),
                    Op::I2D => unary!(i32 => f64, |x| x.into()),
                    Op::I2B => unary!(i32 => i32, |x| (x as i8).into()),
                    Op::I2C => unary!(i32 => i32, |x| (x as u16).into()),
                    Op::I2S => unary!(i32 => i32, |x| (x as i16).into()),
                    Op::L2I => unary!(i64 => i32, |x| x as i32),
                    Op::L2F => unary!(i64 => f32, |x| x as f32),
                    Op::L2D => unary!(i64 => f64, |x| x as f64),
                    Op::F2I => unary!(f32 => i32, |x| x as i32),
                    Op::F2L => unary!(f32 => i64, |x| x as i64),
                    Op::F2D => unary!(f32 => f64, |x| x.into()),
                    Op::D2I => unary!(f64 => i32, |x| x as i32),
                    Op::D2L => unary!(f64 => i64, |x| x as i64),
                    Op::D2F => unary!(f64 => f32, |x| x as f32),
                    Op::LCompare => binary!(i64, i64 => i32, |x, y| x.cmp(&y) as i32),
                    Op::FCompare => binary!(f32, f32 => i32, |x, y| compare(x, y, word.b())),
                    Op::DCompare => binary!(f64, f64 => i32, |x, y| compare(x, y, word.b())),

                    Op::IfEq => branch!(i32, |x| x == 0),
                    Op::IfNe => branch!(i32, |x| x != 0),
                    Op::IfLt => branch!(i32, |x| x < 0),
                    Op::IfGe => branch!(i32, |x| x >= 0),
                    Op::IfGt => branch!(i32, |x| x > 0),
                    Op::IfLe => branch!(i32, |x| x <= 0),
                    Op::IfIntsEq => branch!(i32, |x, y| x == y),
                    Op::IfIntsNe => branch!(i32, |x, y| x != y),
                    Op::IfIntsLt => branch!(i32, |x, y| x < y),
                    Op::IfIntsGe => branch!(i32, |x, y| x >= y),
                    Op::IfIntsGt => branch!(i32, |x, y| x > y),
                    Op::IfIntsLe => branch!(i32, |x, y| x <= y),
                    Op::IfNull => branch!(u64, |x| x == 0),
                    Op::IfNonNull => branch!(u64, |x| x != 0),
                    Op::IfSame => branch!(u64, |x, y| x == y),
                    Op::IfNotSame => branch!(u64, |x, y| x != y),
                    Op::Goto => jump!(word.distance()),
                    Op::TableSwitch => jump!(table_case(pc.offset(word.distance()), word.a(), pop!(i32))),
                    Op::LookupSwitch => jump!(lookup_case(pc.offset(word.distance()), word.a(), pop!(i32))),

                    Op::ReturnVoid => leave!(),
                    Op::Return => leave!(u64, *sp.sub(1)),
                    Op::ReturnWide => leave!(i64, *sp.sub(2) as i64),
                    Op::ReturnNarrow => {
                        let result = (*frame).method.unwrap_unchecked().info.signature.result.unwrap_unchecked();
                        leave!(u64, narrow(result, *sp.sub(1)));
                    }

                    Op::ByteAt => load_element!(i8 => i32),
                    Op::CharAt => load_element!(u16 => i32),
                    Op::ShortAt => load_element!(i16 => i32),
                    Op::IntAt => load_element!(i32 => i32),
                    Op::LongAt => load_element!(i64 => i64),
                    Op::ReferenceAt => {
                        let (array, offset) = element!(vm_heap::reference_size());
                        push!(u64, reference!(array, offset));
                    }
                    Op::SetByteAt => {
                        let value = pop!(i32) as u8;
                        let (array, offset) = element!(1);
                        let holds_booleans = Class::of(array).element_type() == Some(BasicType::Boolean);
                        array.store(offset, if holds_booleans { value & 1 } else { value });
                    }
                    Op::SetShortAt => store_element!(i32 => i16),
                    Op::SetIntAt => store_element!(i32 => u32),
                    Op::SetLongAt => store_element!(i64 => u64),
                    Op::SetReferenceAt => {
                        let value = object!(pop!(u64));
                        let (array, offset) = element!(vm_heap::reference_size());
                        if let Some(value) = value
                            && !Class::of(value).is_subtype_of(&Class::of(array).component.unwrap_unchecked())
                        {
                            throw!(slow::bad_element(thread, value));
                        }
                        thread.store_reference(array, offset, value);
                    }
                    Op::ArrayLength => {
                        let array = non_null!(pop!(u64));
                        push!(u64, array.array_length() as u64);
                    }

                    Op::GetByte => get!(i8 => i32),
                    Op::GetChar => get!(u16 => i32),
                    Op::GetShort => get!(i16 => i32),
                    Op::GetInt => get!(i32 => i32),
                    Op::GetLong => get!(i64 => i64),
                    Op::GetReference => {
                        let object = non_null!(pop!(u64));
                        push!(u64, reference!(object, word.b()));
                    }
                    Op::PutBoolean => put!(i32, |value| value as u8 & 1),
                    Op::PutByte => put!(i32, |value| value as u8),
                    Op::PutShort => put!(i32, |value| value as u16),
                    Op::PutInt => put!(i32, |value| value),
                    Op::PutLong => put!(i64, |value| value),
                    Op::PutReference => {
                        let value = object!(pop!(u64));
                        thread.store_reference(non_null!(pop!(u64)), word.b() as usize, value);
                    }
                    Op::GetStaticInt => push!(i32, mirror!(word.b()).load(word.a())),
                    Op::GetStaticLong => push!(i64, mirror!(word.b()).load(word.a())),
                    Op::GetStaticReference => push!(u64, reference!(mirror!(word.b()), word.a())),
                    Op::GetAny => {
                        let field: FieldRef = Meta::at(word.b());
                        *sp = load_bits(mirror!(field.holder.mirror_slot), field.offset as usize, field.basic_type());
                        sp = sp.add(field.basic_type().kind().slots());
                    }
                    Op::PutAny => {
                        let field: FieldRef = Meta::at(word.b());
                        sp = sp.sub(field.basic_type().kind().slots());
                        let bits = *sp;
                        let object =
                            if field.is_static() { mirror!(field.holder.mirror_slot) } else { non_null!(pop!(u64)) };
                        thread.store_bits(object, field.offset as usize, field.basic_type(), bits);
                        if field.flags().is_volatile() {
                            std::sync::atomic::fence(SeqCst);
                        }
                    }

                    Op::InvokeStatic => call!(Meta::at(word.b()), sp.sub(word.a())),
                    Op::InvokeDirect => {
                        non_null!(*sp.sub(word.a()));
                        call!(Meta::at(word.b()), sp.sub(word.a()));
                    }
                    Op::InvokeVirtual => {
                        call!(Class::of(non_null!(*sp.sub(word.a()))).virtual_method(word.b()), sp.sub(word.a()))
                    }
                    Op::InvokeInterface => {
                        call!(selected!(Meta::at(word.b()), sp.sub(word.a())), sp.sub(word.a()))
                    }
                    Op::InvokeLinked => {
                        let (call, arguments) = (Meta::<Call>::at(word.b()), sp.sub(word.a()));
                        let mut method = call.method;
                        if call.has_receiver {
                            let receiver = non_null!(*arguments);
                            if let Some(interface) = call.receiver_check
                                && !Class::of(receiver).is_subtype_of(&interface)
                            {
                                throw!(call.failed_receiver_check(thread, &Class::of(receiver)));
                            }
                            if call.dispatch != vm_compiler::vm::Dispatch::Direct {
                                method = selected!(method, arguments);
                            }
                        }
                        if let Some(slot) = call.appendix {
                            *sp = root!(slot);
                        }
                        call!(method, arguments);
                    }
                    Op::InitObject => {
                        if Class::of(non_null!(*sp.sub(1))).has_finalizer {
                            delegate!(sp.sub(1), invoke::enter(thread, Meta::at(word.b()), sp.sub(1)));
                        }
                        sp = sp.sub(1);
                    }

                    Op::New => {
                        let class: ClassRef = Meta::at(word.b());
                        match thread.mutator.try_allocate(word.b(), class.shape.instance_size as usize) {
                            Some(object) if !flags::GC_A_LOT.get() => push!(u64, object.address() as u64),
                            _ => delegate!(sp, slow::new_instance(thread, class)),
                        }
                    }
                    Op::NewArray => delegate!(sp, slow::new_array(thread, Meta::at(word.b()))),
                    Op::CheckCast => {
                        let wanted: ClassRef = Meta::at(word.b());
                        if let Some(class) = object!(*sp.sub(1)).map(Class::of)
                            && !class.is_subtype_of(&wanted)
                        {
                            throw!(describe::failed_cast(thread, &class, &wanted));
                        }
                    }
                    Op::InstanceOf => {
                        let wanted: ClassRef = Meta::at(word.b());
                        unary!(u64 => i32, |x| object!(x).is_some_and(|x| Class::of(x).is_subtype_of(&wanted)).into());
                    }
                    Op::MonitorEnter => {
                        if !monitor::try_enter(thread, non_null!(*sp.sub(1))) {
                            delegate!(sp, slow::monitor_enter(thread));
                        }
                        sp = sp.sub(1);
                    }
                    Op::MonitorExit => {
                        if !monitor::try_exit(thread, non_null!(pop!(u64))) {
                            throw!(monitor::not_owner(thread));
                        }
                    }

                    Op::LoadLoad => {
                        push!(u64, *locals.add(word.a()));
                        push!(u64, *locals.add(word.b() as usize));
                        go!(2);
                    }
                    // For null, these leave the throw to the next word.
                    Op::LoadGetInt => {
                        if let Some(object) = object!(*locals.add(word.a())) {
                            push!(i32, object.load(word.b() as usize));
                            go!(2);
                        }
                        push!(u64, 0);
                    }
                    Op::LoadGetReference => {
                        if let Some(object) = object!(*locals.add(word.a())) {
                            push!(u64, reference!(object, word.b()));
                            go!(2);
                        }
                        push!(u64, 0);
                    }
                    Op::PushIAdd => {
                        unary!(i32 => i32, |x| x.wrapping_add(word.b() as i32));
                        go!(2);
                    }
                    Op::IncrementGoto => {
                        *locals.add(word.a()) = (*locals.add(word.a()) as u32).wrapping_add(word.b()).into();
                        pc = pc.add(1);
                        jump!((*pc).get().distance());
                    }
                }
                go!(1);
            }
        }
    }
}

#[inline(always)]
fn compare<T: PartialOrd>(left: T, right: T, unordered: u32) -> i32 {
    left.partial_cmp(&right).map_or(unordered as i32, |order| order as i32)
}

/// # Safety
/// `cases` points at that many cases, with the default and the lowest key before them.
#[inline(always)]
unsafe fn table_case(cases: *const Cell, count: usize, key: i32) -> isize {
    // SAFETY: the caller's contract.
    unsafe {
        let default = (*cases.sub(1)).get();
        let index = key.wrapping_sub(default.bits() as i32) as u32 as usize;
        if index < count { (*cases.add(index)).get() } else { default }.distance()
    }
}

/// # Safety
/// `cases` points at that many cases in order, with the default before them.
unsafe fn lookup_case(cases: *const Cell, count: usize, key: i32) -> isize {
    // SAFETY: the caller's contract.
    let (default, cases) = unsafe { (&*cases.sub(1), std::slice::from_raw_parts(cases, count)) };
    cases
        .binary_search_by_key(&key, |case| case.get().bits() as i32)
        .map_or(default, |index| &cases[index])
        .get()
        .distance()
}
