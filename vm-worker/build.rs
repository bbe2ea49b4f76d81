//! Makes the executable the `libjvm.so` that the JDK's libraries ask for, so that HotSpot's is never loaded.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-link-arg-bins=-Wl,-soname,libjvm.so");
    for symbols in ["JVM_*", "JNI_*", "jio_*"] {
        println!("cargo::rustc-link-arg-bins=-Wl,--export-dynamic-symbol={symbols}");
    }
}
