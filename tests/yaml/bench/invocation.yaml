defaults:
  tags: [bench, invocation]
  library: ../../java
  flags: -Xmx512m
  bench:
    forks: 3
    warmup: {iterations: 5, time: 200ms}
    measurement: {iterations: 20, time: 20ms}

tests:
  - id: divisions
    summary: Ten thousand calls of a method of five divisions, in each way to call
    main: bench.invocation.${way}
    matrix:
      way: [Divisions$Direct, Divisions$InvokeExact, Divisions$Invoke, Divisions$InvokeDynamic, Divisions$Reflection]
    bench:
      within: {times: 10, at: {way: Divisions$Direct}}

  - id: one-liner
    summary: A hundred thousand calls of a one-line method, directly and through constant handles
    main: bench.invocation.${way}
    matrix:
      way: [OneLiner$Direct, OneLiner$ConstantHandle, OneLiner$MutableSite]
    bench:
      within: {times: 10, at: {way: OneLiner$Direct}}
