defaults:
  library: [../../java]
  tags: [mlvm, hidden-classes]

tests:
  - id: parallel-definition
    summary: Hidden classes defined in parallel from the same bytes stay apart
    main: mlvm.ParallelHiddenClasses
    tags: [stress]
    resources: {cpus: 2}

  - id: unloading
    summary: Hidden classes go when nothing reaches them, and not before
    main: mlvm.HiddenClassUnloading
    tags: [gc]

  - id: nestmates
    summary: Only a hidden nestmate reaches its host's private members
    main: mlvm.HiddenNestmates
