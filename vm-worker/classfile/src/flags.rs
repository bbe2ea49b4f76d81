//! Access flags, and the annotations by which the JDK's library speaks to the VM.

bitflags::bitflags! {
    /// The flags of a class, field, method or parameter. Some bits mean different things on each.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct AccessFlags: u16 {
        const PUBLIC = 0x0001;
        const PRIVATE = 0x0002;
        const PROTECTED = 0x0004;
        const STATIC = 0x0008;
        const FINAL = 0x0010;
        const SUPER = 0x0020;
        const SYNCHRONIZED = 0x0020;
        const VOLATILE = 0x0040;
        const BRIDGE = 0x0040;
        const TRANSIENT = 0x0080;
        const VARARGS = 0x0080;
        const NATIVE = 0x0100;
        const INTERFACE = 0x0200;
        const ABSTRACT = 0x0400;
        const STRICT = 0x0800;
        const SYNTHETIC = 0x1000;
        const ANNOTATION = 0x2000;
        const ENUM = 0x4000;
        const MODULE = 0x8000;
    }

    /// Any class can carry these annotations: honour them only where the boot or platform loader defines it, or where
    /// the library asks for that.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Hints: u16 {
        const STABLE = 1 << 0;
        const FORCE_INLINE = 1 << 1;
        const DONT_INLINE = 1 << 2;
        const HIDDEN = 1 << 3;
        const INTRINSIC_CANDIDATE = 1 << 4;
        const CONTENDED = 1 << 5;
        const RESERVED_STACK_ACCESS = 1 << 6;
        const CALLER_SENSITIVE = 1 << 7;
        const LAMBDA_FORM_COMPILED = 1 << 8;
        const INJECTED_PROFILE = 1 << 9;
    }
}

macro_rules! predicates {
    ($($predicate:ident $flag:ident),*) => {
        impl AccessFlags {
            $(pub const fn $predicate(self) -> bool {
                self.contains(Self::$flag)
            })*
        }
    };
}

predicates! {
    is_public PUBLIC, is_private PRIVATE, is_protected PROTECTED, is_static STATIC, is_final FINAL,
    is_synchronized SYNCHRONIZED, is_volatile VOLATILE, is_native NATIVE, is_interface INTERFACE, is_abstract ABSTRACT
}

impl Hints {
    /// The hint that an annotation of this type gives, if any.
    pub(crate) fn of_annotation(type_descriptor: &str) -> Hints {
        match type_descriptor {
            "Ljdk/internal/vm/annotation/Stable;" => Hints::STABLE,
            "Ljdk/internal/vm/annotation/ForceInline;" => Hints::FORCE_INLINE,
            "Ljdk/internal/vm/annotation/DontInline;" => Hints::DONT_INLINE,
            "Ljdk/internal/vm/annotation/Hidden;" => Hints::HIDDEN,
            "Ljdk/internal/vm/annotation/IntrinsicCandidate;" => Hints::INTRINSIC_CANDIDATE,
            "Ljdk/internal/vm/annotation/Contended;" => Hints::CONTENDED,
            "Ljdk/internal/vm/annotation/ReservedStackAccess;" => Hints::RESERVED_STACK_ACCESS,
            "Ljdk/internal/reflect/CallerSensitive;" => Hints::CALLER_SENSITIVE,
            "Ljava/lang/invoke/LambdaForm$Compiled;" => Hints::LAMBDA_FORM_COMPILED,
            "Ljava/lang/invoke/InjectedProfile;" => Hints::INJECTED_PROFILE,
            _ => Hints::empty(),
        }
    }
}
