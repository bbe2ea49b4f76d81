//! The parts of the library that JNI's functions use.

use super::class::{CLASS_LOADER, THROWABLE};
use super::system::NATIVE_LIBRARIES;

crate::known_classes! {
    BUFFER = "java/nio/Buffer";
    DIRECT_BUFFER = "sun/nio/ch/DirectBuffer";
    STRING_INDEX_OUT_OF_BOUNDS = "java/lang/StringIndexOutOfBoundsException";
}

crate::known_fields! {
    BUFFER_ADDRESS = BUFFER, "address";
    BUFFER_CAPACITY = BUFFER, "capacity";
}

crate::known_methods! {
    LIBRARY_OWNER = NATIVE_LIBRARIES, "getFromClass", "()Ljava/lang/Class;";
    SYSTEM_LOADER = CLASS_LOADER, "getSystemClassLoader", "()Ljava/lang/ClassLoader;";
    PRINT_STACK_TRACE = THROWABLE, "printStackTrace", "()V";
}
