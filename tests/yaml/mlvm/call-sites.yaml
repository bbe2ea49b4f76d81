defaults:
  library: [../../java]
  tags: [mlvm, indy]

tests:
  - id: relink-frequency
    summary: Callers see every target of a call site that is relinked under them
    main: mlvm.RelinkFrequency
    tags: [stress]
    matrix: {site: [mutable, volatile]}
    args: ["${site}"]
    resources: {cpus: 2}

  - id: dekker-ordering
    summary: Of two threads that relink one site and call another, at least one sees the other's change
    main: mlvm.DekkerOrdering
    tags: [stress]
    matrix: {site: [mutable, volatile]}
    args: ["${site}"]
    requires: os.processors >= 2
    resources: {cpus: 2}

  - id: monotonic-targets
    summary: A hot caller never reaches a target that was replaced before its call
    main: mlvm.MonotonicTargets
    tags: [stress]
    matrix: {site: [mutable, volatile]}
    args: ["${site}"]
    resources: {cpus: 2}

  - id: switch-points
    summary: Guards fall in order, and for good, under hot callers
    main: mlvm.SwitchPoints
    tags: [stress]
    resources: {cpus: 2}

  - id: inline-caches
    summary: A site that relinks itself during its own calls finds the right method
    main: mlvm.InlineCaches
    tags: [stress]
    resources: {cpus: 2}

  - id: many-call-sites
    summary: Thousands of instructions each link once and relink on their own
    main: mlvm.ManyCallSites
    tags: [stress]
