defaults:
  library: [../../java]
  tags: [compiler, levels]
  whitebox: true
  requires: >-
    vm.compMode == "Xmixed" & vm.compiler1.enabled & vm.compiler2.enabled
    & vm.opt.DeoptimizeALot != true & vm.opt.StressTiers != true
  flags:
    - -Xbatch
    - -XX:CompileCommand=compileonly,compiler.Subject$Methods::*
    # JDK 25 has no decay, and no flag for it.
    - -XX:+IgnoreUnrecognizedVMOptions
    - -XX:-UseCounterDecay

tests:
  - id: transitions
    summary: Methods climb 0, 3, 4, or 0, 1 if trivial, and climb again after a deoptimization
    main: compiler.LevelTransitions

  - id: ceiling
    summary: TieredStopAtLevel sets the level at which methods settle
    main: compiler.LevelCeiling
    matrix: {level: [0, 1, 2, 3, 4]}
    flags: ["-XX:TieredStopAtLevel=${level}"]

  - id: not-tiered
    summary: Without tiers, methods go from the interpreter to level 4
    main: compiler.LevelCeiling
    flags: [-XX:-TieredCompilation]

  - id: loop-transitions
    summary: A running loop climbs to each ceiling by on-stack replacement, twice
    main: compiler.LoopTransitions
    tags: [osr]
    matrix: {level: [1, 2, 3, 4]}
    flags: ["-XX:TieredStopAtLevel=${level}"]

  - id: no-on-stack-replacement
    summary: A running loop stays interpreted when on-stack replacement is off
    main: compiler.LoopTransitions
    tags: [osr]
    flags: [-XX:-UseOnStackReplacement]

  - id: thresholds
    summary: The first compilation comes at the scaled threshold
    main: compiler.Thresholds
    matrix: {scaling: [0.5, 4.0]}
    flags: [-XX:Tier3InvocationThreshold=1000, "-XX:CompileThresholdScaling=${scaling}"]
    args: [1000, "${scaling}"]

  - id: forced-levels
    summary: A method can be put at any level, and its code is described truly
    main: compiler.ForcedLevels

  - id: compile-commands
    summary: Commands keep methods interpreted, and PrintCompilation names the others
    main: compiler.CompileCommands
    flags: ["-XX:CompileCommand=exclude,compiler.Subject$Methods::small", -XX:+PrintCompilation]
    expect:
      stdout: ['\s3\s+compiler\.Subject\$Methods::looping', '\s4\s+compiler\.Subject\$Methods::looping']
