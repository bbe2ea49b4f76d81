# Apart from tests/yaml, because it needs Debian's libh2-java.
tests:
  - id: database
    summary: A large program that we did not write, driven through JDBC
    library: [java, /usr/share/java/h2.jar]
    main: bench.Database
    flags: -Xmx512m
    timeout: 5m
    bench:
      unit: ms
      forks: 3
      warmup: {iterations: 15, time: 1s}
      measurement: {iterations: 5, time: 1s}
