defaults:
  library: [../../java]
  tags: [gc, references, stress]
  flags: [-Xmx64m]

tests:
  - id: strengths
    summary: Exactly the references to unreachable objects are cleared and enqueued
    main: gc.ReferenceStrengths

  - id: soft-caches
    summary: Soft references give way before the heap runs out
    main: gc.SoftCaches

  - id: soft-churn
    summary: Soft references give way before collections follow each other for little gain
    main: gc.SoftChurn
    requires: vm.name == "vm-worker"

  - id: finalizers
    summary: Finalizers run once, and before cleaners
    main: gc.Finalizers

  - id: interned-strings
    summary: Interned strings are unique, and are collected
    main: gc.InternedStrings
    resources: {cpus: 2}
