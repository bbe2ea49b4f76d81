defaults:
  library: [../../java, ../../java/25]
  tags: [foreign, stress]
  requires: jdk.version.major >= 25

tests:
  - id: shared-arenas
    summary: No thread reads a shared arena's memory once it is closed
    main: foreign.SharedArenaClosing
    flags: [--enable-native-access=ALL-UNNAMED]
    resources: {cpus: 2}

  - id: vectors
    summary: The Vector API agrees with scalar loops
    main: foreign.VectorLanes
    modules: [jdk.incubator.vector]
