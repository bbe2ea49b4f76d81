//! Settles the flags that follow from others, once every option is in, and refuses those that contradict each other.

use crate::Options;
use crate::error::{OptionError, Result};
use crate::flags::{self, Flag, Mode, Origin};
use crate::log::LogRequest;

const KB: i64 = 1 << 10;
const MB: i64 = 1 << 20;
const COLLECTORS: [&str; 4] = ["GenImmix", "StickyImmix", "Immix", "SemiSpace"];

/// The thresholds of levels 3 and 4: invocations, the fewest invocations, those plus back edges, and back edges.
static THRESHOLDS: [[&Flag<i64>; 4]; 2] = [
    [
        &flags::TIER3_INVOCATION_THRESHOLD,
        &flags::TIER3_MIN_INVOCATION_THRESHOLD,
        &flags::TIER3_COMPILE_THRESHOLD,
        &flags::TIER3_BACK_EDGE_THRESHOLD,
    ],
    [
        &flags::TIER4_INVOCATION_THRESHOLD,
        &flags::TIER4_MIN_INVOCATION_THRESHOLD,
        &flags::TIER4_COMPILE_THRESHOLD,
        &flags::TIER4_BACK_EDGE_THRESHOLD,
    ],
];

pub fn settle(options: &mut Options) -> Result<()> {
    settle_mode();
    skip_lower_levels();
    apply_single_threshold();
    scale_thresholds();
    size_code_cache()?;
    select_collector()?;
    check_memory()?;
    if flags::VERIFY_BEFORE_GC.get() || flags::VERIFY_AFTER_GC.get() {
        flags::VERIFY_HEAP.set(true);
    }
    log_collections(options)?;
    if flags::BYTECODE_VERIFICATION_LOCAL.get() {
        flags::BYTECODE_VERIFICATION_REMOTE.set(true);
    }
    settle_recorder(options)?;
    tell_library(options);
    Ok(())
}

/// The spellings of `-Xlog:gc` that are older than it.
fn log_collections(options: &mut Options) -> Result<()> {
    let file = options.gc_log_file.take().map(|file| format!("file={file}"));
    if file.is_some() || flags::PRINT_GC.get() || flags::PRINT_GC_DETAILS.get() {
        let selections = if flags::PRINT_GC_DETAILS.get() { "gc*" } else { "gc" };
        let request = LogRequest { selections, output: file.as_deref().unwrap_or_default(), ..LogRequest::default() };
        options.log.apply(&request).map_err(|cause| OptionError::Vm(cause.to_string()))?;
    }
    Ok(())
}

fn settle_recorder(options: &mut Options) -> Result<()> {
    options.recorder.apply(&flags::FLIGHT_RECORDER_OPTIONS.get()).map_err(OptionError::Vm)?;
    if flags::START_FLIGHT_RECORDING.is_default() && options.recorder.repository.is_none() {
        return Ok(());
    }
    if !flags::FLIGHT_RECORDER.is_default() && !flags::FLIGHT_RECORDER.get() {
        return Err(OptionError::Initialization("The flight recorder is turned off by -XX:-FlightRecorder".into()));
    }
    // Otherwise every module of the JDK is there already, and naming one would cost a template of its own.
    if ["jdk.module.main", "jdk.module.limitmods"].iter().any(|name| options.property(name).is_some()) {
        crate::modules::apply("--add-modules=jdk.jfr", options)?;
    }
    Ok(())
}

fn set_if_default(flag: &Flag<i64>, value: i64) {
    if flag.is_default() {
        flag.set(value);
    }
}

fn settle_mode() {
    if flags::COMPILE_THRESHOLD_SCALING.get() == 0.0 {
        Mode::Interpreted.select(Origin::Ergonomic);
    }
    if flags::TIERED_STOP_AT_LEVEL.get() == 0 || Mode::current() == Mode::Interpreted {
        flags::USE_COMPILER.set(false);
        flags::USE_INTERPRETER.set(true);
        flags::TIERED_COMPILATION.set(false);
    } else if !flags::TIERED_COMPILATION.get() {
        // There is only level 4 then.
        if flags::TIERED_STOP_AT_LEVEL.get() < 4 {
            flags::TIERED_STOP_AT_LEVEL.set(4);
        }
    } else if Mode::current() == Mode::Compiled {
        // One profiled call is then enough for level 4.
        set_if_default(&flags::TIER3_INVOKE_NOTIFY_FREQ_LOG, 0);
        set_if_default(&flags::TIER4_INVOCATION_THRESHOLD, 0);
    }
}

/// Without tiers a method goes from the interpreter to level 4, by one set of thresholds.
fn skip_lower_levels() {
    if flags::TIERED_COMPILATION.get() || Mode::current() == Mode::Interpreted {
        return;
    }
    set_if_default(&flags::TIER4_COMPILE_THRESHOLD, 10_000);
    set_if_default(&flags::TIER4_BACK_EDGE_THRESHOLD, 15_000);
    for (level_3, level_4) in THRESHOLDS[0].iter().zip(THRESHOLDS[1]) {
        set_if_default(level_3, level_4.get());
    }
}

/// With one compiler in use, `CompileThreshold` stands for the thresholds of its level.
fn apply_single_threshold() {
    let levels = match (flags::TIERED_COMPILATION.get(), flags::TIERED_STOP_AT_LEVEL.get()) {
        _ if flags::COMPILE_THRESHOLD.is_default() => return,
        (true, 4) => return,
        (true, _) => &THRESHOLDS[..1],
        (false, _) => &THRESHOLDS[..],
    };
    let threshold = flags::COMPILE_THRESHOLD.get();
    for [calls @ .., back_edges] in levels {
        calls.iter().for_each(|flag| flag.set(threshold));
        back_edges.set(threshold * 140 / 100);
    }
    let period = &flags::TIER0_INVOKE_NOTIFY_FREQ_LOG;
    period.set(period.get().min((threshold / 2).max(1).ilog2().into()));
}

fn scale_thresholds() {
    let scale = flags::COMPILE_THRESHOLD_SCALING.get();
    if scale == 1.0 || scale == 0.0 {
        return;
    }
    let scaled = |count: i64| ((count as f64 * scale) as i64).min(i32::MAX.into());
    for flag in THRESHOLDS.iter().flatten().chain([&&flags::COMPILE_THRESHOLD]) {
        flag.set(scaled(flag.get()));
    }
    for period in [
        &flags::TIER0_INVOKE_NOTIFY_FREQ_LOG,
        &flags::TIER0_BACKEDGE_NOTIFY_FREQ_LOG,
        &flags::TIER2_INVOKE_NOTIFY_FREQ_LOG,
        &flags::TIER2_BACKEDGE_NOTIFY_FREQ_LOG,
        &flags::TIER3_INVOKE_NOTIFY_FREQ_LOG,
        &flags::TIER3_BACKEDGE_NOTIFY_FREQ_LOG,
    ] {
        period.set(scaled(1 << period.get()).max(1).ilog2().into());
    }
}

fn size_code_cache() -> Result<()> {
    let (reserved, initial) = (flags::RESERVED_CODE_CACHE_SIZE.get(), flags::INITIAL_CODE_CACHE_SIZE.get());
    if reserved > 2048 * MB {
        return Err(OptionError::Vm(format!(
            "Invalid ReservedCodeCacheSize={}M. Must be at most 2048M.",
            reserved / MB
        )));
    }
    if reserved < initial {
        let [reserved, initial] = [reserved / KB, initial / KB];
        return Err(OptionError::Vm(format!(
            "Invalid ReservedCodeCacheSize: {reserved}K. Must be at least InitialCodeCacheSize={initial}K."
        )));
    }
    let profiles = flags::TIERED_COMPILATION.get() && flags::TIERED_STOP_AT_LEVEL.get() > 1;
    if flags::SEGMENTED_CODE_CACHE.is_default() && profiles && reserved >= 240 * MB {
        flags::SEGMENTED_CODE_CACHE.set(true);
    }
    if flags::SEGMENTED_CODE_CACHE.get() { size_segments(reserved, profiles) } else { Ok(()) }
}

/// Leaves three sizes that add up to `ReservedCodeCacheSize`.
fn size_segments(reserved: i64, profiles: bool) -> Result<()> {
    let stubs = &flags::NON_N_METHOD_CODE_HEAP_SIZE;
    let (profiled, plain) = (&flags::PROFILED_CODE_HEAP_SIZE, &flags::NON_PROFILED_CODE_HEAP_SIZE);
    let total = || stubs.get() + profiled.get() + plain.get();
    if profiled.is_default() || plain.is_default() {
        set_if_default(stubs, stubs.get().min(reserved / 4));
        let share = if !profiles {
            0
        } else if plain.is_default() {
            (reserved - total()) / 2
        } else {
            reserved - total()
        };
        set_if_default(profiled, share.max(0));
        set_if_default(plain, (reserved - total()).max(0));
    } else if stubs.is_default() {
        stubs.set((reserved - profiled.get() - plain.get()).max(4 * KB));
    } else if total() <= 2048 * MB {
        set_if_default(&flags::RESERVED_CODE_CACHE_SIZE, total());
    }
    if !profiles {
        plain.set(plain.get() + profiled.get());
        profiled.set(0);
    }
    let reserved = flags::RESERVED_CODE_CACHE_SIZE.get();
    if total() == reserved {
        return Ok(());
    }
    let [stubs, profiled, plain, reserved] = [stubs.get(), profiled.get(), plain.get(), reserved].map(|it| it / KB);
    Err(OptionError::Initialization(format!(
        "Invalid code heap sizes: NonNMethodCodeHeapSize ({stubs}K) + ProfiledCodeHeapSize ({profiled}K) + \
         NonProfiledCodeHeapSize ({plain}K) is not equal to ReservedCodeCacheSize ({reserved}K)"
    )))
}

fn select_collector() -> Result<()> {
    let named = flags::COLLECTOR.get();
    if !COLLECTORS.contains(&named.as_str()) {
        let choices = COLLECTORS.join(", ");
        return Err(OptionError::Vm(format!(
            "Improperly specified VM option 'Collector={named}': use one of {choices}"
        )));
    }
    let aliases = [
        (&flags::USE_G1_GC, "GenImmix"),
        (&flags::USE_SERIAL_GC, "GenImmix"),
        (&flags::USE_PARALLEL_GC, "StickyImmix"),
        (&flags::USE_ZGC, "Immix"),
        (&flags::USE_SHENANDOAH_GC, "Immix"),
    ];
    let mut chosen = aliases.into_iter().filter(|(flag, _)| flag.get());
    let Some((_, collector)) = chosen.next() else { return Ok(()) };
    if chosen.next().is_some() || !flags::COLLECTOR.is_default() && named != collector {
        return Err(OptionError::Initialization("Multiple garbage collectors selected".into()));
    }
    flags::COLLECTOR.set(collector.into());
    if flags::USE_SERIAL_GC.get() {
        flags::PARALLEL_GC_THREADS.set(1);
    }
    Ok(())
}

fn check_memory() -> Result<()> {
    let (initial, largest) = (flags::INITIAL_HEAP_SIZE.get(), flags::MAX_HEAP_SIZE.get());
    let refuse = |message: &str| Err(OptionError::Initialization(message.into()));
    if (1..2 * MB).contains(&largest) {
        return refuse("Too small maximum heap");
    }
    if largest != 0 && initial > largest {
        return refuse("Initial heap size set to a larger value than the maximum heap size");
    }
    match flags::THREAD_STACK_SIZE.get() {
        0 => flags::THREAD_STACK_SIZE.set(1024),
        ..136 => {
            return Err(OptionError::Vm(
                "The Java thread stack size specified is too small. Specify at least 136k".into(),
            ));
        }
        _ => {}
    }
    Ok(())
}

/// The settings that the class library reads as properties.
fn tell_library(options: &mut Options) {
    for (flag, property) in [
        (&flags::MAX_DIRECT_MEMORY_SIZE, "sun.nio.MaxDirectMemorySize"),
        (&flags::AUTO_BOX_CACHE_MAX, "java.lang.Integer.IntegerCache.high"),
    ] {
        if !flag.is_default() {
            options.set_property(property, flag.get().to_string());
        }
    }
    if !options.boot_class_path.is_empty() {
        let entries: Vec<_> = options.boot_class_path.iter().map(|entry| entry.to_string_lossy()).collect();
        options.set_property("jdk.boot.class.path.append", entries.join(":"));
    }
}
