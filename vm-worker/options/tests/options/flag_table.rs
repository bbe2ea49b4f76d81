//! The flags' declarations, their values after parsing, and their table in the manual.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::{env, fs};

use vm_options::flags::{self, AnyFlag, Category, Mode, Origin, SetError, Value};

use crate::oracle::{own_flags, parse, run};

const UNLOCK: &str = "-XX:+UnlockDiagnosticVMOptions -XX:+UnlockExperimentalVMOptions";

/// The type and value of each flag in the output of `PrintFlagsFinal`, and the rest of its line.
fn columns(printed: &str) -> HashMap<&str, (&str, &str, &str)> {
    let rows = printed.lines().filter_map(|line| {
        let (declaration, rest) = line.split_once(" = ")?;
        let ((declared, name), (value, rest)) = (declaration.trim().split_once(' ')?, rest.split_once('{')?);
        Some((name, (declared, value.trim(), rest)))
    });
    rows.collect()
}

fn hotspots(line: &str) -> String {
    run("java", &format!("{UNLOCK} {line} -XX:+PrintFlagsFinal -version"), &[]).1
}

#[test]
fn types_and_categories_are_hotspots() {
    let printed = hotspots("");
    let theirs = columns(&printed);
    let (shared, own): (Vec<_>, Vec<_>) = flags::all().partition(|flag| theirs.contains_key(flag.name));
    for flag in shared.iter().filter(|flag| !flag.name.starts_with("Unlock")) {
        let (declared, _, rest) = theirs[flag.name];
        assert!(declared == flag.declared.hotspot_name() && rest.contains(flag.category.name()), "{}", flag.name);
    }
    // Some builds of the JDK leave Shenandoah out.
    let is_elsewhere =
        |name: &str| name == "UseShenandoahGC" || flags::of_later_releases().iter().any(|it| it.name == name);
    let own: Vec<_> = own.iter().map(|flag| flag.name).filter(|name| !is_elsewhere(name)).collect();
    assert_eq!(
        own.join(" "),
        "ReduceAllocationMerges PartialEscapeAnalysis UseGlobalValueNumbering EliminateFieldAccess BoundLoopCounters \
         CarryLoopFields SkipLoopIterations UseLoopPeeling UsePolymorphicInlining UseFullUnrolling VerifyCompiler \
         UseChaCha20Intrinsics PrintOptimizations PerfMap DeoptimizeALot DeoptimizeALotInterval StressTiers \
         StressInlining Collector GCALot GCALotInterval VerifyHeap VMContinuations ShowCarrierFrames VerifyLibrary \
         LogJFR VerifyOops"
    );
    assert_eq!(flags::all().map(|flag| flag.name).collect::<HashSet<_>>().len(), flags::all().count());
}

#[test]
fn values_after_parsing_are_hotspots() {
    let is_sized_by_the_vm = |name: &str| {
        let parts =
            ["HeapSize", "NewSize", "CodeCache", "GC", "CICompilerCount", "MaxMetaspaceSize", "PrintFlagsFinal"];
        // HotSpot turns on the intrinsics that this processor has instructions for.
        name == "MaxRAM" || name.ends_with("Intrinsics") || parts.iter().any(|part| name.contains(part))
    };
    let _turn = own_flags();
    for line in [
        "",
        "-Xint",
        "-Xcomp",
        "-Xbatch",
        "-Xint -Xbatch -Xmixed",
        "-Xcomp -XX:+BackgroundCompilation -XX:-TieredCompilation",
        "-XX:TieredStopAtLevel=0",
        "-XX:CompileThresholdScaling=0",
        "-XX:CompileThresholdScaling=0.1",
        "-XX:CompileThresholdScaling=0.0001",
        "-XX:CompileThresholdScaling=3 -XX:Tier3InvocationThreshold=0x10",
        "-XX:CompileThreshold=100",
        "-XX:CompileThreshold=100 -XX:-TieredCompilation",
        "-XX:CompileThreshold=1k -XX:TieredStopAtLevel=1",
        "-Xverify:all -Xrs -Xnoclassgc -Xss300001 -XX:ActiveProcessorCount=3 -XX:PerMethodRecompilationCutoff=-1",
        "-noverify -XX:ErrorFile=a=b -XX:ErrorFile=c -XX:FlightRecorderOptions:stackdepth=9",
    ] {
        parse(&format!("{UNLOCK} {line}")).unwrap();
        let printed = [flags::print_final(), hotspots(&format!("-XX:+AlwaysActAsServerClassMachine {line}"))];
        let [ours, theirs] = [columns(&printed[0]), columns(&printed[1])];
        let names = flags::all().filter(|flag| flag.is_implemented()).map(|flag| flag.name);
        for name in names.filter(|name| !is_sized_by_the_vm(name) && theirs.contains_key(name)) {
            assert_eq!(ours[name].1, theirs[name].1, "{name} after {line}");
        }
    }
}

#[test]
fn the_segments_fill_the_code_cache() {
    let _turn = own_flags();
    for (line, megabytes) in [
        ("-XX:ReservedCodeCacheSize=505m", Some([5, 250, 250, 505])),
        ("-XX:ProfiledCodeHeapSize=10m", Some([5, 10, 225, 240])),
        ("-XX:NonProfiledCodeHeapSize=10m", Some([5, 225, 10, 240])),
        ("-XX:ProfiledCodeHeapSize=100m -XX:NonProfiledCodeHeapSize=100m", Some([40, 100, 100, 240])),
        (
            "-XX:NonNMethodCodeHeapSize=8m -XX:ProfiledCodeHeapSize=1m -XX:NonProfiledCodeHeapSize=2m",
            Some([8, 1, 2, 11]),
        ),
        ("-XX:+SegmentedCodeCache -XX:-TieredCompilation -XX:ReservedCodeCacheSize=4m", Some([1, 0, 3, 4])),
        ("-XX:ReservedCodeCacheSize=100m", None),
        ("-XX:TieredStopAtLevel=1", None),
    ] {
        parse(line).unwrap();
        let sizes = [
            &flags::NON_N_METHOD_CODE_HEAP_SIZE,
            &flags::PROFILED_CODE_HEAP_SIZE,
            &flags::NON_PROFILED_CODE_HEAP_SIZE,
            &flags::RESERVED_CODE_CACHE_SIZE,
        ];
        assert_eq!(flags::SEGMENTED_CODE_CACHE.get().then(|| sizes.map(|it| it.get() >> 20)), megabytes, "{line}");
    }
}

#[test]
fn the_heaps_flags_follow_their_aliases() {
    let _turn = own_flags();
    for (line, collector, threads, limit) in [
        ("", "GenImmix", 0, 250 << 20),
        ("-XX:+UseSerialGC -Xmx1G", "GenImmix", 1, 1 << 30),
        ("-XX:+UseG1GC -XX:-UseG1GC -XX:+UseParallelGC -XX:ParallelGCThreads=3 -Xms300m", "StickyImmix", 3, 300 << 20),
        ("-XX:+UseZGC -XX:MaxRAMPercentage=12.5", "Immix", 0, 125 << 20),
        ("-XX:Collector=SemiSpace -Xmx9m -XX:MaxHeapSize=8192k", "SemiSpace", 0, 8 << 20),
    ] {
        parse(line).unwrap();
        let found = (flags::COLLECTOR.get(), flags::PARALLEL_GC_THREADS.get(), flags::heap_limit(1000 << 20));
        assert_eq!(found, (collector.into(), threads, limit), "{line}");
    }
    parse(&format!("{UNLOCK} -Xmn4m -XX:+VerifyAfterGC")).unwrap();
    assert_eq!((flags::NEW_SIZE.get(), flags::MAX_NEW_SIZE.get(), flags::VERIFY_HEAP.get()), (4 << 20, 4 << 20, true));
}

#[test]
fn a_flag_is_set_by_name_and_reset() {
    let _turn = own_flags();
    parse("-Xcomp -XX:StartFlightRecording:filename=a.jfr").unwrap();
    assert_eq!((Mode::current().vm_info(), &*flags::START_FLIGHT_RECORDING.get()), ("compiled mode", "filename=a.jfr"));
    assert!(!flags::print_final().contains("WhiteBoxAPI"));

    let level = flags::find("TieredStopAtLevel").unwrap();
    assert!(matches!(level.set(Value::Integer(5), Origin::Internal), Err(SetError::OutOfRange { .. })));
    assert!(matches!(level.set(Value::Bool(true), Origin::Internal), Err(SetError::WrongType { .. })));
    assert!(flags::TIERED_STOP_AT_LEVEL.is_default());
    level.set(Value::Integer(2), Origin::Management).unwrap();
    assert_eq!((flags::TIERED_STOP_AT_LEVEL.get(), level.origin()), (2, Origin::Management));

    flags::reset();
    assert!(flags::all().all(|flag| flag.get() == flag.default() && flag.origin() == Origin::Default));
}

fn manual_row(flag: &AnyFlag) -> String {
    let default = match flag.default() {
        Value::Integer(i64::MAX) => "no limit".into(),
        Value::Integer(size) if size > 0 && size % (1 << 20) == 0 => format!("{}m", size >> 20),
        Value::Double(value) => value.to_string(),
        value => value.to_string(),
    };
    let category =
        if flag.category == Category::Product { String::new() } else { format!(" ({})", flag.category.name()) };
    format!("| `{}`{category} | {} | {default} | {} |", flag.name, flag.declared.hotspot_name(), flag.help())
}

#[test]
fn the_manual_lists_every_option_and_flag() {
    const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/vm-worker.md");
    const MARKER: &str = "<!-- The rest comes from the code: UPDATE_DOCS=1 cargo test -p vm-options -->\n";
    let manual = fs::read_to_string(PATH).unwrap();
    let (prose, _) = manual.split_once(MARKER).unwrap();
    let (implemented, inert): (Vec<_>, Vec<_>) = flags::all().partition(|flag| flag.is_implemented());

    let mut expected = format!("{prose}{MARKER}\n## Options\n\n```text\n{}```\n\n", vm_options::HELP);
    expected += "## Flags\n\n| flag | type | default | meaning |\n| --- | --- | --- | --- |\n";
    implemented.iter().for_each(|flag| writeln!(expected, "{}", manual_row(flag)).unwrap());
    let mut names: Vec<_> = inert.iter().map(|flag| flag.name).collect();
    names.sort();
    let lines: Vec<_> = names.chunks(5).map(|names| names.join(", ")).collect();
    writeln!(expected, "\n## Flags without effect\n\n{}.", lines.join(",\n")).unwrap();

    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(PATH, expected).unwrap();
    } else {
        assert!(manual == expected, "docs/vm-worker.md is out of date: UPDATE_DOCS=1 cargo test -p vm-options");
    }
}
