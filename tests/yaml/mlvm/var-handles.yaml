defaults:
  library: [../../java]
  tags: [mlvm, handles, stress]
  resources: {cpus: 2}

tests:
  - id: atomic-updates
    summary: Atomic updates lose nothing while the heap moves
    main: mlvm.AtomicVarHandles
    tags: [gc]
    flags: [-Xmx64m]

  - id: message-passing
    summary: Release and acquire order plain accesses, and opaque reads make progress
    main: mlvm.MessagePassing
