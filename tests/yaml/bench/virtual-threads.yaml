tests:
  - id: workload
    summary: What it costs to start virtual threads and to switch between them
    tags: [bench, vthreads]
    requires: jdk.version.major >= 21
    library: [../../java, ../../java/21]
    main: vthreads.bench.${name}
    flags: -Xmx512m
    matrix:
      name: [ParkAndUnpark, ShortThreads]
    bench:
      unit: ms
      forks: 3
      warmup: {iterations: 10, time: 200ms}
      measurement: {iterations: 20, time: 50ms}
