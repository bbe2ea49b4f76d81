//! Rebuilds the binary when a file is added to the Java sources or the pages that it embeds.

fn main() {
    println!("cargo::rerun-if-changed=java");
    println!("cargo::rerun-if-changed=web");
}
