//! The ways in which a hunt runs its programs. Each is a set of flags, so a finding needs nothing but a command line.

use fastrand::Rng;

use super::flags::{DIAGNOSTIC, FlagList, LENIENT, name_in};
use super::{Configuration, Error};
use crate::vm::jdk::MODULAR;
use crate::vm::{HOTSPOT, VM_WORKER, Vm};

pub const LEVEL4: &str = "level4";

/// Has flags of the VM's own list, others in each batch.
const STRESS: &str = "stress";

/// Compiles only the programs, in the foreground, and within their first few dozen rounds.
const EAGER: &str = "-Xbatch -XX:CompileCommand=compileonly,Hunt*::* -XX:CompileThresholdScaling={0.003|0.005}";
const NO_OSR: &str = "-XX:-UseOnStackReplacement";

/// Name, the kind of VM that has it, and flags. `{a|b}` is drawn for each batch, and `SEED` too.
const SAMPLED: [(&str, Option<&str>, &str); 21] = [
    ("level1", None, "EAGER -XX:TieredStopAtLevel=1"),
    ("level2", None, "EAGER -XX:TieredStopAtLevel=2"),
    ("level3", None, "EAGER -XX:TieredStopAtLevel=3"),
    ("unprofiled", None, "EAGER NO_OSR -XX:-TieredCompilation"),
    ("unlinked", None, "-Xcomp -XX:CompileCommand=compileonly,Hunt*::* -XX:{+|-}TieredCompilation"),
    (
        "osr",
        None,
        "EAGER -XX:Tier4BackEdgeThreshold=20000 -XX:Tier3BackEdgeThreshold=5000 -XX:Tier4CompileThreshold=900000",
    ),
    ("no-inlining", None, "EAGER NO_OSR -XX:-Inline"),
    ("background", None, "-XX:CompileThresholdScaling=0.02"),
    ("deoptimization", Some(VM_WORKER), "EAGER NO_OSR -XX:+DeoptimizeALot -XX:DeoptimizeALotInterval={3|20}"),
    ("random-tiers", Some(VM_WORKER), "EAGER -XX:+StressTiers -XX:+StressInlining DIAGNOSTIC -XX:StressSeed=SEED"),
    ("genimmix", Some(VM_WORKER), "EAGER NO_OSR COLLECTING -XX:Collector=GenImmix"),
    ("stickyimmix", Some(VM_WORKER), "EAGER NO_OSR COLLECTING -XX:Collector=StickyImmix"),
    ("immix", Some(VM_WORKER), "EAGER NO_OSR -XX:+GCALot -XX:GCALotInterval=3000 -XX:Collector=Immix"),
    ("semispace", Some(VM_WORKER), "EAGER -XX:+GCALot -XX:GCALotInterval=3000 -XX:Collector=SemiSpace"),
    ("wide-references", Some(VM_WORKER), "EAGER NO_OSR COLLECTING -XX:-UseCompressedOops -Xmx256m"),
    (
        "random-schedule",
        Some(HOTSPOT),
        "EAGER DIAGNOSTIC -XX:+StressGCM -XX:+StressLCM -XX:+StressIGVN -XX:StressSeed=SEED",
    ),
    ("serial", Some(HOTSPOT), "EAGER NO_OSR -XX:+UseSerialGC -Xmn1m"),
    ("parallel", Some(HOTSPOT), "EAGER NO_OSR -XX:+UseParallelGC -Xmn2m"),
    ("g1", Some(HOTSPOT), "EAGER NO_OSR -XX:+UseG1GC -Xmn2m -XX:{+|-}UseCompressedOops"),
    ("z", Some(HOTSPOT), "EAGER NO_OSR -XX:+UseZGC -Xmx128m"),
    ("shenandoah", Some(HOTSPOT), "EAGER NO_OSR -XX:+UseShenandoahGC -Xmx64m"),
];

/// Of those that are sampled.
pub fn names() -> impl Iterator<Item = &'static str> {
    SAMPLED.iter().map(|(name, ..)| *name).chain([STRESS])
}

/// One that none of the VMs has would be passed over in silence.
pub fn check_chosen<'a>(only: &[String], vms: impl Iterator<Item = &'a Vm> + Clone) -> Result<(), Error> {
    for (name, kind, _) in SAMPLED.iter().filter(|(name, ..)| only.iter().any(|chosen| chosen == name)) {
        if let Some(kind) = kind.filter(|kind| vms.clone().all(|vm| is_known(vm) && vm.kind != *kind)) {
            return Err(Error::ForeignConfiguration { name, kind });
        }
    }
    Ok(())
}

fn is_known(vm: &Vm) -> bool {
    [VM_WORKER, HOTSPOT].contains(&vm.kind.as_str())
}

impl Configuration {
    /// The reference.
    pub fn interpreter() -> Configuration {
        Configuration { name: "interpreter".to_owned(), flags: vec!["-Xint".to_owned()] }
    }

    pub fn level4(vm: &Vm, random: &mut Rng) -> Configuration {
        Configuration::new(LEVEL4, "EAGER NO_OSR", vm, random)
    }

    /// None if it is not among the chosen, or the VM lists no flags.
    pub fn stress(vm: &Vm, list: &FlagList, only: &[String], random: &mut Rng) -> Option<Configuration> {
        if list.is_empty() || !only.is_empty() && !only.iter().any(|name| name == STRESS) {
            return None;
        }
        let mut configuration =
            Configuration::new(STRESS, "EAGER -XX:{+|-}UseOnStackReplacement DIAGNOSTIC", vm, random);
        configuration.flags.extend(list.draw_stress(random));
        Some(configuration)
    }

    /// The next in turn, so that a short hunt tries them all. An unknown VM is offered every VM's flags.
    pub fn sampled(vm: &Vm, list: &FlagList, only: &[String], turn: u64, random: &mut Rng) -> Option<Configuration> {
        let is_known = is_known(vm);
        let suits = |(name, kind, _): &&(&str, Option<&str>, &str)| {
            (!is_known || kind.is_none_or(|kind| kind == vm.kind))
                && (only.is_empty() || only.iter().any(|it| it == name))
        };
        let choices: Vec<_> = SAMPLED.iter().filter(suits).collect();
        let (name, kind, flags) = choices[turn.checked_rem(choices.len() as u64)? as usize];
        let mut configuration = Configuration::new(name, flags, vm, random);
        if !is_known && kind.is_some() {
            configuration.flags.insert(0, LENIENT.to_owned());
        } else if !list.is_empty() {
            // Older releases have fewer of these.
            configuration.flags.retain(|flag| !name_in(flag).starts_with("Stress") || list.has(name_in(flag)));
        }
        Some(configuration)
    }

    fn new(name: &str, flags: &str, vm: &Vm, random: &mut Rng) -> Configuration {
        let flags = flags
            .replace("EAGER", EAGER)
            .replace("NO_OSR", NO_OSR)
            .replace("COLLECTING", "-XX:+GCALot -XX:GCALotInterval={300|1000}")
            .replace("DIAGNOSTIC", DIAGNOSTIC)
            .replace("SEED", &random.u32(1..1_000_000).to_string());
        let mut draw = |flag: &str| {
            let (before, rest) = flag.split_once('{')?;
            let (choices, after) = rest.split_once('}')?;
            Some([before, random.choice(Vec::from_iter(choices.split('|')))?, after].concat())
        };
        let mut flags: Vec<_> = flags.split(' ').map(|flag| draw(flag).unwrap_or_else(|| flag.to_owned())).collect();
        if vm.jdk.release() < MODULAR {
            flags = flags.into_iter().flat_map(without_scaling).collect();
        }
        Configuration { name: name.to_owned(), flags }
    }
}

/// JDK 8 lacks `CompileThresholdScaling`, so each threshold is scaled here, from its default.
fn without_scaling(flag: String) -> Vec<String> {
    const THRESHOLDS: [(&str, f64); 9] = [
        ("CompileThreshold", 10_000.0),
        ("Tier3InvocationThreshold", 200.0),
        ("Tier3MinInvocationThreshold", 100.0),
        ("Tier3CompileThreshold", 2000.0),
        ("Tier3BackEdgeThreshold", 60_000.0),
        ("Tier4InvocationThreshold", 5000.0),
        ("Tier4MinInvocationThreshold", 600.0),
        ("Tier4CompileThreshold", 15_000.0),
        ("Tier4BackEdgeThreshold", 40_000.0),
    ];
    const FREQUENCY_LOGS: [(&str, f64); 4] =
        [("Tier0Invoke", 7.0), ("Tier3Invoke", 10.0), ("Tier0Backedge", 10.0), ("Tier3Backedge", 13.0)];
    let Some(scale) = flag.strip_prefix("-XX:CompileThresholdScaling=").and_then(|it| it.parse::<f64>().ok()) else {
        return vec![flag];
    };
    let thresholds = THRESHOLDS.map(|(name, default)| format!("-XX:{name}={}", (default * scale).ceil()));
    let logs = FREQUENCY_LOGS.map(|(name, log)| format!("-XX:{name}NotifyFreqLog={}", (log + scale.log2()) as u32));
    thresholds.into_iter().chain(logs).collect()
}
