//! Shows an agent the heap's objects and references, with their tags. The world is stopped meanwhile.

pub mod first_edition;
mod graph;

use std::panic::AssertUnwindSafe;
use std::ptr::{self, null_mut};

use graph::{Kind, Next, Source, Visitor};
use vm_classfile::BasicType;
use vm_heap::{Object, layout};
use vm_runtime::inspect::StoppedHeap;
use vm_runtime::library::{class, field};
use vm_runtime::memory::oop::Oop;
use vm_runtime::{ClassRef, Handle, Root, inspect};

use crate::abi::{self, Call, Items};
use crate::environment::Environment;
use crate::error::Result;

const VISIT_OBJECTS: i32 = 0x100;
const VISIT_ABORT: i32 = 0x8000;
/// Each of these bits of a filter leaves out the objects that it names.
const TAGGED: i32 = 0x4;
const UNTAGGED: i32 = 0x8;
const CLASS_TAGGED: i32 = 0x10;
const CLASS_UNTAGGED: i32 = 0x20;

/// `jvmtiHeapReferenceInfo`, as words.
type Info = [u64; 8];

#[repr(C)]
#[allow(clippy::type_complexity)]
pub struct Callbacks {
    object: Option<extern "C" fn(i64, i64, &mut i64, i32, usize) -> i32>,
    reference: Option<extern "C" fn(i32, *const Info, i64, i64, i64, *mut i64, *mut i64, i32, usize) -> i32>,
    field: Option<extern "C" fn(i32, &Info, i64, &mut i64, u64, i32, usize) -> i32>,
    array: Option<extern "C" fn(i64, i64, &mut i64, i32, i32, usize, usize) -> i32>,
    string: Option<extern "C" fn(i64, i64, &mut i64, *const u16, i32, usize) -> i32>,
}

/// The heap with one environment's tags.
#[derive(Clone, Copy)]
struct Tagged<'a> {
    heap: &'a StoppedHeap<'a>,
    environment: &'static Environment,
}

fn object_of(object: Oop) -> Object {
    // SAFETY: an `Oop` is the address of an object.
    unsafe { Object::from_bits(object.address()) }.expect("an object is not null")
}

impl<'a> Tagged<'a> {
    fn tag(self, object: Oop) -> i64 {
        self.environment.tags.lock().get(object_of(object))
    }

    fn class_tag(self, object: Oop) -> i64 {
        self.heap.read(&object.class().mirror).map_or(0, |mirror| self.tag(mirror))
    }

    /// Gives a callback the class's tag, the size, and the object's tag, which it may change.
    fn show<R>(self, object: Oop, callback: impl FnOnce(i64, i64, &mut i64) -> R) -> R {
        let before = self.tag(object);
        let mut tag = before;
        let result = callback(self.class_tag(object), object.size() as i64, &mut tag);
        if tag != before {
            self.environment.tags.lock().set(object_of(object), tag);
        }
        result
    }
}

/// The agent's callbacks make no JNI call, and so reach no safepoint.
fn with_heap(call: &Call, start: Option<Handle>, body: impl for<'a> FnOnce(Tagged<'a>, Option<Oop<'a>>)) {
    let start = start.map(Root::new);
    let captured = AssertUnwindSafe((call.environment, &start, body));
    inspect::stopped_heap(call.thread, move |heap| {
        let AssertUnwindSafe((environment, start, body)) = { captured };
        body(Tagged { heap, environment }, start.as_ref().and_then(|root| heap.read(root)));
    });
}

struct Iteration<'a> {
    tagged: Tagged<'a>,
    filter: i32,
    class: Option<ClassRef>,
    callbacks: &'a Callbacks,
    data: usize,
}

fn length_of(object: Oop) -> i32 {
    if object.class().is_array() { object.length() as i32 } else { -1 }
}

fn units_of(string: Oop) -> Vec<u16> {
    let bytes: &[u8] = string.reference(&field::STRING_VALUE).map_or(&[], Oop::elements);
    match string.bits(&field::STRING_CODER) {
        0 => bytes.iter().map(|&byte| byte.into()).collect(),
        _ => bytes.as_chunks().0.iter().map(|&pair| u16::from_ne_bytes(pair)).collect(),
    }
}

fn letter(descriptor: &str) -> i32 {
    descriptor.as_bytes()[0].into()
}

impl<'a> Iteration<'a> {
    fn is_shown(&self, object: Oop) -> bool {
        let own = if self.tagged.tag(object) == 0 { UNTAGGED } else { TAGGED };
        let of_class = if self.tagged.class_tag(object) == 0 { CLASS_UNTAGGED } else { CLASS_TAGGED };
        self.class.is_none_or(|class| class == object.class()) && self.filter & (own | of_class) == 0
    }

    /// Returns the union of the callbacks' answers.
    fn show_primitives(&self, object: Oop<'a>) -> i32 {
        let (tagged, data, mut answers) = (self.tagged, self.data, 0);
        if let Some(callback) = self.callbacks.field {
            let fields = graph::indexed_fields(object).into_iter();
            for (index, field) in fields.filter(|(_, field)| field.basic_type() != BasicType::Reference) {
                let kind = if field.is_static() { Kind::StaticField } else { Kind::Field } as i32;
                let (info, value) = ([index as u64, 0, 0, 0, 0, 0, 0, 0], object.bits(&field));
                let letter = letter(&field.info.descriptor);
                answers |=
                    tagged.show(object, |class_tag, _, tag| callback(kind, &info, class_tag, tag, value, letter, data));
                if answers & VISIT_ABORT != 0 {
                    return answers;
                }
            }
        }
        if let Some(callback) = self.callbacks.array
            && let Some(element) = object.class().component.filter(|component| component.is_primitive())
        {
            let (length, letter) = (length_of(object), letter(&element.descriptor()));
            let elements = object.address() + layout::ARRAY_BASE;
            answers |= tagged
                .show(object, |class_tag, size, tag| callback(class_tag, size, tag, length, letter, elements, data));
        }
        if let Some(callback) = self.callbacks.string
            && class::STRING.is(&object.class())
        {
            let units = units_of(object);
            let length = units.len() as i32;
            answers |= tagged
                .show(object, |class_tag, size, tag| callback(class_tag, size, tag, units.as_ptr(), length, data));
        }
        answers
    }

    fn info(&self, source: Source) -> Option<Info> {
        match source {
            Source::Root | Source::Object(_, -1) => None,
            Source::Object(_, index) => Some([index as u64, 0, 0, 0, 0, 0, 0, 0]),
            Source::Frame(thread, depth, frame) => {
                let (tag, id) = thread.map_or((0, 0), |it| (self.tagged.tag(it) as u64, it.bits(&field::THREAD_ID)));
                // Which slot holds the reference is not known.
                Some([tag, id, depth as u64, abi::method_id(frame.method) as u64, frame.bci.into(), u64::MAX, 0, 0])
            }
        }
    }
}

impl<'a> Visitor<'a> for Iteration<'a> {
    fn reference(&mut self, kind: Kind, source: Source<'a>, target: Oop<'a>) -> Next {
        let Some(callback) = self.callbacks.reference else { return Next::Visit };
        if !self.is_shown(target) {
            return Next::Visit;
        }
        let (tagged, info) = (self.tagged, self.info(source));
        let info = info.as_ref().map_or(ptr::null(), ptr::from_ref);
        let answer = tagged.show(target, |class_tag, size, tag| {
            let own_tag = ptr::from_mut(tag);
            let call = |referrer_class_tag, referrer_tag| {
                let length = length_of(target);
                callback(
                    kind as i32,
                    info,
                    class_tag,
                    referrer_class_tag,
                    size,
                    own_tag,
                    referrer_tag,
                    length,
                    self.data,
                )
            };
            match source {
                Source::Object(referrer, _) if referrer.address() == target.address() => call(class_tag, own_tag),
                Source::Object(referrer, _) => tagged.show(referrer, |class_tag, _, tag| call(class_tag, tag)),
                _ => call(0, null_mut()),
            }
        });
        match answer {
            _ if answer & VISIT_ABORT != 0 => Next::Abort,
            _ if answer & VISIT_OBJECTS != 0 => Next::Visit,
            _ => Next::Skip,
        }
    }

    fn contents(&mut self, object: Oop<'a>) -> Next {
        if self.is_shown(object) && self.show_primitives(object) & VISIT_ABORT != 0 { Next::Abort } else { Next::Visit }
    }
}

pub fn follow_references(
    call: &Call,
    filter: i32,
    class: Option<ClassRef>,
    start: Option<Handle>,
    callbacks: Items<Callbacks>,
    data: usize,
) -> Result {
    let callbacks = &callbacks.take(1)?[0];
    with_heap(call, start, |tagged, start| {
        graph::walk(tagged.heap, start, &mut Iteration { tagged, filter, class, callbacks, data });
    });
    Ok(())
}

pub fn iterate(call: &Call, filter: i32, class: Option<ClassRef>, callbacks: Items<Callbacks>, data: usize) -> Result {
    let callbacks = &callbacks.take(1)?[0];
    with_heap(call, None, |tagged, _| {
        let iteration = Iteration { tagged, filter, class, callbacks, data };
        for object in tagged.heap.objects().filter(|&object| iteration.is_shown(object)) {
            let answer = callbacks.object.map_or(0, |callback| {
                tagged.show(object, |class_tag, size, tag| callback(class_tag, size, tag, length_of(object), data))
            });
            if answer & VISIT_ABORT != 0 || iteration.show_primitives(object) & VISIT_ABORT != 0 {
                break;
            }
        }
    });
    Ok(())
}
