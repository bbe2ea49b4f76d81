//! A thread's frames: traces, local variables, and ending the newest early.

use vm_classfile::{Kind, descriptor};
use vm_runtime::debug::frames;
use vm_runtime::stack::JavaFrame;
use vm_runtime::thread::safepoint;
use vm_runtime::{Class, Thread, Value, continuation, stack};

use crate::abi::{self, Call, Items, Out, Reference};
use crate::error::{Error, Result, require};
use crate::target::{self, Target};
use crate::{environment, events};

#[repr(C)]
pub struct FrameInfo {
    method: usize,
    location: i64,
}

#[repr(C)]
pub struct StackInfo {
    thread: Reference,
    state: i32,
    frames: *mut FrameInfo,
    count: i32,
}

fn describe(frame: &JavaFrame) -> FrameInfo {
    let location = if frame.method.code().is_some() { frame.bci.into() } else { -1 };
    FrameInfo { method: abi::method_id(frame.method), location }
}

fn index(number: i32) -> Result<usize> {
    usize::try_from(number).map_err(|_| Error::IllegalArgument)
}

fn frame_at(thread: &Thread, target: Target, depth: i32) -> Result<JavaFrame> {
    let depth = index(depth)?;
    let newest = target.inspect(thread, |found| stack::copy_frames(thread, found.frames, depth + 1))?;
    newest.get(depth).copied().ok_or(Error::NoMoreFrames)
}

fn height(thread: &Thread, target: Target) -> Result<usize> {
    target.inspect(thread, |found| stack::frames(found.frames).count())
}

pub fn count(call: &Call, target: Target, out: Out<i32>) -> Result {
    out.set(height(call.thread, target)? as i32)
}

pub fn location(call: &Call, target: Target, depth: i32, method: Out<usize>, location: Out<i64>) -> Result {
    let frame = describe(&frame_at(call.thread, target, depth)?);
    method.set(frame.method)?;
    location.set(frame.location)
}

/// A negative `start` counts from the oldest frame.
pub fn trace(call: &Call, target: Target, start: i32, most: i32, buffer: Items<FrameInfo>, count: Out<i32>) -> Result {
    let (most, distance) = (index(most)?, start.unsigned_abs() as usize);
    let needed = if start < 0 { usize::MAX } else { distance + most.max(1) };
    let all = target.inspect(call.thread, |found| stack::copy_frames(call.thread, found.frames, needed))?;
    let first = if start < 0 { all.len().checked_sub(distance) } else { Some(distance) };
    let first = first.filter(|&first| first < all.len() || start == 0).ok_or(Error::IllegalArgument)?;
    let shown = &all[first..all.len().min(first + most)];
    buffer.fill(shown.iter().map(describe));
    count.set(shown.len() as i32)
}

/// All are taken at one moment, and lie in one block that the agent frees.
fn traces(call: &Call, targets: &[Target], most: i32, out: Out<*mut StackInfo>) -> Result {
    let (thread, most) = (call.thread, index(most)?);
    let stacks: Vec<(i32, Vec<JavaFrame>)> = safepoint::stop_the_world(thread, |world| {
        let frames = |target: &Target| {
            continuation::inspect_thread(thread, world, target.0, |found| {
                stack::copy_frames(thread, found.frames, most)
            })
        };
        targets.iter().map(|target| (target.state(thread), frames(target).unwrap_or_default())).collect()
    });
    let frame_count: usize = stacks.iter().map(|(_, frames)| frames.len()).sum();
    let size = stacks.len() * size_of::<StackInfo>() + frame_count * size_of::<FrameInfo>();
    let infos = abi::allocate(size)?.cast::<StackInfo>().as_ptr();
    let mut next_frame = infos.wrapping_add(stacks.len()).cast::<FrameInfo>();
    for (position, ((state, frames), target)) in stacks.iter().zip(targets).enumerate() {
        // SAFETY: the block has room for each thread, and after them for each frame.
        let info = unsafe {
            let info = infos.add(position);
            info.write(StackInfo { thread: 0, state: *state, frames: next_frame, count: frames.len() as i32 });
            for frame in frames {
                next_frame.write(describe(frame));
                next_frame = next_frame.add(1);
            }
            &mut *info
        };
        call.export(Out::to(&mut info.thread), target.0)?;
    }
    out.set(infos)
}

pub fn all_traces(call: &Call, most: i32, out: Out<*mut StackInfo>, count: Out<i32>) -> Result {
    let targets: Vec<Target> = target::live_platform_threads(call.thread).into_iter().map(Target).collect();
    count.set(targets.len() as i32)?;
    traces(call, &targets, most, out)
}

pub fn listed_traces(call: &Call, count: i32, list: Items<Reference>, most: i32, out: Out<*mut StackInfo>) -> Result {
    let targets = list.take(count)?.iter().map(|&reference| abi::convert(Some(call.thread), reference));
    traces(call, &targets.collect::<Result<Vec<_>>>()?, most, out)
}

pub fn notify_pop(call: &Call, target: Target, depth: i32) -> Result {
    target.require_still(call.thread)?;
    let method = frame_at(call.thread, target, depth)?.method;
    require(method.code().is_some(), Error::OpaqueFrame)?;
    let height = height(call.thread, target)? - index(depth)?;
    let mut threads = call.environment.threads.lock();
    let requests = &mut threads.entry(target.id()).or_default().frame_pops;
    let place = requests.binary_search_by_key(&height, |&(_, height)| height).err().ok_or(Error::Duplicate)?;
    requests.insert(place, (method, height));
    drop(threads);
    events::update_watches(call.thread);
    Ok(())
}

pub fn clear_pops(call: &Call, target: Target) -> Result {
    target.require_still(call.thread)?;
    call.environment.threads.lock().entry(target.id()).or_default().frame_pops.clear();
    events::update_watches(call.thread);
    Ok(())
}

pub fn pop(call: &Call, target: Target) -> Result {
    target.require_still(call.thread)?;
    let height =
        target.on_carrier(call.thread, |carrier| Ok(frames::pop(carrier).map(|()| frames::height(carrier))?))?;
    // A frame that is popped does not report its end.
    for environment in environment::all() {
        if let Some(state) = environment.threads.lock().get_mut(&target.id()) {
            state.frame_pops.retain(|&(_, other)| other < height);
        }
    }
    events::update_watches(call.thread);
    Ok(())
}

/// By name, as the type need not be loaded, and no loader may be asked for it now.
fn fits(class: &Class, wanted: &str) -> bool {
    match (wanted.strip_prefix('['), class.component) {
        (Some(wanted), Some(component)) => fits(&component, wanted),
        _ => class.descriptor() == wanted || class.supertypes.iter().any(|supertype| supertype.descriptor() == wanted),
    }
}

fn require_type(value: Value, wanted: &str) -> Result {
    let is_fitting = match value {
        Value::Reference(Some(object)) => fits(&object.class(), wanted),
        _ => value.kind() == descriptor::basic_type(wanted).map(|basic_type| basic_type.kind()),
    };
    require(is_fitting, Error::TypeMismatch)
}

pub fn force_return<T: Into<Value>>(call: &Call, target: Target, value: T) -> Result {
    let value = value.into();
    target.require_still(call.thread)?;
    let method = frame_at(call.thread, target, 0)?.method;
    require(method.code().is_some(), Error::OpaqueFrame)?;
    require_type(value, descriptor::result(method.descriptor()))?;
    target.on_carrier(call.thread, |carrier| Ok(frames::force_return(carrier, value)?))
}

/// The slot, and its variable's descriptor. Where the method names its variables, a slot outside their scopes is invalid.
fn variable(thread: &Thread, target: Target, depth: i32, slot: i32) -> Result<(u16, Option<String>)> {
    let JavaFrame { method, bci, .. } = frame_at(thread, target, depth)?;
    let (code, slot) = (method.code().ok_or(Error::OpaqueFrame)?, u16::try_from(slot).map_err(|_| Error::InvalidSlot)?);
    let in_scope =
        code.local_variables.iter().find(|it| it.slot == slot && bci >= it.start && bci - it.start <= it.length);
    require(in_scope.is_some() || code.local_variables.is_empty(), Error::InvalidSlot)?;
    Ok((slot, in_scope.and_then(|variable| method.pool().utf8(variable.descriptor)).map(ToString::to_string)))
}

fn read(thread: &Thread, target: Target, depth: i32, slot: u16, kind: Kind) -> Result<Value> {
    let depth = index(depth)?;
    let found = target.inspect(thread, |found| Some(frames::local(thread, found.frames, depth, slot, kind)))?;
    Ok(found.ok_or(Error::NoMoreFrames)??)
}

pub fn local_object(call: &Call, target: Target, depth: i32, slot: i32, out: Out<Reference>) -> Result {
    let (slot, _) = variable(call.thread, target, depth, slot)?;
    call.export(out, read(call.thread, target, depth, slot, Kind::Reference)?.reference())
}

pub fn receiver(call: &Call, target: Target, depth: i32, out: Out<Reference>) -> Result {
    require(!frame_at(call.thread, target, depth)?.method.is_static(), Error::InvalidSlot)?;
    call.export(out, read(call.thread, target, depth, 0, Kind::Reference)?.reference())
}

/// A primitive type that locals have.
pub trait Local {
    const KIND: Kind;
    fn from_bits(bits: u64) -> Self;
}

macro_rules! locals {
    ($($type:ty: $kind:ident, $from_bits:expr;)*) => {$(
        impl Local for $type {
            const KIND: Kind = Kind::$kind;

            fn from_bits(bits: u64) -> $type {
                $from_bits(bits)
            }
        }
    )*};
}

locals! {
    i32: Int, |bits| bits as i32;
    i64: Long, |bits| bits as i64;
    f32: Float, |bits| f32::from_bits(bits as u32);
    f64: Double, f64::from_bits;
}

pub fn local<T: Local>(call: &Call, target: Target, depth: i32, slot: i32, out: Out<T>) -> Result {
    let (slot, _) = variable(call.thread, target, depth, slot)?;
    out.set(T::from_bits(read(call.thread, target, depth, slot, T::KIND)?.bits()))
}

pub fn set_local<T: Into<Value>>(call: &Call, target: Target, depth: i32, slot: i32, value: T) -> Result {
    let (thread, value) = (call.thread, value.into());
    let (slot, declared) = variable(thread, target, depth, slot)?;
    declared.map_or(Ok(()), |declared| require_type(value, &declared))?;
    target.on_carrier(thread, |carrier| Ok(frames::set_local(thread, carrier, index(depth)?, slot, value)?))
}
