//! The main loop, and what each instruction does.
//!
//! It keeps the frame's `pc` and `top` in [`Registers`]. Before anything that may reach a safepoint it writes them back,
//! and afterwards it resumes whichever frame is then the thread's newest.

mod control;
mod objects;
mod registers;

use registers::{Bits, Break, Registers, Step};

use super::unwind;
use crate::Thread;
use crate::metadata::word::Op;

/// Runs until a boundary is the newest frame.
///
/// # Safety
/// The thread's newest frame is ready to resume, or an exception is pending in it.
#[inline(never)]
pub(super) unsafe fn run(thread: &Thread) {
    if thread.check_exception().is_err() {
        // SAFETY: the frame was written back before the call that has thrown.
        unsafe { unwind::unwind(thread) };
    }
    loop {
        // SAFETY: unwinding leaves the newest frame ready, and so does all that an instruction delegates to.
        let mut registers = unsafe { Registers::load(thread) };
        loop {
            match registers.execute() {
                Ok(()) => {}
                Err(Break::Resume) => break,
                Err(Break::Leave) => return,
            }
        }
    }
}

impl Registers<'_> {
    /// An arm that does not return goes on with the next instruction.
    #[inline(always)]
    fn execute(&mut self) -> Step {
        let word = self.word;
        // SAFETY: no instruction leads to a word of data.
        match unsafe { word.op() } {
            Op::Nop => {}
            Op::Leave => return Err(Break::Leave),
            Op::Link => return self.link(),
            Op::Observe => return self.observe(),
            Op::Rare => return self.rare(),

            Op::Push => self.push(word.b() as Bits),
            Op::PushWide => self.push_slots(self.word_at(word.distance()).bits(), 2),
            Op::PushRoot => self.push(self.root(word.b())),
            Op::Load => self.push(self.local(word.a())),
            Op::LoadWide => self.push_slots(self.local(word.a()), 2),
            Op::Store => self.pop_to_local::<Bits>(),
            Op::StoreWide => self.pop_to_local::<i64>(),
            Op::Increment => self.increment(),
            Op::Pop => self.drop_slots(1),
            Op::Pop2 => self.drop_slots(2),
            Op::Dup => self.push(self.peek::<Bits>()),
            Op::DupX1 => self.shuffle::<2, _>([1, 0, 1]),
            Op::DupX2 => self.shuffle::<3, _>([2, 0, 1, 2]),
            Op::Dup2 => self.shuffle::<2, _>([0, 1, 0, 1]),
            Op::Dup2X1 => self.shuffle::<3, _>([1, 2, 0, 1, 2]),
            Op::Dup2X2 => self.shuffle::<4, _>([2, 3, 0, 1, 2, 3]),
            Op::Swap => self.shuffle::<2, _>([1, 0]),

            Op::IAdd => self.binary(i32::wrapping_add),
            Op::ISub => self.binary(i32::wrapping_sub),
            Op::IMul => self.binary(i32::wrapping_mul),
            Op::IDiv => self.divide(i32::wrapping_div)?,
            Op::IRem => self.divide(i32::wrapping_rem)?,
            Op::IShl => self.binary(|x: i32, y: i32| x.wrapping_shl(y as u32)),
            Op::IShr => self.binary(|x: i32, y: i32| x.wrapping_shr(y as u32)),
            Op::IUshr => self.binary(|x: i32, y: i32| (x as u32).wrapping_shr(y as u32) as i32),
            Op::IAnd => self.binary(|x: i32, y: i32| x & y),
            Op::IOr => self.binary(|x: i32, y: i32| x | y),
            Op::IXor => self.binary(|x: i32, y: i32| x ^ y),
            Op::INeg => self.unary(i32::wrapping_neg),
            Op::LAdd => self.binary(i64::wrapping_add),
            Op::LSub => self.binary(i64::wrapping_sub),
            Op::LMul => self.binary(i64::wrapping_mul),
            Op::LDiv => self.divide(i64::wrapping_div)?,
            Op::LRem => self.divide(i64::wrapping_rem)?,
            Op::LShl => self.binary(|x: i64, y: i32| x.wrapping_shl(y as u32)),
            Op::LShr => self.binary(|x: i64, y: i32| x.wrapping_shr(y as u32)),
            Op::LUshr => self.binary(|x: i64, y: i32| (x as u64).wrapping_shr(y as u32) as i64),
            Op::LAnd => self.binary(|x: i64, y: i64| x & y),
            Op::LOr => self.binary(|x: i64, y: i64| x | y),
            Op::LXor => self.binary(|x: i64, y: i64| x ^ y),
            Op::LNeg => self.unary(i64::wrapping_neg),
            Op::FAdd => self.binary(|x: f32, y: f32| x + y),
            Op::FSub => self.binary(|x: f32, y: f32| x - y),
            Op::FMul => self.binary(|x: f32, y: f32| x * y),
            Op::FDiv => self.binary(|x: f32, y: f32| x / y),
            Op::FRem => self.binary(|x: f32, y: f32| x % y),
            Op::FNeg => self.unary(|x: f32| -x),
            Op::DAdd => self.binary(|x: f64, y: f64| x + y),
            Op::DSub => self.binary(|x: f64, y: f64| x - y),
            Op::DMul => self.binary(|x: f64, y: f64| x * y),
            Op::DDiv => self.binary(|x: f64, y: f64| x / y),
            Op::DRem => self.binary(|x: f64, y: f64| x % y),
            Op::DNeg => self.unary(|x: f64| -x),
            // Rust's casts saturate and turn NaN into zero, as Java's do.
            Op::I2L => self.unary(|x: i32| x as i64),
            Op::I2F => self.unary(|x: i32| x as f32),
            Op::I2D => self.unary(|x: i32| x as f64),
            Op::I2B => self.unary(|x: i32| x as i8 as i32),
            Op::I2C => self.unary(|x: i32| x as u16 as i32),
            Op::I2S => self.unary(|x: i32| x as i16 as i32),
            Op::L2I => self.unary(|x: i64| x as i32),
            Op::L2F => self.unary(|x: i64| x as f32),
            Op::L2D => self.unary(|x: i64| x as f64),
            Op::F2I => self.unary(|x: f32| x as i32),
            Op::F2L => self.unary(|x: f32| x as i64),
            Op::F2D => self.unary(|x: f32| x as f64),
            Op::D2I => self.unary(|x: f64| x as i32),
            Op::D2L => self.unary(|x: f64| x as i64),
            Op::D2F => self.unary(|x: f64| x as f32),
            Op::LCompare => self.binary(|x: i64, y: i64| x.cmp(&y) as i32),
            Op::FCompare => self.binary(|x: f32, y: f32| compare(x, y, word.b())),
            Op::DCompare => self.binary(|x: f64, y: f64| compare(x, y, word.b())),

            Op::IfEq => return self.branch(|x: i32| x == 0),
            Op::IfNe => return self.branch(|x: i32| x != 0),
            Op::IfLt => return self.branch(|x: i32| x < 0),
            Op::IfGe => return self.branch(|x: i32| x >= 0),
            Op::IfGt => return self.branch(|x: i32| x > 0),
            Op::IfLe => return self.branch(|x: i32| x <= 0),
            Op::IfIntsEq => return self.branch_on_two(|x: i32, y| x == y),
            Op::IfIntsNe => return self.branch_on_two(|x: i32, y| x != y),
            Op::IfIntsLt => return self.branch_on_two(|x: i32, y| x < y),
            Op::IfIntsGe => return self.branch_on_two(|x: i32, y| x >= y),
            Op::IfIntsGt => return self.branch_on_two(|x: i32, y| x > y),
            Op::IfIntsLe => return self.branch_on_two(|x: i32, y| x <= y),
            Op::IfNull => return self.branch(|x: Bits| x == 0),
            Op::IfNonNull => return self.branch(|x: Bits| x != 0),
            Op::IfSame => return self.branch_on_two(|x: Bits, y| x == y),
            Op::IfNotSame => return self.branch_on_two(|x: Bits, y| x != y),
            Op::Goto => return self.jump(word.distance()),
            Op::TableSwitch => return self.table_switch(),
            Op::LookupSwitch => return self.lookup_switch(),

            Op::ReturnVoid => self.return_void(),
            Op::Return => self.return_value(self.peek::<Bits>()),
            Op::ReturnWide => self.return_value(self.peek::<i64>()),
            Op::ReturnNarrow => self.return_narrow(),

            Op::ByteAt => self.load_element::<i8, i32>()?,
            Op::CharAt => self.load_element::<u16, i32>()?,
            Op::ShortAt => self.load_element::<i16, i32>()?,
            Op::IntAt => self.load_element::<i32, i32>()?,
            Op::LongAt => self.load_element::<i64, i64>()?,
            Op::ReferenceAt => self.load_reference_element()?,
            Op::SetByteAt => self.store_byte_element()?,
            Op::SetShortAt => self.store_element(|x: i32| x as i16)?,
            Op::SetIntAt => self.store_element(|x: i32| x)?,
            Op::SetLongAt => self.store_element(|x: i64| x)?,
            Op::SetReferenceAt => self.store_reference_element()?,
            Op::ArrayLength => self.length_of_array()?,

            Op::GetByte => self.get_field::<i8, i32>()?,
            Op::GetChar => self.get_field::<u16, i32>()?,
            Op::GetShort => self.get_field::<i16, i32>()?,
            Op::GetInt => self.get_field::<i32, i32>()?,
            Op::GetLong => self.get_field::<i64, i64>()?,
            Op::GetReference => self.get_reference()?,
            Op::PutBoolean => self.put_field(|x: i32| x as u8 & 1)?,
            Op::PutByte => self.put_field(|x: i32| x as u8)?,
            Op::PutShort => self.put_field(|x: i32| x as u16)?,
            Op::PutInt => self.put_field(|x: i32| x)?,
            Op::PutLong => self.put_field(|x: i64| x)?,
            Op::PutReference => self.put_reference()?,
            Op::GetStaticInt => self.push_from::<i32, i32>(self.static_field()),
            Op::GetStaticLong => self.push_from::<i64, i64>(self.static_field()),
            Op::GetStaticReference => self.push_reference_from(self.static_field()),
            Op::GetAny => self.get_any(),
            Op::PutAny => self.put_any()?,

            Op::InvokeStatic => return self.invoke_static(),
            Op::InvokeDirect => return self.invoke_direct(),
            Op::InvokeVirtual => return self.invoke_virtual(),
            Op::InvokeInterface => return self.invoke_interface(),
            Op::InvokeLinked => return self.invoke_linked(),
            Op::InitObject => return self.init_object(),

            Op::New => self.new_instance()?,
            Op::NewArray => return self.new_array(),
            Op::CheckCast => self.check_cast()?,
            Op::InstanceOf => self.instance_of(),
            Op::MonitorEnter => self.monitor_enter()?,
            Op::MonitorExit => self.monitor_exit()?,

            Op::LoadLoad => {
                self.push(self.local(word.a()));
                self.push(self.local(word.b() as usize));
                return self.go(2);
            }
            // For null, these two leave the throw to the next word.
            Op::LoadGetInt => match self.field_of_local() {
                Some(place) => {
                    self.push_from::<i32, i32>(place);
                    return self.go(2);
                }
                None => self.push_object(None),
            },
            Op::LoadGetReference => match self.field_of_local() {
                Some(place) => {
                    self.push_reference_from(place);
                    return self.go(2);
                }
                None => self.push_object(None),
            },
            Op::PushIAdd => {
                self.unary(|x: i32| x.wrapping_add(word.b() as i32));
                return self.go(2);
            }
            Op::IncrementGoto => {
                self.increment();
                self.go(1)?;
                return self.jump(self.word.distance());
            }
        }
        self.go(1)
    }
}

#[inline(always)]
fn compare<T: PartialOrd>(left: T, right: T, unordered: u32) -> i32 {
    left.partial_cmp(&right).map_or(unordered as i32, |order| order as i32)
}
