//! The native entry points of vm-worker: JNI, JVM_*, Unsafe, management and WhiteBox.
