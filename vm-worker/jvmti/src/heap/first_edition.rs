//! The heap functions of JVMTI 1.0.

use vm_runtime::memory::oop::Oop;
use vm_runtime::{ClassRef, Handle};

use super::graph::{self, Kind, Next, Source, Visitor};
use super::{Tagged, with_heap};
use crate::abi::{self, Call, Parameter};
use crate::error::{Error, Result, require};

const TAGGED: i32 = 1;
const UNTAGGED: i32 = 2;
/// A root's kind is this much below that of the later edition.
const ROOT_OFFSET: i32 = 20;

type OnObject = extern "C" fn(i64, i64, &mut i64, usize) -> i32;
type OnRoot = extern "C" fn(i32, i64, i64, &mut i64, usize) -> i32;
type OnFrame = extern "C" fn(i32, i64, i64, &mut i64, i64, i32, usize, i32, usize) -> i32;
type OnReference = extern "C" fn(i32, i64, i64, &mut i64, i64, i32, usize) -> i32;

/// A pointer to a function, which may be null.
#[repr(transparent)]
pub struct Callback<F>(Option<F>);

impl<F> Parameter for Callback<F> {
    type Raw = Callback<F>;

    unsafe fn from_raw(_: Option<&vm_runtime::Thread>, raw: Callback<F>) -> Result<Self> {
        Ok(raw)
    }
}

/// `jvmtiIterationControl`.
fn next(control: i32) -> Next {
    match control {
        0 => Next::Abort,
        2 => Next::Skip,
        _ => Next::Visit,
    }
}

fn each_object(call: &Call, class: Option<ClassRef>, filter: i32, callback: Callback<OnObject>, data: usize) -> Result {
    let callback = callback.0.ok_or(Error::NullPointer)?;
    require((TAGGED..=TAGGED | UNTAGGED).contains(&filter), Error::IllegalArgument)?;
    with_heap(call, None, |tagged, _| {
        let is_shown = |object: &Oop| {
            class.is_none_or(|class| object.class().is_subtype_of(&class))
                && filter & if tagged.tag(*object) == 0 { UNTAGGED } else { TAGGED } != 0
        };
        for object in tagged.heap.objects().filter(is_shown) {
            if next(tagged.show(object, |class_tag, size, tag| callback(class_tag, size, tag, data))) == Next::Abort {
                break;
            }
        }
    });
    Ok(())
}

pub fn all(call: &Call, filter: i32, callback: Callback<OnObject>, data: usize) -> Result {
    each_object(call, None, filter, callback, data)
}

pub fn instances(call: &Call, class: ClassRef, filter: i32, callback: Callback<OnObject>, data: usize) -> Result {
    each_object(call, Some(class), filter, callback, data)
}

struct Iteration<'a> {
    tagged: Tagged<'a>,
    on_root: Option<OnRoot>,
    on_frame: Option<OnFrame>,
    on_reference: Option<OnReference>,
    data: usize,
}

impl<'a> Visitor<'a> for Iteration<'a> {
    fn reference(&mut self, kind: Kind, source: Source<'a>, target: Oop<'a>) -> Next {
        let (tagged, data, root_kind) = (self.tagged, self.data, kind as i32 - ROOT_OFFSET);
        let control = tagged.show(target, |class_tag, size, tag| match source {
            Source::Root => self.on_root.map(|callback| callback(root_kind, class_tag, size, tag, data)),
            Source::Frame(thread, depth, frame) => self.on_frame.map(|callback| {
                let (thread_tag, method) = (thread.map_or(0, |it| tagged.tag(it)), abi::method_id(frame.method));
                callback(root_kind, class_tag, size, tag, thread_tag, depth as i32, method, -1, data)
            }),
            Source::Object(referrer, index) => self.on_reference.map(|callback| {
                let kind = if kind == Kind::Superclass { Kind::Class } else { kind };
                callback(kind as i32, class_tag, size, tag, tagged.tag(referrer), index, data)
            }),
        });
        match control.map_or(Next::Visit, next) {
            Next::Visit if self.on_reference.is_none() => Next::Skip,
            next => next,
        }
    }
}

pub fn reachable(
    call: &Call,
    Callback(on_root): Callback<OnRoot>,
    Callback(on_frame): Callback<OnFrame>,
    Callback(on_reference): Callback<OnReference>,
    data: usize,
) -> Result {
    with_heap(call, None, |tagged, _| {
        graph::walk(tagged.heap, None, &mut Iteration { tagged, on_root, on_frame, on_reference, data });
    });
    Ok(())
}

pub fn reachable_from(
    call: &Call,
    start: Handle,
    Callback(on_reference): Callback<OnReference>,
    data: usize,
) -> Result {
    require(on_reference.is_some(), Error::NullPointer)?;
    with_heap(call, Some(start), |tagged, start| {
        graph::walk(tagged.heap, start, &mut Iteration { tagged, on_root: None, on_frame: None, on_reference, data });
    });
    Ok(())
}
