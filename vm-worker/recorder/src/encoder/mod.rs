//! Encodes values by their types' layouts. A constant that the chunk lacks is added to its pool on the way.

mod metadata;
mod threads;

pub(super) use metadata::instance_size;
use vm_runtime::memory::strings;
use vm_runtime::{ClassRef, Handle, Thread};

use super::constants::{POOLS, Pools, new_key};
use super::datum::{Datum, Fields};
use super::encoding::{put_number, put_string};
use super::schema::{Field, SCHEMA, Type};

/// Holds the pools' lock. It reads objects, but has no safepoint.
pub(super) struct Encoder<'a> {
    pools: &'a mut Pools,
    /// `None` on a collector's thread, whose events name no object.
    reader: Option<&'a Thread>,
}

pub(super) fn encode<R: Send>(reader: Option<&Thread>, body: impl FnOnce(&mut Encoder) -> R) -> R {
    let run = || body(&mut Encoder { pools: &mut POOLS.lock(), reader });
    match reader {
        // SAFETY: the handles that an encoder makes stay inside its methods, which return only numbers and bytes.
        Some(thread) => unsafe { thread.unchecked_scope(run) },
        None => run(),
    }
}

pub fn class_key(thread: &Thread, class: ClassRef) -> u64 {
    encode(Some(thread), |encoder| encoder.class(class))
}

pub fn thread_key(thread: &Thread, java_thread: Handle) -> u64 {
    encode(Some(thread), |encoder| encoder.java_thread(java_thread))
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

    fn reader(&self) -> &'a Thread {
        self.reader.expect("only a thread of the VM names objects")
    }

    fn text_in(&self, object: Handle, field: &vm_runtime::Field) -> Option<String> {
        object.get_reference(self.reader(), field).map(|string| strings::to_text(self.reader(), string))
    }
}
