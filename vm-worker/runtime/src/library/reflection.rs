//! What reflection, method handles and stack walks name in the class library.

pub mod class {
    crate::known_classes! {
        CONSTRUCTOR = "java/lang/reflect/Constructor";
        FIELD = "java/lang/reflect/Field";
        PARAMETER = "java/lang/reflect/Parameter";
        RECORD = "java/lang/Record";
        RECORD_COMPONENT = "java/lang/reflect/RecordComponent";
        CONSTANT_POOL = "jdk/internal/reflect/ConstantPool";
        CONSTRUCTOR_ACCESSOR = "jdk/internal/reflect/ConstructorAccessorImpl";
        INVOCATION_TARGET = "java/lang/reflect/InvocationTargetException";
        VIRTUAL_MACHINE_ERROR = "java/lang/VirtualMachineError";
        RUNTIME_EXCEPTION = "java/lang/RuntimeException";
        METHOD_TYPE = "java/lang/invoke/MethodType";
        TRACE_ELEMENT = "java/lang/StackTraceElement";
        STACK_WALKER = "java/lang/StackWalker";
        STACK_STREAM = "java/lang/StackStreamFactory$AbstractStackWalker";
        CLASS_FRAME = "java/lang/ClassFrameInfo" in 25..;
        FRAME_INFO = "java/lang/StackFrameInfo";
        LIVE_FRAME = "java/lang/LiveStackFrameInfo";
        ACCESS_CONTEXT = "java/security/AccessControlContext";
        PROTECTION_DOMAIN = "java/security/ProtectionDomain";
    }
}

pub mod field {
    use super::class::*;
    use crate::library::class::{CLASS, MEMBER_NAME, REFLECT_METHOD, RESOLVED_METHOD, THREAD};

    crate::known_fields! {
        CLASS_NAME = CLASS, "name";
        METHOD_NAME = REFLECT_METHOD, "name";
        METHOD_RESULT = REFLECT_METHOD, "returnType";
        METHOD_DEFAULT = REFLECT_METHOD, "annotationDefault";
        FIELD_HOLDER = FIELD, "clazz";
        FIELD_SLOT = FIELD, "slot";
        FIELD_NAME = FIELD, "name";
        FIELD_TYPE = FIELD, "type";
        FIELD_MODIFIERS = FIELD, "modifiers";
        FIELD_IS_TRUSTED_FINAL = FIELD, "trustedFinal";
        FIELD_SIGNATURE = FIELD, "signature";
        FIELD_ANNOTATIONS = FIELD, "annotations";
        PARAMETER_NAME = PARAMETER, "name";
        PARAMETER_MODIFIERS = PARAMETER, "modifiers";
        PARAMETER_EXECUTABLE = PARAMETER, "executable";
        PARAMETER_INDEX = PARAMETER, "index";
        COMPONENT_HOLDER = RECORD_COMPONENT, "clazz";
        COMPONENT_NAME = RECORD_COMPONENT, "name";
        COMPONENT_TYPE = RECORD_COMPONENT, "type";
        COMPONENT_ACCESSOR = RECORD_COMPONENT, "accessor";
        COMPONENT_SIGNATURE = RECORD_COMPONENT, "signature";
        COMPONENT_ANNOTATIONS = RECORD_COMPONENT, "annotations";
        COMPONENT_TYPE_ANNOTATIONS = RECORD_COMPONENT, "typeAnnotations";
        POOL_OWNER = CONSTANT_POOL, "constantPoolOop";
        MEMBER_HOLDER = MEMBER_NAME, "clazz";
        MEMBER_SIMPLE_NAME = MEMBER_NAME, "name";
        MEMBER_TYPE = MEMBER_NAME, "type";
        MEMBER_FLAGS = MEMBER_NAME, "flags";
        TYPE_RESULT = METHOD_TYPE, "rtype";
        TYPE_PARAMETERS = METHOD_TYPE, "ptypes";
        ELEMENT_CLASS = TRACE_ELEMENT, "declaringClassObject";
        ELEMENT_CLASS_NAME = TRACE_ELEMENT, "declaringClass";
        ELEMENT_LOADER_NAME = TRACE_ELEMENT, "classLoaderName";
        ELEMENT_MODULE_NAME = TRACE_ELEMENT, "moduleName";
        ELEMENT_MODULE_VERSION = TRACE_ELEMENT, "moduleVersion";
        ELEMENT_METHOD_NAME = TRACE_ELEMENT, "methodName";
        ELEMENT_FILE_NAME = TRACE_ELEMENT, "fileName";
        ELEMENT_LINE = TRACE_ELEMENT, "lineNumber";
        FRAME_MEMBER = FRAME_INFO, "memberName" in ..=21;
        FRAME_CLASS_OR_METHOD = CLASS_FRAME, "classOrMemberName";
        FRAME_FLAGS = CLASS_FRAME, "flags";
        FRAME_NAME = FRAME_INFO, "name" in 25..;
        FRAME_TYPE = FRAME_INFO, "type" in 25..;
        RESOLVED_HOLDER = RESOLVED_METHOD, "vmholder" in 25..;
        RESOLVED_TARGET = RESOLVED_METHOD, "vm.method";
        FRAME_BCI = FRAME_INFO, "bci";
        FRAME_LOCALS = LIVE_FRAME, "locals";
        FRAME_OPERANDS = LIVE_FRAME, "operands";
        FRAME_MONITORS = LIVE_FRAME, "monitors";
        FRAME_MODE = LIVE_FRAME, "mode";
        CONTEXT_DOMAINS = ACCESS_CONTEXT, "context";
        CONTEXT_IS_PRIVILEGED = ACCESS_CONTEXT, "isPrivileged" in ..=21;
        CONTEXT_IS_AUTHORIZED = ACCESS_CONTEXT, "isAuthorized" in ..=21;
        CONTEXT_OF_PRIVILEGE = ACCESS_CONTEXT, "privilegedContext" in ..=21;
        THREAD_INHERITED_CONTEXT = THREAD, "inheritedAccessControlContext" in ..=21;
    }
}

pub mod method {
    crate::known_methods! {
        PRIMITIVE_SLOT = super::class::LIVE_FRAME, "asPrimitive", "(J)Ljava/lang/LiveStackFrame$PrimitiveSlot;";
        DO_STACK_WALK = super::class::STACK_STREAM, "doStackWalk", "(JIIII)Ljava/lang/Object;";
    }
}

/// The fields that `Method` and `Constructor` each declare.
pub mod executable {
    use crate::library::{KnownClass, KnownField, class};

    pub struct Fields {
        pub class: &'static KnownClass,
        pub holder: KnownField,
        pub slot: KnownField,
        pub parameters: KnownField,
        pub exceptions: KnownField,
        pub modifiers: KnownField,
        pub signature: KnownField,
        pub annotations: KnownField,
        pub parameter_annotations: KnownField,
    }

    pub static METHOD: Fields = Fields::of(&class::REFLECT_METHOD);
    pub static CONSTRUCTOR: Fields = Fields::of(&super::class::CONSTRUCTOR);

    impl Fields {
        const fn of(class: &'static KnownClass) -> Fields {
            Fields {
                class,
                holder: KnownField::new(class, &["clazz"]),
                slot: KnownField::new(class, &["slot"]),
                parameters: KnownField::new(class, &["parameterTypes"]),
                exceptions: KnownField::new(class, &["exceptionTypes"]),
                modifiers: KnownField::new(class, &["modifiers"]),
                signature: KnownField::new(class, &["signature"]),
                annotations: KnownField::new(class, &["annotations"]),
                parameter_annotations: KnownField::new(class, &["parameterAnnotations"]),
            }
        }
    }
}

/// The bits of `MemberName.flags` above the modifiers.
pub mod member_flags {
    pub const METHOD: i32 = 1 << 16;
    pub const CONSTRUCTOR: i32 = 1 << 17;
    pub const FIELD: i32 = 1 << 18;
    pub const CALLER_SENSITIVE: i32 = 1 << 20;
    pub const TRUSTED_FINAL: i32 = 1 << 21;
    pub const HIDDEN: i32 = 1 << 22;
    pub const KIND_SHIFT: i32 = 24;
    pub const KIND_MASK: i32 = 0xF;
}

/// `MethodHandles.Lookup.UNCONDITIONAL`.
pub const PUBLIC_LOOKUP_MODE: i32 = 0x20;

/// The flags of `ClassLoader.defineClass0`.
pub mod definition_flags {
    pub const NESTMATE: i32 = 1;
    pub const HIDDEN: i32 = 2;
    pub const STRONG: i32 = 4;
    pub const VM_ANNOTATIONS: i32 = 8;
}

/// `LiveStackFrameInfo.mode`.
pub mod frame_mode {
    pub const INTERPRETED: i32 = 1;
    pub const COMPILED: i32 = 2;
}

/// The modes of `StackStreamFactory`.
pub mod walk_mode {
    pub const CLASSES_ONLY: i64 = 0x2;
    pub const FIND_CALLER: i64 = 0x4;
    pub const SHOW_HIDDEN: i64 = 0x20;
    pub const LIVE_FRAMES: i64 = 0x100;
}

/// The local variables in which `AccessController.executePrivileged` keeps its arguments.
pub mod privileged_frame {
    pub const CONTEXT_SLOT: u16 = 1;
    pub const CALLER_SLOT: u16 = 2;
}
