//! The constant pool (JVMS 4.4). In a parsed pool every index that an entry holds leads to an entry of the right sort.

use crate::{Kind, Name, descriptor, text};

/// The `u16`s are pool indices, but for `bootstrap`, which indexes the class's bootstrap methods.
#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    /// Index 0, and the index after a long or a double.
    Unusable,
    Utf8(Name),
    Integer(i32),
    Float(f32),
    Long(i64),
    Double(f64),
    Class {
        name: u16,
    },
    String {
        utf8: u16,
    },
    Member {
        tag: MemberTag,
        class: u16,
        name_and_type: u16,
    },
    NameAndType {
        name: u16,
        descriptor: u16,
    },
    MethodHandle {
        kind: ReferenceKind,
        member: u16,
    },
    MethodType {
        descriptor: u16,
    },
    Dynamic {
        bootstrap: u16,
        name_and_type: u16,
    },
    InvokeDynamic {
        bootstrap: u16,
        name_and_type: u16,
    },
}

impl Constant {
    /// As a class file has it.
    pub(crate) fn write(&self, out: &mut Vec<u8>) {
        let mut put = |tag: u8, parts: &[&[u8]]| out.extend([tag].into_iter().chain(parts.concat()));
        let two = |first: u16, second: u16| [first.to_be_bytes(), second.to_be_bytes()].concat();
        match *self {
            Constant::Unusable => {}
            Constant::Utf8(ref name) => {
                let bytes = text::to_modified_utf8(name);
                put(1, &[&(bytes.len() as u16).to_be_bytes(), &bytes]);
            }
            Constant::Integer(value) => put(3, &[&value.to_be_bytes()]),
            Constant::Float(value) => put(4, &[&value.to_be_bytes()]),
            Constant::Long(value) => put(5, &[&value.to_be_bytes()]),
            Constant::Double(value) => put(6, &[&value.to_be_bytes()]),
            Constant::Class { name } => put(7, &[&name.to_be_bytes()]),
            Constant::String { utf8 } => put(8, &[&utf8.to_be_bytes()]),
            Constant::Member { tag, class, name_and_type } => put(9 + tag as u8, &[&two(class, name_and_type)]),
            Constant::NameAndType { name, descriptor } => put(12, &[&two(name, descriptor)]),
            Constant::MethodHandle { kind, member } => put(15, &[&[kind as u8], &member.to_be_bytes()]),
            Constant::MethodType { descriptor } => put(16, &[&descriptor.to_be_bytes()]),
            Constant::Dynamic { bootstrap, name_and_type } => put(17, &[&two(bootstrap, name_and_type)]),
            Constant::InvokeDynamic { bootstrap, name_and_type } => put(18, &[&two(bootstrap, name_and_type)]),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MemberTag {
    Field,
    Method,
    InterfaceMethod,
}

/// What a method handle does (JVMS 5.4.3.5). `as u8` gives the specification's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum ReferenceKind {
    GetField = 1,
    GetStatic,
    PutField,
    PutStatic,
    InvokeVirtual,
    InvokeStatic,
    InvokeSpecial,
    NewInvokeSpecial,
    InvokeInterface,
}

impl ReferenceKind {
    pub fn from_number(number: u8) -> Option<ReferenceKind> {
        use ReferenceKind::*;
        let fields = [GetField, GetStatic, PutField, PutStatic];
        let methods = [InvokeVirtual, InvokeStatic, InvokeSpecial, NewInvokeSpecial, InvokeInterface];
        fields.into_iter().chain(methods).find(|&kind| kind as u8 == number)
    }
}

/// A Fieldref, Methodref or InterfaceMethodref, with its indices followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemberRef<'a> {
    pub tag: MemberTag,
    pub class_index: u16,
    pub class_name: &'a Name,
    pub name: &'a Name,
    pub descriptor: &'a Name,
}

/// Each accessor answers `None` for an index that is out of range or leads to another sort of entry.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ConstantPool {
    entries: Box<[Constant]>,
}

impl ConstantPool {
    /// `entries` starts with index 0.
    pub fn new(entries: Vec<Constant>) -> Self {
        ConstantPool { entries: entries.into() }
    }

    /// The file's `constant_pool_count`: one more than the highest index.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// The entries, as a class file has them.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.entries.iter().for_each(|entry| entry.write(&mut bytes));
        bytes
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    #[inline]
    pub fn get(&self, index: u16) -> Option<&Constant> {
        self.entries.get(usize::from(index))
    }

    pub fn iter(&self) -> impl Iterator<Item = (u16, &Constant)> {
        (0..=u16::MAX).zip(&self.entries)
    }

    #[inline]
    pub fn utf8(&self, index: u16) -> Option<&Name> {
        let Constant::Utf8(text) = self.get(index)? else { return None };
        Some(text)
    }

    pub fn class_name(&self, index: u16) -> Option<&Name> {
        let Constant::Class { name } = self.get(index)? else { return None };
        self.utf8(*name)
    }

    /// The text of a String constant.
    pub fn string(&self, index: u16) -> Option<&Name> {
        let Constant::String { utf8 } = self.get(index)? else { return None };
        self.utf8(*utf8)
    }

    /// The name and the descriptor.
    pub fn name_and_type(&self, index: u16) -> Option<(&Name, &Name)> {
        let Constant::NameAndType { name, descriptor } = self.get(index)? else { return None };
        Some((self.utf8(*name)?, self.utf8(*descriptor)?))
    }

    pub fn member(&self, index: u16) -> Option<MemberRef<'_>> {
        let &Constant::Member { tag, class, name_and_type } = self.get(index)? else { return None };
        let (name, descriptor) = self.name_and_type(name_and_type)?;
        Some(MemberRef { tag, class_index: class, class_name: self.class_name(class)?, name, descriptor })
    }

    /// The name and the descriptor of a member reference, a dynamic constant or a dynamic call site.
    pub fn name_and_type_of(&self, index: u16) -> Option<(&Name, &Name)> {
        match *self.get(index)? {
            Constant::Member { name_and_type, .. }
            | Constant::Dynamic { name_and_type, .. }
            | Constant::InvokeDynamic { name_and_type, .. } => self.name_and_type(name_and_type),
            _ => None,
        }
    }

    /// What `ldc` pushes for this entry; `None` if it is not loadable (JVMS 4.4, table C).
    pub fn loadable_kind(&self, index: u16) -> Option<Kind> {
        Some(match self.get(index)? {
            Constant::Integer(_) => Kind::Int,
            Constant::Float(_) => Kind::Float,
            Constant::Long(_) => Kind::Long,
            Constant::Double(_) => Kind::Double,
            Constant::Class { .. }
            | Constant::String { .. }
            | Constant::MethodHandle { .. }
            | Constant::MethodType { .. } => Kind::Reference,
            Constant::Dynamic { .. } => descriptor::basic_type(self.name_and_type_of(index)?.1)?.kind(),
            _ => return None,
        })
    }
}
