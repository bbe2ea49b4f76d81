//! The commands about the heap.

use std::path::Path;

use vm_runtime::library::tools::{FINALIZER_ENTRY_COUNT, FINALIZER_ENTRY_NAME, FINALIZER_HISTOGRAM, RUN_FINALIZATION};
use vm_runtime::memory::{collection, metaspace, strings};
use vm_runtime::{JavaResult, flags, process};

use super::arguments::{Kind, Parameter};
use super::command::{Call, Command, Impact};
use crate::heap::{self, Contents, dump};

const ALL: Parameter = Parameter::option("-all", Kind::Boolean, "Do not collect first, so weakly held objects stay");
/// Scripts for HotSpot pass it.
const PARALLEL: Parameter = Parameter::option("-parallel", Kind::Integer, "The most threads to use; one is used");

pub(super) const COMMANDS: &[Command] = &[
    Command::new("GC.class_histogram", "Count the instances and bytes of each class.", |call| {
        Ok(heap::histogram(call.thread, contents(call)?))
    })
    .with_impact(Impact::High)
    .taking(&[ALL, PARALLEL]),
    Command::new("GC.finalizer_info", "Count the objects that wait for their finalizers.", finalizer_info)
        .with_impact(Impact::Medium),
    Command::new("GC.heap_dump", "Write the heap to a file in HPROF format.", heap_dump)
        .with_impact(Impact::High)
        .changing_state()
        .taking(&[
            Parameter::mandatory("filename", Kind::Text, "The file; %p is the process ID"),
            ALL,
            Parameter::option("-gz", Kind::Integer, "Compress with gzip, at this level from 1 to 9"),
            Parameter::option("-overwrite", Kind::Boolean, "Replace the file if it exists"),
            PARALLEL,
        ]),
    Command::new("GC.heap_info", "Print the sizes of the heap and the metaspace.", heap_info),
    Command::new("GC.run", "Run a full collection, even under DisableExplicitGC.", |call| {
        collection::collect(call.thread, true);
        Ok(String::new())
    })
    .with_impact(Impact::Medium),
    Command::new("GC.run_finalization", "Call System.runFinalization.", |call| {
        RUN_FINALIZATION.call(call.thread, &[])?;
        Ok(String::new())
    })
    .with_impact(Impact::Medium),
];

fn contents(call: &Call) -> JavaResult<Contents> {
    if let Some(count) = call.arguments.number(PARALLEL.name).filter(|&count| count < 0) {
        return Err(call.refuse(format_args!("Parallel thread number out of range (>=0): {count}")));
    }
    Ok(if call.arguments.is_on(ALL.name) { Contents::Uncollected } else { Contents::Live })
}

fn heap_dump(call: &Call) -> JavaResult<String> {
    let mut options = dump::Options {
        contents: contents(call)?,
        compression: None,
        may_overwrite: call.arguments.is_on("-overwrite"),
    };
    if let Some(level) = call.arguments.number("-gz") {
        options.compression = dump::compression(level);
        if options.compression.is_none() {
            return Ok(format!("Compression level out of range (1-9): {level}\n"));
        }
    }
    let path = process::expand_pid(call.arguments.text_or_empty("filename"));
    Ok(dump::write_and_report(call.thread, Path::new(&path), options))
}

fn heap_info(_: &Call) -> JavaResult<String> {
    let usage = vm_heap::usage();
    let [committed, used, maximum] = [usage.committed, usage.used, usage.maximum].map(|bytes| bytes >> 10);
    let ([young, full], collector) = (usage.collections, flags::COLLECTOR.get());
    Ok(format!(
        " {collector} heap   total {committed}K, used {used}K, max {maximum}K\n  \
         collections: {young} young, {full} full\n Metaspace       used {}K\n",
        metaspace::used_bytes() >> 10
    ))
}

fn finalizer_info(call: &Call) -> JavaResult<String> {
    let thread = call.thread;
    let entries = thread.non_null(FINALIZER_HISTOGRAM.call(thread, &[])?.reference())?;
    if entries.length() == 0 {
        return Ok("No instances waiting for finalization found\n".into());
    }
    let mut text =
        format!("Unreachable instances waiting for finalization\n#instances  class name\n{}\n", "-".repeat(23));
    for entry in entries.references(thread).into_iter().flatten() {
        let name = strings::to_text(thread, thread.non_null(entry.get_reference(thread, &FINALIZER_ENTRY_NAME))?);
        text += &format!("{:10}  {name}\n", entry.get::<i32>(&FINALIZER_ENTRY_COUNT));
    }
    Ok(text)
}
