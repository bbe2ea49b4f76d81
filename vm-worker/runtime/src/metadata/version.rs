//! The part of a class that redefinition replaces: its file, its methods and its resolved constants.
//!
//! A method belongs to one version for life, so a frame that outlasts a redefinition goes on with the constants that its
//! code names. Everything that refers to an old method stays valid: a call of it runs its [`Method::newest`] version.

use std::ops::Deref;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed};

use vm_classfile::{ClassFile, ConstantPool, FieldInfo};

use super::pool_cache::PoolCache;
use crate::{Class, ClassRef, Field, Meta, Method, MethodRef};

pub type VersionRef = Meta<Version>;

pub struct Version {
    pub holder: ClassRef,
    /// Without its methods, and in the first version without its fields. Empty for an array or a primitive type.
    pub file: ClassFile,
    /// The declared ones, in the order of the first version's file.
    pub methods: Box<[MethodRef]>,
    pub(crate) pool_cache: PoolCache,
    /// What a retransformation starts from. A class that is as the boot loader's path has it is read again instead.
    pub(crate) base_bytes: OnceLock<Box<[u8]>>,
    /// `None` in the first version.
    pub(crate) succession: OnceLock<Box<Succession>>,
}

pub(crate) struct Succession {
    pub first: VersionRef,
    pub previous: VersionRef,
    /// See [`Version::annotation_pool`].
    pub annotation_pool: ConstantPool,
}

impl Version {
    pub(crate) fn new(holder: ClassRef, file: ClassFile, methods: Box<[MethodRef]>) -> Version {
        let (base_bytes, succession) = (OnceLock::new(), OnceLock::new());
        Version { holder, file, methods, pool_cache: PoolCache::default(), base_bytes, succession }
    }

    pub fn first(&self) -> &Version {
        self.succession.get().map_or(self, |succession| &succession.first)
    }

    /// What the indices in annotations refer to. Reflection parses annotations long after it has fetched them, so each
    /// version's pool only adds to the one before.
    pub fn annotation_pool(&self) -> &ConstantPool {
        self.succession.get().map_or(&self.file.pool, |succession| &succession.annotation_pool)
    }
}

impl Class {
    /// The newest. Code that follows an index across a safepoint keeps to the version that it has read it from.
    #[inline]
    pub fn version(&self) -> VersionRef {
        // SAFETY: the field always holds the address of a version, which lives as long as its class.
        unsafe { Meta::at(self.version.load(Acquire)) }
    }
}

impl Deref for Class {
    type Target = Version;

    #[inline]
    fn deref(&self) -> &Version {
        // SAFETY: as in `Class::version`.
        unsafe { &*(self.version.load(Acquire) as usize as *const Version) }
    }
}

impl Method {
    /// What the indices in its code refer to.
    #[inline]
    pub fn pool(&self) -> &ConstantPool {
        &self.version.file.pool
    }

    /// What a call of it runs.
    #[inline]
    pub fn newest(&self) -> MethodRef {
        if self.is_superseded.load(Relaxed) { self.holder.methods[usize::from(self.index)] } else { self.to_ref() }
    }

    /// It stands for all the versions, as JNI's ID.
    pub fn first_version(&self) -> MethodRef {
        let succession = self.version.succession.get();
        succession.map_or(self.to_ref(), |succession| succession.first.methods[usize::from(self.index)])
    }

    /// Newest first.
    pub fn versions(&self) -> impl Iterator<Item = MethodRef> {
        let previous = |version: &VersionRef| Some(version.succession.get()?.previous);
        std::iter::successors(Some(self.holder.version()), previous)
            .map(|version| version.methods[usize::from(self.index)])
    }

    /// Whether a later version has other code.
    pub fn is_obsolete(&self) -> bool {
        self.has_been_changed.load(Relaxed)
    }
}

impl Field {
    /// As the newest version of its class has it. Only the attributes can differ from `info`'s.
    pub fn declaration(&self) -> &FieldInfo {
        self.holder.file.fields.get(usize::from(self.index)).unwrap_or(&self.info)
    }
}
