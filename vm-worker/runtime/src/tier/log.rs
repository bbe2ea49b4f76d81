//! What the tiers print: `-XX:+PrintCompilation` in HotSpot's columns, the map for `perf`, and warnings.

use std::fs::File;
use std::io::Write;

use vm_classfile::Bci;
use vm_compiler::level::Level;
use vm_compiler::output::{CompileError, Reason};

use super::task::Task;
use crate::code::{Code, cache};
use crate::{Method, MethodRef, flags, log, process};

fn line(id: u32, method: &Method, level: Level, osr_bci: Option<Bci>, is_blocking: bool, remark: &str) {
    if !flags::PRINT_COMPILATION.get() {
        return;
    }
    let code = method.code().expect("a compiled method has code");
    let marks = [
        (osr_bci.is_some(), '%'),
        (method.flags().is_synchronized(), 's'),
        (!code.handlers.is_empty(), '!'),
        (is_blocking, 'b'),
    ];
    let marks: String = marks.into_iter().map(|(applies, mark)| if applies { mark } else { ' ' }).collect();
    let position = osr_bci.map(|bci| format!(" @ {bci}")).unwrap_or_default();
    let (time, size) = (process::uptime().as_millis(), code.bytes.len());
    let (holder, name) = (method.holder, method.name());
    log::out(format_args!("{time:7} {id:4} {marks}  {level}       {holder}::{name}{position} ({size} bytes){remark}"));
}

pub(super) fn started(task: &Task) {
    line(task.id, &task.method, task.level, task.osr_bci, task.is_blocking, "");
}

pub(super) fn refused(task: &Task, cause: &CompileError) {
    line(task.id, &task.method, task.level, task.osr_bci, task.is_blocking, &format!("   COMPILE SKIPPED: {cause}"));
}

pub(super) fn optimized(task: &Task, events: &[String]) {
    if !events.is_empty() {
        log::out(format_args!("optimized {}::{} {}", task.method.holder, task.method.name(), events.join(" ")));
    }
}

pub(super) fn retired(code: &Code) {
    line(code.id, &code.method, code.level, code.osr_bci, false, "   made not entrant");
}

pub(super) fn exit(code: &Code, culprit: MethodRef, bci: u32, reason: Reason) {
    let remark = format!("   trap {reason:?} at {}::{} @ {bci}", culprit.holder, culprit.name());
    line(code.id, &code.method, code.level, code.osr_bci, false, &remark);
}

pub(super) fn installed(code: &Code) {
    if flags::PERF_MAP.get() {
        // `perf` looks in this one place.
        let path = format!("/tmp/perf-{}.map", std::process::id());
        let (method, osr) = (code.method, if code.osr_bci.is_some() { " OSR" } else { "" });
        let entry = format!(
            "{:x} {:x} {}::{} [level {}{osr}]\n",
            code.start,
            code.size,
            method.holder,
            method.name(),
            code.level
        );
        if let Err(cause) =
            File::options().create(true).append(true).open(&path).and_then(|mut map| map.write_all(entry.as_bytes()))
        {
            flags::PERF_MAP.set(false);
            warn(&format!("Could not write {path}: {cause}"));
        }
    }
}

pub(super) fn cache_is_full() {
    warn("CodeCache is full. Compiler has been disabled.");
    warn("Try increasing the code cache size using -XX:ReservedCodeCacheSize=");
    if flags::PRINT_WARNINGS.get() {
        log::out_lines(cache::summary());
    }
}

pub(super) fn warn(warning: &str) {
    if flags::PRINT_WARNINGS.get() {
        log::err(format_args!("vm-worker 64-Bit Server VM warning: {warning}"));
    }
}
