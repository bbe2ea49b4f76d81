tests:
  - id: step
    summary: A short computation, alone and inside an event of the flight recorder
    tags: [bench, jfr]
    library: ../../java
    main: bench.Events
    matrix: {method: [plain, timed]}
    bench:
      method: ${method}
      unit: ns
      forks: 3
      warmup: {iterations: 10, time: 200ms}
      measurement: {iterations: 20, time: 20ms}
