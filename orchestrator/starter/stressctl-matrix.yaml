# Each test runs once in every combination of these flags.
axes:
  mode:
    mixed:
    int: -Xint
    comp: -Xcomp
  collector:
    default:
    serial: -XX:+UseSerialGC
    parallel: -XX:+UseParallelGC

exclude:
  - {mode: [int, comp], collector: [serial, parallel]}
