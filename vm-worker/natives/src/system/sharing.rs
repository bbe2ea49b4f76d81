//! Class data sharing is always off, so the library builds at start-up what it would otherwise find in an archive.

use vm_runtime::{Thread, export};

export! {
    JVM_InitializeFromArchive => |_: &Thread| Ok(()),
    JVM_IsCDSDumpingEnabled => |_: &Thread| Ok(false),
    JVM_IsDumpingClassList => |_: &Thread| Ok(false),
    JVM_IsSharingEnabled => |_: &Thread| Ok(false),
    JVM_NeedsClassInitBarrierForCDS => |_: &Thread| Ok(false),
}

/// No bit is set.
#[unsafe(no_mangle)]
extern "C" fn JVM_GetCDSConfigStatus() -> i32 {
    0
}

/// Zero says that no archive is being dumped.
#[unsafe(no_mangle)]
extern "C" fn JVM_GetRandomSeedForDumping() -> i64 {
    0
}
