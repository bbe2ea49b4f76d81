//! Heap dumps on request.

use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::Path;

use crate::{Target, Vm, assert_contains, java, jdks, oldest, succeed};

pub fn report(folder: &Path, file: &str) -> String {
    succeed(&mut java(Vm::HotSpot, oldest(), folder, &format!("-XX:TieredStopAtLevel=1 HeapReport {file}")))
}

#[test]
fn a_dump_holds_what_hotspots_holds() {
    let dump = |vm, jdk, flags, options: &str| {
        let target = Target::start(vm, jdk, flags);
        assert_contains(&target.run(&format!("jmap -dump:{options} PID")), &["Heap dump file created ["]);
        report(target.folder.path(), options.rsplit('=').next().unwrap())
    };
    let expected = dump(Vm::HotSpot, oldest(), "", "live,file=heap.hprof");
    assert_contains(
        &expected,
        &["1234 reachable Target$Leaf", "1 reachable Target$Soft", "a local of main in Target.java"],
    );
    for jdk in &*jdks::ALL {
        assert_eq!(dump(Vm::Worker, jdk, "", "live,file=heap.hprof"), expected, "on {}", jdk.version);
    }
    let flags = "-XX:-UseCompressedOops -Xcomp -XX:TieredStopAtLevel=1 -XX:CompileCommand=compileonly,Target::*";
    assert_eq!(dump(Vm::Worker, oldest(), flags, "all,gz=1,file=heap.hprof.gz"), expected);
}

#[test]
fn a_dump_is_private_and_replaces_only_when_told() {
    let target = Target::start(Vm::Worker, oldest(), "");
    let [kept, link] = ["kept", "link"].map(|name| target.folder.path().join(name));
    fs::write(&kept, "precious").unwrap();
    symlink(&kept, link).unwrap();
    let refusals =
        target.script(&["GC.heap_dump kept", "GC.heap_dump -overwrite link", "GC.heap_dump -overwrite /dev/full"]);
    assert_contains(&refusals, &["create kept: File exists", "Unable to create link", "incomplete: No space left"]);
    assert_eq!(fs::read_to_string(&kept).unwrap(), "precious");

    target.script(&["GC.heap_dump -overwrite kept", "GC.heap_dump new-%p"]);
    for file in [kept, target.folder.path().join(format!("new-{}", target.pid()))] {
        assert_eq!(file.metadata().unwrap().mode() & 0o777, 0o600);
        assert!(fs::read(file).unwrap().starts_with(b"JAVA PROFILE 1.0.2\0"));
    }
}
