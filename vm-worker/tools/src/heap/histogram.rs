//! The class histogram, in the columns of `jmap -histo`.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use vm_runtime::{Class, ClassRef, Thread, inspect};

use super::Contents;

#[derive(Clone, Copy, Default)]
struct Tally {
    instances: u64,
    bytes: usize,
}

pub fn histogram(thread: &Thread, contents: Contents) -> String {
    contents.prepare(thread);
    let mut rows: Vec<(String, Tally)> = inspect::stopped_heap(thread, |heap| {
        let mut tallies = FxHashMap::<ClassRef, Tally>::default();
        for object in heap.objects() {
            let tally = tallies.entry(object.class()).or_default();
            tally.instances += 1;
            tally.bytes += object.size();
        }
        tallies.into_iter().map(|(class, tally)| (name_with_module(&class), tally)).collect()
    });
    rows.sort_by_cached_key(|(name, tally)| (Reverse(tally.bytes), name.clone()));

    let mut text = format!(" num     #instances         #bytes  class name (module)\n{}\n", "-".repeat(55));
    let mut total = Tally::default();
    for (rank, (name, Tally { instances, bytes })) in (1..).zip(rows) {
        text += &format!("{rank:4}: {instances:13} {bytes:14}  {name}\n");
        total.instances += instances;
        total.bytes += bytes;
    }
    text + &format!("Total {:13} {:14}\n", total.instances, total.bytes)
}

fn name_with_module(class: &Class) -> String {
    let module = class.module();
    match (&module.name, module.version.get()) {
        (Some(name), Some(version)) => format!("{class} ({name}@{version})"),
        (Some(name), None) => format!("{class} ({name})"),
        (None, _) => class.to_string(),
    }
}
