//! Encodes values by their types' layouts, and keeps the pools of the constants that events name by key.
//!
//! A chunk has every constant that its events name. A key never stands for two things, since readers keep constants
//! from chunk to chunk.

use std::collections::BTreeMap;
use std::sync::LazyLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use vm_classfile::Bci;

use super::encoding::{put_number, put_string};
use super::schema::{Field, SCHEMA, Type};
use crate::jdk17::field;
use crate::memory::owner::OwnerRef;
use crate::memory::strings;
use crate::stack::JavaFrame;
use crate::thread::{lifecycle, registry};
use crate::{Class, ClassRef, Handle, LoaderRef, MethodRef, ModuleRef, PackageRef, Thread};

/// What stands for the instance size of an array class.
const ARRAY_SIZE_MARKER: i32 = 0x1111_baba;
/// A Java thread's key is its id. A thread of the VM's own has its OS thread's id above this.
const FIRST_OWN_THREAD_KEY: u64 = 1 << 40;

/// The library takes the keys of classes for type ids, and those below 500 for the VM's types.
static NEXT_KEY: AtomicU64 = AtomicU64::new(1_000);
static POOLS: LazyLock<Mutex<Pools>> = LazyLock::new(Mutex::default);

/// Values by field name. A field that is left out is zero or null.
pub type Fields<'a> = [(&'a str, Datum<'a>)];

#[derive(Clone, Copy)]
pub enum Datum<'a> {
    Null,
    /// Also a boolean, or a constant's key.
    Integer(i64),
    Real(f64),
    /// Also a constant that is nothing but a name.
    Text(&'a str),
    Class(ClassRef),
    Method(MethodRef),
    Loader(LoaderRef),
    /// A `java.lang.Thread`.
    Thread(Handle),
    Struct(&'a Fields<'a>),
    Array(&'a [Datum<'a>]),
}

macro_rules! conversions {
    ($($($source:ty),* => |$value:ident| $datum:expr;)*) => {$($(
        impl<'a> From<$source> for Datum<'a> {
            fn from($value: $source) -> Self {
                $datum
            }
        }
    )*)*};
}

conversions! {
    bool, u8, u16, i32, u32 => |value| Datum::Integer(value.into());
    i64 => |value| Datum::Integer(value);
    u64, usize => |value| Datum::Integer(value as i64);
    &'a str, &'a String => |value| Datum::Text(value);
    ClassRef => |value| Datum::Class(value);
    MethodRef => |value| Datum::Method(value);
    LoaderRef => |value| Datum::Loader(value);
}

impl<'a, T: Into<Datum<'a>>> From<Option<T>> for Datum<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Datum::Null, T::into)
    }
}

/// The newest frames of a stack.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Trace {
    frames: Vec<(MethodRef, Bci, FrameType)>,
    is_truncated: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum FrameType {
    Interpreted,
    Compiled,
    Inlined,
    Native,
}

/// The encoded entries of one type's pool.
#[derive(Default)]
pub(super) struct Pool {
    pub count: u64,
    pub entries: Vec<u8>,
}

#[derive(Default)]
struct Pools {
    /// By the metadata's address, for as long as it lives.
    keys: FxHashMap<u32, (u64, OwnerRef)>,
    chunk: InChunk,
    /// By type id.
    unwritten: BTreeMap<u64, Pool>,
}

/// What the current chunk has, or will have at the next write.
#[derive(Default)]
struct InChunk {
    metadata: FxHashSet<u64>,
    threads: FxHashSet<u64>,
    names: FxHashMap<(u64, String), u64>,
    traces: FxHashMap<Trace, u64>,
}

/// Holds the pools' lock. It reads objects, but has no safepoint.
pub(super) struct Encoder<'a> {
    pools: &'a mut Pools,
    /// `None` on a collector's thread, whose events name no object.
    reader: Option<&'a Thread>,
}

pub(super) fn encode<R: Send>(reader: Option<&Thread>, body: impl FnOnce(&mut Encoder) -> R) -> R {
    let run = || body(&mut Encoder { pools: &mut POOLS.lock(), reader });
    match reader {
        Some(thread) => thread.scope(run),
        None => run(),
    }
}

pub(crate) fn new_key() -> u64 {
    NEXT_KEY.fetch_add(1, Relaxed)
}

/// For an event class, whose type id is needed before the class exists.
pub(super) fn assign_key(class: &Class, key: u64) {
    POOLS.lock().keys.insert(class.address(), (key, class.owner));
}

pub fn type_id(class: &Class) -> u64 {
    POOLS.lock().key_of(class.address(), class.owner)
}

pub fn class_key(thread: &Thread, class: ClassRef) -> u64 {
    encode(Some(thread), |encoder| encoder.class(class))
}

pub fn thread_key(thread: &Thread, java_thread: Handle) -> u64 {
    encode(Some(thread), |encoder| encoder.java_thread(java_thread))
}

/// The library pools the strings of its events, and chooses their keys.
pub fn add_string(key: u64, string: &str) {
    let mut entry = Vec::new();
    put_string(&mut entry, Some(string));
    POOLS.lock().add(SCHEMA.get("java.lang.String"), key, &entry);
}

pub(super) fn take_unwritten() -> BTreeMap<u64, Pool> {
    std::mem::take(&mut POOLS.lock().unwritten)
}

/// The world is stopped.
pub(super) fn begin_chunk() {
    POOLS.lock().chunk = InChunk::default();
}

/// Other metadata will get the addresses of the dead.
pub(super) fn forget_dead() {
    if let Some(mut pools) = LazyLock::get(&POOLS).map(Mutex::lock) {
        pools.keys.retain(|_, (_, owner)| owner.is_alive());
        pools.chunk.traces.retain(|trace, _| trace.frames.iter().all(|(method, ..)| method.holder.owner.is_alive()));
    }
}

/// The `objectSize` of a class.
pub(super) fn instance_size(class: &Class) -> i32 {
    if class.is_array() { ARRAY_SIZE_MARKER } else { class.shape.instance_size as i32 }
}

impl Trace {
    /// `None` for an empty stack.
    pub fn of(mut frames: impl Iterator<Item = JavaFrame>, depth: usize) -> Option<Trace> {
        let type_of = |frame: &JavaFrame| match frame.level {
            _ if frame.method.code().is_none() => FrameType::Native,
            _ if frame.is_inlined => FrameType::Inlined,
            0 => FrameType::Interpreted,
            _ => FrameType::Compiled,
        };
        let newest: Vec<_> = frames.by_ref().take(depth).map(|it| (it.method, it.bci, type_of(&it))).collect();
        (!newest.is_empty()).then(|| Trace { frames: newest, is_truncated: frames.next().is_some() })
    }
}

impl FrameType {
    fn description(self) -> &'static str {
        match self {
            FrameType::Interpreted => "Interpreted",
            FrameType::Compiled => "JIT compiled",
            FrameType::Inlined => "Inlined",
            FrameType::Native => "Native",
        }
    }
}

impl Pools {
    fn key_of(&mut self, address: u32, owner: OwnerRef) -> u64 {
        self.keys.entry(address).or_insert_with(|| (new_key(), owner)).0
    }

    fn add(&mut self, of: &Type, key: u64, entry: &[u8]) {
        let pool = self.unwritten.entry(of.id).or_default();
        pool.count += 1;
        put_number(&mut pool.entries, key);
        pool.entries.extend(entry);
    }
}

impl<'a> Encoder<'a> {
    /// Of two values for one field, the first counts.
    pub fn put_fields(&mut self, out: &mut Vec<u8>, of: &Type, values: &[&Fields]) {
        for field in &of.fields {
            let given = values.iter().copied().flatten().find(|(name, _)| *name == field.name);
            match given.map_or(Datum::Null, |&(_, datum)| datum) {
                Datum::Array(items) => {
                    put_number(out, items.len() as u64);
                    items.iter().for_each(|&item| self.put(out, field, item));
                }
                _ if field.is_array => put_number(out, 0),
                datum => self.put(out, field, datum),
            }
        }
    }

    fn put(&mut self, out: &mut Vec<u8>, field: &Field, datum: Datum) {
        let integer = if let Datum::Integer(integer) = datum { integer } else { 0 };
        let real = if let Datum::Real(real) = datum { real } else { 0.0 };
        match (&*field.type_name, datum) {
            _ if field.is_constant => put_number(out, self.key(field, datum)),
            ("boolean" | "byte", _) => out.push(integer as u8),
            ("char" | "short" | "int" | "long", _) => put_number(out, integer as u64),
            ("float", _) => out.extend((real as f32).to_be_bytes()),
            ("double", _) => out.extend(real.to_be_bytes()),
            ("java.lang.String", Datum::Text(text)) => put_string(out, Some(text)),
            ("java.lang.String", _) => put_string(out, None),
            (name, Datum::Struct(parts)) => self.put_fields(out, SCHEMA.get(name), &[parts]),
            (name, _) => self.put_fields(out, SCHEMA.get(name), &[]),
        }
    }

    fn key(&mut self, field: &Field, datum: Datum) -> u64 {
        match datum {
            Datum::Null => 0,
            Datum::Integer(key) => key as u64,
            Datum::Text(text) => {
                let of = SCHEMA.get(&field.type_name);
                self.named(of, text.into(), &[(&of.fields[0].name, datum)])
            }
            Datum::Class(class) => self.class(class),
            Datum::Method(method) => self.method(method),
            Datum::Loader(loader) => self.loader(loader),
            Datum::Thread(java_thread) => self.java_thread(java_thread),
            Datum::Real(_) | Datum::Struct(_) | Datum::Array(_) => panic!("{} takes a constant", field.name),
        }
    }

    fn define(&mut self, of: &Type, key: u64, values: &Fields) {
        let mut entry = Vec::new();
        self.put_fields(&mut entry, of, &[values]);
        self.pools.add(of, key, &entry);
    }

    /// A constant that has no identity but its name.
    fn named(&mut self, of: &Type, name: String, values: &Fields) -> u64 {
        let name = (of.id, name);
        self.pools.chunk.names.get(&name).copied().unwrap_or_else(|| {
            let key = new_key();
            self.pools.chunk.names.insert(name, key);
            self.define(of, key, values);
            key
        })
    }

    fn metadata(&mut self, address: u32, owner: OwnerRef, define: impl FnOnce(&mut Self, u64)) -> u64 {
        let key = self.pools.key_of(address, owner);
        self.once(key, define)
    }

    /// Calls `define` if the chunk lacks it. It counts as there by then, since a loader and its class name each other.
    fn once(&mut self, key: u64, define: impl FnOnce(&mut Self, u64)) -> u64 {
        if self.pools.chunk.metadata.insert(key) {
            define(self, key);
        }
        key
    }

    fn reader(&self) -> &'a Thread {
        self.reader.expect("only a thread of the VM names objects")
    }

    fn text_in(&self, object: Handle, field: &crate::Field) -> Option<String> {
        object.get_reference(self.reader(), field).map(|string| strings::to_text(self.reader(), string))
    }

    fn class(&mut self, class: ClassRef) -> u64 {
        self.metadata(class.address(), class.owner, |this, key| {
            let has_package = !class.package.name.is_empty() && !class.innermost_element().is_primitive();
            let values = [
                ("classLoader", class.loader.into()),
                ("name", class.name.as_str().into()),
                ("package", has_package.then(|| this.package(class.package)).into()),
                ("modifiers", class.modifiers.into()),
                ("hidden", class.is_hidden.into()),
                ("isArray", class.is_array().into()),
                ("objectSize", instance_size(&class).into()),
            ];
            this.define(SCHEMA.get("java.lang.Class"), key, &values);
        })
    }

    fn method(&mut self, method: MethodRef) -> u64 {
        self.metadata(method.address(), method.holder.owner, |this, key| {
            let values = [
                ("type", method.holder.into()),
                ("name", method.name().as_str().into()),
                ("descriptor", method.descriptor().as_str().into()),
                ("modifiers", method.flags().bits().into()),
                ("hidden", method.is_hidden().into()),
            ];
            this.define(SCHEMA.get("jdk.types.Method"), key, &values);
        })
    }

    fn loader(&mut self, loader: LoaderRef) -> u64 {
        self.once(loader.recorded_id, |this, key| {
            let object = loader.object(this.reader());
            let name = object.map_or(Some("bootstrap".into()), |object| this.text_in(object, &field::LOADER_NAME));
            let values = [("type", object.map(Handle::class).into()), ("name", name.as_ref().into())];
            this.define(SCHEMA.get("jdk.types.ClassLoader"), key, &values);
        })
    }

    fn package(&mut self, package: PackageRef) -> u64 {
        let module = package.module;
        self.metadata(package.address(), module.loader.owner, |this, key| {
            let values = [
                ("name", package.name.as_str().into()),
                ("module", this.module(module).into()),
                ("exported", package.is_exported().into()),
            ];
            this.define(SCHEMA.get("jdk.types.Package"), key, &values);
        })
    }

    fn module(&mut self, module: ModuleRef) -> u64 {
        self.metadata(module.address(), module.loader.owner, |this, key| {
            let values = [
                ("name", module.name.as_ref().into()),
                ("version", module.version.get().into()),
                ("location", module.location.get().into()),
                ("classLoader", module.loader.into()),
            ];
            this.define(SCHEMA.get("jdk.types.Module"), key, &values);
        })
    }

    pub fn trace(&mut self, trace: Trace) -> u64 {
        if let Some(&key) = self.pools.chunk.traces.get(&trace) {
            return key;
        }
        let values_of = |&(method, bci, frame_type): &(MethodRef, Bci, FrameType)| {
            [
                ("method", method.into()),
                ("lineNumber", method.line_at(bci).map_or(-1, i32::from).into()),
                ("bytecodeIndex", Datum::Integer(bci.into())),
                ("type", frame_type.description().into()),
            ]
        };
        let frames: Vec<_> = trace.frames.iter().map(values_of).collect();
        let frames: Vec<_> = frames.iter().map(|frame| Datum::Struct(frame)).collect();
        let (key, values) = (new_key(), [("truncated", trace.is_truncated.into()), ("frames", Datum::Array(&frames))]);
        self.define(SCHEMA.get("jdk.types.StackTrace"), key, &values);
        self.pools.chunk.traces.insert(trace, key);
        key
    }

    pub fn current_thread(&mut self) -> u64 {
        if let Some(java_thread) = self.reader.and_then(|thread| thread.java_thread(thread)) {
            return self.java_thread(java_thread);
        }
        // SAFETY: `gettid` has no preconditions.
        let os_id = unsafe { libc::gettid() };
        let key = FIRST_OWN_THREAD_KEY + os_id as u64;
        if self.pools.chunk.threads.insert(key) {
            let current = std::thread::current();
            let values = [("osName", current.name().into()), ("osThreadId", os_id.into())];
            self.define(SCHEMA.get("java.lang.Thread"), key, &values);
        }
        key
    }

    /// Zero for a thread that has not started, or that ended before the chunk named it.
    pub fn java_thread(&mut self, java_thread: Handle) -> u64 {
        let key = java_thread.get::<i64>(&field::THREAD_ID) as u64;
        if self.pools.chunk.threads.contains(&key) {
            return key;
        }
        let os_id = loop {
            // A thread that was just started notes its id before it can wait for anything.
            match registry::of(java_thread).map(|thread| thread.os_id()) {
                None => return 0,
                Some(0) => std::thread::yield_now(),
                Some(os_id) => break os_id,
            }
        };
        let name = lifecycle::name_of(self.reader(), java_thread);
        let group = self.group(java_thread.get_reference(self.reader(), &field::THREAD_GROUP_OF));
        let values = [
            ("osName", Datum::Text(&name)),
            ("osThreadId", os_id.into()),
            ("javaName", Datum::Text(&name)),
            ("javaThreadId", key.into()),
            ("group", group.into()),
        ];
        self.define(SCHEMA.get("java.lang.Thread"), key, &values);
        self.pools.chunk.threads.insert(key);
        key
    }

    fn group(&mut self, group: Option<Handle>) -> u64 {
        let parent_of = |group: &Handle| group.get_reference(self.reader(), &field::GROUP_PARENT);
        let lineage: Vec<_> = std::iter::successors(group, parent_of).collect();
        lineage.into_iter().rev().fold(0, |parent, group| {
            let name = self.text_in(group, &field::GROUP_NAME);
            let values = [("parent", parent.into()), ("name", name.as_ref().into())];
            self.named(SCHEMA.get("jdk.types.ThreadGroup"), format!("{parent} {name:?}"), &values)
        })
    }
}
