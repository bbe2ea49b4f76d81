//! What the collector knows about a class: how large its instances are and where their references lie.

/// The first field of every class, so that an object's header points at it.
#[derive(Debug)]
#[repr(C)]
pub struct Shape {
    pub scan: Scan,
    /// For an array: log2 of the element's size.
    pub element_shift: u8,
    /// Header and padding included. For a mirror, without the static fields that follow.
    pub instance_size: u32,
    /// The address of what the class is unloaded with, or zero. Its first byte is set once a collection has reached it.
    pub owner: u32,
    /// The offset of a field in which an instance names another such owner, or zero.
    pub owner_field: u32,
    /// Inherited fields included, but not the referent of a `java.lang.ref.Reference`.
    pub reference_offsets: Box<[u32]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scan {
    Instance,
    PrimitiveArray,
    ReferenceArray,
    /// A `java.lang.Class`, followed by the static fields of the class that it stands for, references first.
    Mirror,
    Reference(Strength),
}

/// The kinds of `java.lang.ref.Reference`, strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strength {
    Soft,
    Weak,
    Final,
    Phantom,
}
