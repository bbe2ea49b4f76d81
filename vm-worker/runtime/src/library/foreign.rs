//! What the foreign function API's natives name in the class library.

use crate::{Method, known_classes, known_fields};

known_classes! {
    NATIVE_ENTRY_POINT = "jdk/internal/foreign/abi/NativeEntryPoint" in 21..;
    SCOPED_MEMORY_ACCESS = "jdk/internal/misc/ScopedMemoryAccess";
    STORAGE = "jdk/internal/foreign/abi/VMStorage" in 21..;
    UPCALL_REGISTERS = "jdk/internal/foreign/abi/UpcallLinker$CallRegs" in 21..;
}

known_fields! {
    DOWNCALL_ADDRESS = NATIVE_ENTRY_POINT, "downcallStubAddress";
    STORAGE_TYPE = STORAGE, "type";
    STORAGE_INDEX = STORAGE, "indexOrOffset";
    UPCALL_ARGUMENTS = UPCALL_REGISTERS, "argRegs";
    UPCALL_RESULTS = UPCALL_REGISTERS, "retRegs";
}

/// The signature-polymorphic method of `MethodHandle` that calls a C function.
pub const LINK_TO_NATIVE: &str = "linkToNative";

/// Whether the method's frame may be between the check of a memory scope and its access.
pub fn is_scoped_access(method: &Method) -> bool {
    SCOPED_MEMORY_ACCESS.is(&method.holder) && !method.name().starts_with("closeScope")
}
