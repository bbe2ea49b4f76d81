//! The one interface to the class library: every name in it that the VM uses, and what differs among its releases.
//!
//! `table` says how a name is declared, and `-XX:+VerifyLibrary` resolves them all.

pub mod agents;
pub(crate) mod check;
pub mod continuations;
pub mod foreign;
pub mod fork;
pub mod jni;
mod known;
pub mod launcher;
mod loading;
pub mod management;
pub mod recorder;
pub mod recorder_control;
pub mod reflection;
pub mod system;
pub mod table;
pub mod threads;
pub mod tools;

pub use known::{KnownClass, KnownField, KnownMethod};
use vm_classfile::BasicType;
use vm_heap::Strength;

pub mod class {
    crate::known_classes! {
        OBJECT = "java/lang/Object";
        CLASS = "java/lang/Class";
        STRING = "java/lang/String";
        SYSTEM = "java/lang/System";
        CLONEABLE = "java/lang/Cloneable";
        SERIALIZABLE = "java/io/Serializable";
        CLASS_LOADER = "java/lang/ClassLoader";
        BUILTIN_LOADER = "jdk/internal/loader/BuiltinClassLoader";
        PLATFORM_LOADER = "jdk/internal/loader/ClassLoaders$PlatformClassLoader";
        APPLICATION_LOADER = "jdk/internal/loader/ClassLoaders$AppClassLoader";
        REFLECTION_LOADER = "jdk/internal/reflect/DelegatingClassLoader" in ..=21;
        MODULE = "java/lang/Module";
        ACCESS_CONTROLLER = "java/security/AccessController";
        THREAD = "java/lang/Thread";
        THREAD_GROUP = "java/lang/ThreadGroup";
        THROWABLE = "java/lang/Throwable";
        REFERENCE = "java/lang/ref/Reference";
        FINALIZER = "java/lang/ref/Finalizer";
        REFLECT_METHOD = "java/lang/reflect/Method";
        MAGIC_ACCESSOR = "jdk/internal/reflect/MagicAccessorImpl" in ..=21;
        METHOD_ACCESSOR = "jdk/internal/reflect/MethodAccessorImpl";
        UNSAFE_CONSTANTS = "jdk/internal/misc/UnsafeConstants";
        METHOD_HANDLE = "java/lang/invoke/MethodHandle";
        VAR_HANDLE = "java/lang/invoke/VarHandle";
        METHOD_HANDLE_NATIVES = "java/lang/invoke/MethodHandleNatives";
        LAMBDA_FORM = "java/lang/invoke/LambdaForm";
        MEMBER_NAME = "java/lang/invoke/MemberName";
        RESOLVED_METHOD = "java/lang/invoke/ResolvedMethodName";
        CALL_SITE = "java/lang/invoke/CallSite";
        BOOLEAN = "java/lang/Boolean";
        BYTE = "java/lang/Byte";
        CHARACTER = "java/lang/Character";
        SHORT = "java/lang/Short";
        INTEGER = "java/lang/Integer";
        INTEGER_CACHE = "java/lang/Integer$IntegerCache";
        LONG = "java/lang/Long";
        LONG_CACHE = "java/lang/Long$LongCache";
        FLOAT = "java/lang/Float";
        DOUBLE = "java/lang/Double";
    }
}

pub mod error {
    crate::known_classes! {
        ABSTRACT_METHOD = "java/lang/AbstractMethodError";
        ARITHMETIC = "java/lang/ArithmeticException";
        ARRAY_INDEX_OUT_OF_BOUNDS = "java/lang/ArrayIndexOutOfBoundsException";
        ARRAY_STORE = "java/lang/ArrayStoreException";
        BOOTSTRAP_METHOD = "java/lang/BootstrapMethodError";
        CLASS_CAST = "java/lang/ClassCastException";
        CLASS_CIRCULARITY = "java/lang/ClassCircularityError";
        CLASS_FORMAT = "java/lang/ClassFormatError";
        CLASS_NOT_FOUND = "java/lang/ClassNotFoundException";
        CLONE_NOT_SUPPORTED = "java/lang/CloneNotSupportedException";
        ERROR = "java/lang/Error";
        EXCEPTION_IN_INITIALIZER = "java/lang/ExceptionInInitializerError";
        ILLEGAL_ACCESS = "java/lang/IllegalAccessError";
        ILLEGAL_ACCESS_EXCEPTION = "java/lang/IllegalAccessException";
        ILLEGAL_ARGUMENT = "java/lang/IllegalArgumentException";
        ILLEGAL_MONITOR_STATE = "java/lang/IllegalMonitorStateException";
        ILLEGAL_STATE = "java/lang/IllegalStateException";
        INCOMPATIBLE_CLASS_CHANGE = "java/lang/IncompatibleClassChangeError";
        INDEX_OUT_OF_BOUNDS = "java/lang/IndexOutOfBoundsException";
        INSTANTIATION_ERROR = "java/lang/InstantiationError";
        INSTANTIATION_EXCEPTION = "java/lang/InstantiationException";
        INTERNAL = "java/lang/InternalError";
        INTERRUPTED = "java/lang/InterruptedException";
        LINKAGE = "java/lang/LinkageError";
        NEGATIVE_ARRAY_SIZE = "java/lang/NegativeArraySizeException";
        NO_CLASS_DEF_FOUND = "java/lang/NoClassDefFoundError";
        NO_SUCH_FIELD = "java/lang/NoSuchFieldError";
        NO_SUCH_METHOD = "java/lang/NoSuchMethodError";
        NULL_POINTER = "java/lang/NullPointerException";
        OUT_OF_MEMORY = "java/lang/OutOfMemoryError";
        SECURITY = "java/lang/SecurityException";
        STACK_OVERFLOW = "java/lang/StackOverflowError";
        UNSATISFIED_LINK = "java/lang/UnsatisfiedLinkError";
        UNSUPPORTED_CLASS_VERSION = "java/lang/UnsupportedClassVersionError";
        UNSUPPORTED_OPERATION = "java/lang/UnsupportedOperationException";
        VERIFY = "java/lang/VerifyError";
    }
}

pub mod field {
    use super::class::*;

    crate::known_fields! {
        STRING_VALUE = STRING, "value";
        STRING_CODER = STRING, "coder";
        CLASS_LOADER = CLASS, "classLoader";
        CLASS_MODULE = CLASS, "module";
        CLASS_COMPONENT = CLASS, "componentType";
        CLASS_DATA = CLASS, "classData";
        CLASS_PROTECTION_DOMAIN = CLASS, "protectionDomain" | "vm.protectionDomain";
        CLASS_MODIFIERS = CLASS, "modifiers" in 25..;
        CLASS_IS_PRIMITIVE = CLASS, "primitive" in 25..;
        CLASS_SIGNERS = CLASS, "signers" | "vm.signers";
        CLASS_OWNER = CLASS, "vm.owner";
        LOADER_OWNER = super::class::CLASS_LOADER, "vm.owner";
        LOADER_ADDRESS = super::class::CLASS_LOADER, "vm.loader";
        LOADER_PARENT = super::class::CLASS_LOADER, "parent";
        LOADER_NAME = super::class::CLASS_LOADER, "name";
        LOADER_NAME_AND_ID = super::class::CLASS_LOADER, "nameAndId";
        LOADER_UNNAMED_MODULE = super::class::CLASS_LOADER, "unnamedModule";
        LOADER_LOCK_MAP = super::class::CLASS_LOADER, "parallelLockMap";
        SECURITY_MANAGER = SYSTEM, "security" in ..=21;
        MODULE_ADDRESS = MODULE, "vm.module";
        MODULE_NAME = MODULE, "name";
        MODULE_LOADER = MODULE, "loader";
        GROUP_NAME = THREAD_GROUP, "name";
        GROUP_PARENT = THREAD_GROUP, "parent";
        THREAD_ID = THREAD, "tid";
        THREAD_BLOCKER = THREAD, "parkBlocker";
        THREAD_ID_IN_VM = THREAD, "eetop";
        THREAD_INTERRUPTED = THREAD, "interrupted";
        THREAD_NAME = THREAD, "name";
        THROWABLE_MESSAGE = THROWABLE, "detailMessage";
        THROWABLE_CAUSE = THROWABLE, "cause";
        THROWABLE_BACKTRACE = THROWABLE, "backtrace";
        THROWABLE_DEPTH = THROWABLE, "depth";
        THROWABLE_STACK_TRACE = THROWABLE, "stackTrace";
        THROWABLE_UNASSIGNED_STACK = THROWABLE, "UNASSIGNED_STACK";
        REFERENT = REFERENCE, "referent";
        REFERENCE_NEXT = REFERENCE, "next";
        REFERENCE_DISCOVERED = REFERENCE, "discovered";
        HANDLE_FORM = METHOD_HANDLE, "form";
        FORM_ENTRY = LAMBDA_FORM, "vmentry";
        MEMBER_METHOD = MEMBER_NAME, "vm.method";
        MEMBER_FIELD = MEMBER_NAME, "vm.field";
        CALL_SITE_TARGET = CALL_SITE, "target";
        CACHED_INTEGERS = INTEGER_CACHE, "cache";
        CACHED_LONGS = LONG_CACHE, "cache";
        ADDRESS_SIZE = UNSAFE_CONSTANTS, "ADDRESS_SIZE0";
        PAGE_SIZE = UNSAFE_CONSTANTS, "PAGE_SIZE";
        UNALIGNED_ACCESS = UNSAFE_CONSTANTS, "UNALIGNED_ACCESS";
    }
}

pub mod method {
    use super::class::*;

    crate::known_methods! {
        INIT_PHASE_1 = SYSTEM, "initPhase1", "()V";
        INIT_PHASE_2 = SYSTEM, "initPhase2", "(ZZ)I";
        INIT_PHASE_3 = SYSTEM, "initPhase3", "()V";
        SYSTEM_GROUP_INIT = THREAD_GROUP, "<init>", "()V";
        THREAD_GROUP_INIT = THREAD_GROUP, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V";
        THREAD_RUN = THREAD, "run", "()V";
        THREAD_EXIT = THREAD, "exit", "()V";
        THREAD_DISPATCH_UNCAUGHT = THREAD, "dispatchUncaughtException", "(Ljava/lang/Throwable;)V";
        FINALIZER_REGISTER = FINALIZER, "register", "(Ljava/lang/Object;)V";
        LOAD_CLASS = CLASS_LOADER, "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;";
        ADD_CLASS = CLASS_LOADER, "addClass", "(Ljava/lang/Class;)V";
        CHECK_PACKAGE_ACCESS = CLASS_LOADER, "checkPackageAccess",
            "(Ljava/lang/Class;Ljava/security/ProtectionDomain;)V" in ..=21;
        FIND_NATIVE = CLASS_LOADER, "findNative", "(Ljava/lang/ClassLoader;Ljava/lang/String;)J" in ..=21;
        FIND_RESTRICTED_NATIVE = CLASS_LOADER, "findNative",
            "(Ljava/lang/ClassLoader;Ljava/lang/Class;Ljava/lang/String;Ljava/lang/String;)J" in 25..;
        FIND_METHOD_TYPE = METHOD_HANDLE_NATIVES, "findMethodHandleType",
            "(Ljava/lang/Class;[Ljava/lang/Class;)Ljava/lang/invoke/MethodType;";
        LINK_HANDLE_CONSTANT = METHOD_HANDLE_NATIVES, "linkMethodHandleConstant",
            "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;)Ljava/lang/invoke/MethodHandle;";
        LINK_METHOD = METHOD_HANDLE_NATIVES, "linkMethod",
            "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;[Ljava/lang/Object;)\
             Ljava/lang/invoke/MemberName;";
        LINK_CALL_SITE = METHOD_HANDLE_NATIVES, "linkCallSite",
            "(Ljava/lang/Object;ILjava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;\
             [Ljava/lang/Object;)Ljava/lang/invoke/MemberName;"
            | "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;\
             [Ljava/lang/Object;)Ljava/lang/invoke/MemberName;";
        LINK_DYNAMIC_CONSTANT = METHOD_HANDLE_NATIVES, "linkDynamicConstant",
            "(Ljava/lang/Object;ILjava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;)\
             Ljava/lang/Object;"
            | "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;)\
             Ljava/lang/Object;";
    }
}

/// Each primitive type with the `value` field of its box.
pub static BOXES: [(BasicType, KnownField); 8] = [
    (BasicType::Int, KnownField::new(&class::INTEGER, &["value"])),
    (BasicType::Long, KnownField::new(&class::LONG, &["value"])),
    (BasicType::Boolean, KnownField::new(&class::BOOLEAN, &["value"])),
    (BasicType::Double, KnownField::new(&class::DOUBLE, &["value"])),
    (BasicType::Float, KnownField::new(&class::FLOAT, &["value"])),
    (BasicType::Char, KnownField::new(&class::CHARACTER, &["value"])),
    (BasicType::Byte, KnownField::new(&class::BYTE, &["value"])),
    (BasicType::Short, KnownField::new(&class::SHORT, &["value"])),
];

/// The injected field through which a mirror or a loader keeps its metadata from being unloaded.
pub(crate) const OWNER_FIELD: &str = "vm.owner";

/// The names and descriptors of the fields that the VM adds to a boot class. No class file can spell such a name.
pub(crate) fn injected_fields(class_name: &str) -> &'static [(&'static str, &'static str)] {
    match class_name {
        "java/lang/Class" => {
            &[("vm.protectionDomain", "Ljava/lang/Object;"), ("vm.signers", "Ljava/lang/Object;"), (OWNER_FIELD, "I")]
        }
        "java/lang/ClassLoader" => &[("vm.loader", "I"), (OWNER_FIELD, "I")],
        "jdk/internal/vm/StackChunk" => &[("vm.words", "[J"), ("vm.references", "[Ljava/lang/Object;")],
        "java/lang/invoke/ResolvedMethodName" => &[("vm.method", "I")],
        "java/lang/Module" => &[("vm.module", "I")],
        "java/lang/invoke/MemberName" => &[("vm.method", "I"), ("vm.field", "I")],
        _ => &[],
    }
}

/// The boot classes at which the collector's treatment of a referent is decided.
pub(crate) fn reference_strength(class_name: &str) -> Option<Strength> {
    match class_name.strip_prefix("java/lang/ref/")? {
        "SoftReference" => Some(Strength::Soft),
        "WeakReference" => Some(Strength::Weak),
        "FinalReference" => Some(Strength::Final),
        "PhantomReference" => Some(Strength::Phantom),
        _ => None,
    }
}

/// Whether the method marks a `doPrivileged`.
pub fn is_privilege_marker(method: &crate::Method) -> bool {
    method.name() == "executePrivileged" && class::ACCESS_CONTROLLER.is(&method.holder)
}

/// Whether nothing changes the final instance fields of a boot class after construction.
pub(crate) fn has_trusted_finals(class_name: &str) -> bool {
    const PACKAGES: [&str; 3] = ["java/lang", "java/lang/reflect", "jdk/internal/reflect"];
    const PREFIXES: [&str; 7] = [
        "java/lang/foreign/",
        "java/lang/invoke/",
        "java/util/concurrent/atomic/Atomic",
        "jdk/incubator/vector/",
        "jdk/internal/foreign/",
        "jdk/internal/vm/vector/",
        "sun/invoke/",
    ];
    class_name.rsplit_once('/').is_some_and(|(package, _)| PACKAGES.contains(&package))
        || PREFIXES.iter().any(|prefix| class_name.starts_with(prefix))
}
