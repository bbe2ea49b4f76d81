defaults:
  library: [../../java]
  tags: [jfr, compiler]
  whitebox: true
  requires: >-
    vm.name == "vm-worker" & vm.compMode == "Xmixed" & vm.compiler2.enabled
    & vm.opt.DeoptimizeALot != true & vm.opt.StressTiers != true

tests:
  - id: every-allocation
    summary: With an interval of 1, ten calls of level 4 code give ten events for its instance and ten for its array
    main: jfr.OptimizedAllocations
    flags:
      - -XX:-TieredCompilation
      - -XX:+LogJFR
      - -XX:FlightRecorderOptions=sampleobjectallocations=true,objectallocationssamplinginterval=1

  - id: rate
    summary: Other intervals sample at their rate, through inlined frames, and only at level 4
    main: jfr.SamplingRate
    requires: >-
      vm.name == "vm-worker" & vm.compMode == "Xmixed" & vm.compiler1.enabled & vm.compiler2.enabled
      & vm.opt.DeoptimizeALot != true & vm.opt.StressTiers != true
    matrix: {interval: [2, 100]}
    args: ["${interval}"]
    flags:
      - -XX:CompileCommand=compileonly,jfr.SamplingRate::allocate
      - -XX:FlightRecorderOptions=sampleobjectallocations=true,objectallocationssamplinginterval=${interval}
