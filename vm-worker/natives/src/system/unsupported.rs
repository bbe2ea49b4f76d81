//! Symbols that the JDK's libraries bind when they load, and that nothing here calls. Each fails with its name.

use vm_runtime::library::error;

use super::in_vm;

macro_rules! unsupported {
    ($($reason:literal: $($symbol:ident)*;)*) => {$($(
        #[unsafe(no_mangle)]
        extern "C" fn $symbol() -> usize {
            refuse(stringify!($symbol), $reason)
        }
    )*)*};
}

unsupported! {
    "vm-worker has no class data sharing":
        JVM_DefineArchivedModules JVM_DumpClassListToFile JVM_DumpDynamicArchive JVM_LogLambdaFormInvoker
        JVM_LookupLambdaProxyClassFromArchive JVM_RegisterLambdaProxyClassForArchiving;
    "vm-worker binds the Java method itself, by its descriptor":
        JVM_CallStackWalk JVM_InitStackTraceElementArray JVM_MoreStackWalk JVM_SetStackWalkContinuation JVM_Sleep
        JVM_SleepNanos;
    "vm-worker verifies classes without libverify":
        JVM_FindClassFromClass JVM_GetCPClassNameUTF JVM_GetCPFieldClassNameUTF JVM_GetCPFieldModifiers
        JVM_GetCPFieldSignatureUTF JVM_GetCPMethodClassNameUTF JVM_GetCPMethodModifiers JVM_GetCPMethodNameUTF
        JVM_GetCPMethodSignatureUTF JVM_GetClassCPEntriesCount JVM_GetClassCPTypes JVM_GetClassFieldsCount
        JVM_GetClassMethodsCount JVM_GetClassNameUTF JVM_GetFieldIxModifiers JVM_GetMethodIxArgsSize
        JVM_GetMethodIxByteCode JVM_GetMethodIxByteCodeLength JVM_GetMethodIxExceptionIndexes
        JVM_GetMethodIxExceptionTableEntry JVM_GetMethodIxExceptionTableLength JVM_GetMethodIxExceptionsCount
        JVM_GetMethodIxLocalsCount JVM_GetMethodIxMaxStack JVM_GetMethodIxModifiers JVM_GetMethodIxNameUTF
        JVM_GetMethodIxSignatureUTF JVM_IsConstructorIx JVM_IsSameClassPackage JVM_IsVMGeneratedMethodIx JVM_ReleaseUTF;
}

/// Returns the zero that goes with the exception.
fn refuse(symbol: &str, reason: &str) -> usize {
    let message = format!("{symbol} is not supported: {reason}");
    let thrown = in_vm(|thread| _ = thread.throw(&error::UNSUPPORTED_OPERATION, &message));
    assert!(thrown.is_some(), "{message}");
    0
}
