//! The runtime functions that compiled code calls, and their stubs.

use crate::tier::retirement;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use vm_classfile::Bci;
use vm_compiler::abi::RuntimeCall;
use vm_compiler::level::Level;
use vm_heap::Object;

use super::deopt;
use crate::arch::calls::SlowFunction;
use crate::arch::{calls, downcall};
use crate::code::cache;
use crate::code::cache::{Contents, GRANULE, Segment};
use crate::continuation::Suspension;
use crate::jit::sweep;
use crate::kernels::{base64, digests, hashes, magnitudes, sorting, text};
use crate::library::error;
use crate::link::select;
use crate::memory::{allocate, arrays};
use crate::thread::{monitor, sampling};
use crate::{
    ClassRef, Handle, JavaResult, Meta, MethodRef, Thread, arch, code, events, exception, process, stack, tiering,
};

/// An argument of a slow call.
trait Register: Sized {
    /// # Safety
    /// The compiler passes a value of this type there.
    unsafe fn read(thread: &Thread, bits: u64) -> Self;
}

impl Register for i32 {
    unsafe fn read(_: &Thread, bits: u64) -> i32 {
        bits as i32
    }
}

impl<T> Register for Meta<T> {
    unsafe fn read(_: &Thread, bits: u64) -> Meta<T> {
        // SAFETY: compiled code names only classes and methods that it keeps loaded.
        unsafe { Meta::at(bits as u32) }
    }
}

impl Register for Handle {
    unsafe fn read(thread: &Thread, bits: u64) -> Handle {
        // SAFETY: compiled code passes a live reference, and no safepoint has come since.
        thread.handle(unsafe { Object::from_bits(bits as usize) }.expect("compiled code has checked for null"))
    }
}

/// Each body gives the result's bits, or throws.
macro_rules! slow_calls {
    ($($call:ident($thread:ident $(, $argument:ident: $type:ty)*) $body:block)*) => {
        const SLOW_CALLS: &[(RuntimeCall, SlowFunction)] = &[$((RuntimeCall::$call, {
            unsafe extern "C" fn enter(first: u64, second: u64, $thread: &Thread) -> u64 {
                let run = |_registers: &mut dyn Iterator<Item = u64>| -> JavaResult<u64> {
                    // SAFETY: the compiler passes the arguments that the call's documentation lists.
                    $(let $argument = unsafe { <$type>::read($thread, _registers.next().unwrap_or(0)) };)*
                    $body
                };
                $thread.scope(|| run(&mut [first, second].into_iter()).unwrap_or(0))
            }
            enter
        })),*];
    };
}

slow_calls! {
    Poll(thread) {
        thread.poll();
        // Only the interpreter can throw at a back edge.
        if thread.has_exception_due() {
            stack::compiled_frames(thread).next().expect("compiled code has called the runtime").ask_to_leave();
        }
        Ok(0)
    }
    StackCheck(thread) { thread.stack_limit_hit().map(|()| 0) }
    NewInstance(thread, class: ClassRef) { allocation(thread, false, || allocate::instantiate(thread, &class)) }
    NewArray(thread, class: ClassRef, length: i32) { allocation(thread, true, || allocate::array(thread, &class, length)) }
    NewMultiArray(thread, class: ClassRef, dimensions: i32) {
        let lengths: Vec<i32> = (0..dimensions as u16).map(|index| deopt::buffered(thread, index) as i32).collect();
        uncounted_allocation(thread, true, || allocate::multi_array(thread, class, &lengths))
    }
    InitializeClass(thread, class: ClassRef) { class.initialize(thread).map(|()| 0) }
    RegisterFinalizer(thread, object: Handle) { allocate::register_finalizer(thread, object).map(|()| 0) }
    MonitorEnter(thread, object: Handle) {
        monitor::enter_or_unmount(thread, object, Suspension::CompiledEnter).map(|()| 0)
    }
    MonitorExit(thread, object: Handle) { monitor::exit(thread, object).map(|()| 0) }
    ThrowNullPointer(thread) {
        retirement::check_failed(thread, RuntimeCall::ThrowNullPointer);
        Err(thread.throw_without_message(&error::NULL_POINTER))
    }
    ThrowDivisionByZero(thread) {
        retirement::check_failed(thread, RuntimeCall::ThrowDivisionByZero);
        Err(exception::division_by_zero(thread))
    }
    ThrowIndexOutOfBounds(thread, index: i32, length: i32) {
        retirement::check_failed(thread, RuntimeCall::ThrowIndexOutOfBounds);
        Err(arrays::index_out_of_bounds(thread, index, length as usize))
    }
    ThrowClassCast(thread, actual: ClassRef, wanted: ClassRef) {
        retirement::check_failed(thread, RuntimeCall::ThrowClassCast);
        Err(exception::failed_cast(thread, &actual, &wanted))
    }
    ThrowArrayStore(thread, class: ClassRef) {
        retirement::check_failed(thread, RuntimeCall::ThrowArrayStore);
        Err(thread.throw(&error::ARRAY_STORE, class.external_name()))
    }
    SelectInterfaceMethod(thread, class: ClassRef, method: MethodRef) {
        select::select(thread, &class, method).map(|selected| selected.address().into())
    }
    IdentityHash(thread, object: Handle) { Ok(allocate::identity_hash(thread, object.object()) as u64) }
    Clone(thread, object: Handle) {
        uncounted_allocation(thread, object.class().is_array(), || allocate::clone(thread, object))
    }
    InvocationEvent(thread) {
        tiering::tiers().invocation_event(thread, running_code(thread).method);
        Ok(0)
    }
    BackEdgeEvent(thread, bci: i32) {
        let code = running_code(thread);
        Ok(tiering::tiers().back_edge_event(thread, code.method, bci as Bci, code.level).is_some().into())
    }
    Deoptimize(thread, exit: i32) { Ok(deopt::leave(thread, running_code(thread), exit as usize)) }
    WriteBarrier(thread, object: Handle) {
        thread.mutator.remember(object.object());
        Ok(0)
    }
}

fn running_code(thread: &Thread) -> &code::Code {
    sweep::running_in(thread).next().expect("compiled code has called the runtime")
}

fn allocation(thread: &Thread, is_array: bool, allocate: impl FnOnce() -> JavaResult<Handle>) -> JavaResult<u64> {
    let is_sampled = thread.allocation_sampling.take_sample(is_array, || thread.next_random());
    stack::deoptimize_at_random(thread);
    let object = allocate()?;
    if is_sampled {
        for listener in events::ALLOCATION_SAMPLED.listeners() {
            listener(thread, object);
        }
    }
    Ok(object.object().address() as u64)
}

/// One that compiled code never tries itself, and so has not counted toward the next sample.
fn uncounted_allocation(thread: &Thread, is_array: bool, make: impl FnOnce() -> JavaResult<Handle>) -> JavaResult<u64> {
    if sampling::INTERVAL.is_some() && running_code(thread).level == Level::Optimized {
        thread.allocation_sampling.count_down(is_array);
    }
    allocation(thread, is_array, make)
}

extern "C" fn is_subtype(class: ClassRef, supertype: ClassRef) -> i32 {
    class.is_subtype_of(&supertype).into()
}

extern "C" fn array_copy(source: Option<Object>, from: i32, destination: Option<Object>, to: i32, length: i32) -> i32 {
    let (Some(source), Some(target)) = (source, destination) else { return 0 };
    let copy = |thread: &Thread| arrays::try_copy(thread, source, from, target, to, length);
    Thread::with_current(copy).expect("compiled code runs on an attached thread").into()
}

extern "C" fn spin_wait() {
    std::hint::spin_loop();
}

extern "C" fn set_current_thread(java_thread: Option<Object>) {
    let set =
        |thread: &Thread| thread.scope(|| java_thread.map(|object| thread.set_current_thread(thread.handle(object))));
    Thread::with_current(set).flatten().expect("the library mounts a thread that is not null");
}

extern "C" fn remainder<T: std::ops::Rem<Output = T>>(left: T, right: T) -> T {
    left % right
}

static STUBS: LazyLock<FxHashMap<RuntimeCall, usize>> = LazyLock::new(|| {
    let padded = |&(_, function): &(RuntimeCall, SlowFunction)| {
        let mut stub = calls::slow_stub(function);
        stub.resize(stub.len().next_multiple_of(GRANULE), arch::TRAP);
        stub
    };
    let bytes: Vec<u8> = SLOW_CALLS.iter().flat_map(padded).collect();
    let start = cache::allocate(Segment::Stubs, bytes.len(), Contents::Stubs);
    let start = start.unwrap_or_else(|| process::fail("The code cache has no room for the VM's stubs"));
    cache::fill(start, &bytes, Contents::Stubs);
    SLOW_CALLS.iter().map(|&(call, _)| call).zip((start..).step_by(bytes.len() / SLOW_CALLS.len())).collect()
});

/// Puts the stubs in the cache, before anything else can fill it.
pub(crate) fn make_stubs() {
    LazyLock::force(&STUBS);
}

pub(super) fn address_of(call: RuntimeCall) -> usize {
    let function = match call {
        RuntimeCall::IsSubtype => is_subtype as *const (),
        RuntimeCall::ArrayCopy => array_copy as *const (),
        RuntimeCall::Mismatch => text::mismatch as *const (),
        RuntimeCall::CopyBytes => libc::memmove as *const (),
        RuntimeCall::FillBytes => libc::memset as *const (),
        RuntimeCall::AllocateNative => libc::malloc as *const (),
        RuntimeCall::FreeNative => libc::free as *const (),
        RuntimeCall::Downcall => downcall::downcall_entry(false),
        RuntimeCall::CriticalDowncall => downcall::downcall_entry(true),
        RuntimeCall::CountPositives => text::count_positives as *const (),
        RuntimeCall::HashBytes => hashes::hash::<i8> as *const (),
        RuntimeCall::HashUnsignedBytes => hashes::hash::<u8> as *const (),
        RuntimeCall::HashChars => hashes::hash::<u16> as *const (),
        RuntimeCall::HashShorts => hashes::hash::<i16> as *const (),
        RuntimeCall::HashInts => hashes::hash::<i32> as *const (),
        RuntimeCall::CompressBits => arch::bits::compress as *const (),
        RuntimeCall::ExpandBits => arch::bits::expand as *const (),
        RuntimeCall::SpinWait => spin_wait as *const (),
        RuntimeCall::Inflate => text::inflate as *const (),
        RuntimeCall::Encode => text::encode as *const (),
        RuntimeCall::FindByte => text::find_byte as *const (),
        RuntimeCall::FindChar => text::find_char as *const (),
        RuntimeCall::FindBytes => text::find_bytes as *const (),
        RuntimeCall::FindChars => text::find_in_chars::<u16> as *const (),
        RuntimeCall::FindBytesInChars => text::find_in_chars::<u8> as *const (),
        RuntimeCall::Crc32 => digests::crc32 as *const (),
        RuntimeCall::Crc32c => digests::crc32c as *const (),
        RuntimeCall::Sha1 => digests::sha1 as *const (),
        RuntimeCall::Sha256 => digests::sha256 as *const (),
        RuntimeCall::Sha512 => digests::sha512 as *const (),
        RuntimeCall::Adler32 => digests::adler32 as *const (),
        RuntimeCall::EncryptAes => arch::aes::separately::<false> as *const (),
        RuntimeCall::DecryptAes => arch::aes::separately::<true> as *const (),
        RuntimeCall::EncryptAesChained => arch::aes::chained::<false> as *const (),
        RuntimeCall::DecryptAesChained => arch::aes::chained::<true> as *const (),
        RuntimeCall::AesCounterMode => arch::aes::counting as *const (),
        RuntimeCall::Ghash => arch::ghash::ghash as *const (),
        RuntimeCall::ChaCha20 => arch::chacha20::key_stream as *const (),
        RuntimeCall::SortInts => sorting::sort::<i32> as *const (),
        RuntimeCall::SortLongs => sorting::sort::<i64> as *const (),
        RuntimeCall::SortFloats => sorting::sort::<f32> as *const (),
        RuntimeCall::SortDoubles => sorting::sort::<f64> as *const (),
        RuntimeCall::EncodeBase64 => base64::encode as *const (),
        RuntimeCall::DecodeBase64 => base64::decode as *const (),
        RuntimeCall::Multiply => magnitudes::multiply as *const (),
        RuntimeCall::MontgomeryMultiply => magnitudes::montgomery_multiply as *const (),
        RuntimeCall::SetCurrentThread => set_current_thread as *const (),
        RuntimeCall::TimeMillis => process::time_millis as *const (),
        RuntimeCall::NanoTime => process::nano_time as *const (),
        RuntimeCall::RecorderTicks => events::clock::ticks as *const (),
        RuntimeCall::FloatRemainder => remainder::<f32> as *const (),
        RuntimeCall::DoubleRemainder => remainder::<f64> as *const (),
        slow => return STUBS[&slow],
    };
    function as usize
}
