defaults:
  library: [../../java]
  tags: [compiler, deoptimization]
  whitebox: true
  requires: >-
    vm.compMode == "Xmixed" & vm.compiler1.enabled & vm.compiler2.enabled
    & vm.opt.DeoptimizeALot != true & vm.opt.StressTiers != true

tests:
  - id: speculations
    summary: A failed guard gives the right result, and one that keeps failing is dropped
    main: compiler.Speculations
    flags: [-Xbatch, "-XX:CompileCommand=compileonly,compiler.Speculations$Bets::*", "-XX:CompileCommand=compileonly,java.lang.*::*Value"]

  - id: frames
    summary: Inlined frames with locks held are deoptimized on their own thread and on others
    main: compiler.FrameDeoptimization
    flags: [-Xbatch, "-XX:CompileCommand=compileonly,compiler.FrameDeoptimization$Frames*::*", "-XX:CompileCommand=compileonly,java.lang.Object::<init>"]

  - id: invalidation
    summary: Code that rests on a broken assumption stops running, on every thread
    main: compiler.InvalidationUnderLoad
    tags: [stress]
    matrix:
      assumption: [subclass, grandchild, mutable-site, volatile-site, invokedynamic, switch-point]
    args: ["${assumption}"]
    resources: {cpus: 2}

  - id: storm
    summary: Results hold while code is thrown away and levels are forced at random
    main: compiler.DeoptimizationStorm
    tags: [stress]
    resources: {cpus: 2}
