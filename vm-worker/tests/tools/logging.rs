//! `-Xlog`, and `VM.log`.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::{BOTH, Target, Vm, assert_contains, java, oldest, printed, succeed};

/// With each run of digits as one `9`, and without the padding of decorators.
fn layout(line: &str) -> String {
    let mut letters: Vec<char> = line.chars().map(|it| if it.is_ascii_digit() { '9' } else { it }).collect();
    letters.dedup_by(|next, last| next == last && matches!(last, '9' | ' '));
    String::from_iter(letters).replace(" ]", "]")
}

fn files_in(folder: &Path) -> BTreeSet<String> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

#[test]
fn lines_have_hotspots_decorators_and_layout() {
    let [actual, expected] = BOTH.map(|vm| {
        let folder = tempfile::tempdir().unwrap();
        let decorators = "tags,l,ti,pid,hn,un,tn,um,tm,u,utc,time";
        let flags = format!("-Xlog:class+load:file=load.log:{decorators} -Xlog:safepoint:stderr:none -Xlog:gc Busy");
        let output = java(vm, oldest(), folder.path(), &flags).output().unwrap();
        let loaded = fs::read_to_string(folder.path().join("load.log")).unwrap();
        let line_with = |text: &[u8], part: &str| {
            layout(str::from_utf8(text).unwrap().lines().find(|line| line.contains(part)).unwrap())
        };
        let collection = line_with(&output.stdout, "Pause Full");
        let safepoint = line_with(&output.stderr, "Safepoint \"");
        [
            line_with(loaded.as_bytes(), " Busy source"),
            format!("{}{}", collection.split_once(" (").unwrap().0, collection.rsplit_once(") 9M").unwrap().1),
            safepoint.split_once("\",").unwrap().1.replace(" Cleanup: 9 ns,", ""),
        ]
    });
    assert_eq!(actual, expected);
}

#[test]
fn each_topic_reports_its_events_at_its_level() {
    let run = |flags: &str| succeed(&mut java(Vm::Worker, oldest(), &std::env::temp_dir(), &format!("{flags} Busy")));
    let compiled = "-Xbatch -XX:CompileCommand=quiet -XX:CompileCommand=compileonly,Busy::half";
    let all = run(&format!("{compiled} -Xlog:all,class+load=off,safepoint=warning::tags"));
    let lines =
        ["] GC(2) Pause Full", "] GC(0) Heap: ", "Heap Max Capacity", "Initializing 'Busy'", "4       Busy::half"];
    assert_contains(&all, &lines);
    assert!(all.lines().any(|line| line.starts_with("[deoptimization") && line.contains("Busy.half(I)I @ 1")), "{all}");
    assert!(!all.contains("[class,load") && !all.contains("[safepoint"), "{all}");
    assert_eq!(run("-verbose:gc -Xlog:gc*:stderr -Xlog:disable"), "");
    assert_contains(&run("-Xlog:cds"), &["No tag set matches selection: cds"]);
}

#[test]
fn files_rotate_and_an_earlier_log_is_kept() {
    let [actual, expected] = BOTH.map(|vm| {
        let folder = tempfile::tempdir().unwrap();
        for name in ["gc.log", "flat.log"] {
            fs::write(folder.path().join(name), "earlier").unwrap();
        }
        let flags = "-Xlog:gc:gc.log -Xlog:gc:flat.log::filecount=0 -Xlog:class+load:load.log::filecount=3,filesize=2k";
        succeed(&mut java(vm, oldest(), folder.path(), &format!("{flags} Busy")));
        let is_earlier = |name| fs::read_to_string(folder.path().join(name)).unwrap().contains("earlier");
        (files_in(folder.path()), ["gc.log", "gc.log.0", "flat.log"].map(is_earlier))
    });
    assert_eq!(actual, expected);
}

#[test]
fn a_wrong_option_is_refused_in_hotspots_words() {
    for (option, cause) in [
        ("-Xlog:unheard", "Invalid tag 'unheard' in log selection."),
        ("-Xlog:gc=loud", "Invalid level 'loud' in log selection."),
        ("-Xlog:gc::colour", "Invalid decorator 'colour'."),
        ("-Xlog:gc:missing/gc.log", "Error opening log file 'missing/gc.log': No such file or directory"),
        ("-Xlog:gc:gc.log::filecount=many", "filecount"),
    ] {
        for vm in BOTH {
            let folder = tempfile::tempdir().unwrap();
            let output = java(vm, oldest(), folder.path(), &format!("{option} Busy")).output().unwrap();
            assert_eq!(output.status.code(), Some(1), "{option} on {vm:?}");
            assert_contains(&printed(&output), &[cause]);
        }
    }
}

#[test]
fn jcmd_changes_the_log_of_a_running_vm() {
    let target = Target::start(Vm::Worker, oldest(), "");
    let commands =
        ["VM.log output=late.log what=gc decorators=none", "GC.run", "VM.log rotate list", "VM.log disable", "GC.run"];
    assert_contains(&target.script(&commands), &[" #2: file=late.log all=off,gc=info none"]);
    let read = |name| fs::read_to_string(target.folder.path().join(name)).unwrap();
    assert!(read("late.log.0").starts_with("GC(0) Pause Full"));
    assert_eq!(read("late.log"), "");
}
