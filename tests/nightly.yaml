# The nightly matrix, which scripts/nightly runs. docs/nightly.md describes this format.
axes:
  vm: [vm-worker, hotspot]
  mode:
    mixed:
    int: -Xint
    comp: -Xcomp
    level1: -XX:TieredStopAtLevel=1
    level4: -XX:-TieredCompilation
  collector:
    default:
    sticky: -XX:Collector=StickyImmix
    immix: -XX:Collector=Immix
    semispace: -XX:Collector=SemiSpace
  stress:
    none:
    gc-a-lot: -XX:+GCALot
    deopt-a-lot: -XX:+DeoptimizeALot
    random-tiers: -XX:+StressTiers -XX:+StressInlining

exclude:
  # A product build of HotSpot has none of these flags. Its cells show whether a failure is the test's or the VM's.
  - {vm: hotspot, collector: [sticky, immix, semispace]}
  - {vm: hotspot, stress: [gc-a-lot, deopt-a-lot, random-tiers]}
  - {vm: hotspot, mode: [level1, level4]}
  # The mixed mode reaches every tier, so the collectors and stress modes are crossed only with it.
  - {mode: [int, comp, level1, level4], collector: [sticky, immix, semispace]}
  - {mode: [int, comp, level1, level4], stress: [gc-a-lot, deopt-a-lot, random-tiers]}
  # What stresses the compiler does not depend on the collector.
  - {collector: [sticky, immix, semispace], stress: [deopt-a-lot, random-tiers]}

include:
  # Every method's stack maps, under a collector that moves every object.
  - {mode: comp, collector: semispace, stress: gc-a-lot}
  - {name: verified, flags: -XX:+VerifyHeap}
  - {vm: hotspot, name: parallel, flags: -XX:+UseParallelGC}
