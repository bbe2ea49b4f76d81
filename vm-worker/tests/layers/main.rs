//! The layers of docs/architecture.md, where the compiler does not check them: inside a crate.

mod calls;
mod imports;

use std::fs;
use std::path::{Path, PathBuf};

use imports::Graph;

const CORE: &str = "the core";

const METADATA: &str = "metadata";

/// The runtime's layers from the bottom, each with its files and folders. The longest name that fits a file decides.
const LAYERS: &[(&str, &[&str])] = &[
    (
        "no Java",
        &[
            "process",
            "log",
            "shared_object",
            "kernels",
            "arch",
            "memory/mapping",
            "memory/free_ranges",
            "memory/metaspace",
            "memory/control_group",
            "memory/sizing",
            "memory/roots",
            "memory/bits",
            "events/chain",
            "events/channel",
            "events/clock",
        ],
    ),
    (METADATA, &["metadata", "class/vtable"]),
    ("the library's names", &["library", "class/layout"]),
    ("the code cache", &["code"]),
    (
        "threads and handles",
        &["thread", "memory", "stack/frame", "stack/memory", "exception/pending", "arch/calls", "arch/runs"],
    ),
    ("events", &["events", "tiering"]),
    (
        "safepoints, objects and stacks",
        &[
            "thread/current",
            "thread/safepoint",
            "thread/monitor",
            "memory/collection",
            "memory/strings/contents",
            "library/threads",
            "library/continuations",
            "loader/objects",
            "loader/constraints",
            "class/describe",
            "native/transition",
            "stack",
            "debug/state",
            "debug/frames",
            "continuation/image",
        ],
    ),
    (
        CORE,
        &[
            "class",
            "loader",
            "link",
            "interpreter",
            "exception",
            "native",
            "continuation",
            "memory/allocate",
            "memory/arrays",
            "memory/boxing",
            "memory/strings",
            "stack/overflow",
            "stack/trace",
            "library/loading",
            "thread/park",
            "thread/monitor/blocking",
            "arch/adapter",
        ],
    ),
    (
        "the library's protocols",
        &[
            "thread/lifecycle",
            "library/agents",
            "library/check",
            "library/fork",
            "library/jni",
            "library/launcher",
            "library/management",
            "library/recorder",
            "library/recorder_control",
            "library/reflection",
            "library/system",
            "library/tools",
        ],
    ),
    ("the tiers", &["jit", "tier", "arch/downcall"]),
    ("the top", &["", "class/redefine", "loader/unload", "native/upcall", "debug", "inspect", "host", "boot", "fork"]),
];

fn sources_of(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name).join("src")
}

fn graph_with_calls(sources: &Path) -> Graph {
    let mut graph = imports::of_crate(sources);
    calls::add_to(&mut graph, sources);
    graph
}

fn is_within(file: &str, part: &str) -> bool {
    Path::new(file).starts_with(part)
}

fn height(file: &str) -> usize {
    let parts = (0..).zip(LAYERS).flat_map(|(height, (_, parts))| parts.iter().map(move |part| (height, part)));
    parts.filter(|(_, part)| is_within(file, part)).max_by_key(|(_, part)| part.len()).unwrap().0
}

#[test]
fn no_layer_of_the_runtime_depends_on_a_higher_one() {
    let graph = graph_with_calls(&sources_of("runtime"));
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
fn only_the_core_and_the_metadata_types_have_cycles() {
    let sources = sources_of("runtime");
    for (counted, graph) in [("imports", imports::of_crate(&sources)), ("calls too", graph_with_calls(&sources))] {
        for cycle in imports::cycles(&graph) {
            let layer = LAYERS[height(cycle[0])].0;
            assert!([METADATA, CORE].contains(&layer), "{cycle:#?}");
            println!("by {counted}, {layer} has a cycle of {} of the {} files", cycle.len(), graph.len());
        }
    }
    for name in ["natives", "tools"] {
        assert_eq!(imports::cycles(&imports::of_crate(&sources_of(name))), [].into(), "{name}");
    }
}

#[test]
fn a_call_depends_on_the_file_that_declares_the_method() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [
        ("lib.rs", ""),
        ("class.rs", "pub struct Class; impl Class { pub fn name(&self) {} }"),
        ("loading.rs", "impl<'a> Class<'a> { pub(crate) fn load(&self, thread: &Thread) {} fn hidden(&self) {} }"),
        ("caller.rs", "fn run() { for _ in 0..2 { class.load(self.thread); } }"),
        ("by_path.rs", "fn run() { all.map(Class::load); }"),
        ("other.rs", "fn run() { counter.load(Relaxed); class.name(); other.hidden(); }"),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    assert_eq!(edges(&graph_with_calls(folder.path())), ["by_path > loading", "caller > loading"]);
}

fn edges(graph: &Graph) -> Vec<String> {
    graph.iter().flat_map(|(file, used)| used.iter().map(move |it| format!("{file} > {it}"))).collect()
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
    assert_eq!(edges(&graph), ["first > inner/second", "inner/second > first", "last > inner/second"]);
    assert_eq!(Vec::from_iter(imports::cycles(&graph)), [["first", "inner/second"]]);
}
