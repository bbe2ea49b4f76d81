defaults:
  library: [../../java]
  tags: [gc, stress]
  flags: [-Xmx64m]

tests:
  - id: allocation-churn
    summary: New arrays are zeroed and survivors keep their contents
    main: gc.AllocationChurn
    resources: {cpus: 2}

  - id: graph-mutation
    summary: Every kind of store from an old object to a young one is remembered
    main: gc.GraphMutation

  - id: deep-structures
    summary: Very long chains and very wide arrays are traced whole
    main: gc.DeepStructures
    flags: [-Xmx128m]

  - id: large-objects
    summary: The room of large arrays is reused, and what they hold survives
    main: gc.LargeObjects

  - id: stack-roots
    summary: Objects that only frames hold survive
    main: gc.StackRoots
    resources: {cpus: 2}

  - id: identity-hashes
    summary: Identity hashes outlast moves, locks and waits
    main: gc.IdentityHashes
    resources: {cpus: 2}

  - id: critical-regions
    summary: Native code works on arrays in place while other threads collect
    main: gc.CriticalRegions
    resources: {cpus: 2}

  - id: out-of-memory
    summary: Threads recover from a full heap with their data whole
    main: gc.OutOfMemoryRecovery
    flags: [-Xmx32m]
    resources: {cpus: 2}

  - id: fragmentation
    summary: The heap is compacted before it is found to be full, whatever the size of its objects
    main: gc.Fragmentation
    flags: [-Xmx32m]
    args: [48, 320, 8400, 11000]
    # SemiSpace keeps half of the heap in reserve, and HotSpot's share depends on its collector.
    requires: vm.name == "vm-worker" & vm.opt.Collector != "SemiSpace"

  - id: sparse-stores
    summary: Stores far apart in a large old array are remembered
    main: gc.SparseStores

  - id: accounting
    summary: The reported sizes and counts follow the heap
    main: gc.HeapAccounting
    args: [64, 1024]
    # These count whole blocks, and can leave a few old objects in each of those that the data filled.
    requires: vm.opt.Collector != "Immix" & vm.opt.Collector != "StickyImmix"

  - id: accounting-of-large-objects
    summary: They follow it under every collector when the data is in large arrays
    main: gc.HeapAccounting
    args: [64, 262144]

  - id: verified-stores
    summary: The heap's own checks find nothing wrong while compiled code stores young objects into old ones
    main: gc.SparseStores
    flags: [-Xbatch, -XX:+VerifyHeap]
    requires: vm.name == "vm-worker"
