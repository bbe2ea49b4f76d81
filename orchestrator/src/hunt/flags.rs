//! The flags that a VM really has, and the ways in which a hunt turns them.

use std::collections::BTreeMap;
use std::process::Stdio;
use std::time::Duration;

use fastrand::Rng;

use crate::process::helper_vm;
use crate::vm::{VM_WORKER, Vm};

pub const DIAGNOSTIC: &str = "-XX:+UnlockDiagnosticVMOptions";
pub const LENIENT: &str = "-XX:+IgnoreUnrecognizedVMOptions";

const PATIENCE: Duration = Duration::from_secs(120);

/// How each optimization is turned off. One that others rest on comes after them, so a culprit is the narrowest.
const SWITCHES: &str = "-MergeStores -OptimizeFill -OptimizeStringConcat -UseVectorCmov -UseVectorMacroLogic \
    -SuperWordReductions -UseSuperWord -ReduceAllocationMerges -PartialEscapeAnalysis -EliminateNestedLocks \
    -EliminateLocks -EliminateAutoBox -OptimizePtrCompare -EliminateAllocations -DoEscapeAnalysis -SkipLoopIterations \
    -UseLoopPeeling -CarryLoopFields -UseProfiledLoopPredicate -RangeCheckElimination -UseLoopPredicate \
    -UseLoopInvariantCodeMotion -BoundLoopCounters -DuplicateBackedge -PartialPeelLoop -LoopUnswitching \
    -ReassociateInvariants -SplitIfBlocks -OptimizeUnstableIf ConditionalMoveLimit=0 -UseJumpTables -UseDivMod \
    -UseTypeSpeculation -ReduceBulkZeroing -ReduceFieldZeroing -ReduceInitialCardMarks ArrayCopyLoadStoreMaxElem=0 \
    -UseFullUnrolling LoopMaxUnroll=1 LoopUnrollLimit=0 -EliminateFieldAccess -UseGlobalValueNumbering \
    -UseCountedLoopSafepoints -OptoRegScheduling -InlineNatives -IncrementalInline -UsePolymorphicInlining \
    -UseBimorphicInlining -Inline";

/// Values that are legal wherever the flag exists. A VM lowers those that its processor lacks.
const NUMBERS: [(&str, &[u32]); 15] = [
    ("LoopUnrollLimit", &[0, 20, 250, 1000]),
    ("LoopMaxUnroll", &[1, 2, 4, 8, 32]),
    ("LoopStripMiningIter", &[1, 2, 7, 100]),
    ("LoopOptsCount", &[5, 7, 12]),
    ("MaxVectorSize", &[8, 16, 32]),
    ("ConditionalMoveLimit", &[0, 10, 100]),
    ("MaxInlineSize", &[6, 150]),
    ("FreqInlineSize", &[30, 1000]),
    ("MaxInlineLevel", &[1, 3]),
    ("PerMethodTrapLimit", &[0, 2]),
    ("TypeProfileLevel", &[0, 222]),
    ("ArrayCopyLoadStoreMaxElem", &[0, 30]),
    ("AutoVectorizationOverrideProfitability", &[2]),
    ("UseAVX", &[0, 1, 2]),
    ("TLABSize", &[4096]),
];

/// Flags of the compilers that only print, or that need another processor or a debug build.
const NOT_OPTIMIZATIONS: [&str; 6] = ["Print", "Trace", "Verify", "Log", "TrapBased", "OptoBundling"];

/// It stresses class redefinition, which no program does.
const IDLE_STRESS: &str = "StressLdcRewrite";

const MOST_OPTIMIZATIONS: usize = 4;

/// Empty if the VM does not list its flags.
#[derive(Debug, Default)]
pub struct FlagList(BTreeMap<String, Listed>);

#[derive(Debug)]
struct Listed {
    value: String,
    is_of_a_compiler: bool,
}

/// The name in `-XX:+Name`, `-XX:Name=1` or `-Name`.
pub fn name_in(flag: &str) -> &str {
    let name = flag.trim_start_matches("-XX:").trim_start_matches(['+', '-']);
    name.split_once('=').map_or(name, |(name, _)| name)
}

impl FlagList {
    pub async fn of(vm: &Vm) -> FlagList {
        let mut command = helper_vm(&vm.launcher);
        command.env("JAVA_HOME", &vm.jdk.home).args([DIAGNOSTIC, "-XX:+PrintFlagsFinal", "-version"]);
        let output = tokio::time::timeout(PATIENCE, command.stdin(Stdio::null()).process_group(0).output()).await;
        let Ok(Ok(output)) = output else { return FlagList::default() };
        let mut list = FlagList::parse(&String::from_utf8_lossy(&output.stdout));
        if vm.kind == VM_WORKER {
            // It also lists the flags that it accepts without effect.
            list.0.retain(|name, _| vm_options::flags::find(name).is_none_or(|flag| flag.is_implemented()));
        }
        list
    }

    fn parse(listing: &str) -> FlagList {
        let listed = |line: &str| {
            let (declaration, rest) = line.split_once("= ")?;
            let (value, categories) = rest.split_once('{')?;
            let is_of_a_compiler = categories.starts_with("C1 ") || categories.starts_with("C2 ");
            let name = declaration.split_whitespace().nth(1)?;
            Some((name.to_owned(), Listed { value: value.trim().to_owned(), is_of_a_compiler }))
        };
        FlagList(listing.lines().filter_map(listed).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// The flags that each turn one optimization off. A VM that lists none is offered them all.
    pub fn switches(&self) -> impl Iterator<Item = String> {
        let had = SWITCHES.split(' ').filter(|switch| self.is_empty() || self.has(name_in(switch)));
        had.map(|switch| format!("-XX:{switch}"))
    }

    /// Half of its stress flags with a seed, and a few of its optimizations turned the other way.
    pub fn draw_stress(&self, random: &mut Rng) -> Vec<String> {
        let is_stress = |name: &str| name.starts_with("Stress") && name != IDLE_STRESS;
        let stresses = self.0.iter().filter(|(name, flag)| is_stress(name) && flag.value == "false");
        let mut flags: Vec<_> = stresses.filter(|_| random.bool()).map(|(name, _)| format!("-XX:+{name}")).collect();
        if self.has("StressSeed") {
            flags.push(format!("-XX:StressSeed={}", random.u32(1..1_000_000)));
        }
        let mut turns = Vec::new();
        for (name, flag) in self.0.iter().filter(|(name, _)| !name.starts_with("Stress")) {
            let is_optimization = SWITCHES.split(' ').any(|switch| name_in(switch) == name)
                || flag.is_of_a_compiler && !NOT_OPTIMIZATIONS.iter().any(|start| name.starts_with(start));
            let numbers = NUMBERS.iter().find(|(numeric, _)| numeric == name);
            match (numbers, flag.value.as_str()) {
                (Some((_, numbers)), _) => turns.push(format!("-XX:{name}={}", numbers[random.usize(..numbers.len())])),
                (None, "true") if is_optimization => turns.push(format!("-XX:-{name}")),
                // What is off by default is tested least, and there are few.
                (None, "false") if is_optimization => turns.extend(vec![format!("-XX:+{name}"); 3]),
                _ => {}
            }
        }
        let count = random.usize(1..=MOST_OPTIMIZATIONS);
        let mut turns = random.choose_multiple(turns, count);
        turns.sort();
        turns.dedup();
        flags.extend(turns);
        flags
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn exactly_the_listed_stresses_and_optimizations_are_drawn() {
        let list = FlagList::parse(
            "[Global flags]
             bool StressNovelty      = false     {C2 diagnostic} {default}
             uint StressSeed         = 0         {C2 diagnostic} {default}
             bool UseNovelty         = true      {C2 product} {default}
             bool DoEscapeAnalysis  := true      {product}
             bool PrintIntrinsics    = false     {C2 diagnostic} {default}
             bool UseZGC             = false     {product} {default}
             intx UseAVX             = 2         {ARCH product} {default}
            ccstr ErrorFile          =           {product} {default}",
        );
        let mut random = Rng::with_seed(1);
        let drawn: Vec<_> = (0..50).flat_map(|_| list.draw_stress(&mut random)).collect();
        let names = BTreeSet::from_iter(drawn.iter().map(|flag| name_in(flag)));
        assert_eq!(names, ["DoEscapeAnalysis", "StressNovelty", "StressSeed", "UseAVX", "UseNovelty"].into());
        assert_eq!(Vec::from_iter(list.switches()), ["-XX:-DoEscapeAnalysis"]);
    }
}
