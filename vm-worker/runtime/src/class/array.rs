//! The classes that have no file: arrays and primitive types.

use std::sync::atomic::Ordering::{Relaxed, Release};

use vm_classfile::{AccessFlags, descriptor};
use vm_heap::{Scan, Shape};

use super::build::Identity;
use super::{build, mirror};
use crate::library::{class, error};
use crate::loader::room;
use crate::metadata::Category;
use crate::metadata::class::PRIMITIVE_LETTERS;
use crate::metadata::primitives::PRIMITIVES;
use crate::{Class, ClassRef, JavaResult, Loader, Meta, Thread, size_of_type};

const MAX_DIMENSIONS: usize = 255;

fn unextendable(visibility: i32) -> i32 {
    let kept = AccessFlags::PUBLIC | AccessFlags::PRIVATE | AccessFlags::PROTECTED;
    visibility & i32::from(kept.bits()) | i32::from((AccessFlags::ABSTRACT | AccessFlags::FINAL).bits())
}

pub(crate) fn create_primitives(thread: &Thread) -> JavaResult<()> {
    let primitives = PRIMITIVES
        .get_or_init(|| (0..PRIMITIVE_LETTERS.len()).map(|at| primitive(&PRIMITIVE_LETTERS[at..][..1])).collect());
    for class in primitives {
        mirror::create(thread, class, None)?;
        if class.primitive_type.is_some() {
            class.array_class(thread)?;
        }
    }
    Ok(())
}

fn primitive(letter: &str) -> ClassRef {
    let identity = Identity {
        name: descriptor::java_name(letter).into(),
        loader: Loader::boot(),
        owner: Loader::boot().owner,
        package: class::OBJECT.package,
        superclass: None,
        interfaces: Box::default(),
    };
    let shape = Shape {
        scan: Scan::Instance,
        element_shift: 0,
        instance_size: 0,
        owner: 0,
        owner_field: 0,
        reference_offsets: Box::default(),
    };
    let modifiers = unextendable(i32::from(AccessFlags::PUBLIC.bits()));
    // SAFETY: `blank` only takes the address, and there is no table.
    unsafe {
        let this = Meta::reserve(0);
        let blank = build::blank(
            build::with_empty_version(this, identity.owner),
            identity,
            Category::Primitive,
            shape,
            None,
            Vec::new(),
        );
        let primitive_type = descriptor::basic_type(letter);
        build::finish(this, Class { modifiers, access_flags: modifiers, primitive_type, ..blank }, &[])
    }
}

impl Class {
    /// The class of arrays of this class.
    pub fn array_class(&self, thread: &Thread) -> JavaResult<ClassRef> {
        if let Some(array) = self.known_array_class() {
            return Ok(array);
        }
        if descriptor::dimensions(&self.name) >= MAX_DIMENSIONS || self.to_ref() == Class::primitive(None) {
            return Err(thread.throw_without_message(&error::ILLEGAL_ARGUMENT));
        }
        // A first dimension is never refused, since errors need arrays. But a class can have 254 more.
        if self.is_array() {
            room::make_room(thread, size_of::<Class>())?;
        }
        let array = self.new_array_class(thread)?;
        mirror::create(thread, &array, None)?;
        _ = self.array.compare_exchange(0, array.address(), Release, Relaxed);
        Ok(self.known_array_class().expect("one thread's class was stored"))
    }

    fn new_array_class(&self, thread: &Thread) -> JavaResult<ClassRef> {
        let object = class::OBJECT.to_ref();
        let interfaces = [class::CLONEABLE.load(thread)?, class::SERIALIZABLE.load(thread)?];
        let mut supertypes = Vec::from(interfaces);
        for supertype in &self.supertypes {
            supertypes.push(supertype.array_class(thread)?);
        }
        let identity = Identity {
            name: format!("[{}", self.descriptor()).into(),
            loader: self.loader,
            owner: self.owner,
            package: self.package,
            superclass: Some(object),
            interfaces: interfaces.into(),
        };
        let shape = Shape {
            scan: if self.is_primitive() { Scan::PrimitiveArray } else { Scan::ReferenceArray },
            element_shift: size_of_type(self.basic_type()).trailing_zeros() as u8,
            instance_size: 0,
            owner: 0,
            owner_field: 0,
            reference_offsets: Box::default(),
        };
        let depth = if self.is_primitive() { object.depth_below() } else { self.depth_below() };
        let (modifiers, access_flags) = (unextendable(self.modifiers), unextendable(self.access_flags));
        // SAFETY: `blank` only takes the address, and there is room for the table.
        unsafe {
            let this = self.owner.reserve(size_of_val(object.vtable()));
            let blank = build::blank(
                build::with_empty_version(this, identity.owner),
                identity,
                Category::Array,
                shape,
                depth,
                supertypes,
            );
            let class = Class { component: Some(self.to_ref()), modifiers, access_flags, ..blank };
            Ok(build::finish(this, class, object.vtable()))
        }
    }
}
