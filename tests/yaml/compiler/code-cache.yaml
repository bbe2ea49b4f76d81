defaults:
  library: [../../java]
  tags: [compiler, code-cache]
  whitebox: true
  requires: >-
    vm.compMode == "Xmixed" & vm.compiler1.enabled & vm.compiler2.enabled
    & vm.opt.DeoptimizeALot != true & vm.opt.StressTiers != true
  flags: [-Xbatch, "-XX:CompileCommand=compileonly,compiler.Subject$Methods::*"]

tests:
  - id: segments
    summary: Code lies in its segment, without overlap, and freed room is reused
    main: compiler.CodeCacheSegments
    matrix: {segmented: ["+", "-"]}
    flags: [-XX:ReservedCodeCacheSize=32m, "-XX:${segmented}SegmentedCodeCache"]

  - id: exhaustion
    summary: A full code cache brings a warning, and the program goes on interpreted
    main: compiler.CodeCacheExhaustion
    matrix: {segmented: ["+", "-"]}
    flags: [-XX:ReservedCodeCacheSize=32m, "-XX:${segmented}SegmentedCodeCache", -XX:-UseCodeCacheFlushing]
    expect:
      stderr: ['(?i)code ?(cache|heap).* is full']

  - id: unloading
    summary: The code of unloaded classes is freed
    main: compiler.CodeUnloading
    tags: [gc]
    flags: [-XX:ReservedCodeCacheSize=4m, "-XX:CompileCommand=compileonly,Bulky::*"]

  - id: no-writable-code
    summary: No mapping is both writable and executable
    main: compiler.NoWritableCode
    requires: vm.name == "vm-worker" & vm.compiler2.enabled
