//! Each optimization and each intrinsic can be turned off, and each intrinsic stands for a method of the library.

use std::collections::BTreeSet;

use super::graphs::{graphs_of, sample_vm};
use crate::has_intrinsic;
use crate::switches::Optimization::*;
use crate::switches::{StripLength, Switches};
use crate::translate::INTRINSICS;
use crate::vm::Level;

#[test]
fn each_optimization_changes_its_sample() {
    for (optimization, sample) in [
        (PolymorphicInlining, "Inlining"),
        (JumpThreading, "Branches"),
        (ConditionalMoves, "Branches"),
        (CounterBounds, "Bounds"),
        (ValueNumbering, "Loads"),
        (LoadElimination, "Loads"),
        (FullUnrolling, "FullUnrolling"),
        (EscapeAnalysis, "Escape"),
        (AllocationMerges, "Merges"),
        (AllocationSinking, "Sinking"),
        (BoxElimination, "Merges"),
        (PointerComparison, "Escape"),
        (LockElimination, "Escape"),
        (NestedLockElimination, "Monitors"),
        (InvariantCodeMotion, "Hoisting"),
        (LoopPredication, "Hoisting"),
        (RangeCheckElimination, "Predication"),
        (FieldCarrying, "Hoisting"),
        (Vectorization, "Vectors"),
        (Unrolling, "Unrolling"),
        (Rotation, "Unrolling"),
        (StoreElimination, "Stores"),
        (IterationSkipping, "Skipping"),
        (Peeling, "Versions"),
        (Unswitching, "Versions"),
    ] {
        let without = Switches { disabled: vec![optimization], ..Switches::default() };
        assert_ne!(graphs_of(sample, &without), graphs_of(sample, &Switches::default()), "{optimization:?}");
    }
}

#[test]
fn only_an_unlimited_strip_leaves_a_long_loop_without_a_poll() {
    let polls = |strip_length| graphs_of("Vectors", &Switches { strip_length, ..Switches::default() }).contains("Poll");
    assert!(polls(StripLength::Iterations(1)) && polls(StripLength::Iterations(64)));
    assert!(!polls(StripLength::Unlimited));
}

#[test]
fn each_intrinsic_has_its_method_and_its_own_switch() {
    let vm = sample_vm();
    assert_eq!(INTRINSICS.iter().map(|row| row.id).collect::<BTreeSet<_>>().len(), INTRINSICS.len());
    for row in INTRINSICS.iter().filter(|row| row.is_in_release(17) && !row.class.starts_with("jdk/jfr/")) {
        let mut methods = vm.classes.methods(vm.classes.load(row.class).unwrap()).map(|it| vm.classes.method(it));
        let info = methods.find(|info| row.matches(info)).unwrap_or_else(|| panic!("{} has no method", row.id));
        let without = Switches { disabled_intrinsics: vec![row.id.into()], ..Switches::default() };
        assert!(has_intrinsic(row.class, &info, &Switches::default(), Level::Optimized), "{}", row.id);
        assert!(!has_intrinsic(row.class, &info, &without, Level::Optimized), "{}", row.id);
    }
}

#[test]
fn a_disabled_intrinsic_is_called() {
    let without = Switches { disabled_intrinsics: vec!["_arraycopy".into()], ..Switches::default() };
    let graphs = graphs_of("Intrinsics", &without);
    assert!(graphs.contains("Call java/lang/System.arraycopy") && graphs.contains("BitCount"), "{graphs}");
}
