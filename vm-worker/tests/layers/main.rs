//! The layers of docs/architecture.md, where the compiler does not check them: inside a crate.

mod imports;

use std::fs;
use std::path::Path;

use imports::Graph;

const CORE: &str = "the core";

/// The runtime's layers from the bottom, each with its files and folders. What is not listed belongs to the core.
const LAYERS: &[(&str, &[&str])] = &[
    ("the process", &["process", "log", "shared_object"]),
    ("the kernels", &["jit/kernels", "native/math"]),
    (
        "memory without objects",
        &["memory/mapping", "memory/free_ranges", "memory/metaspace", "memory/control_group", "memory/sizing"],
    ),
    ("the channels of events", &["events/chain", "events/channel", "events/clock"]),
    (CORE, &[]),
    ("the top", &["inspect", "host", "boot", "fork"]),
];

fn graph_of(name: &str) -> Graph {
    imports::of_crate(&Path::new(env!("CARGO_MANIFEST_DIR")).join(name).join("src"))
}

fn is_within(file: &str, part: &str) -> bool {
    Path::new(file).starts_with(part)
}

fn height(file: &str) -> usize {
    let listed = LAYERS.iter().position(|(_, parts)| parts.iter().any(|part| is_within(file, part)));
    listed.or_else(|| LAYERS.iter().position(|(name, _)| *name == CORE)).unwrap()
}

#[test]
fn no_layer_of_the_runtime_depends_on_a_higher_one() {
    let graph = graph_of("runtime");
    for part in LAYERS.iter().flat_map(|(_, parts)| *parts) {
        assert!(graph.keys().any(|file| is_within(file, part)), "there is no {part}");
    }
    let mut upward = Vec::new();
    for (file, used) in &graph {
        for higher in used.iter().filter(|used| height(used) > height(file)) {
            upward.push(format!(
                "{file}, of {}, uses {higher}, of {}",
                LAYERS[height(file)].0,
                LAYERS[height(higher)].0
            ));
        }
    }
    assert!(upward.is_empty(), "{upward:#?}");
}

#[test]
fn only_the_runtimes_core_has_a_cycle() {
    let runtime = graph_of("runtime");
    let cycles = imports::cycles(&runtime);
    assert!(cycles.len() == 1 && cycles.iter().flatten().all(|file| LAYERS[height(file)].0 == CORE), "{cycles:#?}");
    println!("{} of the runtime's {} files are in the cycle", cycles.iter().flatten().count(), runtime.len());
    assert_eq!(imports::cycles(&graph_of("tools")), [].into());
    // These two list the modules below them, and also hold a macro or a constant that those modules use.
    let mut natives = graph_of("natives");
    for parent in ["", "whitebox"] {
        natives.get_mut(parent).unwrap().clear();
    }
    assert_eq!(imports::cycles(&natives), [].into());
}

#[test]
fn dependencies_are_found_through_reexports_aliases_and_macros() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("inner")).unwrap();
    for (name, text) in [
        ("lib.rs", "mod first; mod inner; mod last; pub use first::First;"),
        (
            "first.rs",
            "use crate::inner; pub struct First; table! { inner::second::run } mod tests { use crate::last::X; }",
        ),
        ("inner/mod.rs", "pub mod second; pub use second::run;"),
        ("inner/second.rs", "use crate::{First, last}; pub fn run() {} // last::X"),
        ("last.rs", "pub struct X; mod nested { use super::super::inner::run; }"),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let graph = imports::of_crate(folder.path());
    let edges: Vec<String> =
        graph.iter().flat_map(|(file, used)| used.iter().map(move |it| format!("{file} > {it}"))).collect();
    assert_eq!(edges, ["first > inner/second", "inner/second > first", "last > inner/second"]);
    assert_eq!(Vec::from_iter(imports::cycles(&graph)), [["first", "inner/second"]]);
}
