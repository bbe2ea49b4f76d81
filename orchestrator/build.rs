//! Rebuilds the binary when a file is added to the Java sources that it embeds.

fn main() {
    println!("cargo::rerun-if-changed=java");
}
