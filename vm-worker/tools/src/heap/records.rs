//! Describes a stopped heap in HPROF's records: names, classes and stacks first, then the roots and the objects.
//!
//! An object's identifier is its address, and a class's is its mirror's. Readers find what keeps an object alive by
//! following references from the roots, so every reference that the collector follows must show as one. Those that are
//! not Java fields are static fields with names in angle brackets, as in HotSpot's dumps.

use std::io::{self, Write};

use rustc_hash::FxHashMap;
use vm_classfile::BasicType;
use vm_runtime::inspect::{StoppedHeap, StoppedThread};
use vm_runtime::library::class;
use vm_runtime::library::field::CLASS_LOADER;
use vm_runtime::memory::oop::Oop;
use vm_runtime::stack::JavaFrame;
use vm_runtime::{Class, ClassRef, FieldRef};

use super::hprof::{Body, Entry, Record, Writer, value_size};

/// The empty stack trace, which stands for where each object was allocated. A thread's follows it.
const NO_TRACE: u32 = 1;
const NO_FRAME: u32 = u32::MAX;
const UNKNOWN_LINE: i32 = -1;
const NATIVE_LINE: i32 = -3;
const OWNED_OBJECTS: &str = "<resolved_references>";

struct Dump<'a, 'w> {
    heap: &'a StoppedHeap<'a>,
    writer: Writer<'w>,
    texts: FxHashMap<String, u64>,
    classes: FxHashMap<ClassRef, Described>,
    frames_written: u64,
}

struct Described {
    id: u64,
    serial: u32,
    /// The class's own first, then each superclass's.
    instance_fields: Vec<FieldRef>,
    instance_bytes: u32,
}

/// A static field, or what stands for one.
struct Static {
    name: String,
    basic_type: BasicType,
    bits: u64,
}

fn id_of(object: Oop) -> u64 {
    object.address() as u64
}

/// With the references that the VM adds, such as those from a virtual thread to what its frames hold.
fn own_instance_fields(class: &Class) -> impl Iterator<Item = FieldRef> {
    let is_shown = |field: &FieldRef| !field.is_injected() || field.basic_type() == BasicType::Reference;
    class.fields.iter().copied().filter(move |field| !field.is_static() && is_shown(field))
}

pub fn write(heap: &StoppedHeap, output: &mut dyn Write) -> io::Result<()> {
    let writer = Writer::begin(output)?;
    let (texts, classes) = Default::default();
    let mut dump = Dump { heap, writer, texts, classes, frames_written: 0 };
    let classes = heap.classes();
    // Readers take each kind of record to be contiguous.
    dump.names(&classes)?;
    for &(class, mirror) in &classes {
        dump.load_class(class, mirror)?;
    }
    dump.stacks()?;
    for &(class, mirror) in &classes {
        dump.class(class, mirror)?;
    }
    dump.roots()?;
    dump.owned_objects()?;
    for object in heap.objects() {
        dump.object(object)?;
    }
    dump.writer.finish()
}

impl<'a> Dump<'a, '_> {
    fn add_text(&mut self, text: &str) -> io::Result<()> {
        if self.texts.contains_key(text) {
            return Ok(());
        }
        let id = self.texts.len() as u64 + 1;
        self.texts.insert(text.into(), id);
        self.writer.record(Record::Text, Body::default().id(id).bytes(text.as_bytes()))
    }

    fn names(&mut self, classes: &[(ClassRef, Oop)]) -> io::Result<()> {
        for &(class, mirror) in classes {
            self.add_text(&class.name)?;
            for field in own_instance_fields(&class) {
                self.add_text(field.name())?;
            }
            for field in self.statics(class, mirror) {
                self.add_text(&field.name)?;
            }
        }
        for frame in self.heap.threads.iter().flat_map(|thread| &thread.frames) {
            for text in frame_texts(frame) {
                self.add_text(text)?;
            }
        }
        Ok(())
    }

    fn load_class(&mut self, class: ClassRef, mirror: Oop) -> io::Result<()> {
        let mut instance_fields = Vec::new();
        for ancestor in class.ancestry() {
            instance_fields.extend(own_instance_fields(&ancestor));
        }
        let instance_bytes = instance_fields.iter().map(|field| value_size(field.basic_type()) as u32).sum();
        let (id, serial) = (id_of(mirror), self.classes.len() as u32 + 1);
        self.classes.insert(class, Described { id, serial, instance_fields, instance_bytes });
        let name = self.texts[class.name.as_str()];
        self.writer.record(Record::LoadClass, Body::default().u32(serial).id(id).u32(NO_TRACE).id(name))
    }

    /// Those that have a `java.lang.Thread`, each with its serial number.
    fn java_threads(&self) -> impl Iterator<Item = (u32, Oop<'a>, &'a StoppedThread<'a>)> + use<'a> {
        (1..).zip(&self.heap.threads).filter_map(|(serial, thread)| Some((serial, thread.java_thread?, thread)))
    }

    fn stacks(&mut self) -> io::Result<()> {
        let mut traces = Vec::new();
        for (serial, _, thread) in self.java_threads() {
            let mut trace = Body::default();
            trace.u32(NO_TRACE + serial).u32(serial).u32(thread.frames.len() as u32);
            for frame in &thread.frames {
                trace.id(self.frame(frame)?);
            }
            traces.push(trace);
        }
        self.writer.record(Record::Trace, Body::default().u32(NO_TRACE).u32(0).u32(0))?;
        traces.iter().try_for_each(|trace| self.writer.record(Record::Trace, trace))
    }

    /// Returns its identifier.
    fn frame(&mut self, frame: &JavaFrame) -> io::Result<u64> {
        self.frames_written += 1;
        let line = match frame.method.line_at(frame.bci) {
            _ if frame.method.flags().is_native() => NATIVE_LINE,
            Some(line) => line.into(),
            None => UNKNOWN_LINE,
        };
        let mut body = Body::default();
        body.id(self.frames_written);
        for text in frame_texts(frame) {
            body.id(self.texts[text]);
        }
        body.u32(self.classes[&frame.method.holder].serial).u32(line as u32);
        self.writer.record(Record::Frame, &body)?;
        Ok(self.frames_written)
    }

    fn statics(&self, class: ClassRef, mirror: Oop) -> Vec<Static> {
        let reference = |name, bits| Static { name, basic_type: BasicType::Reference, bits };
        let mut statics = Vec::new();
        for field in class.fields.iter().filter(|field| field.is_static()) {
            statics.push(Static {
                name: field.name().to_string(),
                basic_type: field.basic_type(),
                bits: mirror.bits(field),
            });
        }
        // The format has no place for the fields of a `java.lang.Class`.
        for field in class::CLASS.fields.iter().filter(|field| !field.is_static()) {
            if field.basic_type() == BasicType::Reference
                && field.offset != CLASS_LOADER.offset
                && mirror.bits(field) != 0
            {
                statics.push(reference(format!("<{}>", field.name().trim_start_matches("vm.")), mirror.bits(field)));
            }
        }
        if let Some(owner) = self.heap.owner_of(&class) {
            statics.push(reference(OWNED_OBJECTS.into(), owner.into()));
        }
        statics
    }

    fn class(&mut self, class: ClassRef, mirror: Oop) -> io::Result<()> {
        let mut statics = self.statics(class, mirror);
        statics.truncate(u16::MAX.into());
        let superclass = class.superclass.map_or(0, |superclass| self.classes[&superclass].id);
        let body = self.writer.entry(Entry::Class)?;
        body.id(id_of(mirror)).u32(NO_TRACE).id(superclass).id(mirror.bits(&CLASS_LOADER));
        // The signers and the protection domain, which are among the statics, and two reserved words.
        body.id(0).id(0).id(0).id(0);
        // The size, and an empty constant pool.
        body.u32(self.classes[&class].instance_bytes).u16(0);
        body.u16(statics.len() as u16);
        for Static { name, basic_type, bits } in statics {
            body.id(self.texts[&name]).type_code(basic_type).value(basic_type, bits);
        }
        body.u16(own_instance_fields(&class).count() as u16);
        for field in own_instance_fields(&class) {
            body.id(self.texts[field.name().as_str()]).type_code(field.basic_type());
        }
        Ok(())
    }

    fn roots(&mut self) -> io::Result<()> {
        for &object in &self.heap.global_roots {
            match object.mirrored_class() {
                Some(class) if !class.is_primitive() => self.writer.entry(Entry::StickyClassRoot)?.id(id_of(object)),
                _ => self.writer.entry(Entry::GlobalRoot)?.id(id_of(object)).id(0),
            };
        }
        for (serial, java_thread, thread) in self.java_threads() {
            self.writer.entry(Entry::ThreadRoot)?.id(id_of(java_thread)).u32(serial).u32(NO_TRACE + serial);
            for &(depth, object) in &thread.frame_roots {
                self.writer.entry(Entry::FrameRoot)?.id(id_of(object)).u32(serial).u32(depth as u32);
            }
            for &object in &thread.handles {
                self.writer.entry(Entry::HandleRoot)?.id(id_of(object)).u32(serial).u32(NO_FRAME);
            }
        }
        for thread in self.heap.threads.iter().filter(|thread| thread.java_thread.is_none()) {
            for object in thread.roots() {
                self.writer.entry(Entry::UnknownRoot)?.id(id_of(object));
            }
        }
        Ok(())
    }

    /// What a loader's classes hold together, such as their constants, shows as an array that each of them refers to.
    fn owned_objects(&mut self) -> io::Result<()> {
        let is_object_array = |class: &Class| class.component.is_some_and(|component| class::OBJECT.is(&component));
        let array_class = self.classes.iter().find(|(class, _)| is_object_array(class));
        let array_class = array_class.expect("start-up makes arrays of objects").1.id;
        for (owner, objects) in &self.heap.owners {
            let body = self.writer.entry(Entry::ObjectArray)?;
            body.id((*owner).into()).u32(NO_TRACE).u32(objects.len() as u32).id(array_class);
            self.writer.elements(BasicType::Reference, objects.len(), |index| id_of(objects[index]))?;
        }
        Ok(())
    }

    fn object(&mut self, object: Oop) -> io::Result<()> {
        if object.mirrored_class().is_some_and(|class| !class.is_primitive()) {
            return Ok(());
        }
        let class = object.class();
        let described = &self.classes[&class];
        let Some(element) = class.element_type() else {
            let body = self.writer.entry(Entry::Instance)?;
            body.id(id_of(object)).u32(NO_TRACE).id(described.id).u32(described.instance_bytes);
            for field in &described.instance_fields {
                body.value(field.basic_type(), object.bits(field));
            }
            return Ok(());
        };
        let length = object.length().min(Writer::longest_array(element));
        if element == BasicType::Reference {
            self.writer.entry(Entry::ObjectArray)?.id(id_of(object)).u32(NO_TRACE).u32(length as u32).id(described.id);
        } else {
            let body = self.writer.entry(Entry::PrimitiveArray)?;
            body.id(id_of(object)).u32(NO_TRACE).u32(length as u32).type_code(element);
        }
        self.writer.elements(element, length, |index| object.element_bits(index))
    }
}

/// Its method's name and descriptor, and its source file.
fn frame_texts(frame: &JavaFrame) -> [&str; 3] {
    let method = &frame.method;
    [method.name(), method.descriptor(), method.holder.file.source_file.as_deref().unwrap_or("Unknown Source")]
}
