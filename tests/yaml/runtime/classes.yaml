defaults:
  library: [../../java]
  tags: [runtime, classes]

tests:
  - id: unloading
    summary: A loader and its classes go with their last user
    main: runtime.ClassUnloading
    # HotSpot 17.0.15's parallel collector unloads a class that only an array of it keeps.
    requires: vm.name != "hotspot" | vm.gc != "Parallel"
    tags: [gc]
    flags: [-Xmx64m]

  - id: metaspace-limit
    summary: MaxMetaspaceSize is kept, and unloading makes room under it
    main: runtime.MetaspaceLimit
    tags: [gc]
    flags: [-XX:MaxMetaspaceSize=32m]

  - id: queued-classes
    summary: A compile queue keeps no class loaded
    main: runtime.QueuedClasses
    whitebox: true
    requires: vm.compMode == "Xmixed" & vm.compiler1.enabled & vm.opt.BackgroundCompilation != false
    tags: [gc]

  - id: loader-constraints
    summary: Loaders that share a type must agree on it
    main: runtime.LoaderConstraints
    resources: {cpus: 2}

  - id: parallel-loading
    summary: Threads that load and define at once agree on each class
    main: runtime.ParallelLoading
    tags: [stress]
    resources: {cpus: 2}

  - id: verifier-model
    summary: Random code verifies exactly when it is well typed
    main: runtime.VerifierModel

  - id: mutated-class-files
    summary: A damaged class file is refused with a linkage error, never a crash
    main: runtime.MutatedClassFiles
    tags: [stress]

  - id: initialization-races
    summary: One thread initializes a class and the others see the outcome
    main: runtime.InitializationRaces
    tags: [stress]
    resources: {cpus: 2}

  - id: security-walks
    summary: A permission check sees each domain down to the privileged frame
    main: runtime.SecurityWalks
    requires: jdk.version < 24
    flags: [-Djava.security.manager=allow]
