tests:
  - id: crossings
    summary: Ten thousand downcalls, critical downcalls, upcalls, or loads from a segment
    tags: [bench, foreign]
    library: [../../java, ../../java/25]
    requires: jdk.version.major >= 25
    main: foreign.${way}
    flags: [--enable-native-access=ALL-UNNAMED, -Xmx512m]
    matrix:
      way: [Crossings$Downcall, Crossings$CriticalDowncall, Crossings$Upcall, Crossings$SegmentSum]
    bench:
      forks: 3
      warmup: {iterations: 5, time: 200ms}
      measurement: {iterations: 20, time: 20ms}
