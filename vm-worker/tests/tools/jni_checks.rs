//! `-Xcheck:jni`.

use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use crate::{BOTH, CLASSES, SOURCES, Vm, java, oldest, succeed};

const FATAL_MISTAKES: [&str; 15] = [
    "deleted",
    "local-as-global",
    "not-a-class",
    "not-throwable",
    "not-a-string",
    "not-an-array",
    "element-type",
    "field-type",
    "static-field",
    "instance-field",
    "other-class",
    "capacity",
    "overrun",
    "mode",
    "thread",
];

#[test]
fn each_mistake_is_reported_as_on_hotspot() {
    let mut cc = Command::new("cc");
    cc.args(["-shared", "-fPIC", "-pthread", "-Wall", "-Werror", "misuse.c", "-o"]).arg(CLASSES.join("libmisuse.so"));
    cc.args(["include", "include/linux"].map(|headers| format!("-I{}", oldest().home.join(headers).display())));
    succeed(cc.current_dir(SOURCES));
    let run = |vm, arguments: &str| {
        let folder = tempfile::tempdir().unwrap();
        let output = java(vm, oldest(), folder.path(), arguments).env("LD_LIBRARY_PATH", &*CLASSES).output().unwrap();
        // HotSpot adds a line with addresses to some reports.
        let lines = str::from_utf8(&output.stdout).unwrap().lines().filter(|line| !line.contains("0x"));
        (output.status.signal(), lines.collect::<Vec<_>>().join("\n"))
    };
    let warned = "Misuse unchecked checked checked pending critical";
    assert_eq!(run(Vm::Worker, warned), (None, "survived".into()));
    let [actual, expected] = BOTH.map(|vm| run(vm, &format!("-Xcheck:jni {warned}")));
    assert_eq!(actual, expected);
    for mistake in FATAL_MISTAKES {
        let [actual, expected] = BOTH.map(|vm| run(vm, &format!("-Xcheck:jni Misuse {mistake}")));
        assert_eq!(actual.0, Some(libc::SIGABRT), "{mistake}");
        assert_eq!(actual, expected, "{mistake}");
    }
}
