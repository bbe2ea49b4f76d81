defaults:
  library: [../../java]
  tags: [gc, collectors, stress]
  requires: vm.name == "vm-worker" & vm.gc == null & vm.opt.Collector == null
  # The other catalogs cover the default, GenImmix.
  matrix:
    collector: [StickyImmix, Immix, SemiSpace]
  flags: [-Xmx64m, "-XX:Collector=${collector}"]

tests:
  - id: graph-mutation
    summary: Each collector sees every kind of store
    main: gc.GraphMutation

  - id: critical-regions
    summary: Each collector leaves arrays in place while native code works on them
    main: gc.CriticalRegions
    resources: {cpus: 2}

  - id: finalizers
    summary: Each collector finalizes once, and before it cleans
    main: gc.Finalizers

  - id: out-of-memory
    summary: Each collector recovers from a full heap
    main: gc.OutOfMemoryRecovery
    resources: {cpus: 2}

  - id: fragmentation
    summary: The collectors that leave objects in place compact before they give up
    main: gc.Fragmentation
    flags: [-Xmx32m]
    args: [48, 320, 11000]
    matrix:
      collector: [StickyImmix, Immix]
