//! A parsed class file (JVMS 4.1). A class that may have to be resolved is given as the index of its Class constant.

use crate::{AccessFlags, BasicType, Code, ConstantPool, Hints, Name, Signature};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    pub major: u16,
    pub minor: u16,
}

impl Version {
    /// The newest that this VM runs: Java 25's.
    pub const LATEST: Version = Version { major: 69, minor: 0 };
}

#[derive(Clone, Debug, Default)]
pub struct ClassFile {
    pub version: Version,
    pub pool: ConstantPool,
    pub flags: AccessFlags,
    pub name: Name,
    pub this_index: u16,
    /// `None` only for `java/lang/Object`.
    pub super_name: Option<Name>,
    pub interfaces: Vec<Name>,
    pub fields: Vec<FieldInfo>,
    pub methods: Vec<MethodInfo>,
    pub hints: Hints,
    pub source_file: Option<Name>,
    pub source_debug_extension: Option<Box<[u8]>>,
    pub generic_signature: Option<Name>,
    pub annotations: Annotations,
    pub inner_classes: Vec<InnerClass>,
    pub enclosing_method: Option<EnclosingMethod>,
    pub nest_host: Option<u16>,
    pub nest_members: Vec<u16>,
    /// `Some` for a sealed class.
    pub permitted_subclasses: Option<Vec<u16>>,
    /// `Some` if there is a Record attribute.
    pub record_components: Option<Vec<RecordComponent>>,
    pub bootstrap_methods: Vec<BootstrapMethod>,
}

#[derive(Clone, Debug)]
pub struct FieldInfo {
    pub flags: AccessFlags,
    pub name: Name,
    pub descriptor: Name,
    pub basic_type: BasicType,
    pub hints: Hints,
    /// The index of a constant of the field's type. Only a static field has one.
    pub constant_value: Option<u16>,
    pub generic_signature: Option<Name>,
    pub annotations: Annotations,
}

#[derive(Clone, Debug)]
pub struct MethodInfo {
    pub flags: AccessFlags,
    pub name: Name,
    pub descriptor: Name,
    pub signature: Signature,
    pub hints: Hints,
    /// `None` for a native or abstract method.
    pub code: Option<Code>,
    /// The classes in the `throws` clause.
    pub exceptions: Box<[u16]>,
    /// The MethodParameters attribute.
    pub parameters: Option<Box<[MethodParameter]>>,
    pub generic_signature: Option<Name>,
    pub annotations: Annotations,
}

impl MethodInfo {
    /// How many local variables the arguments take, with the receiver.
    pub fn argument_slots(&self) -> usize {
        self.signature.parameter_slots() + usize::from(!self.flags.is_static())
    }
}

/// The bodies of the runtime-visible annotation attributes, which the library's reflection parses.
#[derive(Clone, Debug, Default)]
pub struct Annotations {
    pub declared: Option<Box<[u8]>>,
    pub types: Option<Box<[u8]>>,
    /// Of methods only.
    pub parameters: Option<Box<[u8]>>,
    /// Of methods only: AnnotationDefault.
    pub default: Option<Box<[u8]>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MethodParameter {
    /// 0 for no name. Reflection reports an index that is not a Utf8 constant's, so parsing lets it pass.
    pub name_index: u16,
    pub flags: u16,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InnerClass {
    pub inner: u16,
    /// `None` for a local or anonymous class.
    pub outer: Option<u16>,
    /// `None` for an anonymous class.
    pub simple_name: Option<Name>,
    pub flags: AccessFlags,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EnclosingMethod {
    pub class: u16,
    /// The name and the descriptor; `None` in an initializer.
    pub method: Option<(Name, Name)>,
}

#[derive(Clone, Debug)]
pub struct RecordComponent {
    pub name: Name,
    pub descriptor: Name,
    pub generic_signature: Option<Name>,
    pub annotations: Annotations,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BootstrapMethod {
    /// The index of a MethodHandle constant.
    pub handle: u16,
    /// The indices of loadable constants.
    pub arguments: Box<[u16]>,
}
