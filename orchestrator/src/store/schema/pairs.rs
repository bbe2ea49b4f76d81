//! Each stored type of the runner, with its record.

use stressctl_journal as record;

use super::{Stored, serialized_as_records, stored};
use crate::catalog::jtreg as suite;
use crate::{attempt, bench, catalog, jtreg, litmus, plan, process, schedule, store, vm};

serialized_as_records!(
    store::Entry,
    store::Attempt,
    store::Sitting,
    store::NearTimeout,
    bench::Mode,
    catalog::Test,
    catalog::Resources,
    catalog::Expect,
    plan::Settings,
    plan::Shard,
    process::CommandLine,
    schedule::Topology,
    vm::Cell,
);

// A line of the journal
stored!(enum store::Entry as record::Entry {
    Run(value), Sitting(value), Cell(value), Test(value), Case { test, cell, skip }, Started { turn, at_ms },
    Attempt(value), End(value),
});

// The run
stored!(struct store::Header as record::run::Header { format, id, version, started_ms, settings, cells, whole, parts });
stored!(struct store::Part as record::run::Part { id, shard, whole, flags });
stored!(struct store::Sitting as record::run::Sitting { host, topology, command, conduct, started_ms, end });
stored!(struct plan::Whole as record::run::Whole { count, digest, hand });
stored!(struct vm::Cell as record::run::Cell { name, vm, flags, axes });
stored!(struct vm::Vm as record::run::Vm { name, kind, launcher, jdk, compile_jdk });
stored!(struct vm::Jdk as record::run::Jdk { home, version, build, vendor, debug });
stored!(struct schedule::Topology as record::run::Topology { nodes, cpu_limit, memory });
stored!(struct schedule::Node as record::run::Node { id, cores, memory });

// Its settings
stored!(struct plan::Settings as record::settings::Settings {
    selection, repeat, until_fail, retries, seed, timeout_factor, stress_time_ms, iteration_factor, thread_factor,
    record, wrapper, conduct,
});
stored!(struct plan::Selection as record::settings::Selection {
    paths, tags, filters, only, shard, durations, jtreg, bench,
});
stored!(struct plan::Conduct as record::settings::Conduct {
    jobs, pin, no_fork, fail_fast, budget_ms, output_limit, live, retain, on_timeout, no_native_stacks, debug_port,
});
stored!(struct plan::Shard as record::settings::Shard { index, count });
stored!(enum schedule::Pin as record::settings::Pin { Node, Core, None });
stored!(struct attempt::Wrapper as record::settings::Wrapper { program, args, is_interactive });

// A test
stored!(struct catalog::Test as record::test::Test {
    name, id, file, summary, bugs, tags, parameters, requires, ignore, known, fault, resources, timeout_ms, classes,
    steps, jtreg, origin, bench, litmus,
});
stored!(struct catalog::Classes as record::test::Classes { sources, libraries, modules, whitebox, bench, options });
stored!(struct catalog::ModuleUse as record::test::ModuleUse { module, package, export, open });
stored!(struct catalog::Resources as record::test::Resources { cpus, memory, exclusive, numa });
stored!(enum catalog::Numa as record::test::Numa { Local, Interleave, Node(value) });
stored!(struct catalog::Step as record::test::Step { action, flags, args, env, timeout_ms, expect });
stored!(enum catalog::Action as record::test::Action {
    Main(value), Driver(value), Compile(value), Shell(value), Script(value), Jtreg(value), Hunt(value),
});
stored!(struct catalog::Expect as record::test::Expect { exit, stdout, stderr });
stored!(struct catalog::Known as record::test::Known { bug, until, when, signature });
stored!(struct litmus::Litmus as record::test::Litmus { threads });

// jtreg
stored!(struct suite::Layout as record::jtreg::Layout {
    root, line, own, libraries, jars, frameworks, assembler, native_path, modules, preview, main_class, query,
    output_limit, uses_temp_dir, thread_factory, compiler_options, java_options, declarations,
});
stored!(enum suite::ThreadFactory as record::jtreg::ThreadFactory { Virtual });
stored!(struct suite::Location as record::jtreg::Location { sources, classes, holds, on_boot_path });
stored!(enum suite::Contents as record::jtreg::Contents { Packages, Patches, Modules });
stored!(struct suite::Declarations as record::jtreg::Declarations {
    keys, names, definitions, libraries, boot_libraries, javac_options, vm_options,
});
stored!(struct suite::Action as record::jtreg::Action { line, work, modules });
stored!(enum suite::Work as record::jtreg::Work { Compile(value), Clean(value), Run(value), Shell(value) });
stored!(struct suite::Compilation as record::jtreg::Compilation { location, patch, sources, reference });
stored!(struct suite::Source as record::jtreg::Source { file, unless });
stored!(struct suite::Program as record::jtreg::Program {
    runner, module, class, on_boot_path, native, policy, extends_policy, security_manager,
});
stored!(enum suite::Runner as record::jtreg::Runner { Main, Driver, TestNg, JUnit });
stored!(struct suite::BuiltModule as record::jtreg::BuiltModule { name, parent, is_patch });
stored!(struct jtreg::Options as record::jtreg::Options {
    problem_lists, known_problems, run_ignored, native_path, jtreg_lib, jtreg_version, thread_factory, compiler_options,
    java_options,
});
stored!(enum jtreg::KnownProblems as record::jtreg::KnownProblems { Skip, Run, Only });
stored!(struct jtreg::Version as record::jtreg::Version { numbers, build });

// Benchmarks
stored!(struct bench::Benchmark as record::bench::Benchmark {
    method, mode, unit, forks, warmup, measurement, threads, params, bounds, is_jmh, warmup_forks, cpu_share,
    operations, interrupt_ms, compile_commands,
});
stored!(enum bench::CpuShare as record::bench::CpuShare { All, Half });
stored!(struct bench::Phase as record::bench::Phase { iterations, time_ms, batch });
stored!(struct bench::Bound as record::bench::Bound { baseline, times });
stored!(enum bench::Mode as record::bench::Mode { AverageTime, Throughput, Sample, SingleShot });
stored!(enum bench::Unit as record::bench::Unit { Ns, Us, Ms, S, Min, Hr, Day });
stored!(struct bench::Overrides as record::bench::Overrides {
    forks, warmup, warmup_ms, measurement, measurement_ms, threads, mode, params,
});

// Hunts
stored!(struct catalog::hunt::Search as record::hunt::Search {
    salt, batch, against, only, corpus, known, reduce_ms, builds,
});
stored!(struct catalog::hunt::HuntedBuild as record::hunt::HuntedBuild { cell, vm, jdk });
stored!(struct catalog::hunt::Origin as record::hunt::Origin {
    program, earlier, release, intrinsics, modules, corpus_file, configuration, expected, against, culprit, reduced,
    verdicts,
});
stored!(struct catalog::hunt::CorpusFile as record::hunt::CorpusFile { path, text });
stored!(struct catalog::hunt::Culprit as record::hunt::Culprit { name, remedy });
stored!(struct catalog::hunt::Verdict as record::hunt::Verdict { cell, build, fails });
stored!(struct catalog::hunt::Configuration as record::hunt::Configuration { name, flags });
stored!(struct store::Harvest as record::hunt::Harvest {
    programs, at_level4, unstable, unjudged, variants, mutants, known, novelties, configurations, findings,
});
stored!(struct store::Finding as record::hunt::Finding { origin, attempts });

// An attempt
stored!(struct store::Attempt as record::attempt::Attempt {
    turn, status, reason, signature, seed, fingerprint, host, cpus, numa_node, started_ms, duration_ms, cpu_ms,
    peak_memory_bytes, launch, stdout, stderr, thread_dump, crash_file, scratch, notes, steps, near_timeout, methods,
    harvest, bench, recording, outcomes,
});
stored!(struct store::StepResult as record::attempt::StepResult {
    title, command, status, exit_code, signal, launch, duration_ms, cpu_ms, peak_memory_bytes, stdout, stderr,
});
stored!(struct process::CommandLine as record::attempt::CommandLine { program, args, env });
stored!(struct store::NearTimeout as record::attempt::NearTimeout { used_ms, limit_ms });
