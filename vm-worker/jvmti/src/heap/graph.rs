//! The heap as JVMTI describes it: roots and references, each of a kind, and fields by their indices.

use vm_classfile::BasicType;
use vm_heap::ObjectSet;
use vm_runtime::inspect::StoppedHeap;
use vm_runtime::library::field;
use vm_runtime::memory::oop::Oop;
use vm_runtime::stack::JavaFrame;
use vm_runtime::{Class, FieldRef};

/// `jvmtiHeapReferenceKind`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Class = 1,
    Field = 2,
    ArrayElement = 3,
    ClassLoader = 4,
    Signers = 5,
    ProtectionDomain = 6,
    Interface = 7,
    StaticField = 8,
    Superclass = 10,
    SystemClass = 22,
    StackLocal = 24,
    Thread = 26,
    Other = 27,
}

#[derive(Clone, Copy)]
pub enum Source<'a> {
    Root,
    /// With its `java.lang.Thread` and its depth.
    Frame(Option<Oop<'a>>, usize, JavaFrame),
    /// With the index of the field or element, or else -1.
    Object(Oop<'a>, i32),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Next {
    Visit,
    Skip,
    Abort,
}

pub trait Visitor<'a> {
    fn reference(&mut self, kind: Kind, source: Source<'a>, target: Oop<'a>) -> Next;

    /// Once for each object whose references are followed.
    fn contents(&mut self, _object: Oop<'a>) -> Next {
        Next::Visit
    }
}

/// An object's own fields, or the static ones of the class that it mirrors, each with its index.
pub fn indexed_fields(object: Oop) -> Vec<(i32, FieldRef)> {
    let declared =
        |class: &Class| class.fields.iter().copied().filter(|field| !field.is_injected()).collect::<Vec<_>>();
    let class = object.mirrored_class().unwrap_or(object.class());
    let interfaces = class.supertypes.iter().filter(|supertype| supertype.is_interface());
    let first: usize = interfaces.map(|interface| declared(interface).len()).sum();
    let lineage: Vec<_> = class.ancestry().collect();
    let fields = (first as i32..).zip(lineage.iter().rev().flat_map(|class| declared(class)));
    match object.mirrored_class() {
        Some(_) => fields.filter(|(_, field)| field.is_static() && field.holder == class).collect(),
        None => fields.filter(|(_, field)| !field.is_static()).collect(),
    }
}

fn references<'a>(heap: &StoppedHeap<'a>, object: Oop<'a>) -> Vec<(Kind, i32, Option<Oop<'a>>)> {
    let mirror = |class: &Class| heap.read(&class.mirror);
    let mut found = Vec::new();
    match object.mirrored_class() {
        Some(class) => {
            let superclass = class.superclass.filter(|superclass| superclass.superclass.is_some());
            found.push((Kind::Superclass, -1, superclass.and_then(|class| mirror(&class))));
            found.push((Kind::ClassLoader, -1, object.reference(&field::CLASS_LOADER)));
            found.push((Kind::ProtectionDomain, -1, object.reference(&field::CLASS_PROTECTION_DOMAIN)));
            found.push((Kind::Signers, -1, object.reference(&field::CLASS_SIGNERS)));
            found.extend(class.interfaces.iter().map(|interface| (Kind::Interface, -1, mirror(interface))));
        }
        None => found.push((Kind::Class, -1, mirror(&object.class()))),
    }
    if object.class().element_type() == Some(BasicType::Reference) {
        found.extend((0..object.length()).map(|index| (Kind::ArrayElement, index as i32, object.element(index))));
    }
    for (index, field) in indexed_fields(object) {
        if field.basic_type() == BasicType::Reference {
            found.push((
                if field.is_static() { Kind::StaticField } else { Kind::Field },
                index,
                object.reference(&field),
            ));
        }
    }
    found
}

fn roots<'a>(heap: &StoppedHeap<'a>) -> Vec<(Kind, Source<'a>, Oop<'a>)> {
    let mut roots = Vec::new();
    for &object in heap.global_roots.iter().chain(heap.owners.iter().flat_map(|(_, objects)| objects)) {
        let is_system_class = object.mirrored_class().is_some_and(|class| class.loader.is_boot());
        roots.push((if is_system_class { Kind::SystemClass } else { Kind::Other }, Source::Root, object));
    }
    for thread in &heap.threads {
        roots.extend(thread.java_thread.map(|object| (Kind::Thread, Source::Root, object)));
        roots.extend(thread.handles.iter().map(|&object| (Kind::Other, Source::Root, object)));
        for &(depth, object) in &thread.frame_roots {
            roots.push(match thread.frames.get(depth) {
                Some(&frame) => (Kind::StackLocal, Source::Frame(thread.java_thread, depth, frame), object),
                None => (Kind::Other, Source::Root, object),
            });
        }
    }
    roots
}

/// From one object, or from the roots.
pub fn walk<'a>(heap: &StoppedHeap<'a>, start: Option<Oop<'a>>, visitor: &mut impl Visitor<'a>) {
    let (mut seen, mut unvisited) = (ObjectSet::default(), Vec::from_iter(start));
    let mut links = if start.is_some() { Vec::new() } else { roots(heap) };
    loop {
        for (kind, source, target) in links.drain(..) {
            match visitor.reference(kind, source, target) {
                Next::Visit => unvisited.push(target),
                Next::Skip => {}
                Next::Abort => return,
            }
        }
        let Some(object) = unvisited.pop() else { return };
        if seen.insert(object.address()) {
            if visitor.contents(object) == Next::Abort {
                return;
            }
            let found = references(heap, object).into_iter();
            links
                .extend(found.filter_map(|(kind, index, target)| Some((kind, Source::Object(object, index), target?))));
        }
    }
}
