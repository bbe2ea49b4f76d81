tests:
  - id: workload
    summary: A small program that does the same work on every run, and checks its result
    tags: [bench, workload]
    library: ../../java
    main: bench.workloads.${name}
    flags: -Xmx512m
    matrix:
      name:
        - Allocation
        - ArrayLoops
        - BigNumbers
        - Bytes
        - Calls
        - ContendedLocks
        - ContendedMonitor
        - Exceptions
        - HashMaps
        - InflatedLock
        - Loops
        - Matrices
        - OrderedCollections
        - PolymorphicCalls
        - RegularExpressions
        - Sorting
        - Streams
        - Strings
        - Trees
        - UncontendedLocks
        - ValueObjects
    bench:
      unit: ms
      forks: 3
      warmup: {iterations: 10, time: 200ms}
      measurement: {iterations: 20, time: 20ms}
