//! What the system's natives name in the class library.

use crate::{Handle, JavaResult, Thread, known_classes, known_fields, known_methods};

known_classes! {
    ASSERTION_DIRECTIVES = "java/lang/AssertionStatusDirectives";
    DIRECT_BYTE_BUFFER = "java/nio/DirectByteBuffer";
    INVALID_CLASS = "java/io/InvalidClassException";
    NATIVE_LIBRARIES = "jdk/internal/loader/NativeLibraries";
    PROPERTIES = "java/util/Properties";
    SIGNAL = "jdk/internal/misc/Signal";
}

known_fields! {
    DIRECTIVES_CLASSES = ASSERTION_DIRECTIVES, "classes";
    DIRECTIVES_CLASS_ENABLED = ASSERTION_DIRECTIVES, "classEnabled";
    DIRECTIVES_PACKAGES = ASSERTION_DIRECTIVES, "packages";
    DIRECTIVES_PACKAGE_ENABLED = ASSERTION_DIRECTIVES, "packageEnabled";
    DIRECTIVES_DEFAULT = ASSERTION_DIRECTIVES, "deflt";
}

known_methods! {
    DIRECT_BYTE_BUFFER_INIT = DIRECT_BYTE_BUFFER, "<init>", "(JI)V" in ..=17;
    LONG_DIRECT_BYTE_BUFFER_INIT = DIRECT_BYTE_BUFFER, "<init>", "(JJ)V" in 21..;
    PROPERTIES_PUT = PROPERTIES, "put", "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;";
    SIGNAL_DISPATCH = SIGNAL, "dispatch", "(I)V";
}

/// Whether `JVM_LoadLibrary` has its second parameter, which the first updates of 17 lack.
pub fn library_loading_may_be_quiet() -> bool {
    let early_form = "(Ljdk/internal/loader/NativeLibraries$NativeLibraryImpl;Ljava/lang/String;ZZ)Z";
    // From 21 on, that descriptor is back with other parameters.
    NATIVE_LIBRARIES.declared_method("load", early_form).is_none() || super::threads::HOLDER.is_present()
}

/// A `ByteBuffer` over native memory that it does not own.
pub fn direct_buffer(thread: &Thread, address: i64, capacity: i32) -> JavaResult<Handle> {
    if DIRECT_BYTE_BUFFER_INIT.is_present() {
        DIRECT_BYTE_BUFFER_INIT.construct(thread, &[address.into(), capacity.into()])
    } else {
        LONG_DIRECT_BYTE_BUFFER_INIT.construct(thread, &[address.into(), i64::from(capacity).into()])
    }
}
